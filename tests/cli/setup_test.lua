-- tools/setup, on a PATH where the system's package tools are stand-ins.
local shell = require "shell"
local test = require "anim.test"

local function machine(user, tools)
  local folder = shell.folder {
    ["tools/packages"] = "a  package-one  command one\na  package-sh  command sh\nb  package-two  command two\n",
    ["tools/setup"] = shell.read(shell.root .. "/tools/setup"),
    ["stand-ins/id"] = "#!/bin/sh\necho " .. user,
    ["stand-ins/dpkg"] = "#!/bin/sh\n",
    ["stand-ins/sudo"] = '#!/bin/sh\necho sudo >>log; "$@"',
    ["stand-ins/apt-get"] = '#!/bin/sh\necho "$*" >>log; case "$*" in *package-one) ln -s sh bin/one; esac',
  }
  local made = folder:sh(([[
    set -e; chmod +x stand-ins/*; mkdir bin
    for tool in sh dirname grep sort xargs env ln; do ln -s "$(command -v $tool)" bin/; done
    ln -s /bin/echo bin/
    for tool in id %s; do cp stand-ins/$tool bin/; done]]):format(tools))
  test.equal(made.status, 0)
  return folder
end

local function setup(folder, arguments)
  return folder:sh('PATH="$PWD/bin" sh tools/setup ' .. arguments)
end

test.case("only what is missing is named and installed, through sudo if need be", function()
  for user, uses_sudo in pairs { [0] = false, [1000] = true } do
    local folder <close> = machine(user, "dpkg apt-get sudo")
    local result = setup(folder, "a")
    test.equal(result.status, 0)
    shell.contains(result.err, "Missing packages: package-one\n")
    shell.contains(folder:read "log", "install -y --no-install-recommends package-one\n")
    test.equal(folder:read("log"):find "sudo" ~= nil, uses_sudo)
    test.equal(setup(folder, "a").err, "")
    shell.contains(setup(folder, "b").err, "still not found: package-two")
  end
end)

test.case("where it cannot or may not install, it lists them and stops", function()
  for _, row in ipairs {
    { "sudo", "a b", "Debian's names" },
    { "dpkg apt-get", "a b", "As root, run: apt-get install package-one package-two" },
    { "dpkg apt-get sudo", "--check a b", "make setup" },
  } do
    local folder <close> = machine(1000, row[1])
    local result = setup(folder, row[2])
    test.equal(result.status, 1)
    shell.contains(result.err, "Missing packages: package-one package-two\n")
    shell.contains(result.err, row[3])
    test.equal(folder:exists "log", false)
  end
end)
