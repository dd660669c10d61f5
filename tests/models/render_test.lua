-- Pictures and players of real characters.
local lfs = require "lfs"
local shell = dofile "../cli/shell.lua"
local test = require "anim.test"

local MODELS = assert(os.getenv "SHARED") .. "/models/"

test.case("the fox wears its texture, and looks the same in metres as in centimetres", function()
  local function colors(scale)
    local folder <close> = shell.folder {
      ["s.lua"] = ([[
        skeleton.load(%q, { scale = %g })
        engine.snapshot(nil, { size = "96x54" })
      ]]):format(MODELS .. "fox.glb", scale),
    }
    local orange, white = 0, 0
    for red, green, blue in folder:run("s.lua --no-bake --set scene.frame_end=0").out:gmatch "38;2;(%d+);(%d+);(%d+)" do
      orange = orange + (red - green > 30 and green - blue > 30 and 1 or 0)
      white = white + (tonumber(blue) > 150 and 1 or 0)
    end
    return { orange, white }
  end
  local large = colors(1)
  assert(large[1] > 96 * 27 / 12 and large[2] > 5, table.concat(large, " "))
  test.near(colors(0.01), large, 3)
end)

test.case("the player of a character stores its bones, not its vertices", function()
  local script = ("skeleton.load(%q, { play = 'run' })"):format(MODELS .. "player.glb")
  local folder <close> = shell.folder { ["s.lua"] = script }
  folder:run "s.lua --set scene.frame_end=299"
  folder:run "render s.bake -o s.html"
  local size = lfs.attributes(folder:path "s.html", "size")
  assert(size < 1000000, size)
end)
