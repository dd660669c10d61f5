-- Runs programs for the benchmark, and reads their figures.
local measure = require "measure"

local programs = {}

programs.runs = math.tointeger(tonumber(os.getenv "RUNS" or "3")) or error "RUNS must be a whole number"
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
-- each one's least figures; nil for a command that is false.
function programs.best(...)
  local commands, best = table.pack(...), {}
  for _ = 1, programs.runs do
    for i = 1, commands.n do
      for name, value in pairs(commands[i] and programs.once(commands[i]) or {}) do
        best[i] = best[i] or {}
        best[i][name] = math.min(best[i][name] or math.huge, value)
      end
    end
  end
  return table.unpack(best, 1, commands.n)
end

-- The command for a script in this folder. `options` has its params, and may have threads, frames and a bake's name.
function programs.ours(script, options)
  local words = { programs.runtime, "-q tests/bench/" .. script .. ".lua --threads", options.threads or 1 }
  words[#words + 1] = options.bake and "--force -o " .. programs.quote(programs.path(options.bake)) or "--no-bake"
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

function programs.path(name)
  return programs.folder .. "/" .. name
end

return programs
