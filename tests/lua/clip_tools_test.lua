-- The tools that make one clip from another.
local test = require "anim.test"

local X, Y, Z = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)
local IDENTITY = quat(0, 0, 0, 1)

local function random_rotation(most)
  return quat.axis_angle(engine.rng:direction(), math.random() * (most or math.pi))
end

local function wandering(interpolation, with_tangents)
  local c = clip.new {}
  local track = c:track "bone"
  track.interpolation = interpolation
  for _, time in ipairs { 0.1, 0.4, 0.5, 1.2, 2 } do
    track:add_position_key(time, engine.rng:direction(), with_tangents and engine.rng:direction() or nil)
    local q, sign = random_rotation(1), (with_tangents or math.random() < 0.5) and 1 or -1
    track:add_rotation_key(
      time,
      { sign * q.x, sign * q.y, sign * q.z, sign * q.w },
      with_tangents and random_rotation() or nil
    )
    track:add_scale_key(time, 1 + math.random())
    track:add_morph_key(time, { math.random(), math.random() })
  end
  return c
end

local function same_pose(a, b, tolerance)
  test.near({ a[1], a[2]:angle_to(b[2]), a[3] }, { b[1], 0, b[3] }, tolerance)
end

local function each_kind(check)
  check(wandering "linear")
  check(wandering "step")
  check(wandering "cubic")
  check(wandering("cubic", true))
end

test.case("a slice moves as the whole did", function()
  each_kind(function(c)
    for _, range in ipairs { { 0, 2 }, { 0.25, 1.5 }, { 0.5, 1.2 }, { 0.6, 0.7 }, { 0, 0.05 } } do
      local part = c:slice(range[1], range[2])
      test.near(part.duration, range[2] - range[1], 1e-15)
      for i = 0, 13 do
        local time = part.duration * (i / 13)
        same_pose(part:evaluate_trs(time).bone, c:evaluate_trs(range[1] + time).bone, 1e-12)
        test.near(part:track("bone"):sample_morph(time), c:track("bone"):sample_morph(range[1] + time), 1e-12)
      end
    end
  end)
end)

test.case("a slice keeps its share of events and travel", function()
  local c = wandering("linear"):extract_root_motion("bone", { yaw = true })
  c:add_event(0.25, "before")
  c:add_event(0.75, "inside")
  local part = c:slice(0.5, 1.5)
  test.equal(part:events(0, 1), { { name = "inside", time = 0.25 } })
  test.near({ part:root_motion(0, 0.9) }, { c:root_motion(0.5, 1.4) }, 1e-12)
  test.fails(function()
    c:slice(1, 3)
  end, "between 0 and 2")
end)

test.case("a looped clip ends where it starts, and is untouched before the blend", function()
  each_kind(function(c)
    c.loop = false
    local closed = c:looped(0.5)
    test.equal({ closed.duration, closed.loop }, { 2, true })
    same_pose(closed:evaluate_trs(2).bone, c:evaluate_trs(0).bone, 1e-12)
    test.near(closed:track("bone"):sample_morph(2), c:track("bone"):sample_morph(0), 1e-12)
    for _, time in ipairs { 0, 0.3, 1.2, 1.5 } do
      same_pose(closed:evaluate_trs(time).bone, c:evaluate_trs(time).bone, 1e-9)
    end
  end)
  local ramp = clip.new {}
  ramp:track(1):add_position_key(0, { 0, 0, 0 })
  ramp:track(1):add_position_key(2, { 2, 0, 0 })
  test.near(ramp:looped(1):evaluate_trs(1.5)[1][1].x, 1.5 - 2 / 2, 1e-12)
  test.fails(function()
    ramp:looped(3)
  end, "at most")
end)

test.case("a difference laid over its reference gives the clip back", function()
  local s = skeleton.new {}
  s:add { name = "bone" }
  local pose = { vec3(1, 2, 3), quat.euler(1, 2, 3), vec3(2, -1, 0.5) }
  local other = wandering "linear"
  each_kind(function(c)
    local function check(base, ...)
      s:set("bone", { position = base[1], rotation = base[2], scale = base[3] })
      local difference = c:additive(...)
      assert(difference.is_additive and not c.is_additive)
      s:layer(difference, 0.8)
      same_pose({ s:get "bone" }, c:evaluate_trs(0.8).bone, 1e-5)
    end
    check(c:evaluate_trs(0).bone)
    check(c:evaluate_trs(0.45).bone, 0.45)
    check(pose, { bone = pose })
    check(pose, s)
    check(other:evaluate_trs(1).bone, other, 1)
    test.near(c:additive(0.45):track("bone"):sample_morph(0.45), { 0, 0 }, 1e-12)
  end)
end)

local function key_count(c)
  local count = 0
  for _, track in ipairs(c.tracks) do
    count = count + #track
  end
  return count
end

test.case("reducing drops most keys, and keeps every joint within the tolerance", function()
  local s, c = skeleton.new { scale = 0.02, rotation = quat.euler(1, 0, 1) }, clip.new {}
  for bone = 1, 6 do
    s:add { name = "b" .. bone, parent = bone > 1 and bone - 1 or nil, offset = { 0, 20, 0 } }
    for frame = 0, 240 do
      local time = frame / 120
      c:track(bone):add_rotation_key(time, quat.euler(0.4 * math.sin(2 * time + bone), 0.3 * time, 0))
      c:track(bone):add_position_key(time, { bone == 1 and 30 * time * time or 0, 20, 0 })
      c:track(bone):add_scale_key(time, 1)
    end
  end
  local other, previous = s:clone {}, key_count(c) / 4
  for _, tolerance in ipairs { 0.001, 0.01, 0.1 } do
    local reduced, worst = c:reduce(s, tolerance), 0
    for i = 0, 997 do
      s:apply(c, 2 * i / 997)
      other:apply(reduced, 2 * i / 997)
      for bone = 1, 6 do
        worst = math.max(worst, s:joint(bone):distance(other:joint(bone)))
      end
    end
    assert(worst <= tolerance and worst > tolerance / 4, worst)
    assert(key_count(reduced) < previous and reduced.duration == 2)
    previous = key_count(reduced)
  end
end)

test.case("reducing keeps the swing of a lone bone, steps and curves", function()
  local s = skeleton.new {}
  s:add { name = "bone" }
  each_kind(function(c)
    local reduced = c:reduce(s, 1e-4)
    for i = 0, 20 do
      same_pose(reduced:evaluate_trs(i / 10).bone, c:evaluate_trs(i / 10).bone, 1e-4)
    end
  end)
end)

-- Joints in the skeleton's space, each with its parent.
local BODY = {
  { "hips", nil, vec3(0, 1, 0) },
  { "spine", "hips", vec3(0, 1.2, 0) },
  { "head", "spine", vec3(0, 1.7, 0) },
  { "arm", "spine", vec3(0.2, 1.5, 0) },
  { "hand", "arm", vec3(0.8, 1.5, 0) },
  { "thigh", "hips", vec3(0.1, 1, 0) },
  { "shin", "thigh", vec3(0.1, 0.5, 0) },
  { "foot", "shin", vec3(0.1, 0, 0) },
  { "toe", "foot", vec3(0.1, 0, 0.2) },
}

-- That body with every bone's axes at random, under a turned and scaled top bone.
local function body(options)
  local s = skeleton.new {}
  local function add(name, parent, place)
    s:add { name = name, parent = parent, offset = s:transform(parent):inverse() * place, rotation = random_rotation() }
  end
  s:add { name = options.top or "top", rotation = random_rotation(), scale = options.scale }
  for _, bone in ipairs(BODY) do
    local place, parent = options.place(bone[3]), bone[2] and (options.prefix or "") .. bone[2] or 1
    if options.extra == bone[1] then
      add("extra", parent, place:lerp(s:joint(parent), 0.5))
      parent = "extra"
    end
    add((options.prefix or "") .. bone[1], parent, place)
  end
  return s
end

local function as_given(place)
  return place
end

-- From the rest pose at time 0 to a random one at time 1, with the hips moved by `travel`.
local function dance(s, travel)
  local c = clip.new {}
  for _, bone in ipairs(BODY) do
    local _, rest = s:get_rest(bone[1])
    c:track(bone[1]):add_rotation_key(0, rest)
    c:track(bone[1]):add_rotation_key(1, rest * random_rotation(1.5))
  end
  c:track("hips"):add_position_key(0, (s:get_rest "hips"))
  c:track("hips"):add_position_key(1, s:transform(1):inverse() * (s:joint "hips" + travel))
  return c
end

test.case("retargeting ignores axes, units, mirrors, facing and extra bones", function()
  for _, turn in ipairs { IDENTITY, quat.axis_angle(Y, math.pi), quat.axis_angle(X, -math.pi / 2) } do
    for _, scale in ipairs { 0.01, { -2, 2, 2 } } do
      local function turned(place)
        return turn:inverse() * place
      end
      local source = body { scale = 3, extra = "arm", place = turned }
      local target = body {
        scale = scale,
        extra = "spine",
        place = function(place)
          return place * 2
        end,
      }
      local c = dance(source, turned(vec3(1, 0.1, 3)))
      c.velocity = turned(Z)
      local retargeted = c:retarget(source, target, { map = { extra = false } })
      test.near(retargeted.velocity, Z * 2, 1e-5)
      for _, time in ipairs { 0, 0.5, 1 } do
        source:apply(c, time)
        target:apply(retargeted, time)
        for _, bone in ipairs(BODY) do
          test.near(target:joint(bone[1]), turn * source:joint(bone[1]) * 2, 1e-4)
        end
      end
    end
  end
end)

test.case("travel scales with the legs alone, and other bones keep their lengths", function()
  local source = body { place = as_given }
  local target = body {
    top = "rig",
    prefix = "my_",
    place = function(place)
      return vec3(place.x * 3, place.y < 1 and place.y / 2 or place.y - 0.5, place.z)
    end,
  }
  local c, map = dance(source, vec3(0, -0.2, 4)), {}
  c:track("hand"):add_position_key(1, { 9, 9, 9 })
  test.fails(function()
    c:retarget(source, target)
  end, "no bone name in common")
  for _, bone in ipairs(BODY) do
    map[bone[1]] = "my_" .. bone[1]
  end
  target:apply(c:retarget(source, target, { map = map }), 1)
  test.near(target:joint "my_hips", vec3(0, 0.4, 2), 1e-5)
  test.near(target:joint("my_hand"):distance(target:joint "my_arm"), 1.8, 1e-5)
  test.near(
    c:extract_root_motion("hips", { skeleton = source }):retarget(source, target, { map = map }):root_motion(0, 1),
    Z * 2,
    1e-5
  )

  target:apply(c:retarget(source, target, { map = map, reference = 1, rotation = IDENTITY }), 1)
  test.near(target:joint "my_hand", vec3(2.4, 1, 0), 1e-5)
  test.fails(function()
    c:retarget(source, target, { map = { hips = "my_hip" } })
  end, 'did you mean "my_hips"')
  test.fails(function()
    c:retarget(source, target, { map = { hips = "my_hips", spine = "my_hips" } })
  end, "two sources")
end)

test.case("align takes out the difference between a T and an A, and a crouch", function()
  local source = body { place = as_given }
  local moved = { [BODY[5][3]] = vec3(0.56, 1.02, 0), [BODY[7][3]] = vec3(0.1, 0.6, 0.3) }
  moved[BODY[8][3]], moved[BODY[9][3]] = vec3(0.1, 0.2, 0), vec3(0.1, 0.2, 0.2)
  local target = body {
    scale = { -1, 1, 1 },
    place = function(place)
      return (moved[place] or place) - Y * 0.2
    end,
  }
  local c = dance(source, Z)
  source:apply(c, 1)
  target:apply(c:retarget(source, target, { align = true }), 1)
  for _, bone in ipairs(BODY) do
    test.near(target:joint(bone[1]), source:joint(bone[1]), 1e-4)
  end
end)

test.case("a source that rests underground and walks on the ground does not lift the target", function()
  local source = body {
    place = function(place)
      return place - Y
    end,
  }
  local c = dance(source, Y + Z)
  c:track("hips"):add_position_key(0, source:transform(1):inverse() * Y)
  for _, target in ipairs { body { place = as_given }, source } do
    target:apply(c:retarget(source, target), 1)
    test.near(target:joint "hips", Y + Z, 1e-5)
  end
end)

test.case("a looped clip arrives at its seam at the speed that it leaves with", function()
  local c = clip.new {}
  local track, tilt = c:track "bone", quat.axis_angle(Z, 0.7)
  track:add_position_key(0, { 0, 0, 0 })
  track:add_position_key(1, { 1, 0, 0 })
  track:add_position_key(4, { 1, 3, 0 })
  track:add_rotation_key(0, tilt)
  track:add_rotation_key(1, tilt * quat.axis_angle(X, 1))
  track:add_rotation_key(4, tilt * quat.axis_angle(X, 1) * quat.axis_angle(Y, 1.5))
  local closed, step = c:looped(3), 1 / 60
  local before = closed:evaluate_trs(4 - step).bone
  -- The two speeds start more than 1 apart, and the last pair of keys averages over the end of the curve.
  test.near(before.t / step, -X, 0.15)
  test.near(before.r:angle_to(tilt * quat.axis_angle(X, -step)) / step, 0, 0.15)
  test.near(closed:evaluate_trs(2.5).bone.t, { 0.5, 0, 0 }, 1e-12)
end)

test.case("a reference that names none of the clip's bones is refused", function()
  local c = wandering "linear"
  for _, reference in ipairs { { c, 0.5 }, { Bone = { X, IDENTITY, 1 } } } do
    test.fails(function()
      c:additive(reference)
    end, 'names no bone of clip "clip"')
  end
end)
