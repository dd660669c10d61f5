-- The cap on Assimp's memory, which builds with a sanitizer do without.
local test = require "anim.test"

test.case("a small file that asks Assimp for gigabytes is refused", function()
  local stem = os.tmpname()
  local path = stem .. ".bvh"
  local file = assert(io.open(path, "w"))
  file:write("HIERARCHY ", ("ROOT a { OFFSET 0 0 0 CHANNELS 0 }\n"):rep(8), "MOTION Frames: 16000000 Frame Time: 1\n")
  file:close()
  local loaded, message = pcall(skeleton.load, path)
  os.remove(path)
  os.remove(stem)
  test.equal(loaded, false)
  assert(tostring(message):find "bad_alloc", message)
end)
