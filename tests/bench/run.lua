-- Prints the benchmark's table in Markdown, a row as soon as it is measured.
--
-- A workload is a name, for ROWS, and a function that reports one row or more. A row has a title, `ours` and perhaps
-- `other` in `unit`, and what the other is (`against`). Its ratio is ours / other, or with `speedup` the reverse.
local Series = require "series"
local programs = require "programs"

local workloads = {}
for _, group in ipairs { "job_rows", "part_rows", "growth_rows" } do
  require(group)(function(name, run)
    workloads[#workloads + 1] = { name = name, run = run }
  end)
end

local function print_cells(...)
  print(("| %s |"):format(table.concat({ ... }, " | ")))
  io.stdout:flush()
end

local function figure(number)
  return (number >= 100 and "%.0f" or "%.3g"):format(number)
end

-- The median, and the range where the runs differ.
local function spread(value, unit)
  local median, least, most = Series.summary(value)
  local range = figure(least) ~= figure(most) and (" (%s to %s)"):format(figure(least), figure(most)) or ""
  return figure(median) .. unit .. range
end

local function report(row)
  local against, ratio = "", ""
  if row.other then
    against = row.against .. ": " .. spread(row.other, "")
    ratio = row.speedup and spread(row.other / row.ours, " times as fast") or spread(row.ours / row.other, "")
  end
  print_cells(row[1], spread(row.ours, " " .. row.unit), against, ratio)
end

local function chosen()
  local by_name, names, list = {}, {}, {}
  for _, workload in ipairs(workloads) do
    by_name[workload.name], names[#names + 1] = workload, workload.name
  end
  for name in (os.getenv "ROWS" or ""):gmatch "[^%s,]+" do
    list[#list + 1] = by_name[name]
      or error(("there is no row %q; the rows are: %s"):format(name, table.concat(names, " ")), 0)
  end
  return #list > 0 and list or workloads
end

local list, failures = chosen(), 0
local folder = programs.quote(programs.folder)
print_cells("workload", "ours", "against", "ratio")
print "|---|---|---|---|"
for _, workload in ipairs(list) do
  assert(os.execute("mkdir -p " .. folder))
  local ok, message = pcall(workload.run, report)
  assert(os.execute("rm -r " .. folder))
  if not ok then
    io.stderr:write(workload.name, ": ", tostring(message), "\n")
    failures = failures + 1
  end
end
assert(failures == 0, "some rows could not be measured")
