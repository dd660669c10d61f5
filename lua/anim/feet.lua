-- Plants a character's feet on uneven ground, and carries its hips where the legs reach.
local check = require "anim.internal.check"
local handle = require "anim.internal.handle"
local legs = require "anim.internal.legs"
local sources = require "anim.internal.sources"

local support = select(2, ...) -- runtime/api/feet.c

---@class FeetLeg
---@field foot Bone The bone whose joint is the ankle.
---@field knee? Bone Default a person's lower leg, or the parent of `foot`.
---@field hip? Bone Default a person's upper leg, or the parent of `knee`.
---@field heel? number Metres from the ankle back to the end of the sole. Default measured from the mesh.
---@field ball? number Metres from the ankle forward to where the foot rolls off. Default its toe joint, or its tip.

---@class FeetOptions
---@field ground? (fun(x: number, z: number): number?)|function The height of the ground. Default `world.raycast`.
---@field legs? (Bone|FeetLeg)[] Default the bones with "foot" or "ankle" in their names.
---@field hips? Bone The bone that sinks. Default the lowest one above all the legs.
---@field contact? number Metres above the clip's floor within which a foot may bear weight. Default 1.2% of its leg.
---@field follow? boolean Whether it sets the height of the skeleton's `position` from the ground. Default true.
---@field weight? number How much of its work shows, from 0 to 1. Default 1.
---@field motion? Player|table The player or matcher that says where the feet will land. Default the one that posed it.
---@field stride? "clip"|"fit" With "fit", steps are shortened to take stairs a tread at a time. Default "clip".

---Keeps the feet of one skeleton on the ground.
---@class Feet
---@field skeleton Skeleton The one that it poses. Read-only.
---@field follow boolean Whether it sets the height of the skeleton's `position` from the ground.
---@field weight number How much of its work on the legs and hips shows, from 0 to 1.
local Feet = {}

local DEFAULTS = { ground = false, legs = false, hips = false, contact = false, follow = true, weight = 1 }
DEFAULTS.motion, DEFAULTS.stride = false, "clip"

local getters, setters = {}, {}

function getters.skeleton(self)
  return self.skeleton
end

function getters.follow(self)
  return self.follow
end

function setters.follow(self, follow)
  self.follow = check.type(follow, "boolean", "follow")
end

function getters.weight(self)
  return self.weight
end

function setters.weight(self, weight)
  self.weight = check.number(weight, "weight", 0, 1)
end

local wrap, unwrap = handle.class {
  name = "a set of feet",
  methods = Feet,
  getters = getters,
  setters = setters,
  describe = function(self)
    return ("feet (%d legs)"):format(#self.legs)
  end,
}

local function checked_ground(height_at)
  return function(x, z)
    local height = height_at(x, z)
    return height ~= nil and check.number(height, "the height of the ground") or nil
  end
end

---Fits the pose to the ground. Call it in `compute`, after the clips have set the whole pose and moved the skeleton.
function Feet:update()
  local inside = unwrap(self)
  local source = inside.motion or sources.posing(inside.skeleton)
  inside.old_feet = nil
  support.update(inside.core, inside.skeleton, source and source.core, inside.ground, inside.follow, inside.weight)
end

---Whether a foot bore weight at the last update, and so is locked in place.
---@param foot Bone
---@return boolean
function Feet:is_planted(foot)
  local inside, names = unwrap(self), {}
  for i, leg in ipairs(inside.legs) do
    if foot == leg.name or foot == leg.foot then
      local old = inside.old_feet and inside.old_feet[i]
      return support.is_planted(inside.core, i) or type(old) == "table" and old.planted == true
    end
    names[leg.name] = true
  end
  return check.fail("%q is not one of the feet%s", tostring(foot), check.suggestion(foot, names)) --[[@as boolean]]
end

---Forgets where the feet were, so that the next update places them afresh. Call it after teleporting the skeleton.
function Feet:release()
  local inside = unwrap(self)
  inside.old_feet = nil
  support.release(inside.core)
end

---All that changes as it runs, as plain data for the script's `get_frame_state`.
---@return table
function Feet:get_frame_state()
  local inside = unwrap(self)
  return { follow = inside.follow, weight = inside.weight, bytes = support.save(inside.core) }
end

---Goes on from what `get_frame_state` gave, on feet that were made with the same options.
---@param state table
function Feet:set_frame_state(state)
  local inside = unwrap(self)
  if type(state) == "table" and type(state.bytes) == "string" then
    support.restore(inside.core, state.bytes)
    inside.old_feet = nil
  elseif type(state) == "table" and state.legs == #inside.legs then
    -- One of 0.1.0, as from a bake's frame data. It says which feet are planted, and the next update starts afresh.
    support.release(inside.core)
    inside.old_feet = type(state.feet) == "table" and handle.copy(state.feet) or nil
  else
    check.fail "the state must be one that get_frame_state gave for the same feet"
  end
  setters.follow(inside, state.follow)
  setters.weight(inside, state.weight)
end

---@class anim.feet
local feet = {}

---Measures a skeleton's legs, at its present scale. Call it in `reset`.
---@param s Skeleton
---@param options? FeetOptions
---@return Feet
function feet.new(s, options)
  check.skeleton(s, "the first argument of feet.new")
  local given = check.options(options, "feet.new", DEFAULTS)
  local self = { skeleton = s }
  local height_at = given.ground ~= world.raycast and given.ground and check.type(given.ground, "function", "ground")
  self.ground = height_at and checked_ground(height_at)
  self.motion = given.motion and (sources.of(given.motion) or check.fail "motion must be a player or a matcher")
  if self.motion and self.motion.skeleton ~= s then
    check.fail("motion poses %q, and these are the feet of %q", self.motion.skeleton.name, s.name)
  end
  setters.follow(self, given.follow)
  setters.weight(self, given.weight)
  local found, hips = legs.find(s, given.legs, given.hips)
  local fits = given.stride == "fit"
  if given.stride ~= "clip" and not fits then
    check.fail('stride must be "clip" or "fit", not %q', tostring(given.stride))
  elseif fits and #found ~= 2 then
    check.fail('stride = "fit" needs two legs, and %q has %d', s.name, #found)
  end
  for _, leg in ipairs(found) do
    leg.contact = given.contact and check.number(given.contact, "contact", 0)
  end
  self.legs, self.core = found, support.new(s, found, hips, fits)
  return wrap(self)
end

return check.strict(feet, "anim.feet")
