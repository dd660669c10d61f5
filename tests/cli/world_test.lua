local shell = require "shell"
local test = require "anim.test"

-- Everything that collides, on a character that is teleported on the way.
local SCENE = [[
[scene]
script = busy.lua
frame_end = 20

[world]
floor = 0

[collider hill]
shape = heightfield
columns = 3
rows = 2
cell = 0.5
heights = 0, 0.3, 0.1, 0.2, 0.4, 0
position = -0.5, 0, -0.25

[collider crate]
shape = box
size = 0.2, 0.3, 0.4
position = 0.3, 0.4, 0.3

[cloth sheet]
origin = -0.6, 0.8, -0.6
columns = 96
rows = 96
cell = 0.0125
down = 0, 0, 1
]]

local SCRIPT = [[
local Busy = require("anim.simulation"):extend()
function Busy:setup()
  local figure = skeleton.new { name = "figure", collide = true, rotation = quat.euler(0.1, 0.2, 0.3) }
  local bone = figure:add { name = "hips", offset = { 0, 0.5, 0 }, mesh = mesh.capsule { radius = 0.1, length = 0.2 } }
  for i = 1, 3 do
    bone = figure:add { name = "tail" .. i, parent = bone, offset = { 0.12, 0, 0 } }
  end
  figure:springs { root = "tail1", stiffness = 0.2 }
  world.collider { shape = "sphere", radius = 0.08, bone = "figure:tail3" }
  local sparks = self:particles { name = "sparks", capacity = 8, life = 0.2 }
  self:every(0.04, function() sparks:spawn({ 0, 0.7, 0.2 }, engine.rng:direction()) end)
  self:during(0, 1, function(progress) figure:set("hips", { position = { 0, 0.5, 0.4 * progress } }) end)
  self:on("jump", function(place) figure:teleport(place) end)
  self:after(0.5, "jump", vec3(0.05, 0, 0))
end
return Busy:new()
]]

test.case("contact gives the same bits on any threads and vector path, and when resumed", function()
  local folder <close> = shell.folder { ["busy.ini"] = SCENE, ["busy.lua"] = SCRIPT }
  folder:run "busy.ini -o one.bake --threads 1"
  folder:run "busy.ini -o three.bake --threads 3 --simd baseline --set scene.frame_end=12"
  local resumed = folder:run "busy.ini -o three.bake --threads 3 --simd baseline"
  shell.contains(resumed.err, "resum")
  test.equal(folder:digest "three.bake", folder:digest "one.bake")
end)

test.case("colliders and particles are baked and replayed, and capsules are not", function()
  local folder <close> = shell.folder { ["busy.ini"] = SCENE:gsub("96", "8"), ["busy.lua"] = SCRIPT }
  folder:run "busy.ini"
  local baked = bake.open(folder:path "busy.bake")
  test.near(baked:get("crate/transform", 5)[1], { 0.3, 0.4, 0.3, 0, 0, 0, 1, 1, 1, 1 }, 1e-7)
  test.equal({ #baked:get("sparks/points", 5), #baked:get("sparks/ages", 5) }, { 8, 8 })
  test.equal(#baked:channels(), 3 + 1 + 3 + 2) -- colliders, the sheet, the figure, the sparks
  local digest = baked.digest
  folder:run "busy.ini --replay"
  test.equal(folder:digest "busy.bake", digest)
end)

test.case("a mistake in a collider's or springs' section has its place", function()
  local folder <close> = shell.folder {
    ["collider.ini"] = "[collider ball]\nshape = sphere\nlength = 2\n",
    ["springs.ini"] = "[skeleton fox]\n[springs tail]\nroot = fix:tail\n",
  }
  folder:refuses("collider.ini", "collider.ini:", 'a sphere has no "length"')
  folder:refuses("springs.ini", "springs.ini:", 'did you mean "fox"')
end)

test.case("a fast ball stays on its side of a pinned sheet, or a warning says that it has not", function()
  local folder <close> = shell.folder {
    ["shot.lua"] = [[
local sheet = soft.cloth { name = "sheet", origin = { -0.5, 0.5, 0 }, columns = 21, rows = 21, pin = "top, bottom" }
local ball = world.collider { name = "ball", shape = "sphere", radius = 0.1, position = { params.x, 0.01, -1 } }
function compute()
  ball.position = { params.x, 0.01, math.min(engine.time * params.speed - 1, params.stop) }
  if engine.frame == engine.frame_end then
    print(sheet:point(sheet:index(11, 11)).z > ball.position.z)
  end
end]],
  }
  local function shoot(x, speed, stop)
    local options = "--set params.x=%g --set params.speed=%g --set params.stop=%g"
    return folder:run("shot.lua -q --no-bake --set scene.frame_end=20 " .. options:format(x, speed, stop))
  end
  for _, speed in ipairs { 7, 20, 200 } do
    local held = shoot(0.02, speed, 0.05)
    test.equal({ held.out, held.err }, { "true\n", "" })
    test.equal(shoot(0.7, speed, 3).err, "")
    local through = shoot(0.02, speed, 3)
    test.equal(through.out, "false\n")
    test.equal(select(2, through.err:gsub('collider "ball" passed through cloth "sheet"', "")), 1)
  end
end)
