#include "script/state.h"

const Host *host_of(lua_State *L)
{
    return stage_of(L)->host;
}

void push_script_table(lua_State *L, ScriptTable table)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &script_of(L)->tables[table]);
}

void set_script_table(lua_State *L, ScriptTable table)
{
    lua_rawsetp(L, LUA_REGISTRYINDEX, &script_of(L)->tables[table]);
}

/* Scripts are chunks named "@PATH"; the built-in library's are named "=anim/NAME.lua". */
bool find_script_frame(lua_State *L, lua_Debug *frame, bool or_any_chunk)
{
    for (int level = 0; lua_getstack(L, level, frame); level++) {
        lua_getinfo(L, or_any_chunk ? "Sl" : "S", frame); /* finding the line is slow */
        if (frame->source[0] == '@' ||
            (or_any_chunk && frame->currentline > 0 && !text_starts_with(frame->source, "=anim/")))
            return true;
    }
    return false;
}

const char *calling_file(lua_State *L)
{
    lua_Debug frame;
    return find_script_frame(L, &frame, false) ? frame.source + 1 : NULL;
}

const char *pop_script_file(lua_State *L)
{
    push_script_table(L, TABLE_FILES);
    lua_insert(L, -2);
    const bool known = lua_istable(L, -2) && lua_rawget(L, -2) == LUA_TSTRING; /* the state may be half made */
    const char *file = known ? lua_tostring(L, -1) : "";
    lua_pop(L, 2);
    return file;
}

const char *running_script_file(lua_State *L)
{
    push_script_table(L, TABLE_SCRIPT);
    return pop_script_file(L);
}
