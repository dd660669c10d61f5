-- The demo's clothes. A garment is only a shape around the rest pose: where it hangs from, its weights and its contact
-- with the skin are worked out. Yours can be a mesh of the character, or a model file.
local wardrobe = {}

-- A cone between two level ellipses, each given as its half width, its height and its half depth. It goes `sweep`
-- radians round, with its middle at the back.
local function cone(top, hem, sweep, columns, rows)
  local positions = {}
  for i = 0, columns * rows - 1 do
    local across, down = i % columns / (columns - 1), i // columns / (rows - 1)
    local angle = sweep * (across - 0.5) % (2 * math.pi)
    positions[i + 1] = top:lerp(hem, down) * vec3(math.sin(angle), 1, -math.cos(angle))
  end
  return mesh.new { positions = positions, triangles = mesh.grid({ columns = columns, rows = rows }):triangles() }
end

function wardrobe.skirt(s)
  local waist = s:joint("Spine").y - s.position.y
  return cone(vec3(0.165, waist, 0.125), vec3(0.46, waist - 0.48, 0.46), 2 * math.pi, 33, 11)
end

function wardrobe.cape(s)
  local neck = s:joint("Neck").y - s.position.y
  return cone(vec3(0.17, neck - 0.01, 0.14), vec3(0.5, neck - 0.62, 0.6), 2, 11, 14)
end

-- The run brushes the hips with its hands, which would leave no room for a skirt.
function wardrobe.make_room(s)
  for arm, side in pairs { LeftArm = 1, RightArm = -1 } do
    local outward = quat.axis_angle(s.rotation * vec3(0, 0, side), 0.22)
    s:set(arm, { rotation = outward * s:orientation(arm), space = "world" })
  end
end

return wardrobe
