local test = require "anim.test"

test.case("a rounded cube dropped as jelly stands and keeps its volume", function()
  world.floor = 0
  local jelly = soft.jelly { mesh = os.getenv "SHARED" .. "/models/rounded_cube.obj", position = { 0, 1.25, 0 } }
  for _ = 1, 300 do
    world.step(1 / 60)
    test.near(jelly:stats().volume_error, 0, 0.01)
  end
  local low, high = math.huge, -math.huge
  for _, point in ipairs(jelly:points()) do
    low, high = math.min(low, point.y), math.max(high, point.y)
  end
  test.near({ low, high }, { 0, 0.5 }, 0.05)
end)
