/* A Lua state bound to an engine. What the binding layer keeps about it is here; bindings use binding.h. */
#pragma once

#include "script/binding.h"

enum { OBJECT_CLASS_LIMIT = 8 };

/* Tables in the registry, each under the address of its entry in Script.tables. */
typedef enum ScriptTable {
    TABLE_HANDLES,    /* the Lua value of each object, held weakly */
    TABLE_OBJECTS,    /* engine.objects */
    TABLE_ANIMATIONS, /* see animations.c */
    TABLE_MODULES,    /* see loader.c */
    TABLE_FILES,      /* a list of each script's globals, and its file under those */
    TABLE_SCRIPT,     /* the globals of the script that is running */
    TABLE_PROMPT,     /* see prompt.c */
    SCRIPT_TABLE_COUNT,
} ScriptTable;

typedef struct Script {
    lua_State *L;
    lua_State *volatile running; /* L, or the coroutine under way */
    Engine *engine;
    struct Session *session; /* that it belongs to */
    Arena scratch;

    const BoxClass *box_classes[BOX_TYPE_COUNT];
    const void *box_metatables[BOX_TYPE_COUNT];
    const ObjectClass *object_classes[OBJECT_CLASS_LIMIT];
    const void *object_metatables[OBJECT_CLASS_LIMIT];
    int object_class_count;
    char tables[SCRIPT_TABLE_COUNT];
    uint64_t listed_revision; /* of the stage, when engine.objects was last made right */

    void (*outer_wake)(void *context); /* of the script that this one runs inside */
    void *outer_context;
} Script;

static inline Script *script_of(lua_State *L)
{
    return *(Script **)lua_getextraspace(L);
}

/* Makes the state, with every module, and gives the engine its animations. The script must not move afterwards, and
 * is to be closed even after a failure. */
bool script_open(Script *script, Engine *engine, struct Session *session, Error *error);
void script_close(Script *script);

/* Runs `function` in protected mode, with `context` as a light userdata at index 1. A failure has a traceback. */
bool script_protect(Script *script, lua_CFunction function, void *context, Error *error);

/* The message handler of those calls. */
int add_traceback(lua_State *L);

/* Pushes the message after the file and line of the nearest script, and returns it. */
const char *push_placed(lua_State *L, const char *message);

void push_script_table(lua_State *L, ScriptTable table);
void set_script_table(lua_State *L, ScriptTable table); /* pops it */

/* What every binding starts with. */
void enter_binding(lua_State *L);

/* The file of the nearest script on the stack; NULL where there is none, as at the REPL. */
const char *calling_file(lua_State *L);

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

/* What tells the type of a userdata; NULL for anything else. */
static inline const void *metatable_address(lua_State *L, int index)
{
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index))
        return NULL;
    const void *address = lua_topointer(L, -1);
    lua_pop(L, 1);
    return address;
}

/* The Value of a box or an object; false for any other userdata. */
bool box_to_value(lua_State *L, int index, Value *value);
bool object_to_value(lua_State *L, int index, Value *value);
void push_box_reference(lua_State *L, const Value *value);

/* "vec3", "skeleton", "function", ... */
const char *type_name(lua_State *L, int index);
