local shell = require "shell"
local test = require "anim.test"

local MAKE_MODEL = [[
local s = skeleton.new { name = "crate" }
s:add { name = "lid", mesh = mesh.box {} }
s:export "crate.gltf"
s:free()
]]

local SCENE = "[scene]\nframe_end = 1\n[skeleton crate]\nfile = crate.gltf\n"

local function with_model()
  local folder = shell.folder { ["make.lua"] = MAKE_MODEL, ["crate.ini"] = SCENE }
  folder:run "make.lua"
  return folder
end

test.case("no export replaces the model that its bake was made from", function()
  local folder <close> = with_model()
  folder:run "crate.ini"
  local model, buffer = folder:read "crate.gltf", folder:read "crate.bin"
  folder:refuses("export crate.bake -o crate.gltf", "crate.gltf: the scene reads this file")
  folder:refuses("export crate.bake -o crate.GLTF", "the scene reads this file")
  folder:write("bake.lua", 'bake.open("crate.bake"):export "crate.gltf"')
  folder:refuses("bake.lua", "bake.lua:1:", "the scene reads this file")
  folder:write("own.lua", 'skeleton.load("crate.gltf", { name = "s" }):export "./crate.gltf"')
  folder:refuses("own.lua", "own.lua:1:", '"s" was loaded from this file')
  assert(folder:read "crate.gltf" == model and folder:read "crate.bin" == buffer)
  folder:run "export crate.bake -o other.gltf -o other.gltf"
end)

test.case("no output replaces a bake, whatever it is called", function()
  local folder <close> = with_model()
  for name, command in pairs {
    ["b.glb"] = "export b.glb -o b.glb",
    ["b.obj"] = "export b.obj -o b.pc2",
    ["b.gif"] = "render b.gif -o b.gif",
    ["b.png"] = "diff b.png b.png --picture b.png",
    ["b.npz"] = "crate.ini -o b.npz --set export.file=b.npz",
  } do
    folder:run("crate.ini -o " .. name)
    local digest = folder:digest(name)
    folder:refuses(command, name .. ": this file is a bake")
    test.equal(folder:digest(name), digest)
  end
end)

test.case("a path that leaves the scene's folder is named without it, unless that folder is a link", function()
  local folder <close> = shell.folder {
    ["deep/config/s.ini"] = "[scene]\nframe_end = 0\n[render]\nfile = ../out/s.png\nsize = 8x8\n",
  }
  shell.contains(folder:run("deep/config/s.ini").err, "wrote deep/out/s.png")
  shell.contains(folder:sh("rm -r deep/out; ln -s deep/config link; runtime link/s.ini").err, "wrote link/../out/s.png")
  assert(folder:exists "deep/out/s.png")
end)
