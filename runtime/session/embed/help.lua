--- help(x), from the annotations that lua-language-server reads.
local support = ...

local WIDTH = 100

local INTRODUCTION = [[
Type Lua. An expression prints its value, Tab completes names, Ctrl-C stops what is running and Ctrl-D leaves.
The scene's objects and the scripts' globals are here under their names.

  engine.step()   engine.run(30)   engine.seek(0)     move in time
  engine.set("world.gravity", {0, -2, 0})              change a setting
  engine.snapshot()   engine.snapshot("now.png")       look at this frame
  engine.reload()                                      read the files again
  help(rope)   help(rope.new)   help("world.floor")    describe a module, a value or a name

Modules: engine skeleton clip ik mesh soft rope rigid world draw bake vec3 quat mat4 params]]

---@class HelpEntry
---@field title string
---@field text string[] its sentences
---@field parameters { name: string, type: string, text: string }[]
---@field returns string[]
---@field fields { name: string, type: string, text: string }[]
---@field members HelpEntry[] the functions of a module or a class
---@field class? string
---@field parent? string

local by_name, by_class, by_line = {}, {}, {}

--- Splits "number|false The height." into the type and the words after it.
---@param rest string
---@return string, string
local function split_type(rest)
  local depth = 0
  for at, character in rest:gmatch "()(.)" do
    depth = depth + (character:find "[%[({<]" and 1 or character:find "[%])}>]" and -1 or 0)
    if character == " " and depth == 0 and not rest:sub(at - 1, at - 1):find "[:,]" then
      return rest:sub(1, at - 1), rest:sub(at + 1)
    end
  end
  return rest, ""
end

---@return HelpEntry
local function new_entry()
  return { title = "", text = {}, parameters = {}, returns = {}, fields = {}, members = {} }
end

---@param entry HelpEntry
---@param comment string without its dashes
local function read_comment(entry, comment)
  local tag, rest = comment:match "^@(%a+)%s*(.*)"
  if not tag then
    table.insert(entry.text, comment)
  elseif tag == "param" or tag == "field" and not rest:find "^private " and not rest:find "^package " then
    local name, after = rest:match "(%S+)%s*(.*)"
    local kind, text = split_type(after)
    table.insert(tag == "param" and entry.parameters or entry.fields, { name = name, type = kind, text = text })
  elseif tag == "return" then
    table.insert(entry.returns, rest)
  elseif tag == "class" then
    entry.class, entry.parent = rest:match "([%w_.]+)%s*:?%s*([%w_.]*)"
  end
end

--- Files the entry under what the line after its comment declares. A class may be added to in several files.
---@param entry HelpEntry
---@param line string
---@param scope table<string, HelpEntry> the tables of this file, by their variables
local function declare(entry, line, scope)
  if entry.class then
    local known = by_class[entry.class] or entry
    if known ~= entry then
      table.move(entry.fields, 1, #entry.fields, #known.fields + 1, known.fields)
      table.move(entry.text, 1, #entry.text, #known.text + 1, known.text)
    end
    entry, by_class[known.class] = known, known
  end
  local owner, separator, name, signature = line:match "^function ([%w_]+)([.:])([%w_]+)(%b())"
  local variable = line:match "^local ([%w_]+) = " or line:match "^([%w_]+) = "
  if not owner then
    owner, separator, name = line:match "^([%w_]+)(%.)([%w_]+) = "
  end
  if owner and scope[owner] then
    entry.title = owner .. separator .. name .. (signature or "")
    by_name[owner .. "." .. name] = by_name[owner .. "." .. name] or entry
    table.insert(scope[owner].members, entry)
  elseif variable then
    entry.title, scope[variable] = variable, entry
    by_name[variable] = by_name[variable] or entry
  end
end

local function read_sources()
  local paths = {}
  for path in pairs(support.sources) do
    paths[#paths + 1] = not path:find "internal/" and path or nil
  end
  table.sort(paths, function(a, b)
    return a > b -- types/ first, so that the runtime's own names win
  end)
  for _, path in ipairs(paths) do
    local entry, scope, number = nil, {}, 0
    for line in (support.sources[path] .. "\n"):gmatch "(.-)\n" do
      number = number + 1
      local comment = line:match "^%-%-%-%s?(.*)"
      if comment then
        entry = entry or new_entry()
        read_comment(entry, comment)
      elseif entry or line:find "^[%w_ ]+ = {}$" then
        entry = entry or new_entry()
        declare(entry, line, scope)
        by_line["=" .. path .. ":" .. number], entry = entry, nil
      elseif line:find "^return [%w_]+$" and path:find "^anim/" then
        by_name[path:gsub("%.lua$", ""):gsub("/", ".")] = scope[line:match "[%w_]+$"]
      end
    end
  end
end

---@param lead string
---@param text string
---@param indent integer of the lines after the first
local function print_wrapped(lead, text, indent)
  local line = lead
  for word in text:gmatch "%S+" do
    if #line + #word >= WIDTH and #line > indent then
      print((line:gsub(" $", "")))
      line = (" "):rep(indent)
    end
    line = line .. word .. " "
  end
  print((line:gsub(" +$", "")))
end

---@param field { name: string, type: string, text: string }
---@param indent integer
local function print_field(field, indent)
  print_wrapped((" "):rep(indent) .. field.name .. ": " .. field.type .. "  ", field.text, indent + 4)
end

--- Its own, then those that it inherits and does not have itself.
---@param entry HelpEntry?
---@return { name: string, type: string, text: string }[]
local function all_fields(entry)
  local fields, seen = {}, {}
  while entry do
    for _, field in ipairs(entry.fields) do
      local name = field.name:gsub("%?$", "")
      fields[#fields + 1], seen[name] = not seen[name] and field or nil, true
    end
    entry = by_class[entry.parent]
  end
  return fields
end

---@param entry HelpEntry
local function print_entry(entry)
  print(entry.title)
  print_wrapped("  ", table.concat(entry.text, " "), 2)
  for _, parameter in ipairs(entry.parameters) do
    print_field(parameter, 2)
    local class = parameter.type:match "[%w_.]*Options"
    for _, field in ipairs(all_fields(by_class[class])) do
      print_field(field, 4)
    end
  end
  for _, result in ipairs(entry.returns) do
    print_wrapped("  returns ", result, 6)
  end
  for _, field in ipairs(all_fields(entry)) do
    print_field(field, 2)
  end
  for _, member in ipairs(entry.members) do
    local text = table.concat(member.text, " ")
    print_wrapped("  " .. member.title .. "  ", text:match "^(.-%.) %u" or text, 6)
  end
end

---@param name string
---@return string
local function class_variable(name)
  return (name:gsub("^%l", string.upper))
end

--- The name under which a value is described: "rope.new", "Skeleton", "Skeleton.blend", "anim.ease".
---@param value any
---@return string?
local function name_of(value)
  if type(value) == "userdata" then
    return class_variable(tostring(getmetatable(value)))
  end
  local owners = { Rng = engine.rng }
  for name, module in pairs(_G) do
    owners[name] = by_name[name] and type(module) == "table" and module or nil
  end
  for name, module in pairs(package.loaded) do
    owners[name] = owners[name] or by_name[name] and module
  end
  for name, owner in pairs(owners) do
    if rawequal(owner, value) then
      return name
    end
  end
  for i, metatable in ipairs(support.classes) do
    owners[class_variable(metatable.__name) .. (" "):rep(i)] = metatable.__members()
  end
  for name, owner in pairs(owners) do
    for key, member in next, owner do
      if rawequal(member, value) and type(member) == "function" then
        return by_name[name:match "%S+"].title .. "." .. key
      end
    end
  end
end

--- An instance of a library's class is described by the class of any of its methods.
---@param value any
---@return HelpEntry?
local function library_entry(value)
  if type(value) == "function" then
    local source = debug.getinfo(value, "S")
    return by_line[source.source .. ":" .. source.linedefined]
  end
  local metatable = type(value) == "table" and debug.getmetatable(value)
  for _, method in next, metatable or {} do
    local entry = type(method) == "function" and library_entry(method)
    local owner = entry and by_name[entry.title:match "^[%w_]+"]
    if owner then
      return owner
    end
  end
end

---@param name string
---@return boolean found
local function print_named(name)
  name = name:gsub(":", ".")
  local entry = by_name[name] or by_name[class_variable(name)] or by_class[name]
  if entry then
    print_entry(entry)
    return true
  end
  local owner, key = name:match "^(.*)%.([%w_]+)$"
  for _, field in ipairs(owner and all_fields(by_name[owner] or by_name[class_variable(owner)]) or {}) do
    if field.name:gsub("%?$", "") == key then
      print_field(field, 0)
      return true
    end
  end
  return false
end

--- Describes a module, a function, an object, or any of those by its name.
---@param ... any
return function(...)
  local value = ...
  if select("#", ...) == 0 then
    return print(INTRODUCTION)
  elseif not next(by_name) then
    read_sources()
  end
  local entry = library_entry(value)
  local name = type(value) == "string" and value or name_of(value)
  if entry and not name then
    print_entry(entry)
  elseif not (name and print_named(name)) then
    print(("There is no help on %s; help() lists the modules."):format(name or ("this " .. type(value))))
  end
end
