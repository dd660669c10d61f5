-- Objects of the library that behave as the runtime's own do: fields are checked as they are set, a mistyped one is an
-- error, and what they keep inside cannot be reached.
local check = require "anim.internal.check"

local handle = {}

---@class HandleClass
---@field name string
---@field methods table<string, function>
---@field getters table<string, fun(inside: table): any>
---@field setters table<string, fun(inside: table, value: any)>
---@field describe fun(inside: table): string

---Gives a function that wraps a table in a handle, and one that gets the table back.
---@param class HandleClass
---@return fun(inside: table): any wrap
---@return fun(object: any): table unwrap
function handle.class(class)
  local insides, meta = setmetatable({}, { __mode = "k" }), { __name = class.name }

  local function unknown(key)
    local known = {}
    for _, members in ipairs { class.methods, class.getters } do
      for name in pairs(members) do
        known[name] = true
      end
    end
    if known[key] then
      check.fail("%s's %s cannot be set", class.name, key)
    end
    check.fail("%s has no field %q%s", class.name, tostring(key), check.suggestion(key, known))
  end

  function meta.__index(object, key)
    return class.methods[key] or (class.getters[key] or unknown(key))(insides[object])
  end

  function meta.__newindex(object, key, value)
    local set = class.setters[key] or unknown(key)
    set(insides[object], value)
  end

  function meta.__tostring(object)
    return class.describe(insides[object])
  end

  local function wrap(inside)
    local object = setmetatable({}, meta)
    insides[object] = inside
    return object
  end

  local function unwrap(object)
    return insides[object] or check.fail("a method of %s is called with a colon", class.name)
  end

  return wrap, unwrap
end

---A copy of plain data that shares no table with it.
---@generic T
---@param data T
---@return T
function handle.copy(data)
  if type(data) ~= "table" then
    return data
  end
  local copy = {}
  for key, value in pairs(data) do
    copy[key] = handle.copy(value)
  end
  return copy
end

return handle
