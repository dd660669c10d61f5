#include "script/userdata.h"

#include "script/calls.h"
#include "script/errors.h"
#include "script/fields.h"

#include <string.h>

/* The upvalues of __index and __newindex. */
enum { CLASS = 1, METHODS, GETTERS, SETTERS };

void *test_userdata(lua_State *L, int index, UserdataType type)
{
    return userdata_with_metatable(L, index, script_of(L)->userdata_metatables[type]);
}

void *check_userdata(lua_State *L, int index, UserdataType type)
{
    void *userdata = test_userdata(L, index, type);
    if (!userdata)
        raise_wrong_type(L, index, script_of(L)->userdata_classes[type]->name);
    return userdata;
}

void *push_unset_userdata(lua_State *L, UserdataType type, size_t size)
{
    void *userdata = lua_newuserdatauv(L, size, 0);
    lua_rawgeti(L, LUA_REGISTRYINDEX, script_of(L)->userdata_references[type]);
    lua_setmetatable(L, -2);
    return userdata;
}

void *push_userdata(lua_State *L, UserdataType type, size_t size)
{
    return memset(push_unset_userdata(L, type, size), 0, size);
}

bool userdata_to_value(lua_State *L, int index, Value *value)
{
    const Script *script = script_of(L);
    const void *metatable = metatable_address(L, index);
    void *userdata = lua_touserdata(L, index);
    for (int type = 0; metatable && type < USERDATA_TYPE_COUNT; type++) {
        const UserdataClass *class = script->userdata_classes[type];
        if (metatable != script->userdata_metatables[type])
            continue;
        if (type == USERDATA_VEC3)
            *value = value_vec3(*(Vec3 *)userdata);
        else if (type == USERDATA_QUAT)
            *value = value_quat(*(Quat *)userdata);
        else if (type == USERDATA_MAT4)
            *value = (Value){.type = VALUE_MAT4, .mat4 = userdata};
        else if (class->reference)
            *value = value_reference(class->reference_type, class->reference(L, userdata));
        else
            return false;
        return true;
    }
    return false;
}

void push_userdata_reference(lua_State *L, const Value *value)
{
    for (int type = 0; type < USERDATA_TYPE_COUNT; type++) {
        const UserdataClass *class = script_of(L)->userdata_classes[type];
        if (class && class->push_reference && class->reference_type == value->reference_type) {
            class->push_reference(L, value->reference);
            return;
        }
    }
    lua_pushnil(L);
}

static const UserdataClass *own_class(lua_State *L)
{
    return lua_touserdata(L, lua_upvalueindex(CLASS));
}

/* The function under the key at 2 in one of the upvalues, or NULL. */
static lua_CFunction find_function(lua_State *L, int upvalue)
{
    lua_pushvalue(L, 2);
    lua_rawget(L, lua_upvalueindex(upvalue));
    const lua_CFunction function = lua_tocfunction(L, -1);
    lua_pop(L, 1);
    return function;
}

static _Noreturn void raise_unknown(lua_State *L)
{
    const int tables[] = {lua_upvalueindex(GETTERS), lua_upvalueindex(METHODS), 0};
    raise_no_field(L, lua_pushfstring(L, "a %s", own_class(L)->name), 2, tables, NULL);
}

static int index_userdata(lua_State *L)
{
    lua_pushvalue(L, 2);
    if (lua_rawget(L, lua_upvalueindex(METHODS)) != LUA_TNIL)
        return 1;
    const lua_CFunction getter = find_function(L, GETTERS);
    if (!getter && own_class(L)->index_other && own_class(L)->index_other(L))
        return 1;
    if (!getter)
        raise_unknown(L);
    if (!own_class(L)->is_value)
        enter_binding(L);
    lua_settop(L, 1);
    return getter(L);
}

static int set_userdata_field(lua_State *L)
{
    if (own_class(L)->is_value)
        raise_message(L, "a %s cannot be changed; make a new one", own_class(L)->name);
    const lua_CFunction setter = find_function(L, SETTERS);
    if (!setter && (find_function(L, GETTERS) || find_function(L, METHODS)))
        raise_message(L, "the %s of a %s cannot be set", lua_tostring(L, 2), own_class(L)->name);
    if (!setter)
        raise_unknown(L);
    enter_binding(L);
    lua_remove(L, 2);
    return setter(L);
}

static int userdata_members(lua_State *L)
{
    return push_members(L, (int[]){lua_upvalueindex(METHODS), lua_upvalueindex(GETTERS), 0}, NULL);
}

/* Another finaliser may still hold the userdata, so it loses its type too. */
static int collect_userdata(lua_State *L)
{
    void *userdata = test_userdata(L, 1, own_class(L)->type);
    if (userdata) {
        own_class(L)->destroy(userdata);
        lua_pushnil(L);
        lua_setmetatable(L, 1);
    }
    return 0;
}

static void push_accessors(lua_State *L, const luaL_Reg *accessors)
{
    lua_newtable(L);
    if (accessors)
        luaL_setfuncs(L, accessors, 0);
}

void define_userdata(lua_State *L, const UserdataClass *class)
{
    static const luaL_Reg indexing[] = {
        {"__index", index_userdata}, {"__newindex", set_userdata_field}, {"__members", userdata_members}, {NULL, NULL}};
    Script *script = script_of(L);
    push_class_metatable(L, class->name);
    lua_pushlightuserdata(L, (void *)class);
    lua_newtable(L);
    for (const luaL_Reg *const *list = class->methods; list && *list; list++)
        set_functions(L, *list);
    push_accessors(L, class->getters);
    push_accessors(L, class->setters);
    luaL_setfuncs(L, indexing, SETTERS);
    set_functions(L, class->metamethods);
    if (class->destroy) {
        lua_pushlightuserdata(L, (void *)class);
        lua_pushcclosure(L, collect_userdata, 1);
        lua_setfield(L, -2, "__gc");
    }
    script->userdata_classes[class->type] = class;
    script->userdata_metatables[class->type] = lua_topointer(L, -1);
    script->userdata_references[class->type] = luaL_ref(L, LUA_REGISTRYINDEX);
}
