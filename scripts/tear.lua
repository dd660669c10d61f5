-- A ball is pushed through a sheet. Springs that stretch by more than `tear` break, and stay broken.
local ease = require "anim.ease"

local SIDE = 41

local sheet, ball

function reset()
  sheet = soft.cloth {
    name = "sheet",
    origin = { -0.6, 1.4, 0 },
    columns = SIDE,
    rows = SIDE,
    cell = 0.03,
    pin = "top, left, right",
    tear = params.tear or 0.15,
    color = "#e9b949",
  }
  ball =
    world.collider { name = "ball", shape = "sphere", radius = 0.2, position = { 0, 0.85, -0.6 }, color = "#34495e" }
end

function compute()
  ball.position = {
    0.5 * ease.progress(engine.time, 1.6, 3, ease.smooth),
    0.85,
    -0.6 + 1.3 * ease.progress(engine.time, 0, 2.5, ease.smooth),
  }
  engine.record("torn", sheet:stats().torn)
end
