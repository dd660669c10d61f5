-- Meshes on skeletons: rigid parts, skins and their weights.
local test = require "anim.test"

local X, Y, Z = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)
local QUARTER = math.pi / 2

-- A limb along Y with joints at 0 and 1, under a root that is turned and halved.
local function limb(options)
  local s = skeleton.new(options)
  s:add { name = "upper", rotation = quat.axis_angle(Z, QUARTER), scale = 0.5 }
  s:add { name = "lower", parent = "upper", offset = { 2, 0, 0 } }
  return s
end

-- A point on each bone and one at the joint, all 0.1 from the axis.
local function sleeve(s, method)
  local m = mesh.new { positions = { { 0.1, 0.5, 0 }, { 0.1, 1, 0 }, { 0.1, 1.5, 0 } } }
  s:skin(m, { weights = { { upper = 1 }, { 3, 3 }, { [2] = 0.2, upper = 0 } }, method = method })
  return m
end

test.case("a rigid part follows its bone, scale included", function()
  local s, m = limb { position = Z }, mesh.new { positions = { X, Y } }
  s:add { parent = "lower", mesh = m }
  s:add { parent = "upper", mesh = m }
  test.near(s:vertices(s.meshes[1]), { { 0, 1.5, 1 }, { -0.5, 1, 1 } }, 1e-6)
  test.near(s:vertices(2), { { 0, 0.5, 1 }, { -0.5, 0, 1 } }, 1e-6)
  test.near({ s:bounds() }, { { -0.5, 0, 1 }, { 0, 1.5, 1 } }, 1e-6)
  test.fails(function()
    s:skin_matrices(1)
  end, "rigid part")
end)

test.case("linear skinning blends the bones' matrices", function()
  local s = limb()
  local m = sleeve(s)
  test.near(s:vertices(m), m:points(), 1e-6)
  s:set("lower", { rotation = quat.axis_angle(Z, QUARTER) })
  s.position = Z
  test.near(s:vertices(m), { { 0.1, 0.5, 1 }, { 0.05, 1.05, 1 }, { -0.5, 1.1, 1 } }, 1e-6)
  local matrices, bones = s:skin_matrices(m)
  test.equal(bones, { 1, 2 })
  test.near(matrices[2] * m:point(3), { -0.5, 1.1, 1 }, 1e-6)
end)

test.case("dual quaternions keep the girth of a twisted limb, at any scale", function()
  for _, size in ipairs { vec3(1, 1, 1), vec3(3, 3, 3), vec3(-2, 2, 2) } do
    local s = limb { scale = size, position = X }
    local m = sleeve(s)
    s:set("lower", { rotation = quat.axis_angle(X, math.rad(120)) })
    local function at_joint(radius)
      local p = quat.axis_angle(Y, math.rad(60)) * vec3(radius, 1, 0)
      return X + vec3(p.x * size.x, p.y * size.y, p.z * size.z)
    end
    local linear = s:vertices(m)
    test.near(linear[2], at_joint(0.05), 1e-5)
    s:skin(m, { method = "dual_quaternion" })
    test.equal(#s.meshes, 1)
    test.near(s:vertices(m), { linear[1], at_joint(0.1), linear[3] }, 1e-5)
  end
end)

test.case("dual quaternions keep a stretched limb in one piece", function()
  local s = limb()
  local m = sleeve(s, "dual_quaternion")
  s:set("lower", { rotation = quat.axis_angle(Z, QUARTER), scale = 3 })
  local out = 0.2 * math.sqrt(0.5)
  test.near(s:vertices(m), { { 0.1, 0.5, 0 }, { out, 1 + out, 0 }, { -1.5, 1.3, 0 } }, 1e-5)
end)

test.case("computed weights follow the nearest bones", function()
  local s = limb()
  local m = s:skin(mesh.new { positions = { { 0.1, 0.2, 0 }, { 0.1, 1, 0 }, { 0.1, 1.8, 0 }, { 0, 0.5, 0 } } })
  s:set("lower", { position = { 2, 0, 2 } })
  local moved = {}
  for i, point in ipairs(s:vertices(m)) do
    moved[i] = point.z
  end
  local far = (0.01 / 0.65) ^ 2
  test.near(moved, { far / (1 + far), 0.5, 1 / (1 + far), 0 }, 1e-6)
end)

test.case("computed weights cope with bones in one place", function()
  local s = skeleton.new()
  for _ = 1, 7 do
    s:add()
  end
  s:skin(mesh.new { positions = { { 0, 0, 0 }, X } })
  s.position = Y
  test.near(s:vertices(1), { Y, X + Y }, 1e-6)
end)

test.case("a bound mesh takes new weights in a clone alone", function()
  local s = limb()
  sleeve(s)
  s:set("lower", { position = { 2, 0, 2 } })
  local copy = s:clone()
  copy:skin(1, { weights = { { lower = 1 }, { lower = 1 }, { lower = 1 } } })
  test.near({ s:vertices(1)[1].z, copy:vertices(1)[1].z }, { 0, 1 }, 1e-6)
end)

test.case("wrong weights are refused with their vertex", function()
  local s, m = limb(), mesh.new { positions = { X, Y } }
  for text, weights in pairs {
    ["each of the mesh's 2 vertices"] = { { 1 } },
    ["vertex 2 has no weight"] = { { 1 }, { upper = 0 } },
    ["vertex 1: a weight is below 0"] = { { -1 }, { 1 } },
    ['vertex 2: there is no bone "lowr"'] = { { 1 }, { lowr = 1 } },
    ["vertex 2 must be a table"] = { { 1 }, 1 },
  } do
    test.fails(function()
      s:skin(m, { weights = weights })
    end, text)
  end
  test.equal(#s.meshes, 0)
  test.fails(function()
    s:vertices(m)
  end, "not a mesh of")
  test.fails(function()
    skeleton.new():skin(m)
  end, "no bones")
end)

test.case("posed_mesh gives a mesh of its own, or fills one", function()
  local s = limb()
  local m = s:skin(mesh.capsule { radius = 0.1, length = 2 })
  local posed = s:posed_mesh(m)
  s:set("lower", { rotation = quat.axis_angle(Z, 1) })
  test.near(posed:points(), m:points(), 1e-6)
  assert(rawequal(s:posed_mesh(m, posed), posed))
  test.near(posed:points(), s:vertices(m), 1e-6)
  test.fails(function()
    s:posed_mesh(m, mesh.box {})
  end, "cannot be posed into")
  test.fails(function()
    s:posed_mesh(m, m)
  end, "own mesh")
  s:free()
  test.equal(#m, 0)
  assert(#posed > 0)
end)

test.case("a rigid part that is skinned stays one mesh, where it was", function()
  for _, weights in ipairs { false, { { upper = 1 }, { lower = 1 } } } do
    local s = limb { position = Z }
    local shape = mesh.new { positions = { { -2, 0, 0 }, { 1, 0, 0 } } }
    s:add { name = "prop", parent = "upper", offset = { 2, 20, 0 }, mesh = shape:translate { 0, -20, 0 } }
    local bound = s:skin(s.meshes[1], { weights = weights or nil })
    assert(#s.meshes == 1 and bound == s.meshes[1] and bound ~= shape)
    s:set("lower", { rotation = quat.axis_angle(Z, -QUARTER) })
    test.near(s:vertices(1), { Z, { 0.5, 1, 1 } }, weights and 1e-5 or 0.1)
  end
end)

test.case("a named mesh keeps its name in a skeleton", function()
  local s = limb()
  s:skin(mesh.box { name = "crate" })
  test.equal({ s.meshes.crate.name, #s:vertices "crate" }, { "crate", 24 })
end)
