local test = require "anim.test"

local AROUND = 16

-- Between two level circles, each given as its radius and its height.
local function cone(top, hem, rows, ripple, around)
  around = around or AROUND
  local positions, triangles = {}, {}
  for row = 0, rows - 1 do
    for column = 0, around - 1 do
      local angle, share = 2 * math.pi * column / around, row / (rows - 1)
      local radius = top[1] + (hem[1] - top[1]) * share + (ripple or 0) * (column % 2 - 0.5)
      positions[#positions + 1] =
        { radius * math.cos(angle), top[2] + (hem[2] - top[2]) * share, radius * math.sin(angle) }
      local a, b = row * around + column + 1, row * around + (column + 1) % around + 1
      if row < rows - 1 then
        triangles[#triangles + 1] = { a, b, a + around }
        triangles[#triangles + 1] = { b, b + around, a + around }
      end
    end
  end
  return mesh.new { positions = positions, triangles = triangles }
end

-- A trunk of radius 0.1 on one leg, which hangs from its middle at a height of 1.
local function dummy(options)
  local s = skeleton.new(options)
  s:add { name = "hips", offset = { 0, 1, 0 }, mesh = mesh.capsule { radius = 0.1, length = 0.3 } }
  local leg = mesh.capsule { radius = 0.06, length = 0.5 }:translate { 0, -0.4, 0 }
  s:add { name = "leg", parent = "hips", mesh = leg }
  return s
end

local function skirt(s, options)
  options = options or {}
  options.skeleton, options.mesh = s, options.mesh or cone({ 0.11, 1 }, { 0.35, 0.6 }, 8)
  return soft.garment(options)
end

test.case("a skirt hangs from its waistband, on a wearer that is turned, scaled and far away", function()
  local s = dummy { position = { 500, 3, -200 }, rotation = quat.axis_angle({ 0, 1, 0 }, 1), scale = 2 }
  local worn = skirt(s)
  test.equal({ worn.fabric, worn.contact, worn.self_collide, worn.skeleton }, { "cotton", "surface", true, s })
  world.step(0.5)
  test.near(worn:point(1), s.position + s.rotation * vec3(0.22, 2, 0), 1e-4)
  assert(worn:point(#worn).y < s.position.y + 1.2 - 0.05, "the hem has not fallen")
  test.equal(worn:stats().crossings, 0)
end)

test.case("it is eased over a leg that starts raised, and stays outside as that kicks", function()
  local s = dummy()
  local worn = skirt(s)
  for step = 0, 30 do
    s:set("leg", { rotation = quat.axis_angle({ 1, 0, 0 }, -1.2 * math.cos(step / 5)) })
    world.step(1 / 30)
    test.equal(worn:stats().crossings, 0, "step " .. step)
    test.equal(select(2, worn:faults()), {}, "step " .. step)
  end
end)

test.case("freedom limits how far each point strays, however it is given", function()
  local shape = cone({ 0.11, 1 }, { 0.5, 0.95 }, 6)
  local function by_row(_, i)
    return (i - 1) // AROUND * 0.01
  end
  shape:paint("loose", by_row)
  for _, freedom in ipairs { by_row, "loose", shape:painted "loose" } do
    local worn = skirt(dummy(), { mesh = shape, freedom = freedom, ignore = "garment*" })
    local furthest = 0
    for _ = 1, 10 do
      worn:push { 0, 3, 0 }
      world.step(1 / 120)
      for i = AROUND + 1, #worn do
        furthest = math.max(furthest, worn:point(i):distance(shape:point(i)) / by_row(nil, i))
      end
    end
    test.near(furthest, 1, 0.01)
    worn:free()
  end
end)

test.case("a mesh of the skeleton is replaced, and follows its own bone", function()
  local s = dummy()
  s:add { name = "tutu", parent = "leg", mesh = cone({ 0.07, -0.3 }, { 0.2, -0.4 }, 3) }
  local worn = soft.garment { skeleton = s, mesh = "tutu", subdivide = 1 }
  test.equal(#worn, 5 * 2 * AROUND)
  test.near(select(2, s:bounds()).x, 0.1, 1e-6)
  s:set("leg", { rotation = quat.axis_angle({ 0, 0, 1 }, 0.5) })
  world.step(0.1)
  test.near(worn:point(1), s:joint "leg" + s:orientation "leg" * vec3(0.07, -0.3, 0), 1e-3)
end)

test.case("a waistband that starts inside the skin is lifted clear", function()
  local worn = skirt(dummy(), { mesh = cone({ 0.095, 1 }, { 0.2, 0.6 }, 8, 0, 48) })
  world.step(0.1)
  test.near(worn:point(1).x, 0.105, 0.002)
  test.equal(worn:stats().crossings, 0)
end)

test.case("a skirt that is rooted deep in the body starts where it comes out", function()
  local worn = skirt(dummy(), { mesh = cone({ 0.04, 1.02 }, { 0.3, 0.9 }, 5, 0, 32) })
  world.step(0.1)
  local radius = vec3(worn:point(1).x, 0, worn:point(1).z):length()
  assert(radius > 0.1 and radius < 0.115, radius)
  test.near(worn:point(1).y, 1.02 - 0.12 * (radius - 0.04) / 0.26, 0.01)
  test.equal(worn:stats().crossings, 0)
end)

test.case("an arm that is threaded through a skirt comes free of it", function()
  local s = dummy()
  s:add {
    name = "arm",
    parent = "hips",
    offset = { 0.24, 0.3, 0.03 },
    mesh = mesh.capsule { radius = 0.025, length = 0.4 }:translate { 0, -0.22, 0 },
  }
  local worn = skirt(s, {
    mesh = cone({ 0.11, 1 }, { 0.5, 0.95 }, 5),
    freedom = function(_, i)
      return i > AROUND and 1 or 0
    end,
  })
  world.step(1)
  test.equal(worn:stats().crossings, 0)
  assert(worn:point(4 * AROUND + 1).y < 0.8, "it still hangs on the arm")
end)

test.case("a skirt that is tucked under a blouse stays under it", function()
  local s = dummy()
  local shape = cone({ 0.11, 1.1 }, { 0.11, 0.7 }, 9)
  s:add { name = "blouse", mesh = cone({ 0.12, 1.2 }, { 0.12, 1.04 }, 4) }
  s:add { name = "skirt", mesh = shape }
  local worn = soft.garment { skeleton = s, mesh = "skirt" }
  world.step(0.3)
  for _, i in ipairs { 1, AROUND + 1 } do
    test.near(worn:point(i), shape:point(i), 1e-3)
  end
  test.equal(worn:stats().crossings, 0)
end)

test.case("it goes along with a teleport, and outlives its wearer", function()
  local s = dummy()
  local worn = skirt(s)
  world.step(0.1)
  local before = worn:point(#worn)
  s:teleport { 100, 0, 0 }
  world.step(1 / 60)
  test.near(worn:point(#worn), before + vec3(100, 0, 0), 0.005)
  s:free()
  world.step(0.1)
  test.near(worn:point(1), { 100.11, 1, 0 }, 1e-4)
end)

test.case("it stays up when its wearer is freed before the first step", function()
  local s = dummy()
  local worn = skirt(s)
  s:free()
  world.step(0.2)
  test.near(worn:point(1), { 0.11, 1, 0 }, 1e-4)
end)

test.case("a point with no freedom holds a stand-in that has no particle there", function()
  local shape = cone({ 0.15, 1 }, { 0.35, 0.6 }, 20, 0, 48)
  local function freedom(_, i)
    return (i == 50 or i == 74) and 0 or 5
  end
  local worn = skirt(dummy(), { mesh = shape, spacing = 0.1, freedom = freedom })
  test.near(worn:point(50), shape:point(50), 1e-4)
  world.step(0.1)
  test.near({ worn:point(50), worn:point(74) }, { shape:point(50), shape:point(74) }, 0.1)
end)

test.case("a stand-in keeps the pleats that it is too coarse for", function()
  local shape = cone({ 0.3, 1 }, { 0.3, 0.6 }, 21, 0.008, 160)
  local dress = soft.cloth { mesh = shape, spacing = 0.06, pin = "top", damping = 5 }
  test.near(dress:points(), shape:points(), 1e-5)
  assert(dress:stats().springs < #shape:triangles() / 5)
  world.step(0.5)
  local depth = 0
  for i = 1602, 1759 do
    depth = depth + dress:point(i):distance((dress:point(i - 1) + dress:point(i + 1)) / 2) / 158
  end
  test.near(depth, 0.008, 0.001)
end)

-- Peirce (1930): a strip that overhangs by l and droops to an angle t has the bending length
-- l (cos(t/2) / (8 tan t))^(1/3).
local FABRICS = {
  silk = { 0.06, 2.8e-7 },
  cotton = { 0.15, 2.3e-6 },
  jersey = { 0.18, 2.2e-7 },
  wool = { 0.62, 6.5e-5 },
  denim = { 0.26, 5.9e-5 },
  leather = { 0.56, 4.3e-4 },
}

local function strip(fabric, cell, cells, is_uneven)
  local options = { fabric = fabric, pin = "1..10", damping = 40, drag = 0 }
  if not is_uneven then
    options.origin, options.down, options.columns, options.rows, options.cell =
      { -2 * cell, 0, -cell / 2 }, { 0, 0, 1 }, 5, cells + 2, cell
    return soft.cloth(options)
  end
  options.mesh = mesh.grid { columns = 5, rows = cells + 2, cell = cell }:translate { 0, 0, cells * cell / 2 }
  for i = 11, #options.mesh - 5 do
    local shift = vec3(i % 5 > 1 and engine.rng:uniform(-1, 1) or 0, 0, engine.rng:uniform(-1, 1))
    options.mesh:set_point(i, options.mesh:point(i) + shift * (0.25 * cell))
  end
  return soft.cloth(options)
end

test.case("a strip of each fabric overhangs as Peirce's cantilever test predicts", function()
  for name, fabric in pairs(FABRICS) do
    local expected = (fabric[2] / fabric[1] / 9.81) ^ (1 / 3)
    for _, case in ipairs { { 6, false }, { 12, false }, { 6, true }, { 12, true } } do
      local overhang = 2 * expected
      local cloth = strip(name, overhang / (case[1] + 0.5), case[1], case[2])
      world.step(1)
      local tip = cloth:point(#cloth - 2)
      local angle = math.atan(-tip.y, tip.z)
      local length = overhang * (math.cos(angle / 2) / (8 * math.tan(angle))) ^ (1 / 3)
      test.near(length / expected, 1, 0.15, name)
      cloth:free()
    end
  end
end)

test.case("a fabric stands for the stiffnesses and the mass, until one of them is set", function()
  local sheet =
    soft.cloth { columns = 11, rows = 11, cell = 0.1, fabric = { density = 0.2, stretch = 20, bend = 2e-3 } }
  test.near({ sheet.mass, sheet.stiffness, sheet.bend }, { 0.2, 0.5, 0.5 }, 1e-9)
  sheet.fabric = { 0.4, 20, 0 }
  test.equal(sheet.fabric, { density = 0.4, stretch = 20, bend = 0 })
  sheet.stiffness = 1
  test.equal(sheet.fabric, nil)
  test.near(sheet.mass, 0.4, 1e-9)
end)

test.case("bad options are refused by name", function()
  local s = dummy { name = "dummy" }
  for text, options in pairs {
    ['did you mean "denim"'] = { fabric = "denm" },
    ["not both"] = { fabric = "wool", stiffness = 0.5 },
    ["bend"] = { fabric = { density = 1, stretch = 1 } },
    ["freedom must be at least 0"] = { freedom = -1 },
    ['skeleton "dummy" has no such mesh'] = { mesh = "Skirt" },
    ['"Skirt.001", but skeleton'] = { mesh = "Skirt.001" },
    ['did you mean "hips"'] = { mesh = "hip" },
    ["margin must be less than the mesh's size"] = { margin = 5 },
    ["thickness must be at most 4 times"] = { thickness = 2 },
    ["no triangles"] = { mesh = mesh.new { positions = { { 0, 0, 0 } } } },
  } do
    test.fails(function()
      skirt(s, options)
    end, text)
  end
  test.fails(function()
    skirt(skeleton.new())
  end, "no bones")
  test.fails(function()
    soft.cloth { spacing = 0.1 }
  end, "for a mesh")
end)
