-- `runtime test` and `runtime verify`.
local shell = require "shell"
local test = require "anim.test"

local SCENE =
  "[scene]\nscript = arm.lua\nframe_end = 9\n[params]\nbend = 0\n[test]\ngolden = arm.golden.bake\ntolerance = 1e-4\n"
local ARM = [[
  local arm = skeleton.new { name = "arm" }
  arm:add { name = "elbow" }
  arm:add { name = "wrist", parent = "elbow", offset = { 1, 0, 0 } }
  function compute() arm:set("wrist", { position = { 1, engine.frame >= 6 and params.bend or 0, 0 } }) end]]

test.case("cases are reported as TAP and JUnit XML, with their text as text", function()
  local folder <close> = shell.folder {
    ["t/a_test.lua"] = [[local test = require "anim.test"
      test.case("passes", function() print "ok 99" end)
      test.case("<fails> # SKIP", function() test.equal(1, "&") end)
      test.case("goes on", function() end)]],
    ["t/b_test.lua"] = "error 'at the top'",
    ["t/c_test.lua"] = "assert(true)",
    ["t/helper.lua"] = "error 'not a test'",
    ["t/other.ini"] = "[scene]\nfps = 1",
    [".hidden/d_test.lua"] = "error 'hidden'",
  }
  local lines = {}
  for line in folder:run("test --junit out/junit.xml", 1).out:gmatch "[^\n]+" do
    lines[#lines + 1] = not line:find "^#" and line or nil
  end
  test.equal(lines, {
    "TAP version 13",
    "ok 1 - t/a_test.lua: passes",
    "not ok 2 - t/a_test.lua: <fails> \\# SKIP",
    "ok 3 - t/a_test.lua: goes on",
    "not ok 4 - t/b_test.lua",
    "ok 5 - t/c_test.lua",
    "1..5",
  })
  local xml = folder:read "out/junit.xml"
  shell.contains(xml, '<testsuites tests="5" failures="2">')
  shell.contains(xml, 'name="&lt;fails&gt; # SKIP"')
  shell.contains(xml, 'message="t/a_test.lua:3: expected &quot;&amp;&quot;, got 1"')
  folder:run "test t/c_test.lua"
  folder:refuses("t/a_test.lua", "<fails> # SKIP: ")
end)

test.case("nothing to test is no success, and neither is a test that cannot be read or that exits", function()
  local folder <close> = shell.folder { ["plain.ini"] = "[scene]" }
  folder:refuses("test", "nothing to test")
  folder:refuses("test plain.ini", "no [test] section")
  folder:refuses("test missing", "no such file")
  folder:write("broken.ini", "[test]\ntolernce = 1")
  shell.contains(folder:run("test", 1).out, 'did you mean "tolerance"')
  folder:write("exit_test.lua", "os.exit(0)")
  folder:run("test exit_test.lua", 1)
end)

test.case("a scene fails without its golden, and names the bone that left it", function()
  local folder <close> = shell.folder { ["arm.ini"] = SCENE, ["arm.lua"] = ARM }
  shell.contains(folder:run("test", 1).out, "--update")
  folder:run "test --update"
  local golden = folder:read "arm.golden.bake"
  test.equal(golden:find(folder.root, 1, true), nil)
  folder:write("arm.ini", (SCENE:gsub("bend = 0", "bend = 0.00005")))
  folder:run "test --update"
  test.equal(folder:read "arm.golden.bake" == golden, true)
  folder:write("arm.ini", (SCENE:gsub("bend = 0", "bend = 0.25")))
  local report = folder:run("test arm.ini", 1).out
  for _, part in ipairs { "not ok 1 - arm.ini", "frame 6", "arm", '"wrist"', "0.25" } do
    shell.contains(report, part)
  end
  folder:run "test --update"
  folder:run "test"
  test.equal(folder:exists "arm.bake", false)
  folder:write("arm.golden.bake", "my notes")
  folder:run("test --update", 1)
  test.equal(folder:read "arm.golden.bake", "my notes")
end)

test.case("a test file compares with goldens and between bakes", function()
  local folder <close> = shell.folder {
    ["t/arm.ini"] = SCENE:gsub("%[test%].*", ""),
    ["t/arm.lua"] = ARM,
    ["t/arm_test.lua"] = [[local test = require "anim.test"
      test.case("golden", function() test.golden("arm.ini", "goldens/arm.bake", { tolerance = 1e-6 }) end)
      test.case("same", function()
        local straight, bent = bake.run "arm.ini", bake.run("arm.ini", { set = { ["params.bend"] = 0.1 } })
        test.same_bake(straight, bent, { tolerance = 0.2 })
        test.fails(function() test.same_bake(straight, bent) end, "wrist")
      end)]],
  }
  shell.contains(folder:run("test", 1).out, "1 passed, 1 failed")
  folder:run "test --update"
  folder:run "test"
  test.equal(folder:exists "t/goldens/arm.bake", true)
end)

test.case("verify passes a repeatable scene, and finds what is not", function()
  local folder <close> = shell.folder {
    ["good.ini"] = "[scene]\nframe_end = 29\n[cloth sheet]\npin = 1",
    ["process.lua"] = "local id = io.popen('echo $PPID'):read 'n' function compute() engine.record('x', id) end",
    ["forgets.lua"] = [[local n = 0 function compute() n = n + 1 engine.record('n', n) end
      function get_frame_state() end function set_frame_state() end]],
  }
  local said = folder:run("verify good.ini --set sheet.columns=5").out
  local is_wide = folder:run("--version").out:find "avx512" ~= nil
  test.equal(select(2, said:gsub("\nsame  ", "")), is_wide and 7 or 6)
  test.equal(said:find "same      on the AVX2 vector path" ~= nil, is_wide)
  test.equal(folder:exists "good.bake", false)
  shell.contains(folder:run("verify process.lua", 1).out, "DIFFERENT on one thread again")
  shell.contains(folder:run("verify forgets.lua", 1).out, "DIFFERENT stopped midway and resumed")
  folder:refuses("verify missing.ini", "missing.ini")
end)

test.case("checks in compute are run, and a scene cannot end the tests early", function()
  local folder <close> = shell.folder {
    ["a_test.lua"] = "function compute() assert(engine.frame < 100, 'too late') end",
    ["b.ini"] = "[scene]\nscript = exits.lua\n[test]\n",
    ["exits.lua"] = "os.exit(0)",
    ["c_test.lua"] = "bake.run 'prints.lua'",
    ["prints.lua"] = "rope.new() print 'ok 9'",
  }
  local said = folder:run("test", 1).out
  for _, part in ipairs { "too late (at frame 100)", "os.exit cannot", "\n# ok 9\n", "1 passed, 2 failed" } do
    shell.contains(said, part)
  end
end)

test.case("a broken scene does not drop out of the tests, and other programs' files are left alone", function()
  local folder <close> = shell.folder {
    ["included.ini"] = "[scene]\ninclude = gone/base.ini",
    ["mistyped.ini"] = "[tset]\ngolden = a.bake",
    ["other.ini"] = "[flake8]\nselect = E",
  }
  folder:sh "ln -s gone.ini dangling.ini"
  local said = folder:run("test", 1).out
  for _, part in ipairs { "dangling.ini", "included.ini", "mistyped.ini", "0 passed, 3 failed" } do
    shell.contains(said, part)
  end
end)
