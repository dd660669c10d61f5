/* Lua's standard library and LuaFileSystem, as scripts have them: repeatable, logging what is read, and with paths
 * that are relative to the script. */
#pragma once

#include "script/script.h"

void open_standard_library(lua_State *L);

/* Its parts. Each changes the libraries that are loaded. */
void make_repeatable(lua_State *L);
void track_inputs(lua_State *L);
void replace_loaders(lua_State *L);

/* Pushes engine.rng, and makes math.random draw from it. */
void open_random(lua_State *L);

/* Sets functions in the loaded library of that name. Each has the one that it replaces as its first upvalue. */
void replace_functions(lua_State *L, const char *library, const luaL_Reg *functions);

/* From one of those: runs the function that it replaced on the stack as it is, under the same name. */
int call_replaced(lua_State *L);

void note_input(lua_State *L, InputKind kind, const char *name);

/* Reads and logs a file of Lua source. Pushes its chunk, or else a message and gives false. */
bool push_file_chunk(lua_State *L, const char *path);

/* Pushes a script's own globals: a new table that starts with all the shared ones. */
void push_new_globals(lua_State *L);

/* So that `require` reads the users' modules again. */
void forget_required_files(lua_State *L);
