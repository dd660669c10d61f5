-- make install, uninstall, dist and deb, into temporary folders.
package.path = "../cli/?.lua;" .. package.path
local shell = require "shell"
local test = require "anim.test"

local build = shell.quote(shell.runtime:match "^(.*)/")
local version = shell.read(shell.root .. "/Makefile"):match "\nVERSION := (%S+)"

local function succeed(folder, commands)
  local result = folder:sh("set -e\n" .. commands)
  assert(result.status == 0, commands .. " failed:\n" .. result.out .. result.err)
  return result.out
end

local function make(folder, arguments)
  return succeed(folder, ("make -s -C %s %s"):format(shell.quote(shell.root), arguments))
end

test.case("the installed program stands alone, and uninstalling leaves no file", function()
  local folder <close> = shell.folder()
  local where = 'PREFIX=/opt/a DESTDIR="$PWD/a stage"'
  make(folder, "install " .. where)
  succeed(
    folder,
    "cd 'a stage/opt/a'; test -s share/man/man1/runtime.1; test -s share/bash-completion/completions/runtime"
  )
  shell.contains(succeed(folder, "'a stage/opt/a/bin/runtime' new x; 'a stage/opt/a/bin/runtime' test x"), "ok 1")
  make(folder, "uninstall " .. where)
  test.equal(succeed(folder, "find 'a stage' -type f"), "")
end)

test.case("the .deb holds the program and names the libraries that it loads", function()
  local folder <close> = shell.folder()
  make(folder, "deb")
  succeed(folder, ("cp %s/anim-runtime_%s_*.deb a.deb"):format(build, version))
  local depends = succeed(folder, "dpkg-deb --field a.deb Depends")
  for _, library in ipairs { "libxml2", "libmeshoptimizer", "libsqlite3", "libinih", "libc6" } do
    shell.contains(depends, library)
  end
  succeed(folder, "dpkg-deb --extract a.deb root; root/usr/bin/runtime new x; root/usr/bin/runtime test x")
  for _, command in ipairs {
    "dpkg-deb --field a.deb Version",
    "root/usr/bin/runtime --version",
    "zcat root/usr/share/man/man1/runtime.1.gz",
  } do
    shell.contains(succeed(folder, command), version)
  end
end)

test.case("the source archive has all that the build needs", function()
  local folder <close> = shell.folder()
  make(folder, "dist")
  succeed(
    folder,
    ("tar -xf %s/anim-runtime-%s.tar.gz; cd anim-runtime-*; make -n >/dev/null; test -x tools/setup"):format(
      build,
      version
    )
  )
end)
