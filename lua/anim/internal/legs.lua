-- Finds the legs of a skeleton for anim.feet, and measures them as they rest, in the world's metres. A foot is three
-- points along its sole, from below the ankle: the heel and the ball, which it rolls about, and the tip.
local check = require "anim.internal.check"
local inertia = require "anim.internal.inertia"

local UP, LEVEL = vec3(0, 1, 0), vec3(1, 0, 1)
local SOLE_THICKNESS, LONGEST_FOOT = 0.01, 0.6 -- in lengths of the leg
local KNEE_ROOM = 0.03 -- likewise, that a leg stays longer than it could fold
local HEEL_GUESS, BALL_GUESS, TOES_GUESS = -0.07, 0.15, 0.08 -- likewise, for what the rig does not show

local CONTROLS = { "IK", "%f[%a]ik%f[%A]", "[Cc]trl", "[Cc]ontrol", "C[ON]*TRO?L", "[Tt]arget" } -- in names

local legs = {}

local function index_of(s, bone)
  check.call(s.joint, s, bone)
  return type(bone) == "string" and s:find(bone) or bone
end

local function is_below(s, bone, ancestor)
  repeat
    bone = s:parent(bone)
  until not bone or bone == ancestor
  return bone ~= nil
end

local function named_like_feet(s)
  local found = {}
  for bone, name in ipairs(s:bones()) do
    local knee = s:parent(bone)
    local is_foot = (name:lower():find "foot" or name:lower():find "ankle") and knee and s:parent(knee)
    for _, pattern in ipairs(CONTROLS) do
      is_foot = is_foot and not name:find(pattern)
    end
    for _, earlier in ipairs(found) do
      is_foot = is_foot and not is_below(s, bone, earlier)
    end
    found[#found + 1] = is_foot and bone or nil
  end
  return found
end

local function read_leg(s, given)
  given = type(given) == "table" and given or { foot = given }
  local leg = check.options(given, "a leg", { foot = false, knee = false, hip = false, heel = false, ball = false })
  leg.foot = index_of(s, leg.foot or check.fail "a leg needs `foot`")
  leg.name, leg.parent = s:bones()[leg.foot], s:parent(leg.foot)
  leg.knee = leg.knee and index_of(s, leg.knee) or leg.parent
  leg.hip = leg.hip and index_of(s, leg.hip) or leg.knee and s:parent(leg.knee)
  if not (leg.hip and is_below(s, leg.foot, leg.knee) and is_below(s, leg.knee, leg.hip)) then
    check.fail("the foot %q must be below a knee, and that below a hip", leg.name)
  end
  check.number(leg.heel or 0, "heel")
  check.number(leg.ball or 0, "ball")
  leg.limb = { middle = leg.knee, tip = leg.foot }
  return leg
end

local function toe_of(s, leg)
  for bone = leg.foot + 1, #s do
    local reach = s:parent(bone) == leg.foot and (s:joint(bone) - leg.ankle) * LEVEL
    if reach and reach:length() > -HEEL_GUESS * leg.length then
      return s:joint(bone)
    end
  end
end

-- The vertices that are lower than a leg's ankle, and nearer to it than to any other.
local function shoe_of(leg, all, vertices)
  local shoe = {}
  for _, vertex in ipairs(vertices) do
    local distance = vertex.y < leg.ankle.y and vertex:distance(leg.ankle)
    local is_ours = distance and distance < LONGEST_FOOT * leg.length
    for _, other in ipairs(is_ours and all or {}) do
      is_ours = is_ours and vertex:distance(other.ankle) >= distance
    end
    shoe[#shoe + 1] = is_ours and vertex or nil
  end
  return shoe
end

local function measure_sole(leg, shoe, forward)
  local lowest, back, front = math.huge, math.huge, -math.huge
  for _, vertex in ipairs(shoe) do
    lowest = math.min(lowest, vertex.y)
  end
  for _, vertex in ipairs(shoe) do
    local along = (vertex - leg.ankle):dot(forward)
    back = vertex.y < lowest + SOLE_THICKNESS * leg.length and math.min(back, along) or back
    front = math.max(front, along)
  end
  if front - back > -HEEL_GUESS * leg.length then
    return lowest, back, front
  end
end

local function measure_foot(s, leg, shoe)
  local toe, facing = toe_of(s, leg), s.rotation * vec3(0, 0, 1) * LEVEL
  local forward = (toe and (toe - leg.ankle) * LEVEL or facing:length() > 0.5 and facing or vec3(0, 0, 1)):normalized()
  local sole, back, front = measure_sole(leg, shoe, forward)
  sole = sole or math.min(s.position.y, leg.ankle.y, toe and toe.y or math.huge)
  leg.heel = leg.heel and -leg.heel or back or HEEL_GUESS * leg.length
  leg.ball = leg.ball or toe and (toe - leg.ankle):dot(forward) or front or BALL_GUESS * leg.length
  leg.tip = math.max(front or leg.ball + TOES_GUESS * leg.length, leg.ball)
  if leg.ball <= leg.heel then
    check.fail("the ball of %q must be ahead of its heel", leg.name)
  end
  leg.ball_height = toe and toe.y - sole or 0
  local to_bone, depth = s:orientation(leg.foot):inverse(), leg.ankle.y - sole
  leg.to_heel = { (to_bone * (forward * leg.heel - UP * depth)):unpack() }
  leg.to_ball = { (to_bone * (forward * leg.ball + UP * (leg.ball_height - depth))):unpack() }
  leg.across = { (to_bone * UP:cross(forward)):unpack() }
end

local function measure(s, all)
  local vertices = {}
  for index = 1, #s.meshes do
    local more = s:vertices(index)
    table.move(more, 1, #more, #vertices + 1, vertices)
  end
  for _, leg in ipairs(all) do
    leg.ankle = s:joint(leg.foot)
    local thigh, shin = s:joint(leg.hip):distance(s:joint(leg.knee)), s:joint(leg.knee):distance(leg.ankle)
    leg.length, leg.folded = thigh + shin, math.abs(thigh - shin) + KNEE_ROOM * (thigh + shin)
    if leg.length == 0 then
      check.fail("the leg of %q has no length", leg.name)
    end
  end
  for _, leg in ipairs(all) do
    measure_foot(s, leg, shoe_of(leg, all, vertices))
  end
end

local function measure_at_rest(s, all)
  local pose = inertia.capture(s)
  s:rest()
  local measured, problem = pcall(measure, s, all)
  for bone, was in ipairs(pose) do
    s:set(bone, { position = was[1], rotation = was[2], scale = was[3] })
  end
  for index, weight in ipairs(pose.morphs) do
    s:morph(index, weight)
  end
  if not measured then
    check.pass_on(problem)
  end
end

local function carries_all(s, bone, all)
  for _, leg in ipairs(all) do
    if bone ~= leg.hip and not is_below(s, leg.hip, bone) then
      return false
    end
  end
  return true
end

---@param s Skeleton
---@param given (Bone|FeetLeg)[]|false
---@param hips Bone|false
---@return table[] legs
---@return integer hips
function legs.find(s, given, hips)
  local all = {}
  for i, leg in ipairs(given and check.type(given, "table", "legs") or named_like_feet(s)) do
    all[i] = read_leg(s, leg)
  end
  if #all == 0 then
    check.fail("no feet of %q were found; list their bones in `legs`", s.name)
  end
  local bone = hips and index_of(s, hips) or s:parent(all[1].hip) or all[1].hip
  while not carries_all(s, bone, all) do
    bone = not hips and s:parent(bone) or check.fail("the hips of %q must be a bone above all its legs", s.name)
  end
  measure_at_rest(s, all)
  return all, bone --[[@as integer]]
end

return legs
