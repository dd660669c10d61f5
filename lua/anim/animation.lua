-- A base class for animations. The engine takes any table with the right methods; this one adds inheritance,
-- instances with options, and resuming for whatever is kept in `self.state`.
local check = require "anim.internal.check"

---@class Animation
---@field defaults table<string, any> the options that `new` takes, with their defaults
---@field state table plain data that changes as it runs, and that a resumed bake gets back
local Animation = { defaults = {} }
Animation.__index = Animation

function Animation.__tostring(self)
  return rawget(self, "__index") and "animation class" or "animation"
end

---A subclass. Its instances take the options of this class, and these.
---@param defaults? table<string, any> write `false` for an option that has no default
---@return any class
function Animation:extend(defaults)
  local class = { defaults = {}, __tostring = self.__tostring }
  for _, source in ipairs { self.defaults, check.type(defaults or {}, "table", "the defaults") } do
    for name, value in pairs(source) do
      class.defaults[name] = value
    end
  end
  class.__index = class
  return setmetatable(class, self)
end

---An instance, with its options as fields. Return it from the script, or give it to `engine.add`.
---@param options? table<string, any>
---@return any animation
function Animation:new(options)
  local animation = check.options(options, "new", self.defaults)
  animation.state = {}
  return setmetatable(animation, self)
end

---Runs on the first frame, to make objects and to set `self.state` afresh.
function Animation:reset()
  self.state = {}
end

---@return table
function Animation:get_frame_state()
  return self.state
end

---@param state table
function Animation:set_frame_state(state)
  self.state = state
end

return Animation
