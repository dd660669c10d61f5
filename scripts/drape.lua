-- A cloth falls on a sphere, which then spins. Friction is all that makes the cloth turn with it.
local ease = require "anim.ease"

local ball

function reset()
  ball = world.collider { name = "ball", shape = "sphere", radius = 0.3, position = { 0, 0.7, 0 }, friction = 2 }
  soft.cloth {
    name = "sheet",
    origin = { -0.7, 1.15, -0.7 },
    columns = 48,
    rows = 48,
    cell = 1.4 / 47,
    down = { 0, 0, 1 },
    self_collide = true,
    color = "#2a9d8f",
  }
end

function compute()
  local turns = 2 * ease.progress(engine.time, 1.5, 4.2, ease.sine_in_out)
  ball.rotation = quat.axis_angle({ 0, 1, 0 }, 2 * math.pi * turns)
end
