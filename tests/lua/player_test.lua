local player = require "anim.player"
local test = require "anim.test"

local UP = vec3(0, 1, 0)

-- Each clip takes the bone along X from one value to another, and turns it by as many radians.
local function rig(clips)
  local s = skeleton.new { rotation = quat.axis_angle(UP, math.pi / 2), scale = 2 }
  s:add { name = "root", rotation = quat.euler(0.3, 0, 0), scale = 0.5 }
  s:add { name = "bone", parent = "root" }
  for _, given in ipairs(clips) do
    local c = clip.new { name = given[1], loop = given.loop, velocity = { 0, 0, given.speed or 0 } }
    for time, value in pairs { [0] = given[3], [given[2]] = given[4] } do
      c:track("bone"):add_position_key(time, { value, 0, 0 })
      c:track("bone"):add_rotation_key(time, quat.axis_angle(UP, value))
    end
    for name, time in pairs(given.events or {}) do
      c:add_event(time, name)
    end
    s:add_clip(c)
  end
  return s
end

local function value_of(p)
  return p.skeleton:get("bone").x
end

-- Steps to a time, calling `each(p)` before every update. Returns the player, and the names and times of its events.
local function run(clips, options, seconds, each)
  local p, names, times
  engine.go(function()
    if each then
      each(p)
    end
    for _, event in ipairs(p:update()) do
      names[#names + 1], times[#times + 1] = event.name, event.time
    end
  end, function()
    p, names, times = player.new(rig(clips), options), {}, {}
  end)
  engine.seek(0)
  engine.seek(math.floor(seconds * engine.fps / engine.time_scale + 0.5))
  return p, table.concat(names, " "), times
end

local function at(time)
  return math.abs(engine.time - time) < 1e-9
end

local HELD = { { "zero", 1, 0, 0 }, { "one", 1, 1, 1, speed = 1 }, { "two", 1, 2, 2 } }

test.case("a cross-fade eases from one clip to the other, however often it is asked for", function()
  local p = run(HELD, nil, 0.3, function(p)
    if engine.time > 0.19 then
      p:play("one", { fade = 0.4 })
    end
  end)
  test.near(value_of(p), 3 / 16 - 2 / 64)
  test.equal(p.state, "one")
  engine.run(9)
  test.near(value_of(p), 1)
end)

test.case("an interrupted fade goes on under the next", function()
  local p = run(HELD, nil, 0.4, function(p)
    p:play(engine.time < 0.19 and "one" or "two", { fade = engine.time < 0.19 and 0.8 or 0.4 })
  end)
  test.near(value_of(p), 0.5 * 0.5 + 0.5 * 2)
  engine.run(7)
  test.equal(#p:get_frame_state().layers, 1)
end)

test.case("an inertial change keeps value and velocity, even in the middle of another", function()
  local clips = { { "rise", 2, 0, 2, speed = 2 }, { "fall", 2, 0.2, -1 }, { "hold", 1, 1, 1, speed = -1 } }
  local samples = {}
  engine.subframes = 19
  local p = run(clips, nil, 1.2, function(p)
    p:play(engine.time < 0.299 and "rise" or engine.time < 0.499 and "fall" or "hold", { fade = 0.6, inertial = true })
    p:update()
    local position, rotation = p.skeleton:get "bone"
    samples[engine.frame * 20 + (engine.subframe + 19) % 20] =
      vec3(position.x, 2 * math.atan(rotation.y, rotation.w), p.skeleton.position.x)
  end)
  for i = 21, 36 * 20 do
    local change = (samples[i + 1] - samples[i] * 2 + samples[i - 1]) / engine.delta_time
    test.near(change, vec3(0), 0.05) -- where a cut changes these velocities by 1.6, 1.6 and 4
  end
  test.near(value_of(p), 1)
end)

local GAITS = {
  { "idle", 5, 0, 0, events = { breath = 1 } },
  { "walk", 1, 0, 1, speed = 1, events = { left = 0, right = 0.5 } },
  { "run", 0.5, 0, 1, speed = 4, events = { right = 0, left = 0.25 } },
}

local function moving(speed, rate)
  local blend =
    { { clip = "idle", at = 0, sync = false }, { clip = "walk", at = 1 }, { clip = 3, at = 4, offset = 0.5 } }
  local states = { move = { parameter = "speed", blend = blend } }
  return { start = "move", parameters = { speed = speed }, states = states, speed = rate }
end

test.case("a blend's clips share a phase, each from its offset", function()
  local p = run(GAITS, moving(2.5), 0.3)
  test.near(p.phase, 0.3 / 0.75)
  test.near(value_of(p), (0.4 + 0.9) / 2)
  test.near(p.skeleton.position, vec3(2 * 0.4 * 1.5, 0, 0))
end)

test.case("a clip that keeps its own pace does not slow the cycle", function()
  local p = run(GAITS, moving(0.25), 0.8)
  test.near({ p.phase, p.skeleton.position.x }, { 0.8, 2 * 0.25 * 0.8 })
end)

test.case("a blend over two parameters is exact at its clips, and between neighbours", function()
  local blend = { { clip = "zero", at = { 0, 0 } }, { clip = "one", at = { 1, 0 } }, { clip = "two", at = { 0, 1 } } }
  local p = player.new(rig(HELD), {
    start = "aim",
    parameters = { x = 0, y = 0 },
    states = { aim = { parameter = { "x", "y" }, blend = blend } },
  })
  for _, case in ipairs { { 1, 0, 1 }, { 0, 1, 2 }, { 0, 7, 2 }, { 0.5, -1, 0.5 }, { -2, -2, 0 } } do
    p:set("x", case[1])
    p:set("y", case[2])
    p:update()
    test.near({ p:get "x", value_of(p) }, { case[1], case[3] })
  end
end)

for _, rate in ipairs { 1, -1 } do
  test.case(("steps alternate at speed %d while the heaviest clip keeps changing"):format(rate), function()
    local p, names = run(GAITS, moving(1, rate), 20, function(p)
      p:set("speed", engine.rng:uniform(1, 4))
    end)
    test.equal({ names:find "left left", names:find "right right" }, {})
    local half_cycles = 2 * math.abs(p:get_frame_state().layers[1].phase - (rate < 0 and 1 or 0))
    test.equal(select(2, names:gsub("%a+", "")), math.floor(half_cycles) + (rate > 0 and 1 or 0))
  end)
end

test.case("a change in step doubles no event and skips none", function()
  local clips = { GAITS[2], { "jog", 0.6, 0, 1, events = { left = 0, right = 0.3 } } }
  local _, names = run(clips, nil, 10, function(p)
    p:play(engine.frame // 5 % 2 == 0 and "walk" or "jog", { sync = true })
  end)
  test.equal(names:gsub("left right ?", ""):gsub("left$", ""), "")
  test.equal(#names > 12 * #"left right ", true)
end)

for _, time_scale in ipairs { 1, 75 } do
  test.case(("an event at 0 comes three times in 2.5 s, at time_scale %d"):format(time_scale), function()
    engine.time_scale = time_scale
    local _, names, times = run({ { "loop", 1, 0, 1, events = { go = 0 } } }, nil, 2.5)
    test.equal(names, "go go go")
    test.near(times, { 0, 1, 2 })
  end)
end

local ONCE = { { "once", 1, 0, 1, loop = false, speed = 1, events = { middle = 0.5, done = 1 } }, HELD[1] }

test.case("an event at the end comes once when the script then changes clip", function()
  local p, names = run(ONCE, nil, 2, function(p)
    if p.finished then
      p:play "zero"
      p:update()
    end
  end)
  test.equal({ names, p.state }, { "middle done", "zero" })
end)

test.case("backwards, a clip starts at its end and each event comes once", function()
  local p, names, times = run(ONCE, { speed = -1 }, 2)
  test.equal({ names, p.finished, p.phase }, { "done middle", true, 0 })
  test.near(times, { 0, 0.5 })
  test.near(p.skeleton.position, vec3(-2, 0, 0))
end)

test.case("root motion forwards and then back comes to nothing", function()
  local p = run({ GAITS[2] }, nil, 2, function(p)
    p.speed = engine.frame > 30 and -1 or 1
  end)
  test.near(p.skeleton.position, vec3(0))
end)

test.case("a turn that is played once is whole, whatever the step", function()
  engine.time_scale = 9
  local s, turn = rig {}, clip.new { name = "turn", loop = false }
  turn:track("root"):add_rotation_key(0, quat.euler(0.3, 0, 0))
  turn:track("root"):add_rotation_key(1, quat.euler(0.3, math.pi / 2, 0))
  s:add_clip(turn:extract_root_motion("root", { yaw = true }))
  local p = player.new(s)
  engine.go(function()
    p:update()
  end)
  engine.run(6)
  test.near(s.rotation:angle_to(quat.axis_angle(UP, math.pi)), 0, 1e-5)
end)

for _, timing in ipairs { { 0, 1 }, { 3, 1 }, { 0, 6 }, { 1, 0.5 } } do
  test.case(("with %d subframes at time_scale %g, the same place is reached"):format(table.unpack(timing)), function()
    engine.subframes, engine.time_scale = table.unpack(timing)
    local clips = { { "dash", 0.45, 0, 1, loop = false, speed = 3, events = { done = 0.45 } }, GAITS[2], HELD[1] }
    local options = { transitions = { { from = "dash", to = "walk", fade = 0 } } }
    local p, names, times = run(clips, options, 2, function(p)
      if at(1.2) then
        p:play("zero", { fade = 0.5 })
      end
    end)
    test.equal(names, "done left right")
    test.near(times, { 0.45, 0.45, 0.95 })
    test.near(p.skeleton.position.x, 2 * (3 * 0.45 + 0.75 + 0.5 / 2))
  end)
end

test.case("the first transition that applies is taken, one an update", function()
  local function always()
    return true
  end
  local transitions = {
    { from = { "one", "two" }, to = "zero", when = function() end },
    { from = "zero", to = "one", when = always },
    { to = "two", when = always },
  }
  local p, states = player.new(rig(HELD), { transitions = transitions, root_motion = false }), {}
  for i = 1, 3 do
    p:update()
    states[i] = p.state
  end
  test.equal(states, { "one", "two", "two" })
end)

test.case("a restored state goes on as the original, and seeking repeats it", function()
  local function vary(p)
    p:set("speed", 2 + 2 * math.sin(engine.time))
    p:play(engine.frame // 7 % 2 == 0 and "move" or "walk", { inertial = engine.frame % 3 == 0, fade = 0.5 })
  end
  local twin, original
  run(GAITS, moving(1), 2, function(p)
    if engine.frame == 25 then
      twin, original = player.new(p.skeleton:clone(), moving(0)), p
      twin:set_frame_state(p:get_frame_state())
    end
    vary(p)
    if engine.frame >= 25 then
      vary(twin)
      twin:update()
    end
  end)
  local place = original.skeleton:joint "bone"
  test.equal(twin.skeleton:joint "bone", place)
  engine.seek(3)
  engine.seek(60)
  test.equal(original.skeleton:joint "bone", place)
end)

test.case("a state of 0.1.0 is taken, with its lead", function()
  local p, none = player.new(rig(HELD)), { position = false, rotation = false, scale = false }
  local layer = { name = "two", age = 0, fade = 1, time = 0.25, phase = 0, pace = 0, leader = false, weights = { 1 } }
  local lead = { age = 0.5, fade = 1, velocity = vec3(0), spin = vec3(0), morphs = {} }
  lead.bones = { none, { position = { vec3(-2, 0, 0), vec3(0) }, rotation = false, scale = false } }
  p:set_frame_state {
    time = 0,
    speed = 1,
    root_motion = true,
    parameters = {},
    events = {},
    layers = { layer },
    lead = lead,
  }
  p:update()
  test.equal({ p.state, p.phase }, { "two", 0.25 })
  test.near(value_of(p), 2 - 2 / 2)
end)

test.case("a damaged state is refused, and changes nothing", function()
  local p = run(GAITS, moving(1), 0.5, function(p)
    p:play(engine.frame < 12 and "move" or "walk", { inertial = true, fade = 1 })
  end)
  local good = p:get_frame_state()
  for _, damage in ipairs {
    { "layers", "weights", { 0.5, 0.5 } },
    { "layers", "leader", 7 },
    { "layers", "phase", 0 / 0 },
    { "layers", "turns", "none" },
    { "lead", "bones", 3 },
    { "lead", "root", {} },
  } do
    local state = p:get_frame_state()
    local part = damage[1] == "lead" and state.lead or state.layers[1]
    part[damage[2]] = damage[3]
    test.fails(function()
      p:set_frame_state(state)
    end, "get_frame_state gave")
    test.equal(p:get_frame_state(), good)
  end
end)

test.case("mistakes are named", function()
  local s = rig(ONCE)
  local p = player.new(s, { parameters = { speed = 0 } })
  local function blend(...)
    return { parameters = { x = 0 }, states = { mix = { parameter = "x", blend = { ... } } } }
  end
  for _, case in ipairs {
    { "must be a skeleton", player.new, {} },
    { 'did you mean "states"', player.new, s, { state = {} } },
    { 'did you mean "once"', player.new, s, { start = "ocne" } },
    { 'did you mean "zero"', player.new, s, { states = { a = { clip = "zer" } } } },
    { "needs either", player.new, s, { states = { a = {} } } },
    { "needs `to`", player.new, s, { transitions = { { from = "once" } } } },
    { "list of transitions", player.new, s, { transitions = { to = "once" } } },
    { "must loop", player.new, s, blend { clip = "once", at = 0 } },
    { "at must be", player.new, s, blend { clip = "zero", at = "0" } },
    { "needs a number for each", player.new, s, blend { clip = "zero", at = { 0, 1 } } },
    { "same place", player.new, s, blend({ clip = "zero", at = 0 }, { clip = "zero", at = 0 }) },
    { 'did you mean "fade"', p.play, p, "zero", { fad = 1 } },
    { "not both", p.play, p, "zero", { sync = true, phase = 0 } },
    { 'did you mean "speed"', p.set, p, "sped", 1 },
    { "finite", p.set, p, "speed", 0 / 0 },
    { "colon", p.update },
    { "get_frame_state gave", p.set_frame_state, p, {} },
  } do
    test.fails(function()
      case[2](table.unpack(case, 3))
    end, case[1])
  end
  test.fails(function()
    p.state = "zero"
  end, "cannot be set")
  test.fails(function()
    return p.finshed
  end, 'did you mean "finished"')
end)

test.case("states that end at once cannot go round for ever", function()
  test.fails(function()
    run({ { "flash", 0, 0, 0 } }, { transitions = { { from = "flash", to = "flash" } } }, 0.1)
  end, "any duration")
end)

test.case("a clip is given by name, by index or as itself", function()
  local hero = require("anim.humanoid").new()
  local p = player.new(hero, { start = hero.clips.run, states = { go = "walk", part = hero.clips.run:slice(0, 0.3) } })
  test.equal(p.state, "run")
  p:play(2)
  test.equal(p.state, hero.clips[2].name)
  p:play "go"
  p:play "part"
  test.equal(p.state, "part")
  test.fails(function()
    p:play(99)
  end, "has no clip 99")
end)

test.case("a boolean parameter drives a transition, but no blend", function()
  local hero = require("anim.humanoid").new()
  local function waving(p)
    return p:get "waving"
  end
  local p = player.new(hero, { parameters = { waving = false }, transitions = { { to = "wave", when = waving } } })
  p:update()
  test.equal(p.state, "idle")
  p:set("waving", true)
  p:update()
  test.equal(p.state, "wave")
  test.fails(function()
    p:set("waving", 1)
  end, "waving must be a boolean")
  local states = { move = { parameter = "waving", blend = { { clip = "walk", at = 0 } } } }
  test.fails(function()
    player.new(hero, { parameters = { waving = true }, states = states })
  end, 'parameter "waving" must be a finite number')
  test.fails(function()
    player.new(hero, { states = states })
  end, "give it a first value in `parameters`")
end)

test.case("a mirrored character walks the mirror image of a curved path", function()
  local function walked(scale)
    local s = skeleton.new { scale = scale }
    s:add { name = "root" }
    local curve = clip.new { name = "curve" }
    local track = curve:track "root"
    for i = 0, 8 do
      local angle = i / 8
      track:add_position_key(angle, { 1 - math.cos(angle), 0, math.sin(angle) })
      track:add_rotation_key(angle, quat.axis_angle({ 0, 1, 0 }, angle))
    end
    s:add_clip(curve:extract_root_motion("root", { yaw = true }))
    return s, player.new(s)
  end
  local plain, first = walked(1)
  local mirrored, second = walked { -1, 1, 1 }
  engine.go(function()
    first:update()
    second:update()
  end)
  engine.run(61)
  test.near(plain.position, { 1 - math.cos(2), 0, math.sin(2) }, 1e-3)
  test.near(mirrored.position, plain.position * vec3(-1, 1, 1), 1e-5)
end)

test.case("a cross-fade stays on its arc when two rotations pass half a turn apart", function()
  for _, interrupted in ipairs { false, true } do
    local s = skeleton.new {}
    s:add { name = "arm" }
    s:add { name = "hand", parent = "arm", offset = { 0, -1, 0 } }
    for name, sign in pairs { front = -1, back = 1, late = 1 } do
      local c = clip.new { name = name, loop = false }
      c:track("arm"):add_rotation_key(0, quat.axis_angle({ 1, 0, 0 }, sign * math.rad(70)))
      c:track("arm"):add_rotation_key(1, quat.axis_angle({ 1, 0, 0 }, sign * math.rad(110)))
      s:add_clip(c)
    end
    local p, last = player.new(s, { start = "front" }), nil
    p:play("back", { fade = 1 })
    clip.record(s, { duration = 1.5, fps = 60 }, function(time)
      if interrupted and time > 0.6 then
        p:play("late", { fade = 0.8 })
      end
      p:set_frame_state(p:get_frame_state())
      p:update()
      local hand = s:joint "hand"
      assert(hand:distance(last or hand) < 0.15)
      if not interrupted and time <= 1 then
        local angle = math.rad(70 + 40 * time) * (2 * time * time * (3 - 2 * time) - 1)
        test.near(hand, vec3(0, -math.cos(angle), -math.sin(angle)), 1e-5)
      end
      last = hand
    end)
  end
end)
