-- `runtime SCENE`: the ways to write a script, what is baked, and what goes wrong.
local shell = require "shell"
local test = require "anim.test"

local SHORT = " --set scene.frame_end=3"

test.case("the three ways to write a script give one bake", function()
  local folder <close> = shell.folder {
    ["globals.lua"] = "function reset() n = 0 end function compute() n = n + 1 engine.record('n', n) end",
    ["table.lua"] = [[return { reset = function(self) self.n = 0 end,
      compute = function(self) self.n = self.n + 1 engine.record('n', self.n) end }]],
    ["added.lua"] = [[function reset() n = 0 end function compute() n = n + 1 engine.record('n', n) end
      engine.go(compute, reset)]],
  }
  for _, name in ipairs { "globals", "table", "added" } do
    folder:run(name .. ".lua" .. SHORT)
    test.equal(bake.open(folder:path(name .. ".bake")):get("n", 3), { 4 })
    test.equal(folder:digest(name .. ".bake"), folder:digest "globals.bake")
  end
end)

test.case("a script that leaves nothing just runs", function()
  local folder <close> = shell.folder { ["a.lua"] = "rope.new():free() print(params.word, params.n + 1)" }
  local result = folder:run "a.lua --set params.word=hi --set params.n=2 -o deep/a.bake"
  test.equal({ result.out, result.err, folder:exists "deep" }, { "hi\t3\n", "", false })
end)

test.case("each script has its own globals and modules, and paths are relative to it", function()
  local folder <close> = shell.folder {
    ["s/s.ini"] = "[scene]\nscript = a/main.lua\nscript = b/main.lua\nframe_end = 0",
    ["s/a/main.lua"] = "mine = 1 print(require('util'), io.open('data.txt'):read 'a', dofile 'more.lua')",
    ["s/a/util.lua"] = "return 'a'",
    ["s/a/more.lua"] = "\xef\xbb\xbf#!/usr/bin/env runtime\r\nreturn mine\r\n",
    ["s/a/data.txt"] = "data",
    ["s/b/main.lua"] = [[io.write(tostring(mine), require('util'))
      for name in require('lfs').dir '.' do io.write(' ', name) end]],
    ["s/b/util/init.lua"] = "return 'b'",
    ["s/b/Z"] = "",
  }
  test.equal(folder:run("s/s.ini").out, "a\tdata\t1\nnilb . .. Z main.lua util")
  test.equal(folder:exists "s.bake", true)
end)

test.case("records keep every digit, and the last of a frame counts", function()
  local folder <close> = shell.folder {
    ["a.lua"] = [[engine.subframes = 2
      function compute()
        engine.record("time", engine.time)
        engine.record("path", { vec3(0.1, 2, 3), { 4, 5, engine.frame } })
        if engine.frame == 2 then engine.record("turn", quat(0, 1, 0, 0)) end
      end]],
  }
  folder:run("a.lua" .. SHORT)
  local baked = bake.open(folder:path "a.bake")
  test.equal(baked:get("time", 1), { 1 / 30 })
  test.equal(baked:get("path", 3), { vec3(0.1, 2, 3), vec3(4, 5, 3) })
  test.near(baked:get("turn", 2), { { 0, 1, 0, 0 } }, 0)
end)

test.case("a script may take its own steps, and save a frame itself", function()
  local folder <close> = shell.folder {
    ["plain.lua"] = "function compute() engine.record('f', engine.frame) end",
    ["steps.lua"] = "engine.go(function() engine.record('f', engine.frame) end) engine.run(3) engine.seek(1)",
    ["saves.lua"] = [[function compute()
        engine.record('f', engine.frame)
        assert(engine.is_baked and engine.bake_file == 'saves.bake' and engine.init_bake())
        assert(engine.save_frame() and not engine.save_frame() and not engine.load_frame())
      end]],
  }
  for _, name in ipairs { "plain", "steps", "saves" } do
    folder:run(name .. ".lua" .. SHORT)
    test.equal(folder:digest(name .. ".bake"), folder:digest "plain.bake")
  end
end)

test.case("bad input exits 2 with its place and cause, and leaves the bake whole", function()
  local good = "[scene]\nscript = a.lua\nframe_end = 5\n[rope line]\nlinks = 4\n"
  local folder <close> = shell.folder { ["s.ini"] = good, ["a.lua"] = "", ["cut.glb"] = "glTF\2\0\0\0\255\0\0\0" }
  folder:run "s.ini"
  local before = folder:read "s.bake"
  for _, case in ipairs {
    { good .. "link = 3", "", 's.ini:6: [rope line] has no key "link"; did you mean "links"?' },
    { good .. "[skeleton fox]\nfile = fox.glb", "", "s.ini:", "fox.glb", "No such file" },
    { good .. "[skeleton fox]\nfile = cut.glb", "", "s.ini:", "cut.glb" },
    { good, "local x =", "a.lua:1:", "unexpected symbol" },
    { good, "\nfunction compute() assert(engine.frame < 4, 'boom') end", "a.lua:2:", "boom (at frame 4)", "traceback" },
    { good, "function view() error {} end", "a.lua:1:", "a table, not text" },
    { good, "function compute() os.exit(0) end", "a.lua:1: os.exit cannot end this run" },
    { good, "\xff\xfep\0", "a.lua: it is UTF-16" },
    { good, "function get_frame_data() return { f = print } end", "a.lua", "get_frame_data", '"f" holds a function' },
    { good, "function compute() engine.record('line/points', 1) end", "line/points" },
    { good, "local function f() return 1 + f() end function compute() f() end", "a.lua:1:", "stack overflow" },
  } do
    folder:write("s.ini", case[1])
    folder:write("a.lua", case[2])
    folder:refuses("s.ini --force", table.unpack(case, 3))
    test.equal(folder:read "s.bake" == before, true)
  end
end)

test.case("bad usage exits 2, and says what is wanted", function()
  local folder <close> = shell.folder { ["a.lua"] = "rope.new()", ["notes.txt"] = "mine" }
  folder:refuses("a.lua --forse", 'did you mean "--force"')
  folder:refuses("dif a b", 'did you mean "diff"')
  folder:refuses("diff a", "runtime diff A B")
  folder:refuses("a.lua b.lua", '"b.lua" is one too many')
  folder:refuses("a.lua --threads 0", "--threads must be from 1")
  folder:refuses("a.lua --simd sse", '"auto", "avx2" or "baseline"')
  folder:refuses("a.lua -o", "-o needs FILE")
  folder:refuses("missing.lua", "missing.lua", "No such file")
  folder:refuses("a.lua -o notes.txt", "notes.txt")
  test.equal(folder:read "notes.txt", "mine")
  folder:refuses("--help >/dev/full", "standard output")
end)

test.case("every command has help", function()
  local folder <close> = shell.folder()
  local overview = folder:run("--help").out
  for command in ("repl info dump diff test verify export render retarget check sweep new"):gmatch "%S+" do
    shell.contains(overview, "\n  " .. command .. " ")
    shell.contains(folder:run(command .. " --help").out, "Usage: runtime " .. command)
  end
end)

shell.case_needing("/proc/self", "the version names the vector path", function()
  local folder <close> = shell.folder()
  local function path(options)
    return folder:run(options .. " --version").out:match "%((%w+)%)"
  end
  local function has(flag)
    return shell.read("/proc/cpuinfo"):find(" " .. flag .. "%s") ~= nil
  end
  local baseline = path "--simd baseline"
  local avx2 = has "avx2" and "avx2" or baseline
  test.equal(baseline:find "avx", nil)
  test.equal(path "--simd avx2", avx2)
  test.equal(path "", has "avx512dq" and has "avx512vl" and has "avx512_vbmi2" and "avx512" or avx2)
end)

test.case("timings go to standard error, and -q is quiet", function()
  local folder <close> = shell.folder { ["a.lua"] = "rope.new() engine[params.field] = true" }
  local verbose = folder:run("a.lua --no-bake --set params.field=VERBOSE" .. SHORT)
  test.equal({ verbose.out, select(2, verbose.err:gsub("frame %d: [%d.]+ ms\n", "")) }, { "", 4 })
  shell.contains(folder:run("a.lua --no-bake --set params.field=STEP_TIMES" .. SHORT).err, "ms (load ")
  test.equal(folder:exists "a.bake", false)
  test.equal(folder:run("a.lua -q --set params.field=VERBOSE" .. SHORT).err, "")
end)

test.case("[limits] ends a step that is stuck, even inside pcall and coroutines", function()
  local folder <close> = shell.folder {
    ["a.lua"] = [[function compute()
        while engine.frame == 2 do pcall(coroutine.wrap(function() while true do end end)) end
      end]],
  }
  folder:refuses("a.lua --set limits.step_seconds=0.2", "a.lua:2:", "step_seconds", "at frame 2")
end)

test.case("a scene of everything that stock Lua varies has one digest however it is run", function()
  local folder <close> = shell.folder {
    ["a.lua"] = [[
      local cloth = soft.cloth { columns = 96, rows = 96, cell = 0.01, origin = { 0, 2, 0 }, pin = { 96 } }
      function compute()
        local named, list, sum = {}, {}, 0
        for i = 1, 300 do
          named["key" .. i] = math.sin(i * 12.9898 + engine.time) + math.exp(i / 100) ^ math.random()
          list[i] = { rank = math.random(4), index = i }
        end
        for _, value in pairs(named) do sum = sum * 0.99 + value end
        table.sort(list, function(a, b) return a.rank < b.rank end)
        for i, item in ipairs(list) do sum = sum + math.log(i * item.index) / i end
        engine.record("sum", sum)
        cloth:pin(1, { 0, 2, 0.01 * math.cos(sum) })
      end]],
  }
  local digests = {}
  for i, way in ipairs {
    "runtime --threads 1",
    "runtime --threads 1",
    "runtime --threads 2",
    "runtime --threads 3",
    "runtime --simd baseline",
    "GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2,-AVX runtime",
  } do
    test.equal(folder:sh(way .. " a.lua --force --set scene.frame_end=4").status, 0)
    digests[i] = folder:digest "a.bake"
    test.equal(digests[i], digests[1], way)
  end
end)

test.case("every error starts with its place", function()
  local folder <close> = shell.folder()
  for source, start in pairs {
    ["\nerror('plain', 0)"] = "a.lua:2: plain",
    ["\nrequire 'absent'"] = "a.lua:2: module 'absent' not found",
    ["function compute()\ncoroutine.yield() end"] = "a.lua:2: attempt to yield",
    ["\nengine:add { compute = print }"] = "a.lua:2: this is a function of a module; call it with a dot",
    ["require 'anim.ease'\nrequire 'anim.internal.check'"] = "a.lua:2: module 'anim.internal.check' is for the library",
    ["rope.new { name = 'a' } engine.record('a/points', 1)"] = "a.lua: cannot record a channel",
  } do
    folder:write("a.lua", source)
    test.equal(folder:refuses("a.lua").err:sub(1, #start), start)
  end
  test.equal(folder:refuses("absent.lua").err, "absent.lua: cannot open it: No such file or directory\n")
end)

test.case("a cap on memory names the script that meets it, and leaves the threads their stacks", function()
  local folder <close> = shell.folder {
    ["cloth.lua"] = "soft.cloth { columns = 200, rows = 200 }",
    ["greedy.lua"] = "function compute() local _ = ('x'):rep(3e8) end",
  }
  local capped = " --set scene.frame_end=1 --set limits.memory=100M --threads 32"
  folder:run("cloth.lua" .. capped)
  local is_sanitized = folder:sh("ASAN_OPTIONS=help=1 runtime --version").err:find "AddressSanitizer"
  if not is_sanitized then -- which cannot run under a cap
    test.equal(folder:refuses("greedy.lua" .. capped).err:match "^[^;]*", "greedy.lua: not enough memory")
  end
end)

test.case("a folder that cannot be written is an error, and its bake stays whole and usable", function()
  local folder <close> = shell.folder { ["a.lua"] = "rope.new()" }
  folder:run("a.lua" .. SHORT)
  local before = folder:read "a.bake"
  local function run_as_reader(arguments)
    return folder:sh([[
      chmod a+rx .. && chmod a+r * && chmod 555 . && cp -n "$(command -v runtime)" ../program
      test "$(id -u)" = 0 && as="setpriv --reuid=65534 --regid=65534 --clear-groups"
      $as ../program ]] .. arguments)
  end
  test.equal(run_as_reader("a.lua" .. SHORT), { status = 0, out = "", err = "a.bake is up to date\n" })
  test.equal(run_as_reader("info --verify a.bake").status, 0)
  local refusal = { status = 2, out = "", err = "a.bake: cannot write in its folder: Permission denied\n" }
  test.equal(run_as_reader "a.lua", refusal)
  test.equal(folder:read "a.bake", before)
end)

test.case("help is --help", function()
  local folder <close> = shell.folder()
  test.equal(folder:run("help").out, folder:run("--help").out)
  test.equal(folder:run("help diff").out, folder:run("diff --help").out)
end)

test.case("frames that a script has undone are not in its bake", function()
  local kept = "rope.new() world.gravity = { 0, 1, 0 }"
  local folder <close> = shell.folder {
    ["straight.lua"] = kept,
    ["back.lua"] = "rope.new() engine.run(3) engine.seek(0) world.gravity = { 0, 1, 0 }",
    ["case.lua"] = "require('anim.test').case('', function() soft.blob() engine.run(3) end) " .. kept,
  }
  for _, name in ipairs { "straight", "back", "case" } do
    folder:run(name .. ".lua" .. SHORT)
    folder:run("diff straight.bake " .. name .. ".bake")
  end
end)

test.case("an output never replaces an input, even when the bake is up to date", function()
  local folder <close> = shell.folder { ["a.ini"] = "[scene]\nframe_end = 1\n[rope line]" }
  folder:run "a.ini --set export.file=rig.gltf"
  folder:write("b.ini", "[scene]\nframe_end = 1\n[skeleton rig]\nfile = rig.gltf")
  folder:sh "cp rig.gltf model.gltf"
  local model, buffer = folder:read "rig.gltf", folder:read "rig.bin"
  folder:refuses("b.ini --set export.file=rig.gltf", "baked b.bake", "rig.gltf: the scene reads this file")
  folder:refuses("b.ini --set export.file=./rig.gltf", "up to date", "rig.gltf: the scene reads this file")
  folder:refuses("b.ini --set rig.file=model.gltf --set export.file=rig.gltf", "rig.bin: the scene reads this file")
  test.equal({ folder:read "rig.gltf", folder:read "rig.bin" }, { model, buffer })
end)

test.case("a bake that is not this script's, or not there yet, is pointed out", function()
  local folder <close> = shell.folder { ["a.lua"] = "function compute() assert(engine.frame < 5) end" }
  folder:refuses "a.lua"
  folder:refuses("info a.bake", "has its frames in a.bake.partial")
  folder:run("a.lua" .. SHORT)
  folder:write("a.lua", "function compoote() end")
  shell.contains(folder:run("a.lua -q").err, "a.lua made nothing to bake, so a.bake is still an earlier run's")
end)
