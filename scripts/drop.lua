-- A blob and a jelly dropped on ramps. Pressure keeps the blob's area and the jelly's volume, however they are squashed.
local bodies

local function ramp(x, tilt)
  world.collider { shape = "box", size = { 1, 0.06, 0.8 }, position = { x, 0.55, 0 }, rotation = quat.euler(0, 0, tilt) }
end

function reset()
  ramp(-1.1, -0.45)
  ramp(1.1, 0.45)
  bodies = {
    soft.blob { name = "blob", center = { -1.2, 1.6, 0 }, points = 40, radius = 0.25, color = "#2f7fd0" },
    soft.jelly { name = "jelly", mesh = mesh.sphere { radius = 0.25 }, position = { 1.2, 1.6, 0 }, color = "#e0457b" },
  }
end

function compute()
  engine.record("area_error", bodies[1]:stats().area_error)
  engine.record("volume_error", bodies[2]:stats().volume_error)
end
