/* Skeletons as objects on the stage. */
#pragma once

#include "anim/skeleton.h"
#include "engine/stage.h"

extern const Kind skeleton_kind;

/* The pose that clips and scripts make, placed under whatever it is attached to. */
Skeleton *skeleton_object_posed(Object *object);

/* The pose that is baked, drawn and followed: the one above, with its spring bones where it has any. */
Skeleton *skeleton_object_final(Object *object);

/* A bone of a skeleton on the stage. Plain data. */
typedef struct BoneHandle {
    Handle skeleton;
    int bone;
} BoneHandle;

/* A bone of this skeleton, by its name or by its index from 1. */
bool skeleton_object_bone(Object *object, const Value *value, int *bone, Error *error);

/* A skeleton, given as itself or by its name. */
Object *skeleton_object_from(Stage *stage, const Value *value, Error *error);

/* "SKELETON:BONE". Either name may hold colons. */
bool bone_handle_parse(Stage *stage, const char *text, BoneHandle *handle, Error *error);

/* The final position and rotation of the bone, which is what follows it. False once the skeleton has been freed. */
bool bone_handle_locate(Stage *stage, BoneHandle handle, Vec3 *position, Quat *rotation);
