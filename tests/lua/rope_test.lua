local test = require "anim.test"

local G = 9.81

local function below(value, limit)
  assert(value < limit, ("%g is not below %g"):format(value, limit))
end

local function lowest(body)
  local y = math.huge
  for _, point in ipairs(body:points()) do
    y = math.min(y, point.y)
  end
  return y
end

-- Of a rope between two level pins: length = 2a sinh(span / 2a), solved for a by bisection.
local function catenary_sag(span, length)
  local low, high = 0.01, 100
  for _ = 1, 60 do
    local a = (low + high) / 2
    if a * (math.exp(span / 2 / a) - math.exp(-span / 2 / a)) > length then
      low = a
    else
      high = a
    end
  end
  return low * ((math.exp(span / 2 / low) + math.exp(-span / 2 / low)) / 2 - 1)
end

test.case("a fall of one second is within 7 mm of theory, at 2 m and at 10 km", function()
  for _, height in ipairs { 2, 10000 } do
    local at = { 0, height, 0 }
    local bodies = {
      rope.new { from = at, damping = 0 },
      soft.cloth { origin = at, damping = 0, drag = 0 },
      soft.blob { center = at, damping = 0 },
      soft.jelly { mesh = mesh.box { size = 1 }, position = at, damping = 0 },
    }
    local starts = {}
    for i, body in ipairs(bodies) do
      starts[i] = body:point(1)
    end
    world.step(1)
    for i, body in ipairs(bodies) do
      test.near(body:point(1) - starts[i], { 0, -G / 2, 0 }, 0.007)
      test.near(body:velocity(1), { 0, -G, 0 }, 0.01)
    end
  end
end)

test.case("a pendulum keeps its period and its swing", function()
  for _, angle in ipairs { 0.1, 1 } do
    local bob = rope.new { from = { 0, 0, 0 }, to = { math.sin(angle), -math.cos(angle), 0 }, links = 1, pin = 1 }
    bob.damping = 0
    local crossings, swing, before = {}, 0, bob:point(2).x
    for step = 1, 1320 do
      world.step(1 / 120)
      local x = bob:point(2).x
      if before > 0 and x <= 0 then
        crossings[#crossings + 1] = (step + x / (before - x)) / 120
      end
      swing = step > 1200 - 120 and math.max(swing, math.asin(math.abs(x))) or 0
      before = x
    end
    local period = 2 * math.pi / math.sqrt(G) * (1 + angle ^ 2 / 16 + 11 * angle ^ 4 / 3072 + 173 * angle ^ 6 / 737280)
    test.near((crossings[#crossings] - crossings[1]) / (#crossings - 1) / period, 1, 0.001)
    test.near(swing / angle, 0.975, 0.025)
  end
end)

test.case("a slack rope starts as a catenary and stays one, however fine", function()
  local sag = catenary_sag(2, 2.4)
  for _, links in ipairs { 40, 200, 400 } do
    local line = rope.new { from = { 0, 0, 0 }, to = { 2, 0, 0 }, length = 2.4, links = links, pin = { 1, links + 1 } }
    test.near(-lowest(line) / sag, 1, 0.001)
    line:push { 0, 1, 1 }
    line.damping = 6
    world.step(3)
    test.near(-lowest(line) / sag, 1, 0.015)
    below(line:stats().stretch, 0.001)
    line:free()
  end
end)

test.case("a slack rope has links of its own length wherever its ends are", function()
  local ends =
    { { 0, 0, 0 }, { 0, -1, 0 }, { 0, 1.3, 0 }, { 0.01, 0.5, 0 }, { 1, 1, 1 }, { 1.9999, 0, 0 }, { 0, 1.999, 0 } }
  for _, to in ipairs(ends) do
    for _, links in ipairs { 2, 3, 20, 51 } do
      local points = rope.new({ from = { 0, 0, 0 }, to = to, length = 2, links = links }):points()
      test.near(points[links + 1], to, 1e-6)
      for i = 1, links do
        test.near(points[i]:distance(points[i + 1]) * links / 2, 1, 1e-3)
      end
    end
  end
end)

test.case("stiffness and compliance stretch a hanging rope as their formulas say", function()
  for _, links in ipairs { 10, 40 } do
    local soft_one = rope.new { from = { 0, 0, 0 }, to = { 0, -1, 0 }, links = links, pin = 1, stiffness = 0.5 }
    local sprung =
      rope.new { from = { 0, 0, 0 }, to = { 0, -1, 0 }, links = links, pin = 1, compliance = 1e-3, mass = 2 }
    soft_one.damping, sprung.damping = 10, 10
    world.step(3)
    test.near(soft_one:stats().stretch, G / 10 ^ 2, 1e-3)
    test.near(sprung:point(1).y - sprung:point(2).y - 1 / links, 1e-3 * G * 2 * links / (links + 1), 1e-4)
  end
end)

test.case("a stiff rope held at one end droops as a beam does", function()
  local rod = rope.new { from = { 0, 0, 0 }, to = { 1.01, 0, 0 }, links = 101, pin = "1..2", bend = 0.8, damping = 20 }
  world.step(2)
  local rigidity = (0.8 / 0.2) ^ 2
  test.near(-rod:point(#rod).y / (G / 8 / rigidity), 1, 0.06)
end)

test.case("a moved pin travels at a steady speed, and hands that speed on", function()
  world.gravity = { 0, 0, 0 }
  local line = rope.new { from = { 0, 0, 0 }, to = { -1, 0, 0 }, links = 4, damping = 0 }
  line:pin(1, { 0.01, 0, 0 })
  test.equal(line:point(1), vec3(0, 0, 0))
  world.step(0.01)
  test.equal(line:point(1), vec3(0.01, 0, 0))
  test.near(line:velocity(1), { 1, 0, 0 }, 1e-6)
  line:unpin(1)
  world.step(1)
  test.near(line:point(1), { 1.01, 0, 0 }, 0.01)
end)

test.case("a span that is pulled too tight does not drop what hangs beyond it", function()
  local line = rope.new { from = { 0, 0, 0 }, to = { 2, 0, 0 }, links = 20, pin = 1, damping = 5 }
  line:pin(11, { 1.5, 0, 0 })
  world.step(6)
  test.near(line:point(6), { 0.75, 0, 0 }, 0.005)
  test.near(line:point(21), { 1.5, -1, 0 }, 0.005)
end)

test.case("a rope that is pulled too tight comes to rest with equal links", function()
  for _, links in ipairs { 5, 20, 100 } do
    for _, distance in ipairs { 1, 1.1, 1.5, 5 } do
      local line = rope.new { from = { 0, 0, 0 }, links = links, pin = 1, damping = 4 }
      line:pin(links + 1, { distance, 0, 0 })
      world.step(3)
      test.near(line:stats().stretch, distance - 1, 0.01)
      below(line:velocity(links // 2):length(), 0.05)
      line:free()
    end
  end
end)

test.case("a fine rope that is whipped keeps its length", function()
  local line = rope.new { from = { 0, 0, 0 }, to = { 2, 0, 0 }, links = 200, pin = 1 }
  for frame = 1, 150 do
    line:pin(1, { 0.5 * math.sin(frame / 5), 0, 0 })
    world.step(1 / 30)
    local points, length = line:points(), 0
    for i = 1, 200 do
      length = length + points[i]:distance(points[i + 1])
    end
    test.near(length, 2, 0.02)
  end
end)

test.case("a rope breaks in one place, and the piece falls", function()
  local line = rope.new { from = { 0, 0, 0 }, to = { 0, -1, 0 }, links = 10, pin = 1, tear = 0.3 }
  line:set_stiffness(5, 6, 0.1)
  world.step(2)
  test.equal(line:stats().torn, 1)
  test.equal(line:stats().springs, 9)
  test.near(line:point(5), { 0, -0.4, 0 }, 1e-3)
  below(line:point(6).y, -10)
end)

test.case("a rope moves the same alone and among others, freed or not", function()
  local function swing(others)
    world.reset()
    world.floor = 0.5
    local crowd = {}
    for i = 1, others do
      crowd[i] = rope.new { links = 16 + i % 8, pin = i, damping = i, bend = 0.2, stiffness = 1 / i }
    end
    local line = rope.new { pin = 1, bend = 0.1 }
    for i = 1, 10 do
      world.step(0.1)
      if crowd[i] then
        crowd[i]:free()
      end
    end
    return line:points()
  end
  test.equal(swing(11), swing(0))
end)

test.case("push and teleport", function()
  world.gravity = { 0, 0, 0 }
  local line = rope.new { damping = 2 }
  line:push { 0, 0, 1 }
  world.step(1)
  test.near(line:velocity(7), { 0, 0, math.exp(-2) }, 1e-4)
  line:pin(1)
  local before, speed = line:point(1), line:velocity(21)
  line:teleport { 100, 0, 0 }
  test.equal(line:velocity(21), speed)
  world.step(1 / 60)
  test.near(line:point(1), before + vec3(100, 0, 0), 1e-9)
  test.near(line:velocity(21), speed, 0.01)
end)

test.case("wind blows a rope out to the angle at which drag balances weight", function()
  world.wind = { 3, 0, 0 }
  local line = rope.new { from = { 0, 0, 0 }, to = { 0, -1, 0 }, pin = 1, drag = 1, damping = 3 }
  world.step(8)
  -- Across the rope, drag * speed^2 * cos(angle) = g * sin(angle).
  test.near(line:point(21).x / -line:point(21).y, 9 / G, 0.01)
end)

test.case("an attached point follows its bone's position and rotation, and stays when the skeleton goes", function()
  local turn = quat.axis_angle({ 0, 0, 1 }, math.pi / 2)
  local arm = skeleton.new { name = "arm", rotation = turn, scale = 2 }
  arm:add { name = "hand", offset = { 1, 0, 0 } }
  local line = rope.new { from = { 0.5, 2, 0 }, attach = { { 1, arm, "hand" } } }
  local named = rope.new { from = { 0.5, 2, 0 }, attach = "1 -> arm:hand" }
  line:attach(21, arm, 1, { 0, 0, 0.25 })
  arm:set("hand", { rotation = turn })
  world.step(0.1)
  test.near(line:point(1), { 0, 2.5, 0 }, 1e-6)
  test.near(named:point(1), { 0, 2.5, 0 }, 1e-6)
  test.near(line:point(21), { 0, 2, 0.25 }, 1e-6)
  named:pin(1)
  arm:set("hand", { position = { 2, 0, 0 } })
  world.step(0.1)
  arm:free()
  world.step(0.5)
  test.near(line:point(21), { 0, 4, 0.25 }, 1e-6)
  test.near(named:point(1), { 0, 2.5, 0 }, 1e-6)
end)

test.case("fields, statistics and refusals", function()
  local line = rope.new { length = 2, links = 8 }
  rope.new { links = 4 }
  test.equal({ #line, line.length, line.stiffness, line.tear, line.radius }, { 9, 2, 1, false, 0.01 })
  line.compliance = 0.01
  test.equal(line.stiffness, nil)
  line.stiffness = 0.2
  test.equal(line.compliance, nil)
  local refusals = {
    ["points 1 and 3"] = function()
      line:set_stiffness(1, 3, 1)
    end,
    ["from 0 to 1"] = function()
      line:set_stiffness(1, 2, 2)
    end,
    ["not a grid"] = function()
      line:index(1, 1)
    end,
    ["fixed once"] = function()
      line.links = 3
    end,
  }
  for text, call in pairs(refusals) do
    test.fails(call, text)
  end
  for text, options in pairs {
    ["same place"] = { to = { 0, 1, 0 } },
    ["not both"] = { stiffness = 1, compliance = 0 },
    ["names point 22, but the points are 1 to 21"] = { pin = "20..22" },
    ["runs backwards"] = { pin = "3..2" },
    ["ends are points 1 and 21"] = { pin = "top" },
    ["POINTS -> SKELETON:BONE"] = { attach = "1 fox:neck" },
    ["a list of {points, skeleton, bone}"] = { attach = { 1, 2, 3 } },
  } do
    test.fails(function()
      rope.new(options)
    end, text)
  end
  test.equal(line:stats().refused, 4)
  local all = rope.stats()
  test.equal({ all.points, all.springs, all.refused, soft.stats().points }, { 14, 12, 11, 0 })
end)

test.case("a single link that starts squeezed takes its length", function()
  local rod = rope.new { from = { 0, 0, 0 }, to = { 0, -0.5, 0 }, length = 2, links = 1, pin = 1 }
  world.step(0.5)
  test.near(rod:point(2):length(), 2, 1e-3)
  test.near(rod:velocity(2):length(), 0, 0.01)
end)

test.case("a moved pin travels over the whole of a frame's time under world.step", function()
  local line = rope.new { from = { 0, 0, 0 }, to = { 0, -1, 0 }, pin = 1 }
  line:pin(1, { 0.1, 0, 0 })
  world.step(1 / 24)
  test.near(line:velocity(1), { 2.4, 0, 0 }, 1e-5)
end)

test.case("a fine rope that is snatched past its length ends straight and calm", function()
  for _, distance in ipairs { 1.05, 1.5, 3 } do
    local line = rope.new { from = { 0, 1, 0 }, to = { 0.8, 1, 0 }, length = 1, links = 400, pin = { 1, 401 } }
    line:pin(401, { distance, 1, 0 })
    world.step(0.3)
    test.near(line:stats().stretch, distance - 1, 0.01)
    for i = 1, #line do
      below(line:velocity(i):length(), 0.5)
    end
    line:free()
  end
end)
