-- A flag in gusts: wind acts on cloth through its surface, and smooth noise makes the wind vary.
local noise = require "anim.noise"

local gusts = noise.new { frequency = 0.6, amplitude = params.gusts or 7, octaves = 3 }
local breeze = vec3(params.breeze or 8, 0, 0)

function reset()
  world.collider { name = "pole", shape = "capsule", radius = 0.025, length = 2.2, position = { -0.035, 1.1, 0 } }
  soft.cloth {
    name = "flag",
    origin = { 0, 2.15, 0 },
    columns = 37,
    rows = 25,
    cell = 1 / 30,
    pin = "left",
    color = "#d8432e",
  }
end

function compute()
  local gust = gusts:vector(engine.time)
  world.wind = breeze + vec3(gust.x, 0.3 * gust.y, gust.z)
end
