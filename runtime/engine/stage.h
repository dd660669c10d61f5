/* The stage owns the objects, and the world that they move in. */
#pragma once

#include "core/host.h"
#include "core/inputs.h"
#include "engine/model_cache.h"
#include "engine/object.h"
#include "engine/obstacles.h"
#include "scene/scene_kinds.h"
#include "scene/world_options.h"

typedef struct StageSlot {
    Object *object;      /* NULL while free */
    uint32_t generation; /* of the object in it */
    uint32_t uses;
    int next_free;
} StageSlot;

/* What is counted for each kind, in the order of the stage's kinds. */
typedef struct KindTally {
    int last_number; /* of the default names */
    int refused;     /* constructors that raised an error, and calls on objects since freed */
} KindTally;

/* Which objects follow which; see stage_followers.c. A zeroed one is empty. */
typedef struct Followers {
    struct FollowerLink *links;
    int link_count, link_capacity;
    int link_budget; /* past this, most links are stale */
    Handle *noted;
    int noted_count, noted_capacity;
    uint64_t clock;
    bool is_listed;
    ObjectList found;
} Followers;

struct Stage {
    const Kind *const *kinds; /* ending in NULL; at most KIND_LIMIT */
    const Host *host;
    Inputs *inputs; /* the log of what the run reads */
    WorldSettings world;
    int frame;   /* for messages */
    double time; /* of the step under way; before the first, of the first frame */

    ModelCache models;
    World *physics; /* made in the first step */
    Obstacles obstacles;
    Followers followers;

    StageSlot *slots;
    int slot_count, slot_capacity, first_free;
    NameTable names;
    uint64_t last_serial;
    uint64_t revision; /* changes whenever an object comes or goes */
    KindTally tallies[KIND_LIMIT];
    Object **order;
    int order_count, order_capacity;
    bool order_is_stale;
};

void stage_init(Stage *stage, const Kind *const *kinds, const Host *host, Inputs *inputs);
void stage_free(Stage *stage);

/* NULL where the stage has no kind of that name. */
const Kind *stage_find_kind(const Stage *stage, const char *name);
/* Its place among the stage's kinds; for NULL, their count. */
int stage_kind_index(const Stage *stage, const Kind *kind);

/* From a definition of that kind, or from the table of fields that fills one. */
Object *stage_create(Stage *stage, const Kind *kind, const void *definition, const OptionContext *context,
                     Error *error);
Object *stage_create_from(Stage *stage, const Kind *kind, const Value *fields, const OptionContext *context,
                          Error *error);
/* A named and zeroed object for the caller to fill, as a clone does, or else to destroy. */
Object *stage_create_empty(Stage *stage, const Kind *kind, const ObjectDefinition *definition, Error *error);

/* Puts a zeroed object in a free slot under a handle that it had before. For stage_archive. */
Object *stage_install(Stage *stage, const Kind *kind, const char *name, Handle handle, Error *error);

/* Objects that followed it find that their handle gives NULL. */
void stage_destroy(Stage *stage, Object *object);
/* Destroys every object, and starts the default names again. */
void stage_clear(Stage *stage);

/* NULL where the object has been freed. */
static inline Object *stage_object(const Stage *stage, Handle handle)
{
    if (handle.slot >= (uint32_t)stage->slot_count || stage->slots[handle.slot].generation != handle.generation)
        return NULL;
    return stage->slots[handle.slot].object;
}

Object *stage_find(const Stage *stage, const char *name);
/* Of that kind, or of any where it is NULL. Fails with the nearest name. */
Object *stage_require(Stage *stage, const Kind *kind, const char *name, Error *error);

/* The live objects in evaluation order, valid until one is made, destroyed or reordered. */
Object *const *stage_order(Stage *stage, int *count);
/* After a change to the object's rank or its class of obstacle. */
void stage_reorder(const Object *object);

/* For a kind's `visit_dependencies`: visits the object, unless it has been freed. */
static inline void stage_visit(const Stage *stage, Handle handle, DependencyVisitor visit, void *context)
{
    Object *object = stage_object(stage, handle);
    if (object)
        visit(context, object);
}

/* Says that the object may be about to move, so that rays see it where it ends up. */
static inline void stage_touch(Object *object)
{
    if (object->first_watcher > 0)
        obstacles_touch(&object->stage->obstacles, object);
}

/* Ready to be asked, or NULL. */
Obstacles *stage_obstacles(Stage *stage, Error *error);

/* The nearest hit on the floor and on things where they are now; its distance is NaN where there is none. Whatever is
 * on a bone counts only with `characters`. */
bool stage_raycast(Stage *stage, Ray ray, bool characters, StageHit *hit, Error *error);

/* Whether it is the leader, or follows that however remotely. */
bool object_follows(const Object *object, const Object *leader);

/* Says that the object may come to follow another. Making it, setting a field and a method that changes it all do. */
void followers_note(Object *object);
/* The leader and all that follows it, however remotely, in the order of their slots. Valid until the next call. */
const ObjectList *followers_find(const Object *leader, Error *error);
void followers_free(Followers *followers);

/* Carries an object and all that follows it, however remotely. */
bool stage_carry(const Object *moved, const Jump *jump, Error *error);

KindTally *stage_tally(Stage *stage, const Kind *kind);
/* All the refused calls of a kind since the first frame. */
int stage_refused(Stage *stage, const Kind *kind);
void stage_forget_refusals(Stage *stage);

/* The phases of a step. */
bool stage_play(Stage *stage, double time, Error *error);
bool stage_advance(Stage *stage, double seconds, Error *error);
bool stage_capture(Stage *stage, Frame *frame, Error *error);

/* Brings one object and those that it follows up to date, with no time passing. */
bool stage_evaluate(Stage *stage, Object *object, Error *error);

/* Gives each object its values in a baked frame. One that is missing is made, read-only, and lasts while frames
 * have it. */
bool stage_load(Stage *stage, const Frame *frame, Error *error);

/* Every object, and the world's settings. Handles mean after a restore what they did at the save. A failed restore
 * leaves the stage empty. */
void stage_archive(Stage *stage, Archive *archive);
