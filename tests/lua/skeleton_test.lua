-- Bones, poses, attachments and the life of a skeleton.
local test = require "anim.test"

local X, Y, Z = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)
local QUARTER = math.pi / 2

-- The root is turned a quarter about Z and doubled, so that local X is world Y.
local function arm(options)
  local s = skeleton.new(options)
  s:add { name = "root", offset = { 1, 0, 0 }, rotation = quat.axis_angle(Z, QUARTER), scale = 2 }
  s:add { name = "elbow", parent = "root", offset = X }
  s:add { name = "hand", parent = 2, offset = X }
  return s
end

local function slide(name)
  local c = clip.new { name = name, duration = 100 }
  c:track("root"):add_position_key(0, { 0, 0, 0 })
  c:track("root"):add_position_key(100, { 0, 0, 100 })
  return c
end

test.case("bones are found by name and by index", function()
  local s = arm { name = "arm" }
  test.equal(#s, 3)
  test.equal(s:bones(), { "root", "elbow", "hand" })
  test.equal(s:find "hand", 3)
  test.equal(s:find "foot", nil)
  test.equal(s:parent "hand", 2)
  test.equal(s:parent(1), nil)
  test.equal(s:joint(3.0), s:joint "hand")
  s:add { name = "bone5" }
  test.equal(s:add(), 5)
  test.equal(s:bones()[5], "bone6")
  assert(tostring(s):find "arm")
end)

test.case("wrong bones and options are refused, and counted", function()
  local s = arm { name = "arm" }
  local calls = {
    { 'did you mean "hand"', s.joint, "hnad" },
    { 'no bone 4 in "arm", which has 3', s.joint, 4 },
    { "no bone 0", s.get, 0 },
    { "by its name or index", s.joint, 1.5 },
    { "by its name or index", s.parent, "root\0" },
    { "already a bone", s.add, { name = "hand" } },
    { 'did you mean "offset"', s.add, { ofset = X } },
    { "1 to 1024 bytes", s.add, { name = "" } },
    { "position", s.set, 1, { position = { 0 / 0, 0, 0 } } },
  }
  for _, call in ipairs(calls) do
    test.fails(function()
      call[2](s, table.unpack(call, 3))
    end, call[1])
  end
  test.equal(s:stats(), { bones = 3, refused = #calls, ik_refused = 0, ik_stretched = 0 })
  arm()
  test.equal(skeleton.stats().bones, 6)
  test.equal(skeleton.stats().refused, #calls)
end)

test.case("world values are current after every change", function()
  local s = arm()
  test.near(s:joint "hand", { 1, 4, 0 }, 1e-6)
  s:set("elbow", { rotation = quat.axis_angle(Z, QUARTER) })
  test.near(s:joint "hand", { -1, 2, 0 }, 1e-6)
  test.near(s:orientation "hand" * X, -X, 1e-6)
  test.near(s:transform "hand" * X, { -3, 2, 0 }, 1e-6)
  s.position, s.rotation, s.scale = { 0, 0, 5 }, quat.axis_angle(Y, QUARTER), 3
  test.near(s:joint "hand", { 0, 6, 8 }, 1e-5)
  test.near(s.scale, { 3, 3, 3 }, 0)

  local position, rotation, scale = s:get "elbow"
  test.near({ position, rotation * X, scale }, { X, Y, { 1, 1, 1 } }, 1e-6)
  test.near({ s:get_rest "elbow" }, { X, { 0, 0, 0, 1 }, { 1, 1, 1 } }, 0)
  s:rest()
  test.near({ s:get "elbow" }, { s:get_rest "elbow" }, 0)
end)

test.case("unequal scale shears the matrix, and the local pose is kept", function()
  local s = skeleton.new()
  s:add { scale = { 2, 1, 1 } }
  s:add { parent = 1, rotation = quat.axis_angle(Z, QUARTER / 2) }
  local half = math.sqrt(0.5)
  test.near(s:transform(2) * X, { 2 * half, half, 0 }, 1e-6)
  test.near(s:transform(2) * Y, { -2 * half, half, 0 }, 1e-6)
  test.near(s:orientation(2) * X, { half, half, 0 }, 1e-6)
  test.near(select(3, s:get(2)), { 1, 1, 1 }, 0)
end)

test.case("a skeleton 10 km away is as precise as one at the origin", function()
  local far = vec3(10000.0001, 0, -10000.0003)
  local a, b = arm(), arm { position = far }
  for _, s in ipairs { a, b } do
    s:add { parent = "hand", mesh = mesh.box { size = 0.013 } }
    s:set("elbow", { rotation = quat.axis_angle(Y, 0.3) })
  end
  test.near(b:joint "hand" - far, a:joint "hand", 1e-9)
  test.near(b:vertices(1)[5] - far, a:vertices(1)[5], 1e-9)
  test.near(b:bounds() - far, a:bounds(), 1e-9)
end)

test.case("an attached skeleton follows position and rotation, never scale", function()
  local s, sword = arm(), skeleton.new { scale = 0.5 }
  sword:add { name = "tip", offset = Y }
  sword:attach(s, "hand", { position = { 0.25, 0, 0 }, rotation = quat.axis_angle(X, QUARTER) })
  test.near(sword.position, { 1, 4.25, 0 }, 1e-6)
  test.near(sword:joint "tip", { 1, 4.25, 0.5 }, 1e-6)
  s:set("elbow", { rotation = quat.axis_angle(Z, QUARTER) })
  test.near(sword:joint "tip", { -1.25, 2, 0.5 }, 1e-6)
  test.fails(function()
    sword.position = X
  end, "detach it first")

  s.position = Z
  sword:detach()
  s:rest()
  test.near(sword:joint "tip", { -1.25, 2, 1.5 }, 1e-6)
end)

test.case("what is attached under a mirror turns as the mirror image does", function()
  local s, sword = arm { scale = { -1, 1, 1 } }, skeleton.new()
  sword:attach(s, "elbow", { position = { 0, 0, 0 } })
  s:set("elbow", { rotation = quat.axis_angle(Z, 0.3) })
  local along = (s:joint "hand" - s:joint "elbow"):normalized()
  test.near(math.abs(along:dot(sword.rotation * X)), 1, 1e-6)
end)

test.case("cycles and endless chains of attachments are refused", function()
  local a, b, c = arm(), arm(), arm()
  b:attach(a, 1)
  c:attach(b, 1)
  for _, other in ipairs { a, c } do
    test.fails(function()
      a:attach(other, 1)
    end, "cycle")
  end
  local last = arm()
  for _ = 1, 254 do
    local link = arm()
    link:attach(last, 1)
    last = link
  end
  test.fails(function()
    a:attach(last, 1)
  end, "at most 256 deep")
  b:attach(last, 1)
end)

test.case("freeing a skeleton leaves what was attached where it was", function()
  local s, sword = arm(), skeleton.new()
  sword:attach(s, "hand")
  s.position = Z
  s:free()
  test.near(sword.position, { 1, 4, 1 }, 1e-6)
  sword.position = X
  test.equal(#s, 0)
  test.fails(function()
    s:joint(1)
  end, "freed")
end)

test.case("play poses it at once and before each compute", function()
  local s, seen = arm(), {}
  s:add_clip(slide "slide")
  s.play = "slide"
  test.near(s:joint "root", { 0, 0, engine.time }, 1e-6)
  test.equal(s.play, s.clips.slide)
  engine.go(function()
    seen[#seen + 1] = s:joint("root").z - engine.time
  end)
  engine.run(3)
  assert(engine.time > 0)
  test.near(seen, { 0, 0, 0 }, 1e-6)

  local stopped = s:joint "root"
  s.play = false
  engine.step()
  test.equal(s:joint "root", stopped)
  s.play = 1
  test.fails(function()
    s.play = "slid"
  end, 'did you mean "slide"')
  test.equal(s.play, s.clips[1])
end)

test.case("a clone starts equal and goes its own way", function()
  local s = arm { position = Z }
  s:add { parent = "hand", mesh = mesh.box { size = 1 } }
  s:add_clip(slide "slide")
  s.play = "slide"
  s:set("elbow", { scale = 3 })
  local copy = s:clone { name = "copy" }
  test.equal(copy.name, "copy")
  test.equal({ copy:bounds() }, { s:bounds() })
  test.equal(copy.play, copy.clips.slide)

  local corner = s.meshes[1]:point(1)
  copy:add { name = "extra" }
  copy.meshes[1]:translate(X)
  copy.clips.slide:track("root"):add_position_key(1, X)
  test.equal(#s, 4)
  test.equal(s.meshes[1]:point(1), corner)
  test.equal(copy.meshes[1]:point(1), corner + X)
  s:apply("slide", 1)
  copy:apply("slide", 1)
  test.near({ (s:get "root"), (copy:get "root") }, { Z, X }, 1e-6)
end)

test.case("bounds go round the joints, or the place, where there is no mesh", function()
  test.near({ arm():bounds() }, { { 1, 0, 0 }, { 1, 4, 0 } }, 1e-6)
  test.near({ skeleton.new({ position = Y }):bounds() }, { Y, Y }, 0)
end)

test.case("going back in time restores poses, attachments and clips", function()
  local s, sword = arm(), skeleton.new()
  sword:add()
  sword:attach(s, "hand", { position = X })
  s.play = slide()
  engine.go(function()
    s.position = s.position + X
  end)
  engine.run(3)
  local frame, place = engine.frame, sword:joint(1)
  engine.run(3)
  assert(sword:joint(1) ~= place)
  engine.seek(frame)
  test.equal(sword:joint(1), place)
end)

test.case("a bone that is given a position is told of offset", function()
  test.fails(function()
    skeleton.new():add { position = { 0, 1, 0 } }
  end, 'did you mean "offset"')
end)
