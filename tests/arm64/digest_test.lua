-- The arm64 build, under an emulator, bakes the same bits as this one.
package.path = "../cli/?.lua;" .. package.path
local shell = require "shell"
local test = require "anim.test"

local emulated = assert(os.getenv "ARM64_RUNTIME", "`make test-arm64` runs this")

test.case("the emulated program takes the NEON path", function()
  local folder <close> = shell.folder()
  shell.contains(folder:sh(emulated .. " --version").out, "neon")
end)

for _, scene in ipairs { "tests/arm64/mixed.lua", "scripts/demo.lua" } do
  test.case(scene .. " has the same digest on arm64", function()
    local folder <close> = shell.folder()
    local arguments = shell.quote(shell.root .. "/" .. scene) .. " --set scene.frame_end=30 -o "
    folder:run(arguments .. "native.bake")
    local result = folder:sh(emulated .. " " .. arguments .. "arm64.bake")
    assert(result.status == 0, result.err)
    folder:run "diff native.bake arm64.bake"
    test.equal(folder:digest "arm64.bake", folder:digest "native.bake")
  end)
end
