#include "session/prompt.h"

#include "core/embedded.h"
#include "script/animations.h"
#include "script/errors.h"

#include <string.h>

static void run_embedded(lua_State *L, const char *name, int argument)
{
    const EmbeddedFile *file = embedded_find(lua_pushfstring(L, "runtime/session/embed/%s.lua", name));
    if (luaL_loadbufferx(L, file->text, file->size, lua_pushfstring(L, "=anim/%s.lua", name), "t") != LUA_OK)
        lua_error(L);
    lua_pushvalue(L, argument);
    lua_call(L, 1, 1);
}

static int list_scripts(lua_State *L)
{
    push_script_table(L, TABLE_FILES);
    return 1;
}

static int register_globals(lua_State *L)
{
    add_globals(L, 1);
    return 0;
}

static void push_library_sources(lua_State *L)
{
    lua_newtable(L);
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (text_starts_with(file->path, "lua/")) {
            lua_pushlstring(L, file->text, file->size);
            lua_setfield(L, -2, file->path + strlen("lua/"));
        }
    }
}

static void push_class_metatables(lua_State *L)
{
    Script *script = script_of(L);
    lua_newtable(L);
    for (int i = 0; i < USERDATA_TYPE_COUNT + script->object_class_count; i++) {
        if (i < USERDATA_TYPE_COUNT)
            lua_rawgeti(L, LUA_REGISTRYINDEX, script->userdata_references[i]);
        else
            lua_rawgetp(L, LUA_REGISTRYINDEX, &script->object_metatables[i - USERDATA_TYPE_COUNT]);
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
}

static int open_prompt(lua_State *L)
{
    static const luaL_Reg functions[] = {{"scripts", list_scripts}, {"register", register_globals}, {NULL, NULL}};
    static const char *const chunks[] = {"pretty", "help", "prompt"};
    luaL_newlib(L, functions);
    const int support = lua_gettop(L);
    push_library_sources(L);
    lua_setfield(L, support, "sources");
    push_script_table(L, TABLE_LOCALS);
    lua_setfield(L, support, "locals");
    push_class_metatables(L);
    lua_setfield(L, support, "classes");
    for (size_t i = 0; i < sizeof chunks / sizeof *chunks; i++) {
        run_embedded(L, chunks[i], support);
        lua_setfield(L, support, chunks[i]);
    }
    lua_getfield(L, support, "prompt");
    set_script_table(L, TABLE_PROMPT);
    return 0;
}

static int open_locals(lua_State *L)
{
    run_embedded(L, "locals", 1);
    set_script_table(L, TABLE_LOCALS);
    return 0;
}

bool prompt_keep_locals(Session *session, Error *error)
{
    return script_protect(&session->script, open_locals, NULL, error);
}

bool prompt_open(Session *session, Error *error)
{
    return script_protect(&session->script, open_prompt, NULL, error);
}

typedef struct Typed {
    const char *text;
    bool last, unfinished;
    Buffer *addition, *choices;
} Typed;

static void push_prompt_field(lua_State *L, const char *name)
{
    push_script_table(L, TABLE_PROMPT);
    lua_getfield(L, -1, name);
    lua_remove(L, -2);
}

/* The chunk is called from here, so that a traceback shows nothing of the REPL's own. */
static int run_typed(lua_State *L)
{
    Typed *typed = lua_touserdata(L, 1);
    push_prompt_field(L, "globals");
    set_script_table(L, TABLE_SCRIPT);
    push_prompt_field(L, "show");
    push_prompt_field(L, "compile");
    lua_pushstring(L, typed->text);
    lua_call(L, 1, 2);
    if (lua_isnil(L, -2)) {
        typed->unfinished = !typed->last && text_ends_with(lua_tostring(L, -1), "<eof>");
        return typed->unfinished ? 0 : lua_error(L);
    }
    lua_pop(L, 1);
    lua_call(L, 0, LUA_MULTRET);
    lua_call(L, lua_gettop(L) - 2, 0);
    return 0;
}

/* A traceback is left out where it has no more than the line that was typed. */
static void trim_traceback(Error *error)
{
    char *traceback = strstr(error->message, TRACEBACK_START);
    if (traceback && !strstr(traceback, ".lua:") && !strstr(traceback, "in function <"))
        *traceback = '\0';
}

PromptOutcome prompt_run(Session *session, const char *text, bool last, Error *error)
{
    Typed typed = {.text = text, .last = last};
    session->at_prompt = true;
    const bool ran = script_protect(&session->script, run_typed, &typed, error);
    session->at_prompt = false;
    if (!ran)
        trim_traceback(error);
    return !ran ? PROMPT_FAILED : typed.unfinished ? PROMPT_UNFINISHED : PROMPT_DONE;
}

static int complete_typed(lua_State *L)
{
    const Typed *typed = lua_touserdata(L, 1);
    push_prompt_field(L, "complete");
    lua_pushstring(L, typed->text);
    lua_call(L, 1, 2);
    buffer_print(typed->addition, "%s", luaL_checkstring(L, -2));
    buffer_print(typed->choices, "%s", luaL_checkstring(L, -1));
    return 0;
}

void prompt_complete(Session *session, const char *text, Buffer *addition, Buffer *choices)
{
    Error ignored; /* what cannot be looked into has no completions */
    script_protect(&session->script, complete_typed, &(Typed){.text = text, .addition = addition, .choices = choices},
                   &ignored);
}
