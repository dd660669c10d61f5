/* Ropes, cloth, blobs and jelly as objects on the stage. */
#pragma once

#include "engine/skeleton_kind.h"
#include "sim/body.h"

extern const Kind rope_kind, cloth_kind, blob_kind, jelly_kind;

/* The four, ending in NULL. */
extern const Kind *const body_kinds[];

bool object_is_body(const Object *object);

/* To read, and to change in any way but its pins and material. */
Body *body_object_body(const Object *object);

/* Each ends whatever held the point before. With no target or offset, the point is held where it is. An offset is in
 * metres along the bone's axes. */
bool body_object_pin(Object *object, int point, const Vec3 *target, Error *error);
bool body_object_attach(Object *object, int point, BoneHandle bone, const Vec3 *offset, Error *error);
void body_object_unpin(Object *object, int point);

/* Moves each body that is attached to this skeleton, or to one that hangs from it, as body_carry does. */
void bodies_carry(Stage *stage, Handle skeleton, Vec3 from, Quat turn, Vec3 to);
