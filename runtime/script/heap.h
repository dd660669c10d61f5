/* Lua's memory. Scripts make and drop vectors by the thousand, and the collector frees them in runs far longer than
 * malloc keeps at hand; so small blocks are kept here for the next of their size. */
#pragma once

#include <lua.h>

/* A new state, or NULL. */
lua_State *heap_new_state(void);
void heap_close_state(lua_State *L);
