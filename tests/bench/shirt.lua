-- A cotton shirt drops 10 cm onto the floor, and meets itself. It prints its mean crossings, and those at the end.
local shirt, crossings

function reset()
  local shape = mesh.load(os.getenv "SHARED" .. "/dressed/shirt.obj")
  local lowest = math.huge
  for _, point in ipairs(shape:points()) do
    lowest = math.min(lowest, point.y)
  end
  world.floor, crossings = lowest - (params.drop or 0.1), 0
  shirt = soft.cloth { mesh = shape, fabric = "cotton", contact = "surface", self_collide = true }
end

function compute()
  world.step()
  local now = shirt:stats().crossings
  crossings = crossings + now
  if engine.frame == engine.frame_end then
    print(("crossings %f last_crossings %d"):format(crossings / (engine.frame - engine.frame_start + 1), now))
  end
end
