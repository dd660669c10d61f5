local test = require "anim.test"

local function hanging_rope(name)
  return rope.new { name = name, from = { 0, 2, 0 }, to = { 1, 2, 0 }, links = 6, pin = 1 }
end

test.case("hooks run in order, and subframes lead up to their frame", function()
  local log = {}
  local function note(what)
    return function()
      log[#log + 1] = ("%s %d.%d"):format(what, engine.frame, engine.subframe)
    end
  end
  engine.go(note "compute", note "reset", note "view", 2)
  engine.run(2)
  test.equal(log, { "reset 0.0", "compute 0.0", "view 0.0", "compute 1.1", "compute 1.2", "compute 1.0", "view 1.0" })
end)

test.case("time follows its formula", function()
  engine.time_offset, engine.time_scale, engine.subframes = 10, 0.5, 1
  local times, first = {}, {}
  engine.go(function()
    times[#times + 1], first[#times + 1] = engine.time, engine.is_first_frame
    test.near(engine.delta_time, 1 / 120, 1e-15)
  end)
  engine.run(3)
  test.near(times, { 10, 10 + 1 / 120, 10 + 2 / 120, 10 + 3 / 120, 10 + 4 / 120 }, 1e-14)
  test.equal(first, { true, false, false, false, false })
  test.equal({ engine.fps, engine.frame_start, engine.frame_end, engine.duration }, { 30, 0, 149, 2.5 })
  test.equal({ engine.scene.name, engine.scene.time_scale }, { "engine_test", 1 })
end)

test.case("no time passes on the first frame, but for the warm-up", function()
  local line = rope.new { from = { 0, 5, 0 }, to = { 1, 5, 0 }, damping = 0 }
  engine.step()
  test.equal(line:point(1).y, 5)
  engine.set("world.warmup", 0.5)
  engine.seek(0)
  test.near(line:point(1).y, 5 - 9.81 / 8, 5e-3)
end)

test.case("a step's random numbers depend on its seed alone", function()
  local drawn, viewed = {}, {}
  local function run(extra)
    engine.go(
      function()
        test.equal(engine.seed, engine.frame_seeds[engine.frame][engine.subframe])
        drawn[engine.frame] = { engine.rng:random(), math.random() }
        for _ = 1, extra do
          math.random()
        end
      end,
      nil,
      function()
        viewed[engine.frame] = math.random()
      end
    )
    engine.seek(0)
    engine.seek(3)
    return { drawn[3][1], drawn[3][2], viewed[3] }
  end
  local plain = run(0)
  test.equal(run(5), plain)
  test.equal(plain[1] ~= plain[2] and plain[1] ~= plain[3] and plain[1] ~= drawn[2][1], true)
  local seed = engine.frame_seeds[3][0]
  engine.SEED = 1
  test.equal(engine.frame_seeds[3][0] ~= seed and seed >= 0 and seed < 2 ^ 32, true)
end)

test.case("the distributions have their moments", function()
  local rng, count = engine.rng, 20000
  local sums, direction, chosen = { 0, 0, 0, 0 }, vec3(), { a = 0, b = 0 }
  for _ = 1, count do
    local normal, unit = rng:normal(3, 2), rng:direction()
    for i, value in ipairs { rng:uniform(2, 4), normal, (normal - 3) ^ 2, rng:integer(1, 6) } do
      sums[i] = sums[i] + value / count
    end
    direction = direction + unit * unit / count
    local choice = rng:choice { "a", "b" }
    chosen[choice] = chosen[choice] + 1 / count
  end
  test.near(sums, { 3, 3, 4, 3.5 }, 0.12)
  test.near({ direction, chosen }, { vec3(1 / 3), { a = 0.5, b = 0.5 } }, 0.015)
  local orders = {}
  for _ = 1, 6000 do
    local order = table.concat(rng:shuffle { 1, 2, 3 })
    orders[order] = (orders[order] or 0) + 1
  end
  test.near(
    orders,
    { ["123"] = 1000, ["132"] = 1000, ["213"] = 1000, ["231"] = 1000, ["312"] = 1000, ["321"] = 1000 },
    110
  )
end)

test.case("animations are added, listed and dropped", function()
  local counter = { count = 0 }
  function counter:compute()
    self.count = self.count + 1
  end
  test.equal(rawequal(engine.add(counter), counter), true)
  engine.add(counter)
  engine.run(2)
  test.equal({ counter.count, #engine.animations }, { 2, 1 })
  local late = {}
  function late:reset()
    self.frame = engine.frame
  end
  engine.animation(late, 3)
  engine.step()
  test.equal({ counter.count, late.frame, engine.subframes }, { 2, 2, 3 })
  engine.reset()
  test.equal({ engine.animations, engine.subframes }, { {}, 3 })
  test.fails(function()
    engine.add { computer = print }
  end, "needs a reset, compute or view")
end)

test.case("seeking back equals a straight run, as objects come and go", function()
  local early, line, late = hanging_rope "early", nil, nil
  engine.go(function()
    line:pin(1, { engine.rng:uniform(0, 0.1), 2, 0 })
    if engine.frame == 4 then
      early:free()
      late = hanging_rope()
    end
  end, function()
    line = hanging_rope "line"
  end)
  engine.seek(8)
  local kept, straight = line, { line:points(), late:points(), late.name }
  engine.seek(2)
  test.equal({ #early, #late, engine.objects.rope1 }, { 7, 0 })
  engine.seek(8)
  test.equal({ kept:points(), late:points(), late.name }, straight)
  test.equal(#early, 0)
end)

test.case("a handle from a future that was undone finds no other object", function()
  engine.step()
  local gone = hanging_rope "gone"
  engine.seek(0)
  hanging_rope "other"
  test.fails(function()
    gone:points()
  end, "freed")
end)

test.case("engine.set lasts across seek, on what reset makes too", function()
  engine.go(nil, function()
    hanging_rope "line"
  end)
  engine.run(3)
  engine.set("line.damping", 4)
  engine.set("world.gravity", vec3(0, -1, 0))
  engine.set("params.speeds", { 1, 2.5 })
  engine.set("scene.seed", 9)
  engine.seek(1)
  test.equal({ engine.objects.line.damping, world.gravity.y, params.speeds, engine.SEED }, { 4, -1, { 1, 2.5 }, 9 })
  for key, message in pairs { ["line.dampin"] = '"damping"', ["world.gravty"] = '"gravity"', gravity = "such as" } do
    test.fails(function()
      engine.set(key, 1)
    end, message)
  end
end)

test.case("a case starts afresh", function()
  test.equal(
    { engine.frame, engine.SEED, world.gravity.y, next(engine.objects), next(params) },
    { 0, 0, -9.81, nil, nil }
  )
  test.equal(hanging_rope().name, "rope1")
end)

test.case("view may not change anything", function()
  local line = hanging_rope "line"
  for _, change in ipairs {
    function()
      line:pin(2)
    end,
    function()
      line.damping = 1
    end,
    function()
      line:free()
    end,
    function()
      world.floor = 0
    end,
    function()
      engine.record("x", 1)
    end,
    hanging_rope,
  } do
    engine.go(nil, nil, change)
    test.fails(engine.step, "in compute")
  end
end)

test.case("an error has its place, its frame and a traceback, and the frame is not passed", function()
  engine.go(function()
    assert(engine.subframe < 2 or engine.frame < 3, "boom")
  end, nil, nil, 2)
  test.equal(
    test.fails(engine.run):match "boom %(at frame 3, subframe 2%)\nstack traceback:.*engine_test%.lua" ~= nil,
    true
  )
  test.equal(engine.frame, 2)
  engine.go(engine.step)
  test.fails(engine.step, "inside a step")
end)

test.case("objects are listed in evaluation order, with what they follow", function()
  local leash, sword, knight = hanging_rope "leash", skeleton.new { name = "sword" }, skeleton.new { name = "knight" }
  knight:add { name = "hand", offset = { 1, 0, 0 } }
  sword:add { name = "grip" }
  sword:attach(knight, "hand", { position = { 0, 0, 0 } })
  leash:attach(2, sword, "grip", { 0, 0, 0 })
  leash:attach(3, sword, "grip")
  test.equal(engine.depsgraph, {
    { name = "knight", kind = "skeleton", object = knight, depends_on = {} },
    { name = "sword", kind = "skeleton", object = sword, depends_on = { "knight" } },
    { name = "leash", kind = "rope", object = leash, depends_on = { "sword" } },
  })
  knight.position = { 0, 3, 0 }
  test.near(engine.get_evaluated("sword"):joint "grip", { 1, 3, 0 })
  test.equal(engine.objects, { leash = leash, sword = sword, knight = knight })
  test.fails(function()
    engine.get_evaluated "swrod"
  end, 'did you mean "sword"')
end)

test.case("names are unique, and are no section's", function()
  hanging_rope "line"
  local messages = { line = "already a rope", World = "like a section", [""] = "empty", ["\xff"] = "UTF-8" }
  for name, message in pairs(messages) do
    test.fails(function()
      hanging_rope(name)
    end, message)
  end
end)

test.case("world.step advances once in compute, and leaves the timeline alone outside", function()
  local line = rope.new { from = { 0, 0, 0 }, to = { 1, 0, 0 }, damping = 0 }
  local seen
  engine.go(function()
    world.step()
    world.step()
    seen = line:point(1)
  end)
  engine.run(31)
  test.equal(line:point(1), seen)
  test.near(seen.y, -9.81 / 2, 7e-3)
  world.step(1)
  test.near(line:point(1).y, -9.81 * 2, 2e-2)
  test.equal(engine.frame, 30)
end)

test.case("fields are checked", function()
  for message, fn in pairs {
    ["engine.frame cannot be set"] = function()
      engine.frame = 3
    end,
    ['did you mean "delta_time"'] = function()
      return engine.deltatime
    end,
    ["subframes must be from 0"] = function()
      engine.subframes = -1
    end,
    ["engine.scene.fps cannot be set"] = function()
      engine.scene.fps = 3
    end,
    ["must be finite"] = function()
      engine.record("x", { 1, 0 / 0 })
    end,
    ["item 2 is not like the first"] = function()
      engine.record("x", { 1, vec3() })
    end,
    ["the first is 0"] = function()
      engine.seek(-1)
    end,
  } do
    test.fails(fn, message)
  end
  test.equal({ engine.is_baked, engine.bake_file, engine.rendering, engine.is_viewport }, { false, nil, true, false })
  test.equal({ engine.init_bake(), engine.load_frame(), engine.save_frame() }, { false, false, false })
end)

test.case("first_frame_reset runs reset once, ahead of the step", function()
  local resets = 0
  engine.go(nil, function()
    resets = resets + 1
  end)
  engine.first_frame_reset()
  test.equal(resets, 1)
  engine.run(2)
  test.equal(resets, 1)
end)

test.case("seeking after a step that failed computes from the start", function()
  local line, failing
  local function fail_at(place)
    assert(failing ~= place, "failed")
  end
  engine.go(function()
    line:push { 1, 0, 0 }
    fail_at(engine.frame)
  end, function()
    line = rope.new { name = "line" }
    fail_at "reset"
  end)
  engine.seek(5)
  local straight = line:points()
  for _, place in ipairs { "reset", 0, 3, 5 } do
    failing = place
    test.fails(function()
      engine.seek(0)
      engine.seek(5)
    end, "failed")
    failing = nil
    engine.seek(5)
    test.equal(line:points(), straight)
  end
end)

test.case("engine.objects follows every change, and lists in evaluation order", function()
  local function names()
    local listed, raw = {}, 0
    for name, object in pairs(engine.objects) do
      listed[#listed + 1] = name
      test.equal(rawget(engine.objects, name), object)
    end
    for _ in next, engine.objects do
      raw = raw + 1
    end
    test.equal(raw, #listed)
    return table.concat(listed, " ")
  end
  for _, name in ipairs { "c", "a", "b" } do
    rope.new { name = name }
  end
  test.equal(names(), "c a b")
  engine.step()
  engine.objects.a:free()
  pcall(rope.new, { name = "bad", pin = 1000 })
  rope.new { name = "d" }
  test.equal(names(), "c b d")
  engine.seek(0)
  test.equal(names(), "c a b")
  world.reset()
  test.equal(names(), "")
end)

test.case("draw.budget goes back with time", function()
  engine.step()
  draw.budget = 5
  engine.seek(0)
  test.equal(draw.budget, nil)
  draw.budget = 5
end)

test.case("and a case starts without the last one's", function()
  test.equal(draw.budget, nil)
end)

test.case("engine.set keeps the shape of a list", function()
  for _, list in ipairs { {}, { 7 }, { { 1, 2 }, { 3, 4 } }, { "a, b", "2" } } do
    engine.set("params.list", list)
    test.equal(params.list, list)
  end
  engine.set("world.gravity", vec3(0, -1, 0))
  test.equal(world.gravity, { 0, -1, 0 })
end)

test.case("a case may choose its frames before it starts them", function()
  engine.set("scene.fps", 60)
  engine.set("scene.frame_start", 6)
  engine.set("scene.frame_end", 12)
  test.equal({ engine.frame, engine.time }, { 6, 0.1 })
  engine.run()
  test.equal({ engine.frame, engine.time }, { 12, 0.2 })
end)

test.case("and the next has the default ones", function()
  test.equal({ engine.fps, engine.frame, engine.frame_end }, { 30, 0, 149 })
end)
