-- What the frozen tests share. It depends on nothing outside this folder, since everything else may change.
local lfs = require "lfs"
local test = require "anim.test"

local support = {}

-- Fails unless `actual` has each field of `expected`. A later release may add others.
function support.has(actual, expected, tolerance)
  for key, value in pairs(expected) do
    if type(value) == "table" then
      support.has(assert(actual[key], key), value, tolerance)
    else
      test.near(actual[key], value, tolerance or 1e-5, tostring(key))
    end
  end
  return actual
end

-- Writes each field, and reads it back.
function support.write(object, fields)
  for key, value in pairs(fields) do
    object[key] = value
  end
  return support.has(object, fields)
end

-- A cape of 4 by 5 points for the humanoid at rest.
function support.cape(s)
  local place = mat4.compose_trs(s:joint "Neck" + vec3(0, -0.28, -0.17), quat.axis_angle({ 1, 0, 0 }, -1.5))
  return mesh.grid({ columns = 4, rows = 5, cell = 0.1 }):transform(place)
end

-- A clip in which the humanoid walks along +Z at 1.3 m/s, by its hips, as in motion capture.
function support.take(s, seconds)
  local take = clip.record(s, { duration = seconds, fps = 30, name = "take" }, function(time)
    s:apply("walk", time)
    s:set("Hips", { position = s:joint "Hips" + vec3(0, 0, 1.3 * time), space = "world" })
  end)
  take.loop = false
  return take
end

local Folder = {}
Folder.__index = Folder

-- A temporary folder with copies of the files of scene/.
function support.folder()
  local folder = setmetatable({ root = os.tmpname() }, Folder)
  assert(os.remove(folder.root) and lfs.mkdir(folder.root))
  for name in lfs.dir "scene" do
    if name:find "^%w" then
      local file <close> = assert(io.open("scene/" .. name, "rb"))
      folder:write(name, file:read "a")
    end
  end
  return folder
end

local function quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

function Folder:__close()
  os.execute("rm -rf " .. quote(self.root))
end

function Folder:path(name)
  return self.root .. "/" .. name
end

function Folder:read(name)
  local file <close> = assert(io.open(self:path(name), "rb"))
  return file:read "a"
end

function Folder:write(name, text)
  local file <close> = assert(io.open(self:path(name), "wb"))
  assert(file:write(text))
end

-- Runs the program here, which must end with `status`, or 0. Returns its output and its errors.
function Folder:run(arguments, status)
  local program = assert(os.getenv "RUNTIME", "set RUNTIME to the program's absolute path")
  local line = ("cd %s && %s %s --threads 1 >.out 2>.err </dev/null"):format(
    quote(self.root),
    quote(program),
    arguments
  )
  local _, _, code = os.execute(line)
  local out, err = self:read ".out", self:read ".err"
  test.equal(code, status or 0, arguments .. "\n" .. out .. err)
  return out, err
end

-- The same, for JSON whose strings hold no brackets.
function Folder:json(arguments, status)
  local text = self:run(arguments .. " --json", status):gsub("%[", "{"):gsub("%]", "}"):gsub('("[%w_]+")%s*:', "[%1] =")
  return assert(load("return " .. text, "=json", "t", {}))()
end

function support.contains(text, part)
  assert(text:find(part, 1, true), ("expected %q in:\n%s"):format(part, text:sub(1, 2000)))
end

return support
