/* Userdata that Lua owns and collects: vectors, clips, meshes. The address of the metatable identifies the type. */
#pragma once

#include "script/state.h"

/* A type of userdata. Lists end in an empty entry, and any may be NULL. */
typedef struct UserdataClass {
    UserdataType type;
    const char *name;
    const luaL_Reg *const *methods;    /* lists of them, ending in NULL, so that several files may add some */
    const luaL_Reg *getters;           /* fields: called with (userdata) */
    const luaL_Reg *setters;           /* called with (userdata, value) */
    const luaL_Reg *metamethods;       /* __tostring, __len, __eq, ... */
    void (*destroy)(void *userdata);   /* when it is collected; it may still be zeroed */
    bool is_value;                     /* it never changes, and its fields cost nothing to read */
    bool (*index_other)(lua_State *L); /* for a key at 2 that is no field: pushes its value, or gives false */
    /* For a userdata that options may hold: what it stands for, and how to push one. */
    ReferenceType reference_type;
    void *(*reference)(lua_State *L, void *userdata);
    void (*push_reference)(lua_State *L, void *reference);
} UserdataClass;

void define_userdata(lua_State *L, const UserdataClass *class);
void *push_userdata(lua_State *L, UserdataType type, size_t size);       /* zeroed */
void *push_unset_userdata(lua_State *L, UserdataType type, size_t size); /* to be filled at once */
void *test_userdata(lua_State *L, int index, UserdataType type);         /* NULL for anything else */
void *check_userdata(lua_State *L, int index, UserdataType type);

/* False for a userdata that no Value can hold. */
bool userdata_to_value(lua_State *L, int index, Value *value);
void push_userdata_reference(lua_State *L, const Value *value);
