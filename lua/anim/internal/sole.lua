-- How the sole of a foot of anim.feet fits the ground, which is a function from x and z to a height. Each question is
-- about a foot that lies flat, with its ankle over (x, z) and its toes toward `forward`. Nothing here has a past.
local sole = {}

local abs, min, max = math.abs, math.min, math.max

-- Lengths are in lengths of the leg.
local FLATNESS, STEEPEST = 0.015, 1.2 -- of ground that takes a whole sole
local MARGINS = { 0.2, 0.12, 0.06, 0.02 } -- to keep from a riser, the best first
local EDGE = 0.25 -- the share of that margin to keep from a drop
local SEARCH_STEP, MOST_SEARCH_STEPS = 0.025, 64
local SEARCH_RANGE = 0.7 -- in lengths of the foot
local HALF_WIDTH = 0.05
local EDGE_HALVINGS = 4

---How far a foot may move along itself to fit.
function sole.range(leg)
  return SEARCH_RANGE * (leg.tip - leg.heel)
end

---The height and the slope along a foot whose mark is at (x, z), and whether it fits there.
function sole.fit(ground, leg, x, z, forward_x, forward_z, margin)
  local tolerance, middle = FLATNESS * leg.length, (leg.heel + leg.ball) / 2
  local heel = ground(x + forward_x * leg.heel, z + forward_z * leg.heel)
  local arch = ground(x + forward_x * middle, z + forward_z * middle)
  local ball = ground(x + forward_x * leg.ball, z + forward_z * leg.ball)
  local slope, bulge = (ball - heel) / (leg.ball - leg.heel), arch - (heel + ball) / 2
  if abs(bulge) > tolerance or abs(slope) > STEEPEST then
    return max(heel, arch, ball), 0, false
  end
  local height = heel - slope * leg.heel + max(bulge, 0) / 2
  if not margin then
    return height, slope, true
  end
  local back, front = leg.heel - margin * leg.length, leg.tip + margin * leg.length
  local fits = ground(x + forward_x * back, z + forward_z * back) < height + slope * back + 2 * tolerance
    and ground(x + forward_x * front, z + forward_z * front) < height + slope * front + 2 * tolerance
  if fits and margin > 0 then
    back, front = leg.heel - EDGE * margin * leg.length, leg.ball + EDGE * margin * leg.length
    fits = ground(x + forward_x * back, z + forward_z * back) > height + slope * back - 2 * tolerance
      and ground(x + forward_x * front, z + forward_z * front) > height + slope * front - 2 * tolerance
  end
  return height, slope, fits
end

---The plane under a foot, as its height and its slopes along X and Z. Beside an edge, the flatter side counts.
function sole.plane(ground, leg, x, z, forward_x, forward_z)
  local height, along = sole.fit(ground, leg, x, z, forward_x, forward_z)
  local reach = HALF_WIDTH * leg.length
  local left = (ground(x + forward_z * reach, z - forward_x * reach) - height) / reach
  local right = (height - ground(x - forward_z * reach, z + forward_x * reach)) / reach
  local across = abs(left - right) < 0.5 and (left + right) / 2 or abs(left) < abs(right) and left or right
  across = abs(across) > STEEPEST and 0 or across
  return height, along * forward_x + across * forward_z, along * forward_z - across * forward_x
end

-- A search goes outward along the foot, to either side in turn.
local function try_count(leg, step)
  return 2 * min(math.ceil(sole.range(leg) / step), MOST_SEARCH_STEPS) + 1
end

local function try_offset(try, step)
  return try // 2 * (try % 2 == 0 and -step or step)
end

-- The nearest place to (x, z) where a foot that is too long for the treads has its arch on one, and no end in a riser.
local function perch(ground, leg, x, z, forward_x, forward_z)
  local step, tolerance = SEARCH_STEP * leg.length, FLATNESS * leg.length
  for try = 1, try_count(leg, step) do
    local along = try_offset(try, step)
    local back, middle, front = along + leg.heel - step, along + (leg.heel + leg.ball) / 2, along + leg.tip + step
    local top = ground(x + forward_x * middle, z + forward_z * middle) + tolerance
    if
      ground(x + forward_x * back, z + forward_z * back) < top
      and ground(x + forward_x * front, z + forward_z * front) < top
    then
      return x + forward_x * along, z + forward_z * along, false
    end
  end
  return x, z, false
end

---The nearest place to (x, z) where the sole fits, and whether that took a search.
function sole.place(ground, leg, x, z, forward_x, forward_z)
  for _, margin in ipairs(MARGINS) do
    local step = min(SEARCH_STEP, margin / 2) * leg.length
    for try = 1, try_count(leg, step) do
      local along = try_offset(try, step)
      if
        select(3, sole.fit(ground, leg, x + forward_x * along, z + forward_z * along, forward_x, forward_z, margin))
      then
        return x + forward_x * along, z + forward_z * along, try > 1 or margin < MARGINS[1]
      end
    end
  end
  return perch(ground, leg, x, z, forward_x, forward_z)
end

---The least height at which the sole clears the ground where it is, and the edge of a step that it may be passing over.
function sole.clearance(ground, leg, mark, x, z, rise, forward_x, forward_z)
  local back, front = leg.heel, leg.tip
  local heel = ground(x + forward_x * back, z + forward_z * back) - rise * back
  local tip = ground(x + forward_x * front, z + forward_z * front) - rise * front
  local least = max(heel - mark.heel_lift, tip - mark.lift / 2)
  if heel > tip + FLATNESS * leg.length and mark.heel_lift > mark.ball_lift then
    for _ = 1, EDGE_HALVINGS do
      local middle = (back + front) / 2
      if ground(x + forward_x * middle, z + forward_z * middle) - rise * middle > (heel + tip) / 2 then
        back = middle
      else
        front = middle
      end
    end
    local share = min((front - leg.heel) / (leg.ball - leg.heel), 1)
    least = max(least, heel - mark.heel_lift - (mark.ball_lift - mark.heel_lift) * share)
  end
  return least
end

return sole
