-- The clip tools and IK on real characters.
local test = require "anim.test"

local MODELS = assert(os.getenv "SHARED") .. "/models/"

local LIMBS = {}
for _, side in ipairs { "Left", "Right" } do
  for _, pair in ipairs { { "Arm", "ForeArm" }, { "ForeArm", "Hand" }, { "UpLeg", "Leg" }, { "Leg", "Foot" } } do
    LIMBS[#LIMBS + 1] = { side .. pair[1], side .. pair[2] }
  end
end

local function direction(s, limb)
  return (s:joint(limb[2]) - s:joint(limb[1])):normalized()
end

local function degrees_between(a, b)
  return math.deg(math.atan(a:cross(b):length(), a:dot(b)))
end

local function leg_length(s)
  return s:joint("LeftUpLeg"):distance(s:joint "LeftLeg") + s:joint("LeftLeg"):distance(s:joint "LeftFoot")
end

test.case("a captured walk, retargeted onto a rig from Maya, walks upright", function()
  local source, target = skeleton.load(MODELS .. "walk.bvh"), skeleton.load(MODELS .. "kenney.fbx")
  local walk = source.clips[1]
  local retargeted = walk:retarget(source, target, { reference = 0 })

  -- Each limb of the target at rest, as a direction in the source's bone at the reference pose.
  source:apply(walk, 0)
  local carried, differences = {}, {}
  for i, limb in ipairs(LIMBS) do
    carried[i] = source:orientation(limb[1]):inverse() * direction(target, limb)
    differences[i] = degrees_between(direction(source, limb), direction(target, limb))
  end
  local source_start, target_start = source:joint "Hips", target:joint "Hips"
  local ratio, leg = leg_length(target) / leg_length(source), leg_length(target)

  local worst, worst_excess = 0, 0
  for frame = 1, 343 do
    source:apply(walk, walk.duration * (frame / 343))
    target:apply(retargeted, walk.duration * (frame / 343))
    for i, limb in ipairs(LIMBS) do
      local actual = direction(target, limb)
      worst = math.max(worst, degrees_between(actual, source:orientation(limb[1]) * carried[i]))
      worst_excess = math.max(worst_excess, degrees_between(actual, direction(source, limb)) - differences[i])
    end
    assert(degrees_between(target:joint "Head" - target:joint "Hips", vec3(0, 1, 0)) < 20)
    test.near(target:joint "Hips" - target_start, (source:joint "Hips" - source_start) * ratio, 0.1 * leg)
  end
  print(("limbs off by %.4f degrees, %.4f beyond the reference poses' difference"):format(worst, worst_excess))
  assert(worst < 10 and worst_excess < 10)
end)

-- This rig rests in mid-stride, with its left foot in the air.
test.case("aligned, its limbs point where the source's do and its feet reach the ground", function()
  local source, target = skeleton.load(MODELS .. "walk.bvh"), skeleton.load(MODELS .. "kenney.fbx")
  local walk, ankle, leg = source.clips[1], target:joint("RightFoot").y, leg_length(target)
  local retargeted = walk:retarget(source, target, { reference = 0, align = true })
  for frame = 1, 343 do
    source:apply(walk, walk.duration * (frame / 343))
    target:apply(retargeted, walk.duration * (frame / 343))
    for _, limb in ipairs(LIMBS) do
      test.near(degrees_between(direction(target, limb), direction(source, limb)), 0, 2, limb[1])
    end
    test.near(math.min(target:joint("LeftFoot").y, target:joint("RightFoot").y), ankle, 0.15 * leg)
  end
end)

test.case("with no reference, the captured walk still stays on the ground", function()
  local source, target = skeleton.load(MODELS .. "walk.bvh"), skeleton.load(MODELS .. "kenney.fbx")
  local height = target:joint("Hips").y
  target:apply(source.clips[1]:retarget(source, target), 1)
  test.near(target:joint("Hips").y, height, 0.2 * height)
end)

test.case("a clip knows which way is up above its root, through plain data too", function()
  local s = skeleton.load(MODELS .. "cesium_man.glb")
  local root = "Skeleton_torso_joint_1"
  local walk = clip.from_table(clip.load(MODELS .. "cesium_man.glb"):to_table())
  local in_place = walk:extract_root_motion(root)
  s:apply(walk, 0)
  local start = s:joint(root)
  for i = 1, 10 do
    s:apply(walk, i / 5)
    local height = s:joint(root).y
    s:apply(in_place, i / 5)
    test.near(s:joint(root), vec3(start.x, height, start.z), 1e-5)
  end
end)

test.case("a capture reduces to a fraction of its keys", function()
  local s = skeleton.load(MODELS .. "walk.bvh", { scale = 0.056 })
  local other, walk = s:clone {}, s.clips[1]
  local reduced, before, after, worst = walk:reduce(s, 0.01), 0, 0, 0
  for i, track in ipairs(walk.tracks) do
    before, after = before + #track, after + #reduced.tracks[i]
  end
  for i = 0, 2003 do
    s:apply(walk, walk.duration * (i / 2003))
    other:apply(reduced, walk.duration * (i / 2003))
    for bone = 1, #s do
      worst = math.max(worst, s:joint(bone):distance(other:joint(bone)))
    end
  end
  print(("%d keys of %d; joints move %.4f m"):format(after, before, worst))
  assert(worst <= 0.01 and after < before / 4)
end)

test.case("clips load by name and by index, each a copy of its own", function()
  local walk = clip.load(MODELS .. "fox.glb", "Walk")
  test.equal(walk:to_table(), clip.load(MODELS .. "fox.glb", 2):to_table())
  walk.tracks[1]:add_scale_key(9, 2)
  test.equal(walk.duration, 9)
  assert(clip.load(MODELS .. "fox.glb", "Walk").duration < 1)
  test.fails(function()
    clip.load(MODELS .. "fox.glb", "walk")
  end, 'did you mean "Walk"')
end)

test.case("real legs reach a lifted foot", function()
  for _, leg in ipairs {
    { "fox.glb", "b_LeftLeg01_015", "b_LeftFoot01_017" },
    { "player.glb", "l-thigh", "l-foot" },
    { "cesium_man.glb", "leg_joint_L_1", "leg_joint_L_3" },
    { "kenney.fbx", "LeftUpLeg", "LeftFoot" },
    { "mocap_walk.fbx", "LeftUpLeg", "LeftFoot" },
    { "cowboy.dae", "Upper_Leg.L", "Foot.L" },
    { "walk.bvh", "LeftUpLeg", "LeftFoot" },
  } do
    local s = skeleton.load(MODELS .. leg[1])
    s:apply(s.clips[1], 0.3)
    local hip, foot = s:joint(leg[2]), s:joint(leg[3])
    local target = foot:lerp(hip, 0.15)
    assert(ik.limb(s, leg[2], target), leg[1])
    test.near(s:joint(leg[3]), target, 1e-5 * hip:distance(foot))
  end
end)
