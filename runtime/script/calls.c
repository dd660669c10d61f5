#include "script/calls.h"

#include "script/errors.h"

Arena *scratch(lua_State *L)
{
    return &script_of(L)->scratch;
}

void *scratch_new(lua_State *L, size_t count, size_t size)
{
    Error error;
    void *items = arena_new(scratch(L), count, size, &error);
    if (!items)
        raise_error(L, &error);
    return items;
}

void check_may_change(lua_State *L)
{
    const Phase phase = engine_of(L)->phase;
    if (script_of(L)->is_in_point_function)
        raise_message(L, "a function that gives a value for each point may only read");
    if (phase == PHASE_VIEW)
        raise_message(L, "view may only read and draw; change objects in compute");
    if (phase == PHASE_SAVE)
        raise_message(L, "get_frame_data and get_frame_state may only read; change objects in compute");
}

/* A finaliser runs when the collector chooses, which may be in the middle of another binding. */
void enter_binding(lua_State *L)
{
    if (lua_gc(L, LUA_GCISRUNNING) < 0)
        raise_message(L, "the runtime cannot be called from a __gc finaliser");
    Arena *arena = scratch(L);
    if (arena->used > 0)
        arena_reset(arena);
}

/* The upvalues are the function and the table that it is in. */
static int call_function(lua_State *L)
{
    enter_binding(L);
    if (lua_rawequal(L, 1, lua_upvalueindex(2)))
        raise_message(L, "this is a function of a module; call it with a dot, not a colon");
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

void set_functions(lua_State *L, const luaL_Reg *functions)
{
    for (; functions && functions->name; functions++) {
        lua_pushcfunction(L, functions->func);
        lua_pushvalue(L, -2);
        lua_pushcclosure(L, call_function, 2);
        lua_setfield(L, -2, functions->name);
    }
}
