-- What command-line tests share: a temporary folder to write files in and to run the program from.
local lfs = require "lfs"
local test = require "anim.test"

local shell = {}

shell.runtime = assert(os.getenv "RUNTIME", "set RUNTIME to the absolute path of the program, as `make test` does")
shell.root = lfs.currentdir() -- of the project, which is where make runs the tests

function shell.quote(word)
  return "'" .. tostring(word):gsub("'", "'\\''") .. "'"
end

function shell.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function shell.contains(text, part)
  if not text:find(part, 1, true) then
    error(("expected %q in:\n%s"):format(part, text), 2)
  end
end

-- test.case, for a case that needs what a bare chroot lacks: "/proc/self" or "/dev/pts/ptmx". CI always runs it.
function shell.case_needing(path, name, fn)
  if os.getenv "CI" or lfs.attributes(path) then
    test.case(name, fn)
  else
    print(("skipped, since there is no %s: %s"):format(path, name))
  end
end

local Folder = {}
Folder.__index = Folder

function Folder:__close()
  os.execute("chmod -R u+w " .. shell.quote(self.base) .. "; rm -rf " .. shell.quote(self.base))
end

-- `local folder <close> = shell.folder { ["scene.ini"] = "..." }`
function shell.folder(files)
  local base = os.tmpname()
  assert(os.remove(base))
  assert(lfs.mkdir(base) and lfs.mkdir(base .. "/work"))
  local folder = setmetatable({ base = base, root = base .. "/work" }, Folder)
  for name, text in pairs(files or {}) do
    folder:write(name, text)
  end
  return folder
end

function Folder:path(name)
  return self.root .. "/" .. name
end

function Folder:write(name, text)
  for position in name:gmatch "()/" do
    lfs.mkdir(self:path(name:sub(1, position)))
  end
  local file <close> = assert(io.open(self:path(name), "wb"))
  assert(file:write(text))
end

function Folder:read(name)
  return shell.read(self:path(name))
end

function Folder:exists(name)
  return lfs.attributes(self:path(name)) ~= nil
end

-- Runs shell commands here, with `runtime` on the PATH. Returns { status, out, err }.
function Folder:sh(commands)
  local out, err = self.base .. "/out", self.base .. "/err"
  local _, how, code = os.execute(
    ('cd %s && PATH=%s:"$PATH" && {\n%s\n} >%s 2>%s </dev/null'):format(
      shell.quote(self.root),
      shell.quote(shell.runtime:match "^(.*)/"),
      commands,
      shell.quote(out),
      shell.quote(err)
    )
  )
  return { status = how == "signal" and 128 + code or code, out = shell.read(out), err = shell.read(err) }
end

-- Runs `runtime ARGUMENTS`, which must end with `status` (0 by default).
function Folder:run(arguments, status)
  local result = self:sh("runtime " .. arguments)
  if result.status ~= (status or 0) then
    error(("runtime %s ended with %d:\n%s%s"):format(arguments, result.status, result.out, result.err), 2)
  end
  return result
end

-- The same, which must end with status 2 and a message that has each of the texts.
function Folder:refuses(arguments, ...)
  local result = self:run(arguments, 2)
  for _, part in ipairs { ... } do
    shell.contains(result.err, part)
  end
  return result
end

function Folder:digest(bake_file)
  local digest = self:run("info --json " .. shell.quote(bake_file)).out:match '"digest":%s*"(%x+)"'
  test.equal(type(digest), "string")
  return digest
end

return shell
