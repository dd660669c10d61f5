-- Each example on the humanoid does what its opening comment says.
local test = require "anim.test"

local function baked(name, last)
  local file = os.tmpname()
  os.remove(file)
  local frames = bake.run(("../../config/%s.ini"):format(name), { file = file, set = { ["scene.frame_end"] = last } })
  local remover = setmetatable({}, {
    __close = function()
      os.remove(file)
    end,
  })
  return frames, remover
end

local function item(frames, channel, frame, index)
  local value = frames:get(channel, frame)[index or 1]
  return vec3(value[1], value[2], value[3])
end

local HEAD, RIGHT_HAND = 6, 18

test.case("walk_run reaches the speed of the run", function()
  local frames, _ <close> = baked("walk_run", 105)
  test.near(30 * (item(frames, "hero/transform", 105) - item(frames, "hero/transform", 104)), vec3(0, 0, 3.6), 1e-3)
end)

test.case("wave raises a hand above the head", function()
  local frames, _ <close> = baked("wave", 60)
  test.equal(item(frames, "hero/joints", 0, RIGHT_HAND).y < 1, true)
  test.equal(item(frames, "hero/joints", 60, RIGHT_HAND).y > item(frames, "hero/joints", 60, HEAD).y, true)
end)

test.case("hills climbs to the top step", function()
  local frames, _ <close> = baked("hills", 255)
  test.near(item(frames, "hero/transform", 255).y, 4 * 0.13, 0.05)
end)

test.case("sword stays in the hand through the cut", function()
  local frames, _ <close> = baked("sword", 36)
  local grip = item(frames, "sword/transform", 36)
  test.near(grip:distance(item(frames, "hero/joints", 36, RIGHT_HAND)), vec3(0.09, 0.02, 0):length(), 1e-5)
end)

test.case("door makes the visitor wait, and then lets them through", function()
  local frames, _ <close> = baked("door", 179)
  test.near(item(frames, "visitor/transform", 70), item(frames, "visitor/transform", 90))
  test.equal(item(frames, "visitor/transform", 90).z < -0.5 and item(frames, "visitor/transform", 179).z > 1, true)
end)

test.case("path stops on the mark", function()
  local frames, _ <close> = baked("path", 359)
  test.near(item(frames, "hero/joints", 359) * vec3(1, 0, 1), vec3(2.5, 0, 2.5), 0.03)
end)

test.case("cape flies behind the runner", function()
  local frames, _ <close> = baked("cape", 60)
  test.equal(item(frames, "cape/points", 60, 15 * 32).z < item(frames, "hero/transform", 60).z - 0.4, true)
end)

-- From its golden, which tests/golden shows to be current, and which has a frame for each second.
test.case("the demo's runner gets round the track, and the ball fells her pursuer", function()
  local frames <close> = bake.open "../golden/demo.golden.bake"
  local function above_ground(name, second)
    return item(frames, name .. "/joints", second, HEAD).y - item(frames, name .. "/transform", second).y
  end
  assert(above_ground("chaser", 3) > 1.3 and above_ground("chaser", 5) < 0.3 and above_ground("hero", 5) > 1.4)
  test.near(item(frames, "hero/transform", 5) * vec3(1, 0, 1), 2.6 * vec3(math.sin(0.95), 0, math.cos(0.95)), 0.3)
  local hook = item(frames, "line/points", 0)
  local reach = item(frames, "ball/transform", 0):distance(hook)
  test.near(item(frames, "ball/transform", 5):distance(hook), reach, 0.05)
  assert(item(frames, "ball/transform", 4).y < item(frames, "ball/transform", 0).y - 0.8, "the ball has not swung")
end)
