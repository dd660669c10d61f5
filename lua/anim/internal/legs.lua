-- Finds the legs and the hips of a skeleton for anim.feet, from its names and the options.
local check = require "anim.internal.check"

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

-- A person's knee and hip are known by their roles, whatever twist bones lie between.
local function human_joints(s, roles, foot)
  for _, side in ipairs { "left_", "right_" } do
    if roles[side .. "foot"] == foot and is_below(s, s:find(foot), s:find(roles[side .. "lower_leg"])) then
      return s:find(roles[side .. "lower_leg"]), s:find(roles[side .. "upper_leg"])
    end
  end
end

local function read_leg(s, roles, given)
  given = type(given) == "table" and given or { foot = given }
  local leg = check.options(given, "a leg", { foot = false, knee = false, hip = false, heel = false, ball = false })
  leg.foot = index_of(s, leg.foot or check.fail "a leg needs `foot`")
  leg.name, leg.parent = s:bones()[leg.foot], s:parent(leg.foot)
  local knee, hip = human_joints(s, roles, leg.name)
  leg.knee = leg.knee and index_of(s, leg.knee) or knee or leg.parent
  leg.hip = leg.hip and index_of(s, leg.hip) or leg.knee == knee and hip or leg.knee and s:parent(leg.knee)
  if not (leg.hip and is_below(s, leg.foot, leg.knee) and is_below(s, leg.knee, leg.hip)) then
    check.fail("the foot %q must be below a knee, and that below a hip", leg.name)
  end
  check.number(leg.heel or 0, "heel")
  check.number(leg.ball or 0, "ball")
  return leg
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
  local all, roles = {}, s:human_bones() or {}
  for i, leg in ipairs(given and check.type(given, "table", "legs") or named_like_feet(s)) do
    all[i] = read_leg(s, roles, leg)
  end
  if #all == 0 then
    check.fail("no feet of %q were found; list their bones in `legs`", s.name)
  end
  local bone = hips and index_of(s, hips) or s:parent(all[1].hip) or all[1].hip
  while not carries_all(s, bone, all) do
    bone = not hips and s:parent(bone) or check.fail("the hips of %q must be a bone above all its legs", s.name)
  end
  return all, bone --[[@as integer]]
end

return legs
