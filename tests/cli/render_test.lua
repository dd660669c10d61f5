local shell = require "shell"
local test = require "anim.test"

local SCENE = [[
[scene]
frame_end = 5
[rope line]
from = 0, 1, 0
to = 1, 1, 0
links = 8
pin = 1
]]

-- From 1 m along +Z with a right angle of view, (x, y, 0) lands on (100 + 100 x, 100 - 100 y).
local HEAD_ON = " --size 200x200 --camera 0,0,1 --target 0,0,0 --fov " .. math.pi / 2

local function png_size(bytes)
  test.equal(bytes:sub(2, 4), "PNG")
  return { string.unpack(">I4", bytes, 17), (string.unpack(">I4", bytes, 21)) }
end

-- The polylines of an SVG that have this colour, each as a list of its numbers.
local function polylines(svg, color)
  local lines = {}
  for group in svg:gmatch('<g stroke="' .. color .. '".-</g>') do
    for points in group:gmatch 'points="(.-)"' do
      local numbers = {}
      for number in points:gmatch "[^ ,]+" do
        numbers[#numbers + 1] = tonumber(number)
      end
      lines[#lines + 1] = numbers
    end
  end
  return lines
end

local function baked(script, frame_end)
  local folder = shell.folder { ["s.lua"] = script }
  folder:run("s.lua --set scene.frame_end=" .. (frame_end or 0))
  return folder
end

local function svg_of(folder, options)
  folder:run("render s.bake -o s.svg " .. (options or ""))
  return folder:read "s.svg"
end

test.case("a scene writes its pictures, and the command and Lua write the same", function()
  local folder <close> = shell.folder {
    ["s.ini"] = SCENE .. "[render]\nfile = out/s.gif\nfile = out/%03d.png\nsize = 64x48\nframes = 2:4\nfollow = line\n",
    ["again.lua"] = 'bake.open("s.bake"):render("lua.png", { frames = 3, size = { 64, 48 }, follow = "line" })',
  }
  folder:run "s.ini"
  test.equal(folder:sh("ls -A out").out, "002.png\n003.png\n004.png\ns.gif\n")
  test.equal(png_size(folder:read "out/003.png"), { 64, 48 })
  assert(folder:read "out/003.png" ~= folder:read "out/004.png")
  folder:run "render s.bake -o command.png --frames 3 --size 64x48 --follow line --threads 3"
  folder:run "again.lua"
  assert(folder:read "command.png" == folder:read "out/003.png")
  assert(folder:read "lua.png" == folder:read "out/003.png")

  folder:run "render s.bake -o sheet.png -o sheet.svg --size 90x40"
  test.equal(png_size(folder:read "sheet.png"), { 90, 40 })
  shell.contains(folder:read "sheet.svg", '<svg x="60" y="20" width="30" height="20">')
end)

test.case("SVG cuts a line where a surface hides it", function()
  local folder <close> = baked [[
    mesh.box { name = '=1+1"</script>', size = { 1, 1, 1e-4 }, color = "#00ff00" }
    function view()
      draw.line({ -1.8, 0.2, -1 }, { 1.8, 0.2, -1 }, { color = "#ff0000" })
      draw.line({ -1.8, 0.4, -1 }, { 1.8, 0.4, -1 }, { color = "#0000ff", occlude = false })
      draw.text({ 0, 0.8, 0 }, "<b> & \xff")
    end
  ]]
  local svg = svg_of(folder, HEAD_ON)
  test.near(polylines(svg, "#ff0000"), { { 10, 90, 50, 90 }, { 150, 90, 190, 90 } }, 0.3)
  test.near(polylines(svg, "#0000ff"), { { 10, 80, 190, 80 } }, 0.01)
  assert(#polylines(svg, "#00ff00") >= 4)
  for _, line in ipairs(polylines(svg, "#00ff00")) do
    test.near(math.max(math.abs(line[1] + line[3] - 200), math.abs(line[2] + line[4] - 200)), 100, 0.1) -- no diagonal
  end
  local parsed = folder:sh [[python3 -c "
import xml.etree.ElementTree as tree
for node in tree.parse('s.svg').iter():
    if node.tag.endswith(('title', 'text', 'script')): print(ascii(node.text))"]]
  test.equal(parsed.out, "'=1+1\"</script>'\n'<b> & \\ufffd'\n")
end)

test.case("view chooses the objects, the strokes and the camera", function()
  local folder <close> = baked(
    [[
    world.gravity = { 0, 0, 0 }
    local line = rope.new { from = { 0, 0, 0 }, to = { 0.5, 0.5, 0 }, links = 2, color = "#ff0000" }
    local cloth = soft.cloth { origin = { -1, 1, 0 }, columns = 3, rows = 3, cell = 0.1, color = "#00ff00" }
    function view()
      draw.camera { position = { 0, 0, 1 + engine.frame }, target = { 0, 0, 0 }, fov = math.pi / 2 }
      draw.budget = 5
      if engine.frame == 1 then line:draw() end
      if engine.frame == 2 then cloth:draw2d() end
    end
  ]],
    2
  )
  local all, chosen = svg_of(folder, "--frames 0 --size 200x200"), svg_of(folder, "--frames 1 --size 200x200")
  test.near(polylines(all, "#ff0000"), { { 100, 100, 125, 75, 150, 50 } }, 0.01)
  test.equal(#polylines(all, "#00ff00"), 12)
  test.near(polylines(chosen, "#ff0000"), { { 100, 100, 112.5, 87.5, 125, 75 } }, 0.01)
  test.equal(#polylines(chosen, "#00ff00"), 0)
  test.near(polylines(svg_of(folder, "--frames 1" .. HEAD_ON), "#ff0000"), polylines(all, "#ff0000"), 0.01)

  -- The 2D layer fills 88% of the picture, whatever the camera.
  local flat = polylines(svg_of(folder, "--frames 2" .. HEAD_ON), "#00ff00")
  test.equal(#flat, 5)
  test.near({ flat[1][1], flat[1][2] }, { 12, 12 }, 0.01)
end)

test.case("the automatic camera holds every frame, and `follow` keeps one object still", function()
  local folder <close> = baked(
    [[
    world.gravity = { 0, 0, 0 }
    local line = rope.new { name = "line", from = { 0, 0, 0 }, to = { 0, 1, 0 }, links = 1, color = "#ff0000" }
    function compute() line:teleport { 20, 0, 5 } end
  ]],
    3
  )
  local function ends(options)
    return polylines(svg_of(folder, "--size 200x100 " .. options), "#ff0000")[1]
  end
  local first, last = ends "--frames 0", ends "--frames 3"
  test.near({ math.min(first[1], first[3]), math.max(last[1], last[3]) }, { 12, 188 }, 0.1)
  test.near(ends "--frames 0 --follow line", ends "--frames 3 --follow line", 0.02)
end)

test.case("`follow` stays with a character whose root is left behind", function()
  local folder <close> = baked(
    [[
    local s = skeleton.new { name = "walker" }
    s:add { name = "root" }
    s:add { name = "hips", parent = "root", mesh = mesh.box { size = 1 } }
    function compute() s:set("hips", { position = { 3 * engine.frame, 0, 0 } }) end
    function view() s:draw { color = "#ff0000" } end
  ]],
    3
  )
  local first = polylines(svg_of(folder, "--frames 0 --follow walker"), "#ff0000")
  assert(#first >= 9)
  test.near(polylines(svg_of(folder, "--frames 3 --follow walker"), "#ff0000"), first, 0.02)
end)

test.case("a skeleton is drawn posed, placed and scaled", function()
  local folder <close> = baked [[
    local quarter = quat.axis_angle({ 0, 0, 1 }, math.pi / 2)
    local s = skeleton.new { position = { 0.1, 0, 0 }, rotation = quarter, scale = 0.5 }
    s:add { name = "root" }
    local triangle = mesh.new { positions = { { 0, 0, 0 }, { 0.4, 0, 0 }, { 0, 0.2, 0 } }, triangles = { { 1, 2, 3 } } }
    s:add { name = "tip", parent = "root", offset = { 0.2, 0, 0 }, mesh = triangle }
    s:set("tip", { position = { 1, 0, 0 } })
    function view() s:draw { lines = true, color = "#ff0000" } end
  ]]
  local expected = { { 110, 100, 110, 50 }, { 110, 50, 110, 30 }, { 110, 50, 100, 50 }, { 110, 30, 100, 50 } }
  test.near(polylines(svg_of(folder, HEAD_ON), "#ff0000"), expected, 0.01)
end)

test.case("mistakes are refused, and leave no file", function()
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["bad.ini"] = SCENE .. "[render]\nfile = s.jpg\n" }
  folder:refuses("bad.ini", "bad.ini:8", "s.jpg", ".gif")
  folder:refuses("s.ini --set render.file=s.png --set render.siez=1x1", 'did you mean "size"')
  folder:run "s.ini"
  folder:refuses("render s.bake", "-o")
  folder:refuses("render s.ini -o a.png", "s.ini")
  folder:refuses("render s.bake -o a.gif --frames 4:9", "s.bake", "5")
  folder:refuses("render s.bake -o a%d.gif", "only .png and .svg")
  folder:refuses("render s.bake -o a.png --size 9000x10", "8192")
  folder:refuses("render s.bake -o a.png --size 2x2", "too small")
  folder:refuses("render s.bake -o a.html --follow lime", 'did you mean "line"')
  folder:refuses("render s.bake -o a.png --camera 1,1,1 --target 1,1,1", "looks nowhere")
  folder:refuses("diff s.bake s.bake --picture a.gif", ".png")

  local missing = folder:sh("PATH=/nowhere " .. shell.quote(shell.runtime) .. " render s.bake -o a.mp4")
  test.equal(missing.status, 2)
  shell.contains(missing.err, "MP4 needs ffmpeg")
  folder:write("bin/ffmpeg", "#!/bin/sh\necho no such encoder >&2\nexit 3\n")
  local broken = folder:sh "chmod +x bin/ffmpeg; PATH=$PWD/bin:$PATH runtime render s.bake -o a.mp4"
  test.equal(broken.status, 2)
  shell.contains(broken.err, "status 3: no such encoder")
  test.equal(folder:sh("ls -A").out, "bad.ini\nbin\ns.bake\ns.ini\n")
end)

test.case("an interrupted render leaves the earlier file", function()
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["out/a.gif"] = "earlier" }
  folder:run "s.ini --set scene.frame_end=2000"
  local result = folder:sh [[
    runtime render s.bake -o out/a.gif --threads 1 & job=$!
    while [ "$(ls -A out | wc -l)" = 1 ] && kill -0 $job; do sleep 0.02; done
    kill $job; wait $job]]
  test.equal(result.status, 130)
  test.equal(folder:sh("ls -A out").out, "a.gif\n")
  test.equal(folder:read "out/a.gif", "earlier")
end)

test.case("a difference has a picture, which a failing test leaves beside its golden", function()
  local folder <close> = shell.folder { ["s.ini"] = SCENE .. "[test]\ngolden = s.golden.bake\n" }
  folder:run "test s.ini --update"
  folder:run "s.ini --set world.gravity=0,-5,0"
  folder:run("diff s.golden.bake s.bake --picture d.png", 1)
  test.equal(png_size(folder:read "d.png"), { 960, 740 })

  local scene = folder:read "s.ini"
  folder:write("s.ini", scene .. "[world]\ngravity = 0, -5, 0\n")
  shell.contains(folder:run("test s.ini", 1).out, "s.golden.diff.png")
  test.equal(png_size(folder:read "s.golden.diff.png"), { 960, 740 })
  folder:write("s.ini", scene)
  folder:run "test s.ini"
  assert(not folder:exists "s.golden.diff.png")
end)

test.case("a snapshot goes to a file, or to the terminal", function()
  local folder <close> = shell.folder {
    ["s.lua"] = [[
      mesh.box { name = "box", size = 1, color = "#ff0000" }
      engine.snapshot("now.png", { size = "32x16" })
      engine.snapshot()
    ]],
  }
  local out = folder:run("s.lua --no-bake --set scene.frame_end=0").out
  test.equal(png_size(folder:read "now.png"), { 32, 16 })
  test.equal(select(2, out:gsub("▀", "")), 80 * 22)
  local red, green = out:match(("[^\n]*\n"):rep(11) .. ("[^m]*m"):rep(40) .. "[^m]-38;2;(%d+);(%d+)")
  assert(tonumber(red) > 100 + tonumber(green))
end)

test.case("an orthographic camera shows a far line as long as a near one", function()
  local folder <close> = baked [[
    function view()
      draw.camera { position = { 0, 0, 1 }, target = { 0, 0, 0 }, fov = math.pi / 2, orthographic = true }
      draw.line({ 0, 0.5, -3 }, { 0.5, 0.5, -3 }, { color = "#ff0000", occlude = false })
    end
  ]]
  folder:run "render s.bake -o a.svg --size 200x200"
  test.near(polylines(folder:read "a.svg", "#ff0000"), { { 100, 50, 150, 50 } }, 0.1)
end)

test.case("motion_blur reaches the script and the picture", function()
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["s.lua"] = "print(engine.use_motion_blur)" }
  local run = "s.ini --set scene.script=s.lua --set render.frames=4 --set render.size=64x36 --set render.file="
  test.equal(folder:run(run .. "sharp.png --no-bake").out, "false\n")
  test.equal(folder:run(run .. "blurred.png --no-bake --set render.motion_blur=yes").out, "true\n")
  assert(folder:read "sharp.png" ~= folder:read "blurred.png", "the pictures are the same")
end)

test.case("where every body is 2D, lines and text are drawn with them", function()
  local folder <close> = baked [[
    local line = rope.new { from = { 0, 1, 0 }, to = { 2, 2, 0 }, links = 1 }
    function view()
      line:draw2d { color = "#ff0000" }
      draw.line({ 0, 1, 5 }, { 2, 2, -5 }, { color = "#00ff00" })
      draw.text({ 1, 1.5, 3 }, "x")
    end]]
  local svg = svg_of(folder, "--size 200x200")
  test.near(polylines(svg, "#00ff00")[1], polylines(svg, "#ff0000")[1], 0.1)
  test.near(tonumber(svg:match '<text x="(.-)"'), 100, 3)
end)

test.case("accented letters and signs have shapes of their own", function()
  local seen = {}
  for _, text in ipairs { "e", "é", "è", "É", "ë", "ï", "°", "漢" } do
    local folder <close> = baked(("function view() draw.text({ 0, 0, 0 }, %q, { size = 120 }) end"):format(text))
    folder:run "render s.bake -o s.png --size 48x48"
    local picture = folder:read "s.png"
    assert(not seen[picture], text)
    seen[picture] = true
  end
end)

test.case("one style serves lines, points and text", function()
  local script = [[function view()
    draw.line({ 0, 0, 0 }, { 1, 1, 0 }, %s)
    draw.point({ 1, 0, 0 }, %s)
    draw.text({ 0, 1, 0 }, "x", %s)
  end]]
  local shared = "{ width = 4, size = 20, occlude = true }"
  local together <close> = baked(script:format(shared, shared, shared))
  local apart <close> = baked(script:format("{ width = 4 }", "{ size = 20 }", "{ size = 20 }"))
  test.equal(svg_of(together), svg_of(apart))
  shell.contains(svg_of(together), 'stroke-width="20')
end)

test.case("points that nothing joins are drawn as dots", function()
  local folder <close> = baked(
    [[
    local cloud = mesh.new { name = "cloud", positions = { { 0.5, 0, 0 }, { 0, 0.5, 0 } }, color = "#00ff00" }
    skeleton.new({ scale = 2 }):add { name = "marker", offset = { -0.25, 0, 0 } }
    function view()
      if engine.frame == 1 then cloud:draw() end
    end]],
    1
  )
  local plain, drawn = svg_of(folder, HEAD_ON .. " --frames 0"), svg_of(folder, HEAD_ON .. " --frames 1")
  test.near(polylines(plain, "#ffcc40"), { { 50, 100, 50, 100 } }, 0.1)
  test.equal(polylines(plain, "#00ff00"), {})
  test.near(polylines(drawn, "#00ff00"), { { 150, 100, 150, 100 }, { 100, 50, 100, 50 } }, 0.1)
end)
