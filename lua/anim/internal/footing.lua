-- Where each foot of anim.feet meets the ground. A clip's foot is described by its mark: the place and heading that it
-- would have if it rolled flat and sank to the clip's floor. The mark stands still through a whole stance, from heel
-- to toe. A foot's state carries the mark onto the real ground: `shift` moves it, `twist` turns it, and `height` and
-- `slope` are the plane that it stands on. In the air, these steer toward the place where it seems about to land.
local footing = {}

local abs, min, max, sqrt = math.abs, math.min, math.max, math.sqrt

-- Lengths are in lengths of the leg, and speeds in those a second.
local RESTING_SPEED = 0.35 -- a foot slower than this, and SLIP of the body's speed, may be bearing weight
local SLIP = 0.5
local RISING_SPEED = 0.04 -- a foot that moves and rises faster than this is leaving
local TOUCHING = 0.1 -- of the contact height
local HYSTERESIS = 1.3
local MOST_SLIP = 0.15 -- shifted by more than this and the search's range, a planted foot lets go
local MOST_TWIST = 0.8 -- radians, past which it pivots
local WIDEST = 0.75 -- a foot whose shift takes it further than this from under its hip lets go
local FORESIGHT, MOMENT = 0.2, 0.05 -- seconds; a foot that will stop by itself in a moment is left to
local SMOOTHING = 0.025 -- seconds; over less, a foot's slowing is only that of the clip's keys
local LEAST_BRAKING, USUAL_BRAKING = 0.35, 0.6 -- how far a foot goes on, over how far even slowing would take it
local FLATNESS, STEEPEST = 0.015, 1.2 -- of ground that takes a whole sole
local MARGINS = { 0.2, 0.12, 0.06, 0.02 } -- to keep from a riser, the best first
local EDGE = 0.25 -- the share of that margin to keep from a drop
local SEARCH_STEP, MOST_SEARCH_STEPS = 0.025, 64
local SEARCH_RANGE = 0.7 -- in lengths of the foot
local EARLY = 0.02 -- how far before its landing a foot should be lined up for it
local APPROACH = 1 -- the steepest way down to a landing; a heel grazes an edge rather than land late
local SHORTEST_STRIDE = 0.3 -- less is a shuffle, which says nothing of the next
local HALF_WIDTH = 0.05
local CLIMB_SAMPLES = 4
local SLOWEST_CORRECTION, CORRECTION = 1.2, 0.8 -- the speed of a change: this, and this share of the foot's own

local function clamp(value, limit)
  return max(-limit, min(value, limit))
end

local function search_range(leg)
  return SEARCH_RANGE * (leg.tip - leg.heel)
end

local function most_shift(leg)
  return search_range(leg) + MOST_SLIP * leg.length
end

local function wrapped(angle)
  return (angle + math.pi) % (2 * math.pi) - math.pi
end

-- The height and the slope along a foot whose mark is at (x, z), and whether it fits there.
local function sole_at(ground, leg, x, z, forward_x, forward_z, margin)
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

-- The plane under a foot, as its height and its slopes along X and Z. Beside an edge, the flatter side counts.
local function plane_at(ground, leg, x, z, forward_x, forward_z)
  local height, along = sole_at(ground, leg, x, z, forward_x, forward_z)
  local reach = HALF_WIDTH * leg.length
  local left = (ground(x + forward_z * reach, z - forward_x * reach) - height) / reach
  local right = (height - ground(x - forward_z * reach, z + forward_x * reach)) / reach
  local across = abs(left - right) < 0.5 and (left + right) / 2 or abs(left) < abs(right) and left or right
  across = abs(across) > STEEPEST and 0 or across
  return height, along * forward_x + across * forward_z, along * forward_z - across * forward_x
end

-- The nearest place to (x, z) where the sole fits, and whether that took a search. A foot keeps to a place that it has
-- found while that stays near.
local function foothold(ground, leg, foot, x, z, forward_x, forward_z)
  if foot.has_hold then
    local along = (foot.hold_x - x) * forward_x + (foot.hold_z - z) * forward_z
    local kept_x, kept_z = x + forward_x * along, z + forward_z * along
    local is_near = abs(along) <= most_shift(leg)
    if is_near and select(3, sole_at(ground, leg, kept_x, kept_z, forward_x, forward_z)) then
      return kept_x, kept_z, true
    end
  end
  for _, margin in ipairs(MARGINS) do
    local step = min(SEARCH_STEP, margin / 2) * leg.length
    for try = 1, 2 * min(math.ceil(search_range(leg) / step), MOST_SEARCH_STEPS) + 1 do
      local along = try // 2 * (try % 2 == 0 and -step or step)
      if
        select(3, sole_at(ground, leg, x + forward_x * along, z + forward_z * along, forward_x, forward_z, margin))
      then
        return x + forward_x * along, z + forward_z * along, try > 1 or margin < MARGINS[1]
      end
    end
  end
  return x, z, false
end

local function plant(foot, mark)
  foot.planted, foot.has_hold = true, false
  foot.anchor_x, foot.anchor_z = mark.x + foot.shift_x, mark.z + foot.shift_z
  foot.anchor_heading = mark.heading + foot.twist
end

local function stand(ground, leg, foot, mark, most)
  foot.shift_x, foot.shift_z = foot.anchor_x - mark.x, foot.anchor_z - mark.z
  foot.twist = clamp(wrapped(foot.anchor_heading - mark.heading), MOST_TWIST)
  plant(foot, mark)
  local forward_x, forward_z = math.sin(foot.anchor_heading), math.cos(foot.anchor_heading)
  local height, slope_x, slope_z = plane_at(ground, leg, foot.anchor_x, foot.anchor_z, forward_x, forward_z)
  local most_tilt = most / (leg.ball - leg.heel)
  foot.height, foot.sink = foot.height + clamp(height - foot.height, most), mark.lift
  foot.slope_x = foot.slope_x + clamp(slope_x - foot.slope_x, most_tilt)
  foot.slope_z = foot.slope_z + clamp(slope_z - foot.slope_z, most_tilt)
end

-- The least height at which a foot clears what is under it, and is on course to clear what lies before its landing.
local function clearance(ground, leg, foot, mark, moved, ahead, forward_x, forward_z)
  local x, z, rise = mark.x + foot.shift_x, mark.z + foot.shift_z, foot.slope_x * forward_x + foot.slope_z * forward_z
  local least = ground(x + forward_x * leg.heel, z + forward_z * leg.heel) - rise * leg.heel - mark.heel_lift
  x, z = x + forward_x * leg.tip, z + forward_z * leg.tip
  local beneath, spacing = rise * leg.tip + mark.lift / 2, ahead / CLIMB_SAMPLES
  least = max(least, ground(x, z) - beneath)
  for i = 1, moved > 0 and CLIMB_SAMPLES or 0 do
    local needed = ground(x + foot.way_x * spacing * i, z + foot.way_z * spacing * i) - beneath
    least = max(least, foot.height + (needed - foot.height) * moved / (moved + spacing * (i - 0.5)))
  end
  return least
end

local function stride_so_far(foot, mark)
  return sqrt((mark.x - foot.left_x) ^ 2 + (mark.z - foot.left_z) ^ 2)
end

-- How far a foot has still to go: the rest of a stride like its last, so far as that agrees with how it is slowing.
local function distance_to_land(foot, mark, speed, slowing)
  local braking = slowing > 0 and speed * speed / (2 * slowing) or math.huge
  local foreseen = min(braking, speed * FORESIGHT)
  if not foot.stride then
    return USUAL_BRAKING * foreseen
  end
  return max(LEAST_BRAKING * foreseen, min(foot.stride - stride_so_far(foot, mark), braking))
end

local function swing(ground, leg, foot, mark, seconds, speed, remaining, most)
  local moved, forward_x, forward_z = speed * seconds, math.sin(mark.heading), math.cos(mark.heading)
  local is_moving = speed > RESTING_SPEED * leg.length
  local spare = max(remaining - EARLY * leg.length, 0)
  local share = is_moving and moved / (moved + spare) or seconds / (seconds + FORESIGHT / 2)
  local x, z = mark.x + foot.way_x * remaining, mark.z + foot.way_z * remaining
  foot.hold_x, foot.hold_z, foot.has_hold = foothold(ground, leg, foot, x, z, forward_x, forward_z)
  local height, slope_x, slope_z = plane_at(ground, leg, foot.hold_x, foot.hold_z, forward_x, forward_z)
  foot.shift_x = foot.shift_x + clamp((foot.hold_x - x - foot.shift_x) * share, most)
  foot.shift_z = foot.shift_z + clamp((foot.hold_z - z - foot.shift_z) * share, most)
  foot.slope_x = foot.slope_x + (slope_x - foot.slope_x) * share
  foot.slope_z = foot.slope_z + (slope_z - foot.slope_z) * share
  foot.twist, foot.sink = foot.twist * (1 - share), min(foot.sink * (1 - share), mark.lift)
  local to_go = (foot.hold_x - mark.x - foot.shift_x) * foot.way_x + (foot.hold_z - mark.z - foot.shift_z) * foot.way_z
  local least = clearance(ground, leg, foot, mark, moved, max(0, min(to_go, speed * FORESIGHT)), forward_x, forward_z)
  least = is_moving and min(least, height + APPROACH * spare) or least
  local steep = abs(foot.slope_x * foot.way_x + foot.slope_z * foot.way_z) * moved
  foot.height = foot.height + clamp(max((height - foot.height) * share, least - foot.height), most + steep)
end

---The state of a foot that has no past.
---@param ground fun(x: number, z: number): number
---@param contact number the lift below which a foot may bear weight
function footing.start(ground, leg, mark, contact)
  local foot = { x = mark.x, z = mark.z, speed = 0, slowing = 0, way_x = 0, way_z = 0, twist = 0, planted = false }
  local forward_x, forward_z = math.sin(mark.heading), math.cos(mark.heading)
  local x, z = foothold(ground, leg, foot, mark.x, mark.z, forward_x, forward_z)
  foot.lift, foot.stride, foot.left_x, foot.left_z = mark.lift, false, false, false
  foot.shift_x, foot.shift_z, foot.sink = x - mark.x, z - mark.z, min(mark.lift, 0)
  foot.height, foot.slope_x, foot.slope_z = plane_at(ground, leg, x, z, forward_x, forward_z)
  if mark.lift < contact then
    plant(foot, mark)
    foot.sink = mark.lift
  end
  return foot
end

-- A foot that comes down across an edge, or at another height, goes on to its foothold before it bears weight.
local function can_land(ground, leg, foot, mark, most)
  local x, z = mark.x + foot.shift_x, mark.z + foot.shift_z
  local height, _, fits = sole_at(ground, leg, x, z, math.sin(mark.heading), math.cos(mark.heading), 0)
  return (fits or not foot.has_hold) and abs(height - foot.height) <= most
end

local function land(leg, foot, mark)
  local stride = foot.left_x and stride_so_far(foot, mark) or 0
  foot.stride = stride > SHORTEST_STRIDE * leg.length and stride or foot.stride
  plant(foot, mark)
end

---Guesses the first stride of one of two feet: as far past the other as it starts behind.
function footing.guess_stride(leg, foot, other)
  if not (foot.stride or foot.planted) and foot.left_x and other.planted then
    local stride = 2 * ((other.x - foot.left_x) * foot.way_x + (other.z - foot.left_z) * foot.way_z)
    foot.stride = stride > SHORTEST_STRIDE * leg.length and stride
  end
end

local function is_overstretched(leg, foot, mark)
  local x, z = mark.ankle_x - mark.hip_x, mark.ankle_z - mark.hip_z
  local animated = sqrt((mark.x + x) ^ 2 + (mark.z + z) ^ 2)
  local locked = sqrt((foot.anchor_x + x) ^ 2 + (foot.anchor_z + z) ^ 2)
  local shift = sqrt((foot.anchor_x - mark.x) ^ 2 + (foot.anchor_z - mark.z) ^ 2)
  return shift > most_shift(leg) or locked > max(WIDEST * leg.length, animated + MOST_SLIP * leg.length)
end

---Takes a foot's state on by some seconds, to a new mark.
function footing.advance(ground, leg, foot, mark, contact, seconds, body_speed)
  local x, z = mark.x - foot.x, mark.z - foot.z
  local moved = sqrt(x * x + z * z)
  if moved > 0 then
    foot.way_x, foot.way_z = x / moved, z / moved
  end
  local speed, slack, resting = moved / seconds, foot.planted and HYSTERESIS or 1, RESTING_SPEED * leg.length
  local slowing = foot.slowing + (foot.speed - speed - foot.slowing * seconds) / max(seconds, SMOOTHING)
  local speed_now = max(speed - max(slowing, 0) * seconds / 2, 0) -- `speed` is half a step old
  local is_leaving = speed > resting and mark.lift - max(foot.lift, 0) > RISING_SPEED * leg.length * seconds
  local is_arriving = not foot.planted
    and speed_now > resting
    and speed_now < slowing * MOMENT
    and mark.lift > contact * TOUCHING
  local most = (SLOWEST_CORRECTION * leg.length + CORRECTION * max(speed, foot.speed)) * seconds
  local is_down = mark.lift < contact * slack and speed_now < (resting + SLIP * body_speed) * slack
  local is_torn_away = foot.planted and is_overstretched(leg, foot, mark)
  foot.is_spent = is_torn_away or foot.is_spent and mark.lift < contact and body_speed > resting
  local bears = is_down and not (is_leaving or is_arriving or foot.is_spent)
  if bears and (foot.planted or can_land(ground, leg, foot, mark, most)) then
    if not foot.planted then
      land(leg, foot, mark)
    end
    stand(ground, leg, foot, mark, most)
  else
    if foot.planted then
      foot.planted, foot.left_x, foot.left_z = false, foot.x, foot.z
    end
    swing(ground, leg, foot, mark, seconds, speed, distance_to_land(foot, mark, speed_now, slowing), most)
  end
  foot.x, foot.z, foot.lift, foot.speed, foot.slowing = mark.x, mark.z, mark.lift, speed, slowing
end

return footing
