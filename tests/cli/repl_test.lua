-- The REPL, from a pipe and on a real pseudo-terminal, which `script` provides.
local shell = require "shell"
local test = require "anim.test"

local FILES = {
  ["s.ini"] = "[scene]\nscript = a.lua\n[params]\nspeed = 1\n[world]\nfloor = 0\n[rope line]\nlinks = 4\npin = 1\n",
  ["a.lua"] = [[
    greeting = "hello"
    function reset()
      soft.jelly { name = "jelly", mesh = mesh.box { size = 0.5 }, position = { 0, 0.4, 0 } }
      local rig = skeleton.new { name = "rig" }
      rig:add { name = "Left Shoulder" }
      rig:add { name = "Left Wrist" }
    end
    function compute() engine.record("speed", params.speed) end]],
}

local function piped(folder, arguments, input)
  folder:write("input", input)
  return folder:run(arguments .. " <input")
end

test.case("expressions print readably, over several lines too, and errors return to the prompt", function()
  local folder <close> = shell.folder()
  local result = piped(
    folder,
    "",
    [[
    1 + 1, "two", nil
    local t = { 1, "a", b = { vec3(1, 2, 3) } }
    t
    for i = 1, 2 do
      print(i)
    end
    error "boom"
    x = = 1
    3 *
    4
    engine.is_viewport, engine.frame
    print(]]
  )
  test.equal(result.out, '2\ttwo\tnil\n{ 1, "a", b = { vec3(1, 2, 3) } }\n1\n2\n12\ntrue\t0\n')
  test.equal(result.err, "stdin:1: boom\nstdin:1: unexpected symbol near '='\nstdin:1: unexpected symbol near <eof>\n")
end)

test.case("a script's top-level locals are read and set, wherever the script returns", function()
  local body = [==[
    local speed, unused, empty = 1, "kept", nil -- return
    local LIMIT <const> = 7
    local text = [[ return ]]
    local player = require("anim.player").new(require("anim.humanoid").new { name = "hero" })
    local hero, rope = "hidden by the object", "hidden by the module"
    do local speed, inner = 50, 1 end
    local function twice(x) local speed = 2 return speed * x end
    local hooks = { compute = function() print("speed", twice(speed), empty) end }
  ]==]
  for _, ending in ipairs {
    "compute = hooks.compute -- no line end",
    "return hooks;",
    "if speed == 1 then return(hooks) end error 'not reached'",
  } do
    local folder <close> = shell.folder { ["a.lua"] = "#!/usr/bin/env runtime\n" .. body .. ending }
    local result = piped(
      folder,
      "repl a.lua",
      [[
      speed, unused, empty, LIMIT, text, inner
      type(player.update), hero.name, type(rope.new)
      speed, empty = 4, "filled"
      engine.step();
      hero = 3
      hero
      LIMIT = 8
      twice(nil)
      engine.reload();
      speed]]
    )
    test.equal(
      result.out,
      "speed\t2\tnil\n1\tkept\tnil\t7\t return \tnil\nfunction\thero\tfunction\nspeed\t8\tfilled\n3\n"
        .. "speed\t2\tnil\nspeed\t2\tnil\n1\n"
    )
    shell.contains(result.err, "LIMIT is a constant")
    shell.contains(result.err, "a.lua:8: attempt to perform arithmetic")
  end
end)

test.case("objects and the scripts' globals are in reach, and no bake is written", function()
  local folder <close> = shell.folder(FILES)
  local result = piped(
    folder,
    "repl s.ini --set params.speed=3",
    [[
    line, greeting, params.speed
    function compute() print("mine", engine.frame) end
    engine.step()
    engine.go(function() print("go", engine.frame) end)
  ]]
  )
  test.equal(result.out, 'rope "line" (5 points)\thello\t3\nmine\t1\nmine\t2\ngo\t2\n')
  test.equal({ folder:exists "s.bake", folder:exists "s.bake.partial" }, { false, false })
end)

test.case("a jelly is stepped, softened and taken back; unchanged, it repeats its bits", function()
  local folder <close> = shell.folder(FILES)
  local result = piped(
    folder,
    "repl s.ini",
    [[
    test = require "anim.test"
    function lowest()
      engine.seek(0)
      local low = 1
      for _ = 1, 15 do engine.step() low = math.min(low, jelly:point(8).y + jelly:point(3).y) end
      return low
    end
    firm = lowest() points = jelly:points()
    engine.snapshot "look.png"
    engine.seek(4) engine.seek(15) test.equal(jelly:points(), points)
    engine.set("jelly.stiffness", 0.02) params.speed = 5
    lowest() < firm - 0.01, jelly.stiffness, params.speed
    engine.set("line.links", 7)
    #line, engine.frame, jelly.stiffness
  ]]
  )
  test.equal({ result.err, result.out }, { "", "true\t0.02\t5\n8\t15\t0.02\n" })
  test.equal(folder:read("look.png"):sub(2, 4), "PNG")
end)

test.case("reload reads the files again and returns to the frame; a broken edit changes nothing", function()
  local folder <close> = shell.folder(FILES)
  local result = piped(
    folder,
    "repl s.ini",
    [[
    function save(text) local file = io.open("a.lua", "w") file:write(text) file:close() end
    engine.seek(5) save "greeting = (" engine.reload()
    engine.frame, greeting, #jelly > 0
    save "greeting = 'again'" engine.reload()
    engine.frame, greeting, jelly, #line
  ]]
  )
  test.equal(result.out, "5\thello\ttrue\n5\tagain\tnil\t5\n")
  shell.contains(result.err, "a.lua:1:")
end)

test.case("help with no argument lists every module", function()
  local folder <close> = shell.folder()
  local listed = piped(folder, "repl", "help()").out:match "Modules:([^\n]*)" .. " "
  for name in ("engine skeleton clip ik mesh soft rope rigid world draw bake vec3 quat mat4"):gmatch "%S+" do
    shell.contains(listed, " " .. name .. " ")
  end
end)

test.case("help describes modules, functions, objects and names", function()
  local folder <close> = shell.folder(FILES)
  for question, answer in pairs {
    [""] = "engine.seek(0)",
    ["engine"] = "delta_time: number",
    ["rope.new"] = "links?: integer",
    ["line"] = "Body:pin(i, position, rotation)",
    ["rig.blend"] = "Skeleton:blend(",
    ["'world.floor'"] = "The floor's height",
    ["require 'anim.test'"] = "test.near(",
    ["require('anim.test').near"] = "1e-6 by default",
    ["{}"] = "no help",
  } do
    shell.contains(piped(folder, "repl s.ini", "help(" .. question .. ")").out, answer)
  end
end)

local Terminal = {}
Terminal.__index = Terminal

local function open_terminal(folder)
  folder:write("screen", "")
  local command = 'cd %s && exec env TERM=xterm XDG_STATE_HOME="$PWD" SHELL=/bin/sh script -qefc %s /dev/null >screen'
  local inner = "stty cols 100 rows 30; exec " .. shell.quote(shell.runtime) .. " repl s.ini"
  local keys = assert(io.popen(command:format(shell.quote(folder.root), shell.quote(inner)), "w"))
  keys:setvbuf "no"
  return setmetatable({ folder = folder, keys = keys, seen = 1 }, Terminal):await "[0]> "
end

function Terminal:__close()
  if io.type(self.keys) == "file" then
    self.keys:write "\21os.exit(1)\r" -- after a failure, whatever is on the line
    self.keys:close()
  end
end

-- Waits for each text in turn to appear after the one before.
function Terminal:await(...)
  for _, text in ipairs { ... } do
    local deadline, last = os.time() + 60, nil
    while not last do
      local screen = self.folder:read "screen"
      last = select(2, screen:find(text, self.seen, true))
      assert(last or os.time() < deadline, ("%q did not appear in %q"):format(text, screen:sub(self.seen)))
      os.execute "sleep 0.02"
    end
    self.seen = last + 1
  end
  return self
end

function Terminal:type(keys, ...)
  self.keys:write(keys)
  return self:await(...)
end

function Terminal:leave()
  self.keys:write "\4"
  test.equal(self.keys:close(), true)
end

shell.case_needing(
  "/dev/pts/ptmx",
  "on a terminal, Tab completes, Ctrl-C returns to the prompt, and history is kept",
  function()
    local folder <close> = shell.folder(FILES)
    local terminal <close> = open_terminal(folder)
    terminal:type("eng\t.delta\t * 60\r", "2.0\r\n", "> ")
    terminal:type("#jel\t:poin\t\t", "point ", "points", "> #jelly:point"):type("s() > 0\r", "true\r\n", "> ")
    terminal:type('rig:find("Le\tW\t) + 40\r', "42\r\n", "> ")
    terminal:type("if true then\r", "[0]>> "):type("print(6 * 9) end\r", "54\r\n", "> ")
    terminal:type("half typed", "typed"):type("\3", "[0]> ")
    terminal:type("print(7 * 8) while true do end\r", "56\r\n"):type("\3", "interrupted", "[0]> ")
    terminal:type("engine.step() print(8 * 9) engine.run(1e8)\r", "72\r\n"):type("\3", "interrupted", "]> ")
    terminal:type(
      "f, p = engine.frame, jelly:point(1) engine.seek(0) engine.seek(f) print(p == jelly:point(1), 9 * 9)\r",
      "true\t81",
      "> "
    )
    terminal:type("engine.snapshot()\r", "\27[38;2;", "\u{2580}", "> ")
    terminal:type("'é' .. 11 * 11\r", "é121\r\n", "> "):leave()

    local again <close> = open_terminal(folder)
    again:type("\27[A\r", "é121\r\n", "> "):leave()
    test.equal(folder:exists "s.bake", false)
  end
)

shell.case_needing("/dev/pts/ptmx", "on a terminal, a bake shows a bar with its pace and the time left", function()
  local folder <close> = shell.folder { ["a.lua"] = "function compute() os.execute 'sleep 0.06' end" }
  local result = folder:sh "SHELL=/bin/sh script -qec 'runtime a.lua --set scene.frame_end=5' /dev/null"
  test.equal(result.out:match "baking %[[#.]+%] %d/6  [%d.]+ frames/s  0:00:%d%d left" ~= nil, true, result.out)
  test.equal(folder:run("a.lua --set scene.frame_end=5").err:find "\r", nil)
end)
