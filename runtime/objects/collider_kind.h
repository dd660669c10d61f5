/* Colliders as objects on the stage. */
#pragma once

#include "objects/skeleton_kind.h"
#include "sim/collision/collider.h"

extern const Kind collider_kind;

/* Its `position` and `rotation`. */
ColliderPose collider_object_pose(Object *object);

/* Sets its fields, so that it jumps there and pushes nothing on the way. `rotation` may be NULL, to keep it. */
void collider_object_teleport(Object *object, Vec3 position, const Quat *rotation);
