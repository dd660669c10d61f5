-- A caped runner. The cape's top row follows the chest, capsules fitted to the body keep it out, and air lifts it.
local humanoid = require "anim.humanoid"
local player = require "anim.player"

local motion

function reset()
  local hero = humanoid.new { name = "hero", collide = true }
  motion = player.new(hero, { start = "idle" })
  soft.cloth {
    name = "cape",
    origin = hero:joint "Neck" + vec3(-0.21, -0.03, -0.11),
    columns = 15,
    rows = 32,
    cell = 0.03,
    down = { 0, -1, -0.3 },
    attach = { { "top", hero, "Spine2" } },
    drag = 2,
    margin = 0.015,
    color = "#d8322e",
  }
end

function compute()
  motion:play(engine.time > 0.4 and engine.time < 3.6 and "run" or "idle", { fade = 0.7 })
  motion:update()
end

function get_frame_state()
  return motion:get_frame_state()
end

function set_frame_state(state)
  motion:set_frame_state(state)
end
