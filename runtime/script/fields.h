/* Tables and classes with a fixed set of fields: errors for unknown ones, and listing the known ones. */
#pragma once

#include "script/state.h"

/* Makes the table on top of the stack raise "NAME has no field ...; did you mean ...?" for one that it lacks. */
void make_strict(lua_State *L, const char *name);

/* Raises "SUBJECT has no field KEY", with the nearest text key of the tables at the indexes, which end in 0, and of
 * `options`, which may be NULL. */
_Noreturn void raise_no_field(lua_State *L, const char *subject, int key, const int *tables,
                              const OptionTable *options);

/* For __members, a metamethod of our own that the REPL completes names from. Pushes a table that has the functions of
 * the first of those tables, and `true` for every other name, and returns 1. */
int push_members(lua_State *L, const int *tables, const OptionTable *options);

/* Replaces the table on top of the stack with a view of it that cannot be written, and is strict. */
void make_read_only(lua_State *L, const char *name);

/* A new metatable for a class, which getmetatable shows as its name. */
void push_class_metatable(lua_State *L, const char *name);

/* The address of its metatable, which identifies the type of a userdata; NULL for anything else. */
static inline const void *metatable_address(lua_State *L, int index)
{
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index))
        return NULL;
    const void *address = lua_topointer(L, -1);
    lua_pop(L, 1);
    return address;
}

/* The userdata at that index where this is its metatable, and otherwise NULL. */
static inline void *userdata_with_metatable(lua_State *L, int index, const void *metatable)
{
    void *userdata = lua_touserdata(L, index);
    if (!userdata || !lua_getmetatable(L, index))
        return NULL;
    const bool matches = lua_topointer(L, -1) == metatable;
    lua_pop(L, 1);
    return matches ? userdata : NULL;
}
