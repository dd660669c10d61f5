-- Plays clips on a skeleton by engine.time: fades, blend spaces and a state machine, with root motion and events.
local check = require "anim.internal.check"
local handle = require "anim.internal.handle"
local motion = require "anim.internal.motion"
local old_states = require "anim.internal.old_states"
local sources = require "anim.internal.sources"

local support = select(2, ...) -- runtime/api/player.c

---@class PlayerBlendClip
---@field clip SkeletonClip The clip.
---@field at number|number[] The value of each parameter at which it plays alone.
---@field offset? number The share of the clip, from 0 to 1, at which the shared cycle starts. Default 0.
---@field sync? boolean False lets it keep its own pace, as an idle should. Default true.

---@class PlayerState
---@field clip? SkeletonClip The one clip that it plays.
---@field blend? PlayerBlendClip[] In place of `clip`: the clips of a blend space.
---@field parameter? string|string[] With `blend`: the parameter, or parameters, that choose among them.
---@field speed? number How fast it plays; backwards if negative. Default 1.

---@class PlayOptions
---@field fade? number The seconds that the change takes. Default 0.2.
---@field inertial? boolean Whether the old motion's lead dies away, in place of a cross-fade. Default false.
---@field sync? boolean Whether the new state starts at the old one's phase. Default false.
---@field phase? number Where it starts, from 0 to 1. Default 0, or 1 when it plays backwards.

---@class PlayerTransition: PlayOptions
---@field from? string|string[] The states that it leaves. Default all but `to`.
---@field to string The state that it enters.
---@field when? fun(player: Player): any Asked at each update. Without it, the transition is taken when the state ends.

---@class PlayerOptions
---@field start? SkeletonClip The first state. Default the skeleton's first clip.
---@field states? table<string, PlayerState|SkeletonClip> By name. Each of the skeleton's clips is a state already.
---@field parameters? table<string, number|boolean> The names that `set` takes, with their first values. Default none.
---@field transitions? PlayerTransition[] Where several apply, the first is taken. Default none.
---@field speed? number How fast everything plays; backwards if negative. Default 1.
---@field root_motion? boolean Whether the clips' travel moves the skeleton. Default true.

---@class PlayerEvent
---@field name string As given to the clip's `add_event`.
---@field time number The `engine.time` at which it fell, within the step.
---@field state string The state that was playing.

---Plays clips on one skeleton.
---@class Player
---@field skeleton Skeleton The one that it poses. Read-only.
---@field state string The current state, which may still be fading in. Read-only.
---@field phase number How far through its cycle or clip the current state is, from 0 to 1. Read-only.
---@field finished boolean Whether the current state is a clip that holds, and is at its end. Read-only.
---@field speed number How fast everything plays; backwards if negative.
---@field root_motion boolean Whether the clips' travel moves the skeleton.
local Player = {}

local DEFAULTS = { start = false, states = {}, parameters = {}, transitions = {}, speed = 1, root_motion = true }
local PLAY_DEFAULTS = { fade = 0.2, inertial = false, sync = false, phase = false }
local TRANSITION_DEFAULTS = handle.copy(PLAY_DEFAULTS)
TRANSITION_DEFAULTS.from, TRANSITION_DEFAULTS.to, TRANSITION_DEFAULTS.when = false, false, false
local MOST_ENDINGS = 10000 -- in one step

local function current(self)
  return self.names[support.current(self.core)]
end

local getters, setters = {}, {}

function getters.skeleton(inside)
  return inside.skeleton
end

function getters.state(inside)
  return current(inside)
end

function getters.phase(inside)
  return support.phase(inside.core)
end

function getters.finished(inside)
  return support.is_finished(inside.core)
end

function getters.speed(inside)
  return inside.speed
end

function setters.speed(inside, speed)
  inside.speed = check.number(speed, "speed")
  support.configure(inside.core, inside.speed, inside.root_motion)
end

function getters.root_motion(inside)
  return inside.root_motion
end

function setters.root_motion(inside, moves)
  inside.root_motion = check.type(moves, "boolean", "root_motion")
  support.configure(inside.core, inside.speed, inside.root_motion)
end

local wrap, unwrap = handle.class {
  name = "a player",
  methods = Player,
  getters = getters,
  setters = setters,
  describe = function(self)
    return ("player (%q at phase %.2f)"):format(getters.state(self), getters.phase(self))
  end,
}

-- A clip of the skeleton may be given as itself or by index, as it may to the skeleton's own calls.
local function name_of(self, given)
  if type(given) ~= "number" and type(given) ~= "userdata" then
    return given
  end
  for index, candidate in ipairs(self.skeleton.clips) do
    if given == index or given == candidate then
      return candidate.name
    end
  end
  check.fail("%q has no clip %s; add it with add_clip, or name it in `states`", self.skeleton.name, tostring(given))
end

-- The mixer knows states, and the parameters that are numbers, by their indexes.
local function add_state(self, name, definition)
  local played, axes = motion.new(self.skeleton, name, definition, self.parameters), {}
  for axis, parameter in ipairs(played.parameters) do
    axes[axis] = self.axes[parameter]
  end
  local index = support.add_state(self.core, played, axes)
  self.states[name], self.names[index] = index, name
end

-- A clip of the skeleton becomes a state when it is first named, so that clips added later play too.
local function check_state(self, given)
  local name = name_of(self, given)
  if not self.states[check.type(name, "string", "a state's name")] then
    local known = {}
    for _, candidate in ipairs(self.skeleton.clips) do
      known[candidate.name] = true
    end
    for state in pairs(self.states) do
      known[state] = true
    end
    if not known[name] then
      check.fail("there is no state or clip %q%s", name, check.suggestion(name, known))
    end
    add_state(self, name, { clip = name })
  end
  return name
end

-- A parameter stays a number, or a boolean, as it began.
local function set_parameter(self, name, value)
  local axis = self.axes[name]
  if axis then
    support.set_parameter(self.core, axis, check.number(value, name))
  else
    motion.parameter(self.parameters, name, "")
    check.type(value, "boolean", name)
  end
  self.parameters[name] = value
end

local function add_parameters(self, parameters)
  local count = 0
  for name, value in pairs(parameters) do
    self.parameters[check.type(name, "string", "a parameter's name")] = value
    if type(value) ~= "boolean" then
      self.axes[name], count = count, count + 1
    end
    set_parameter(self, name, value)
  end
end

local function check_how(how)
  check.number(how.fade, "fade", 0)
  check.number(how.phase or 0, "phase", 0, 1)
  check.type(how.inertial, "boolean", "inertial")
  if check.type(how.sync, "boolean", "sync") and how.phase then
    check.fail "give either `sync` or `phase`, not both"
  end
  return how
end

local function read_transition(self, given)
  local transition = check_how(check.options(given, "a transition", TRANSITION_DEFAULTS))
  transition.to = check_state(self, transition.to or check.fail "a transition needs `to`")
  check.type(transition.when or print, "function", "when")
  if transition.from then
    local leaves = {}
    for _, name in ipairs(type(transition.from) == "table" and transition.from or { transition.from }) do
      leaves[check_state(self, name)] = true
    end
    transition.from = leaves
  end
  return transition
end

local function leaves(transition, name)
  return transition.from and transition.from[name] or not transition.from and transition.to ~= name
end

local function ending_of(self)
  for _, transition in ipairs(self.transitions) do
    if not transition.when and leaves(transition, current(self)) then
      return transition
    end
  end
end

local function switch(self, name, how)
  support.switch(self.core, self.skeleton, self.states[name], how)
end

-- Plays up to engine.time. A state that ends on the way hands the rest of the step to the next.
local function catch_up(self)
  local core, now = self.core, engine.time
  local time = engine.is_first_frame and now or self.time
  self.time = now
  support.weigh(core)
  for _ = 1, MOST_ENDINGS do
    local ending = now > time and ending_of(self)
    local left = ending and support.time_left(core)
    if not ending or left > now - time then
      return support.advance(core, self.skeleton, time, now - time, false, self.events, self.names)
    end
    support.advance(core, self.skeleton, time, left, true, self.events, self.names)
    switch(self, ending.to, ending)
    time = math.min(time + left, now)
  end
  check.fail("states ended %d times in one step; has %q any duration?", MOST_ENDINGS, current(self))
end

---Changes to a state, or to a clip of the skeleton, at this `engine.time`. Asking for the current state does nothing,
---unless `phase` is given.
---@param state SkeletonClip A state's name, or one of the skeleton's clips.
---@param options? PlayOptions
function Player:play(state, options)
  local inside = unwrap(self)
  local how = options == nil and PLAY_DEFAULTS or check_how(check.options(options, "play", PLAY_DEFAULTS))
  state = check_state(inside, state)
  if state ~= current(inside) or how.phase then
    catch_up(inside)
    if state ~= current(inside) or how.phase then
      switch(inside, state, how)
    end
  end
end

---The value of a parameter.
---@param parameter string
---@return any value A number or a boolean, as its first value was.
function Player:get(parameter)
  return motion.parameter(unwrap(self).parameters, parameter, "")
end

---Changes a parameter, from the next `update`.
---@param parameter string
---@param value number|boolean
function Player:set(parameter, value)
  set_parameter(unwrap(self), parameter, value)
end

---Plays up to `engine.time`, takes a transition if one applies, and moves and poses the skeleton. Call it in `compute`.
---@return PlayerEvent[] events Those passed since the last call, in order.
function Player:update()
  local inside = unwrap(self)
  catch_up(inside)
  for _, transition in ipairs(inside.transitions) do
    if transition.when and leaves(transition, current(inside)) and transition.when(self) then
      switch(inside, transition.to, transition)
      break
    end
  end
  support.pose(inside.core, inside.skeleton)
  sources.note_pose(inside.source, inside.time)
  local events = inside.events
  inside.events = {}
  return events
end

---All that changes as it plays, as plain data for the script's `get_frame_state`.
---@return table
function Player:get_frame_state()
  local inside = unwrap(self)
  local state = { time = inside.time, speed = inside.speed, root_motion = inside.root_motion }
  state.parameters, state.events = handle.copy(inside.parameters), handle.copy(inside.events)
  state.layers, state.lead = support.save(inside.core)
  for _, layer in ipairs(state.layers) do
    layer.name, layer.state = inside.names[layer.state], nil
  end
  return state
end

---Goes on from what `get_frame_state` gave, on a player that was made with the same options.
---@param state table
function Player:set_frame_state(state)
  local inside = unwrap(self)
  if type(state) ~= "table" or type(state.layers) ~= "table" or #state.layers == 0 then
    check.fail "the state must be one that a player's get_frame_state gave"
  end
  state = handle.copy(state)
  for _, layer in ipairs(state.layers) do
    layer.name = check_state(inside, check.type(layer, "table", "a layer of the state").name)
    layer.state = inside.states[layer.name]
  end
  old_states.upgrade_player(state)
  support.restore(inside.core, state)
  inside.time = check.number(state.time, "the state's time")
  inside.events = check.type(state.events, "table", "the state's events")
  setters.speed(inside, state.speed)
  setters.root_motion(inside, state.root_motion)
  for name, value in pairs(check.type(state.parameters, "table", "the state's parameters")) do
    set_parameter(inside, name, value)
  end
end

---@class anim.player
local player = {}

---Makes a player for a skeleton, and poses the skeleton in its first state. Call it in `reset`.
---@param s Skeleton
---@param options? PlayerOptions
---@return Player
function player.new(s, options)
  check.skeleton(s, "the first argument of player.new")
  local given = check.options(options, "player.new", DEFAULTS)
  local self = { skeleton = s, core = support.new(), time = engine.time, events = {}, transitions = {} }
  self.parameters, self.axes, self.states, self.names = {}, {}, {}, {}
  setters.speed(self, given.speed)
  setters.root_motion(self, given.root_motion)
  add_parameters(self, check.type(given.parameters, "table", "parameters"))
  for name, definition in pairs(check.type(given.states, "table", "states")) do
    add_state(self, check.type(name, "string", "a state's name"), definition)
  end
  for key in pairs(check.type(given.transitions, "table", "transitions")) do
    self.transitions[check.integer(key, "a place in the list of transitions", 1, #given.transitions)] =
      read_transition(self, given.transitions[key])
  end
  if not given.start and #s.clips == 0 then
    check.fail("player.new needs `start`, since %q has no clips", s.name)
  end
  switch(self, check_state(self, given.start or s.clips[1].name), PLAY_DEFAULTS)
  support.pose(self.core, s)
  self.source = { skeleton = s, core = self.core }
  return sources.offer(wrap(self), self.source)
end

return check.strict(player, "anim.player")
