/* What bindings are made of. A binding checks its arguments, calls one C function and pushes the results.
 *
 * A Lua error jumps over C frames, so a binding never holds heap memory of its own across a call that may raise one:
 * it takes temporary memory from `scratch`, and puts a counted reference into a box before making it. */
#pragma once

#include "engine/engine.h"

#include <lauxlib.h>
#include <lua.h>

/* The userdata that are not objects. */
typedef enum BoxType {
    BOX_VEC3,
    BOX_QUAT,
    BOX_MAT4,
    BOX_MESH,
    BOX_CLIP,
    BOX_TRACK,
    BOX_BAKE,
    BOX_TYPE_COUNT,
} BoxType;

Engine *engine_of(lua_State *L);
Stage *stage_of(lua_State *L);
const Host *host_of(lua_State *L);

/* Memory that lasts until the next binding is entered. */
Arena *scratch(lua_State *L);
void *scratch_new(lua_State *L, size_t count, size_t size);
#define SCRATCH(L, type, count) ((type *)scratch_new(L, (size_t)(count), sizeof(type)))

/* Errors. Each starts with the file and line of the nearest script. */
_Noreturn void raise_error(lua_State *L, const Error *error);
_Noreturn void raise_message(lua_State *L, const char *format, ...) PRINTF_LIKE(2);
/* "pin: argument 2 MESSAGE", for the messages of convert.h. */
_Noreturn void raise_argument(lua_State *L, int index, const Error *error);
/* "pin: argument 2 must be a EXPECTED, not a number" */
_Noreturn void raise_wrong_type(lua_State *L, int index, const char *expected);

/* Raises unless objects may be changed now, which they may not in `view`. */
void check_may_change(lua_State *L);

/* Arguments. NaN, infinity and sizes past LIMIT_MAGNITUDE are refused. */
double check_number(lua_State *L, int index);
double optional_number(lua_State *L, int index, double absent);
int64_t check_long(lua_State *L, int index);
int check_integer(lua_State *L, int index, int minimum, int maximum);
/* An index from 1 to `count`, returned from 0. `what` is "point", "vertex", ... */
int check_index(lua_State *L, int index, int count, const char *what);
const char *check_text(lua_State *L, int index); /* a string with no zero in it */
const char *check_path(lua_State *L, int index); /* made relative to the calling script, in scratch */
Vec3 check_vec3(lua_State *L, int index);
Vec3 check_scale(lua_State *L, int index);
Quat check_quat(lua_State *L, int index); /* normalised */
Mat4 check_mat4(lua_State *L, int index);
Trs check_trs(lua_State *L, int index); /* {t, r, s} */

/* Any plain data, with objects, meshes and clips as references. It lives in scratch, and borrows Lua's strings. */
Value check_value(lua_State *L, int index);

/* For reading values that the calling script gave. `subject` is "rope.new", "ik.limb", ... */
OptionContext option_context(lua_State *L, const char *subject);

/* Fills a definition from a table of options, or from none. */
void check_options(lua_State *L, int index, const OptionTable *table, const char *subject, void *definition);

void push_vec3(lua_State *L, Vec3 vec3);
void push_quat(lua_State *L, Quat quat);
void push_mat4(lua_State *L, const Mat4 *mat4);
void push_trs(lua_State *L, Trs trs);                            /* three values */
void push_points(lua_State *L, const Float3 *points, int count); /* a list of vec3 */
void push_value(lua_State *L, const Value *value);

/* Sets functions in the table on top of the stack. Each runs with a fresh scratch, and never inside a finaliser. */
void set_functions(lua_State *L, const luaL_Reg *functions);

/* Makes the table on top of the stack raise "NAME has no field ...; did you mean ...?" for one that it lacks. */
void make_strict(lua_State *L, const char *name);

/* A type of box. Lists end in an empty entry, and any may be NULL. */
typedef struct BoxClass {
    BoxType type;
    const char *name;
    const luaL_Reg *const *methods;    /* lists of them, ending in NULL, so that several files may add some */
    const luaL_Reg *getters;           /* fields: called with (box) */
    const luaL_Reg *setters;           /* called with (box, value) */
    const luaL_Reg *metamethods;       /* __tostring, __len, __eq, ... */
    void (*destroy)(void *box);        /* when it is collected; it may still be zeroed */
    bool is_value;                     /* it never changes, and its fields cost nothing to read */
    bool (*index_other)(lua_State *L); /* for a key at 2 that is no field: pushes its value, or gives false */
    /* For a box that options may hold: what it stands for, and how to push one. */
    ReferenceType reference_type;
    void *(*reference)(lua_State *L, void *box);
    void (*push_reference)(lua_State *L, void *reference);
} BoxClass;

void define_box(lua_State *L, const BoxClass *class);
void *push_box(lua_State *L, BoxType type, size_t size); /* zeroed */
void *test_box(lua_State *L, int index, BoxType type);   /* NULL for anything else */
void *check_box(lua_State *L, int index, BoxType type);

/* Objects on the stage. Their options are fields, and they have `free`, without more being said. */
typedef enum Access {
    READS,
    CHANGES, /* refused in `view`, and on an object that is read-only */
    REPORTS, /* reads `refused`, so it is not counted there while it runs */
} Access;

typedef struct Method {
    const char *name;
    int (*call)(lua_State *L, Object *self); /* `self` is live and of the class; arguments start at 2 */
    Access access;
} Method;

typedef struct ObjectClass {
    const char *name;             /* "skeleton", "body" */
    const Kind *const *kinds;     /* ending in NULL */
    const Method *const *methods; /* lists of them, ending in NULL, so that several files may add some */
    const Method *getters;        /* fields besides the options, or in place of them; or NULL */
    int (*length)(Object *self);  /* or NULL */
    const char *unit;             /* what the length counts, for printing: "bones" */
    /* For an object that options take as something else, as a named mesh is a mesh; or NULL. */
    Value (*reference)(lua_State *L, Object *self);
} ObjectClass;

void define_objects(lua_State *L, const ObjectClass *class);

/* One Lua value stands for an object, however it is reached. NULL pushes nil. */
void push_object(lua_State *L, const Object *object);
/* Of that kind, or of any where it is NULL. The first gives NULL for anything else; both raise for a freed one. */
Object *test_object(lua_State *L, int index, const Kind *kind);
Object *check_object(lua_State *L, int index, const Kind *kind);
/* The same, with the checks of CHANGES. */
Object *check_object_to_change(lua_State *L, int index, const Kind *kind);

/* A constructor: makes an object from the table of options at `index`, and pushes it. */
Object *push_new_object(lua_State *L, int index, const Kind *kind, const char *subject);
/* The same, from fields that the binding has put together. */
Object *push_new_object_from(lua_State *L, const Value *fields, const Kind *kind, const char *subject);
