-- Posing skeletons from clips: apply, blend, mix and layer.
local test = require "anim.test"

local X, Y, Z = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)

local function turn(degrees)
  return quat.axis_angle(Z, math.rad(degrees))
end

local function rig()
  local s = skeleton.new { position = { 1, 2, 3 } }
  s:add { name = "root", rotation = quat.axis_angle(X, 1), scale = { -2, 1, 1 } }
  s:add { name = "spine", parent = "root", offset = Y }
  s:add { name = "leg", parent = "root", offset = -Y }
  s:add { name = "arm", parent = "spine", offset = X }
  return s
end

-- A clip that holds bones at angles about Z.
local function held(angles)
  local c = clip.new()
  for bone, degrees in pairs(angles) do
    c:track(bone):add_rotation_key(0, turn(degrees))
  end
  return c
end

local function check_angles(s, angles)
  for bone, degrees in pairs(angles) do
    test.near(select(2, s:get(bone)) * X, turn(degrees) * X, 1e-6)
  end
end

local function swing(from, to, interpolation)
  local c, track = clip.new(), clip.track("arm", { interpolation = interpolation })
  track:add_rotation_key(0, from)
  track:add_rotation_key(1, to)
  c:add_bone_track(track)
  return c
end

test.case("channels without keys take the rest pose", function()
  local s = rig()
  s:set("leg", { position = Z, rotation = turn(5) })
  s:apply(held { root = 30 }, 0)
  test.near(select(3, s:get "root"), { -2, 1, 1 }, 0)
  test.near({ s:get "leg" }, { s:get_rest "leg" }, 0)
end)

test.case("a constant track on an ancestor changes nothing", function()
  local s, c = rig(), swing(turn(0), turn(80))
  s:apply(c, 0.4)
  local before = s:transform "arm" * X
  c:track("root"):add_rotation_key(0, quat.axis_angle(X, 1))
  s:apply(c, 0.4)
  test.equal(s:transform "arm" * X, before)
end)

test.case("a bone that no clip moves is still to the last bit", function()
  local s, c = rig(), swing(turn(0), turn(80))
  local before = s:joint "spine"
  for step = 1, 20 do
    s:blend(c, 0.1, c, 0.9, step / 21)
    test.equal(s:joint "spine", before)
  end
end)

test.case("each interpolation gives its own angle", function()
  local s = rig()
  local function nlerp(t)
    return 2 * math.deg(math.atan(t * math.sin(math.pi / 3), 1 - t / 2))
  end
  for interpolation, degrees in pairs { linear = 30, step = 0, nlerp = nlerp(0.25), cubic = nlerp(5 / 32) } do
    s:apply(swing(turn(0), turn(120), interpolation), 0.25)
    check_angles(s, { arm = degrees })
  end
end)

test.case("keys of opposite sign take the shorter way", function()
  local s, q = rig(), turn(20)
  s:apply(swing(turn(10), quat(-q.x, -q.y, -q.z, -q.w)), 0.5)
  check_angles(s, { arm = 15 })
end)

test.case("a cubic half turn keeps its size", function()
  local s = rig()
  s:apply(swing(turn(0), turn(180), "cubic"), 0.5)
  test.near((s:transform "arm" * Z):distance(s:joint "arm"), 1, 1e-6)
  test.near((s:transform "arm" * X):distance(s:joint "arm"), 1, 1e-6)
end)

test.case("a clip loops or holds", function()
  local s, c = rig(), swing(turn(0), turn(40))
  local rows = { { true, 1, 40 }, { true, 2.25, 10 }, { true, -0.25, 30 }, { false, 7, 40 }, { false, -1, 0 } }
  for _, row in ipairs(rows) do
    c.loop = row[1]
    s:apply(c, row[2])
    check_angles(s, { arm = row[3] })
  end
end)

test.case("an edit through a held track shows at once, on every kind of skeleton", function()
  local s, other, c = rig(), skeleton.new(), swing(turn(0), turn(40))
  other:add { name = "arm" }
  local track = c:track "arm"
  for _, degrees in ipairs { 20, 35 } do
    track:add_rotation_key(0.5, turn(degrees))
    s:apply(c, 0.5)
    other:apply(c, 0.5)
    check_angles(s, { arm = degrees })
    check_angles(other, { arm = degrees })
  end
end)

test.case("a clip for other bones is an error that leaves the pose", function()
  local s = rig()
  s:apply(held { arm = 10 }, 0)
  test.fails(function()
    s:blend(held { arm = 50 }, 0, held { amr = 1 }, 0, 0.5)
  end, 'did you mean "arm"')
  check_angles(s, { arm = 10 })
end)

test.case("blend is in translation, rotation and scale", function()
  local s, b = rig(), held { arm = 170 }
  b:track("arm"):add_position_key(0, { 5, 0, 0 })
  b:track("arm"):add_scale_key(0, 3)
  s:blend(held { leg = 40 }, 0, b, 0, 0.25)
  check_angles(s, { arm = 42.5, leg = 30 })
  local position, _, scale = s:get "arm"
  test.near({ position, scale }, { { 2, 0, 0 }, { 1.5, 1.5, 1.5 } }, 1e-6)
  s:blend(held { leg = 40 }, 0, b, 0, 1 + 1e-9)
  check_angles(s, { arm = 170, leg = 0 })
  test.fails(function()
    s:blend(b, 0, b, 0, 50)
  end, "from -10 to 10")
end)

test.case("mix takes weights as shares", function()
  local s, entries = rig(), {}
  for i = 1, 12 do
    entries[i] = { held { arm = 10 * i }, 0, i % 3 }
  end
  s:mix(entries)
  check_angles(s, { arm = 10 * (1 + 4 + 7 + 10 + 2 * (2 + 5 + 8 + 11)) / 12 })
  table.move(entries, 1, 12, 13)
  s:mix(entries)
  check_angles(s, { arm = 10 * (1 + 4 + 7 + 10 + 2 * (2 + 5 + 8 + 11)) / 12 })
  local c = entries[1][1]
  for text, wrong in pairs {
    ["above 0"] = { { c, 0, 0 } },
    ["entry 2 has a weight below 0"] = { { c, 0, 1 }, { c, 0, -1 } },
    ["entry 1 must be {clip, time, weight}"] = { { c, 0 } },
    ["entry 2 must be {clip, time, weight}"] = { { c, 0, 1 }, { c, 0, 1, mask = "arm" } },
    ["entry 3 must be {clip, time, weight}"] = { { c, 0, 1 }, { c, 0, 1 }, { c, 0, 1, 1 } },
    ["a list of {clip, time, weight}"] = { { c, 0, 1 }, [3] = { c, 0, 1 } },
    ["entry 1 has a time that"] = { { c, 0 / 0, 1 } },
    ['no clip "walk"'] = { { "walk", 0, 1 } },
  } do
    test.fails(function()
      s:mix(wrong)
    end, text)
  end
end)

test.case("a layer touches only its keyed channels, within its mask", function()
  local s, base, over = rig(), held { spine = 10, leg = 10, arm = 10 }, held { spine = 50, leg = 50, arm = 50 }
  for _, row in ipairs {
    { nil, nil, { spine = 50, leg = 50, arm = 50 } },
    { 0.5, "spine", { spine = 30, leg = 10, arm = 30 } },
    { 0.5, { spine = 0.5, [3] = 1 }, { spine = 20, leg = 30, arm = 10 } },
    { 1, { 0, 0, 0, 0.25 }, { spine = 10, leg = 10, arm = 20 } },
  } do
    s:apply(base, 0)
    s:set("arm", { position = Z })
    s:layer(over, 0, row[1], { mask = row[2] })
    check_angles(s, row[3])
    test.equal(s:get "arm", Z)
  end
  test.fails(function()
    s:layer(over, 0, 1, { mask = { arm = 2 } })
  end, "from 0 to 1")
end)

test.case("an additive layer adds in full where the base was masked off", function()
  local s = rig()
  s:layer(held { arm = 70, leg = 70 }, 0, 1, { mask = "leg" })
  s:layer(held { arm = 40, leg = 40 }, 0, 0.5, { additive = true })
  check_angles(s, { arm = 20, leg = 90 })
end)

test.case("an additive layer works about the bone's own axes", function()
  local s, c = rig(), held { root = 90 }
  c:track("root"):add_position_key(0, { 0, 0, 4 })
  c:track("root"):add_scale_key(0, 3)
  s:layer(c, 0, 0.5, { additive = true })
  local position, rotation, scale = s:get "root"
  test.near({ position, scale }, { { 0, 0, 2 }, { -4, 2, 2 } }, 1e-6)
  test.near(rotation * X, quat.axis_angle(X, 1) * turn(45) * X, 1e-6)
end)

test.case("clips are listed in order, and found by name", function()
  local s = rig()
  test.equal(s:add_clip(clip.new { name = "idle" }), 1)
  test.equal(s:add_clip(clip.new { name = "walk" }), 2)
  s.play = "walk"
  local better = clip.new { name = "walk" }
  test.equal(s:add_clip(better), 2)
  test.equal({ #s.clips, s.clips[2], s.clips.walk, s.play }, { 2, better, better, better })
  test.equal(s.clips[3], nil)
  test.fails(function()
    return s.clips.wakl
  end, 'did you mean "walk"')
  test.fails(function()
    s.clips.run = better
  end, "add_clip")
end)

test.case("weights outside 0 to 1 go on past the two poses", function()
  local s, far = rig(), held { arm = 50, leg = 50 }
  far:track("arm"):add_position_key(0, X * 3)
  far:track("arm"):add_scale_key(0, 1.5)
  for _, weight in ipairs { -1, -0.25, 1.5, 4 } do
    local moved = { X * (1 + 2 * weight), vec3(1, 1, 1) * (1 + 0.5 * weight) }
    s:blend(held { arm = 10, spine = 20 }, 0, far, 0, weight)
    check_angles(s, { arm = 10 + 40 * weight, spine = 20 - 20 * weight, leg = 50 * weight })
    test.near({ (s:get "arm"), (select(3, s:get "arm")) }, moved, 1e-6)
    test.near(select(3, s:get "root"), { -2, 1, 1 }, 0)

    s:apply(held { arm = 10, spine = 20 }, 0)
    s:layer(far, 0, weight, { mask = "spine" })
    check_angles(s, { arm = 10 + 40 * weight, spine = 20, leg = 0 })
    test.near({ (s:get "arm"), (select(3, s:get "arm")) }, moved, 1e-6)

    s:apply(held { arm = 10, leg = 10 }, 0)
    s:layer(far, 0, weight, { additive = true, mask = { arm = 1, leg = 0.5 } })
    check_angles(s, { arm = 10 + 50 * weight, leg = 10 + 25 * weight })
    test.near({ s:get "arm", (s:get "leg") }, { X * (1 + 3 * weight), -Y }, 1e-6)
  end
end)

test.case("a layer's options may stand in the place of its weight", function()
  local s = rig()
  s:layer(held { arm = 50, leg = 50 }, 0, { mask = "leg" })
  check_angles(s, { arm = 0, leg = 50 })
end)

test.case("an evaluated pose answers to t, r and s, and goes back into set and rests", function()
  local s, c = rig(), held { arm = 30 }
  local pose = c:evaluate_trs(0, s).arm
  test.equal({ pose.t, pose.r, pose.s, pose.other }, { table.unpack(pose) })
  pose.t = Z
  s:set("leg", pose)
  test.near({ s:get "leg" }, { Z, turn(30), { 1, 1, 1 } }, 1e-6)
  test.near(c:evaluate_trs(0, { arm = s:transform "spine" }).arm.t, s:joint "spine", 1e-12)
  test.fails(function()
    s:set("leg", { 1, 2, 3 })
  end, "translation")
  test.equal({ s:find(4), s:find(5) or false, s:find(0) or false }, { 4, false, false })
end)
