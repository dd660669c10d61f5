-- A scene from end to end on a real character: a fox that walks on a leash.
package.path = "../cli/?.lua"
local shell = require "shell"
local test = require "anim.test"

local MODELS = assert(os.getenv "SHARED", "set SHARED to the absolute path of the shared files") .. "/models/"

local SCENE = [[
[scene]
frame_end = 59

[skeleton fox]
file = fox.glb
scale = 0.01
play = Walk
collide = yes

[rope leash]
from = 0, 1, 0.8
to = 0, 0.5, 0.4
links = 24
length = 1
pin = 1
attach = 25 -> fox:b_Neck_04
]]

local function baked()
  local folder = shell.folder { ["walk.ini"] = SCENE, ["fox.glb"] = shell.read(MODELS .. "fox.glb") }
  folder:run "walk.ini"
  return folder
end

test.case("the leash stays on its pin and on the neck, which moves", function()
  local folder <close> = baked()
  local walk <close> = bake.open(folder:path "walk.bake")
  local neck = skeleton.load(MODELS .. "fox.glb"):find "b_Neck_04"
  local start = walk:get("fox/joints", 0)[neck]
  local farthest = 0
  for frame = 0, 59 do
    local points, joint = walk:get("leash/points", frame), walk:get("fox/joints", frame)[neck]
    test.near(points[1], { 0, 1, 0.8 })
    test.near(points[25]:distance(joint), start:distance { 0, 0.5, 0.4 }, 1e-5)
    farthest = math.max(farthest, joint:distance(start))
  end
  assert(farthest > 0.005)
end)

test.case("two bakes are equal, and a leash 1 cm longer is found", function()
  local folder <close> = baked()
  folder:run "walk.ini -o again.bake --simd baseline"
  folder:run "diff walk.bake again.bake"
  folder:run "walk.ini -o longer.bake --set leash.length=1.01"
  local report = folder:run("diff walk.bake longer.bake", 1).out
  assert(report:find 'first: frame 0, rope "leash", channel leash/points, point %d+', report)
end)

test.case("a wrong clip is an error at its line, and the bake stays whole", function()
  local folder <close> = baked()
  local before = folder:read "walk.bake"
  folder:write("walk.ini", (SCENE:gsub("Walk", "Wlak")))
  folder:refuses("walk.ini", "walk.ini:7:", 'did you mean "Walk"?')
  test.equal(folder:read "walk.bake", before)
end)
