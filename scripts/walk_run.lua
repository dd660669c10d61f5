-- From standing to a walk, a run and back, on one parameter. The walk and the run differ in length but share a phase,
-- so the same foot is down in both and their blend is a jog. Root motion moves the character; events mark its steps.
local humanoid = require "anim.humanoid"
local player = require "anim.player"

local hero, motion, steps

function reset()
  hero, steps = humanoid.new { name = "hero" }, {}
  motion = player.new(hero, {
    start = "move",
    parameters = { speed = 0 },
    states = {
      move = {
        parameter = "speed",
        blend = {
          { clip = "idle", at = 0, sync = false },
          { clip = "walk", at = hero.clips.walk.velocity.z },
          { clip = "run", at = hero.clips.run.velocity.z },
        },
      },
    },
  })
end

function compute()
  motion:set("speed", 1.9 * (1 - math.cos(2 * math.pi * engine.time / 7)))
  for _, event in ipairs(motion:update()) do
    local foot = hero:joint(event.name == "left_step" and "LeftFoot" or "RightFoot")
    table.insert(steps, vec3(foot.x, 0.01, foot.z))
  end
end

function view()
  draw.text(hero.position + vec3(0, 2, 0), ("%.1f m/s"):format(motion:get "speed"))
  for _, step in ipairs(steps) do
    draw.point(step, { color = "#ffc24a" })
  end
end

function get_frame_state()
  return { motion = motion:get_frame_state(), steps = steps }
end

function set_frame_state(state)
  motion:set_frame_state(state.motion)
  steps = state.steps
end
