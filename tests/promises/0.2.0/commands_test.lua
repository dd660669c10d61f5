-- The new commands, flags, formats and fields of --json, and the scene that has every new key.
local humanoid = require "anim.humanoid"
local support = require "support"
local test = require "anim.test"
local has, equal, near, contains = support.has, test.equal, test.near, support.contains

local folder <close> = support.folder()

test.case("s:export's new options and formats", function()
  local s = humanoid.new { name = "hero" }
  s:export(folder:path "hero.glb", { clips = {} })
  s:export(folder:path "takes/stroll.bvh", { clips = support.take(s, 2.4) })
  s:export(folder:path "walk.fbx", { clips = "walk", keys = "own", root_motion = "root", meshes = false })
  local back = skeleton.load(folder:path "walk.fbx")
  back:apply("walk", back.clips.walk.duration)
  near({ #back.meshes, back:joint("root").z }, { 0, 1.3 * 1.05 }, 0.01)

  s = humanoid.new {}
  soft.garment { name = "cape", skeleton = s, mesh = support.cape(s) }
  s:export(folder:path "caped.glb", { clips = "run", cloth = "bones", bones = 2, root_motion = "none" })
  assert(skeleton.load(folder:path "caped.glb"):joint("cape_1").y > 0.5)
end)

test.case("a scene with every new section and key", function()
  folder:run "whole.ini --set lamp.mass=4 --set cape.freedom=0.04"
  local kinds = {}
  for _, object in ipairs(folder:json("info whole.bake").objects) do
    kinds[object.name] = object.kind
  end
  has(kinds, { cape = "garment", lamp = "rigid", tray = "collider", aerial = "rope", sweet = "jelly" })
  local baked <close> = bake.open(folder:path "whole.bake")
  for channel, items in pairs { ["cape/points"] = 9, ["lamp/transform"] = 1, ["aerial/orientations"] = 5 } do
    equal(#baked:get(channel, 2), items)
  end
  contains(folder:read "whole.fbx", "Kaydara FBX Binary")
  contains(folder:read "whole.usda", "SkelRoot")
  folder:run "export whole.bake -o a.usdz --objects sheet --cloth bones --bones 1"
  equal(folder:read("a.usdz"):sub(1, 2), "PK")
end)

test.case("retarget and check", function()
  local map = folder:run "info --human hero.glb"
  contains(map, "hips = Hips")
  folder:write("hero.map", map .. "[take]\nhead = Head\n")
  local report = folder:json "retarget takes --onto hero.glb --map hero.map --cycle --root-motion root -o moves.glb"
  has(report, { failed = 0, clips = { { take = "takes/stroll.bvh", name = "stroll", file = "moves.glb" } } })
  has(report.clips[1], { speed = 1.3, slide = { value = 0 }, depth = { value = 0 } }, 0.1)
  folder:write("broken.bvh", "HIERARCHY")
  report = folder:json("retarget takes broken.bvh --onto hero.glb --keys sampled --meshes=no -o 'bare_%s.glb'", 1)
  assert(report.failed == 1 and report.clips[2].error and #skeleton.load(folder:path "bare_stroll.glb").meshes == 0)

  report = folder:json "check moves.glb --clip 'str*' --slide 0.05 --depth 0.05 --pop 45"
  has(report, { file = "moves.glb", passed = true, clips = { { name = "stroll" } } })
  assert(report.clips[1].duration > 1 and report.clips[1].pop.bone and report.clips[1].pop.time)
  has(folder:json("check moves.glb --pop 0.0001", 1), { passed = false, clips = { { exceeded = { "pop" } } } })
end)

test.case("export, render and diff take models", function()
  folder:run "export caped.glb --clip run --keys own -o caped.fbx"
  folder:run "diff caped.glb caped.fbx --clip run --channel '*/transform'"
  folder:run "render caped.fbx --clip run --frames 0 --size 32x16 -o caped.png"
  contains(folder:read "caped.png", "PNG")
end)

test.case("diff's distances, turns, objects and records", function()
  folder:write(
    "turn.lua",
    [[local s = skeleton.new { name = "arm" }
      s:add { name = "upper", rotation = quat.euler(0, 0, params.angle) }
      s:add { name = "hand", parent = "upper", offset = { 1, 0, 0 } }
      function compute() engine.record("angle", params.angle) end]]
  )
  folder:run "turn.lua --set scene.frame_end=0 --set params.angle=0 -o a.bake"
  folder:run(("turn.lua --set scene.frame_end=0 --set params.angle=%.17g -o b.bake"):format(math.pi / 3))
  has(folder:json("diff a.bake b.bake", 1), {
    farthest = { frame = 0, object = "arm", channel = "arm/joints", item = 2, bone = "hand", distance = 1 },
    most_turned = { frame = 0, object = "arm", channel = "arm/pose", item = 1, bone = "upper", degrees = 60 },
    objects = { { name = "arm", first_frame = 0, distance = 1, degrees = 60 } },
    records = { { channel = "angle", first_frame = 0, error = math.pi / 3 } },
  }, 1e-3)
  has(folder:json("diff a.bake b.bake", 1).farthest, { a = { 1, 0, 0 }, on_mesh = false })
end)

test.case("a sweep over files", function()
  folder:write("each.ini", "[params]\ntake = none\n[sweep]\nparams.take = files(takes/*.bvh)\n")
  contains(folder:run "sweep each.ini --list", "takes/stroll.bvh\n")
end)
