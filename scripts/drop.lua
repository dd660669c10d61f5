-- A blob and a jelly dropped into a trough. Pressure keeps the blob's area and the jelly's volume, however they are
-- squashed. Bodies do not meet one another, so each has a lane of its own.
local TILT = 0.35

local blob, jelly

function reset()
  for side = -1, 1, 2 do
    local rotation = quat.euler(0, 0, side * TILT)
    local position = rotation * vec3(side * 0.8, -0.03, 0) + vec3(0, 0.06, 0)
    world.collider { shape = "box", size = { 1.6, 0.06, 1.6 }, position = position, rotation = rotation }
  end
  blob = soft.blob { name = "blob", center = { -0.9, 1.3, 0.45 }, points = 40, radius = 0.25, color = "#2f7fd0" }
  jelly = soft.jelly {
    name = "jelly",
    mesh = mesh.sphere { radius = 0.25 },
    position = { 0.9, 1.3, -0.35 },
    color = "#e0457b",
  }
end

function compute()
  engine.record("area_error", blob:stats().area_error)
  engine.record("volume_error", jelly:stats().volume_error)
end
