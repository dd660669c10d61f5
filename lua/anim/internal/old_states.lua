-- A bake of 0.1.0 may hold a player's state in its frame data, and replaying it gives that to the present player.
local old_states = {}

local STILL = { vec3(0), vec3(0) }

local function append(numbers, vectors)
  for _, vector in ipairs(vectors) do
    table.move({ vector:unpack() }, 1, 3, #numbers + 1, numbers)
  end
  return numbers
end

local function flat_lead(lead)
  local channels = {}
  for _, bone in ipairs(lead.bones) do
    for _, channel in ipairs { "position", "rotation", "scale" } do
      append(channels, bone[channel] or STILL)
    end
  end
  for _, morph in ipairs(lead.morphs) do
    append(channels, { vec3(morph[1], 0, 0), vec3(morph[2], 0, 0) })
  end
  local root = append({}, { lead.velocity, lead.spin })
  return { age = lead.age, fade = lead.fade, bones = #lead.bones, root = root, channels = channels }
end

---Gives a player's state the present layout, in place. What is damaged is left for the player to refuse.
---@param state table Its layers are tables.
function old_states.upgrade_player(state)
  for _, layer in ipairs(state.layers) do
    if layer.turns == nil then
      layer.turns, layer.leader = {}, layer.leader or 0
    end
  end
  if type(state.lead) == "table" and state.lead.morphs then
    local ok, lead = pcall(flat_lead, state.lead)
    state.lead = ok and lead or state.lead
  end
end

return old_states
