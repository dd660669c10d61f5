/* Calls from Lua into a binding: what is checked on entry, and the temporary memory of the call. */
#pragma once

#include "script/state.h"

/* What every binding starts with. */
void enter_binding(lua_State *L);

/* Memory that lasts until the next binding is entered. */
Arena *scratch(lua_State *L);
void *scratch_new(lua_State *L, size_t count, size_t size);
#define SCRATCH(L, type, count) ((type *)scratch_new(L, (size_t)(count), sizeof(type)))

/* Raises unless objects may be changed now, which they may not in `view` or while a PointFunction runs. */
void check_may_change(lua_State *L);

/* Sets functions in the table on top of the stack. Each runs with a fresh scratch, and never inside a finaliser. */
void set_functions(lua_State *L, const luaL_Reg *functions);
