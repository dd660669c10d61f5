-- When a bake is used as it is, extended, replayed or made again.
local shell = require "shell"
local test = require "anim.test"

local SCENE = "[scene]\nscript = a.lua\nframe_end = 19\n[params]\nspeed = 1\n[rope line]\nlinks = 4\npin = 1\n"

local function is_fresh(folder, arguments)
  shell.contains(folder:run(arguments or "s.ini").err, "s.bake is up to date")
end

local function bakes_again(folder, reason, arguments)
  local said = folder:run(arguments or "s.ini").err
  shell.contains(said, "baking again from the first frame: " .. reason)
  shell.contains(said, "baked s.bake")
end

test.case("each input that changes is named, and one that is only touched is not", function()
  local files = {
    ["s.ini"] = SCENE .. "[skeleton box]\nfile = box.gltf\n",
    ["a.lua"] = "require 'module' io.open('data.txt'):close() for _ in require('lfs').dir 'takes' do end\n",
    ["module.lua"] = "return 1",
    ["data.txt"] = "1",
    ["takes/one"] = "",
    ["box.gltf"] = [[{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "buffers": [{"uri": "box.bin", "byteLength": 36}],
      "bufferViews": [{"buffer": 0, "byteLength": 36}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}]}]],
    ["box.bin"] = string.pack("<fffffffff", 0, 0, 0, 1, 0, 0, 0, 1, 0),
  }
  local folder <close> = shell.folder(files)
  folder:run "s.ini"
  folder:sh "touch -d tomorrow * takes/*"
  folder:write("s.ini", "; a comment\n" .. files["s.ini"])
  is_fresh(folder)
  for _, name in ipairs { "a.lua", "module.lua", "data.txt", "box.gltf", "box.bin" } do
    folder:write(name, files[name] .. " ")
    bakes_again(folder, name .. " changed")
    is_fresh(folder)
  end
  folder:write("takes/two", "")
  bakes_again(folder, "the folder takes changed")
  bakes_again(folder, "params.speed changed", "s.ini --set params.speed=2")
  shell.contains(folder:run("s.ini --set params.speed=2 --force").err, "baked s.bake")
end)

test.case("a file that was missing and a variable count as inputs", function()
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["a.lua"] = "io.open 'later.txt' os.getenv 'TAKE'" }
  folder:run "s.ini"
  folder:write("later.txt", "")
  bakes_again(folder, "later.txt is new")
  shell.contains(folder:sh("TAKE=2 runtime s.ini").err, "the environment variable TAKE changed")
end)

test.case("a run that read what cannot be tracked is never fresh", function()
  for source, what in pairs {
    ["os.time()"] = "the date",
    ["os.clock()"] = "the clock",
    ["io.read()"] = "standard input",
    ["io.popen('true'):close()"] = "a pipe",
  } do
    local folder <close> = shell.folder { ["s.ini"] = SCENE, ["a.lua"] = source }
    folder:run "s.ini"
    bakes_again(folder, "the run read " .. what)
  end
end)

test.case("another scene with the same bake file, or a damaged bake, is baked again", function()
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["t.ini"] = SCENE .. "damping = 2", ["a.lua"] = "" }
  folder:run "s.ini"
  local digest, whole = folder:digest "s.bake", folder:read "s.bake"
  bakes_again(folder, "", "t.ini -o s.bake")
  test.equal(folder:digest "s.bake" ~= digest, true)
  folder:write("s.bake", whole:sub(1, #whole // 2))
  bakes_again(folder, "s.bake: ")
  test.equal(folder:digest "s.bake", digest)
end)

local COUNTER = [[
  local count
  function reset() count = 0 end
  function compute()
    count = count + 1
    io.write(engine.frame, " ")
    engine.objects.line:pin(1, { count / 100, 1, 0 })
  end
]]
local HOOKS = "function get_frame_state() return count end function set_frame_state(s) count = s end"

local function straight_digest(folder, frame_end)
  folder:run("s.ini -o straight.bake --force --set scene.frame_end=" .. frame_end)
  return folder:digest "straight.bake"
end

test.case("raising frame_end extends a bake, after checking its last frames", function()
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["a.lua"] = COUNTER .. HOOKS }
  folder:run "s.ini"
  local result = folder:run "s.ini --set scene.frame_end=22"
  shell.contains(result.err, "resuming after frame 19")
  test.equal(result.out, "12 13 14 15 16 17 18 19 20 21 22 ")
  test.equal(folder:digest "s.bake", straight_digest(folder, 22))
  is_fresh(folder, "s.ini --set scene.frame_end=22")
  bakes_again(folder, "scene.frame_end changed")
  test.equal(folder:digest "s.bake", straight_digest(folder, 19))
end)

test.case("where a bake cannot be extended, the run says why and gives the straight result", function()
  for script, reason in pairs {
    [COUNTER] = "a.lua has no get_frame_state",
    [COUNTER .. HOOKS .. " local _ = engine.duration"] = "scene.frame_end changed, and a script read it",
    [COUNTER .. "function get_frame_state() end function set_frame_state() end"] = "frame 12 came out otherwise",
    [COUNTER .. HOOKS .. " function set_frame_state() error 'no' end"] = "resuming failed: a.lua:",
  } do
    local folder <close> = shell.folder { ["s.ini"] = SCENE, ["a.lua"] = script }
    folder:run "s.ini"
    bakes_again(folder, reason, "s.ini --set scene.frame_end=30")
    test.equal(folder:digest "s.bake", straight_digest(folder, 30))
  end
end)

test.case("an edited collider is not extended over", function()
  local folder <close> = shell.folder { ["s.ini"] = "[rope line]\n[collider ball]\nshape = sphere\nradius = 0.5" }
  folder:run "s.ini --set scene.frame_end=10"
  bakes_again(folder, "ball.radius changed", "s.ini --set scene.frame_end=20 --set ball.radius=0.6")
  shell.contains(folder:run("s.ini --set scene.frame_end=30 --set ball.radius=0.6").err, "resuming after frame 20")
end)

test.case("Ctrl-C and SIGTERM keep the frames done, even from a stuck script", function()
  for _, signal in ipairs { "INT", "TERM" } do
    local stuck = [[
      local inner = compute
      function compute()
        inner()
        if engine.frame == 15 and os.remove "stuck" then
          io.open("ready", "w"):close()
          while true do pcall(function() while true do end end) end
        end
      end]]
    local folder <close> = shell.folder { ["s.ini"] = SCENE, ["a.lua"] = COUNTER .. HOOKS .. stuck, stuck = "" }
    local result =
      folder:sh("runtime s.ini & until [ -e ready ]; do sleep 0.02; done; kill -" .. signal .. " $!; wait $!")
    test.equal({ result.status, folder:exists "s.bake" }, { 130, false })
    shell.contains(result.err, "15 frames are kept in s.bake.partial")
    shell.contains(folder:run("s.ini").err, "resuming after frame 14")
    test.equal({ folder:digest "s.bake", folder:exists "s.bake.partial" }, { straight_digest(folder, 19), false })
  end
end)

test.case("a second run on the same bake is refused, and the first finishes", function()
  local waits = "function compute() io.open('ready', 'w'):close() while not os.rename('go', 'go') do end end"
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["a.lua"] = waits }
  local result = folder:sh [[
    runtime s.ini & until [ -e ready ]; do sleep 0.02; done
    runtime s.ini; echo $?; touch go; wait $!]]
  test.equal({ result.status, result.out }, { 0, "2\n" })
  shell.contains(result.err, "another run")
end)

test.case("a disk that fills up is an error, and the finished bake is whole", function()
  local folder <close> = shell.folder { ["s.ini"] = "[cloth sheet]\ncolumns = 40\nrows = 40\npin = 1" }
  folder:run "s.ini --set scene.frame_end=1"
  local before = folder:read "s.bake"
  local result = folder:sh "ulimit -f 600; runtime s.ini --set scene.frame_end=60"
  test.equal({ result.status, folder:read "s.bake" == before }, { 2, true })
  shell.contains(result.err, "s.bake")
end)

test.case("--replay loads frames and data in place of computing, for a script that has changed", function()
  local folder <close> = shell.folder {
    ["s.ini"] = SCENE,
    ["a.lua"] = [[
      function reset() soft.blob { name = "extra" } end
      function compute() engine.record("f", engine.frame) end
      function get_frame_data() return { at = engine.objects.line:point(5), frame = engine.frame } end]],
  }
  folder:refuses("s.ini --replay", "--replay needs a finished bake")
  folder:run "s.ini"
  local digest = folder:digest "s.bake"
  folder:run "s.ini --replay"
  is_fresh(folder)
  folder:write(
    "a.lua",
    [[
    local data
    function compute() error "computed" end
    function set_frame_data(d) data = d end
    function view()
      assert(data.frame == engine.frame and data.at:distance(engine.objects.line:point(5)) < 1e-6)
      assert(engine.load_frame() and #engine.objects.extra > 0)
      io.write(engine.frame, " ")
    end]]
  )
  shell.contains(folder:run("s.ini --replay").out, "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 ")
  test.equal(folder:digest "s.bake", digest)
  folder:refuses("s.ini", "computed")
  folder:write("a.lua", "function set_frame_data() engine.objects.extra:push { 1, 0, 0 } end")
  folder:refuses("s.ini --replay", "read-only")
end)

test.case("--preview is a viewport run that leaves the bake alone", function()
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["a.lua"] = "print(engine.is_viewport, engine.bake_file)" }
  test.equal(folder:run("s.ini").out, "false\ts.bake\n")
  local before = folder:read "s.bake"
  test.equal(folder:run("s.ini --preview").out, "true\tnil\n")
  folder:refuses("s.ini --preview -o ./s.bake", "never touches")
  test.equal(folder:read "s.bake" == before, true)
end)

test.case("--watch runs again on each edit, and outlives broken ones", function()
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["a.lua"] = "print 'one'" }
  local result = folder:sh [[
    : >log; runtime s.ini --watch 2>log &
    runs() { until [ "$(grep -c watching log)" -ge "$1" ]; do sleep 0.02; done; }
    save() { echo "$2" >next; mv next "$1"; } # in one step, or a stall would show the file empty
    runs 1; save a.lua 'print('
    runs 2; save a.lua 'print(require "new")'
    runs 3; save new.lua 'return "two"'
    runs 4; echo 'lnks = 3' >>s.ini
    runs 5; kill -INT $!; wait $!]]
  test.equal({ result.status, result.out, folder:exists "s.bake" }, { 130, "one\ntwo\n", false })
  for _, part in ipairs { "a.lua changed", "a.lua:2:", "module 'new' not found", "new.lua is new", 'no key "lnks"' } do
    shell.contains(folder:read "log", part)
  end
end)

test.case("a file that is edited during a run and put back leaves the bake outdated", function()
  local folder <close> = shell.folder {
    ["s.ini"] = SCENE,
    ["data.txt"] = "1",
    ["a.lua"] = [[
      local edits = { [5] = "22", [10] = "1" }
      function compute()
        if edits[engine.frame] then io.open("data.txt", "w"):write(edits[engine.frame]):close() end
        local file <close> = io.open "data.txt"
        engine.record("x", file:read "n")
      end]],
  }
  folder:run "s.ini"
  shell.contains(folder:run("s.ini").err, "data.txt as it was changing")
  folder:write("a.lua", "function compute() io.open('data.txt'):close() loadfile 'data.txt' end")
  folder:run "s.ini"
  is_fresh(folder)
end)

test.case("the current folder is an input of a script that asks for it", function()
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["a.lua"] = "require('lfs').currentdir()", ["other/x"] = "" }
  folder:run "s.ini"
  is_fresh(folder)
  shell.contains(folder:sh("cd other && runtime ../s.ini -o ../s.bake").err, "the current folder is another")
end)

test.case("a copied project does not answer for the files of the original", function()
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["a.lua"] = "require 'm'", ["m.lua"] = "" }
  folder:run "s.ini"
  local said = folder:sh("mkdir copy && cp *.* copy && cd copy && echo 'rope.new()' >m.lua && runtime s.ini").err
  shell.contains(said, "baking again")
end)

local NO_STATE = "function get_frame_state() return {} end function set_frame_state() end\n"

-- Returns what the run that extended the bake said.
local function extends_alike(script)
  local folder <close> = shell.folder { ["s.ini"] = SCENE, ["a.lua"] = NO_STATE .. script }
  folder:run "s.ini"
  local said = folder:run("s.ini --set scene.frame_end=39").err
  folder:run "s.ini --set scene.frame_end=39 -o straight.bake"
  folder:run "diff s.bake straight.bake"
  return said
end

test.case("an animation that was added on the way is not lost by resuming", function()
  local said = extends_alike [[
    local late = { get_frame_state = get_frame_state, set_frame_state = set_frame_state }
    function late.compute() if engine.frame == 30 then engine.objects.line:push { 0, 0, 1 } end end
    function compute() if engine.frame == 2 then engine.add(setmetatable({
      get_frame_state = function() end, set_frame_state = function() end }, { __index = late })) end end]]
  shell.contains(said, "animations were added or dropped")
end)

test.case("engine.objects has one order, resumed or not", function()
  local said = extends_alike [[
    function compute()
      for i = 1, engine.frame == 1 and 200 or 0 do rope.new { name = "r" .. i, links = 1 } end
      for name, object in pairs(engine.objects) do
        if engine.frame == 2 and not name:find "7$" then object:free() end
        if engine.frame == 30 then object:push(engine.rng:direction()) end
      end
    end]]
  shell.contains(said, "resuming after frame 19")
end)

test.case("a bake is up to date from any folder, and .. after a link leads where the system says", function()
  local folder <close> = shell.folder {
    ["config/s.ini"] = "[scene]\nscript = ../a.lua\nframe_end = 1\n[bake]\nfile = ../s.bake",
    ["a.lua"] = "rope.new() io.open('link/../data.txt'):close()",
    ["deep/er/x"] = "",
    ["deep/data.txt"] = "1",
  }
  folder:sh "ln -s deep/er link"
  folder:run "config/s.ini"
  for _, command in ipairs { "cd config && runtime s.ini", "cd link && runtime ../../config/s.ini" } do
    shell.contains(folder:sh(command).err, "is up to date")
  end
  folder:write("deep/data.txt", "2")
  shell.contains(folder:run("config/s.ini").err, "data.txt changed")
end)
