-- Motion matching: a person goes where it is told, in whichever pieces of its clips fit best.
local check = require "anim.internal.check"
local handle = require "anim.internal.handle"
local sources = require "anim.internal.sources"

local support = select(2, ...) -- runtime/api/matcher.c

---@class MatcherOptions
---@field clips? SkeletonClip[] Clips, or the names or indexes of the skeleton's. Default its walks, runs and idles.
---@field mirror? boolean Whether each also serves with left for right. Default false.

---@class FollowOptions
---@field speed? number Metres a second, where the path is straight enough. Default the pace of the slower clips.

---Moves and poses one skeleton.
---@class Matcher
---@field skeleton Skeleton The one that it poses. Read-only.
---@field arrived boolean Whether it stands at the end of the path that it was last given. Read-only.
---@field clip string? The name of the clip that is playing; nil while it stands with no idle. Read-only.
local Matcher = {}

local DEFAULTS = { clips = false, mirror = false }
local FOLLOW_DEFAULTS = { speed = false }
local NOWHERE = vec3(0)
local GAITS = { "walk", "jog", "run", "sprint" }
local BETWEEN_GAITS = { "idle", "turn", "strafe", "start", "stop" }

local made = setmetatable({}, { __mode = "v" })

local getters = {}

function getters.skeleton(inside)
  return inside.skeleton
end

function getters.arrived(inside)
  return support.has_arrived(inside.core)
end

function getters.clip(inside)
  return support.clip_name(inside.core)
end

local wrap, unwrap = handle.class {
  name = "a matcher",
  methods = Matcher,
  getters = getters,
  setters = {},
  describe = function(inside)
    local playing = getters.clip(inside)
    return playing and ("matcher (%q)"):format(playing) or "matcher (standing)"
  end,
}

---Eases to a velocity and keeps it, from the next `update`. It ends any path.
---@param velocity Vec3Like In metres a second, in the world. Its height is ignored.
---@param facing? Vec3Like The direction to face, as far as the clips can while going that way. Default the way it goes.
function Matcher:steer(velocity, facing)
  local inside = unwrap(self)
  velocity, facing = check.vec3(velocity, "velocity"), facing == nil and NOWHERE or check.vec3(facing, "facing")
  check.call(support.steer, inside.core, inside.skeleton, velocity, facing)
end

---Goes from where it is along straight lines through the points, and stops on the last. It may be called at every step:
---a path that is the same as far as the point that it is heading for keeps its progress.
---@param points Vec3Like[] In the world. Their heights are ignored.
---@param options? FollowOptions
function Matcher:follow(points, options)
  local inside = unwrap(self)
  local speed = check.options(options, "follow", FOLLOW_DEFAULTS).speed
  if speed and check.number(speed, "speed") <= 0 then
    check.fail("speed must be above 0, not %s", speed)
  end
  check.call(support.follow, inside.core, inside.skeleton, points, speed or 0)
end

---Plays up to `engine.time`, and moves and poses the skeleton. Call it in `compute`.
function Matcher:update()
  local inside, now = unwrap(self), engine.time
  check.call(support.update, inside.core, inside.skeleton, engine.is_first_frame and 0 or now - inside.time)
  inside.time = now
  sources.note_pose(inside.source, now)
end

---All that changes as it plays, as plain data for the script's `get_frame_state`.
---@return table
function Matcher:get_frame_state()
  local inside = unwrap(self)
  return { time = inside.time, bytes = support.save(inside.core) }
end

---Goes on from what `get_frame_state` gave, on a matcher that was made with the same options.
---@param state table
function Matcher:set_frame_state(state)
  local inside = unwrap(self)
  if type(state) ~= "table" or type(state.bytes) ~= "string" then
    check.fail "the state must be one that a matcher's get_frame_state gave"
  end
  local time = check.number(state.time, "the state's time")
  check.call(support.restore, inside.core, state.bytes)
  inside.time = time
end

-- Whether a word of the name starts with one of the stems: "Running_A" and "slowRun" have "run", and "drunk" has not.
local function has_word(name, stems)
  local words = name:gsub("(%l)(%u)", "%1 %2"):lower()
  for _, stem in ipairs(stems) do
    if words:find("%f[%a]" .. stem) then
      return true
    end
  end
  return false
end

-- A game character's attacks, dodges and deaths travel too, and only their names tell them from its gaits.
local function default_clips(s)
  local chosen, has_gait = {}, false
  for _, own in ipairs(s.clips) do
    local is_gait = has_word(own.name, GAITS)
    if is_gait or has_word(own.name, BETWEEN_GAITS) then
      chosen[#chosen + 1] = own
    end
    has_gait = has_gait or is_gait
  end
  return has_gait and chosen or s.clips
end

---@class anim.matcher
local matcher = {}

---Makes a matcher for a person's skeleton, and stands the skeleton where it is. Call it in `reset`.
---@param s Skeleton
---@param options? MatcherOptions
---@return Matcher
function matcher.new(s, options)
  check.skeleton(s, "the first argument of matcher.new")
  local given = check.options(options, "matcher.new", DEFAULTS)
  local clips = given.clips or default_clips(s)
  if not given.clips and #clips == 0 then
    check.fail("matcher.new needs `clips`, since %q has none", s.name)
  end
  local core = check.call(support.new, s, clips, check.type(given.mirror, "boolean", "mirror"), made)
  check.call(support.update, core, s, 0)
  local inside = { skeleton = s, core = core, time = engine.time, source = { skeleton = s, core = core } }
  return sources.offer(wrap(inside), inside.source)
end

return check.strict(matcher, "anim.matcher")
