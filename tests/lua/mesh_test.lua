local test = require "anim.test"

local function triangle(name)
  return mesh.new { name = name, positions = { { 0, 0, 0 }, { 1, 0, 0 }, vec3(0, 1, 0) }, triangles = { { 1, 2, 3 } } }
end

-- By the divergence theorem: right only for a closed mesh whose triangles face outward.
local function volume(m)
  local points, sum = m:points(), 0
  local away = vec3(3, -2, 1)
  for _, t in ipairs(m:triangles()) do
    sum = sum + (points[t[1]] + away):dot((points[t[2]] + away):cross(points[t[3]] + away)) / 6
  end
  return sum
end

for _, name in ipairs { false, "thing" } do
  local sort = name and "a named mesh" or "an unnamed mesh"

  test.case(sort .. " is read and moved", function()
    local m = triangle(name or nil)
    test.equal(#m, 3)
    test.equal(m.name, name or nil)
    test.equal(engine.objects.thing, name and m or nil)
    m:set_point(3, { 0, 2, 0 })
    m:translate { 1, 0, 0 }
    m:transform(mat4.compose_trs({ 0, 0, 5 }, quat.axis_angle({ 0, 0, 1 }, math.pi / 2), 2))
    test.near(m:points(), { vec3(0, 2, 5), vec3(0, 4, 5), vec3(-4, 2, 5) }, 1e-6)
    test.near(m:point(2), vec3(0, 4, 5), 1e-6)
    assert(tostring(m):find "3 points")
  end)

  test.case(sort .. " has a colour, and can be freed", function()
    local m = mesh.box { name = name or nil }
    test.equal(m.color, nil)
    m.color = "#ff0000"
    test.near(m.color, { 1, 0, 0 }, 0)
    m:free()
    test.equal(#m, 0)
    test.fails(function()
      m:point(1)
    end, "freed")
  end)

  test.case(sort .. " hangs on a bone as it was when given", function()
    local m, s = triangle(name or nil), skeleton.new {}
    s:add { name = "hand", offset = { 0, 0, 1 }, mesh = m }
    m:translate { 10, 0, 0 }
    test.near({ s:bounds() }, { vec3(0, 0, 1), vec3(1, 1, 1) }, 1e-6)
  end)

  test.case(sort .. " is left whole by a change that is refused", function()
    local m = triangle(name or nil)
    m:translate { 0, 0, 9e11 }
    test.fails(function()
      m:translate { 1, 0, 9e11 }
    end, "from the origin")
    test.fails(function()
      m:set_point(4, { 0, 0, 0 })
    end, "point")
    test.equal(m:point(2).x, 1)
  end)
end

test.case("solids are closed, face outward and have their volume", function()
  test.near(volume(mesh.box { size = { 1, 2, 3 } }), 6, 1e-6)
  test.near(volume(mesh.box()), 1, 1e-6)
  test.near(volume(mesh.sphere { radius = 2 }) / (4 / 3 * math.pi * 8), 0.985, 0.015)
  test.near(volume(mesh.capsule { radius = 0.5, length = 3 }) / (math.pi * (0.75 + 1 / 6)), 0.985, 0.015)
  test.near(mesh.capsule({ radius = 0.5, length = 3 }):point(1), vec3(0, 2, 0), 1e-6)
end)

test.case("a mirror keeps a mesh facing outward", function()
  test.near(volume(mesh.box():transform(mat4.compose_trs({ 0, 0, 0 }, { 0, 0, 0, 1 }, { -2, 1, 1 }))), 2, 1e-6)
end)

test.case("a grid runs along X, then Z, and faces up", function()
  local grid = mesh.grid { columns = 3, rows = 2, cell = 2 }
  local points = grid:points()
  test.near({ points[1], points[2], points[6] }, { vec3(-2, 0, -1), vec3(0, 0, -1), vec3(2, 0, 1) }, 0)
  test.equal(#grid:triangles(), 4)
  for _, t in ipairs(grid:triangles()) do
    test.near((points[t[2]] - points[t[1]]):cross(points[t[3]] - points[t[1]]), vec3(0, 4, 0), 0)
  end
end)

test.case("edges are kept as given", function()
  test.near(mesh.new({ positions = { { 0, 0, 0 }, { 1, 0, 0 } }, edges = { { 2, 1 } } }):edges(), { { 2, 1 } }, 0)
end)

test.case("bad options are refused with their place", function()
  local three = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 } }
  for _, case in ipairs {
    { mesh.new, {}, "positions" },
    { mesh.new, { positions = {} }, "at least one point" },
    { mesh.new, { positions = { { 0, 0, 0 }, { 0, 0 / 0, 0 } } }, "positions" },
    { mesh.new, { positions = three, triangles = { { 0, 1, 2 } } }, "triangles[1] uses point 0" },
    { mesh.new, { positions = three, triangles = { 1, 2, 3 } }, "list of 3 indexes" },
    { mesh.new, { positions = three, edges = { { 1, 4 } } }, "edges[1] uses point 4" },
    { mesh.box, { size = { 1, 0, 1 } }, "above 0" },
    { mesh.sphere, { radios = 1 }, 'did you mean "radius"' },
    { mesh.grid, { columns = 100000, rows = 100000 }, "limit" },
    { mesh.load, "absent.obj", "absent.obj" },
  } do
    test.fails(function()
      case[1](case[2])
    end, case[3])
  end
end)

test.case("a smooth mesh has normals, and so is drawn otherwise", function()
  local pictures = {}
  for i, smooth in ipairs { false, true } do
    local positions = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }
    local triangles = { { 1, 3, 2 }, { 1, 2, 4 }, { 1, 4, 3 }, { 2, 3, 4 } }
    local shape = mesh.new { name = "shape", positions = positions, triangles = triangles, smooth = smooth }
    local name = os.tmpname()
    engine.snapshot(name .. ".png", { size = "32x32" })
    local file <close> = assert(io.open(name .. ".png", "rb"))
    pictures[i] = file:read "a"
    os.remove(name .. ".png")
    os.remove(name)
    shape:free()
  end
  test.equal(pictures[1] == pictures[2], false)
end)
