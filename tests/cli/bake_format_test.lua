-- The format is a promise: its page is enough to read a bake, and a bake of each version still reads the same.
local shell = require "shell"
local test = require "anim.test"

local VERSION_1 = shell.root .. "/tests/bakes/version-1.bake"
local VERSION_1_DIGEST = "a4d1101719cb9976ac85003667277943"

local function read_with_python(folder, file)
  folder:write("reader.py", shell.read(shell.root .. "/docs/bake-format.md"):match "```python\n(.-)```")
  local checker = shell.quote(shell.root .. "/tests/cli/bake_format.py")
  local result = folder:sh(("runtime dump %s | python3 %s %s"):format(shell.quote(file), checker, shell.quote(file)))
  test.equal(result.err, "")
  local digest, rows = result.out:match "^(%x+) (%d+)"
  return digest, tonumber(rows)
end

test.case("the documented reader agrees with dump on a new bake", function()
  local folder <close> = shell.folder {
    ["a.lua"] = [[
      soft.cloth { name = "sheet", columns = 12, rows = 12, cell = 0.1, down = { 0, 0, 1 }, pin = { 1 } }
      function compute()
        engine.record("none", {})
        engine.record("turn", quat.axis_angle({ 1, 2, 3 }, engine.time))
      end]],
  }
  folder:run "a.lua --set scene.frame_start=-2 --set scene.frame_end=17"
  test.equal({ read_with_python(folder, "a.bake") }, { folder:digest "a.bake", 20 * 145 })
end)

test.case("a bake of version 1 is read whole", function()
  local folder <close> = shell.folder()
  local info = folder:run("info --verify " .. shell.quote(VERSION_1)).out
  for _, kind in ipairs { "skeleton", "mesh", "rope", "cloth", "blob", "jelly", "collider" } do
    shell.contains(info, "  " .. kind .. "\n")
  end
  test.equal(read_with_python(folder, VERSION_1), VERSION_1_DIGEST)

  local b <close> = bake.open(VERSION_1)
  test.equal({ b.digest, b.frame_start, b.frame_end, b.fps, b.complete }, { VERSION_1_DIGEST, 0, 19, 30, true })
  for frame = 0, 19 do
    test.equal(b:get("squares", frame), { frame ^ 2, 0.1 })
    test.near(b:get("line/points", frame)[1], vec3(frame / 16, 2, 0), 1e-6)
    test.near(b:get("arm/joints", frame)[2], vec3(0, 1.5, 0), 1e-6)
    test.near(b:get("arm/pose", frame)[2][6], math.sin(frame / 60), 1e-6)
  end
  test.equal(math.type(b:get("sheet/torn", 19)[1][1]), "integer")
end)
