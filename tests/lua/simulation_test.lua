local Animation = require "anim.animation"
local Simulation = require "anim.simulation"
local ease = require "anim.ease"
local test = require "anim.test"

local function simulate(last_frame, setup, subframes)
  local simulation = Simulation:new()
  simulation.setup = setup
  engine.animation(simulation, subframes)
  engine.seek(last_frame)
  return simulation
end

local function first(set)
  return select(2, set:each()())
end

test.case("classes inherit methods and options, and instances keep their own state", function()
  local Counter = Animation:extend { step = 1 }
  function Counter:compute()
    self.state.count = (self.state.count or 0) + self.step
  end
  local Child = Counter:extend { label = false }
  local slow, fast = Child:new(), Child:new { step = 5, label = "fast" }
  engine.add(slow)
  engine.add(fast)
  engine.seek(2)
  test.equal({ slow:get_frame_state(), fast.state, fast.label }, { { count = 3 }, { count = 15 }, "fast" })
  test.fails(function()
    Child:new { stepp = 1 }
  end, 'did you mean "step"')
end)

test.case("timed actions run once each, in order of time, in the step that reaches them", function()
  local log = {}
  local function note(name)
    return function()
      log[#log + 1] = name .. "@" .. engine.frame
    end
  end
  simulate(30, function(self)
    self:at(0.02, note "later")
    self:at(0.01, note "sooner")
    self:at(0, note "start")
    self:every(0.1, note "tick", { from = 0.1, to = 0.3 })
    self:at(0.1, note "tie")
  end)
  test.equal(log, { "start@0", "sooner@1", "later@1", "tick@3", "tie@3", "tick@6", "tick@9" })
end)

test.case("a short period runs many times a step, with or without subframes", function()
  for _, subframes in ipairs { 0, 3 } do
    local last
    simulate(0, function(self)
      self:every(0.001, function(time, count)
        last = { time, count }
      end)
    end, subframes)
    engine.seek(30)
    test.near(last, { 1, 1001 }, 1e-9)
    engine.seek(0)
  end
end)

test.case("a span ends on exactly 1, even where it falls between two steps", function()
  local long, short = {}, {}
  simulate(10, function(self)
    self:during(1 / 30, 3 / 30, function(progress)
      long[#long + 1] = progress
    end, ease.quad_in)
    self:during(0.01, 0.02, function(progress)
      short[#short + 1] = progress
    end)
  end)
  test.near(long, { 0, 0.25, 1 }, 1e-9)
  test.equal(short, { 1 })
end)

test.case("conditions fire as they turn true, and delayed events do not drift", function()
  local rises, beats = {}, {}
  simulate(30, function(self)
    self:when(function()
      return engine.frame % 20 >= 5
    end, function()
      self:emit("rise", engine.frame)
    end)
    self:on("rise", function(frame)
      rises[#rises + 1] = frame
    end)
    self:on("beat", function(count)
      beats[count] = engine.frame
      self:after(0.25, "beat", count + 1)
    end)
    self:after(0.25, "beat", 1)
  end)
  test.equal({ rises, beats }, { { 5, 25 }, { 8, 15, 23, 30 } })
end)

test.case("a function cannot be scheduled once it is running", function()
  local simulation = simulate(1)
  test.fails(function()
    simulation:at(1, print)
  end, "belongs in `setup`")
end)

test.case("particles fly a parabola from when they were due, and reach terminal speed in air", function()
  local thrown, blown
  simulate(60, function(self)
    world.wind = { 3, 0, 0 }
    thrown, blown = self:particles { name = "thrown" }, self:particles { name = "blown", drag = 10 }
    self:at(0.01, function()
      thrown:spawn({ 0, 0, 0 }, { 1, 10, 0 })
      blown:spawn { 0, 0, 0 }
    end)
  end)
  test.near(first(thrown), { 1.99, 19.9 - 9.81 / 2 * 1.99 ^ 2, 0 }, 1e-9)
  test.near(select(2, first(blown)), { 3, -0.981, 0 }, 1e-6)
  test.near(engine.objects.thrown:point(1), first(thrown), 1e-5)
end)

test.case("a central force keeps a particle in its orbit", function()
  local moons
  simulate(120, function(self)
    moons = self:particles {
      name = "moons",
      gravity = 0,
      force = function(position)
        return position / -position:length() ^ 3
      end,
    }
    moons:spawn({ 1, 0, 0 }, { 0, 1, 0 })
  end)
  test.near(first(moons), { math.cos(4), math.sin(4), 0 }, 1e-3)
end)

test.case("particles bounce to the square of `bounce`, then slide to rest", function()
  local balls, apex = nil, 0
  local simulation = simulate(15, function(self)
    world.floor = 0
    balls = self:particles { name = "balls", bounce = 0.5 }
    balls:spawn({ 0, 1, 0 }, { 5, 0, 0 })
  end)
  function simulation.update()
    apex = math.max(apex, first(balls).y)
  end
  engine.seek(120)
  test.near(apex, 0.25, 0.02)
  test.near({ first(balls).y, select(2, first(balls)).x }, { 0, 0 }, 1e-3)
end)

test.case("particles die of age or on request, and a full set reuses its slots", function()
  local set
  simulate(0, function(self)
    set = self:particles { name = "set", capacity = 3, life = 0.5 }
  end)
  test.equal({ set:spawn { 0, 0, 0 }, set:spawn({ 0, 0, 0 }, nil, 2), set:spawn { 0, 0, 0 } }, { 1, 2, 3 })
  test.equal({ set:spawn { 0, 0, 0 }, #set }, { 1, 3 })
  set:kill(3)
  test.equal(#set, 2)
  engine.seek(20)
  test.equal({ #set, (set:each()()) }, { 1, 2 })
end)
