-- Seeded property tests: whatever a binding is given, it returns or raises an error. It never crashes, hangs or leaks.
local shell = require "shell"
local test = require "anim.test"

local SEEDS = tonumber(os.getenv "BINDING_SEEDS") or 2

for seed = 1, SEEDS do
  test.case("wrong, freed and extreme arguments, seed " .. seed, function()
    -- A copy runs in a folder of its own, since any text may be taken as a path to write to.
    local folder <close> = shell.folder { ["bindings.lua"] = shell.read "bindings.lua", ["last-call"] = "" }
    local types = shell.quote("params.types=" .. shell.root .. "/lua/types")
    local result =
      folder:sh(("runtime bindings.lua --threads 1 --no-bake --set scene.seed=%d --set %s"):format(seed, types))
    test.equal(result.status, 0, ("%s\nThe last call was %s"):format(result.err:sub(-3000), folder:read "last-call"))
    local calls, returned = result.out:match "(%d+) calls, (%d+) returned"
    test.equal(tonumber(calls) > 5000 and tonumber(returned) > tonumber(calls) / 20, true, result.out)
  end)
end
