local test = require "anim.test"

local DOWN = vec3(0, -1, 0)

test.case("the settings are checked fields", function()
  test.equal({ world.floor, world.friction, world.iterations, world.warmup }, { false, 0.5, 20, 0 })
  test.near({ world.gravity, world.wind }, { { 0, -9.81, 0 }, { 0, 0, 0 } }, 0)
  world.floor, world.wind = 2, { 1, 2, 3 }
  test.equal({ world.floor, world.wind }, { 2, vec3(1, 2, 3) })
  test.fails(function()
    world.gravty = { 0, 0, 0 }
  end, 'did you mean "gravity"')
  test.fails(function()
    return world.raycst
  end, 'did you mean "raycast"')
  test.fails(function()
    world.iterations = 0
  end, "iterations")
  test.equal(world.iterations, 20)
end)

test.case("reset frees bodies and colliders, and restores the settings", function()
  local line, ball = rope.new { from = { 0, 0, 0 }, to = { 1, 0, 0 }, links = 2 }, world.collider { shape = "sphere" }
  local figure = skeleton.new { name = "figure" }
  world.floor = 1
  world.reset()
  test.equal({ #line, world.floor, engine.objects.figure }, { 0, false, figure })
  test.fails(function()
    return ball.radius
  end, "freed")
end)

test.case("world.step in compute advances now, and only once", function()
  local line, seen
  engine.go(function()
    world.step()
    seen = line:velocity(1).y
  end, function()
    line = rope.new { from = { 0, 0, 0 }, to = { 1, 0, 0 }, links = 1, damping = 0, drag = 0 }
  end)
  engine.seek(15)
  test.near({ seen, line:velocity(1).y }, { -9.81 / 2, -9.81 / 2 }, 1e-3)
end)

local function expect(origin, direction, point, normal)
  origin = vec3(table.unpack(origin))
  test.near({ world.raycast(origin, direction) }, { point, normal, origin:distance(point) }, 1e-6)
end

test.case("a ray names the nearest object that it hit, when asked", function()
  world.floor = -5
  world.collider { shape = "box", position = { 0, -2, 0 } }
  local upper = world.collider { shape = "box" }
  test.equal(select(4, world.raycast({ 0, 3, 0 }, { 0, -1, 0 }, { object = true })) == upper, true)
  test.equal(select(4, world.raycast({ 9, 3, 0 }, { 0, -1, 0 }, { object = true })), nil)
  test.equal(select("#", world.raycast({ 0, 3, 0 }, { 0, -1, 0 })), 3)
end)

test.case("rays meet each shape where geometry says", function()
  local half = math.sqrt(0.5)
  world.collider { shape = "sphere", radius = 5, position = { 100, 0, 0 } }
  expect({ 103, 20, 0 }, { 0, -7, 0 }, { 103, 4, 0 }, { 0.6, 0.8, 0 })
  world.collider {
    shape = "capsule",
    radius = 5,
    length = 4,
    position = { 200, 0, 0 },
    rotation = quat.euler(0, 0, math.pi / 2),
  }
  expect({ 201, 20, 3 }, DOWN, { 201, 4, 3 }, { 0, 0.8, 0.6 })
  expect({ 205, 20, 0 }, DOWN, { 205, 4, 0 }, { 0.6, 0.8, 0 })
  expect({ 220, 0, 0 }, { -1, 0, 0 }, { 207, 0, 0 }, { 1, 0, 0 })
  world.collider { shape = "box", size = 2, position = { 300, 0, 0 }, rotation = quat.euler(0, 0, math.pi / 4) }
  expect({ 300.5, 20, 0 }, DOWN, { 300.5, 2 * half - 0.5, 0 }, { half, half, 0 })
  world.collider { shape = "plane", normal = { -1, 1, 0 }, position = { 400, 0, 0 } }
  expect({ 405, 20, 0 }, DOWN, { 405, 5, 0 }, { -half, half, 0 })
  world.floor = 6
  expect({ 405, 20, 0 }, DOWN, { 405, 6, 0 }, { 0, 1, 0 })
end)

test.case("rays miss what is behind them, around them or too far", function()
  world.collider { shape = "capsule" }
  world.collider { shape = "box", position = { 5, 0, 0 } }
  for _, x in ipairs { 0, 5 } do
    test.equal(world.raycast({ x, 2, 0 }, { 0, 1, 0 }), nil)
    test.equal(world.raycast({ x, 0.4, 0 }, DOWN), nil)
    test.equal(world.raycast({ x, 2, 0 }, DOWN, { distance = 0.9 }), nil)
  end
  test.near(select(3, world.raycast({ 0, 2, 0 }, DOWN, { distance = 1 })), 1, 1e-12)
  test.fails(function()
    world.raycast({ 0, 0, 0 }, { 0, 0, 0 })
  end, "direction")
end)

test.case("slanting rays find the first crossing of a heightfield", function()
  local columns, rows, cell, heights = 7, 5, 0.5, {}
  for i = 1, columns * rows do
    heights[i] = i * i * 7 % 16 / 16
  end
  local function ground(x, z)
    local column, u, row, v = x // cell, x / cell % 1, z // cell, z / cell % 1
    local at = row * columns + column + 1
    local corner = heights[u > v and at + 1 or at + columns]
    local larger, smaller = math.max(u, v), math.min(u, v)
    return heights[at] * (1 - larger) + corner * (larger - smaller) + heights[at + columns + 1] * smaller
  end
  world.collider { shape = "heightfield", columns = columns, rows = rows, cell = cell, heights = heights }
  for _ = 1, 200 do
    local from = vec3(engine.rng:uniform(0, 3), 1.1, engine.rng:uniform(0, 2))
    local toward = vec3(engine.rng:uniform(0, 3), -0.1, engine.rng:uniform(0, 2))
    local point = world.raycast(from, toward - from)
    test.near(point.y, ground(point.x, point.z), 1e-9)
    for i = 0, 49 do
      local before = from:lerp(point, i / 50)
      test.equal(before.y > ground(before.x, before.z), true)
    end
  end
  test.near(world.raycast({ 3, 5, 2 }, DOWN), { 3, heights[#heights], 2 }, 1e-9)
  test.equal(world.raycast({ 3.01, 5, 2 }, DOWN), nil)
  test.equal(world.raycast({ 1, -5, 1 }, { 0, 1, 0 }), nil)
end)

local function pillar(options)
  local figure = skeleton.new(options)
  figure:add { name = "root", rotation = quat.euler(0, 0, math.pi / 2), scale = 2 }
  figure:add { name = "limb", parent = "root", offset = { 1, 0, 0 }, mesh = mesh.capsule { radius = 0.1, length = 1 } }
  return figure
end

test.case("a capsule fitted to a capsule is that capsule, under any rotation, scale and mirror", function()
  for _, scale in ipairs { vec3(1, 1, 1), vec3(3, 3, 3), vec3(-3, 3, 3) } do
    local figure = pillar { collide = true, scale = scale, position = { 0, 0, 1 } }
    local capsules, size = figure:capsules(), 2 * scale.y
    test.equal({ #capsules, capsules[1].bone }, { 1, 2 })
    test.near(capsules[1].radius, 0.1 * size, 0.002 * size)
    test.near(capsules[1].from:lerp(capsules[1].to, 0.5), { 0, size, 1 }, 1e-4)
    test.near(math.abs((capsules[1].to - capsules[1].from).x), size, 0.01 * size)
  end
end)

test.case("capsules belong to their skeleton", function()
  local function hit(z)
    return world.raycast({ 0, 5, z }, DOWN, { characters = true }) ~= nil
  end
  local figure = pillar { name = "figure", collide = true }
  local copy = figure:clone { name = "copy" }
  copy.position = { 0, 0, 3 }
  test.equal({ hit(0), hit(3), world.raycast({ 0, 5, 0 }, DOWN) }, { true, true })
  test.equal(#engine.depsgraph, 2)
  copy:add { name = "head", mesh = mesh.sphere { radius = 0.2 } }
  test.equal({ #figure:capsules(), #copy:capsules() }, { 1, 2 })
  figure.collide = false
  copy:free()
  test.equal({ hit(0), hit(3), #figure:capsules() }, { false, false, 0 })
end)

test.case("rays between the making of objects find new and old ones where they are", function()
  local function top(z)
    local point, _, _, object = world.raycast({ 0, 50, z }, DOWN, { characters = true, object = true })
    return point and point.y, object
  end
  local figures = {}
  for i = 1, 40 do
    figures[i] = pillar { collide = true, position = { 0, 0, 3 * i } }
    local carried = pillar { collide = true }
    carried:attach(figures[i], "root", { position = { 0, 0, 1 }, rotation = quat.euler(0, 0, -math.pi / 2) })
    test.near({ top(3 * i), (top(3 * i + 1)) }, { 2.2, 2.2 }, 0.01)
    local older = (i + 1) // 2
    figures[older].position = { 0, i, 3 * older }
    -- Of equal hits, that on the later object counts.
    world.collider { shape = "box", position = { 0, 0, -3 * i } }
    local later = world.collider { shape = "box", position = { 0, 0, -3 * i } }
    test.equal(select(2, top(-3 * i)) == later, true)
    test.near({ top(3 * older), (top(3 * older + 1)) }, { i + 2.2, i + 2.2 }, 0.01)
    if i % 16 == 0 then
      pillar({ collide = true, position = { 0, 0, 3 * i + 3 } }):free()
    end
    test.equal(top(3 * i + 3), nil)
  end
end)

test.case("a skeleton's capsules lift a body, but not along a move made while they were off", function()
  local figure = pillar { collide = true }
  local line = rope.new { from = { -0.1, 2.3, 0 }, to = { 0.1, 2.3, 0 }, links = 1, radius = 0.01 }
  for i = 1, 60 do
    figure.position = { 0, i / 60, 0 }
    world.step(1 / 60)
  end
  test.near({ line:point(1).y, line:velocity(1).y }, { 3.21, 1 }, 0.01)
  figure.collide = false
  figure.position = { 0, 5, 0 }
  figure.collide = true
  world.step(1 / 60)
  test.near(line:point(1).y, 3.21, 0.03)
end)

-- Each ray is checked against the closed form for upright spheres, after every way in which one can come, go or move.
test.case("rays see each of many colliders where it is at the call", function()
  local rng, balls = engine.rng, {}
  local arm = skeleton.new()
  arm:add { name = "hand" }
  local held = skeleton.new()
  held:add { name = "grip" }
  held:attach(arm, "hand")
  local function anywhere()
    return vec3(rng:uniform(-20, 20), rng:uniform(0, 5), rng:uniform(-20, 20))
  end
  local function centre(ball)
    return ball.skeleton and ball.position + held:joint "grip" or ball.position
  end
  for round = 1, 600 do
    local which = rng:integer(1, math.max(1, #balls))
    if round < 100 or round % 7 == 0 then
      local on_bone = round % 3 == 0
      balls[#balls + 1] = world.collider {
        shape = "sphere",
        position = anywhere(),
        skeleton = on_bone and held or nil,
        bone = on_bone and "grip" or nil,
      }
    elseif round % 7 == 1 then
      table.remove(balls, which):free()
    elseif round % 7 == 2 then
      balls[which]:teleport(anywhere())
    elseif round % 7 == 3 then
      arm:set("hand", { position = anywhere() })
    elseif round % 7 == 4 then
      arm.position = anywhere()
    else
      balls[which].position = anywhere()
    end
    local from = centre(balls[math.min(which, #balls)]) + vec3(0.1, 100, 0.2)
    local characters, highest = round % 2 == 0, nil
    local point = world.raycast(from, DOWN, { characters = characters })
    for _, ball in ipairs(balls) do
      local at = centre(ball)
      local rise = 0.25 - (at.x - from.x) ^ 2 - (at.z - from.z) ^ 2
      if rise > 0 and (characters or not ball.skeleton) then
        highest = math.max(highest or -math.huge, at.y + math.sqrt(rise))
      end
    end
    test.near(point and point.y or -99, highest or -99, 1e-5)
    world.raycast(from, DOWN, { characters = true })
  end
end)

test.case("a ray meets a collider as it is now, even where a turn has left its bounds the same", function()
  local ramp = world.collider { shape = "box", size = { 4, 0.2, 1 }, rotation = quat.axis_angle({ 0, 0, 1 }, 0.3) }
  for _, angle in ipairs { 0.3, -0.3, 0.3 } do
    ramp.rotation = quat.axis_angle({ 0, 0, 1 }, angle)
    test.near(world.raycast({ 1, 5, 0 }, { 0, -1, 0 }).y, math.tan(angle) + 0.1 / math.cos(angle))
  end
end)
