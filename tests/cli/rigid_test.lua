local shell = require "shell"
local test = require "anim.test"

local SCENE = [[
[scene]
script = yard.lua
frame_end = 30

[world]
floor = 0

[joint post]
kind = hinge
a = gate
anchor = 3, 1, 0
max = 0.5

[rigid gate]
shape = box
size = 1, 1, 0.1
position = 3.5, 1, 0
velocity = 0, 0, -2

[rigid rock]
shape = hull
mesh = rock.obj
position = 0.3, 0.3, -0.8
spin = 3, 0, 1

[skeleton hero]
file = hero.glb
play = run

[ragdoll body]
skeleton = hero
strength = 1
]]

-- The second ragdoll is made after the frame that is resumed from, with the velocity of those before it.
local SCRIPT = [[
function compute()
  local objects = engine.objects
  if engine.frame == 0 then
    require("anim.humanoid").new { name = "runner", play = "run", position = { -4, 0, 0 } }
    skeleton.new { name = "prop" }:add { name = "root", mesh = mesh.box { size = 0.1 } }
    objects.prop:attach(objects.rock)
  elseif engine.frame == 4 then
    objects.body.strength = 0
    objects.body:push("Head", { 0, 0, -40 })
  elseif engine.frame == 13 then
    objects.runner:ragdoll()
  elseif engine.frame == 24 then
    objects.body.strength = 1
  end
end
function get_frame_state() return {} end
function set_frame_state() end
]]

local function yard()
  local folder = shell.folder {
    ["yard.ini"] = SCENE,
    ["yard.lua"] = SCRIPT,
    ["rock.obj"] = "v 0 0 0\nv .4 0 0\nv 0 .4 0\nv 0 0 .4\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n",
    ["hero.lua"] = 'require("anim.humanoid").new():export "hero.glb"',
  }
  folder:run "hero.lua --no-bake"
  return folder
end

test.case("rigid bodies and ragdolls give the same bits on any threads and vector path, and when resumed", function()
  local folder <close> = yard()
  folder:run "yard.ini -o one.bake --threads 1"
  local other = "yard.ini -o three.bake --threads 3 --simd baseline"
  folder:run(other .. " --set scene.frame_end=2")
  for _, last in ipairs { 12, 26, 30 } do
    shell.contains(folder:run(other .. " --set scene.frame_end=" .. last).err, "resum")
  end
  test.equal(folder:digest "three.bake", folder:digest "one.bake")
end)

test.case("they are baked, replayed, drawn and exported", function()
  local folder <close> = yard()
  folder:run "yard.ini"
  local baked = bake.open(folder:path "yard.bake")
  local x, y, z = table.unpack(baked:get("gate/transform", 30)[1])
  test.near({ x, y, z }, { 3 + 0.5 * math.cos(0.5), 1, -0.5 * math.sin(0.5) }, 5e-3)
  test.near(baked:get("prop/transform", 9), baked:get("rock/transform", 9))
  local digest = baked.digest
  folder:run "yard.ini --replay"
  test.equal(folder:digest "yard.bake", digest)
  folder:run "render yard.bake --frames 30:30 --size 64x36 -o yard.png"
  folder:run "export yard.bake -o yard.glb"
  local exported = skeleton.load(folder:path "yard.glb")
  exported:apply(1, 1 - 1e-6)
  test.near(exported:joint "gate", { x, y, z }, 1e-4)
end)

test.case("a rigid body, which has no draw call, shows beside what view draws", function()
  local script = 'local line = rope.new {} rigid.new { shape = "box", position = { -1, 0.5, 0 } }'
  local folder <close> =
    shell.folder { ["all.lua"] = script, ["drawn.lua"] = script .. " function view() line:draw() end" }
  for _, name in ipairs { "all", "drawn" } do
    folder:run(("%s.lua --set scene.frame_end=0"):format(name))
    folder:run(("render %s.bake --size 64x36 -o %s.png"):format(name, name))
  end
  assert(folder:read "drawn.png" == folder:read "all.png")
end)

test.case("a mistake in their sections has its place", function()
  local folder <close> = shell.folder {
    ["rigid.ini"] = "[rigid ball]\nshape = sphere\nmass = 0\n",
    ["joint.ini"] = "[rigid ball]\nshape = sphere\n[joint pin]\nkind = ball\na = bal\n",
    ["ragdoll.ini"] = "[skeleton stick]\n[ragdoll body]\nskeleton = stick\n",
  }
  folder:refuses("rigid.ini", "rigid.ini:3", "mass")
  folder:refuses("joint.ini", "joint.ini:", 'did you mean "ball"')
  folder:refuses("ragdoll.ini", "ragdoll.ini:", "is not a person's")
end)
