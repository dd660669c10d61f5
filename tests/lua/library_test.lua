-- Lua's own library, where the runtime has replaced it.
local test = require "anim.test"

test.case("elementary functions are right to the last digit or so", function()
  test.near(
    { math.sin(math.pi / 6), math.cos(math.pi / 3), math.tan(math.pi / 4), math.asin(1), math.acos(-1), math.atan(1) },
    { 0.5, 0.5, 1, math.pi / 2, math.pi, math.pi / 4 },
    4e-16
  )
  test.near(
    { math.atan(1, -1), math.exp(1), math.log(2) },
    { 0.75 * math.pi, 2.718281828459045, 0.6931471805599453 },
    5e-16
  )
end)

test.case("powers and logarithms that are whole come out whole", function()
  for base = 2, 12 do
    local power = 1
    for exponent = 0, 14 do
      test.equal(base ^ exponent, power)
      power = power * base
    end
  end
  for exponent = -300, 300 do
    test.equal(math.log(2 ^ exponent, 2), exponent)
  end
  test.equal({ math.log(1000, 10), 9 ^ 0.5, (-2) ^ 3, 0 ^ 0, 10 ^ -2 }, { 3, 3, -8, 1, 0.01 })
end)

test.case("table.sort is stable at every size", function()
  for _, count in ipairs { 0, 1, 2, 3, 7, 259, 1000 } do
    local list = {}
    for i = 1, count do
      list[i] = { key = math.random(5), place = i }
    end
    table.sort(list, function(a, b)
      return a.key < b.key
    end)
    test.equal(#list, count)
    for i = 2, count do
      local a, b = list[i - 1], list[i]
      test.equal(a.key < b.key or a.key == b.key and a.place < b.place, true)
    end
  end
end)

test.case("a sort that fails leaves the list as it was", function()
  local list = { 3, 1, "x", 2 }
  test.fails(function()
    table.sort(list)
  end, "attempt to compare")
  test.equal(list, { 3, 1, "x", 2 })
end)

test.case("math.random keeps its contract", function()
  local seen = {}
  for _ = 1, 200 do
    seen[math.random(3)], seen[math.random(-2, -1)] = true, true
  end
  test.equal(seen, { true, true, true, [-1] = true, [-2] = true })
  math.randomseed(7)
  local first = math.random(0)
  math.randomseed(7)
  test.equal(math.random(0), first)
  test.fails(function()
    math.random(2, 1)
  end, "no whole number from 2 to 1")
end)

test.case("the locale and the current folder cannot be moved", function()
  test.equal({ os.setlocale(), os.setlocale "de_DE.UTF-8" }, { "C" })
  test.fails(function()
    require("lfs").chdir "/"
  end, "relative to the script")
end)

test.case("loaded text sees the script's own globals", function()
  _G.only_here = 5
  test.equal(load "return only_here"(), 5)
  test.equal(load("return only_here", "chunk", "t", {})(), nil)
end)

test.case("a mistyped module or function names the nearest", function()
  test.fails(function()
    require "anim.tset"
  end, 'did you mean "anim.test"')
  test.fails(function()
    return quat.axis_angel
  end, 'did you mean "axis_angle"')
end)

test.case("a finaliser cannot reach into the runtime", function()
  local message
  setmetatable({}, {
    __gc = function()
      message = select(2, pcall(rope.new, {}))
    end,
  })
  collectgarbage()
  test.equal(message:find "finaliser" ~= nil, true)
end)
