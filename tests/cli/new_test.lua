local shell = require "shell"
local test = require "anim.test"

test.case("a new project passes its test and bakes", function()
  local folder <close> = shell.folder()
  folder:run "new 'my project'"
  shell.contains(folder:run("test 'my project'").out, "ok 1")
  folder:run "'my project/swing.ini' --set scene.frame_end=2"
  test.equal(folder:read("my project/out/swing.gif"):sub(1, 3), "GIF")
  shell.contains(folder:read "my project/.luarc.json", '"types"')
  shell.contains(folder:read "my project/types/rope.lua", "---@meta")
  test.equal(folder:exists "my project/types/anim/test.lua", true)
end)

test.case("nothing is written where a file would be lost", function()
  local folder <close> = shell.folder { ["x/swing.lua"] = "mine" }
  folder:refuses("new x", "x/swing.lua is there already")
  test.equal(folder:sh("ls -A x").out, "swing.lua\n")
  test.equal(folder:read "x/swing.lua", "mine")
  folder:refuses("new x/swing.lua", "x/swing.lua")
  folder:refuses("new ''", "empty")
end)
