/* Everything solid on a stage, where it is at this moment, in a broad phase: for rays, and for spring bones, which step
 * before the world does. It is brought up to date when it is asked, and only for the objects that have been touched
 * since. It holds no state that a result depends on. */
#pragma once

#include "engine/object.h"
#include "sim/collision/broad_phase.h"
#include "sim/collision/raycast.h"

/* The objects of one class. */
typedef struct ObstacleGroup {
    BroadPhase broad_phase; /* it may have empty items past `count`, for objects to come */
    struct ObstacleItem *items;
    int count, capacity;
    int first_touched; /* an item, which leads to the next; or -1 */
    bool all_touched;
} ObstacleGroup;

/* A zeroed one is empty. */
typedef struct Obstacles {
    ObstacleGroup groups[OBSTACLE_CLASS_COUNT];
    struct Watcher *watchers; /* which items move with which object; see Object.first_watcher */
    int watcher_count, watcher_capacity;
    uint64_t refreshes;
    Object *first_new; /* made since the last listing; it leads to the next */
    bool is_listed;    /* the groups hold all the stage's other objects; cleared when one is freed or reordered */
    bool is_reading;   /* an object is being asked for its shapes, which does not count as a touch */
} Obstacles;

/* Fills the groups from the stage's objects. The calls below need that. */
bool obstacles_list(Obstacles *obstacles, Object *const *objects, int count, Error *error);

/* Groups that are listed take in new objects without measuring the rest again. */
void obstacles_note_new(Obstacles *obstacles, Object *object);
bool obstacles_list_new(Obstacles *obstacles, Error *error);

/* The object, and whatever follows it, may move. */
void obstacles_touch(Obstacles *obstacles, Object *object);
void obstacles_touch_all(Obstacles *obstacles);

typedef struct StageHit {
    double distance;
    Vec3 normal;
    Object *object; /* NULL for the floor */
} StageHit;

/* Shortens the ray to the nearest hit in the classes up to `last`, which is left in `hit`. Of equal hits, that on the
 * later object counts. */
bool obstacles_raycast(Obstacles *obstacles, ObstacleClass last, Ray ray, StageHit *hit, Error *error);

/* A zeroed one is empty. */
typedef struct ObjectList {
    Object **items;
    int count, capacity;
} ObjectList;

/* Into the order of their slots. */
void object_list_sort(ObjectList *list);

/* Lists the objects, of the classes up to `last`, that come within `bounds` in this step or did in the one before. They
 * are in the order of their slots. */
bool obstacles_find(Obstacles *obstacles, ObstacleClass last, Aabb bounds, ObjectList *found, Error *error);

void obstacles_free(Obstacles *obstacles);
