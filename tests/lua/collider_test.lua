local test = require "anim.test"

local G = 9.81
local RADIUS = 0.01

-- A short, free rope, which stands for a small rigid thing.
local function stick(from, friction, along)
  from = vec3(from[1], from[2], from[3])
  local to = from + (along or vec3(0, 0, 0.02))
  return rope.new { from = from, to = to, links = 1, radius = RADIUS, friction = friction, damping = 0, drag = 0 }
end

local function steps(count, before)
  for i = 1, count do
    before(i / 60)
    world.step(1 / 60)
  end
end

local function top_speed(body)
  local most = 0
  for i = 1, #body do
    most = math.max(most, body:velocity(i):length())
  end
  return most
end

local FLAT = { 1, 1, 1, 1, 1, 1, 1, 1, 1 }
local SHAPES_UP_TO_1 = {
  { shape = "plane", position = { 5, 1, 5 } },
  { shape = "sphere", radius = 3, position = { 0, -2, 0.01 } },
  { shape = "capsule", radius = 3, length = 2, position = { 0, -2, 0.5 }, rotation = quat.euler(math.pi / 2, 0, 0) },
  { shape = "box", size = { 2, 1, 3 }, position = { 0, 0, 0 }, rotation = quat.euler(0, 0, math.pi / 2) },
  { shape = "heightfield", columns = 3, rows = 3, heights = FLAT, position = { -1, 0, -1 } },
}

for _, options in ipairs(SHAPES_UP_TO_1) do
  test.case("a dropped body comes to rest on a " .. options.shape, function()
    world.collider(options)
    local body = stick { 0, 1.3, 0 }
    world.step(1)
    test.near(body:point(1), { 0, 1 + RADIUS, 0 }, 2e-4)
    test.near(top_speed(body), 0, 1e-3)
  end)

  test.case("a body that starts inside a " .. options.shape .. " is moved out, not thrown", function()
    world.gravity = { 0, 0, 0 }
    world.collider(options)
    local body = stick { 0, 0.8, 0 }
    world.step(0.2)
    test.near(body:point(1).y, 1 + RADIUS, 1e-3)
    test.near(top_speed(body), 0, 0.5)
  end)
end

test.case("the floor holds 10 km from the origin", function()
  world.floor = 1e4
  local body = stick { 1e4, 1e4 + 0.3, -1e4 }
  world.step(1)
  test.near(body:point(1), { 1e4, 1e4 + RADIUS, -1e4 }, 1e-4)
end)

test.case("friction holds below the angle of repose, and above it gives Coulomb's acceleration", function()
  for _, slope in ipairs { 0.35, 0.45, 1 } do
    for _, shape in ipairs { "plane", "heightfield" } do
      world.reset()
      local normal = vec3(slope, 1, 0):normalized()
      local high = 10 * slope
      world.collider(shape == "plane" and { shape = shape, normal = normal, friction = 0.8 } or {
        shape = shape,
        position = { -10, 0, -5 },
        columns = 2,
        rows = 2,
        cell = 20,
        heights = { high, -high, high, -high },
        friction = 0.8,
      })
      local body = stick({ (normal * RADIUS):unpack() }, 0.2) -- sqrt(0.8 * 0.2) is 0.4
      local start = body:point(1)
      world.step(1)
      test.near(body:point(1):distance(start), math.max(G * (normal.x - 0.4 * normal.y) / 2, 0), 5e-3)
    end
  end
end)

test.case("a sliding body stops in v^2 / (2 mu g)", function()
  world.floor, world.friction = 0, 0.3
  local body = stick({ 0, RADIUS, 0 }, 0.3)
  body:push { 2, 0, 0 }
  world.step(1)
  test.near(body:point(1).x, 4 / (2 * 0.3 * G), 2e-3)
end)

test.case("a moving surface carries what lies on it, unless it is smooth", function()
  local belt = world.collider { shape = "box", size = { 10, 1, 10 }, position = { 0, -0.5, 0 } }
  local rough, smooth = stick({ 0, RADIUS, 0 }, 0.5), stick({ 0, RADIUS, 1 }, 0)
  steps(60, function(time)
    belt.position = { time, -0.5, 0 }
  end)
  test.near(rough:velocity(1), { 1, 0, 0 }, 1e-3)
  test.near(rough:point(1).x, 1 - 1 / (2 * 0.5 * G), 2e-3)
  test.near(smooth:point(1).x, 0, 1e-5)
end)

test.case("a turntable carries a body round", function()
  local table = world.collider { shape = "plane", friction = 8 }
  local body = stick({ 0.5, RADIUS, 0 }, 8)
  steps(120, function(time)
    table.rotation = quat.axis_angle({ 0, 1, 0 }, time)
  end)
  test.near(body:point(1), { 0.5 * math.cos(2), RADIUS, -0.5 * math.sin(2) }, 5e-3)
end)

test.case("a collider sweeps through a step, and a teleported one does not", function()
  world.gravity = { 0, 0, 0 }
  local wall = world.collider { shape = "box", size = { 0.001, 1, 1 }, position = { -1, 0, 0 } }
  local body = stick { 0, 0, 0 }
  wall:teleport { 1, 0, 0 }
  world.step(1 / 60)
  test.near(body:point(1), { 0, 0, 0 }, 1e-6)
  wall.position = { -1, 0, 0 }
  world.step(1 / 60)
  test.near(body:point(1).x, -1 - RADIUS - 0.0005, 1e-4)
  test.near(body:velocity(1).x, -120, 0.1)
end)

test.case("a turning bat sweeps its arc, and gives its own speed", function()
  world.gravity = { 0, 0, 0 }
  local bat = world.collider { shape = "capsule", radius = 0.02, length = 4, friction = 0 }
  local body = stick({ -math.sin(0.45), math.cos(0.45), 0 }, 0, vec3(0, 0, 1e-4))
  bat.rotation = quat.axis_angle({ 0, 0, 1 }, 0.5)
  world.step(1 / 60)
  test.near(body:velocity(1):length(), 30, 0.5)
  test.near(math.atan(-body:point(1).x, body:point(1).y), 0.53, 2e-3)
end)

test.case("no speed takes a point through a thin shape", function()
  world.gravity = { 0, 0, 0 }
  local rotation = quat.euler(math.pi / 2, 0, 0)
  world.collider { shape = "box", size = { 1, 0.001, 1 } }
  world.collider { shape = "capsule", radius = 0.001, position = { 3, 0, 0 }, rotation = rotation }
  for _, x in ipairs { 0, 3 } do
    local body = stick { x, 1.234, 0 }
    body:push { 0, -900, 0 }
    world.step(1 / 60)
    test.near(body:point(1).y, RADIUS, 2e-3)
  end
end)

test.case("a sphere that moves over its diameter a step stays on its side of a pinned sheet", function()
  world.gravity = { 0, 0, 0 }
  local pins = {}
  for i = 1, 21 do
    table.move({ i, 420 + i }, 1, 2, #pins + 1, pins)
  end
  local sheet =
    soft.cloth { origin = { -0.5, 0.5, 0 }, columns = 21, rows = 21, cell = 0.05, pin = pins, stiffness = 0.5 }
  local ball = world.collider { shape = "sphere", radius = 0.15, position = { 0, 0, -0.6 } }
  ball.position = { 0, 0, 0.2 }
  world.step(1 / 60)
  test.near(math.min(sheet:point(sheet:index(11, 11)).z, 0.35), 0.35, 1e-6)
  world.step(1)
  test.near(sheet:point(sheet:index(11, 11)).z, 0.35, 0.02)
end)

test.case("a tight, stiff band round two spheres comes to rest", function()
  local around, across, positions, triangles = 48, 4, {}, {}
  for i = 0, around - 1 do
    local x, z = math.cos(2 * math.pi * (i + 0.5) / around), math.sin(2 * math.pi * (i + 0.5) / around)
    for j = 0, across - 1 do
      positions[#positions + 1] = { 0.4 * x, 0.02 * j - 0.03, 0.4 * z }
      local here, beside = i * across + j + 1, (i + 1) % around * across + j + 1
      if j > 0 then
        table.move({ { here, beside, here - 1 }, { beside, beside - 1, here - 1 } }, 1, 2, #triangles + 1, triangles)
      end
    end
  end
  local band = soft.cloth { mesh = mesh.new { positions = positions, triangles = triangles }, stiffness = 1 }
  local balls =
    { world.collider { shape = "sphere", radius = 0.25 }, world.collider { shape = "sphere", radius = 0.25 } }
  -- The band is 2.51 m round. Parted by 0.5 m, the spheres need 2.57 m.
  world.gravity = { 0, 0, 0 }
  steps(30, function(time)
    balls[1].position, balls[2].position = { time / 2, 0, 0 }, { -time / 2, 0, 0 }
  end)
  world.gravity = { 0, -G, 0 }
  world.step(4)
  test.near(top_speed(band), 0, 0.001)
  for _, point in ipairs(band:points()) do
    test.near(point.y, 0, 0.1)
    test.near(math.max(0.25 - point:distance(balls[1].position), 0.25 - point:distance(balls[2].position), 0), 0, 1e-3)
  end
end)

test.case("a point in the crease between two colliders stays out of both", function()
  for side = -1, 1, 2 do
    world.collider { shape = "sphere", radius = 0.5, position = { 0.45 * side, 0, 0 }, friction = 0 }
  end
  local body = stick({ 0.05, 1, 0 }, 0, vec3(0, 1e-4, 0))
  world.step(2)
  test.near(body:point(1), { 0, math.sqrt(0.51 ^ 2 - 0.45 ^ 2), 0 }, 5e-4)
end)

test.case("a rope hangs down the edge of a heightfield", function()
  world.collider { shape = "heightfield", columns = 3, rows = 3, heights = FLAT }
  local line = rope.new { from = { 1.8, 1.02, 1 }, to = { 2.8, 1.02, 1 }, links = 40, pin = { 1 }, damping = 4 }
  world.step(3)
  test.near(line:point(41), { 2, 0.2, 1 }, 0.05)
end)

test.case("a leash that is tied inside a collider neither stretches nor shakes", function()
  world.collider { shape = "capsule", radius = 0.15, length = 0.3, rotation = quat.euler(math.pi / 2, 0, 0) }
  local leash =
    rope.new { from = { 0, 0, 0 }, to = { 1, 0.2, 0 }, links = 30, length = 1.2, pin = { 1, 31 }, damping = 3 }
  world.step(4)
  test.near(top_speed(leash), 0, 0.01)
  test.near(leash:stats().stretch, 0, 0.01)
  for i = 8, 31 do
    test.equal(leash:point(i):length() > 0.15, true)
  end
end)

test.case("a collider on a bone takes its position and rotation, not its scale", function()
  local turn = quat.axis_angle({ 0, 0, 1 }, math.pi / 2)
  local arm = skeleton.new { name = "arm", position = { 1, 0, 0 }, rotation = turn, scale = 3 }
  arm:add { name = "hand", offset = { 1, 0, 0 } }
  local ball = world.collider { shape = "sphere", radius = 0.1, bone = "arm:hand", position = { 0.5, 0, 0 } }
  local function top()
    return (world.raycast({ 1, 10, 0 }, { 0, -1, 0 }, { characters = true }))
  end
  test.near(top(), { 1, 3.6, 0 }, 1e-5)
  test.equal(world.raycast({ 1, 10, 0 }, { 0, -1, 0 }), nil)
  test.equal(ball.skeleton, arm)
  arm:set("hand", { position = { 2, 0, 0 } })
  world.step(1 / 60)
  arm:free()
  test.near(top(), { 1, 6.6, 0 }, 1e-5)
  test.near(ball.position, { 1, 6.5, 0 }, 1e-5)
  test.equal(ball.skeleton, nil)
end)

test.case("options are fields, and those of another shape are refused", function()
  local pill = world.collider { shape = "capsule" }
  test.equal(
    { pill.name, pill.shape, pill.radius, pill.length, pill.friction },
    { "collider1", "capsule", 0.5, 1, 0.5 }
  )
  for text, options in pairs {
    ['a sphere has no "size"'] = { shape = "sphere", size = 1 },
    ['did you mean "sphere"'] = { shape = "spere" },
    ["shape"] = {},
    ["must have a length"] = { shape = "plane", normal = { 0, 0, 0 } },
    ["above 0"] = { shape = "box", size = { 1, 0, 1 } },
    ["radius"] = { shape = "sphere", radius = -1 },
    ["need 6 heights, not 9"] = { shape = "heightfield", columns = 2, rows = 3, heights = FLAT },
    ['item 2 of "heights"'] = { shape = "heightfield", columns = 2, rows = 2, heights = { 0, "x", 0, 0 } },
    ['needs "heights"'] = { shape = "heightfield" },
    ['needs a "skeleton"'] = { shape = "sphere", bone = 1 },
  } do
    test.fails(function()
      world.collider(options)
    end, text)
  end
  test.fails(function()
    pill.radius = 2
  end, "radius")
end)
