-- Reads a .glb as its specification describes it, with nothing of the runtime's own reader.
local glb = {}

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }

local function parse(text, at)
  local first, after = text:match("^%s*(.)()", at)
  if first == '"' then
    local parts = {}
    while true do
      local plain, mark, next_at = text:match('^([^"\\%c]*)(["\\])()', after)
      parts[#parts + 1] = assert(plain, "a control character in a string")
      if mark == '"' then
        return table.concat(parts), next_at
      end
      local letter, code = text:sub(next_at, next_at), text:match("^u(%x%x%x%x)", next_at)
      parts[#parts + 1] = code and utf8.char(tonumber(code, 16)) or ESCAPES[letter] or letter
      after = next_at + (code and 5 or 1)
    end
  elseif first == "{" or first == "[" then
    local result, mark = {}, ","
    while mark == "," do
      local key = #result + 1
      if first == "{" then
        key, after = parse(text, after)
        after = assert(text:match("^%s*:()", after))
      end
      result[key], after = parse(text, after)
      mark, after = text:match("^%s*([,%]}])()", after)
    end
    return result, assert(after)
  end
  local word, next_at = text:match("^%s*([%w.+-]+)()", at)
  return word == "true" or word ~= "false" and assert(tonumber(word), word), next_at
end

local File = {}
File.__index = File

function glb.parse(bytes)
  local magic, version, size, json, kind, at = string.unpack("<c4I4I4I4c4", bytes)
  assert(magic == "glTF" and version == 2 and size == #bytes and kind == "JSON" and json % 4 == 0)
  local file = parse(bytes:sub(at, at + json - 1), 1)
  file.binary = bytes:sub(at + json + 8)
  return setmetatable(file, File)
end

local WIDTHS = { SCALAR = 1, VEC2 = 2, VEC3 = 3, VEC4 = 4, MAT4 = 16 }
local LETTERS = { [5123] = "H", [5125] = "I4", [5126] = "f" }

-- The items of an accessor, numbers or lists of them, and the accessor itself.
function File:items(index)
  local accessor = self.accessors[index + 1]
  local width, items = WIDTHS[accessor.type], {}
  local at = self.bufferViews[accessor.bufferView + 1].byteOffset + accessor.byteOffset + 1
  for i = 1, accessor.count do
    local item = { string.unpack("<" .. LETTERS[accessor.componentType]:rep(width), self.binary, at) }
    at = table.remove(item)
    items[i] = width == 1 and item[1] or item
  end
  return items, accessor
end

function File:node(name)
  for i, node in ipairs(self.nodes) do
    if node.name == name then
      return node, i - 1
    end
  end
  error("no node " .. name)
end

function File:parent(name)
  local _, index = self:node(name)
  for _, node in ipairs(self.nodes) do
    for _, child in ipairs(node.children or {}) do
      if child == index then
        return node.name
      end
    end
  end
end

function File:primitive(name)
  return self.meshes[self:node(name).mesh + 1].primitives[1]
end

-- The times and values of a node's channel in the first animation; or nothing.
function File:keys(name, path)
  local _, index = self:node(name)
  for _, channel in ipairs(self.animations[1].channels) do
    if channel.target.node == index and channel.target.path == path then
      local sampler = self.animations[1].samplers[channel.sampler + 1]
      return self:items(sampler.input), (self:items(sampler.output))
    end
  end
end

-- An attribute of a node's mesh under the morph weights of a key, counted from 1.
function File:morphed(name, attribute, key)
  local primitive, result = self:primitive(name), {}
  local _, weights = self:keys(name, "weights")
  for i, item in ipairs(self:items(primitive.attributes[attribute])) do
    result[i] = vec3(table.unpack(item))
  end
  for t, target in ipairs(primitive.targets) do
    for i, item in ipairs(self:items(target[attribute])) do
      result[i] = result[i] + vec3(table.unpack(item)) * weights[(key - 1) * #primitive.targets + t]
    end
  end
  return result
end

return glb
