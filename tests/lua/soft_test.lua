local test = require "anim.test"

local G = 9.81
local FLAT = { 0, 0, 1 }

local function below(value, limit)
  assert(value < limit, ("%g is not below %g"):format(value, limit))
end

local function fastest(body)
  local speed = 0
  for i = 1, #body do
    speed = math.max(speed, body:velocity(i):length())
  end
  return speed
end

local function extent(body, axis)
  local low, high = math.huge, -math.huge
  for _, point in ipairs(body:points()) do
    low, high = math.min(low, point[axis]), math.max(high, point[axis])
  end
  return high - low, low
end

-- The points that gravity leaves where they were.
local function held(body)
  local before, list = body:points(), {}
  body:push { 0, 0, 1 }
  world.step(0.05)
  for i, point in ipairs(body:points()) do
    list[#list + 1] = point == before[i] and i or nil
  end
  body:free()
  return list
end

-- A box of twelve triangles that share no vertex: seams along every edge.
local function seamed_box(open)
  local positions, triangles = {}, {}
  for axis = 0, 2 do
    for sign = open and axis == 1 and 1 or -1, 1, 2 do
      for _, corner in ipairs { { -1, -1 }, { 1, -1 }, { 1, 1 }, { -1, -1 }, { 1, 1 }, { -1, 1 } } do
        local point = { 0, 0, 0 }
        point[axis + 1], point[(axis + 1) % 3 + 1], point[(axis + 2) % 3 + 1] = sign, sign * corner[1], corner[2]
        positions[#positions + 1] = vec3(table.unpack(point)) * 0.25
      end
    end
  end
  for i = 1, #positions, 3 do
    triangles[#triangles + 1] = { i, i + 1, i + 2 }
  end
  return mesh.new { positions = positions, triangles = triangles }
end

test.case("a grid is laid row by row, and its springs are counted", function()
  local cloth = soft.cloth { origin = { 1, 2, 3 }, columns = 19, rows = 3, cell = 0.1, across = { 0, 0, 2 } }
  test.equal({ #cloth, cloth:index(19, 2) }, { 57, 38 })
  test.near(cloth:point(cloth:index(19, 2)), { 1, 1.9, 4.8 }, 1e-6)
  test.equal(cloth:stats().springs, 18 * 3 + 19 * 2 + 2 * 18 * 2)
  cloth.shear = 0
  test.equal(soft.stats().springs, 18 * 3 + 19 * 2)
end)

test.case("pins are named by number, range and side", function()
  for pin, points in pairs {
    top = { 1, 2, 3 },
    bottom = { 7, 8, 9 },
    ["left, 5"] = { 1, 4, 5, 7 },
    [{ "right", "1 .. 2" }] = { 1, 2, 3, 6, 9 },
    [8] = { 8 },
  } do
    test.equal(held(soft.cloth { columns = 3, rows = 3, pin = pin }), points)
  end
  local sheet = mesh.grid { columns = 3, rows = 2 }
  test.equal(held(soft.cloth { mesh = sheet, pin = "right" }), { 3, 6 })
  test.equal(held(soft.cloth { mesh = sheet, pin = "top", shear = 0 }), { 1, 2, 3 })
  local line = mesh.new { positions = { { 0, 0, 0 }, { 1, 0, 0 } }, edges = { { 1, 2 } } }
  for text, options in pairs {
    ['did you mean "top"'] = { pin = "tpo" },
    ["flat that way"] = { mesh = line, pin = "top" },
    ["not for a mesh"] = { mesh = sheet, columns = 4 },
    ["two different directions"] = { across = { 0, 1, 0 } },
    ["more than the limit"] = { columns = 100000, rows = 100000 },
  } do
    test.fails(function()
      soft.cloth(options)
    end, text)
  end
end)

test.case("every width of grid holds its shape, and rests where it was made", function()
  for _, columns in ipairs { 2, 3, 8, 9, 16, 17, 24, 33 } do
    local options = { columns = columns, rows = 53 - columns, cell = 0.02, shear = 1, bend = 1, damping = 5 }
    options.pin, options.across = "top", { 1, 0, 1 }
    local cloth = soft.cloth(options)
    local before = cloth:points()
    cloth:push { 0.3, 0, 0.3 }
    world.step(2.5)
    test.near(cloth:points(), before, 0.001)
    cloth:free()
  end
end)

test.case("a fully stiff 64x64 cloth comes to rest, as a grid and as a mesh", function()
  local grid = soft.cloth { columns = 64, rows = 64, cell = 1 / 63, down = FLAT, shear = 1, bend = 0, pin = { 1, 64 } }
  local sheet = soft.cloth { mesh = mesh.grid { columns = 64, rows = 64, cell = 1 / 63 }, bend = 0, pin = { 1, 64 } }
  grid.damping, sheet.damping = 5, 5
  world.step(4)
  for _, cloth in ipairs { grid, sheet } do
    below(fastest(cloth), 0.02)
    test.near(extent(cloth, "y"), 1, 0.03)
  end
end)

test.case("the frame rate and subframes do not change how a cloth hangs", function()
  local shapes = {}
  for _, rate in ipairs { 24, 30, 60, 24 * 4, 30 * 3, 60 * 7 } do
    local cloth = soft.cloth { columns = 21, rows = 21, down = FLAT, stiffness = 0.7, damping = 4, pin = { 1, 21 } }
    for _ = 1, 4 * rate do
      world.step(1 / rate)
    end
    shapes[#shapes + 1] = cloth:points()
    cloth:free()
    test.near(shapes[#shapes], shapes[1], 0.005)
  end
end)

test.case("tethers follow pins that are added, moved and taken away", function()
  local cloth = soft.cloth { columns = 4, rows = 101, cell = 0.01, pin = "top", shear = 1, bend = 0, damping = 8 }
  world.step(0.5)
  test.near(cloth:point(#cloth).y, -1, 1e-3)
  for column = 1, 4 do
    cloth:unpin(column)
    cloth:pin(cloth:index(column, 51), cloth:point(cloth:index(column, 51)) + vec3(0, 0.2, 0.3))
  end
  world.step(4)
  test.near(cloth:point(#cloth).y, -0.8, 2e-3)
  test.near(cloth:point(1).y, -0.8, 0.03)
end)

test.case("soft cloth stretches as the formula says, tethers or not", function()
  local cloth = soft.cloth { columns = 3, rows = 11, cell = 0.1, stiffness = 0.5, shear = 0, damping = 10, pin = "top" }
  world.step(3)
  test.near(cloth:stats().stretch, G / 10 ^ 2, 0.004)
end)

test.case("bend holds a sheet out, as a grid and as a mesh", function()
  local function droop(options, bend)
    options.pin, options.bend, options.damping = "1..12", bend, 10
    local cloth = soft.cloth(options)
    world.step(2)
    return -cloth:point(#cloth).y
  end
  for _, options in ipairs {
    { columns = 6, rows = 7, cell = 0.04, down = FLAT },
    { mesh = mesh.grid { columns = 6, rows = 7, cell = 0.04 } },
  } do
    test.near(droop(options, 0), 0.2, 0.01)
    below(droop(options, 0.9), 0.03)
  end
end)

test.case("air acts through the normal", function()
  local flat = soft.cloth { down = FLAT, drag = 2, damping = 0 }
  local edgewise = soft.cloth { drag = 2, damping = 0 }
  world.step(0.3)
  test.near(edgewise:velocity(1).y, -0.3 * G, 0.05)
  world.step(2)
  test.near(flat:velocity(100).y, -math.sqrt(G / 2), 0.03)
end)

test.case("a storm leaves no trace after a reset", function()
  local function calm_flag()
    world.reset()
    local flag = soft.cloth { pin = "left", down = FLAT, self_collide = true }
    world.step(0.2)
    return flag
  end
  local fresh = calm_flag():points()
  world.wind = { 1e12, 1e12, 0 }
  world.step(1 / 60)
  test.equal(calm_flag():points(), fresh)
end)

test.case("a torn sheet lets go of what hung from it", function()
  local cloth = soft.cloth { columns = 10, rows = 10, pin = "top", tear = 0.5, drag = 0 }
  world.step(0.5)
  test.equal(cloth:stats().torn, 0)
  cloth.shear, cloth.bend = 0.001, 0
  for column = 1, 10 do
    cloth:set_stiffness(cloth:index(column, 4), cloth:index(column, 5), 0.01)
  end
  world.step(2)
  test.equal(cloth:stats().torn, 10)
  test.near(cloth:point(cloth:index(5, 4)).y, -0.15, 0.002)
  below(cloth:point(cloth:index(5, 5)).y, -10)
end)

test.case("a cloth dropped in a heap keeps its layers apart", function()
  local side, cell = 48, 0.02
  -- The least distance between points that no spring joins.
  local function closest(self_collide)
    world.reset()
    world.floor = 0
    local options = { origin = { 0, 1.1, 0 }, columns = side, rows = side, cell = cell, self_collide = self_collide }
    options.across, options.down = { 1, 0.1, 0 }, { 0.1, -1, 0.05 }
    local cloth = soft.cloth(options)
    world.step(2.5)
    local points, order, least = cloth:points(), {}, cell
    for i = 1, #points do
      order[i] = { index = i - 1, x = points[i].x, point = points[i] }
    end
    table.sort(order, function(a, b)
      return a.x < b.x
    end)
    for i, a in ipairs(order) do
      for j = i + 1, #order do
        local b = order[j]
        if b.x - a.x > least then
          break
        elseif math.abs(a.index % side - b.index % side) > 1 or math.abs(a.index // side - b.index // side) > 1 then
          least = math.min(least, a.point:distance(b.point))
        end
      end
    end
    return least / cloth.thickness
  end
  below(closest(false), 0.25)
  below(0.5, closest(true))
end)

test.case("a dropped blob keeps its area, and without pressure does not", function()
  world.floor = 0
  local firm, limp = soft.blob { center = { 0, 2, 0 } }, soft.blob { center = { 0, 2, 0 }, pressure = 0 }
  for _ = 1, 180 do
    world.step(1 / 60)
    below(firm:stats().area_error, 0.005)
  end
  local points, area = firm:points(), 0
  for i, point in ipairs(points) do
    area = area + point:cross(points[i % #points + 1]).z / 2
  end
  test.near(area / (16 * 0.25 * math.sin(2 * math.pi / 32)), 1, 0.005)
  below(0.5, limp:stats().area_error)
  test.equal(soft.stats().area_error, limp:stats().area_error)
end)

test.case("a blob stays in its plane", function()
  world.floor = 0
  world.collider { shape = "sphere", position = { 0, 0, 0.2 }, radius = 0.4 }
  local blob = soft.blob {}
  world.step(2)
  below(extent(blob, "z"), 0.005)
end)

test.case("seams do not open a jelly, which stands and keeps its volume", function()
  world.floor = 0
  local box = soft.jelly { mesh = seamed_box(), position = { 0, 1, 0 }, damping = 2 }
  local ball = soft.jelly { mesh = mesh.sphere { radius = 0.3 }, position = { 0, 1, 0 }, damping = 2 }
  local open = soft.jelly { mesh = seamed_box(true), position = { 0, 0.3, 0 }, damping = 2 }
  world.step(3)
  test.equal({ #box, box:stats().springs }, { 36, 18 })
  test.equal(box:point(1), box:point(4))
  below(soft.stats().volume_error, 0.01)
  test.near({ extent(box, "y") }, { 0.5, 0 }, 0.03)
  below(0.8 * 0.6, (extent(ball, "y")))
  below(0.8 * 0.5, (extent(open, "y")))
end)

test.case("a jelly's insides move no momentum", function()
  world.gravity = { 0, 0, 0 }
  local jelly = soft.jelly {
    mesh = mesh.new {
      positions = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 2 } },
      triangles = { { 1, 3, 2 }, { 1, 2, 4 }, { 1, 4, 3 }, { 2, 3, 4 } },
    },
    damping = 0,
  }
  local function momentum()
    local sum = vec3(0, 0, 0)
    for point, area in ipairs { 2.5, 3, 3, 3.5 } do -- of the three faces at each corner, out of 0.5, 1, 1 and 1.5
      sum = sum + jelly:velocity(point) * (area / 3)
    end
    return sum
  end
  jelly:pin(4, { 0.1, 0, 2.2 })
  world.step(1 / 60)
  jelly:unpin(4)
  local before = momentum()
  world.step(2)
  test.near(momentum(), before, 0.02)
end)

test.case("a tight stiff band round two spheres does not jitter", function()
  world.gravity = { 0, 0, 0 }
  local positions, triangles, count = {}, {}, 48
  for i = 0, count - 1 do
    local angle = 2 * math.pi * i / count
    for row = 0, 2 do
      positions[#positions + 1] = { 0.5 * math.cos(angle), 0.03 * (row - 1), 0.24 * math.sin(angle) }
      if row < 2 then
        local a, b = 3 * i + row + 1, 3 * ((i + 1) % count) + row + 1
        triangles[#triangles + 1] = { a, a + 1, b }
        triangles[#triangles + 1] = { b, a + 1, b + 1 }
      end
    end
  end
  local band = soft.cloth { mesh = mesh.new { positions = positions, triangles = triangles }, damping = 2 }
  local balls = {}
  for i = 1, 2 do
    balls[i] = world.collider { shape = "sphere", radius = 0.2, position = { (2 * i - 3) * 0.15, 0, 0 } }
  end
  for step = 1, 30 do
    for i, ball in ipairs(balls) do
      ball.position = { (2 * i - 3) * (0.15 + 0.135 * step / 30), 0, 0 }
    end
    world.step(1 / 60)
  end
  world.step(3)
  below(0.002, band:stats().stretch)
  below(fastest(band), 0.02)
  for _, point in ipairs(band:points()) do
    below(0.199, math.min(point:distance(balls[1].position), point:distance(balls[2].position)))
  end
end)

test.case("a sphere that moves more than its diameter in a step does not pass through a sheet", function()
  world.gravity = { 0, 0, 0 }
  local cloth =
    soft.cloth { origin = { -0.5, 0.5, 0 }, columns = 21, rows = 21, stiffness = 0.5, pin = "top bottom left right" }
  local ball = world.collider { shape = "sphere", radius = 0.15, position = { 0, 0, -0.5 } }
  world.step(1 / 60)
  ball.position = { 0, 0, 0.2 }
  world.step(1 / 60)
  below(0.34, cloth:point(cloth:index(11, 11)).z)
end)

test.case("pins that jump on the first frame take the body along, and do not fling or tear it", function()
  local hero = skeleton.new {}
  hero:add { name = "chest" }
  local cape =
    soft.cloth { origin = { -0.25, 0, -0.1 }, columns = 11, tear = 0.2, attach = { { "top", hero, "chest" } } }
  local line = rope.new { from = { 0, 0, 0 }, to = { 0, -1, 0 }, pin = 1 }
  engine.go(function()
    hero.position, hero.rotation = { 3, 1, 0 }, quat.axis_angle({ 0, 1, 0 }, 0.5)
    line:pin(1, { 0, 5, 2 })
  end)
  engine.seek(0)
  test.near(line:point(#line), { 0, 4, 2 }, 1e-6)
  test.near(cape:stats().stretch, 0, 0.02)
  -- Its speed can come only from the height that the turn has lifted it by.
  local lift = 0
  for _, point in ipairs(cape:points()) do
    lift = lift + (point.y - (1 - 0.75 / 2)) / #cape
  end
  test.near(lift, 0, 0.03)
  for _ = 1, 15 do
    engine.step()
    local height = 0
    for i = 1, #cape do
      height = height + cape:velocity(i):length() ^ 2 / (2 * 9.81) / #cape
    end
    test.near(height, 0, lift)
  end
  test.equal(cape:stats().torn, 0)
end)

-- A square metre with its top row pinned. `shift` moves the inner points by up to that share of a cell.
local function hung_sheet(across, down, shift)
  local positions, triangles = {}, {}
  for row = 0, down do
    for column = 0, across do
      local inner = (row % down > 0 and column % across > 0) and shift or 0
      local x, y = column + inner * engine.rng:uniform(-1, 1), row + inner * engine.rng:uniform(-1, 1)
      positions[#positions + 1] = { x / across, -y / down, 0 }
      local k, above = #positions, #positions - across - 1
      if row > 0 and column > 0 then
        local falls = shift == 0 or engine.rng:random() < 0.5
        triangles[#triangles + 1] = { above - 1, k - 1, falls and k or above }
        triangles[#triangles + 1] = { falls and above - 1 or k - 1, k, above }
      end
    end
  end
  local shape = mesh.new { positions = positions, triangles = triangles }
  return soft.cloth { mesh = shape, pin = "top", stiffness = 0.5, bend = 0, damping = 5, drag = 0 }
end

-- A bar in which waves run at c, hung by one end, lengthens by g L^2 / 2 c^2.
test.case("a mesh's material does not depend on the shape of its cells", function()
  local cuts = { { 10, 10, 0 }, { 40, 40, 0 }, { 40, 10, 0 }, { 10, 40, 0 }, { 20, 20, 0.25 }, { 30, 15, 0.25 } }
  for _, cut in ipairs(cuts) do
    local sheet = hung_sheet(table.unpack(cut))
    world.step(3)
    local sum = 0
    for i = #sheet - cut[1], #sheet do
      sum = sum - sheet:point(i).y - 1
    end
    test.near(sum / (cut[1] + 1) / (9.81 / 200), 1, 0.07)
    sheet:free()
  end
end)

-- It is made at rest and can bear its weight, so any speed comes from the order in which its constraints are solved.
test.case("a stiff tube of regular triangles does not flutter", function()
  local AROUND, ROWS, positions, triangles, rim = 32, 16, {}, {}, {}
  for a = 1, AROUND * ROWS do
    local row, angle = (a - 1) // AROUND, 2 * math.pi * (a - 1) / AROUND
    local b = row * AROUND + a % AROUND + 1
    positions[a] = { 0.2 * math.cos(angle), 1 - 0.04 * row, 0.2 * math.sin(angle) }
    rim[a] = row == 0 and a or nil
    if row + 1 < ROWS then
      triangles[#triangles + 1] = { a, b, a + AROUND }
      triangles[#triangles + 1] = { b, b + AROUND, a + AROUND }
    end
  end
  world.iterations = 240
  local shape = mesh.new { positions = positions, triangles = triangles }
  local tube = soft.cloth { mesh = shape, pin = rim, bend = 0.9, damping = 1 }
  world.step(2)
  below(fastest(tube), 0.02)
end)
