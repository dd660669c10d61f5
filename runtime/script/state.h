/* What is kept beside a Lua state, and finding it from that state. */
#pragma once

#include "engine/engine.h"

#include <lauxlib.h>
#include <lua.h>

/* The userdata that are not objects. */
typedef enum UserdataType {
    USERDATA_VEC3,
    USERDATA_QUAT,
    USERDATA_MAT4,
    USERDATA_MESH,
    USERDATA_CLIP,
    USERDATA_TRACK,
    USERDATA_BAKE,
    USERDATA_MATCHER,
    USERDATA_MIXER,
    USERDATA_FEET,
    USERDATA_TYPE_COUNT,
} UserdataType;

enum { OBJECT_CLASS_LIMIT = 16 };

/* Tables in the registry, each under the address of its entry in Script.tables. */
typedef enum ScriptTable {
    TABLE_HANDLES,    /* the Lua value of each object, held weakly */
    TABLE_OBJECTS,    /* engine.objects */
    TABLE_ANIMATIONS, /* see animations.c */
    TABLE_MODULES,    /* see loader.c */
    TABLE_FILES,      /* a list of each script's globals, which are also keys to their files */
    TABLE_SCRIPT,     /* the globals of the script that is running */
    TABLE_LOCALS,     /* under the REPL, session/embed/locals.lua */
    TABLE_PROMPT,     /* see session/prompt.c */
    SCRIPT_TABLE_COUNT,
} ScriptTable;

/* The bindings that a state is given. */
typedef struct ScriptModules {
    void (*open)(lua_State *L); /* sets them as globals */
    /* Pushes the private table that a module of lua/anim/ is loaded with. False for one that has none. */
    bool (*push_support)(lua_State *L, const char *module);
} ScriptModules;

typedef struct Script {
    lua_State *L;
    lua_State *volatile running; /* L, or the coroutine under way */
    Engine *engine;
    const ScriptModules *modules;
    void *owner;       /* whatever opened it, for the modules' use */
    bool forbids_exit; /* os.exit would end more than this script's own run */
    bool is_in_point_function;
    Arena scratch;

    const struct UserdataClass *userdata_classes[USERDATA_TYPE_COUNT];
    const void *userdata_metatables[USERDATA_TYPE_COUNT];
    int userdata_references[USERDATA_TYPE_COUNT]; /* the same in the registry, by number, which is the fastest key */
    const struct ObjectClass *object_classes[OBJECT_CLASS_LIMIT];
    const void *object_metatables[OBJECT_CLASS_LIMIT];
    int object_class_count;
    char tables[SCRIPT_TABLE_COUNT];
    uint64_t listed_revision; /* of the stage, when engine.objects was last brought up to date */

    void (*outer_wake)(void *context); /* of the script that this one runs inside */
    void *outer_context;
} Script;

static inline Script *script_of(lua_State *L)
{
    return *(Script **)lua_getextraspace(L);
}

static inline Engine *engine_of(lua_State *L)
{
    return script_of(L)->engine;
}

static inline Stage *stage_of(lua_State *L)
{
    return &engine_of(L)->stage;
}

const Host *host_of(lua_State *L);

void push_script_table(lua_State *L, ScriptTable table);
void set_script_table(lua_State *L, ScriptTable table); /* pops it */

/* The frame of the nearest script on the stack. With `or_any_chunk`, text given to `load` or the REPL counts too, and
 * the line is filled in. */
bool find_script_frame(lua_State *L, lua_Debug *frame, bool or_any_chunk);

/* The file of the nearest script on the stack; NULL where there is none, as at the REPL. */
const char *calling_file(lua_State *L);

/* The file of the script whose globals are current; "" where it has none. */
const char *running_script_file(lua_State *L);

/* The same for the globals on top of the stack, which it pops. TABLE_FILES keeps the text alive. */
const char *pop_script_file(lua_State *L);
