-- Reads and checks what one state of anim.player plays: a clip, or a blend space of clips.
local check = require "anim.internal.check"

local motion = {}

local function find_clip(s, given, what)
  local names = {}
  for index, known in ipairs(s.clips) do
    if given == index or given == known.name then
      return known
    end
    names[known.name] = true
  end
  if type(given) == "userdata" and pcall(function()
    return given.is_additive
  end) then
    return given
  end
  check.fail("%s: %q has no clip %q%s", what, s.name, tostring(given), check.suggestion(given, names))
end

local function as_list(value)
  return type(value) == "table" and value or { value }
end

local function read_entry(s, given, what, parameters)
  local entry = check.options(given, "a clip of " .. what, { clip = false, at = false, offset = 0, sync = true })
  entry.clip, entry.at = find_clip(s, entry.clip or nil, what), { table.unpack(as_list(entry.at)) }
  entry.duration = entry.clip.duration
  check.number(entry.offset, "offset", 0, 1)
  check.type(entry.sync, "boolean", "sync")
  for axis = 1, math.max(#entry.at, #parameters) do
    if not (entry.at[axis] and parameters[axis]) then
      check.fail("%s: `at` of %q needs a number for each of its %d parameters", what, entry.clip.name, #parameters)
    end
    check.number(entry.at[axis], "at")
  end
  if entry.sync and not (entry.clip.loop and entry.duration > 0) then
    check.fail("%s: %q must loop and have a duration to share a phase; or set sync = false", what, entry.clip.name)
  end
  entry.marks = {}
  for i, event in ipairs(entry.sync and entry.clip:events(0, entry.duration) or {}) do
    local phase = event.time / entry.duration - entry.offset
    entry.marks[i] = { name = event.name, phase = phase < 0 and phase + 1 or phase }
  end
  table.sort(entry.marks, function(a, b)
    return a.phase < b.phase
  end)
  return entry
end

local function read_blend(self, s, blend, what)
  for i, given in ipairs(check.type(blend, "table", "blend")) do
    self[i] = read_entry(s, given, what, self.parameters)
    for j = 1, i - 1 do
      local apart = false
      for axis, coordinate in ipairs(self[i].at) do
        apart = apart or (coordinate - self[j].at[axis]) ^ 2 > 0
      end
      if not apart then
        check.fail("%s: %q and %q are at the same place", what, self[j].clip.name, self[i].clip.name)
      end
    end
  end
  if #self == 0 then
    check.fail("%s needs a list of clips in `blend`", what)
  end
end

---The value of a parameter, which must have been declared.
function motion.parameter(values, name, prefix)
  if values[name] == nil then
    local way_out = next(values) and check.suggestion(name, values) or "; give it a first value in `parameters`"
    check.fail("%sthere is no parameter %q%s", prefix, tostring(name), way_out)
  end
  return values[name]
end

---@param s Skeleton
---@param name string
---@param definition PlayerState|SkeletonClip
---@param values table<string, number|boolean> the player's parameters
---@return table motion a list of entries, each with its clip
function motion.new(s, name, definition, values)
  local what = ("state %q"):format(name)
  local options = type(definition) == "table" and definition or { clip = definition }
  local given = check.options(options, what, { clip = false, blend = false, parameter = false, speed = 1 })
  local self = { speed = check.number(given.speed, "speed"), parameters = {} }
  if not given.clip == not given.blend or not given.blend ~= not given.parameter then
    check.fail("%s needs either `clip`, or `blend` and `parameter`", what)
  elseif given.clip then
    local played = find_clip(s, given.clip, what)
    self[1] = { clip = played, at = {}, offset = 0, sync = false, marks = {} }
    self.holds = not played.loop
    return self
  end
  for axis, parameter in ipairs(as_list(given.parameter)) do
    check.number(motion.parameter(values, parameter, what .. ": "), ("%s: parameter %q"):format(what, parameter))
    self.parameters[axis] = parameter
  end
  read_blend(self, s, given.blend, what)
  return self
end

return motion
