-- Scene files through the whole program. tests/unit/settings_test.c has the syntax in detail.
local shell = require "shell"
local test = require "anim.test"

local clean = [[
[scene]
frame_end = 5
[world]
gravity = 0, -4.5, 0
[rope Line one]
from = 0, 2, 0
to = 1, 2, 0
links = 6
pin = 1
color = #ff0000
]]

test.case("a scene as people save it gives the same bake", function()
  local messy = [[
# Zoë's test
  [ROPE "Line one"]   ; it hangs
      Color: #ff0000  # red
      FROM : (0 2 0)
      to   = [1, 2, 0]
      Links= "6"
      pin = 1
  [World]
      Gravity = 0 -4.50 0
  [Scene]
      frame_end: 5]]
  local wide = "\xFF\xFE"
  for _, character in utf8.codes((messy:gsub("\n", "\r\n"))) do
    wide = wide .. string.pack("<I2", character)
  end
  local folder <close> = shell.folder { ["clean.ini"] = clean, ["mes scènes/déjà vu.ini"] = wide }
  folder:run "clean.ini"
  test.equal(folder:sh("LC_ALL=de_DE.UTF-8 runtime 'mes scènes/déjà vu.ini'").status, 0)
  test.equal(folder:digest "déjà vu.bake", folder:digest "clean.bake")
  folder:write("clean.ini", wide)
  shell.contains(folder:run("clean.ini").err, "up to date")
end)

test.case("--set and a later file reach an object by its name", function()
  local folder <close> = shell.folder {
    ["base.ini"] = clean:gsub("Line one", "line.1"),
    ["more.ini"] = "[scene]\ninclude = base.ini\n[rope line.1]\nlinks = 9",
  }
  folder:run "base.ini --set line.1.LINKS=9"
  folder:run "more.ini"
  test.equal(#bake.open(folder:path "base.bake"):get("line.1/points", 0), 10)
  test.equal(folder:digest "more.bake", folder:digest "base.bake")
  folder:refuses("base.ini --set line.2.links=9", 'did you mean "line.1"?')
end)

test.case("a mistake in an object's section is found before any script runs", function()
  local folder <close> = shell.folder { ["a.lua"] = "print 'ran'", ["base.ini"] = "[cloth a]" }
  for _, row in ipairs {
    { "[rope tail]\nlink = 3", 'a.ini:4: [rope tail] has no key "link"; did you mean "links"?' },
    { "[cloth a]\nrows = 3\nRows = 4", "a.ini:5: [cloth a] rows is given twice" },
    { "[cloth a]\ncell = 0,5", "decimal comma" },
    { "[cloth a]\nname = b", "a.ini:4: [cloth a] takes its name from its header" },
    { "[cloth a]\n[Cloth a]", "a.ini:4: [cloth a] is given twice; the first is on line 3" },
    { "include = base.ini\n[rope a]", 'a.ini:4: "a" is already the name of a cloth, at base.ini:1' },
    { "[rope]", "a.ini:3: [rope] needs a name" },
    { "[rope World]", "like a section" },
    { "[clth cape]", 'did you mean "cloth"?' },
  } do
    folder:write("a.ini", "[scene]\nscript = a.lua\n" .. row[1])
    test.equal(folder:refuses("a.ini", row[2]).out, "")
  end
end)

test.case("a bare script gets typed params", function()
  local folder <close> =
    shell.folder { ["a.lua"] = "print(math.type(params.n), params.list[2], type(params.code), params.on)" }
  local result =
    folder:run [[a.lua --set params.n=2 --set 'params.list=1, 2.5' --set 'params.code="007"' --set params.on=no]]
  test.equal(result.out, "integer\t2.5\tstring\tfalse\n")
end)
