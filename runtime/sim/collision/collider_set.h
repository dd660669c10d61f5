/* The colliders of one step. */
#pragma once

#include "sim/collision/broad_phase.h"
#include "sim/collision/collider.h"

/* A zeroed set is empty. Where colliders disagree about a point, the later one has the last word. */
typedef struct ColliderSet {
    Collider *items;
    int count, capacity;
    int mesh_count; /* of those that are SHAPE_MESH */
    double seconds; /* the length of the step */
    BroadPhase broad_phase;
    bool is_indexed;
} ColliderSet;

/* Empties the set for another step, and keeps its room. */
void collider_set_begin(ColliderSet *set, double seconds);
bool collider_set_add(ColliderSet *set, Collider collider, Error *error);
/* The same in two parts, for shapes other than meshes: room for `count` more, and then each of them, on any thread. */
bool collider_set_extend(ColliderSet *set, int count, Error *error);
void collider_set_put(ColliderSet *set, int index, const Collider *given);
bool collider_set_add_floor(ColliderSet *set, double height, double friction, Error *error);
/* Brings its broad phase up to date, after the last is added. */
bool collider_set_index(ColliderSet *set, Error *error);
void collider_set_free(ColliderSet *set);
