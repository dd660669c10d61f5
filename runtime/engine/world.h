/* What takes part in one step of physics. Objects put it there from their `join_world` hooks, and the solver advances
 * it all together. It is working memory, and holds no state that a result depends on. */
#pragma once

#include "engine/object.h"
#include "sim/solver.h"

/* A collider that a script has moved by more than its own radius in the step. */
typedef struct FastCollider {
    const Object *owner;
    Collider move;
} FastCollider;

/* Puts an object's colliders into the set, from `first` on. It may run on any thread, beside those of other objects. */
typedef void (*ColliderPlacer)(Object *owner, ColliderSet *set, int first);

typedef struct DeferredColliders {
    ColliderPlacer place;
    Object *owner;
    int first;
} DeferredColliders;

struct World {
    SolverStep step;
    Solver *solver;
    ColliderSet colliders;
    SoftBody **bodies;
    const Object **owners; /* by body */
    RigidBody **rigids;
    RigidJoint **joints;
    int rigid_count, rigid_capacity, joint_count, joint_capacity;
    BoundTie *ties;
    int tie_count, tie_capacity;
    DeferredColliders *deferred;
    int deferred_count, deferred_capacity;
    FastCollider *fast_colliders;
    int body_count, body_capacity, owner_capacity, fast_count, fast_capacity;
    bool has_surfaces; /* some body has surface contact; each says so as it follows */
    bool has_warned_of_tunneling;
};

World *world_new(Error *error);

/* Empties it for a step, which lasts 0 seconds where pins and colliders are to jump to their places. */
void world_begin(World *world, const WorldSettings *settings, const Host *host, double seconds);

/* Empties it of all but the objects' colliders, once it has been solved, for the second round of that step. */
void world_begin_round(World *world);

bool world_add_body(World *world, const Object *owner, SoftBody *body, Error *error);
/* The body's `membership.owner` is an Object. Both bodies of a joint must be added too, before or after it. */
bool world_add_rigid(World *world, RigidBody *body, Error *error);
bool world_add_joint(World *world, RigidJoint *joint, Error *error);
/* Likewise the bodies of a tie. */
bool world_add_tie(World *world, BoundTie tie, Error *error);
bool world_add_collider(World *world, Collider collider, Error *error);
/* Keeps the places of `count` colliders, which are put there just before the world is solved. */
bool world_defer_colliders(World *world, Object *owner, int count, ColliderPlacer place, Error *error);
bool world_note_fast_collider(World *world, const Object *owner, Collider move, Error *error);

/* Adds the floor to a set of colliders, if there is one. */
bool world_add_floor(const WorldSettings *settings, ColliderSet *set, Error *error);

/* Fails, naming the body and the point, where a state is no longer finite. */
bool world_solve(World *world, Error *error);

void world_free(World *world);
