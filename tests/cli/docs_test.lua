-- Runs every example in README.md and docs/, each page in order in one folder. docs/building.md has the rules.
local lfs = require "lfs"
local shell = require "shell"
local test = require "anim.test"

local function pages()
  local found = { lfs.attributes(shell.root .. "/README.md") and "README.md" or nil }
  for name in lfs.dir(shell.root .. "/docs") do
    found[#found + 1] = name:match "%.md$" and "docs/" .. name or nil
  end
  return found
end

local function blocks(page)
  local found, open, number = {}, nil, 0
  for line in io.lines(shell.root .. "/" .. page) do
    number = number + 1
    local indent, language = line:match "^(%s*)```(%S*)%s*$"
    if open and language == "" then
      found[#found + 1], open = open, nil
    elseif open then
      open.text = open.text .. line:sub(open.indent + 1) .. "\n"
    elseif language then
      open = { language = language, text = "", indent = #indent, line = number }
    end
  end
  assert(not open, page .. " leaves a block open")
  return found
end

local targets
local function check_targets(arguments)
  if not targets then
    local folder <close> = shell.folder()
    targets = folder:sh(("cd %s && cat Makefile tools/*.mk"):format(shell.quote(shell.root))).out
  end
  for word in arguments:gsub("%s#.*", ""):gsub('"[^"]*"', ""):gmatch "%S+" do
    if word:match "^%l[%w-]*$" then
      assert(targets:find("\n" .. word .. ":", 1, true), "there is no make target " .. word)
    end
  end
end

-- Lines that fetch, build or install the project cannot run here. Returns the rest.
local function without_set_up(text)
  local clone
  return text:gsub("[^\n]+", function(line)
    local command = line:gsub("^%s*sudo ", ""):gsub("^%s*%u[%u_]*=%S*%s", ""):gsub("^%s*%u[%u_]*=%S*%s", "")
    clone = clone or command:match "^git clone "
    local arguments = command:match "%f[%w]make(%s.*)$" or command:match "^make()$" and ""
    if arguments and (clone or command:match "^make") then
      check_targets(arguments)
    elseif not (command:match "^git " or command:match "^apt" or clone and command:match "^cd ") then
      return line
    end
    return ""
  end)
end

local function run_file(folder, block, comment, program)
  local name = block.text:match("^" .. comment .. " (%S+%." .. block.language .. ")\n")
  local file = name or ("line%d.%s"):format(block.line, block.language)
  folder:write(file, block.text)
  return name and { status = 0 } or folder:sh(program .. " " .. file)
end

local runners = {
  lua = function(folder, block)
    return run_file(folder, block, "%-%-", "runtime")
  end,
  ini = function(folder, block)
    return run_file(folder, block, ";", "runtime")
  end,
  python = function(folder, block)
    folder:write("example.py", block.text)
    return folder:sh "python3 example.py"
  end,
  sh = function(folder, block)
    return folder:sh("set -e\n" .. without_set_up(block.text))
  end,
}

local function prose(path)
  return (shell.read(path):gsub("```.-```", ""))
end

-- As GitHub makes them from headings.
local function anchors(path)
  local found = {}
  for heading in ("\n" .. prose(path)):gmatch "\n#+ ([^\n]+)" do
    found[heading:lower():gsub("[^%w_ -]", ""):gsub(" ", "-")] = true
  end
  return found
end

-- The README speaks of the user's own files, and sends those who have none to the tutorial.
local function make_stand_ins(folder)
  folder:write("stand_ins.lua", shell.read(shell.root .. "/docs/tutorial.md"):match "\n(%-%- stand_ins%.lua\n.-)```")
  folder:run "stand_ins.lua"
end

local not_run = { text = true, c = true, json = true, sql = true, yaml = true }

for _, page in ipairs(pages()) do
  test.case("the examples of " .. page .. " run", function()
    local folder <close> = shell.folder()
    -- As in a checkout after `make`.
    local linked = folder:sh(([[
      mkdir build && ln -s "$RUNTIME" build/runtime || exit
      for part in %s/config %s/scripts; do [ ! -d "$part" ] || cp -R "$part" . || exit; done
    ]]):format(shell.quote(shell.root), shell.quote(shell.root)))
    test.equal(linked.status, 0)
    if page == "README.md" then
      make_stand_ins(folder)
    end
    for _, block in ipairs(blocks(page)) do
      local place = ("%s:%d: "):format(page, block.line)
      local run = runners[block.language]
      assert(run or not_run[block.language], place .. "a block needs a known language; `text` is not run")
      local result = run and run(folder, block)
      if result and result.status ~= 0 then
        error(("%sthe example ended with %d:\n%s%s"):format(place, result.status, result.out, result.err), 0)
      end
    end
  end)

  test.case("the links of " .. page .. " lead to files and headings", function()
    local path = shell.root .. "/" .. page
    for target, anchor in prose(path):gsub("`.-`", ""):gmatch "%]%(([^)#%s]*)#?([^)%s]*)%)" do
      local file = target == "" and path or path:match "^(.*/)" .. target
      if not target:match "^%a+:" then
        assert(lfs.attributes(file), page .. " links to the missing " .. target)
        assert(anchor == "" or anchors(file)[anchor], ("%s links to the missing %s#%s"):format(page, target, anchor))
      end
    end
  end)
end

test.case("the README lists every page, and the gallery every example", function()
  local readme, gallery = shell.read(shell.root .. "/README.md"), shell.read(shell.root .. "/docs/gallery.md")
  for _, page in ipairs(pages()) do
    assert(page == "README.md" or readme:find("](" .. page .. ") |", 1, true), "the README's table lacks " .. page)
  end
  for name in lfs.dir(shell.root .. "/config") do
    assert(not name:match "%.ini$" or gallery:find("config/" .. name, 1, true), "the gallery lacks " .. name)
  end
end)
