-- Prints the benchmark's table in Markdown, a row as soon as it is measured. A missed target is shown, and is no error.
local programs = require "programs"
local workloads = require "workloads"

local function print_cells(...)
  print(("| %-30s | %-22s | %-33s | %6s | %-22s |"):format(...))
  io.stdout:flush()
end

local function figure(number)
  return (number >= 100 and "%.0f" or "%.3g"):format(number)
end

local function report(row)
  local ours = figure(row.ours) .. " " .. row.unit
  if not row.other then
    print_cells(row[1], ours, "", "", "")
    return
  end
  local target = row.faster and ("%g times as fast"):format(row.faster) or ("at most %g"):format(row.within)
  local ratio = row.faster and row.other / row.ours or row.ours / row.other
  local met = row.faster and ratio >= row.faster or row.within and ratio <= row.within
  print_cells(
    row[1],
    ours,
    row.against .. ": " .. figure(row.other),
    figure(ratio),
    target .. (met and "" or ": MISSED")
  )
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
print_cells("workload", "ours", "against", "ratio", "target")
print "|---|---|---|--:|---|"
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
