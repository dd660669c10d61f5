local test = require "anim.test"

local LEVEL, ALONG_Z = { 0, 0, 1 }, quat.axis_angle({ 1, 0, 0 }, math.pi / 2)

local function extent(body, axis)
  local low, high = math.huge, -math.huge
  for _, point in ipairs(body:points()) do
    low, high = math.min(low, point[axis]), math.max(high, point[axis])
  end
  return low, high
end

local function square(height, options)
  options.origin, options.down = { -0.15, height, -0.15 }, LEVEL
  options.columns, options.rows, options.cell = 7, 7, 0.05
  return soft.cloth(options)
end

test.case("a rope hangs on a rail that is between two of its points, and falls past it with point contact", function()
  world.collider { shape = "capsule", radius = 0.03, length = 4, rotation = ALONG_Z, position = { 0.1, 3, 0 } }
  local function line(z, contact)
    return rope.new { from = { -1.9, 3.1, z }, to = { 2.1, 3.1, z }, links = 21, damping = 2, contact = contact }
  end
  local held, dropped = line(0, "surface"), line(1)
  world.step(3)
  assert(select(2, extent(held, "y")) > 3 and select(2, extent(dropped, "y")) < 2)
end)

test.case("a towel hangs on a line that is thinner than its cells", function()
  world.contact = "surface"
  world.collider { shape = "capsule", radius = 0.005, length = 1, rotation = ALONG_Z, position = { 0, 1, 0 } }
  local towel =
    soft.cloth { origin = { -0.2375, 1.02, -0.05 }, columns = 20, rows = 5, cell = 0.025, down = LEVEL, damping = 2 }
  towel.self_collide = true
  world.step(2)
  local low, high = extent(towel, "y")
  test.near({ low, high }, { 1.01 - 0.225, 1.01 }, 0.02)
  test.equal(towel:stats().crossings, 0)
end)

test.case("every shape holds a cloth up by a face", function()
  world.contact = "surface"
  local spike = { 0, 0, 0, 0, 0.5, 0, 0, 0, 0 }
  for _, options in ipairs {
    { shape = "sphere", radius = 0.02, position = { 0, 0.48, 0 } },
    { shape = "box", size = { 0.04, 1, 0.04 } },
    { shape = "mesh", mesh = mesh.box { size = { 0.04, 1, 0.04 } } },
    { shape = "heightfield", heights = spike, columns = 3, rows = 3, cell = 0.02, position = { -0.02, 0, -0.02 } },
  } do
    local post = world.collider(options)
    local sheet =
      soft.cloth { origin = { -0.2, 0.52, -0.2 }, columns = 2, rows = 2, cell = 0.4, down = LEVEL, shear = 1, bend = 0 }
    world.step(0.15)
    local middle = (sheet:point(1) + sheet:point(4)) / 2
    test.near(middle.y, 0.505, 0.002, options.shape)
    post:free()
    sheet:free()
  end
end)

test.case("sheets lie a thickness apart, and come to rest", function()
  world.contact, world.floor = "surface", 0
  local sheets = { square(0.02, {}), square(0.1, {}), square(0.3, { thickness = 0.01 }) }
  world.step(1.5)
  local before = sheets[3]:points()
  world.step(1 / 30)
  for i, height in ipairs { 0.005, 0.009, 0.016 } do
    test.near({ extent(sheets[i], "y") }, { height, height }, 2e-4 * i) -- what each layer may keep, asleep
  end
  test.near(sheets[3]:points(), before, 1e-4)
  test.equal(soft.stats().crossings, 0)
end)

test.case("a crumpled heap does not creep", function()
  world.contact, world.floor = "surface", 0
  local sheet = soft.cloth {
    origin = { 0, 0.45, 0 },
    columns = 9,
    rows = 17,
    cell = 0.025,
    down = { 0.2, -1, 0.05 },
    self_collide = true,
  }
  world.step(2.5)
  local before = sheet:points()
  world.step(0.5)
  test.near(sheet:points(), before, 15 * 1e-4)
end)

test.case("bodies that meet keep their momentum, and share it by mass", function()
  world.contact, world.gravity = "surface", { 0, 0, 0 }
  local light, heavy = square(0.1, { mass = 1, damping = 0, drag = 0 }), square(0, { mass = 3, damping = 0, drag = 0 })
  light:push { 0, -2, 0 }
  world.step(0.2)
  local momentum = 0
  for i = 1, #light do
    momentum = momentum + (light:velocity(i).y + 3 * heavy:velocity(i).y) / #light
  end
  test.near(momentum, -2, 1e-3)
  test.near(extent(heavy, "y"), -0.5 * (0.2 - 0.048), 0.01)
end)

test.case("friction on a mesh holds below Coulomb's angle, and not above", function()
  for _, case in ipairs { { 0.45, 0 }, { 0.6, 9.81 * (0.6 - 0.5) / math.sqrt(1.36) / 2 } } do
    world.reset()
    world.gravity = vec3(case[1], -1, 0) * (9.81 / math.sqrt(1 + case[1] ^ 2))
    world.collider { shape = "mesh", mesh = mesh.grid { columns = 21, rows = 21, cell = 0.13 } }
    local sheet = square(0.005, { damping = 0, drag = 0 })
    world.step(1)
    test.near(extent(sheet, "x") + 0.15, case[2], 0.002 + 0.1 * case[2])
  end
end)

test.case("a mesh collider follows a named mesh, for bodies and for rays", function()
  local deck = mesh.grid { name = "deck", columns = 3, rows = 3, cell = 0.5 }
  world.collider { shape = "mesh", mesh = deck }
  local sheet = square(0.005, {})
  for step = 1, 10 do
    deck:translate { 0, 0.001 * step, 0 }
    test.near(world.raycast({ 0.1, 5, 0.2 }, { 0, -1, 0 }).y, 0.0005 * step * (step + 1), 1e-6)
    world.step(1 / 60)
  end
  test.near({ extent(sheet, "y") }, { 0.06, 0.06 }, 1e-3)
  test.near({ world.raycast({ 0.1, -1, 0.2 }, { 0, 1, 0 }) }, { { 0.1, 0.055, 0.2 }, { 0, -1, 0 }, 1.055 }, 1e-6)
  test.equal(world.raycast({ 0.6, 5, 0 }, { 0, -1, 0 }), nil)
end)

test.case("bodies and rays meet a skin, but for what is excepted", function()
  local statue = skeleton.new { collide = "skin" }
  statue:add { name = "plinth", mesh = mesh.box { size = { 1, 0.2, 1 } } }
  statue:add { name = "hat", parent = "plinth", offset = { 0, 0.3, 0 }, mesh = mesh.box { size = { 1, 0.1, 1 } } }
  test.equal(statue.collide, "skin")
  for _, top in ipairs { 0.35, 0.1 } do
    test.near(world.raycast({ 0.45, 5, 0.45 }, { 0, -1, 0 }, { characters = true }).y, top, 1e-6)
    local sheet = square(0.4, {})
    world.step(0.6)
    test.near({ extent(sheet, "y") }, { top + 0.005, top + 0.005 }, 1e-3)
    statue.collide_except = "h*"
  end
  test.equal(statue.collide_except, { "h*" })
end)

test.case("a body passes through what it ignores", function()
  world.floor = 0
  world.collider { name = "table", shape = "box", size = { 1, 0.1, 1 }, position = { 0, 0.3, 0 } }
  local under = square(0.36, { name = "under", contact = "surface" })
  local by_points = square(0.4, { ignore = "t*" })
  local by_surface = square(0.5, { ignore = { "table", "under" }, contact = "surface" })
  world.step(1)
  test.near({ extent(under, "y"), (extent(by_points, "y")), (extent(by_surface, "y")) }, { 0.355, 0.005, 0.005 }, 1e-3)
end)

test.case("of two sheets that start through one another, the higher layer ends outside", function()
  for _, layer in ipairs { 1, -1 } do
    world.reset()
    world.contact, world.gravity = "surface", { 0, 0, 0 }
    local flat = soft.cloth { mesh = mesh.grid { columns = 9, rows = 9, cell = 0.05 }, pin = "1..81" }
    local shape = mesh.grid { columns = 6, rows = 6, cell = 0.04 }
    shape:transform(mat4.compose_trs({ 0.003, 0.001, 0.007 }, quat.axis_angle({ 0, 0, 1 }, 0.15)))
    local tilted = soft.cloth { mesh = shape, layer = layer, damping = 10 }
    world.step(1 / 600)
    local crossings = tilted:faults()
    assert(#crossings > 10 and #crossings == flat:stats().crossings)
    test.near(crossings[1].y, 0, 1e-6)
    world.step(1)
    test.equal(tilted:stats().crossings, 0)
    test.equal(tilted:point(1).y > 0, layer > 0)
  end
end)

test.case("a cloth slips free of a capsule that is driven through it beside its pins", function()
  world.contact = "surface"
  local sheet = soft.cloth { origin = { -0.2, 1, 0 }, columns = 17, rows = 17, cell = 0.025, pin = "top", damping = 2 }
  local rod = world.collider { shape = "capsule", radius = 0.03, length = 0.1, position = { 0, 0.92, -0.1 } }
  for step = 1, 90 do
    rod.position = { 0, 0.92, -0.1 + 0.4 * math.min(step / 45, 1) }
    world.step(1 / 30)
  end
  assert(sheet:stats().stretch < 0.05 and sheet:stats().crossings == 0)
end)

test.case("an upright cloth that is gathered along its rail falls into pleats", function()
  local curtain = soft.cloth { origin = { 0, 1, 0 }, columns = 13, rows = 8, contact = "surface", self_collide = true }
  for step = 1, 60 do
    for column = 1, 13 do
      curtain:pin(column, { (column - 1) * 0.05 * (1 - 0.6 * math.min(step / 40, 1)), 1, 0 })
    end
    world.step(1 / 30)
  end
  local back, front = extent(curtain, "z")
  assert(front - back > 0.02, "it is still flat")
end)

test.case("a strip that is wrung does not pass through itself", function()
  local strip = soft.cloth { origin = { -0.1, 1, 0 }, columns = 9, rows = 21, cell = 0.025, pin = "top" }
  strip.contact, strip.self_collide = "surface", true
  for step = 1, 45 do
    local angle = 2 * math.pi * step / 22.5
    for column = 1, 9 do
      local arm = (column - 5) * 0.025
      strip:pin(180 + column, { arm * math.cos(angle), 0.5 + 0.12 * math.min(step / 10, 1), arm * math.sin(angle) })
    end
    world.step(1 / 30)
    test.equal(strip:stats().crossings, 0, "step " .. step)
  end
end)

test.case("a drawn sheet that is let go from rest strikes the one before it", function()
  world.contact, world.gravity = "surface", { 0, 0, 0 }
  local sling, middle = square(0, { stiffness = 0.02, damping = 3 }), 25
  for i = 1, 7 do
    for _, point in ipairs { i, 42 + i, 7 * i - 6, 7 * i } do
      sling:pin(point)
    end
  end
  for step = 1, 120 do
    sling:pin(middle, { 0, -0.15 * math.min(step / 30, 1), 0 })
    world.step(1 / 60)
  end
  local patch =
    soft.cloth { origin = { -0.01, -0.11, -0.01 }, columns = 2, rows = 2, cell = 0.02, down = LEVEL, mass = 0.001 }
  sling:unpin(middle)
  world.step(1 / 60)
  assert(sling:point(middle).y > -0.1, "it did not come so far")
  assert(extent(patch, "y") > sling:point(middle).y - 0.01, "it passed through")
end)

test.case("thin cloth that starts from rest lands on a sheet just under it", function()
  world.contact = "surface"
  local under, patches = square(0, { thickness = 3e-4 }), {}
  for point = 1, 49 do
    under:pin(point)
  end
  for i, gap in ipairs { 7e-4, 9e-4, 12e-4 } do
    local origin = { 0.06 * i - 0.127, gap, 0.01 }
    patches[i] = soft.cloth { origin = origin, columns = 2, rows = 2, cell = 0.02, down = LEVEL, thickness = 3e-4 }
  end
  world.step(0.1)
  for _, patch in ipairs(patches) do
    test.near((extent(patch, "y")), 3e-4, 2.5e-4)
  end
end)

test.case("a rope that meets itself piles up", function()
  world.floor = 0
  local line =
    rope.new { from = { 0, 0.02, 0 }, to = { 0.01, 1.02, 0.005 }, links = 40, contact = "surface", self_collide = true }
  world.step(1.5)
  local points = line:points()
  for i = 1, #points do
    for j = i + 3, #points do
      assert(points[i]:distance(points[j]) > 0.018)
    end
  end
end)

test.case("linked spring bones ride up on a thigh that rises between two strands", function()
  local s = skeleton.new()
  s:add { name = "skirt", offset = { 0, 1, 0 } }
  s:add { name = "thigh", offset = { 0, 0.95, 0 } }
  for k = 0, 7 do
    local out, above = vec3(math.sin((k + 0.5) * math.pi / 4), 0, math.cos((k + 0.5) * math.pi / 4)), "skirt"
    for j = 1, 5 do
      above =
        s:add { name = k .. "_" .. j, parent = above, offset = j == 1 and out * 0.14 or out * 0.02 + vec3(0, -0.09, 0) }
    end
  end
  world.collider {
    shape = "capsule",
    radius = 0.07,
    length = 0.4,
    skeleton = s,
    bone = "thigh",
    position = { 0, -0.2, 0 },
  }
  s:springs { root = "skirt", link = true, contact = "surface", radius = 0.02, tip = { 0, 0, 0 } }
  for step = 1, 45 do
    s:set("thigh", { rotation = quat.axis_angle({ 1, 0, 0 }, -1.4 * math.min(step / 30, 1)) })
    world.step(1 / 30)
  end
  local hem = s:joint("0_5"):lerp(s:joint "7_5", 0.5)
  assert((s:orientation("thigh"):inverse() * (hem - s:joint "thigh")).z > 0)
end)

test.case("bad options are refused by name", function()
  for text, make in pairs {
    ['did you mean "surface"'] = function()
      soft.cloth { contact = "surfce" }
    end,
    ["ignore"] = function()
      rope.new { ignore = { {} } }
    end,
    ['needs a "mesh"'] = function()
      world.collider { shape = "mesh" }
    end,
    ["must have triangles"] = function()
      world.collider { shape = "mesh", mesh = mesh.new { positions = { { 0, 0, 0 } } } }
    end,
    ['has no "mesh"'] = function()
      world.collider { shape = "box", mesh = mesh.box() }
    end,
    ['or "skin"'] = function()
      skeleton.new { collide = "skn" }
    end,
  } do
    test.fails(make, text)
  end
end)
