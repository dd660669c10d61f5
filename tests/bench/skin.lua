-- 100,000 vertices with four random influences each: positions and normals.
local crowd = require "crowd"
local measure = require "measure"

local s = crowd.skeleton()
local sheet = mesh.grid { columns = 400, rows = 250, cell = 1 / 400 }
local weights = {}
for vertex = 1, #sheet do
  local influences = {}
  for _ = 1, 4 do
    local bone
    repeat
      bone = math.random(crowd.JOINTS)
    until not influences[bone]
    influences[bone] = 0.1 + 0.2 * math.random()
  end
  weights[vertex] = influences
end
s:skin(sheet, { weights = weights })
s:apply(crowd.clip(1), 0.7)

local posed, repeats = s:posed_mesh(sheet), 50
local seconds = measure.median(5, function()
  for _ = 1, repeats do
    s:posed_mesh(sheet, posed)
  end
end)
print(("skin_ns %.2f"):format(1e9 * seconds / repeats / #sheet))
s:free()
