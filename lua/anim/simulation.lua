-- An animation with a timetable, events and particles.
--
-- Functions cannot be saved, so they are all given in `setup`, which a resumed bake runs again. What happens after
-- that is plain data: how far the timetable has got, the events that wait, the particles and `self.state`.
local Animation = require "anim.animation"
local check = require "anim.internal.check"
local ease = require "anim.ease"
local particles = require "anim.internal.particles"

local EARLY = 1e-9 -- seconds: what is due this soon after a step belongs to it, so that 3 * 0.1 is frame 9 at 30 fps
local MOST_ACTIONS = 1000000 -- in one step

---@class Simulation: Animation
---@field setup? fun(self: Simulation) makes the objects, the timetable and the particles, on the first frame
---@field update? fun(self: Simulation, seconds: number) runs last in each step; `seconds` is 0 on the first frame
---@field draw? fun(self: Simulation) runs in `view`, in place of drawing the particles
---@field package _plan table what `setup` gave
---@field package _progress table what has happened since
local Simulation = Animation:extend()

local function running(self)
  return self._plan or check.fail "this simulation has not been reset yet; do this in its `setup`"
end

local function planning(self, call, action)
  if not running(self).is_open then
    check.fail("`%s` belongs in `setup`; to act later from elsewhere, use `after` with an event", call)
  end
  check.type(action, "function", "the action")
  return self._plan
end

-- Keeps the queue latest first, so that the next comes off its end. Equal times keep their order.
local function enqueue(queue, entry)
  local place = #queue + 1
  while place > 1 and queue[place - 1].time <= entry.time do
    place = place - 1
  end
  table.insert(queue, place, entry)
end

---Calls `action(time)` once, in the first step that reaches `time`.
---@param time number
---@param action fun(time: number)
function Simulation:at(time, action)
  local timers = planning(self, "at", action).timers
  timers[#timers + 1] = { action = action, from = check.number(time, "the time") }
  enqueue(self._progress.queue, { time = time, timer = #timers, count = 0 })
end

---Calls `action(time, count)` each `period` seconds, as often in one step as that takes. `count` starts at 1.
---@param period number
---@param action fun(time: number, count: integer)
---@param options? { from?: number, to?: number } the first and the latest time; by default now, and never
function Simulation:every(period, action, options)
  local timers = planning(self, "every", action).timers
  local timer = check.options(options, "every", { from = engine.time, to = false })
  timer.action, timer.period = action, check.number(period, "the period", 1e-6)
  check.number(timer.to or check.number(timer.from, "from"), "to", check.number(timer.from, "from"))
  timers[#timers + 1] = timer
  local missed = math.max(math.ceil((engine.time - EARLY - timer.from) / period), 0)
  enqueue(self._progress.queue, { time = timer.from + missed * period, timer = #timers, count = missed })
end

---Calls `action(progress)` in each step from `from` to `to`. The last call has exactly 1, however short the span.
---@param from number
---@param to number
---@param action fun(progress: number)
---@param curve? Curve `ease.linear` by default
function Simulation:during(from, to, action, curve)
  local spans = planning(self, "during", action).spans
  check.number(to, "to", check.number(from, "from"))
  spans[#spans + 1] =
    { from = from, to = to, action = action, curve = check.type(curve or ease.linear, "function", "the curve") }
end

---Calls `action()` in each step where `condition()` has turned true.
---@param condition fun(): any
---@param action fun()
function Simulation:when(condition, action)
  local watches = planning(self, "when", action).watches
  watches[#watches + 1] = { condition = check.type(condition, "function", "the condition"), action = action }
  self._progress.held[#watches] = false
end

---Calls `action(data)` for each event of that name.
---@param name string
---@param action fun(data: any)
function Simulation:on(name, action)
  local listeners = planning(self, "on", action).listeners
  listeners[check.type(name, "string", "the event's name")] = listeners[name] or {}
  table.insert(listeners[name], action)
end

---Sends an event now, to its listeners in the order that they were added.
---@param name string
---@param data? any
function Simulation:emit(name, data)
  for _, action in ipairs(running(self).listeners[check.type(name, "string", "the event's name")] or {}) do
    action(data)
  end
end

---Sends an event `delay` seconds from now. In a timed action, now is the time that it was due.
---@param delay number
---@param name string
---@param data? any plain data
function Simulation:after(delay, name, data)
  local time = (running(self).due or engine.time) + check.number(delay, "the delay", 0)
  enqueue(self._progress.queue, { time = time, event = check.type(name, "string", "the event's name"), data = data })
end

---Adds a set of particles, which the simulation moves, bakes and draws.
---@param options ParticleOptions
---@return Particles
function Simulation:particles(options)
  local plan = planning(self, "particles", print)
  local set = particles.new(options, function()
    return plan.due and math.max(engine.time - math.max(plan.due, plan.start), 0) or 0
  end)
  table.insert(plan.particles, set)
  table.insert(self._progress.particles, particles.state(set))
  return set
end

local function fire(self, entry)
  local timer = self._plan.timers[entry.timer]
  if not timer then
    self:emit(entry.event, entry.data)
  elseif not timer.period then
    timer.action(entry.time)
  elseif not timer.to or entry.time <= timer.to + EARLY then
    local count = entry.count + 1
    enqueue(self._progress.queue, { time = timer.from + count * timer.period, timer = entry.timer, count = count })
    timer.action(entry.time, count)
  end
end

local function run_queue(self, now)
  local queue = self._progress.queue
  for _ = 1, MOST_ACTIONS do
    if #queue == 0 or queue[#queue].time > now + EARLY then
      self._plan.due = nil
      return
    end
    self._plan.due = queue[#queue].time
    fire(self, table.remove(queue))
  end
  check.fail("over %d actions fell due in one step; does an event send itself again with no delay?", MOST_ACTIONS)
end

local function run_spans(self, before, now)
  for _, span in ipairs(self._plan.spans) do
    if now + EARLY >= span.from and not (before and before + EARLY >= span.to) then
      span.action(ease.progress(now + EARLY >= span.to and span.to or now, span.from, span.to, span.curve))
    end
  end
end

local function run_watches(self)
  local held = self._progress.held
  for i, watch in ipairs(self._plan.watches) do
    local was = held[i]
    held[i] = watch.condition() and true or false
    if held[i] and not was then
      watch.action()
    end
  end
end

function Simulation:reset()
  self.state = {}
  self._progress = { queue = {}, held = {}, particles = {} }
  self._plan = { timers = {}, spans = {}, watches = {}, listeners = {}, particles = {}, start = engine.time }
  self._plan.is_open = true
  if self.setup then
    self:setup()
  end
  self._plan.is_open = false
end

function Simulation:compute()
  local plan = self._plan or check.fail "a simulation that has its own `reset` must call Simulation.reset(self)"
  local before, now = self._progress.time, engine.time
  local seconds = math.max(now - (before or now), 0)
  self._progress.time = now
  for _, set in ipairs(plan.particles) do
    particles.advance(set, seconds)
  end
  run_queue(self, now)
  run_spans(self, before, now)
  run_watches(self)
  if self.update then
    self:update(seconds)
  end
  for _, set in ipairs(plan.particles) do
    particles.record(set)
  end
end

function Simulation:view()
  if self.draw then
    self:draw()
    return
  end
  for _, set in ipairs(self._plan.particles) do
    set:draw()
  end
end

function Simulation:get_frame_state()
  return { state = self.state, progress = self._progress }
end

function Simulation:set_frame_state(saved)
  self.state, self._progress = saved.state, saved.progress
  for i, set in ipairs(self._plan.particles) do
    local state = particles.state(set)
    for key, value in pairs(saved.progress.particles[i]) do
      state[key] = value
    end
    self._progress.particles[i] = state
  end
end

function Simulation:get_frame_data()
  local ages = {}
  for _, set in ipairs(self._plan.particles) do
    ages[set.name] = particles.state(set).ages
  end
  return ages
end

function Simulation:set_frame_data(ages)
  for _, set in ipairs(self._plan.particles) do
    particles.load(set, ages and ages[set.name] or {})
  end
end

return Simulation
