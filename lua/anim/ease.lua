-- Easing curves. Each takes a progress, which it clamps to 0..1, and gives exactly 0 at 0 and 1 at 1.
local check = require "anim.internal.check"

---@alias Curve fun(t: number): number

---@class anim.ease
---@field [string] Curve `FAMILY_in`, `FAMILY_out` and `FAMILY_in_out`
local ease = {}

local BACK_OVERSHOOT = 1.70158 -- makes the curve pass its end by a tenth
local ELASTIC_PERIOD = 0.3
local BISECTIONS = 52 -- one for each bit of a number

---@param shape Curve
---@return Curve
local function clamped(shape)
  return function(t)
    check.number(t, "the progress")
    return t <= 0 and 0.0 or t >= 1 and 1.0 or shape(t)
  end
end

local function power(exponent)
  return function(t)
    return t ^ exponent
  end
end

local function expo(t)
  return (2 ^ (10 * t) - 1) / (2 ^ 10 - 1)
end

-- A ball dropped from 1 that keeps half its speed at each of three bounces. The fall takes one unit of time.
local function bounce(t)
  local time, speed = (1 - t) * 2.75 + 1, 1
  while time > 2 * speed and speed > 1 / 8 do
    time, speed = time - 2 * speed, speed / 2
  end
  return time * (2 * speed - time)
end

-- Each family as it eases in.
local FAMILIES = {
  quad = power(2),
  cubic = power(3),
  quart = power(4),
  quint = power(5),
  expo = expo,
  bounce = bounce,
  sine = function(t)
    return 1 - math.cos(t * math.pi / 2)
  end,
  circ = function(t)
    return 1 - math.sqrt(1 - t * t)
  end,
  back = function(t)
    return t * t * (t + BACK_OVERSHOOT * (t - 1))
  end,
  elastic = function(t)
    return expo(t) * math.cos((1 - t) * 2 * math.pi / ELASTIC_PERIOD)
  end,
}

for name, shape in pairs(FAMILIES) do
  ease[name .. "_in"] = clamped(shape)
  ease[name .. "_out"] = clamped(function(t)
    return 1 - shape(1 - t)
  end)
  ease[name .. "_in_out"] = clamped(function(t)
    return t < 0.5 and shape(2 * t) / 2 or 1 - shape(2 - 2 * t) / 2
  end)
end

---No easing.
ease.linear = clamped(function(t)
  return t
end)

---Starts and ends at rest.
ease.smooth = clamped(function(t)
  return t * t * (3 - 2 * t)
end)

---Starts and ends at rest, with no acceleration.
ease.smoother = clamped(function(t)
  return t * t * t * (t * (6 * t - 15) + 10)
end)

local function cubic(a, b, s)
  return 3 * (1 - s) * s * ((1 - s) * a + s * b) + s * s * s
end

---The curve from (0, 0) to (1, 1) with these two handles, as CSS's `cubic-bezier` has it.
---@param x1 number from 0 to 1
---@param y1 number
---@param x2 number from 0 to 1
---@param y2 number
---@return Curve
function ease.bezier(x1, y1, x2, y2)
  check.number(x1, "x1", 0, 1)
  check.number(y1, "y1")
  check.number(x2, "x2", 0, 1)
  check.number(y2, "y2")
  return clamped(function(t)
    local low, high = 0, 1
    for _ = 1, BISECTIONS do
      local middle = (low + high) / 2
      if cubic(x1, x2, middle) < t then
        low = middle
      else
        high = middle
      end
    end
    return cubic(y1, y2, high)
  end)
end

---A curve that rises in `count` equal jumps, the last at 1.
---@param count integer
---@return Curve
function ease.steps(count)
  check.integer(count, "the count", 1)
  return clamped(function(t)
    return math.floor(t * count) / count
  end)
end

---How far `time` has come from `from` to `to`, through a curve: 0 before and 1 after.
---@param time number
---@param from number
---@param to number
---@param curve? Curve `ease.linear` by default
---@return number
function ease.progress(time, from, to, curve)
  check.number(time, "the time")
  check.number(from, "from")
  check.number(to, "to", from)
  return (curve or ease.linear)(time >= to and 1 or time <= from and 0 or (time - from) / (to - from))
end

---Moves a number or a vec3 toward a target, halving the gap each `half_life` seconds at any frame rate.
---@generic T
---@param value T
---@param target T
---@param half_life number 0 arrives at once
---@param seconds? number `engine.delta_time` by default
---@return T
function ease.approach(value, target, half_life, seconds)
  check.number(half_life, "the half-life", 0)
  seconds = check.number(seconds or engine.delta_time, "the seconds", 0)
  return half_life == 0 and target or target + (value - target) * 0.5 ^ (seconds / half_life)
end

return check.strict(ease, "anim.ease")
