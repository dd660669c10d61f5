-- Feet are judged by the skinned vertices of the left shoe, during the stance that the clip was made with.
local feet = require "anim.feet"
local humanoid = require "anim.humanoid"
local player = require "anim.player"
local test = require "anim.test"

local SHOES, LEVEL = 5, vec3(1, 0, 1)
local STANCE = { walk = 0.6, run = 0.32 }

local function slope(along, across)
  return function(x, z)
    return along * z + across * x
  end
end

local function steps(rise, tread)
  return function(_, z)
    return rise * math.floor(z / tread)
  end
end

local function hills(x, z)
  return 0.3 * math.sin(0.8 * z) + 0.1 * math.sin(x + z / 2)
end

local function sole_of(s)
  local sole = {}
  for i, vertex in ipairs(s:vertices(SHOES)) do
    sole[#sole + 1] = vertex.x > 0 and vertex.y < 1e-4 and i or nil
  end
  return sole
end

-- The worst slide of a vertex that touches, the worst gap under the sole or depth of it, and the longest move of the
-- ankle and of the hips in one step.
local function measure(gait, ground, options)
  options = options or {}
  local s = humanoid.new()
  local sole = sole_of(s)
  s.scale, s.rotation = options.scale or 1, quat.axis_angle({ 0, 1, 0 }, options.heading or 0)
  local motion, footwork = player.new(s, { start = gait }), feet.new(s, { ground = options.ground or ground })
  local worst, touched, last = { slide = 0, gap = 0, ankle = 0, hips = 0 }, {}, {}
  engine.go(function()
    s.position = s.position + s.rotation * vec3(0, 0, (options.drift or 0) * engine.delta_time)
    s.rotation = s.rotation * quat.axis_angle({ 0, 1, 0 }, (options.turn or 0) * engine.delta_time)
    motion:update()
    footwork:update()
    for name, joint in pairs { ankle = s:joint "LeftFoot", hips = s:joint "Hips" } do
      worst[name], last[name] = math.max(worst[name], joint:distance(last[name] or joint)), joint
    end
    if motion.phase > STANCE[gait] then
      touched = {}
      return
    end
    local vertices, lowest = s:vertices(SHOES), math.huge
    for _, i in ipairs(sole) do
      local height = vertices[i].y - ground(vertices[i].x, vertices[i].z)
      lowest = math.min(lowest, height)
      if height < 0.002 then
        touched[i] = touched[i] or vertices[i]
        worst.slide = math.max(worst.slide, ((vertices[i] - touched[i]) * LEVEL):length())
      end
    end
    worst.gap = math.max(worst.gap, math.abs(lowest))
  end)
  engine.run(options.frames or 200)
  return worst
end

local function check_planted(worst)
  print(("slide %.1f mm, gap %.1f mm"):format(1000 * worst.slide, 1000 * worst.gap))
  test.near({ worst.slide, worst.gap }, { 0, 0 }, 0.005)
end

local GROUNDS = {
  { "up a slope", slope(0.3, 0.1) },
  { "down a slope", slope(-0.3, 0) },
  { "over hills", hills },
  { "up steps", steps(0.15, 0.45) },
  { "down steps", steps(-0.15, 0.45) },
  { "up stairs", steps(0.17, 0.3) },
  { "down stairs", steps(-0.17, 0.3) },
}

for _, gait in ipairs { "walk", "run" } do
  for _, ground in ipairs(GROUNDS) do
    test.case(("a %s %s keeps its feet planted"):format(gait, ground[1]), function()
      check_planted(measure(gait, ground[2]))
    end)
  end
end

-- A jump is as long in a short step as in a long one, so it shows as a great speed.
for _, ground in ipairs(GROUNDS) do
  test.case(("nothing jumps in a walk %s"):format(ground[1]), function()
    engine.subframes = 7
    local worst = measure("walk", ground[2], { frames = 70 })
    check_planted(worst)
    print(("ankle %.1f m/s, hips %.1f m/s"):format(worst.ankle / engine.delta_time, worst.hips / engine.delta_time))
    test.near(worst.ankle / engine.delta_time, 0, 9)
    test.near(worst.hips / engine.delta_time, 0, 5)
  end)
end

-- How far a point is inside steps that cross Z: the shortest way out, by the tread or by a riser.
local function depth_in(ground, point)
  local depth = ground(point.x, point.z) - point.y
  for millimetres = 1, math.floor(1000 * depth) do
    local reach = millimetres / 1000
    if math.min(ground(point.x, point.z - reach), ground(point.x, point.z + reach)) <= point.y then
      return reach
    end
  end
  return depth
end

-- From a level floor onto `ground`, at whole frames: the greatest change in the hips' rise from one to the next, the
-- deepest point of either sole, and the hips' mean height over the steps.
local function measure_looks(gait, ground, scale)
  local s, soles = humanoid.new(), {}
  for i, vertex in ipairs(s:vertices(SHOES)) do
    soles[#soles + 1] = vertex.y < 1e-4 and i or nil
  end
  s.scale = scale or 1
  local motion, footwork = player.new(s, { start = gait }), feet.new(s, { ground = ground })
  local heights, jolt, depth, sum, count = {}, 0, 0, 0, 0
  engine.go(function()
    motion:update()
    footwork:update()
    if math.abs(30 * engine.time - #heights) > 1e-6 then
      return
    end
    local hips, vertices, n = s:joint "Hips", s:vertices(SHOES), #heights
    heights[n + 1] = hips.y
    jolt = n < 2 and 0 or math.max(jolt, math.abs(hips.y - 2 * heights[n] + heights[n - 1]))
    for _, i in ipairs(soles) do
      depth = math.max(depth, depth_in(ground, vertices[i]))
    end
    if ground(hips.x, hips.z) ~= 0 then
      sum, count = sum + hips.y - ground(hips.x, hips.z), count + 1
    end
  end)
  engine.run(gait == "walk" and 210 or 120)
  print(("jolt %.1f cm, depth %.1f cm, hips at %.2f m"):format(100 * jolt, 100 * depth, sum / count))
  return jolt, depth, sum / count
end

local function flight(rise, tread, start)
  return function(_, z)
    return rise * math.max(math.floor((z - start) / tread), 0)
  end
end

-- On a level floor the jolt is 0.3 cm in the walk and 1.2 cm in the run, and the hips are at 0.95 and 0.91 m.
for _, gait in ipairs { "walk", "run" } do
  for _, size in ipairs { { 0.15, 0.45 }, { -0.15, 0.45 }, { 0.17, 0.3 }, { -0.17, 0.3 } } do
    for _, start in ipairs { 4, 4.11, 4.23 } do
      local ground = flight(size[1], size[2], start)
      local name = ("a %s onto steps of %g by %g m at %g m"):format(gait, size[1], size[2], start)
      test.case(name .. " is smooth, clears the edges and stays tall", function()
        engine.subframes = start == 4 and 3 or 0
        local jolt, depth, height = measure_looks(gait, ground)
        test.near(jolt, 0, 0.045)
        test.near(depth, 0, 0.02)
        test.equal(height > (gait == "walk" and 0.82 or 0.75), true)
      end)
      test.case(name .. " keeps its feet planted", function()
        check_planted(measure(gait, ground, { frames = gait == "walk" and 200 or 100 }))
      end)
    end
  end
end

test.case("a foot that is longer than the treads keeps out of the risers", function()
  test.near(select(2, measure_looks("walk", flight(0.17, 0.3, 4), 1.15)), 0, 0.015)
end)

test.case("a foot stays locked while the body goes too fast for its clip, and turns", function()
  check_planted(measure("walk", slope(0.1, 0.1), { drift = 0.15, turn = 0.4 }))
end)

test.case("it holds for a turned and scaled character", function()
  check_planted(measure("walk", hills, { scale = 1.5, heading = 2.4 }))
end)

test.case("rays find colliders, from below the ground too", function()
  world.collider { shape = "plane", position = { 0, 5, 0 }, normal = { -0.1, 1, -0.25 } }
  check_planted(measure("walk", function(x, z)
    return 5 + 0.1 * x + 0.25 * z
  end, { ground = world.raycast }))
end)

test.case("the same measure fails where the ground is not the one given", function()
  test.equal(measure("walk", slope(0.01, 0), { ground = slope(0, 0) }).gap > 0.05, true)
end)

test.case("on a level floor the clip is left as it is", function()
  local s, plain = humanoid.new { play = "run" }, humanoid.new { play = "run" }
  local footwork = feet.new(s)
  engine.go(function()
    s.position = s.clips.run.velocity * engine.time
    plain.position = s.position
    footwork:update()
    for bone = 1, #s do
      test.near(s:joint(bone), plain:joint(bone), 0.015)
    end
  end)
  engine.run(60)
end)

local function ledge(x)
  return x > 0 and 0 or -0.2
end

test.case("the hips sink for the lower foot, by the weight", function()
  local s = humanoid.new { play = "idle" }
  local hips, left, right = s:joint "Hips", s:joint "LeftFoot", s:joint "RightFoot"
  local footwork = feet.new(s, { ground = ledge, follow = false, legs = { "LeftFoot", { foot = "RightFoot" } } })
  test.equal(s:joint "LeftFoot", left)
  footwork:update()
  test.near({ s:joint "LeftFoot", s:joint "RightFoot", s.position }, { left, right - vec3(0, 0.2, 0), vec3(0) }, 1e-4)
  test.near(s:joint "Hips", hips - vec3(0, 0.2, 0), 0.005)
  test.equal(footwork:is_planted "RightFoot", true)
  test.fails(function()
    footwork:update()
  end, "set afresh")
  s:apply("idle", 0)
  footwork.weight = 0
  footwork:update()
  test.near({ s:joint "Hips", s:joint "RightFoot" }, { hips, right })
end)

test.case("a teleport lets the feet go", function()
  local s = humanoid.new { play = "idle" }
  local footwork, foot = feet.new(s, { ground = slope(0, 0) }), s:joint "LeftFoot"
  engine.go(function()
    s:teleport { ({ 0, 0.02, 100 })[engine.frame + 1], 0, 0 }
    if engine.frame == 1 then
      footwork:release()
    end
    footwork:update()
    test.near(s:joint "LeftFoot" - s.position, foot, 1e-3)
  end)
  engine.run(3)
end)

test.case("a restored state goes on as the original", function()
  local a, b = humanoid.new { play = "walk" }, humanoid.new { play = "walk" }
  local first, second = feet.new(a, { ground = steps(0.15, 0.45) }), feet.new(b, { ground = steps(0.15, 0.45) })
  engine.go(function()
    a.position = vec3(0, 0, 1.3 * engine.time)
    b.position = a.position
    if engine.frame == 58 then
      second:set_frame_state(first:get_frame_state())
    end
    first:update()
    if engine.frame >= 58 then
      second:update()
      test.equal({ b:joint "LeftToeBase", b:joint "Head" }, { a:joint "LeftToeBase", a:joint "Head" })
    end
  end)
  engine.run(90)
end)

-- An idler on a deck, which `carry(time)` places. The skeleton is kept where it stands on the deck.
local function slip_on_deck(carry)
  local deck = world.collider { shape = "box", size = { 3, 0.2, 3 }, position = { 0, -0.1, 0 } }
  local s = humanoid.new { play = "idle", position = { 0.5, 0, 0 } }
  local footwork, start, slip, lowest = feet.new(s), nil, 0, math.huge
  engine.go(function()
    local position, rotation = carry(engine.time)
    deck.position, deck.rotation = position - vec3(0, 0.1, 0), rotation
    s.position, s.rotation = position + rotation * vec3(0.5, 0, 0), rotation
    footwork:update()
    local toe = rotation:inverse() * (s:joint "LeftToeBase" - position)
    start, lowest = start or toe, math.min(lowest, s:joint("Hips").y - position.y)
    slip = math.max(slip, toe:distance(start))
    test.equal(footwork:is_planted "LeftFoot", true)
  end)
  engine.run(90)
  return slip, lowest
end

for _, deck in ipairs {
  { "slides", vec3(0.3, 0, 0), 0 },
  { "is faster than a run", vec3(-4, 0, 5), 0 },
  { "rises", vec3(0, 1.5, 0), 0 },
  { "sinks and turns", vec3(0.2, -1, 0), 0.7 },
} do
  test.case(("feet ride on a deck that %s"):format(deck[1]), function()
    local slip, lowest = slip_on_deck(function(time)
      return deck[2] * time, quat.axis_angle({ 0, 1, 0 }, deck[3] * time)
    end)
    test.near({ slip, lowest }, { 0, 0.96 }, 0.01)
  end)
end

test.case("a walk on a moving deck is the walk on a still one, and outlives the deck", function()
  local deck = world.collider { shape = "box", size = { 3, 0.2, 20 }, position = { 0, -0.1, 0 } }
  local s, still, velocity = humanoid.new(), humanoid.new(), vec3(1, 0, -2)
  local motion, same = player.new(s, { start = "walk" }), player.new(still, { start = "walk" })
  local footwork = feet.new(s, { motion = motion })
  engine.go(function()
    local carried = velocity * math.min(engine.time, 2)
    if engine.frame <= 60 then
      s.position, deck.position = s.position + carried - deck.position * LEVEL, carried - vec3(0, 0.1, 0)
    elseif engine.frame == 61 then
      deck:free()
    end
    motion:update()
    same:update()
    footwork:update()
    test.near(s:joint "LeftToeBase" - carried, still:joint "LeftToeBase", 0.01)
  end)
  engine.run(75)
end)

test.case("a clip that is played on the spot is not locked", function()
  local s, plain = humanoid.new(), humanoid.new { play = "walk" }
  s.play = plain.clips.walk
  local footwork = feet.new(s, { ground = slope(0, 0) })
  engine.go(function()
    footwork:update()
    test.near(s:joint "LeftFoot", plain:joint "LeftFoot", 0.02)
  end)
  engine.run(70)
end)

test.case("a foot that hovers bears weight only within `contact`", function()
  for _, contact in ipairs { 0.01, 0.04 } do
    local s = humanoid.new()
    local footwork = feet.new(s, { contact = contact, follow = false })
    s:apply("idle", 0)
    s:set("Hips", { position = s:get "Hips" + vec3(0, 0.03, 0) })
    footwork:update()
    test.equal(footwork:is_planted "LeftFoot", contact > 0.03)
    test.near(s:joint("LeftFoot").y, contact > 0.03 and 0.08 or 0.11, 0.001)
  end
end)

test.case("a ground may raise an error, free the skeleton or call back into the feet", function()
  local s, mischief = humanoid.new(), nil
  local motion = player.new(s, { start = "walk" })
  local footwork = feet.new(s, {
    ground = function(x, z)
      local act = mischief or hills
      mischief = nil
      act(x, z)
      return hills(x, z)
    end,
  })
  local function update_with(act)
    mischief = act
    motion:update()
    footwork:update()
  end
  local start = footwork:get_frame_state()
  local acts = {
    function()
      footwork:set_frame_state(start)
    end,
    function()
      footwork:release()
      motion:play("run", { fade = 0 })
      update_with()
    end,
  }
  engine.go(function()
    if engine.frame == 12 then
      test.fails(function()
        update_with(function()
          error "no ground here"
        end)
      end, "no ground here")
    end
    update_with(acts[engine.frame // 5])
  end)
  engine.run(40)
  test.near(s.position.y, hills(s.position.x, s.position.z), 0.1)
  footwork:release()
  test.fails(function()
    update_with(function()
      s:free()
    end)
  end, "has been freed")
end)

test.case("a ground may yield, and is asked each question once", function()
  local function walker(wait)
    local s, asked = humanoid.new(), 0
    local motion = player.new(s, { start = "walk" })
    local footwork = feet.new(s, {
      ground = function(x, z)
        asked = asked + 1
        wait(asked)
        return x < 0.15 and 0.1 * (z // 0.4) or nil
      end,
    })
    return function()
      motion:update()
      footwork:update()
      return { s:joint "LeftFoot", s:joint "RightFoot", asked }
    end
  end
  local plain = walker(tostring)
  local patient = walker(function(asked)
    return asked % 7 == 0 and coroutine.yield()
  end)
  engine.go(function()
    local go_on = coroutine.wrap(patient)
    local result = go_on()
    while not result do
      result = go_on()
    end
    test.equal(result, plain())
  end)
  engine.run(30)
end)

test.case("feet follow a clip of any length", function()
  local s = humanoid.new()
  s.clips.idle.duration = 1e9
  local motion, footwork = player.new(s, { start = "idle" }), feet.new(s, { ground = slope(0.2, 0) })
  engine.go(function()
    motion:update()
    footwork:update()
  end)
  engine.run(10)
  test.equal({ footwork:is_planted "LeftFoot", footwork:is_planted "RightFoot" }, { true, true })
end)

test.case("feet that change nothing may be updated where only reading is allowed", function()
  local footwork = feet.new(humanoid.new(), { follow = false, weight = 0 })
  local function update()
    footwork:update()
    return 1
  end
  mesh.box():paint("mass", update)
  test.equal(footwork:is_planted "LeftFoot", true)
  footwork.weight = 1
  test.fails(function()
    mesh.box():paint("mass", update)
  end, "may only read")
end)

test.case("a state of 0.1.0 says which feet are planted, until the next update", function()
  local s = humanoid.new()
  local footwork = feet.new(s)
  local old = { legs = 2, follow = false, weight = 0.5, feet = { { planted = false }, { planted = true } } }
  footwork:set_frame_state(old)
  test.equal({ footwork.weight, footwork:is_planted "LeftFoot", footwork:is_planted "RightFoot" }, { 0.5, false, true })
  s:set("Hips", { position = { 0, 2, 0 } })
  footwork:update()
  test.equal(footwork:is_planted "RightFoot", false)
end)

-- Marks the script's own copy of the walk, so that nothing that is known of another's can serve for it.
local function toe_after_walking(speed, name)
  local s = humanoid.new()
  s.clips.walk.velocity = { 0, 0, speed }
  s.clips.walk:add_event(0.1, name)
  local motion, footwork = player.new(s, { start = "walk" }), feet.new(s, { ground = hills })
  return function()
    motion:update()
    footwork:update()
    return s:joint "LeftToeBase"
  end
end

test.case("a crowd shares what is known of a clip only where the clips are the same", function()
  local slow, shared, alone = toe_after_walking(0, "a"), toe_after_walking(1.3, "a"), toe_after_walking(1.3, "b")
  local twin = toe_after_walking(1.3, "a")
  engine.go(function()
    slow()
    local expected = alone()
    test.equal({ shared(), twin() }, { expected, expected })
  end)
  engine.run(40)
end)

for what, edit in pairs {
  velocity = function(walk)
    walk.velocity = { 0, 0, 0.4 }
  end,
  duration = function(walk)
    walk.duration = 0.8
  end,
  loop = function(walk)
    walk.loop = false
  end,
  keys = function(walk)
    walk:track("LeftFoot"):add_position_key(0, { 0, -0.35, 0.2 })
  end,
} do
  test.case(("after an edit to a clip's %s, feet that have played it are as new ones"):format(what), function()
    local s, twin = humanoid.new(), humanoid.new()
    local motion, twin_motion = player.new(s, { start = "walk" }), player.new(twin, { start = "walk" })
    local old, new = feet.new(s, { ground = hills }), feet.new(twin, { ground = hills })
    engine.go(function()
      if engine.frame == 3 then
        edit(s.clips.walk)
        edit(twin.clips.walk)
        old:release()
        new = feet.new(twin, { ground = hills })
      end
      motion:update()
      twin_motion:update()
      old:update()
      new:update()
      test.near({ s:joint "LeftToeBase", s:joint "Hips" }, { twin:joint "LeftToeBase", twin:joint "Hips" }, 1e-5)
    end)
    engine.run(45)
  end)
end

test.case("an update makes no garbage but the player's list of events", function()
  world.collider { shape = "plane", normal = { 0.1, 1, -0.2 } }
  local s, most = humanoid.new(), 0
  local motion, footwork = player.new(s, { start = "walk" }), feet.new(s)
  engine.go(function()
    collectgarbage "stop"
    local before = collectgarbage "count"
    local events = motion:update()
    footwork:update()
    local bytes = 1024 * (collectgarbage "count" - before)
    collectgarbage "restart"
    most = engine.frame > 1 and #events == 0 and math.max(most, bytes) or most
  end)
  engine.run(40)
  test.equal(most > 0 and most < 512, true)
end)

test.case("mistakes are named", function()
  local s, stick = humanoid.new { play = "idle" }, skeleton.new()
  local footwork, rider = feet.new(s, { ground = tostring }), humanoid.new()
  rider:attach(s, "Hips")
  for _, case in ipairs {
    { "must be a skeleton", feet.new, "hero" },
    { "no feet", feet.new, stick },
    { 'did you mean "ground"', feet.new, s, { grund = print } },
    { 'did you mean "LeftFoot"', feet.new, s, { legs = { "LeftFot" } } },
    { "below a knee", feet.new, s, { legs = { "Spine" } } },
    { "above all its legs", feet.new, s, { hips = "Spine" } },
    { "ahead of its heel", feet.new, s, { legs = { { foot = "LeftFoot", heel = -0.3 } } } },
    { "a player or a matcher", feet.new, s, { motion = s } },
    { "these are the feet of", feet.new, s, { motion = player.new(humanoid.new()) } },
    { 'must be "clip" or "fit"', feet.new, s, { stride = "fits" } },
    { "needs two legs", feet.new, s, { stride = "fit", legs = { "LeftFoot" } } },
    { "at most 1", feet.new, s, { weight = 2 } },
    { "height of the ground", footwork.update, footwork },
    { 'did you mean "LeftFoot"', footwork.is_planted, footwork, "LeftFeet" },
    { "same feet", footwork.set_frame_state, footwork, {} },
    { "same feet", footwork.set_frame_state, footwork, { bytes = "\1" .. footwork:get_frame_state().bytes:sub(2) } },
    { "same feet", footwork.set_frame_state, footwork, feet.new(s, { legs = { "LeftFoot" } }):get_frame_state() },
    { "scale of 0", feet.new, humanoid.new { scale = { 1, 1, 0 } } },
    { "takes its position from", footwork.update, feet.new(rider) },
  } do
    test.fails(function()
      case[2](table.unpack(case, 3))
    end, case[1])
  end
end)
