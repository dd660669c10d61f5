local test = require "anim.test"

local function sheet(options)
  options = options or {}
  options.columns, options.rows, options.cell = 5, 4, 0.1
  return soft.cloth(options)
end
local SPRINGS = 4 * 4 + 5 * 3

test.case("draw calls return their strokes", function()
  local cloth = sheet()
  test.equal(cloth:draw { wire = true }, SPRINGS)
  test.equal(cloth:draw(), 0)
  test.equal(cloth:draw2d(), SPRINGS)
  test.equal(cloth:draw2d { wire = false }, 0)
  local line = rope.new { from = { 0, 0, 0 }, to = { 1, 0, 0 }, links = 9 }
  test.equal({ line:draw(), line:draw { wire = true }, line:draw2d() }, { 1, 1, 1 })
  test.equal(soft.blob({ points = 12, radius = 1 }):draw { wire = true }, 12)

  -- Twelve edges and six diagonals, though each face has vertices of its own.
  test.equal(mesh.box({ size = 1 }):draw { wire = true }, 18)
  test.equal(mesh.box({ size = 1, name = "crate" }):draw { wire = true }, 18)
  test.equal(mesh.box({ size = 1 }):draw { color = "#102030" }, 0)
  test.equal(mesh.new({ positions = { { 0, 0, 0 }, { 1, 0, 0 } }, edges = { { 1, 2 } } }):draw(), 1)

  local arm = skeleton.new {}
  arm:add { name = "a" }
  arm:add { name = "b", parent = "a", offset = { 0, 1, 0 } }
  arm:add { name = "c", parent = "b", offset = { 0, 1, 0 } }
  test.equal({ arm:draw(), arm:draw { lines = true }, arm:draw { mesh = false } }, { 0, 2, 2 })
  test.equal(arm:draw { mesh = false, lines = false }, 0)

  test.equal(draw.line({ 0, 0, 0 }, vec3(1, 1, 1)), 1)
  test.equal(draw.polyline(line:points(), { width = 3 }), 1)
  test.equal(draw.polyline {}, 0)
  test.equal(draw.point({ 0, 0, 0 }, { size = 2 }), 1)
  test.equal(draw.text({ 0, 0, 0 }, 12.5), 1)
end)

test.case("the budget sheds strokes of bodies only", function()
  local cloth = sheet()
  test.equal(draw.budget, nil)
  draw.budget = 10
  test.equal(draw.budget, 10)
  test.equal(cloth:draw { wire = true }, 10)
  test.equal(cloth:draw { wire = true }, 10)
  test.equal({ cloth:stats().drawn, cloth:stats().shed }, { 10, SPRINGS - 10 })
  test.equal(mesh.box({ size = 1 }):draw { wire = true }, 18)
  for _, none in ipairs { false, math.huge } do
    draw.budget = 0
    test.equal(cloth:draw2d(), 0)
    draw.budget = none
    test.equal(cloth:draw2d(), SPRINGS)
  end
end)

test.case("counts add up within a view, and start again with the next", function()
  local cloth, other, hidden = sheet(), sheet(), sheet { bake = false }
  local line = rope.new { from = { 0, 0, 0 }, to = { 1, 0, 0 }, links = 2 }
  draw.budget = 20
  engine.go(function() end, nil, function()
    cloth:draw { wire = true }
    cloth:draw2d()
    other:draw { wire = true }
    line:draw()
    test.equal(hidden:draw { wire = true }, 0)
    draw.camera { fov = 1 }
    draw.point { 0, 0, 0 }
  end)
  engine.run(3)
  draw.budget = nil
  local shed = SPRINGS - 20
  test.equal({ cloth:stats().drawn, cloth:stats().shed }, { 40, 2 * shed })
  test.equal({ soft.stats().drawn, soft.stats().shed, rope.stats().drawn }, { 60, 3 * shed, 1 })
  test.equal(draw.stats(), { calls = 6, drawn = 62, shed = 3 * shed })
end)

test.case("torn springs are not drawn", function()
  local cloth = sheet { tear = 0.2, pin = "top" }
  cloth:pin(#cloth)
  world.step(0.05)
  cloth:pin(#cloth, { 3, -3, 0 })
  world.step(0.2)
  assert(cloth:stats().torn > 0)
  local left = cloth:draw { wire = true }
  assert(left < SPRINGS and left >= SPRINGS - cloth:stats().torn, left)
end)

test.case("mistakes are named", function()
  local cloth = sheet()
  local origin = vec3(0, 0, 0)
  for text, mistake in pairs {
    ['did you mean "wire"'] = { cloth.draw, cloth, { wir = true } },
    ["brightness"] = { cloth.draw, cloth, { brightness = 2 } },
    ["width"] = { draw.line, origin, origin, { width = 0 } },
    ["argument 2"] = { draw.line, origin, { 0 / 0, 0, 0 } },
    ["point 2"] = { draw.polyline, { origin, "x" } },
    ["list of points"] = { draw.polyline, 3 },
    ["fov"] = { draw.camera, { fov = 45 } },
    ["looks nowhere"] = { draw.camera, { position = origin, target = origin } },
    ['did you mean "budget"'] = { getmetatable(draw).__newindex, draw, "budgt", 1 },
    ['did you mean "line"'] = { getmetatable(draw).__index, draw, "lin" },
    ["budget"] = { getmetatable(draw).__newindex, draw, "budget", -1 },
  } do
    test.fails(function()
      mistake[1](table.unpack(mistake, 2))
    end, text)
  end
  cloth:free()
  test.fails(function()
    cloth:draw()
  end, "freed")
end)
