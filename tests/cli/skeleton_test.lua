-- Skeletons from files and scenes, and through the bake.
local shell = require "shell"
local test = require "anim.test"

-- Node "face" has a triangle whose targets lift it by 1 ("up", at 0.5 at rest) and push it out by 2 ("out").
-- Over a second, clip "talk" takes their weights from (0, 0) to (1, 1), and clip "move" takes the node to X = 2.
local function floats(...)
  return string.pack(("<f"):rep(select("#", ...)), ...)
end
local FACE =
  {
    ["face.bin"] = floats(0, 0, 0, 1, 0, 0, 0, 1, 0) .. floats(0, 1, 0):rep(3) .. floats(0, 0, 2):rep(3) .. floats(
      0,
      1
    ) .. floats(0, 0, 1, 1) .. floats(0, 0, 0, 2, 0, 0),
    ["face.gltf"] = [[{
  "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"name": "face", "mesh": 0}],
  "meshes": [{"name": "skin", "weights": [0.5, 0], "extras": {"targetNames": ["up", "out"]},
    "primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}, {"POSITION": 2}]}]}],
  "animations": [
    {"name": "talk", "samplers": [{"input": 3, "output": 4}],
     "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}]},
    {"name": "move", "samplers": [{"input": 3, "output": 5}],
     "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
  "buffers": [{"uri": "face.bin", "byteLength": 156}], "bufferViews": [{"buffer": 0, "byteLength": 156}],
  "accessors": [
    {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
    {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC3"},
    {"bufferView": 0, "byteOffset": 72, "componentType": 5126, "count": 3, "type": "VEC3"},
    {"bufferView": 0, "byteOffset": 108, "componentType": 5126, "count": 2, "type": "SCALAR"},
    {"bufferView": 0, "byteOffset": 116, "componentType": 5126, "count": 4, "type": "SCALAR"},
    {"bufferView": 0, "byteOffset": 132, "componentType": 5126, "count": 2, "type": "VEC3"}]}]],
  }

test.case("morph targets are set, played, blended and layered", function()
  local folder <close> = shell.folder(FACE)
  local s = skeleton.load(folder:path "face.gltf")
  local function check(x, up, out)
    test.near({ s:morph "up", s:morph(2) }, { up, out }, 1e-6)
    test.near(s:vertices("skin")[1], { x, up, 2 * out }, 1e-6)
  end
  test.equal(s:morphs(), { "up", "out" })
  check(0, 0.5, 0)
  s:morph("out", -1)
  check(0, 0.5, -1)
  s:apply("talk", 0.25)
  check(0, 0.25, 0.25)
  s:apply("move", 0.5)
  check(1, 0.5, 0)
  s:blend("talk", 1, "move", 1, 0.25)
  check(0.5, 0.875, 0.75)
  s:layer("talk", 0, 0.5)
  check(0.5, 0.4375, 0.375)
  s:layer("talk", 1, 1, { additive = true, mask = { face = 0.5 } })
  check(0.5, 0.9375, 0.875)
  s:rest()
  check(0, 0.5, 0)
  test.fails(function()
    s:morph("upp", 1)
  end, 'did you mean "up"')
end)

test.case("edits to one copy of a file do not reach another", function()
  local folder <close> = shell.folder(FACE)
  local before, edited = skeleton.load(folder:path "face.gltf"), skeleton.load(folder:path "face.gltf")
  edited.clips.move:track("face"):add_position_key(0.5, { 9, 0, 0 })
  edited.meshes.skin:set_point(1, { 0, 0, 7 })
  edited:add { name = "hat" }
  edited:apply("move", 0.5)
  test.near(edited:vertices(1)[1], { 9, 0.5, 7 }, 1e-6)
  for _, s in ipairs { before, skeleton.load(folder:path "face.gltf") } do
    s:apply("move", 0.5)
    test.near(s:vertices(1)[1], { 1, 0.5, 0 }, 1e-6)
    test.equal(#s, 1)
  end
end)

local SCENE = [[
[scene]
script = check.lua
fps = 4
frame_start = 1
frame_end = 3

[skeleton head]
file = face.gltf
position = 0, 0, 5
scale = 2
play = %s
]]

local function scene_folder(play, script)
  local folder = shell.folder(FACE)
  folder:write("head.ini", SCENE:format(play))
  folder:write("check.lua", script or "")
  return folder
end

test.case("a scene's skeleton is posed before any script runs, and is baked", function()
  for _, play in ipairs { "move", "2" } do
    local folder <close> = scene_folder(play, 'print(engine.objects.head:joint("face"):unpack())')
    test.equal(folder:run("head.ini").out, "1.0\t0.0\t5.0\n")
    local function dump(channel)
      return folder:run("dump head.bake --frames 3:3 --channel head/" .. channel).out
    end
    shell.contains(dump "joints", ",3,0,5\n")
    shell.contains(dump "pose", ",1.5,0,0,0,0,0,1,1,1,1\n")
    shell.contains(dump "transform", ",0,0,5,0,0,0,1,2,2,2\n")
    shell.contains(dump "morphs", ",0.5\n")
  end
end)

test.case("a wrong clip in a scene is refused with its line", function()
  local folder <close> = scene_folder "mvoe"
  folder:refuses("head.ini", "head.ini:11:", 'did you mean "move"')
  folder:run "head.ini --set head.play=no"
end)

test.case("tracks for missing bones are skipped with one warning", function()
  local folder <close> = scene_folder(
    "no",
    [[
    local c = clip.new { name = "odd" }
    c:track("face"):add_position_key(0, { 1, 0, 0 })
    c:track("tail"):add_position_key(0, { 1, 0, 0 })
    function compute()
      engine.objects.head:clone():apply(c, engine.time)
    end]]
  )
  test.equal(select(2, folder:run("head.ini").err:gsub('skipping 1 of the 2 tracks of clip "odd"', "")), 1)
end)

test.case("a replay shows baked poses, of skeletons made and grown in compute too", function()
  local folder <close> = scene_folder(
    "talk",
    [[
    function compute()
      local head = engine.objects.head
      head:add { parent = #head, offset = { 1, 0, 0 } }
      local hat = engine.objects.hat or skeleton.new { name = "hat" }
      hat:add()
      hat:attach(head, #head)
    end
    function view()
      local head = engine.objects.head
      print(#head, head:morph "up", engine.objects.hat:joint(1).x)
    end]]
  )
  local expected = "2\t0.25\t2.0\n3\t0.5\t4.0\n4\t0.75\t6.0\n"
  test.equal(folder:run("head.ini").out, expected)
  test.equal(folder:run("head.ini --replay").out, expected)
end)

test.case("view may read a skeleton, and may not change it", function()
  for _, change in ipairs { "s:rest()", 's:morph("up", 1)', "s.meshes[1]:translate { 1, 0, 0 }", "s:clone()" } do
    local folder <close> = scene_folder("no", "function view() local s = engine.objects.head; " .. change .. " end")
    folder:refuses("head.ini", "check.lua:1:", "view")
  end
end)

test.case("scales that overflow stop the bake and name the bone", function()
  local folder <close> = shell.folder {
    ["giant.lua"] = [[
    local s = skeleton.new { name = "giant" }
    for bone = 1, 6 do
      s:add { parent = bone > 1 and bone - 1 or nil, offset = { 1, 0, 0 }, scale = 1e12 }
    end]],
  }
  folder:refuses("giant.lua", 'bone "bone5" of skeleton "giant"')
end)
