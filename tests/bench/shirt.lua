-- A cotton shirt drops 10 cm onto the floor, and meets itself. It prints its mean crossings.
local shirt, crossings

function reset()
  local shape = mesh.load(os.getenv "SHARED" .. "/dressed/shirt.obj")
  local lowest = math.huge
  for _, point in ipairs(shape:points()) do
    lowest = math.min(lowest, point.y)
  end
  world.floor, crossings = lowest - (params.drop or 0.1), 0
  shirt = soft.cloth { name = "shirt", mesh = shape, fabric = "cotton", contact = "surface", self_collide = true }
end

function compute()
  world.step()
  crossings = crossings + shirt:stats().crossings
  if engine.frame == engine.frame_end then
    print(("crossings %f"):format(crossings / (engine.frame - engine.frame_start + 1)))
  end
end
