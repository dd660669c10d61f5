-- A rod is pushed through a sheet and drawn across it. Springs that stretch by more than `tear` break, and stay broken.
local ease = require "anim.ease"

local START, PIERCED, END = vec3(-0.3, 1.1, 0.4), vec3(-0.3, 1.1, -0.1), vec3(0.35, 0.05, -0.1)

local sheet, rod

function reset()
  sheet = soft.cloth {
    name = "sheet",
    origin = { -0.6, 1.4, 0 },
    columns = 49,
    rows = 45,
    cell = 0.025,
    pin = "top, left, right",
    tear = params.tear or 0.15,
    color = "#e9b949",
  }
  rod = world.collider {
    name = "rod",
    shape = "capsule",
    radius = 0.05,
    length = 0.6,
    position = START,
    rotation = quat.euler(math.pi / 2, 0, 0),
    color = "#c0392b",
  }
end

function compute()
  local pushed, drawn =
    ease.progress(engine.time, 0, 0.8, ease.smooth), ease.progress(engine.time, 0.9, 2.6, ease.smooth)
  rod.position = START:lerp(PIERCED, pushed):lerp(END, drawn)
  engine.record("torn", sheet:stats().torn)
end
