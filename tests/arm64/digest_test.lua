-- The arm64 build, under an emulator, bakes the same bits as this one.
package.path = "../cli/?.lua;" .. package.path
local fbx = require "fbx_file"
local shell = require "shell"
local test = require "anim.test"

local emulated = assert(os.getenv "ARM64_RUNTIME", "`make test-arm64` runs this")

test.case("the emulated program takes the NEON path", function()
  local folder <close> = shell.folder()
  shell.contains(folder:sh(emulated .. " --version").out, "neon")
end)

local function compare(folder, script, last_frame)
  local arguments = ("%s --set world.floor=0 --set scene.frame_end=%d -o "):format(shell.quote(script), last_frame)
  folder:run(arguments .. "native.bake")
  local result = folder:sh(emulated .. " " .. arguments .. "arm64.bake")
  assert(result.status == 0, result.err)
  folder:run "diff native.bake arm64.bake"
  test.equal(folder:digest "arm64.bake", folder:digest "native.bake")
end

for _, scene in ipairs {
  { "tests/arm64/mixed.lua", 30 },
  { "scripts/demo.lua", 125 }, -- garments, the matcher, feet, ties, and a ragdoll that is powered and then falls
  { "scripts/ponytail.lua", 20 }, -- rods
  { "scripts/elephant.lua", 5 }, -- solid jelly
  { "scripts/tablecloth.lua", 15 }, -- a fabric on a mesh collider
  { "scripts/pick_up.lua", 45 }, -- whole-body IK
} do
  test.case(scene[1] .. " has the same digest on arm64", function()
    local folder <close> = shell.folder()
    compare(folder, shell.root .. "/" .. scene[1], scene[2])
  end)
end

local function seed(path)
  return shell.read(shell.root .. "/tests/fuzz/seeds/" .. path)
end

-- A mesh that turns about a pivot, along curves with automatic tangents.
local function door()
  local AUTOMATIC = 0x108
  local file = fbx.new { UpAxis = 2, FrontAxis = 1, FrontAxisSign = -1, UnitScaleFactor = 2.54 }
  local node = file:node("door", { RotationPivot = { 10, 0, 0 }, PreRotation = { 10, 20, 30 } })
  file:mesh(node, { 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0 }, { { 0, 1, 2, 3 } })
  local keys = { { 0, 0, flags = AUTOMATIC }, { 0.4, 70, flags = AUTOMATIC }, { 1, 50, flags = AUTOMATIC } }
  file:animate(file:take("open", 0, 1), node, "Lcl Rotation", { X = keys, Z = keys })
  return file
end

local PLAY = [[
local model = skeleton.load %q
function compute()
  if model.clips[1] then
    model:apply(1, engine.time)
  end
end
]]

for _, model in ipairs {
  { "a.gltf", seed "gltf/skinned.gltf" },
  { "a.glb", seed "gltf/skinned.glb" },
  { "text.fbx", door():text() },
  { "binary.fbx", door():binary() },
  { "a.dae", seed "collada/rig.dae" },
  { "a.bvh", seed "bvh/loose.bvh" },
  { "a.obj", seed "obj/mixed.obj" },
} do
  test.case("a bake of " .. model[1] .. " has the same digest on arm64", function()
    local files = { [model[1]] = model[2], ["play.lua"] = PLAY:format(model[1]), ["fuzz.mtl"] = seed "mtl/mixed.mtl" }
    local folder <close> = shell.folder(files)
    compare(folder, "play.lua", 30)
  end)
end
