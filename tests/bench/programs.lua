-- Runs programs for the benchmark, and reads their figures.
local Series = require "series"
local lfs = require "lfs"
local measure = require "measure"

local programs = {}

programs.runs = math.tointeger(tonumber(os.getenv "RUNS" or "5")) or error "RUNS must be a whole number"
programs.folder = assert(os.getenv "BENCH_FOLDER", "`make bench` runs this")

function programs.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

programs.runtime = programs.quote(assert(os.getenv "RUNTIME"))

-- The NAME VALUE pairs that a command prints, with its `seconds` on the wall and its peak memory in `kilobytes`.
function programs.once(command, status)
  local start = measure.wall()
  local pipe = assert(io.popen(("env time -q -f ' kilobytes %%M' -o /dev/stdout %s"):format(command)))
  local output = pipe:read "a"
  local _, _, code = pipe:close()
  local figures = { seconds = measure.wall() - start }
  if code ~= (status or 0) then
    error(("%s ended with %d"):format(command, code), 0)
  end
  for name, value in output:gmatch "([%a_]+) +([%d.][%d.e+-]*)" do
    figures[name] = figures[name] or tonumber(value)
  end
  return figures
end

-- Runs the commands in turn, several times over, so that a change in the machine's load meets them all alike. Returns
-- each one's figures, as series; nil for a command that is false.
function programs.in_turn(...)
  local commands, results = table.pack(...), {}
  for run = 1, programs.runs do
    for i = 1, commands.n do
      for name, value in pairs(commands[i] and programs.once(commands[i]) or {}) do
        results[i] = results[i] or {}
        results[i][name] = results[i][name] or Series.new()
        results[i][name][run] = value
      end
    end
  end
  return table.unpack(results, 1, commands.n)
end

-- The command for a script in this folder. `options` has its params, and may have threads, frames, a bake's name, and
-- another program to run it.
function programs.ours(script, options)
  local words =
    { options.program or programs.runtime, "-q tests/bench/" .. script .. ".lua --threads", options.threads or 1 }
  words[#words + 1] = options.bake and "--force -o " .. programs.file(options.bake) or "--no-bake"
  if options.frames then
    words[#words + 1] = "--set scene.fps=60 --set scene.frame_end=" .. options.frames
  end
  for key, value in pairs(options.params or {}) do
    words[#words + 1] = ("--set params.%s=%s"):format(key, value)
  end
  return table.concat(words, " ")
end

-- The command for the peer that a variable names, or false.
function programs.peer(variable, arguments)
  local path = os.getenv(variable) or ""
  return path ~= "" and programs.quote(path) .. " " .. (arguments or "")
end

-- The command for a Python script in this folder, or false where there is no Blender.
function programs.blender(script, threads, ...)
  local command =
    "OMP_NUM_THREADS=%d blender -b --factory-startup -t %d --python-exit-code 1 --python tests/bench/%s.py"
  return os.execute "command -v blender >/dev/null"
    and ("env %s -- %s 2>&1"):format(command:format(threads, threads, script), table.concat({ ... }, " "))
end

-- The quoted path of one of the shared files, or nil where it is missing.
function programs.shared(name)
  local path = (os.getenv "SHARED" or "") .. "/" .. name
  return lfs.attributes(path) and programs.quote(path)
end

function programs.path(name)
  return programs.folder .. "/" .. name
end

-- That path, quoted.
function programs.file(name)
  return programs.quote(programs.path(name))
end

function programs.megabytes(name)
  return lfs.attributes(programs.path(name), "size") / 1e6
end

return programs
