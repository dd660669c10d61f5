-- Tracks and clips: sampling, evaluating, plain data and files.
local test = require "anim.test"

local X, Y, Z = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)
local SAMPLE = "../fuzz/seeds/clip/version1.json"

local function about(axis, degrees)
  return quat.axis_angle(axis, math.rad(degrees))
end

local function rotation_at(track, time)
  return (select(2, track:sample_trs(time)))
end

local function turning(interpolation, from, to)
  local track = clip.track("bone", { interpolation = interpolation })
  track:add_rotation_key(0, from)
  track:add_rotation_key(1, to)
  return track
end

local function with_file(text, use)
  local base = os.tmpname()
  local path = base .. ".json"
  local file = assert(io.open(path, "wb"))
  assert(file:write(text) and file:close())
  local ok, problem = pcall(use, path)
  os.remove(path)
  os.remove(base)
  assert(ok, problem)
end

test.case("keys come in any order, replace their equals, and hold at the ends", function()
  local track = clip.track "bone"
  track:add_position_key(2, { 9, 9, 9 })
  track:add_position_key(0, { 0, 0, 0 })
  track:add_position_key(1, { 1, 0, 0 })
  track:add_position_key(2, { 1, 4, 0 })
  test.equal(#track, 3)
  test.near(track:sample_trs(0.25), vec3(0.25, 0, 0), 1e-15)
  test.near(track:sample_trs(1.5), vec3(1, 2, 0), 1e-15)
  test.equal(track:sample_trs(-1), vec3(0, 0, 0))
  test.equal(track:sample_trs(7), vec3(1, 4, 0))
  test.equal(tostring(track), 'track of bone "bone" (3 keys)')
end)

test.case("each interpolation follows its formula", function()
  local from, to = about(Z, 0), about(Z, 120)
  test.near(rotation_at(turning("linear", from, to), 0.25), about(Z, 30), 1e-12)
  local chord = 2 * math.atan(0.25 * to.z, 0.75 + 0.25 * to.w)
  test.near(rotation_at(turning("nlerp", from, to), 0.25), quat.axis_angle(Z, chord), 1e-12)
  test.near(rotation_at(turning("step", from, to), 0.999), from, 1e-15)
  test.near(rotation_at(turning("step", from, to), 1), to, 1e-15)

  local cubic = clip.track(1, { interpolation = { position = "cubic" } })
  cubic:add_position_key(1, { 1, 0, 0 }, { 99, 0, 0 }, { 3, 0, 0 })
  cubic:add_position_key(3, { 27, 0, 0 }, { 27, 0, 0 })
  test.near(cubic:sample_trs(1.5).x, 1.5 ^ 3, 1e-12)
  test.equal(cubic.interpolation, { position = "cubic", rotation = "linear", scale = "linear", morph = "linear" })
  cubic.interpolation = "step"
  test.equal(cubic:sample_trs(1.5).x, 1)
end)

test.case("a key's sign does not send a rotation the long way", function()
  local q = about(X, 20)
  for _, interpolation in ipairs { "linear", "nlerp", "cubic" } do
    local track = turning(interpolation, about(X, 10), { -q.x, -q.y, -q.z, -q.w })
    test.near(rotation_at(track, 0.5):angle_to(about(X, 15)), 0, 1e-12)
  end
end)

test.case("a cubic half turn stays a pure rotation", function()
  local track, flat = clip.track("bone", { interpolation = "cubic" }), { 0, 0, 0, 0 }
  track:add_rotation_key(0, about(Z, 0), flat, flat)
  track:add_rotation_key(1, about(Z, 180), flat, flat)
  test.near(track:sample(0.5) * X, Y, 1e-12)
end)

test.case("morph weights blend, and keep their count", function()
  local track = clip.track "face"
  test.equal(track:sample_morph(0), {})
  track:add_morph_key(0, { 0, 1 })
  track:add_morph_key(2, { 1, 0 })
  test.equal(track:sample_morph(0.5), { 0.25, 0.75 })
  test.fails(function()
    track:add_morph_key(1, { 1 })
  end, "must have 2 numbers")
end)

test.case("a channel with no keys takes its rest value", function()
  local s = skeleton.new {}
  s:add { name = "bone", offset = { 1, 2, 3 }, scale = { -2, 1, 1 } }
  local c = clip.new {}
  c:add_bone_track(turning("linear", about(Z, 0), about(Z, 90)))
  c:track("absent"):add_scale_key(0, 2)
  local rest = { { 1, 2, 3 }, { 0, 0, 0, 1 }, { -2, 1, 1 } }
  test.equal(select(3, c:track("bone"):sample_trs(0.5, rest)), vec3(-2, 1, 1))
  test.near(c:evaluate_trs(0.5).bone, { vec3(0, 0, 0), about(Z, 45), vec3(1, 1, 1) }, 1e-12)
  for _, rests in ipairs { s, { bone = rest } } do
    test.near(c:evaluate_trs(0.5, rests).bone, { vec3(1, 2, 3), about(Z, 45), vec3(-2, 1, 1) }, 1e-12)
    test.near(c:evaluate(1, rests).bone * X, vec3(1, 0, 3), 1e-12)
  end
  test.equal(c:evaluate(0, s).absent, nil)
  test.fails(function()
    c:evaluate(0, skeleton.new {})
  end, "no track")
end)

test.case("a clip loops or holds, and gives its last key at its duration", function()
  local c = clip.new { name = "lift" }
  c:track(1):add_position_key(0, { 0, 0, 0 })
  c:track(1):add_position_key(2, { 0, 2, 0 })
  local function heights()
    local list = {}
    for i, time in ipairs { -0.5, 0, 2, 2.5, 4 } do
      list[i] = c:evaluate_trs(time)[1][1].y
    end
    return list
  end
  test.equal(heights(), { 1.5, 0, 2, 0.5, 2 })
  c.loop = false
  test.equal(heights(), { 0, 0, 2, 2, 2 })
  test.equal(tostring(c), 'clip "lift" (2 s, 1 track, holds)')
  c.duration = 1
  test.equal(heights(), { 0, 0, 1, 1, 1 })
end)

test.case("an edit to a track reaches every clip that holds it, and no clone", function()
  local s = skeleton.new {}
  s:add { name = "bone" }
  local track, a, b = clip.track "bone", clip.new {}, clip.new {}
  track:add_position_key(0, X)
  a:add_bone_track(track)
  b:add_bone_track(track)
  local copy = a:clone()
  s:apply(a, 0)
  track:add_position_key(3, Y)
  s:apply(a, 3)
  test.near(s:joint "bone", Y, 1e-6)
  test.equal({ a.duration, b.duration, copy.duration }, { 3, 3, 0 })
  assert(rawequal(a:track "bone", track) and rawequal(b.tracks[1], track) and #a == 1 and track.bone == "bone")
end)

test.case("a version 1 file opens, with a byte order mark and CRLF too", function()
  local c = clip.load(SAMPLE, "stride")
  test.equal({ c.name, c.duration, c.loop, c.is_additive, c.velocity }, { "stride", 2, true, false, vec3(0, 0, 0.5) })
  test.near(c:evaluate_trs(1).hips, { vec3(0, 1.5, 0), about(Y, 45), vec3(1, 1, 1) }, 1e-12)
  test.equal(c:evaluate_trs(1.5)[2][3], vec3(2, 2, 2))
  test.equal(c:track(2):sample_morph(1), { 0.5, 0.5 })
  test.equal(c:events(0.5, 1.5), { { name = "right", time = 1 } })
  test.near(c:root_motion(0, 4), vec3(0, 0, 6), 1e-12)
  with_file('\xef\xbb\xbf{\r\n"kind": "skeletal",\r\n"name": "x"\r\n}\r\n', function(path)
    test.equal(clip.load(path).name, "x")
  end)
end)

test.case("tables and files lose nothing", function()
  local c = clip.load(SAMPLE)
  c.name = '=1+1"</script>\\\n é'
  for i = 1, 50 do
    c:track("3"):add_position_key(i / 30, { math.random() * 1e11, math.random() * 1e-300, -0.0 })
  end
  local data = c:to_table()
  test.equal(data.kind, "skeletal")
  test.equal(clip.from_table(data):to_table(), data)
  test.equal(clip.track_from_table(c:track("hips"):to_table()):to_table(), data.tracks[1])
  with_file("", function(path)
    c:save(path)
    local loaded = clip.load(path):to_table()
    test.equal(loaded, data)
    test.equal(1 / loaded.tracks[3].position.values[1][3], -math.huge)
  end)
  local growing = clip.from_table(clip.new({}):to_table())
  growing:track(1):add_scale_key(5, 1)
  test.equal(growing.duration, 5)
end)

test.case("a bad file is refused with its place and cause", function()
  local function track(channel)
    return '{"kind": "skeletal", "tracks": [{"bone": "a", "rotation": ' .. channel .. "}]}"
  end
  for _, case in ipairs {
    { "", ".json:1: not valid JSON" },
    { '{\n"kind": "skeletal",\n"name": ', ".json:3: not valid JSON" },
    { '{"asset": {}}', "not a clip" },
    { '{"kind": "skeletal", "version": 2, "new": 1}', "version 2" },
    { '{"kind": "skeletal", "trakcs": []}', 'did you mean "tracks"' },
    { '{"kind": "skeletal", "tracks": [{"bone": 0}]}', "tracks[1]: bone must be" },
    { '{"kind": "skeletal", "tracks": [{"bone": 1}, {"bone": 1}]}', "already has a track" },
    { '{"kind": "skeletal", "skeleton": [{"name": "a", "parent": 1}]}', "not an earlier bone" },
    { track '{"times": [0], "values": []}', "1 times but 0 values" },
    { track '{"times": [0], "values": [[0, 0, 1]]}', "tracks[1]: rotation: values[1] must have 4 numbers" },
    { track '{"times": [0], "values": [[0, 0, 0, 0]]}', "no length" },
    { track '{"times": [1, 1], "values": [[0, 0, 0, 1], [0, 0, 0, 1]]}', "times[2] must be later" },
    { ("["):rep(100) .. ("]"):rep(100), "nesting" },
  } do
    with_file(case[1], function(path)
      test.fails(function()
        clip.load(path)
      end, case[2])
    end)
  end
end)

test.case("wrong arguments are refused", function()
  local c = clip.new { name = "\xff", duration = 1 }
  local track = c:track "bone"
  for _, case in ipairs {
    { 'did you mean "loop"', clip.new, { lop = true } },
    { "duration", clip.new, { duration = -1 } },
    { '"cubic"', clip.track, "bone", { interpolation = "cubik" } },
    { "index from 1", clip.track, 0 },
    { "argument 2", track.add_position_key, track, 0 / 0, X },
    { "argument 3", track.add_position_key, track, 0, { 1, math.huge, 0 } },
    { "no length", track.add_rotation_key, track, 0, { 0, 0, 0, 0 } },
    { "already has a track", c.add_bone_track, c, clip.track "bone" },
    { 'pose of bone "bone"', c.evaluate, c, 0, { bone = 5 } },
    { "past the end", c.add_event, c, 1.1, "late" },
    { "0 or more", c.add_event, c, -1, "early" },
    { "not UTF-8", c.save, c, "never.json" },
    { "ends in .json", c.save, c, "never.glb" },
    { 'did you mean "stride"', clip.load, SAMPLE, "strid" },
    { "missing.json", clip.load, "missing.json" },
  } do
    test.fails(function()
      case[2](table.unpack(case, 3))
    end, case[1])
  end
end)

test.case("a clip's track takes the options of clip.track, and keys take named components", function()
  local c = clip.new()
  c:track("a", { interpolation = "step" }):add_position_key(0, { x = 1, y = 2, z = 3 })
  c:track("a"):add_position_key(1, { 0, 0, 0 })
  test.equal(c:evaluate_trs(0.9).a.t, vec3(1, 2, 3))
  test.fails(function()
    c:track("b", { interpolate = "step" })
  end, 'did you mean "interpolation"')
  test.equal(#c, 1)
end)

test.case("view may find a track by index, but not add one", function()
  local c = clip.new()
  local first = c:track(1)
  engine.go(nil, nil, function()
    test.equal(c:track(1), first)
    c:track(2)
  end)
  test.fails(engine.step, "view")
  test.equal(#c, 1)
end)
