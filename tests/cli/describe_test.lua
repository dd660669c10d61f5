-- The man page and bash's completion, against --help.
local shell = require "shell"
local test = require "anim.test"

local function complete(folder, line)
  folder:write(
    "try",
    ([[
    . <(runtime describe-commands bash)
    COMP_WORDS=(%s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _runtime runtime "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"]]):format(line)
  )
  local result = folder:sh "bash try"
  test.equal(result.err, "")
  return result.out
end

shell.case_needing("/proc/self", "bash completes commands, files, options and choices", function()
  local folder <close> = shell.folder { ["swing.ini"] = "" }
  test.equal(complete(folder, "runtime sw"), "swing.ini sweep\n")
  test.equal(complete(folder, "runtime swing.ini --no"), "--no-bake\n")
  test.equal(complete(folder, "runtime -q sweep --sl"), "--slurm\n")
  test.equal(complete(folder, "runtime diff --sl"), "\n")
  test.equal(complete(folder, "runtime diff --simd b"), "baseline\n")
  test.equal(complete(folder, "runtime describe"), "\n")
end)

test.case("the man page has every command and option of --help", function()
  local folder <close> = shell.folder()
  local page = folder:run("describe-commands man").out:gsub("\\f%u", ""):gsub("\\&", ""):gsub("\\%-", "-")
  local count = 0
  for command in folder:run("--help").out:match("Commands.-\n\n"):gmatch "\n  (%l+)" do
    count = count + 1
    shell.contains(page, ".SS\nruntime " .. command)
    for flag in folder:run(command .. " --help").out:gmatch "\n  (%-%S+)" do
      shell.contains(page, ".TP\n" .. flag .. " ")
    end
  end
  assert(count >= 6)
end)
