/* Entering a binding, and leaving it with an error. */
#include "script/script.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Engine *engine_of(lua_State *L)
{
    return script_of(L)->engine;
}

Stage *stage_of(lua_State *L)
{
    return &engine_of(L)->stage;
}

const Host *host_of(lua_State *L)
{
    return stage_of(L)->host;
}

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

void push_script_table(lua_State *L, ScriptTable table)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &script_of(L)->tables[table]);
}

void set_script_table(lua_State *L, ScriptTable table)
{
    lua_rawsetp(L, LUA_REGISTRYINDEX, &script_of(L)->tables[table]);
}

/* Scripts are chunks named "@PATH"; the built-in library's are named "=anim/NAME.lua". */
static bool find_script(lua_State *L, lua_Debug *frame, bool or_any_chunk)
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
    return find_script(L, &frame, false) ? frame.source + 1 : NULL;
}

const char *push_placed(lua_State *L, const char *message)
{
    lua_Debug frame;
    luaL_checkstack(L, 1, NULL);
    /* One with a traceback comes from a script further in, and has its place. */
    if (strstr(message, TRACEBACK_START) || !find_script(L, &frame, true))
        return lua_pushstring(L, message);
    return lua_pushfstring(L, "%s:%d: %s", frame.source[0] == '@' ? frame.source + 1 : frame.short_src,
                           frame.currentline, message);
}

void raise_message(lua_State *L, const char *format, ...)
{
    char message[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    push_placed(L, message);
    lua_error(L);
    __builtin_unreachable();
}

void raise_error(lua_State *L, const Error *error)
{
    raise_message(L, "%s", error->message);
}

void raise_argument(lua_State *L, int index, const Error *error)
{
    lua_Debug frame;
    const bool named = lua_getstack(L, 0, &frame) && lua_getinfo(L, "n", &frame) && frame.name;
    if (named && strcmp(frame.namewhat, "metamethod") == 0)
        raise_message(L, "the %s %s", text_ends_with(frame.name, "index") ? "value" : "operand", error->message);
    const char *name = named ? frame.name : "", *colon = named ? ": " : "";
    index = lua_absindex(L, index) - (named && strcmp(frame.namewhat, "method") == 0);
    if (index == 0)
        raise_message(L, "%s%sthe object %s", name, colon, error->message);
    raise_message(L, "%s%sargument %d %s", name, colon, index, error->message);
}

void raise_wrong_type(lua_State *L, int index, const char *expected)
{
    Error error;
    error_format(&error, "must be a %s, not %s%s", expected, lua_isnoneornil(L, index) ? "" : "a ",
                 type_name(L, index));
    raise_argument(L, index, &error);
}

void check_may_change(lua_State *L)
{
    const Phase phase = engine_of(L)->phase;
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

const char *type_name(lua_State *L, int index)
{
    if (luaL_getmetafield(L, index, "__name") == LUA_TNIL)
        return lua_isnone(L, index) ? "nil" : luaL_typename(L, index);
    const char *name = lua_tostring(L, -1); /* the metatable keeps it alive */
    const bool is_text = lua_type(L, -1) == LUA_TSTRING;
    lua_pop(L, 1);
    return is_text ? name : luaL_typename(L, index);
}

void raise_no_field(lua_State *L, const char *subject, int key, const int *tables, const OptionTable *options)
{
    if (lua_type(L, key) != LUA_TSTRING)
        raise_message(L, "%s has no field [%s]", subject, luaL_tolstring(L, key, NULL));
    Suggestion suggestion = {.wrong = lua_tostring(L, key)};
    for (; *tables; tables++)
        for (lua_pushnil(L); lua_next(L, *tables); lua_pop(L, 1))
            if (lua_type(L, -2) == LUA_TSTRING)
                suggestion_offer(&suggestion, lua_tostring(L, -2));
    options_suggest(options, &suggestion);
    Error error;
    error_format(&error, "%s has no field \"%s\"", subject, suggestion.wrong);
    suggestion_append(&suggestion, &error);
    raise_error(L, &error);
}

int push_members(lua_State *L, const int *tables, const OptionTable *options)
{
    lua_newtable(L);
    const Option *option;
    for (int i = 0; (option = options_at(options, i)); i++) {
        lua_pushboolean(L, true);
        lua_setfield(L, -2, option->name);
    }
    for (const int *table = tables; *table; table++) {
        for (lua_pushnil(L); lua_next(L, *table); lua_pop(L, 1)) {
            lua_pushvalue(L, -2);
            if (table == tables)
                lua_pushvalue(L, -2);
            else
                lua_pushboolean(L, true);
            lua_rawset(L, -5);
        }
    }
    return 1;
}

/* The closures below have the name and the table as upvalues. */

static int strict_index(lua_State *L)
{
    lua_settop(L, 2);
    lua_pushvalue(L, 2);
    if (lua_rawget(L, lua_upvalueindex(2)) == LUA_TNIL)
        raise_no_field(L, lua_tostring(L, lua_upvalueindex(1)), 2, (int[]){lua_upvalueindex(2), 0}, NULL);
    return 1;
}

static int refuse_write(lua_State *L)
{
    strict_index(L);
    raise_message(L, "%s.%s cannot be set", lua_tostring(L, lua_upvalueindex(1)), luaL_tolstring(L, 2, NULL));
}

static int next_entry(lua_State *L)
{
    lua_settop(L, 2);
    return lua_next(L, lua_upvalueindex(1)) ? 2 : 0;
}

static int list_entries(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_pushcclosure(L, next_entry, 1);
    return 1;
}

/* Gives the table on top of the stack those metamethods over the table at `contents`. */
static void guard(lua_State *L, int contents, const char *name, const luaL_Reg *metamethods)
{
    contents = lua_absindex(L, contents);
    if (!lua_getmetatable(L, -1))
        lua_newtable(L);
    lua_pushstring(L, name);
    lua_pushvalue(L, contents);
    luaL_setfuncs(L, metamethods, 2);
    lua_setmetatable(L, -2);
}

void make_strict(lua_State *L, const char *name)
{
    static const luaL_Reg metamethods[] = {{"__index", strict_index}, {"__newindex", refuse_write}, {NULL, NULL}};
    guard(L, -1, name, metamethods);
}

void make_read_only(lua_State *L, const char *name)
{
    static const luaL_Reg metamethods[] = {
        {"__index", strict_index}, {"__newindex", refuse_write}, {"__pairs", list_entries}, {NULL, NULL}};
    lua_newtable(L);
    guard(L, -2, name, metamethods);
    lua_remove(L, -2);
}
