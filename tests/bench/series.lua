-- A figure as several runs gave it. Arithmetic goes run by run, so a ratio is of runs that were made back to back.
local Series = {}
Series.__index = Series

function Series.new()
  return setmetatable({}, Series)
end

local function at(value, run)
  return type(value) == "number" and value or value[run]
end

for name, operation in pairs {
  __add = function(a, b)
    return a + b
  end,
  __sub = function(a, b)
    return a - b
  end,
  __mul = function(a, b)
    return a * b
  end,
  __div = function(a, b)
    return a / b
  end,
} do
  Series[name] = function(a, b)
    local result = Series.new()
    for run = 1, #(type(a) == "number" and b or a) do
      result[run] = operation(at(a, run), at(b, run))
    end
    return result
  end
end

-- The median, the least and the greatest, of a series or of one number.
function Series.summary(value)
  local sorted = type(value) == "number" and { value } or table.move(value, 1, #value, 1, {})
  table.sort(sorted)
  return (sorted[(#sorted + 1) // 2] + sorted[#sorted // 2 + 1]) / 2, sorted[1], sorted[#sorted]
end

return Series
