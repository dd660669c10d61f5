-- Every annotated function, field and option is named, as code, in a reference page of docs/.
local lfs = require "lfs"
local test = require "anim.test"

local ROOT = "../../"
local GUIDES = { ["tutorial.md"] = true, ["gallery.md"] = true, ["contributing.md"] = true, ["architecture.md"] = true }

local function read_files(folder, pattern)
  local texts = {}
  for name in lfs.dir(ROOT .. folder) do
    if name:find(pattern) and not GUIDES[name] then
      local file <close> = assert(io.open(ROOT .. folder .. name))
      texts[name] = file:read "a"
    end
  end
  return texts
end

-- Examples do not count: a name needs a line that says what it is.
local documented = {}
for _, page in pairs(read_files("docs/", "%.md$")) do
  for code in page:gsub("```.-```", ""):gmatch "`(.-)`" do
    for word in code:gmatch "[%w_]+" do
      documented[word] = true
    end
  end
end

for _, folder in ipairs { "lua/types/", "lua/anim/" } do
  test.case("the docs have every name of " .. folder, function()
    local missing, count = {}, 0
    for file, text in pairs(read_files(folder, "%.lua$")) do
      for _, pattern in ipairs { "\n%-%-%-@field (%a[%w_]*)[? ]", "\nfunction [%w_]+[.:](%a[%w_]*)" } do
        for name in text:gsub("@field private", ""):gmatch(pattern) do
          count = count + 1
          missing[#missing + 1] = not documented[name] and file .. ": " .. name or nil
        end
      end
    end
    assert(count > 50, "the annotations were not found")
    assert(#missing == 0, "not in docs/: " .. table.concat(missing, ", "))
  end)
end
