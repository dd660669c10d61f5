/* The one interface for every kind of object: naming, options, stepping, baking, saving and restoring.
 * A new kind is one file that defines a Kind, and a line in objects/kinds.c. */
#pragma once

#include "bake/frame.h"
#include "core/archive.h"
#include "core/options.h"
#include "sim/collision/collider.h"

typedef struct Stage Stage;
typedef struct World World;
typedef struct Kind Kind;

/* How Lua and other objects refer to an object. It is plain data, stays valid through a save and a restore, and finds
 * nothing once the object is freed. A zeroed one is no object. */
typedef struct Handle {
    uint32_t slot, generation;
} Handle;

static inline bool handle_equal(Handle a, Handle b)
{
    return a.slot == b.slot && a.generation == b.generation;
}

/* Where the solver moves something that others follow, a step has two rounds. In each, objects follow and join the
 * world, and it is solved. The second has the colliders of both. */
typedef enum Round {
    ROUND_ANY,   /* the second if it follows, however remotely, one that leads or is posed; otherwise the first */
    ROUND_FIRST, /* whatever it follows: it acts on rigid bodies */
    ROUND_LEADS, /* the first, and the solver moves it */
    ROUND_POSED, /* it follows in the first, whose result poses it, and joins the world in the second */
    ROUND_LAST,  /* the second where there is one, so that it meets every collider */
} Round;

/* The first member of every kind's own struct. The stage fills and saves it. */
typedef struct Object {
    const Kind *kind;
    Stage *stage;
    Handle handle;
    char *name;
    uint64_t serial;   /* the order of making */
    bool baked;        /* `bake = false` leaves it out of the bake */
    bool read_only;    /* it was made from a baked frame */
    Round round;       /* in the step under way: first, posed or last */
    int refused;       /* calls on it that raised an error, since the first frame */
    int first_watcher; /* this and the next three belong to obstacles.h */
    uint64_t touched_at;
    struct Object *next_new;
    bool is_listed;
    struct {
        int first_link;
        bool is_noted;
        uint64_t linked_at, found_at;
    } following; /* belongs to stage_followers.c */
} Object;

/* The first member of every kind's definition, read through `.base = &object_options`. */
typedef struct ObjectDefinition {
    const char *name; /* NULL takes the next of KIND1, KIND2, ... */
    bool bake;        /* a kind's defaults set it to true */
} ObjectDefinition;

extern const OptionTable object_options;

/* Evaluation order. Within a rank, objects go in the order of making. */
enum {
    RANK_SKELETON = 0, /* plus 2 for each skeleton that it hangs from; its springs are one more */
    RANK_COLLIDER = 1 << 24,
    RANK_BODY,
};

/* One step of the world. */
typedef struct Step {
    double seconds; /* 0 on the first frame, and to bring an object up to date */
} Step;

typedef void (*DependencyVisitor)(void *context, Object *dependency);

/* A rigid move that takes no time: a turn about `from`, and then that place moved to `to`. */
typedef struct Jump {
    Vec3 from, to;
    Quat turn;
} Jump;

/* As a pose that others can be put under. */
static inline ColliderPose jump_pose(const Jump *jump)
{
    return (ColliderPose){vec3_sub(jump->to, quat_rotate(jump->turn, jump->from)), jump->turn};
}

/* Rays meet the first of these, or all of them. Spring bones meet the first two, and their own skeleton. */
typedef enum ObstacleClass {
    OBSTACLE_NONE = -1,
    OBSTACLE_SCENERY,
    OBSTACLE_CARRIED,   /* by a bone */
    OBSTACLE_CHARACTER, /* a skeleton's own shape */
    OBSTACLE_CLASS_COUNT,
} ObstacleClass;

/* One solid shape of an object. */
typedef struct Obstacle {
    Collider move;         /* from where the last step left it to where it is now */
    ColliderPose before;   /* where the step before that left it */
    const Object *carrier; /* the skeleton that it is on, or NULL */
    int bone;
} Obstacle;

typedef void (*ObstacleVisitor)(void *context, const Obstacle *obstacle);

/* Functions marked optional may be NULL. */
struct Kind {
    const char *name; /* "rope": as in [rope NAME] and in default names */
    size_t size;      /* of its struct, which starts zeroed */
    const OptionTable *options;
    bool in_scenes;  /* whether [KIND NAME] makes one */
    bool made_first; /* its sections are made before those of other kinds, which may then name it from anywhere */

    /* `context` is the one that the definition was read in, for reading its OPTION_VALUE members. `destroy` follows
     * a failure here, in `archive` and in `create_baked`, so it takes a half-made object. */
    bool (*create)(Object *object, const void *definition, const OptionContext *context, Error *error);
    void (*destroy)(Object *object);

    /* Fields. `describe` writes the present values over a definition that holds the defaults. `configure` takes that
     * definition back with one writable option changed. */
    void (*describe)(Object *object, void *definition);
    bool (*configure)(Object *object, const void *definition, const Option *changed, const OptionContext *context,
                      Error *error);

    /* Optional. The live objects that it follows, and its place in the order; call stage_reorder when the rank changes.
     */
    void (*visit_dependencies)(const Object *object, DependencyVisitor visit, void *context);
    int (*rank)(const Object *object);

    /* Optional; without it, ROUND_ANY. */
    Round (*round)(const Object *object);

    /* Optional. `play` comes before the scripts compute, and `follow` after, in evaluation order: attachments,
     * springs, pins and colliders. */
    bool (*play)(Object *object, double time, Error *error);
    bool (*follow)(Object *object, const Step *step, Error *error);

    /* Optional. Once every object has followed, each adds its bodies and colliders to the world, in evaluation order.
     * The world is solved, and then each reads the result. Objects that were made from a baked frame take no part. */
    bool (*join_world)(Object *object, World *world, Error *error);
    bool (*read_result)(Object *object, World *world, Error *error);

    /* Optional. It, or something that it follows, has been teleported: it goes along, and feels no move. */
    void (*carry)(Object *object, const Jump *jump);

    /* Optional. `original` has been cloned: if the object belongs to it, it makes one like itself for the clone. */
    bool (*clone_with)(Object *object, const Object *original, Object *clone, Error *error);

    /* Optional, both or neither. Its solid shapes, for rays and spring bones. Call stage_reorder when the class
     * changes, and stage_touch when the shapes may move between steps. */
    ObstacleClass (*obstacle_class)(const Object *object);
    bool (*visit_obstacles)(Object *object, ObstacleVisitor visit, void *context, Error *error);

    /* Optional. Zeroes the statistics that count from the first frame. */
    void (*forget_counts)(Object *object);

    /* Optional. Adds itself and its channels to a frame. */
    bool (*capture)(Object *object, Frame *frame, Error *error);

    /* For --replay, where `capture` is given. `load` takes on a baked frame's values, and fails where they do not fit.
     * `create_baked` makes a stand-in for an object that the scripts did not make; `load` follows. */
    const FrameKind *frame_kind; /* what `capture` gives its FrameObject; replay finds the Kind by its label */
    bool (*load)(Object *object, const Frame *frame, const FrameObject *baked, Error *error);
    bool (*create_baked)(Object *object, const FrameObject *baked, Error *error);

    /* All that it is, such that a restored object goes on with the same bits. Other objects may not be restored yet. */
    void (*archive)(Object *object, Archive *archive);
};

/* Reading and writing an option of a live object. What is read borrows from the object and the arena. */
bool object_get(Object *object, const Option *option, Arena *arena, Value *value, Error *error);
bool object_set(Object *object, const Option *option, const Value *value, const OptionContext *context, Error *error);

/* Negative where `a` comes before `b` in evaluation order. */
static inline int object_compare(const Object *a, const Object *b)
{
    const int a_rank = a->kind->rank ? a->kind->rank(a) : 0, b_rank = b->kind->rank ? b->kind->rank(b) : 0;
    if (a_rank != b_rank)
        return a_rank < b_rank ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}
