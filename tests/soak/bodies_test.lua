local chance = require "chance"
local test = require "anim.test"

local random, between, pick = math.random, chance.between, chance.pick

local function place(size)
  return vec3(random() - 0.5, random() - 0.5, random() - 0.5) * (2 * size)
end

-- Any triangles at all: thin, repeated, and with corners that coincide.
local function tangle(size)
  local positions, triangles = {}, {}
  for i = 1, random(3, 40) do
    positions[i] = i > 1 and random() < 0.2 and positions[random(i - 1)] + place(pick(0, size * 1e-6)) or place(size)
  end
  for i = 1, random(60) do
    triangles[i] = { random(#positions), random(#positions), random(#positions) }
  end
  return mesh.new { positions = positions, triangles = triangles }
end

local function random_body(size)
  local options = {
    mass = between(1e-6, 1e6),
    damping = pick(0, 0.1, 1000),
    drag = pick(0, 1, 1000),
    friction = pick(0, 0.5, 100),
    tear = pick(false, false, between(0.01, 10)),
  }
  options[pick("stiffness", "compliance")] = pick(0, 1, random(), between(1e-9, 1))
  local kind, bend = random(5), pick(0, 1, random())
  if kind == 1 then
    options.from = place(size)
    options.to, options.links = pick(options.from, place(size)), random(2, 80)
    options.length, options.bend = size * between(0.1, 10), bend
    return rope.new(options)
  elseif kind == 2 then
    options.columns, options.rows, options.cell = random(2, 20), random(2, 20), size / 10
    options.shear, options.bend, options.self_collide = pick(0, 1, random()), bend, random() < 0.3
    return soft.cloth(options)
  elseif kind == 3 then
    options.mesh, options.bend, options.self_collide = tangle(size), bend, random() < 0.3
    return soft.cloth(options)
  end
  options.pressure = pick(0, 1, random())
  if kind == 4 then
    options.center, options.points, options.radius = place(size), random(3, 60), size
    return soft.blob(options)
  end
  options.mesh = pick(tangle(size), mesh.box { size = size })
  return soft.jelly(options)
end

local function random_rod_or_solid(size)
  local options = {
    mass = between(1e-6, 1e6),
    damping = pick(0, 0.1, 1000),
    drag = pick(0, 1, 1000),
    viscosity = pick(0, between(1e-4, 10)),
    stiffness = pick(0, 1, 1, random(), between(1e-9, 1)),
  }
  if random(4) == 1 then
    options.mesh = mesh.box({ size = { size, size * between(1e-2, 1), size * between(0.1, 1) } }):subdivide(random(2))
    options.solid, options.pressure = true, pick(0, 1, random())
    return soft.jelly(options)
  end
  options.points, options.links = { place(size), place(size), place(size), place(size) }, random(40)
  options.bend_rigidity, options.twist_rigidity = between(1e-9, 1e9), between(1e-9, 1e9)
  options.clamp, options.tear, options.radius = 1, pick(false, false, between(0.01, 10)), pick(0, size / 50)
  return rope.new(options)
end

-- A second body and a mesh lie in its way.
local function random_surfaces(size)
  world.contact = "surface"
  world.collider { shape = "mesh", mesh = pick(tangle(size), mesh.box { size = size }), position = place(size) }
  random_body(size).layer = random(-1, 1)
  return random_body(size)
end

local function run_scenes(count, make_body)
  for seed = 1, count do
    math.randomseed(seed)
    world.reset()
    local size = between(1e-3, 1e3)
    world.floor, world.wind, world.iterations = pick(false, 0), place(pick(0, 10, 1000)), pick(1, 5, 20, 20)
    world.collider { shape = "sphere", radius = size * random() + 1e-3, position = place(size) }
    local body = make_body(size)
    for _ = 1, 30 do
      local point, action = random(#body), random(8)
      if action <= 2 then
        body:pin(point, pick(place(size), place(100 * size), body:point(random(#body))))
      elseif action == 3 then
        body:unpin(point)
      end
      world.step(pick(1 / 60, 1 / 24, 1 / 1000))
    end
    -- A pin that jumps 100 sizes in a millisecond throws points at some 200,000 sizes a second.
    for _, point in ipairs(body:points()) do
      assert(point:length() < 1e6 * size + 1e4, ("seed %d: %s reached %s"):format(seed, body, point))
    end
  end
end

test.case("1,000 random scenes stay finite, and near their pins", function()
  run_scenes(1000, random_body)
end)

test.case("so do random rods and solids", function()
  run_scenes(tonumber(os.getenv "ROD_TRIALS" or 100), random_rod_or_solid)
end)

test.case("and bodies with surface contact", function()
  run_scenes(tonumber(os.getenv "CONTACT_TRIALS" or 30), random_surfaces)
end)
