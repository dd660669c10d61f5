-- Named meshes in a bake.
local shell = require "shell"
local test = require "anim.test"

local SCRIPT = [[
local sheet
function reset()
  sheet = mesh.grid { name = "sheet", columns = 2, rows = 2, cell = 2, color = "#336699" }
  mesh.box { name = "hidden", bake = false }
end
function compute()
  sheet:set_point(4, { 1, engine.frame, 1 })
end
]]

test.case("a named mesh bakes its points, and a replay gives them back", function()
  local folder <close> = shell.folder { ["a.lua"] = SCRIPT }
  folder:run "a.lua --set scene.frame_end=3"
  local baked = bake.open(folder:path "a.bake")
  test.equal(#baked:channels(), 1)
  test.near(baked:get("sheet/points", 3), { vec3(-1, 0, -1), vec3(1, 0, -1), vec3(-1, 0, 1), vec3(1, 3, 1) }, 0)
  folder:write("a.lua", "function view() print(engine.objects.sheet:point(4).y) end")
  shell.contains(folder:run("a.lua --set scene.frame_end=3 --replay").out, "2.0\n3.0\n")
end)

test.case("a named mesh cannot be changed in view", function()
  local folder <close> = shell.folder { ["a.lua"] = SCRIPT .. "function view() sheet:translate { 1, 0, 0 } end" }
  folder:refuses("a.lua", "a.lua:9", "view")
end)
