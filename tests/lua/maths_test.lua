local test = require "anim.test"

local X, Y, Z = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)
local QUARTER = math.pi / 2

local function random_rotation()
  return quat.axis_angle(engine.rng:direction(), engine.rng:uniform(-math.pi, math.pi))
end

test.case("vec3 arithmetic is exact, and takes lists", function()
  local a = vec3(0.1, 2, -3)
  test.equal({ a.x, a.y, a.z, a[1], a:unpack() }, { 0.1, 2, -3, 0.1, 0.1, 2, -3 })
  test.equal(a + { 1, 1, 1 }, vec3(1.1, 3, -2))
  test.equal({ 1, 1, 1 } - a, vec3(0.9, -1, 4))
  test.equal(
    { a * 2, 2 * a, a / 2, -a },
    { vec3(0.2, 4, -6), vec3(0.2, 4, -6), vec3(0.05, 1, -1.5), vec3(-0.1, -2, 3) }
  )
  test.equal(vec3(1, 2, 3) * vec3(2, 3, 4), vec3(2, 6, 12))
  test.equal({ vec3(), vec3(2), vec3 { x = 1, y = 2, z = 3 } }, { vec3(0, 0, 0), vec3(2, 2, 2), vec3(1, 2, 3) })
  test.equal(a == X, false)
  test.equal(tostring(a), "vec3(0.1, 2, -3)")
end)

test.case("vec3 geometry", function()
  test.equal(vec3(2, 3, 6):length(), 7)
  test.equal(vec3(3, 0, 4):normalized(), vec3(0.6, 0, 0.8))
  test.equal(vec3():normalized(), vec3())
  test.equal(vec3(1, 2, 3):dot { 4, 5, 6 }, 32)
  test.equal(X:cross(Y), Z)
  test.equal(vec3(1, 1, 1):distance { 3, 4, 7 }, 7)
  test.equal(X:lerp(Y, 0.25), vec3(0.75, 0.25, 0))
end)

test.case("what is not finite or not a vector is refused", function()
  for message, fn in pairs {
    ["argument 2 must be finite, not NaN"] = function()
      return vec3(0, 0 / 0, 0)
    end,
    ["must be finite, not infinity"] = function()
      return X + { math.huge, 0, 0 }
    end,
    ["NaN or infinity"] = function()
      return X / 0
    end,
    ["argument 3 must be a number, not nil"] = function()
      return vec3(1, 2)
    end,
    ["not a list of 2"] = function()
      return X:dot { 1, 2 }
    end,
    ["cannot be changed"] = function()
      X.x = 2
    end,
    ['did you mean "length"'] = function()
      return X:lenght()
    end,
    ["no length"] = function()
      return quat(0, 0, 0, 0) * X
    end,
    ["x, y and z once each"] = function()
      return quat.euler(0, 0, 0, "xxy")
    end,
    ["singular"] = function()
      return mat4.compose_trs(X, quat(), { 1, 0, 1 }):inverse()
    end,
  } do
    test.equal(test.fails(fn, message):match "maths_test%.lua:%d+: " ~= nil, true)
  end
end)

test.case("rotations are right-handed, and compose from the right", function()
  local about_z, about_x = quat.axis_angle({ 0, 0, 5 }, QUARTER), quat.axis_angle(X, QUARTER)
  test.near({ about_z:unpack() }, { 0, 0, math.sqrt(0.5), math.sqrt(0.5) }, 1e-15)
  test.near(about_z * X, Y, 1e-15)
  test.near(about_x * about_z * X, Z, 1e-15)
  test.near(about_z:inverse() * Y, X, 1e-15)
  test.near(about_z * { 0, 0, 0, 1 }, about_z, 0)
  test.near({ about_z:to_axis_angle() }, { Z, QUARTER }, 1e-15)
  test.near(quat(0, 0, 3, 4):normalized(), { 0, 0, 0.6, 0.8 }, 1e-15)
end)

test.case("Euler angles turn about fixed axes, X first", function()
  test.near(quat.euler(QUARTER, QUARTER, 0) * Y, X, 1e-15) -- Y goes to Z, then Z to X
  test.near(quat.euler(QUARTER, QUARTER, 0, "yxz") * Y, Z, 1e-15)
end)

test.case("between holds for opposite and nearly opposite directions", function()
  for _, nudge in ipairs { 0, 1e-15, 1e-9, 1e-4, 1 } do
    for _ = 1, 50 do
      local from = engine.rng:direction()
      local to = (-from + engine.rng:direction() * nudge):normalized()
      test.near(quat.between(from * 3, to) * from, to, 1e-6)
    end
  end
end)

test.case("slerp has an even speed, and takes the shorter way", function()
  local a, b = quat.axis_angle(Y, math.rad(10)), -quat.axis_angle(Y, math.rad(130))
  test.near(a:angle_to(b), math.rad(120), 1e-14)
  test.near(a:slerp(b, 0.25), quat.axis_angle(Y, math.rad(40)), 1e-14)
  test.near(a:nlerp(b, 0.5), quat.axis_angle(Y, math.rad(70)), 1e-14)
  test.near(a:angle_to(a * quat.axis_angle(X, 1e-9)), 1e-9, 1e-15)
end)

test.case("matrices are column-major: scale, then rotate, then translate", function()
  local m = mat4.compose_trs({ 1, 2, 3 }, quat.axis_angle(Z, QUARTER), { 2, 3, 4 })
  test.near(m, { 0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 1, 2, 3, 1 }, 1e-15)
  test.near(m * X, { 1, 4, 3 }, 1e-15)
  test.near(m * m * X, m * (m * X), 1e-14)
  test.near(m:inverse() * m, mat4(), 1e-15)
  local projective = mat4 { 2, 0, 1, 1, 0, 3, 0, 2, 1, 0, 4, 0, 5, 1, 0, 7 }
  test.near(projective * projective:inverse(), mat4(), 1e-14)
end)

test.case("decomposing gives the same matrix back, mirrored or flattened", function()
  for _, scale in ipairs {
    { 2, 3, 4 },
    { -2, 1, 1 },
    { 1, -1, 3 },
    { -1, -1, -1 },
    { 0, 1, 2 },
    { 0, -3, 0 },
    { 0, 0, 0 },
  } do
    for _ = 1, 20 do
      local m = mat4.compose_trs({ 5, 6, 7 }, random_rotation(), scale)
      test.near(mat4.compose_trs(mat4.decompose_trs(m)), m, 1e-12)
    end
  end
end)

test.case("blending transforms keeps their size", function()
  local m = mat4.blend_trs({ { 0, 0, 0 }, quat(), 1 }, { { 2, 0, 0 }, quat.axis_angle(Z, QUARTER), 3 }, 0.5)
  test.near(m * X, { 1 + math.sqrt(2), math.sqrt(2), 0 }, 1e-14)
end)

test.case("vectors and quats serve as lists", function()
  test.equal({ table.unpack(vec3(1, 2, 3)) }, { 1, 2, 3 })
  test.equal({ #vec3(), #quat() }, { 3, 4 })
  test.equal(vec3(1, 2, 3), { 1, 2, 3 })
  for _, other in ipairs { { 1, 2, 4 }, { 1, 2 }, { 1, 2, 3, 0 }, quat(1, 2, 3, 0) } do
    test.fails(function()
      test.equal(vec3(1, 2, 3), other)
    end, "expected")
  end
end)
