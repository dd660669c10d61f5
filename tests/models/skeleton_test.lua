-- Skins of real characters.
local test = require "anim.test"

local function load(file, options)
  return skeleton.load(assert(os.getenv "SHARED") .. "/models/" .. file, options)
end

test.case("on real characters, dual quaternions keep the shape and move only the creases", function()
  for _, file in ipairs { "fox.glb", "cesium_man.glb", "player.glb", "kenney.fbx" } do
    local s = load(file, { rotation = quat.euler(0.3, 1, 0), scale = { -2, 2, 2 } })
    s:apply(#s.clips, 0.3)
    local low, high = s:bounds()
    local linear, size = s:vertices(1), low:distance(high)
    s:skin(1, { method = "dual_quaternion" })
    local total, worst = 0, 0
    for i, point in ipairs(s:vertices(1)) do
      local distance = point:distance(linear[i]) / size
      total, worst = total + distance, math.max(worst, distance)
    end
    assert(worst > 0 and worst < 0.05, ("%s: a vertex moved by %g of the size"):format(file, worst))
    assert(total / #linear < 0.002, file)
  end
end)

test.case("new weights keep the file's bind pose", function()
  local s = load("cesium_man.glb", { play = 1 })
  local matrices, bones = s:skin_matrices(1)
  local weights = {}
  for i = 1, #s.meshes[1] do
    weights[i] = { [bones[3]] = 1 }
  end
  s:skin(1, { weights = weights })
  test.near(s:vertices(1)[100], matrices[3] * s.meshes[1]:point(100), 1e-6)
end)
