-- Where each foot of anim.feet meets the ground. A clip's foot is described by its mark: the place and heading that it
-- would have if it rolled flat and sank to the clip's floor. The mark stands still through a whole stance, from heel
-- to toe. A foot's state carries the mark onto the real ground: `shift` moves it, `twist` turns it, and `height` and
-- `slope` are the plane that it stands on. In the air, these steer toward the place where it seems about to land.
-- Its `holds` are where it last stood and where it will next, by which the hips are carried. `body` is the `speed` and
-- the `way` of the whole skeleton.
local sole = require "anim.internal.sole"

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
local SETTING_OUT = 0.4 -- the share of a stride in which slowing says nothing of its end
local ALONG = 0.7 -- the cosine within which a foot goes the body's way
local LONGEST_SWING = 1.5 -- seconds, after which the place that a foot left is forgotten
local LOYALTY = 0.025 -- how far past the search's range a foot keeps to its foothold
local COMMITTED = 0.3 -- this near its landing, it keeps to it by MOST_SLIP
local EARLY = 0.02 -- how far before its landing a foot should be lined up for it
local APPROACH = 1 -- the steepest way down to a landing; a heel grazes an edge rather than land late
local SHORTEST_STRIDE = 0.3 -- less is a shuffle, which says nothing of the next
local STEADY = 0.05 -- two strides that differ by less foretell the next better than its speed does
local USUAL_STRIDE = 1.35 -- over the root of the speed
local USUAL_LEAD, USUAL_TRAIL = 0.33, -0.45 -- how far an ankle is ahead of its hip as it lands and as it leaves
local GENTLE, BIAS = 0.1, 0.5 -- a foot lands this far uphill for each unit of grade past a gentle one
local LEAST_BIAS, MOST_BIAS = -0.15, 0.2
local LOWEST_STEP = 0.04 -- less is the curve of a hill
local CLIMB_SAMPLES = 4
local HASTE, MOST_HASTE = 1.5, 0.5 -- how far before a landing a foot hurries, for each unit that it steps down
local DELAY, MOST_DELAY = 1, 0.2 -- how far it hangs back as it sets out, for each unit that it steps up
local SLOWEST_CORRECTION, CORRECTION = 1.2, 0.8 -- the speed of a change: this, and this share of the foot's own

local function clamp(value, limit)
  return max(-limit, min(value, limit))
end

local function most_shift(leg)
  return sole.range(leg) + MOST_SLIP * leg.length
end

local function wrapped(angle)
  return (angle + math.pi) % (2 * math.pi) - math.pi
end

-- Where a foot that would land at (x, z) does, and whether that took a search. It keeps to a place that it has found
-- while that stays near.
local function foothold(ground, leg, foot, x, z, forward_x, forward_z)
  if foot.has_hold then
    local along = (foot.hold_x - x) * forward_x + (foot.hold_z - z) * forward_z
    local kept_x, kept_z = x + forward_x * along, z + forward_z * along
    local near = foot.remaining > COMMITTED * leg.length and sole.range(leg) + LOYALTY * leg.length or most_shift(leg)
    if abs(along) <= near and select(3, sole.fit(ground, leg, kept_x, kept_z, forward_x, forward_z)) then
      return kept_x, kept_z, true
    end
  end
  return sole.place(ground, leg, x, z, forward_x, forward_z)
end

local function note_hold(hold, x, z, height, shift)
  hold.x, hold.z, hold.height, hold.shift = x, z, height, shift
end

local function ahead_of_hip(mark, body)
  return (mark.x + mark.ankle_x - mark.hip_x) * body.way_x + (mark.z + mark.ankle_z - mark.hip_z) * body.way_z
end

local function travels(leg, body)
  return body.speed > RESTING_SPEED * leg.length
end

-- A foot's last stride, or until it has made one, a person's at that speed. A body that rests has none.
local function likely_stride(leg, foot, body)
  return travels(leg, body) and (foot.stride or USUAL_STRIDE * sqrt(body.speed * leg.length))
end

-- On a grade a foot lands uphill of the clip's place, as a climber's does. That brings the lower foot under the hips,
-- which can then stay higher. This is how far, for the landing one stride on from (x, z).
local function bias_at(ground, leg, x, z, stride, body)
  local half_x, half_z = body.way_x * stride / 2, body.way_z * stride / 2
  local grade = (ground(x + 3 * half_x, z + 3 * half_z) - ground(x + half_x, z + half_z)) / stride
  return max(LEAST_BIAS, min(BIAS * (grade - clamp(grade, GENTLE)), MOST_BIAS)) * leg.length
end

-- A rough guess at the next foothold of a foot that has just landed, until it sets out and looks for one.
local function foresee(ground, leg, foot, mark, body)
  local x, z, stride = mark.x, mark.z, likely_stride(leg, foot, body)
  if stride then
    local bias = bias_at(ground, leg, x, z, stride, body)
    x, z = x + body.way_x * (stride + bias), z + body.way_z * (stride + bias)
    note_hold(foot.holds[2], x, z, ground(x, z), bias)
  else
    note_hold(foot.holds[2], foot.anchor_x, foot.anchor_z, foot.height, 0)
  end
end

local function plant(foot, mark)
  foot.planted, foot.has_hold, foot.is_early = true, false, false
  foot.anchor_x, foot.anchor_z = mark.x + foot.shift_x, mark.z + foot.shift_z
  foot.anchor_heading = mark.heading + foot.twist
end

local function stand(ground, leg, foot, mark, most, body)
  foot.shift_x, foot.shift_z = foot.anchor_x - mark.x, foot.anchor_z - mark.z
  foot.twist = clamp(wrapped(foot.anchor_heading - mark.heading), MOST_TWIST)
  plant(foot, mark)
  local forward_x, forward_z = math.sin(foot.anchor_heading), math.cos(foot.anchor_heading)
  local height, slope_x, slope_z = sole.plane(ground, leg, foot.anchor_x, foot.anchor_z, forward_x, forward_z)
  local most_tilt = most / (leg.ball - leg.heel)
  foot.height, foot.sink = foot.height + clamp(height - foot.height, most), mark.lift
  foot.slope_x = foot.slope_x + clamp(slope_x - foot.slope_x, most_tilt)
  foot.slope_z = foot.slope_z + clamp(slope_z - foot.slope_z, most_tilt)
  note_hold(foot.holds[1], foot.anchor_x, foot.anchor_z, height, foot.shift_x * body.way_x + foot.shift_z * body.way_z)
end

-- The least height at which a foot clears what is under it, and is on course to clear what lies before its landing.
local function clearance(ground, leg, foot, mark, moved, ahead, forward_x, forward_z)
  local x, z, rise = mark.x + foot.shift_x, mark.z + foot.shift_z, foot.slope_x * forward_x + foot.slope_z * forward_z
  local least = sole.clearance(ground, leg, mark, x, z, rise, forward_x, forward_z)
  x, z = x + forward_x * leg.tip, z + forward_z * leg.tip
  local beneath, spacing = rise * leg.tip + mark.lift / 2, ahead / CLIMB_SAMPLES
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
local function distance_to_land(leg, foot, mark, speed, slowing, body)
  local braking = slowing > 0 and speed * speed / (2 * slowing) or math.huge
  local foreseen, stride = min(braking, speed * FORESIGHT), foot.stride or foot.guess
  local along, is_travelling = foot.way_x * body.way_x + foot.way_z * body.way_z, travels(leg, body)
  if not stride or foot.is_resting or is_travelling and along < 0 then
    return USUAL_BRAKING * foreseen
  end
  local rest = stride - stride_so_far(foot, mark)
  if is_travelling and along > ALONG and rest > stride * (1 - SETTING_OUT) then
    return rest
  elseif foot.stride then
    return max(foot.is_steady and 0 or LEAST_BRAKING * foreseen, min(rest, braking))
  end
  return max(USUAL_BRAKING * foreseen, along > ALONG and min(rest, braking) or 0)
end

-- A runner's foot goes on backward after it has pushed off, yet will land a stride ahead. This turns it that way, and
-- gives that distance.
local function follow_through(leg, foot, mark, contact, body)
  local stride = foot.left_x and mark.lift > contact and likely_stride(leg, foot, body)
  local gone = stride and (mark.x - foot.left_x) * body.way_x + (mark.z - foot.left_z) * body.way_z
  if gone and gone < 0 then
    foot.way_x, foot.way_z = body.way_x, body.way_z
    return stride - gone
  end
end

local function way_to_go(foot, mark)
  return (foot.hold_x - mark.x - foot.shift_x) * foot.way_x + (foot.hold_z - mark.z - foot.shift_z) * foot.way_z
end

-- How far a stride goes up by steps: the part of its rise that the slopes at its two ends do not explain.
local function stepped_rise(leg, foot, slope_x, slope_z)
  local from, to = foot.holds[1], foot.holds[2]
  local sloped = (slope_x + foot.left_slope_x) * (to.x - from.x) + (slope_z + foot.left_slope_z) * (to.z - from.z)
  local rise = to.height - from.height - sloped / 2
  return rise - clamp(rise, LOWEST_STEP * leg.length)
end

-- How much further than the clip's a foot goes in one step. Going down, it gets over its foothold early, so that its
-- heel is past the edge before it drops. Going up, it hangs back at first, so that its toe is up before the riser.
local function haste(leg, foot, mark, rise, to_go, spare, moved)
  if rise < 0 and foot.left_x then
    local range = min(-HASTE * rise, MOST_HASTE * leg.length)
    return to_go * moved * range / ((spare + moved) * (spare + range))
  elseif rise > 0 and foot.left_x then
    local range, gone = min(DELAY * rise, MOST_DELAY * leg.length), stride_so_far(foot, mark)
    return range ^ 2 / (gone + range) - range ^ 2 / (max(gone - moved, 0) + range)
  end
  return 0
end

local function swing(ground, leg, foot, mark, seconds, speed, most, body)
  local remaining = foot.remaining
  local moved, forward_x, forward_z = speed * seconds, math.sin(mark.heading), math.cos(mark.heading)
  local is_moving = speed > RESTING_SPEED * leg.length
  local spare = max(remaining - EARLY * leg.length, 0)
  local idle_share = seconds / (seconds + FORESIGHT / 2)
  local share = is_moving and moved / (moved + spare) or idle_share
  local x, z = mark.x + foot.way_x * remaining, mark.z + foot.way_z * remaining
  foot.hold_x, foot.hold_z, foot.has_hold =
    foothold(ground, leg, foot, x + body.way_x * foot.bias, z + body.way_z * foot.bias, forward_x, forward_z)
  local height, slope_x, slope_z = sole.plane(ground, leg, foot.hold_x, foot.hold_z, forward_x, forward_z)
  local shift = (foot.hold_x - x) * body.way_x + (foot.hold_z - z) * body.way_z
  note_hold(foot.holds[2], foot.hold_x, foot.hold_z, height, shift)
  if foot.aloft > LONGEST_SWING then
    note_hold(foot.holds[1], mark.x + foot.shift_x, mark.z + foot.shift_z, foot.height, 0)
  end
  local rise = stepped_rise(leg, foot, slope_x, slope_z)
  local steering = rise == 0 and shift == 0 and max(share, idle_share) or share -- an old slip is soon made up
  local steer_x, steer_z = (foot.hold_x - x - foot.shift_x) * steering, (foot.hold_z - z - foot.shift_z) * steering
  local left = way_to_go(foot, mark) - steer_x * foot.way_x - steer_z * foot.way_z
  local gain = is_moving and haste(leg, foot, mark, rise, left, spare, moved) or 0
  foot.is_early = rise < 0
  foot.shift_x = foot.shift_x + clamp(steer_x + gain * foot.way_x, most)
  foot.shift_z = foot.shift_z + clamp(steer_z + gain * foot.way_z, most)
  foot.slope_x = foot.slope_x + (slope_x - foot.slope_x) * share
  foot.slope_z = foot.slope_z + (slope_z - foot.slope_z) * share
  foot.twist, foot.sink = foot.twist * (1 - share), min(foot.sink * (1 - share), mark.lift)
  local to_go = way_to_go(foot, mark)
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
  foot.height, foot.slope_x, foot.slope_z = sole.plane(ground, leg, x, z, forward_x, forward_z)
  foot.lead, foot.trail, foot.bias, foot.holds = USUAL_LEAD * leg.length, USUAL_TRAIL * leg.length, 0, { {}, {} }
  foot.left_slope_x, foot.left_slope_z, foot.remaining = foot.slope_x, foot.slope_z, 0
  foot.meant_x, foot.meant_z, foot.aloft, foot.guess, foot.is_resting = 0, 0, 0, false, false
  for _, hold in ipairs(foot.holds) do
    note_hold(hold, x, z, foot.height, 0)
  end
  if mark.lift < contact then
    plant(foot, mark)
    foot.sink = mark.lift
  end
  return foot
end

-- A foot that comes down across an edge, or at another height, goes on to its foothold before it bears weight.
local function can_land(ground, leg, foot, mark, most)
  local x, z = mark.x + foot.shift_x, mark.z + foot.shift_z
  local height, _, fits = sole.fit(ground, leg, x, z, math.sin(mark.heading), math.cos(mark.heading), 0)
  return (fits or not foot.has_hold) and abs(height - foot.height) <= most
end

-- The foot came down at some time in the last `seconds`.
local function land(ground, leg, foot, mark, seconds, body)
  local stride = foot.left_x and stride_so_far(foot, mark) or 0
  foot.is_steady = foot.stride and abs(stride - foot.stride) < STEADY * leg.length
  if stride > SHORTEST_STRIDE * leg.length then
    foot.stride, foot.lead = stride, max(ahead_of_hip(mark, body) + body.speed * seconds, USUAL_LEAD / 2 * leg.length)
  end
  if foot.aloft > FORESIGHT or not foot.left_x then -- after a mere bounce it is still on its old foothold
    foot.meant_x, foot.meant_z = body.way_x * foot.holds[2].shift, body.way_z * foot.holds[2].shift
  end
  plant(foot, mark)
  foresee(ground, leg, foot, mark, body)
end

-- A first stride is as much shorter than usual as the foot starts less far behind.
local function leave(ground, leg, foot, mark, body)
  local trail, stride = ahead_of_hip(mark, body), likely_stride(leg, foot, body)
  foot.planted, foot.left_x, foot.left_z, foot.aloft = false, foot.x, foot.z, 0
  foot.left_slope_x, foot.left_slope_z = foot.slope_x, foot.slope_z
  foot.trail = trail < USUAL_TRAIL / 2 * leg.length and trail or foot.trail
  foot.guess = stride and stride * min((USUAL_LEAD - trail / leg.length) / (USUAL_LEAD - USUAL_TRAIL), 1)
  foot.bias = stride and bias_at(ground, leg, foot.x, foot.z, stride, body) or 0
end

---Guesses the first stride of one of two feet: as far past the other as it starts behind.
function footing.guess_stride(leg, foot, other)
  if not (foot.stride or foot.planted) and foot.left_x and other.planted then
    local stride = 2 * ((other.x - foot.left_x) * foot.way_x + (other.z - foot.left_z) * foot.way_z)
    foot.stride = stride > SHORTEST_STRIDE * leg.length and stride
  end
end

-- The shift that a foot was meant to land with is no strain.
local function is_overstretched(leg, foot, mark)
  local x, z = mark.ankle_x - mark.hip_x, mark.ankle_z - mark.hip_z
  local meant_x, meant_z = mark.x + foot.meant_x, mark.z + foot.meant_z
  local animated = sqrt((meant_x + x) ^ 2 + (meant_z + z) ^ 2)
  local locked = sqrt((foot.anchor_x + x) ^ 2 + (foot.anchor_z + z) ^ 2)
  local shift = sqrt((foot.anchor_x - meant_x) ^ 2 + (foot.anchor_z - meant_z) ^ 2)
  return shift > most_shift(leg) or locked > max(WIDEST * leg.length, animated + MOST_SLIP * leg.length)
end

---Takes a foot's state on by some seconds, to a new mark.
function footing.advance(ground, leg, foot, mark, contact, seconds, body)
  local x, z = mark.x - foot.x, mark.z - foot.z
  local moved = sqrt(x * x + z * z)
  if moved > 0 then
    foot.way_x, foot.way_z = x / moved, z / moved
  end
  local speed, slack, resting = moved / seconds, foot.planted and HYSTERESIS or 1, RESTING_SPEED * leg.length
  local slowing = foot.slowing + (foot.speed - speed - foot.slowing * seconds) / max(seconds, SMOOTHING)
  local speed_now = max(speed - max(slowing, 0) * seconds / 2, 0) -- `speed` is half a step old
  local is_travelling = travels(leg, body)
  local is_loading = foot.planted and is_travelling and ahead_of_hip(mark, body) > 0 -- so a rise is a bounce
  local is_leaving = speed > resting
    and mark.lift - max(foot.lift, 0) > RISING_SPEED * leg.length * seconds
    and not is_loading
  local is_arriving = not foot.planted
    and speed_now > resting
    and speed_now < slowing * MOMENT
    and mark.lift > contact * TOUCHING
  local most = (SLOWEST_CORRECTION * leg.length + CORRECTION * max(speed, foot.speed)) * seconds
  local is_pushing = foot.planted and is_travelling and x * body.way_x + z * body.way_z < 0 and mark.lift <= 0
  local is_down = is_pushing or mark.lift < contact * slack and speed_now < (resting + SLIP * body.speed) * slack
  local is_torn_away = foot.planted and is_overstretched(leg, foot, mark)
  foot.is_spent = is_torn_away or foot.is_spent and mark.lift < contact and is_travelling
  foot.is_resting = speed < resting and not foot.is_spent
  local bears = is_down and not (is_leaving or is_arriving or foot.is_spent)
  if bears and foot.is_early then -- it is over its foothold already, so the clip's last move would take it past
    local past = max(0, min(-way_to_go(foot, mark), moved))
    foot.shift_x, foot.shift_z = foot.shift_x - past * foot.way_x, foot.shift_z - past * foot.way_z
  end
  if bears and (foot.planted or can_land(ground, leg, foot, mark, most)) then
    if not foot.planted then
      land(ground, leg, foot, mark, seconds, body)
    end
    stand(ground, leg, foot, mark, most, body)
  else
    if foot.planted then
      leave(ground, leg, foot, mark, body)
    end
    foot.aloft = foot.aloft + seconds
    foot.remaining = follow_through(leg, foot, mark, contact, body)
      or distance_to_land(leg, foot, mark, speed_now, slowing, body)
    swing(ground, leg, foot, mark, seconds, speed, most, body)
  end
  foot.x, foot.z, foot.lift, foot.speed, foot.slowing = mark.x, mark.z, mark.lift, speed, slowing
end

return footing
