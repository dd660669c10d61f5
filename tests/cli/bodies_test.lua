local shell = require "shell"
local test = require "anim.test"

local BODIES = [[
[scene]
frame_end = 8
[world]
floor = 0
wind = 1, 0, 2
[rope line]
pin = 1..2
pin = 21
length = 1.5
to = 1, 1, 0
[cloth sheet]
origin = 0, 1, 0
pin = top
stiffness = 0.02
tear = 0.4
self_collide = yes
[cloth patch]
mesh = wedge.obj
origin = 0, 1, 0
pin = left
[blob drop]
center = 0, 0.6, 0
[jelly wedge]
mesh = wedge.obj
position = 0, 0.1, 0
]]

local WEDGE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

test.case("every kind has a section, and one digest across threads and vector paths", function()
  local folder <close> = shell.folder { ["all.ini"] = BODIES, ["wedge.obj"] = WEDGE }
  folder:run "all.ini --threads 1"
  folder:run "all.ini --threads 2 --simd baseline -o other.bake"
  test.equal(folder:digest "other.bake", folder:digest "all.bake")
  local baked = bake.open(folder:path "all.bake")
  test.equal(baked:get("line/points", 8)[2], baked:get("line/points", 0)[2])
  test.equal(baked:get("line/points", 8)[21], vec3(1, 1, 0))
  assert(#baked:get("sheet/torn", 8) > 0)
end)

test.case("a bake that is extended from its checkpoint equals a straight one", function()
  local folder <close> = shell.folder { ["all.ini"] = BODIES, ["wedge.obj"] = WEDGE }
  folder:run "all.ini"
  shell.contains(folder:run("all.ini --set scene.frame_end=16").err, "resuming after frame 8")
  folder:run "all.ini --set scene.frame_end=16 -o straight.bake"
  test.equal(folder:digest "all.bake", folder:digest "straight.bake")
end)

test.case("the same motion of a pin gives the same swing at any frame rate, with or without subframes", function()
  local folder <close> = shell.folder {
    ["swing.lua"] = [[
      local line = rope.new { name = "line", from = { 0, 0, 0 }, to = { 0, -1, 0 }, pin = 1 }
      function compute()
        line:pin(1, { math.min(engine.time, 0.5), 0, 0 })
      end
    ]],
  }
  local first
  for _, rate in ipairs { { 30, 0 }, { 24, 0 }, { 60, 0 }, { 120, 0 }, { 30, 3 } } do
    local fps, subframes = table.unpack(rate)
    folder:run(
      ("swing.lua --set scene.fps=%d --set scene.frame_end=%d --set scene.subframes=%d"):format(fps, fps, subframes)
    )
    local points = bake.open(folder:path "swing.bake"):get("line/points", fps)
    first = first or points
    test.near(points, first, 1e-3)
  end
end)

test.case("a replay gives each body its points and tears, and stands in for those that are missing", function()
  local script = [[
    function reset()
      soft.cloth { name = "sheet", origin = { 0, 1, 0 }, pin = "top", stiffness = 0.02, tear = 0.4 }
    end
    function compute()
      if engine.frame == 2 then
        rope.new { name = "late", pin = 1 }
        soft.cloth { name = "rag", pin = "top", stiffness = 0.02, tear = 0.4 }
      end
    end
    function view()
      if engine.frame == engine.frame_end then
        local stats, late = soft.stats(), engine.objects.late
        print(stats.points, stats.torn, ("%.4f %.4f"):format(stats.stretch, late:point(#late).y))
      end
    end
  ]]
  local folder <close> = shell.folder { ["tear.lua"] = script }
  local computed = folder:run("tear.lua --set scene.frame_end=12").out
  local digest = folder:digest "tear.bake"
  assert(computed:match "^512\t[1-9]", computed)
  test.equal(folder:run("tear.lua --set scene.frame_end=12 --replay").out, computed)
  test.equal(folder:digest "tear.bake", digest)
end)

test.case("a wrong pin or attachment names its line", function()
  local folder <close> = shell.folder {
    ["pin.ini"] = "[cloth cape]\npin = top\npin = 300\n",
    ["attach.ini"] = "[skeleton fox]\n[rope leash]\nattach = 21 -> fax:neck\n",
  }
  folder:refuses("pin.ini", "pin.ini:3: [cloth cape] pin names point 300, but the points are 1 to 256")
  folder:refuses("attach.ini", "attach.ini:3: [rope leash] attach", "fax")
end)

test.case("a body that blows up stops the run with its name, point and frame", function()
  local folder <close> = shell.folder {
    ["storm.lua"] = [[
      local sail = soft.cloth { name = "sail", columns = 2, rows = 2, cell = 1e-6, stiffness = 0, shear = 0 }
      sail.drag, sail.damping = 1e-30, 0
      function compute()
        if engine.frame == 3 then
          sail:pin(1, { 1e12, 0, 0 })
          sail:pin(4, { 0, 0, 1e12 })
          world.gravity, engine.time_scale = { 0, 1e12, 0 }, 3000
        end
      end
    ]],
  }
  folder:refuses("storm.lua --set scene.frame_end=5", 'cloth "sail": point', "no longer finite", "frame")
end)
