-- Random ropes, cloth and rigid bodies, tied at random. WEIGHT_TRIALS raises the count.
local chance = require "chance"
local test = require "anim.test"

local random, between, pick = math.random, chance.between, chance.pick
local TRIALS = tonumber(os.getenv "WEIGHT_TRIALS" or 25)

local function place()
  return vec3(random() - 0.5, random() + 1, random() - 0.5)
end

local function random_rigid(position, mass)
  local options = pick(
    { shape = "sphere", radius = 0.08 },
    { shape = "capsule", radius = 0.04, length = 0.2 },
    { shape = "box", size = { 0.1, 0.2, 0.15 } },
    { shape = "hull", mesh = mesh.box { size = 0.15 } }
  )
  options.position, options.mass = position, mass
  return rigid.new(options)
end

local function run_trials(trial)
  for seed = 1, TRIALS do
    math.randomseed(seed)
    world.reset()
    world.floor, world.contact = pick(false, 0), pick("points", "surface")
    local ok, message = pcall(trial)
    assert(ok, ("seed %d: %s"):format(seed, message))
  end
end

test.case("what hangs from a web of ropes gains no energy, and stays tied", function()
  run_trials(function()
    local lines, loads = {}, {}
    for i = 1, random(2, 5) do
      local parent = i > 1 and lines[random(i - 1)]
      local at = parent and random(#parent)
      local from = parent and parent:point(at) or vec3(0, 2, 0)
      local line = rope.new { from = from, to = place(), links = random(2, 15), mass = between(0.02, 1) }
      if parent then
        line:tie(1, parent, at)
      else
        line:pin(1)
      end
      local load = { mass = between(0.01, 100), line = line, start = line:point(#line).y }
      if world.contact == "points" and random(2) == 1 then
        load.rigid = random_rigid(line:point(#line), load.mass)
        load.rigid.ignore = "*"
        line:tie(#line, load.rigid)
      else
        line:set_mass(#line, load.mass)
      end
      lines[i], loads[i] = line, load
    end
    for _ = 1, 30 do
      world.step(pick(1 / 24, 1 / 60))
      local gained, allowed = 0, 0
      for _, load in ipairs(loads) do
        local line = load.line
        local at, velocity = line:point(#line), load.rigid and load.rigid.velocity or line:velocity(#line)
        gained = gained + load.mass * (velocity:dot(velocity) / 2 + 9.81 * (at.y - load.start))
        -- The ropes themselves may fall a few metres.
        allowed = allowed + 9.81 * (0.01 * load.mass + 3 * (line.mass - (load.rigid and 0 or load.mass)))
        test.near(load.rigid and load.rigid.position or at, at, 0.002)
      end
      assert(gained < allowed, ("%g J were gained"):format(gained))
      assert(rope.stats().stretch < 0.1, rope.stats().stretch)
    end
  end)
end)

test.case("any ties, masses and jerks leave everything finite and near", function()
  run_trials(function()
    world.iterations = pick(1, 3, 8)
    local bodies, solids = {}, {}
    for i = 1, 3 do
      local options = { mass = between(1e-3, 1e3), stiffness = pick(1, 1, random()), tear = pick(false, false, 0.3) }
      options.self_collide = random(2) == 1
      if random(2) == 1 then
        options.from, options.to, options.links = place(), place(), random(20)
        bodies[i] = rope.new(options)
      else
        options.origin, options.columns, options.rows, options.cell = place(), random(2, 6), random(2, 6), 0.1
        bodies[i] = soft.cloth(options)
      end
      solids[i] = random_rigid(place(), between(1e-3, 1e3))
    end
    for _ = 1, 30 do
      local body, other, action = bodies[random(3)], bodies[random(3)], random(8)
      local point, options = random(#body), { length = pick(0, 0, between(1e-6, 1)), stiffness = pick(1, 1, random()) }
      if action == 1 then
        body:pin(point, place())
      elseif action == 2 then
        body:set_mass(point, between(1e-4, 1e4))
      elseif action == 3 then
        body:untie("1.." .. point)
      elseif action <= 5 then
        body:tie(point, solids[random(3)], pick(nil, vec3(), vec3(0.1, 0, 0)), options)
      elseif other ~= body then
        body:tie(point, other, random(#other), options)
      end
      world.step(pick(1 / 60, 1 / 24, 1 / 1000))
    end
    -- A pin that jumps a metre in a millisecond throws things at 1,000 m/s.
    for i = 1, 3 do
      assert(solids[i].position:length() < 3000, tostring(solids[i].position))
      for _, point in ipairs(bodies[i]:points()) do
        assert(point:length() < 3000, tostring(point))
      end
    end
  end)
end)
