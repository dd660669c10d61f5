local noise = require "anim.noise"
local test = require "anim.test"

test.case("noise is bounded, centred, varied and smooth", function()
  local count, sum, squares, step = 4000, 0, 0, 1e-3
  for i = 1, count do
    local x, y, z = i * 0.37 - 700, i * 0.11, -i * 0.05
    local value = noise.value(x, y, z)
    test.near(value, 0, 1)
    sum, squares = sum + value, squares + value * value
    test.near((noise.value(x + step, y + step, z + step) + noise.value(x - step, y - step, z - step)) / 2, value, 1e-4)
  end
  test.near({ sum / count, math.sqrt(squares / count) }, { 0, 0.26 }, 0.04)
end)

test.case("whole numbers are not special", function()
  local squares = 0
  for frame = 1, 200 do
    squares = squares + noise.value(frame) ^ 2
  end
  test.equal(squares > 1, true)
end)

test.case("it depends on the seed and the stream, and on nothing else", function()
  local first = noise.value(1.5, 2.5)
  math.random()
  test.equal({ noise.value { 1.5, 2.5, 0 }, noise.value(vec3(1.5, 2.5, 0)) }, { first, first })
  test.equal(noise.new({ stream = 1 }):value(1.5, 2.5) == first, false)
  local vector = noise.vector(1.5, 2.5)
  test.equal(vector.x == vector.y or vector.y == vector.z, false)
  engine.SEED = engine.SEED + 1
  test.equal(noise.value(1.5, 2.5) == first, false)
  engine.SEED = engine.SEED - 1
  test.equal(noise.value(1.5, 2.5), first)
end)

test.case("options scale it, and octaves add detail", function()
  test.near(noise.new({ frequency = 2, amplitude = 3 }):value(0.7), 3 * noise.value(1.4), 1e-12)
  local function turns(field)
    local count, before, rising = 0, field:value(0), false
    for i = 1, 1000 do
      local value = field:value(i / 50)
      count, before, rising = count + (value > before ~= rising and 1 or 0), value, value > before
    end
    return count
  end
  test.equal(turns(noise.new { octaves = 4 }) > 3 * turns(noise.new()), true)
  test.fails(function()
    noise.new { octave = 2 }
  end, 'did you mean "octaves"')
end)
