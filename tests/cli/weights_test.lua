-- Masses and ties from a scene, and their bits.
local shell = require "shell"
local test = require "anim.test"

-- A box lands on a deck of two partitions, which hangs on a rope and a rod. A lamp is drawn up to its cord.
local RIGGED = [[
[scene]
frame_end = 3
fps = 60
[world]
contact = surface
iterations = 3
floor = 0
[rigid lamp]
shape = sphere
radius = 0.05
mass = 2
position = 0.1, 0.6, 0
[rigid crate]
shape = box
size = 0.2, 0.1, 0.2
mass = 0.5
position = 0.3, 1.055, 0.3
[cloth deck]
origin = 0, 1, 0
columns = 17
rows = 34
cell = 0.03
down = 0, 0, 1
mass = 4
pin = bottom
[rope line]
from = 0, 1.5, 0
to = 0, 1, 0
links = 10
self_collide = yes
pin = 1
masses = 4, 6 -> 0.5
tie = 11 -> deck:1
tie = 11 -> lamp:0 0.05 0 length=0.2, stiffness=0.9
[rope rod]
from = 0.48, 1.5, 0
to = 0.48, 1, 0
links = 4
bend_rigidity = 0.01
pin = 1
tie = 5 -> deck:17
]]

test.case("tied bodies have one digest across threads, vector paths and resumes", function()
  local folder <close> = shell.folder { ["s.ini"] = RIGGED }
  local ways = folder:run("--version").out:find "avx512" and 7 or 6
  test.equal(select(2, folder:run("verify s.ini").out:gsub("\nsame  ", "")), ways)
end)

test.case("a scene's masses and ties take effect, and a wrong one is refused with its line", function()
  local scene = "[scene]\nscript = s.lua\nframe_end = 30\n"
    .. "[rigid lamp]\nshape = sphere\nmass = 5\nposition = 0, 0.5, 0\n"
    .. "[rope line]\nfrom = 0, 2, 0\nto = 0, 1, 0\nmass = 0.021\npin = 1\nmasses = 4..5 -> 2\n"
  local folder <close> = shell.folder {
    ["s.ini"] = scene .. "tie = 21 -> lamp:0, 0.2, 0 length=0.3",
    ["wrong.ini"] = scene .. "tie = 21 -> lamp:0 0.2 0 lenght=0.3",
    ["s.lua"] = [[function compute() if engine.frame == 30 then
      local all = engine.objects
      print(("%.1f kg at %.2f"):format(all.line:tension(1) / 9.81, all.lamp.position.y)) end end]],
  }
  shell.contains(folder:run("s.ini").out, "9.0 kg at 0.50")
  local said = folder:run("wrong.ini", 2).err
  shell.contains(said, "wrong.ini:14: [rope line] tie cannot be made")
  shell.contains(said, 'did you mean "length"')
end)
