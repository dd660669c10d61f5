-- Bodies fitted to bones, measured from the written file.
local glb = require "glb"
local shell = require "shell"
local test = require "anim.test"

-- The RMS and the worst distance from a baked body's points to the vertices of a mesh of the file.
local function errors(b, name, back, frame_count)
  local sum, worst, count = 0, 0, 0
  back.clips[1].loop = false
  for frame = 0, frame_count - 1 do
    back:apply(1, frame / b.fps)
    local vertices = back:vertices(name)
    for i, point in ipairs(b:get(name .. "/points", frame)) do
      local miss = (vertices[i] - point):length()
      sum, worst, count = sum + miss * miss, math.max(worst, miss), count + 1
    end
  end
  return math.sqrt(sum / count), worst
end

local function baked(folder, script, frame_count)
  folder:write("a.lua", script)
  return bake.run(folder:path "a.lua", { set = { ["scene.frame_end"] = frame_count - 1 }, file = folder:path "a.bake" })
end

local function printed_errors(said)
  local rms, worst = said.out:match "the error is (%S+) m RMS and (%S+) m at worst"
  return { tonumber(rms), tonumber(worst) }
end

test.case("the flag on 64 bones is within 4 mm RMS and 40 mm at worst, as printed", function()
  local folder <close> = shell.folder()
  local b <close> =
    bake.run("../../config/flag.ini", { set = { ["scene.frame_end"] = 299 }, file = folder:path "a.bake" })
  local said = folder:run "export a.bake -o a.glb --cloth bones --objects flag 2>&1"
  local file = glb.parse(folder:read "a.glb")
  local primitive = file.meshes[1].primitives[1]
  test.equal(
    { #file.skins[1].joints, primitive.targets == nil, primitive.attributes.JOINTS_1 == nil },
    { 64, true, true }
  )
  local rms, worst = errors(b, "flag", skeleton.load(folder:path "a.glb"), 300)
  assert(rms < 0.004 and worst < 0.04, rms .. " " .. worst)
  test.near(printed_errors(said), { rms, worst }, 1e-4)
end)

test.case("more frames than one batch give the same bytes on any threads and vector path", function()
  local folder <close> = shell.folder()
  local script = [[
    world.wind = { 6, 0, 2 }
    soft.cloth { name = "c", origin = { 50, 2, 0 }, columns = 14, rows = 10, cell = 0.1, pin = "left" }]]
  local b <close> = baked(folder, script, 601)
  local said = folder:run "export a.bake -o a.glb --cloth bones --bones 12 --threads 2 2>&1"
  folder:run "export a.bake -o b.glb --cloth bones --bones 12 --threads 1 --simd baseline"
  assert(folder:read "a.glb" == folder:read "b.glb")
  local rms, worst = errors(b, "c", skeleton.load(folder:path "a.glb"), 601)
  assert(rms < 0.02, rms)
  test.near(printed_errors(said), { rms, worst }, 1e-3)
end)

test.case("a body that moves as a whole takes one bone", function()
  local folder <close> = shell.folder()
  local b <close> =
    baked(folder, 'soft.cloth { name = "c", origin = { 0, 2, 0 }, columns = 4, rows = 4, pin = "1..16" }', 5)
  shell.contains(folder:run("export a.bake -o a.glb --cloth bones 2>&1").out, '"c" has 1 bone for 5 frames')
  test.near({ errors(b, "c", skeleton.load(folder:path "a.glb"), 5) }, { 0, 0 }, 1e-5)
end)

test.case("unless `bones` is given, a body has a bone for every six vertices at most, or 32", function()
  local folder <close> = shell.folder()
  local script = [[
    world.wind = { 6, 0, 2 }
    soft.cloth { name = "a", origin = { 0, 2, 0 }, columns = 15, rows = 16, cell = 0.1, pin = "left" }
    soft.cloth { name = "b", origin = { 0, 2, 1 }, columns = 10, rows = 12, cell = 0.1, pin = "left" }]]
  local _ <close> = baked(folder, script, 24)
  local function counts(options)
    folder:run("export a.bake -o a.glb --cloth bones 2>&1 " .. options)
    local skins = glb.parse(folder:read "a.glb").skins
    return { #skins[1].joints, #skins[2].joints }
  end
  local usual, asked = counts "", counts "--bones 50"
  assert(usual[1] > 32 and usual[1] <= 40 and usual[2] <= 32, table.concat(usual, " "))
  assert(asked[1] > 40 and asked[2] > 32, table.concat(asked, " "))
end)

test.case("a rope keeps a joint for each point where `bones` allows, and is otherwise fitted", function()
  local folder <close> = shell.folder()
  local _ <close> =
    baked(folder, 'rope.new { name = "r", from = { 0, 2, 0 }, to = { 1, 2, 0 }, links = 20, pin = { 1 } }', 30)
  folder:run "export a.bake -o a.glb"
  folder:run "export a.bake -o b.glb --cloth bones"
  assert(folder:read "a.glb" == folder:read "b.glb")
  local said = folder:run "export a.bake -o c.glb --cloth bones --bones 6 2>&1"
  test.equal(#glb.parse(folder:read "c.glb").skins[1].joints, 6)
  local exact, fitted, worst = skeleton.load(folder:path "a.glb"), skeleton.load(folder:path "c.glb"), 0
  for frame = 0, 29 do
    exact:apply(1, exact.clips[1].duration * frame / 29)
    fitted:apply(1, exact.clips[1].duration * frame / 29)
    local vertices = fitted:vertices(1)
    for i, vertex in ipairs(exact:vertices(1)) do
      worst = math.max(worst, (vertices[i] - vertex):length())
    end
  end
  assert(worst < 0.03, worst)
  test.near(printed_errors(said)[2], worst, 1e-4)
end)

test.case("triangles that tear are left out, with a warning", function()
  local folder <close> = shell.folder()
  bake.run("../../config/tear.ini", { set = { ["scene.frame_end"] = 50 }, file = folder:path "a.bake" }):close()
  local function index_count(frames)
    local said = folder:run("export a.bake -o a.glb --cloth bones --bones 2 --objects sheet --frames " .. frames).err
    local file = glb.parse(folder:read "a.glb")
    return file.accessors[file.meshes[1].primitives[1].indices + 1].count, said:find "tears" ~= nil
  end
  local whole, warned_early = index_count "0:1"
  local torn, warned = index_count "0:50"
  test.equal({ torn < whole, warned_early, warned }, { true, false, true })
end)

test.case("`cloth` and `bones` are checked", function()
  local folder <close> = shell.folder()
  local _ <close> = baked(folder, "soft.cloth { columns = 3, rows = 3 }", 2)
  folder:refuses("export a.bake -o a.glb --cloth bone", "bones")
  folder:refuses("export a.bake -o a.glb --cloth bones --bones 0", "bones")
end)

-- A turned and scaled character with a cape.
local DRESSED = [[
  local humanoid = require "anim.humanoid"
  function reset()
    hero = humanoid.new { name = "hero", play = "walk" }
    local cape = mesh.grid { columns = 4, rows = 6, cell = 0.11 }
    cape:transform(mat4.compose_trs(hero:joint "Neck" + vec3(0, -0.36, -0.16), quat.axis_angle({ 1, 0, 0 }, -1.5)))
    hero.position, hero.rotation, hero.scale = vec3(3, 0, 1), quat.euler(0, 2, 0), 1.5
    soft.garment { name = "cape", skeleton = hero, mesh = cape }
  end
]]

local function furthest(a, b)
  local worst = 0
  for i = 1, #a do
    worst = math.max(worst, (a[i] - b[i]):length())
  end
  return worst
end

local function parent_of(file, name)
  for _, node in ipairs(file.nodes) do
    for _, child in ipairs(node.children or {}) do
      if file.nodes[child + 1].name == name then
        return node.name
      end
    end
  end
end

test.case("a baked garment's bones hang under a bone of its wearer's upper body", function()
  local folder <close> = shell.folder()
  local b <close> = baked(folder, DRESSED, 20)
  for _, travel in ipairs { "none", "root" } do
    local said = folder:run("export a.bake -o a.glb --cloth bones --bones 8 2>&1 --root-motion " .. travel)
    local back = skeleton.load(folder:path "a.glb")
    local rms, worst = errors(b, "cape", back, 20)
    assert(rms < 0.005, rms)
    test.near(printed_errors(said), { rms, worst }, 1e-4)
    local anchor = parent_of(glb.parse(folder:read "a.glb"), "cape_1")
    assert(back:joint(anchor).y > 1.5, anchor)
  end
end)

test.case("s:export simulates garments through each clip, closes loops, and leaves the scene as it was", function()
  local folder <close> = shell.folder()
  folder:write("plain.lua", DRESSED)
  folder:write("a.lua", DRESSED .. [[
    local calls = 0
    function compute()
      calls = calls + 1
      if calls == 3 then
        hero:export("bare.glb", { clips = "walk" })
        hero:export("a.glb", { clips = { "idle", "run" }, cloth = "bones", bones = 6 })
        assert(not pcall(hero.export, hero, "a.bvh", { clips = "walk", cloth = "bones" }))
      end
    end]])
  local said = folder:run "a.lua --set scene.frame_end=6 -o a.bake".err
  test.equal(select(2, said:gsub('garment "cape", which "hero" wears, is left out; `cloth', "")), 1)
  folder:run "plain.lua --set scene.frame_end=6 -o plain.bake"
  test.equal(folder:digest "a.bake", folder:digest "plain.bake")

  local back, hems = skeleton.load(folder:path "a.glb"), {}
  for _, c in ipairs(back.clips) do
    local frames, step = {}, 0
    for i = 0, 20 do
      back:apply(c, c.duration * i / 20)
      frames[i] = back:vertices "cape"
      step = math.max(step, i > 0 and furthest(frames[i], frames[i - 1]) or 0)
    end
    assert(step > 1e-3 and furthest(frames[0], frames[20]) < 0.05 * step, c.name)
    hems[c.name] = 0
    for _, vertex in ipairs(frames[20]) do
      hems[c.name] = math.max(hems[c.name], (back:joint "Neck" - vertex):dot(quat.euler(0, 2, 0) * vec3(0, 0, 1)))
    end
  end
  assert(hems.run > hems.idle + 0.2, "the cape trails in a run")
end)

test.case("a move that lasts three frames in 300 gets its bones", function()
  local folder <close> = shell.folder()
  local script = [[
    local face
    function reset() face = mesh.grid { name = "face", columns = 20, rows = 20, cell = 0.02 } end
    function compute()
      local lift = engine.frame >= 2 and engine.frame <= 4 and 0.1 or 0
      for i = 1, 40 do face:set_point(i, face:point(i) * vec3(1, 0, 1) + vec3(0, lift, 0)) end
    end
  ]]
  local b <close> = baked(folder, script, 300)
  folder:run "export a.bake -o a.glb --cloth bones"
  local _, worst = errors(b, "face", skeleton.load(folder:path "a.glb"), 6)
  test.near(worst, 0, 1e-4)
end)

test.case("a garment's loop closes where the cycle's travel is keyed on a bone", function()
  local folder <close> = shell.folder()
  require("anim.humanoid").new({}):export(folder:path "rooted.glb", { clips = "run", root_motion = "root" })
  local hero = skeleton.load(folder:path "rooted.glb", { name = "hero" })
  local cape = mesh.grid { columns = 4, rows = 6, cell = 0.1 }
  cape:transform(mat4.compose_trs(hero:joint "Neck" + vec3(0, -0.33, -0.16), quat.axis_angle({ 1, 0, 0 }, -1.5)))
  soft.garment { name = "cape", skeleton = hero, mesh = cape }
  hero.rotation = quat.euler(0, 2, 0)
  hero:export(folder:path "a.glb", { cloth = "bones", bones = 6 })

  local back, ends = skeleton.load(folder:path "a.glb"), {}
  for i, time in ipairs { 0, back.clips.run.duration } do
    back:apply("run", time)
    ends[i] = back:vertices "cape"
  end
  local stride = quat.euler(0, 2, 0) * vec3(0, 0, 3.6 * 0.7)
  for i, vertex in ipairs(ends[1]) do
    test.near(ends[2][i], vertex + stride, 0.002)
  end
end)
