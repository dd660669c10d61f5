-- How anim.feet finds the player or the matcher that says what a skeleton is about to do.
local sources = {}

---@class MotionSource
---@field skeleton Skeleton
---@field core userdata Its mixer or its matcher, of the runtime.
---@field time? number The `engine.time` at which it last posed the skeleton.

local by_object, by_skeleton = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })

---Lets an object be the `motion` of feet.
---@generic T
---@param object T
---@param source MotionSource
---@return T object
function sources.offer(object, source)
  by_object[object] = source
  return object
end

---Notes that a source has just posed its skeleton.
---@param source MotionSource
---@param now number
function sources.note_pose(source, now)
  by_skeleton[source.skeleton], source.time = source, now
end

---@return MotionSource?
function sources.of(object)
  return by_object[object]
end

---The source that has posed a skeleton at this `engine.time`, if any.
---@param s Skeleton
---@return MotionSource?
function sources.posing(s)
  local source = by_skeleton[s]
  return source and source.time == engine.time and source or nil
end

return sources
