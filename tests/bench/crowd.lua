-- The skeletons and clips of the pose, seek, unrelated and skin benchmarks.
local measure = require "measure"

local crowd = { JOINTS = 64 }

-- A root and five chains.
function crowd.skeleton()
  local s = skeleton.new()
  local root = s:add()
  for _, length in ipairs { 13, 13, 13, 12, 12 } do
    local parent = root
    for _ = 1, length do
      parent = s:add { parent = parent }
    end
  end
  return s
end

local function even_times()
  local times = {}
  for key = 0, 60 do
    times[key + 1] = key / 30
  end
  return times
end

-- Each call of the result gives 0, 2 and 59 times between, from Park and Miller's generator (C++'s minstd_rand0).
-- A float holds each exactly, so a peer can have the very same keys.
local function random_times(state)
  return function()
    local times = { 0, 2 }
    for _ = 1, 59 do
      state = state * 16807 % 2147483647
      times[#times + 1] = (state >> 8) / 2 ^ 22
    end
    table.sort(times)
    return times
  end
end

-- Two seconds, with 61 position and rotation keys for each joint: evenly spaced, or at times unrelated to any others'.
function crowd.clip(cycles, unrelated)
  local c, key_times = clip.new { duration = 2 }, unrelated and random_times(cycles) or even_times
  for joint = 0, crowd.JOINTS - 1 do
    local track = c:track(joint + 1)
    local axis = vec3(math.sin(joint + cycles - 1), math.cos(joint * 2), 0.5)
    for _, time in ipairs(key_times()) do
      local phase = math.pi * time * cycles + joint * 0.37
      track:add_position_key(time, { 0.02 * math.sin(phase), 0.1 + 0.01 * math.cos(phase), 0.02 * math.sin(phase + 1) })
    end
    for _, time in ipairs(key_times()) do
      track:add_rotation_key(time, quat.axis_angle(axis, 0.6 * math.sin(math.pi * time * cycles + joint * 0.37)))
    end
  end
  return c
end

-- Nanoseconds a joint to sample two clips, blend them and compute every matrix, as the median of five runs.
-- They play forward, or with `seek` at random times; `unrelated` is as for crowd.clip.
function crowd.time_poses(options)
  local count, frames, seek = 1000, 60, options.seek
  local a, b = crowd.clip(1, options.unrelated), crowd.clip(2, options.unrelated)
  local random, skeletons, times = math.random, {}, {}
  for i = 1, count do
    skeletons[i] = i == 1 and crowd.skeleton() or skeletons[1]:clone()
    times[i] = 2 * random()
  end
  local last = crowd.JOINTS
  local seconds = measure.median(5, function()
    for _ = 1, frames do
      for i = 1, count do
        local s, time = skeletons[i], seek and 2 * random() or times[i] + 1 / 60
        if time >= 2 then
          time = time - 2
        end
        times[i] = time
        s:blend(a, time, b, time, 0.5)
        s:joint(last) -- the first read after a change computes all the matrices
      end
    end
  end)
  for _, s in ipairs(skeletons) do
    s:free()
  end
  return 1e9 * seconds / frames / count / crowd.JOINTS
end

return crowd
