-- A wave layered on a walk. The mask keeps the wave to one arm, and its weight brings the arm up and down again.
local humanoid = require "anim.humanoid"

local VIEWER = vec3(-3, 1.6, 8)

local hero

local function ramp(from, to)
  local t = math.max(0, math.min((engine.time - from) / (to - from), 1))
  return t * t * (3 - 2 * t)
end

function reset()
  hero = humanoid.new { name = "hero", play = "walk", colors = { shirt = "#e8a02c" } }
end

function compute()
  hero.position = hero.clips.walk.velocity * engine.time
  local weight = ramp(0.6, 1.2) - ramp(3.4, 4.1)
  hero:layer("wave", engine.time, weight, { mask = "RightShoulder" })
  ik.aim(hero, "Head", VIEWER, { weight = weight, up = { 0, 1, 0 }, limit = 0.8 })
end
