-- The checks of anim.test must fail when they should. `assert` judges them, so that they do not judge themselves.
local test = require "anim.test"

local function refuses(text, check, ...)
  local ok, message = pcall(check, ...)
  assert(not ok and message:find(text, 1, true) and message:find "checks_test%.lua:%d+:", message or "it passed")
end

test.case("equal", function()
  local ring, other = {}, {}
  ring.next, other.next = ring, other
  test.equal({ 1, { a = vec3(1, 2, 3) }, ring }, { 1.0, { a = vec3(1, 2, 3) }, other })
  refuses("expected 0.3, got 0.30000000000000004", test.equal, 0.1 + 0.2, 0.3)
  refuses("at [2].a, expected 2, got nil", test.equal, { 1, {} }, { 1, { a = 2 } })
  refuses("at [2], expected nil, got 2", test.equal, { 1, 2 }, { 1 })
  refuses('speed: expected "1", got 1', test.equal, 1, "1", "speed")
end)

test.case("near", function()
  test.near({ 1, vec3(1, 2, 3), quat(0, 0, 0, -1) }, { 1.05, { 1, 2, 3.05 }, quat() }, 0.1)
  refuses("within 0.1", test.near, 1, 1.2, 0.1)
  refuses("within 1e-06", test.near, vec3(1, 2, 3), { 1, 2, 3.001 })
  refuses("expected", test.near, vec3(1, 2, 3), { 1, 2 }, 1)
  refuses("expected", test.near, quat(), quat(0, 1, 0, 0), 0.1)
  refuses("expected", test.near, 0 / 0, 0, math.huge)
  refuses("expected", test.near, nil, 0, 1)
  refuses("both values are nil", test.near, nil, nil)
  refuses("the tolerance must be", test.near, 1, 1, -1)
end)

test.case("fails", function()
  assert(test.fails(function()
    error("a (b)", 0)
  end, "(b)") == "a (b)")
  refuses("there was none", test.fails, function() end)
  refuses('expected an error with "y"', test.fails, function()
    error("x", 0)
  end, "y")
  refuses("takes a function", test.fails, nil)
end)
