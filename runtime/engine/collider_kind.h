/* Colliders as objects on the stage. */
#pragma once

#include "engine/skeleton_kind.h"
#include "sim/collider.h"

extern const Kind collider_kind;

/* The bone that carries it; a zeroed handle where none does. */
BoneHandle collider_object_bone(const Object *object);

/* Its move from where the last step left it to where it is now. False for a stand-in from a bake, which has no
 * shape. */
bool collider_object_move(Object *object, Collider *collider);
/* Its move in the last step. */
bool collider_object_last_move(const Object *object, Collider *collider);
/* Puts a move to `pose` behind it. */
void collider_object_arrive(Object *object, ColliderPose pose);

/* Sets its fields, so that it jumps there and sweeps nothing. `rotation` may be NULL, to keep it. */
void collider_object_teleport(Object *object, Vec3 position, const Quat *rotation);
/* Moves where it has been, because what carries it has jumped by `jump`. */
void collider_object_carry(Object *object, ColliderPose jump);
