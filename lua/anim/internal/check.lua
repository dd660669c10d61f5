-- Argument checks for the library's modules, in the words that the C bindings use. Not part of the interface.
local check = {}

local LARGEST = 1e12 -- as for any number that the runtime takes

local LIBRARY = debug.getinfo(1, "S").source:match "^(.*anim[/.])internal"

---Raises an error at the nearest caller outside the library.
---@param format string
function check.fail(format, ...)
  local level = 2
  while true do
    local caller = debug.getinfo(level, "S")
    if not caller or (caller.what ~= "C" and caller.source:sub(1, #LIBRARY) ~= LIBRARY) then
      error(format:format(...), caller and level or 0)
    end
    level = level + 1
  end
end

---Raises an error that was caught inside the library again, at the nearest caller outside it.
---@param problem any
function check.pass_on(problem)
  if type(problem) ~= "string" then
    error(problem, 0)
  end
  check.fail("%s", (problem:gsub("^[^\n]-:%d+: ", "", 1)))
end

---The result of a binding that is given a user's values, whose complaints about them belong at the user's line.
---@param binding function
---@return any
function check.call(binding, ...)
  local ok, result = pcall(binding, ...)
  if not ok then
    check.pass_on(result)
  end
  return result
end

local function describe(value)
  if type(value) == "string" then
    return ("%q"):format(value)
  end
  return (type(value) == "table" or type(value) == "function") and "a " .. type(value) or tostring(value)
end

local function edit_distance(a, b)
  local above = {}
  for j = 0, #b do
    above[j] = j
  end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
    end
    above = row
  end
  return above[#b]
end

---`; did you mean "KEY"?` for the key of `known` that is nearest to a name, or nothing where it has none.
---@param name any
---@param known table
---@return string
function check.suggestion(name, known)
  local best, least = nil, math.huge
  for key in pairs(known) do
    local distance = type(key) == "string" and edit_distance(tostring(name):sub(1, 64):lower(), key:lower())
    if distance and (distance < least or (distance == least and key < best)) then
      best, least = key, distance
    end
  end
  return best and ("; did you mean %q?"):format(best) or ""
end

---@generic T
---@param value T
---@param expected type
---@param what string
---@return T
function check.type(value, expected, what)
  if type(value) ~= expected then
    check.fail("%s must be a %s, not %s", what, expected, describe(value))
  end
  return value
end

---A finite number, within whichever limits are given.
---@param value any
---@param what string
---@param minimum? number
---@param maximum? number
---@return number
function check.number(value, what, minimum, maximum)
  if type(value) ~= "number" or value ~= value or value > LARGEST or value < -LARGEST then
    check.fail("%s must be a finite number, not %s", what, describe(value))
  elseif minimum and value < minimum then
    check.fail("%s must be at least %s, not %s", what, minimum, value)
  elseif maximum and value > maximum then
    check.fail("%s must be at most %s, not %s", what, maximum, value)
  end
  return value
end

---@param value any
---@param what string
---@param minimum? number
---@param maximum? number
---@return integer
function check.integer(value, what, minimum, maximum)
  local integer = math.tointeger(check.number(value, what, minimum, maximum))
  if not integer then
    check.fail("%s must be a whole number, not %s", what, value)
  end
  return integer --[[@as integer]]
end

local function to_vec3(value)
  return vec3(0, 0, 0):lerp(value, 1)
end

---A vec3, from one or from `{x, y, z}`.
---@param value any
---@param what string
---@return vec3
function check.vec3(value, what)
  local ok, vector = pcall(to_vec3, value)
  if not ok then
    check.fail("%s must be a vec3 or {x, y, z}, not %s", what, describe(value))
  end
  return vector
end

---@param value any
---@param what string
---@return Skeleton
function check.skeleton(value, what)
  if type(value) ~= "userdata" or not pcall(function()
    return value:bones()
  end) then
    check.fail("%s must be a skeleton, not %s", what, describe(value))
  end
  return value --[[@as Skeleton]]
end

---A new table of the defaults, overlaid with the options. Any other option is refused.
---@param options any a table, or nil
---@param subject string the call, for messages
---@param defaults table<string, any> with `false` for an option that has none
---@return table
function check.options(options, subject, defaults)
  local result = {}
  for name, value in pairs(defaults) do
    result[name] = value
  end
  for name, value in pairs(check.type(options == nil and {} or options, "table", "the options of " .. subject)) do
    if defaults[name] == nil then
      check.fail("%s has no option %s%s", subject, describe(name), check.suggestion(name, defaults))
    end
    result[name] = value
  end
  return result
end

---Makes reading a field that a module lacks an error.
---@generic T: table
---@param module T
---@param name string
---@return T
function check.strict(module, name)
  return setmetatable(module, {
    __index = function(_, key)
      check.fail("%s has no field %s%s", name, describe(key), check.suggestion(key, module))
    end,
  })
end

return check
