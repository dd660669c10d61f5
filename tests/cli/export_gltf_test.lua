-- glTF exports, read by the specification and by our own reader.
local glb = dofile "glb.lua"
local shell = dofile "shell.lua"
local test = require "anim.test"

local ARM = [[
local function turn(degrees) return quat.axis_angle({ 0, 0, 1 }, math.rad(degrees)) end
local function new_arm(name)
  local s = skeleton.new { name = name, position = { 1, 2, 3 }, rotation = quat.euler(0.3, 0.9, 0), scale = 2 }
  s:add { name = "upper", rotation = turn(5) }
  s:add { name = "hand", parent = "upper", offset = { 1, 0, 0 }, mesh = mesh.box { size = 0.1 } }
  return s
end
local arm = new_arm "arm"
]]
local SWING = ARM .. 'function compute() arm:set("upper", { rotation = turn(7 * engine.frame) }) end'
local FLAG = [[
world.wind = { 6, 0, 2 }
soft.cloth { name = "flag", columns = 7, rows = 5, cell = 0.1, pin = "left" }
]]

-- The folder, the file, and what the run said.
local function exported(script, last_frame, options)
  local folder = shell.folder { ["s.lua"] = script }
  local run =
    folder:run(("s.lua --set export.file=s.glb --set scene.frame_end=%d %s"):format(last_frame, options or ""))
  return folder, glb.parse(folder:read "s.glb"), run.err
end

-- Plays the file in our own reader, which names the bones as the nodes are named.
local function check_joints(folder, object, bones, frames)
  local baked <close> = bake.open(folder:path "s.bake")
  local s = skeleton.load(folder:path "s.glb")
  s.clips[1].loop = false
  for _, frame in ipairs(frames) do
    s:apply(1, frame / 30)
    for i, bone in ipairs(bones) do
      test.near(s:joint(bone), baked:get(object, frame)[i], 2e-5)
    end
  end
  s:free()
end

test.case("one animation, named after the scene, in which only what moves has keys", function()
  local folder <close>, file = exported(SWING, 9)
  test.equal({ #file.animations, file.animations[1].name, #file.animations[1].channels }, { 1, "s", 1 })
  test.equal(file:node("arm").translation, { 1, 2, 3 })
  check_joints(folder, "arm/joints", { "upper", "hand" }, { 0, 4, 9 })
  folder:run "export s.bake -o 'a b.gltf' --name Wave"
  shell.contains(folder:read "a b.gltf", '"uri":"a%20b.bin"')
  test.near(skeleton.load(folder:path "a b.gltf").clips.Wave.duration, 0.3, 1e-7)
end)

test.case("frames 5 to 25 start at time 0, with no hold", function()
  local _ <close>, file = exported(SWING, 30, "--set export.frames=5:25")
  local times, turns = file:keys("upper", "rotation")
  test.near({ #times, times[1], times[21] }, { 21, 0, 20 / 30 }, 1e-7)
  test.near({ turns[1][3], turns[2][3] }, { math.sin(math.rad(35 / 2)), math.sin(math.rad(42 / 2)) }, 1e-6)
end)

test.case("a loop is closed only when that is asked for", function()
  local folder <close>, file = exported(SWING, 3, "--set scene.fps=4")
  test.equal(file:keys("upper", "rotation"), { 0, 0.25, 0.5, 0.75 })
  folder:run "export s.bake -o loop.glb --loop"
  local times, turns = glb.parse(folder:read "loop.glb"):keys("upper", "rotation")
  test.equal(times, { 0, 0.25, 0.5, 0.75, 1 })
  test.equal(turns[5], turns[1])
end)

test.case("48 frames at 12 fps last 4 s, even where nothing moves", function()
  local folder <close>, file = exported(ARM, 47, "--set scene.fps=12 --set export.loop=yes")
  test.equal(file:keys("arm", "translation"), { 0, 4 })
  test.equal(skeleton.load(folder:path "s.glb").clips[1].duration, 4)
end)

test.case("neighbouring rotations are on one side", function()
  local _ <close>, file = exported(ARM .. [[
    function compute()
      local q, sign = turn(10 + 10 * engine.frame), (-1) ^ engine.frame
      arm:set("upper", { rotation = { 0, 0, sign * q.z, sign * q.w } })
    end]], 3)
  local _, turns = file:keys("upper", "rotation")
  for i = 2, 4 do
    test.near(2 * math.atan(turns[i - 1][3] + turns[i][3], turns[i - 1][4] + turns[i][4]), math.rad(10 * i - 5), 1e-6)
  end
end)

local SWORD = ARM
  .. [[
local sword = skeleton.new { name = "sword" }
sword:add { name = "tip", offset = { 0, 1, 0 } }
function compute()
  arm:set("upper", { rotation = turn(7 * engine.frame), scale = { params.wide or 1, 1, 1 } })
  if engine.frame == (params.from or 0) then
    sword:attach(arm, "hand", { position = { 0.1, 0, 0 }, rotation = turn(45) })
  end
  if engine.frame == params.to then sword:detach() end
end
]]

test.case("an attachment hangs under its bone, without that bone's scale and with no keys", function()
  local folder <close>, file = exported(SWORD, 9)
  test.equal({ file:parent "sword", #file.animations[1].channels }, { "hand", 1 })
  check_joints(folder, "sword/joints", { "tip" }, { 0, 9 })
end)

test.case("an attachment may begin and end", function()
  local folder <close> = exported(SWORD, 9, "--set params.from=3 --set params.to=6")
  check_joints(folder, "sword/joints", { "tip" }, { 0, 2, 3, 5, 6, 9 })
end)

test.case("shear is reported with the joint's name, and moves nothing", function()
  local folder <close>, _, said = exported(SWORD, 9, "--set params.wide=2")
  shell.contains(said, 'bone "hand" of "arm" would shear')
  check_joints(folder, "sword/joints", { "tip" }, { 0, 9 })
  check_joints(folder, "arm/joints", { "upper", "hand" }, { 0, 9 })
end)

test.case("copies share a mesh, and objects come and go", function()
  local _ <close>, file = exported(ARM .. [[
    local copy
    function compute()
      if engine.frame == 3 then copy = arm:clone { name = "copy" } elseif engine.frame == 6 then copy:free() end
    end]], 9)
  test.equal({ #file.meshes, file:parent "copy" }, { 1, "copy_shown" })
  local times, scales = file:keys("copy_shown", "scale")
  test.near(times, { 0, 3 / 30, 6 / 30, 9 / 30 }, 1e-3)
  test.equal({ scales[1][1], scales[2][1], scales[3][1], scales[4][1] }, { 0, 1, 0, 0 })
end)

test.case("five equal weights become four, and the error is reported", function()
  local _ <close>, file, said = exported(
    [[
    local s, five = skeleton.new { name = "s" }, { 1, 1, 1, 1, 1 }
    for i = 1, 5 do s:add { name = "b" .. i } end
    s:skin(mesh.new { positions = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 } }, triangles = { { 1, 2, 3 } } },
      { weights = { five, five, five } })
    function compute() s:set("b5", { position = { 0, 0, engine.frame } }) end]],
    1
  )
  test.equal(file:items(file.meshes[1].primitives[1].attributes.WEIGHTS_0)[1], { 0.25, 0.25, 0.25, 0.25 })
  shell.contains(said, "4 largest weights")
  shell.contains(said, "the worst error is 0.2 m")
end)

local function worst_miss(folder, file, name, frames)
  local baked <close> = bake.open(folder:path "s.bake")
  local worst, _, centres = 0, file:keys(name, "translation")
  for frame = 0, frames - 1 do
    local points = baked:get(name .. "/points", frame)
    for i, point in ipairs(file:morphed(name, "POSITION", frame + 1)) do
      worst = math.max(worst, (point + vec3(table.unpack(centres[frame + 1]))):distance(points[i]))
    end
  end
  return worst
end

test.case("cloth has a target a frame where they fit", function()
  local folder <close>, file = exported(FLAG, 11, "--set export.loop=yes")
  test.equal(#file:primitive("flag").targets, 11)
  test.near(worst_miss(folder, file, "flag", 12), 0, 1e-6)
  test.equal(file:morphed("flag", "POSITION", 13), file:morphed("flag", "POSITION", 1))
end)

test.case("300 frames keep to the budget, and the error that is printed is the true one", function()
  local folder <close>, file, said = exported(FLAG, 299, "--set export.morphs=6")
  test.equal(#file:primitive("flag").targets, 6)
  local printed = tonumber(said:match "the worst error is (%S+) m")
  test.near(worst_miss(folder, file, "flag", 300), printed, 0.01 * printed)
  said = folder:run("export s.bake -o more.glb --patches 1").err
  test.equal(#glb.parse(folder:read "more.glb"):primitive("flag").targets <= 64, true)
  test.equal(tonumber(said:match "the worst error is (%S+) m") < printed / 4, true)
  folder:run "export s.bake -o same.glb --patches 1 --threads 1 --simd baseline"
  test.equal(folder:read "same.glb" == folder:read "more.glb", true)
end)

test.case("a mesh that its targets cannot hold to 1% is cut into patches, each within the budget", function()
  local gusty = [[
    soft.cloth { name = "flag", origin = { 0, 2, 0 }, columns = 16, rows = 10, cell = 0.1, pin = "left" }
    function compute() world.wind = { 4 + 2 * math.sin(engine.time * 1.3), 0, 1.5 * math.sin(engine.time * 2.1) } end]]
  local folder <close>, file, said = exported(gusty, 299)
  local count, share = said:match "has (%d+) patches of 64 morph targets .* m, (%S+)%% of its size"
  test.equal(tonumber(share) < 1, true, said)
  for patch = 1, tonumber(count) do
    test.equal(#file:primitive("flag_patch" .. patch).targets <= 64, true)
  end
  shell.contains(folder:run("export s.bake -o few.glb --morphs 3 --patches 3").err, "3 patches of 3 morph targets")
  folder:run "export s.bake -o same.glb --threads 1 --simd baseline"
  test.equal(folder:read "same.glb" == folder:read "s.glb", true)
end)

test.case("morph targets turn the normals", function()
  local _ <close>, file = exported(
    [[
    local m = mesh.sphere { name = "ball", radius = 1 }
    function compute()
      if engine.frame > 0 then m:transform(mat4.compose_trs({ 0, 0, 0 }, quat.euler(0.3, 0, 0), 1)) end
    end]],
    9,
    "--set export.morphs=4"
  )
  test.equal(#file:primitive("ball").targets, 2) -- all that a turn about one axis takes
  local points = file:morphed("ball", "POSITION", 6)
  for i, normal in ipairs(file:morphed("ball", "NORMAL", 6)) do
    test.near(normal:normalized(), points[i]:normalized(), 0.1)
  end
end)

test.case("a model's target with no normals is given some", function()
  local data =
    string.pack("<" .. ("f"):rep(27), 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, -1, 1)
  local accessor = '{"bufferView":0,"byteOffset":%d,"componentType":5126,"count":3,"type":"VEC3"}'
  local folder <close> = shell.folder {
    ["m.bin"] = data,
    ["m.gltf"] = ([[{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"name":"sheet","mesh":0}],
      "meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":1},"targets":[{"POSITION":2}]}]}],
      "buffers":[{"uri":"m.bin","byteLength":108}],"bufferViews":[{"buffer":0,"byteLength":108}],
      "accessors":[%s,%s,%s]}]]):format(accessor:format(0), accessor:format(36), accessor:format(72)),
  }
  skeleton.load(folder:path "m.gltf"):export(folder:path "m.glb")
  local file = glb.parse(folder:read "m.glb")
  test.near(file:items(file:primitive("sheet").targets[1].NORMAL)[1], { 0, -1, -1 }, 1e-6)
end)

test.case("travel goes on the node, and bounds are those of the data", function()
  local _ <close>, file = exported(
    [[
    local m = mesh.box { name = "box", size = 1 }
    function compute()
      if engine.frame > 0 then m:translate { 1, 0, 0 }; m:set_point(1, m:point(1) + vec3(0, 0.01, 0)) end
    end]],
    10
  )
  local _, centres = file:keys("box", "translation")
  test.near(centres[11][1], 10, 1e-5)
  for _, target in ipairs(file:primitive("box").targets) do
    local deltas, accessor = file:items(target.POSITION)
    test.near({ accessor.max[2], accessor.min[2] }, { deltas[1][2], deltas[2][2] }, 1e-7)
    test.near({ accessor.min[1], accessor.max[1] }, { 0, 0 }, 1e-5)
  end
end)

test.case("a jelly's seams are split again, and stay shut", function()
  local source <close> = shell.folder {
    ["m.obj"] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 0\nvt 0 1\n"
      .. "f 1/1 3/2 2/3\nf 1/1 2/2 4/3\nf 1/1 4/2 3/3\nf 2/1 3/2 4/3\n",
  }
  local script = 'world.floor = -0.5; soft.jelly { name = "ball", mesh = mesh.load(%q), stiffness = 0.1 }'
  local folder <close>, file = exported(script:format(source:path "m.obj"), 19)
  local primitive, seams, seen = file:primitive "ball", 0, {}
  local uvs, last = file:items(primitive.attributes.TEXCOORD_0), file:morphed("ball", "POSITION", 20)
  test.equal(#uvs, #mesh.load(source:path "m.obj"))
  for i, point in ipairs(file:items(primitive.attributes.POSITION)) do
    local key = table.concat(point, " ")
    if seen[key] and uvs[seen[key]][1] ~= uvs[i][1] then
      seams = seams + 1
      test.equal(last[i], last[seen[key]])
    end
    seen[key] = i
  end
  test.equal(seams > 0, true)
  test.near(worst_miss(folder, file, "ball", 20), 0, 1e-6)
end)

test.case("a rope is a tube about its points", function()
  local folder <close> =
    exported('rope.new { name = "r", from = { 0, 2, 0 }, to = { 1, 2, 0 }, links = 3, pin = { 1 }, radius = 0.02 }', 20)
  check_joints(folder, "r/points", { "r_1", "r_2", "r_3", "r_4" }, { 0, 11, 20 })
  local s = skeleton.load(folder:path "s.glb")
  s:apply(1, 0.5)
  local vertices = s:vertices(1)
  test.equal(#vertices, 32)
  for i, vertex in ipairs(vertices) do
    test.near(vertex:distance(s:joint("r_" .. (i + 7) // 8)), 0.02, 1e-6)
  end
end)

test.case("what tears vanishes when it does", function()
  local folder <close>, file = exported(
    [[
    local r = rope.new { name = "r", from = { 0, 0, 0 }, to = { 1, 0, 0 }, links = 1, pin = { 1, 2 }, tear = 0.5 }
    local c = soft.cloth { name = "c", columns = 3, rows = 2, cell = 1, pin = { 1, 2, 3, 4, 5, 6 }, tear = 0.5 }
    function compute()
      if engine.frame == 4 then r:pin(2, { 3, 0, 0 }); c:pin(3, { 5, 0, 0 }); c:pin(6, { 5, -1, 0 }) end
    end]],
    9
  )
  local baked <close> = bake.open(folder:path "s.bake")
  test.equal({ #baked:get("r/torn", 4), #baked:get("c/torn", 4) }, { 1, 2 })
  for _, name in ipairs { "r_link1_1", "r_link1_2", "c_torn1" } do
    local times, scales = file:keys(name, "scale")
    test.near({ scales[1][1], times[2], scales[2][1] }, { 1, 4 / 30, 0 }, 1e-3)
  end
  test.equal({ #file:items(file:primitive("c").indices), #file:items(file:primitive("c_torn1").indices) }, { 6, 6 })
end)

test.case("names stay text", function()
  local name = '=1+1"</script>'
  local _ <close>, file = exported(("skeleton.new { name = %q }:add { name = 'a\\n../b' }"):format(name), 1)
  test.equal(file:parent "a\n../b", name)
end)
