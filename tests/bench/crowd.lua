-- The skeletons and clips of the pose, seek and skin benchmarks.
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

-- Two seconds, with 61 position and rotation keys for each joint.
function crowd.clip(cycles)
  local c = clip.new { duration = 2 }
  for joint = 0, crowd.JOINTS - 1 do
    local track = c:track(joint + 1)
    local axis = vec3(math.sin(joint + cycles - 1), math.cos(joint * 2), 0.5)
    for key = 0, 60 do
      local time = key / 30
      local phase = math.pi * time * cycles + joint * 0.37
      track:add_position_key(time, { 0.02 * math.sin(phase), 0.1 + 0.01 * math.cos(phase), 0.02 * math.sin(phase + 1) })
      track:add_rotation_key(time, quat.axis_angle(axis, 0.6 * math.sin(phase)))
    end
  end
  return c
end

-- Nanoseconds a joint to sample two clips, blend them and compute every matrix, playing forward or at random times.
function crowd.time_poses(seek)
  local count, frames = 1000, 60
  local a, b = crowd.clip(1), crowd.clip(2)
  local random, skeletons, times = math.random, {}, {}
  for i = 1, count do
    skeletons[i] = i == 1 and crowd.skeleton() or skeletons[1]:clone()
    times[i] = 2 * random()
  end
  local last = crowd.JOINTS
  local seconds = measure.best(5, function()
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
