-- Human bones, retargeting and cleaning up, whole-body IK, looking, motion matching and the feet's new options.
local feet = require "anim.feet"
local humanoid = require "anim.humanoid"
local look = require "anim.look"
local matcher = require "anim.matcher"
local player = require "anim.player"
local support = require "support"
local test = require "anim.test"
local has, equal, near = support.has, test.equal, test.near

test.case("human bones", function()
  local s = humanoid.new {}
  local bones =
    { hips = "Hips", spine = "Spine", chest = "Spine1", upper_chest = "Spine2", neck = "Neck", head = "Head" }
  for role, bone in pairs {
    upper_leg = "UpLeg",
    lower_leg = "Leg",
    foot = "Foot",
    toes = "ToeBase",
    shoulder = "Shoulder",
    upper_arm = "Arm",
    lower_arm = "ForeArm",
    hand = "Hand",
  } do
    bones["left_" .. role], bones["right_" .. role] = "Left" .. bone, "Right" .. bone
  end
  has(s:human_bones(), bones)
  s:human_bones { left_toes = false }
  equal(s:human_bones().left_toes, nil)
  local stick = skeleton.new {}
  stick:add { name = "only" }
  local none, reason = stick:human_bones()
  assert(none == nil and type(reason) == "string")
end)

test.case("the humanoid's new clips", function()
  local clips = humanoid.new({}).clips
  for _, name in ipairs { "walk_left", "walk_right", "run_left", "run_right", "walk_start", "walk_stop" } do
    assert(clips[name]:root_motion(0, clips[name].duration).z > 0.5, name)
  end
end)

test.case("recording, retargeting and cleaning up", function()
  local s = humanoid.new {}
  local take = support.take(s, 2.4)
  has(take, { name = "take", duration = 2.4 })
  local from, to = take:find_cycle(s)
  near((to - from) / 1.05, math.floor((to - from) / 1.05 + 0.5), 0.05)

  local contacts = take:contacts(s)
  assert(contacts[1].bone:find "Foot$" and contacts[1].from < contacts[1].to)
  local faults = take:plant(s, { contacts = contacts, floor = 0 }):check(s)
  assert(faults.slide.value < 0.01 and faults.depth.value < 0.01 and faults.pop.value < 1)
  assert(faults.pop.bone and faults.pop.time and s.clips.walk:check(s).seam.value < 1)
  support.contains(take:mark_steps(s):events(0, 2.4)[1].name, "_step")

  local function hand(c, bone)
    s:apply(c, 1)
    return s:joint(bone)
  end
  local left = hand(take, "LeftHand")
  near(hand(take:mirror(s), "RightHand"), left * vec3(-1, 1, 1), 0.001)
  near(hand(take:smooth { cutoff = 10 }, "LeftHand"), left, 0.02)
  near(hand(take:retarget(s, s, { auto = true, contacts = false }), "LeftHand"), left, 0.01)
  near(hand(take:retarget(s, s, { auto = true, map = { Head = "Head" } }), "LeftHand"), left, 0.1)
  near(take:extract_root_motion("Hips", { smooth = 1.05, center = true }):root_motion(0, 2.1).z, 2.73, 0.1)
end)

test.case("posing in the world, and the whole body", function()
  local s = humanoid.new { rotation = quat.euler(0, 0.3, 0) }
  local turn = quat.euler(0.2, 0.1, 0)
  s:set("Head", { rotation = turn, space = "world" })
  near(s:orientation "Head", turn)
  s:set("Head", { rotation = turn, space = "local" })
  near(select(2, s:get "Head"), turn)
  ik.limb(s, "LeftArm", { 0.4, 1.3, 0.2 }, { rotation = turn })
  near(s:orientation "LeftHand", turn, 1e-5)

  s = humanoid.new {}
  s:limit "human"
  local target, foot = vec3(-0.2, 0.5, 0.4), s:joint "LeftFoot"
  local targets = { RightHand = { position = target, weight = 1 }, LeftFoot = { position = foot, rotation = quat() } }
  assert(ik.body(s, targets, { balance = true, iterations = 1000 }))
  near({ s:joint "RightHand", s:joint "LeftFoot" }, { target, foot }, 0.001)
end)

test.case("anim.look", function()
  local s = humanoid.new {}
  local options = { bones = { "Neck", "Head" }, forward = { 0, 0, 1 }, yaw = 1.4, pitch = 0.9, lag = 0.1, weight = 1 }
  local gaze = look.new(s, options)
  gaze:update { 20, s:joint("Head").y, 20 }
  near(s:orientation "Head" * vec3(0, 0, 1), { 0.707, 0, 0.707 }, 0.05)
  gaze:set_frame_state(gaze:get_frame_state())
  support.write(gaze, { weight = 0.5 })
  equal(gaze.skeleton, s)
end)

test.case("anim.matcher, with feet", function()
  local s = humanoid.new {}
  local motion = matcher.new(s, { clips = { "idle", "walk", "walk_start", "walk_stop" }, mirror = true })
  local footwork = feet.new(s, {
    motion = motion,
    ground = function()
      return 0.5
    end,
  })
  local function play(frames)
    for _ = 1, frames do
      engine.step()
      motion:update()
      footwork:update()
    end
  end
  motion:follow({ { 0, 0, 1 } }, { speed = 1.2 })
  assert(not motion.arrived)
  play(180)
  assert(motion.arrived and motion.skeleton == s and motion.clip == "idle")
  near(s.position, { 0, 0.5, 1 }, 0.05)
  motion:set_frame_state(motion:get_frame_state())
  motion:steer({ 1, 0, 0 }, { 1, 0, 0 })
  play(90)
  assert(s.position.x > 1)
end)

test.case("feet that fit their stride", function()
  for _, stride in ipairs { "clip", "fit" } do
    local s = humanoid.new {}
    local motion = player.new(s, { start = "walk" })
    local legs = { { foot = "LeftFoot", knee = "LeftLeg", hip = "LeftUpLeg" }, "RightFoot" }
    local function stairs(_, z)
      return 0.15 * math.min(2, math.max(0, z // 0.3 - 2))
    end
    local footwork = feet.new(s, { motion = motion, stride = stride, legs = legs, ground = stairs })
    for _ = 1, 105 do
      engine.step()
      motion:update()
      footwork:update()
    end
    near(s.position.y, 0.3, 0.05, stride)
  end
end)
