-- The bones and surfaces of anim.humanoid. It rests in a T with no bone turned, and is made of tubes through ellipses.
local body = {}

local X, Y, Z = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)

-- Name, parent and place at rest. A name that starts with * is a pair, given for the left, which is +X.
local JOINTS = {
  { "Hips", false, 0, 0.98, 0 },
  { "Spine", "Hips", 0, 1.08, 0 },
  { "Spine1", "Spine", 0, 1.2, 0 },
  { "Spine2", "Spine1", 0, 1.32, 0 },
  { "Neck", "Spine2", 0, 1.5, 0 },
  { "Head", "Neck", 0, 1.58, 0 },
  { "*Shoulder", "Spine2", 0.04, 1.43, 0 },
  { "*Arm", "*Shoulder", 0.19, 1.43, 0 },
  { "*ForeArm", "*Arm", 0.47, 1.43, 0 },
  { "*Hand", "*ForeArm", 0.72, 1.43, 0 },
  { "*UpLeg", "Hips", 0.09, 0.93, 0 },
  { "*Leg", "*UpLeg", 0.09, 0.5, 0 },
  { "*Foot", "*Leg", 0.09, 0.08, 0 },
  { "*ToeBase", "*Foot", 0.09, 0.02, 0.13 },
}

-- Which bones carry a tube along its axis: the first, then each later one from a coordinate, blended over a distance.
local TRUNK = { "Hips", { "Spine", 1.08, 0.07 }, { "Spine1", 1.2, 0.07 }, { "Spine2", 1.31, 0.07 } }
local NECK = { "Spine2", { "Neck", 1.5, 0.03 }, { "Head", 1.57, 0.03 } }
local ARM = { "*Shoulder", { "*Arm", 0.19, 0.06 }, { "*ForeArm", 0.47, 0.04 }, { "*Hand", 0.72, 0.025 } }
local LEG = { "*Foot", { "*Leg", 0.1, 0.03 }, { "*UpLeg", 0.5, 0.06 }, { "Hips", 0.97, 0.07 } }
local FOOT = { "*Foot", { "*ToeBase", 0.11, 0.02 } }
local HEAD = { "Head" }

local function ball(x, y, z, width, height, depth)
  local rings = {}
  for i = 0, 6 do
    local angle = math.pi * (0.06 + 0.88 * i / 6)
    rings[i + 1] = { x, y - height * math.cos(angle), z, width * math.sin(angle), depth * math.sin(angle) }
  end
  return rings
end

-- A ring is its centre and two radii: along Z and Y on the X axis, X and Z on Y, and X and Y on Z.
-- stylua: ignore
local TUBES = {
  { part = "shirt", axis = Y, bones = TRUNK, sides = 16,
    { 0, 0.99, 0, 0.15, 0.1 }, { 0, 1, 0, 0.168, 0.116 },
    { 0, 1.06, 0, 0.158, 0.11 }, { 0, 1.13, 0.003, 0.148, 0.104 },
    { 0, 1.21, 0.006, 0.156, 0.11 }, { 0, 1.29, 0.01, 0.172, 0.12 }, { 0, 1.37, 0.008, 0.184, 0.118 },
    { 0, 1.44, 0, 0.18, 0.096 }, { 0, 1.485, -0.004, 0.13, 0.072 }, { 0, 1.51, -0.004, 0.058, 0.054 } },
  { part = "shirt", axis = X, bones = ARM, paired = true,
    { 0.09, 1.435, 0, 0.06, 0.055 }, { 0.14, 1.43, 0, 0.064, 0.058 }, { 0.17, 1.43, 0, 0.064, 0.058 },
    { 0.2, 1.43, 0, 0.064, 0.059 }, { 0.25, 1.43, 0, 0.06, 0.057 },
    { 0.35, 1.43, 0, 0.055, 0.053 }, { 0.356, 1.43, 0, 0.04, 0.04 } },
  { part = "skin", axis = X, bones = ARM, paired = true,
    { 0.33, 1.43, 0, 0.046, 0.045 }, { 0.42, 1.43, 0, 0.042, 0.041 }, { 0.47, 1.43, 0, 0.04, 0.039 },
    { 0.52, 1.43, 0, 0.043, 0.041 }, { 0.6, 1.43, 0, 0.038, 0.035 }, { 0.7, 1.43, 0, 0.028, 0.024 },
    { 0.74, 1.43, 0, 0.036, 0.024 }, { 0.79, 1.428, 0, 0.046, 0.023 }, { 0.84, 1.42, 0, 0.042, 0.02 },
    { 0.875, 1.41, 0, 0.024, 0.012 } },
  { part = "skin", axis = Z, bones = { "*Hand" }, paired = true, sides = 6,
    { 0.755, 1.425, 0.01, 0.02, 0.016 }, { 0.78, 1.42, 0.05, 0.016, 0.014 }, { 0.8, 1.416, 0.072, 0.01, 0.009 } },
  { part = "skin", axis = Y, bones = NECK,
    { 0, 1.48, -0.004, 0.052, 0.05 }, { 0, 1.53, 0, 0.045, 0.046 }, { 0, 1.6, 0.004, 0.046, 0.048 } },
  { part = "skin", axis = Y, bones = HEAD, sides = 16,
    { 0, 1.552, 0.04, 0.025, 0.025 }, { 0, 1.57, 0.028, 0.056, 0.062 }, { 0, 1.61, 0.016, 0.079, 0.088 },
    { 0, 1.66, 0.01, 0.09, 0.1 }, { 0, 1.71, 0.008, 0.09, 0.1 }, { 0, 1.755, 0.005, 0.07, 0.08 },
    { 0, 1.78, 0.004, 0.03, 0.035 } },
  { part = "skin", axis = Y, bones = HEAD, sides = 6, table.unpack(ball(0, 1.648, 0.106, 0.014, 0.02, 0.017)) },
  { part = "skin", axis = Y, bones = HEAD, sides = 6, paired = true,
    table.unpack(ball(0.09, 1.655, 0.005, 0.011, 0.024, 0.016)) },
  { part = "hair", axis = Y, bones = HEAD, sides = 16,
    { 0, 1.605, -0.035, 0.05, 0.04 }, { 0, 1.64, -0.026, 0.084, 0.076 }, { 0, 1.69, -0.012, 0.097, 0.098 },
    { 0, 1.73, 0.006, 0.097, 0.112 }, { 0, 1.765, 0.01, 0.082, 0.102 }, { 0, 1.79, 0.008, 0.052, 0.068 },
    { 0, 1.8, 0.006, 0.018, 0.024 } },
  { part = "hair", axis = Y, bones = HEAD, sides = 6, paired = true,
    table.unpack(ball(0.036, 1.676, 0.099, 0.01, 0.014, 0.007)) },
  { part = "trousers", axis = Y, bones = TRUNK, sides = 16,
    { 0, 0.84, 0, 0.04, 0.04 }, { 0, 0.87, -0.004, 0.12, 0.088 }, { 0, 0.93, -0.008, 0.163, 0.108 },
    { 0, 0.99, -0.002, 0.158, 0.106 }, { 0, 1.04, 0, 0.14, 0.095 } },
  { part = "trousers", axis = Y, bones = LEG, paired = true,
    { 0.09, 0.125, 0, 0.03, 0.03 }, { 0.09, 0.13, 0, 0.043, 0.045 }, { 0.09, 0.22, -0.003, 0.046, 0.049 },
    { 0.09, 0.36, -0.01, 0.058, 0.064 }, { 0.09, 0.45, -0.002, 0.056, 0.059 }, { 0.09, 0.5, 0.003, 0.058, 0.061 },
    { 0.09, 0.55, 0.003, 0.062, 0.065 }, { 0.09, 0.68, 0.004, 0.074, 0.08 }, { 0.089, 0.82, 0, 0.082, 0.09 },
    { 0.086, 0.91, -0.003, 0.082, 0.092 }, { 0.08, 0.98, 0, 0.062, 0.075 } },
  { part = "shoes", axis = Y, bones = LEG, paired = true,
    { 0.09, 0.05, -0.004, 0.04, 0.05 }, { 0.09, 0.1, -0.002, 0.038, 0.043 }, { 0.09, 0.15, 0, 0.034, 0.036 } },
  { part = "shoes", axis = Z, bones = FOOT, paired = true, boxy = true,
    { 0.09, 0.045, -0.072, 0.022, 0.028 }, { 0.09, 0.043, -0.06, 0.036, 0.043 }, { 0.09, 0.048, 0, 0.044, 0.048 },
    { 0.09, 0.043, 0.05, 0.047, 0.043 }, { 0.09, 0.033, 0.09, 0.05, 0.033 }, { 0.09, 0.028, 0.13, 0.051, 0.028 },
    { 0.09, 0.024, 0.175, 0.044, 0.024 }, { 0.09, 0.021, 0.203, 0.026, 0.015 } },
}

---The sides, each with the sign of its X.
body.SIDES = { { name = "Left", sign = 1 }, { name = "Right", sign = -1 } }
---The surfaces, in the order of `s.meshes`.
body.PARTS = { "skin", "hair", "shirt", "trousers", "shoes" }
---The back edge of the sole, from the ankle.
body.HEEL = vec3(0, -0.08, -0.06)
---Options for `s:add`, parents first, and the same by name.
body.bones = {}

local function sided(name, side)
  return (name:gsub("^%*", side.name))
end

local places = {}
for index, side in ipairs(body.SIDES) do
  for _, joint in ipairs(JOINTS) do
    local name, parent = sided(joint[1], side), joint[2] and sided(joint[2], side) or nil
    if index == 1 or name ~= joint[1] then
      places[name] = vec3(side.sign * joint[3], joint[4], joint[5])
      body.bones[name] = { name = name, parent = parent, offset = places[name] - (places[parent] or vec3(0)) }
      table.insert(body.bones, body.bones[name])
    end
  end
end

local function weights_at(bones, coordinate, side)
  local weights, last, share = {}, bones[1], 1
  for i = 2, #bones do
    local name, start, blend = table.unpack(bones[i])
    local t = math.max(0, math.min((coordinate - start) / (2 * blend) + 0.5, 1))
    local beyond = t * t * (3 - 2 * t)
    weights[sided(last, side)] = share > beyond and share - beyond or nil
    last, share = name, beyond
  end
  weights[sided(last, side)] = share > 0 and share or nil
  return weights
end

local function squared_off(value)
  return (value < 0 and -1 or 1) * math.sqrt(math.abs(value))
end

local function add_tube(surface, tube, side)
  local first, second = tube.axis == X and Z or X, tube.axis == Y and Z or Y
  local outward = first:cross(second):dot(tube.axis) * side.sign > 0
  local sides, base, mirror = tube.sides or 12, #surface.positions, vec3(side.sign, 1, 1)
  local function point(place)
    table.insert(surface.positions, place * mirror)
    table.insert(surface.weights, weights_at(tube.bones, place:dot(tube.axis), side))
    return #surface.positions
  end
  local function triangle(a, b, c)
    table.insert(surface.triangles, outward and { a, b, c } or { a, c, b })
  end
  for _, ring in ipairs(tube) do
    for i = 1, sides do
      local u, v = math.cos(2 * math.pi * i / sides), math.sin(2 * math.pi * i / sides)
      if tube.boxy then
        u, v = squared_off(u), squared_off(v)
      end
      point(vec3(ring[1], ring[2], ring[3]) + first * (u * ring[4]) + second * (v * ring[5]))
    end
  end
  local start, finish = point(vec3(table.unpack(tube[1], 1, 3))), point(vec3(table.unpack(tube[#tube], 1, 3)))
  for i = 1, sides do
    local a, b = base + i, base + i % sides + 1
    triangle(start, b, a)
    for _ = 2, #tube do
      triangle(a, b, b + sides)
      triangle(a, b + sides, a + sides)
      a, b = a + sides, b + sides
    end
    triangle(finish, a, b)
  end
end

---By part: its `positions`, `triangles` and `weights`.
body.surfaces = {}
for _, tube in ipairs(TUBES) do
  body.surfaces[tube.part] = body.surfaces[tube.part] or { positions = {}, triangles = {}, weights = {} }
  for index = 1, tube.paired and 2 or 1 do
    add_tube(body.surfaces[tube.part], tube, body.SIDES[index])
  end
end

return body
