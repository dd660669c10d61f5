-- `runtime test` runs every file whose name ends in _test.lua.
local test = require "anim.test"

test.case("the rope follows the hand and keeps its length", function()
  local baked = bake.run("swing.lua", { file = "out/test.bake", set = { ["params.reach"] = 0.5, ["params.rate"] = 1 } })
  local points = baked:get("line/points", 30)
  test.near(points[1], { 0.5 * math.sin(30 / baked.fps), 1.5, 0 }, 1e-5)

  local length = 0
  for i = 2, #points do
    length = length + points[i]:distance(points[i - 1])
  end
  test.near(length, 1, 0.01)
end)
