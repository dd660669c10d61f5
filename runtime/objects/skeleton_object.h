/* A skeleton on the stage: its two poses, and where it stands. Only objects/ uses its members. */
#pragma once

#include "anim/skeleton.h"
#include "engine/stage.h"
#include "objects/patterns.h"
#include "objects/pose_history.h"
#include "sim/collision/capsule_fit.h"
#include "sim/collision/skin_collider.h"

/* A bone of a skeleton on the stage; in a Mounting, it may be a rigid body and NO_BONE. Plain data. */
typedef struct BoneHandle {
    Handle skeleton;
    int bone;
} BoneHandle;

/* Plain data. */
typedef struct Mounting {
    BoneHandle parent;
    Vec3 position;
    Quat rotation;
} Mounting;

/* See capsules.h. A zeroed one has none yet. */
typedef struct Capsules {
    CapsuleFit *fit;    /* made or shared on first use, and again once the rig has changed */
    ColliderPose *last; /* by bone, as the last step left its capsule; zeroed where none did */
    int bone_capacity;
} Capsules;

/* See skin.h. */
typedef struct SkinState {
    SkinCollider collider;
    const Skeleton *pose; /* that it was last moved to, at that revision; or NULL */
    uint64_t revision;
    bool is_requested;
} SkinState;

typedef enum CollideMode { COLLIDE_NOT, COLLIDE_CAPSULES, COLLIDE_SKIN } CollideMode;

typedef struct SkeletonObject {
    Object object;
    Skeleton *posed;
    bool attached; /* as `mounting` says */
    bool loaded;   /* its placement is a baked one, whatever it is attached to */
    CollideMode collide;
    Color tint;
    int *removed_parts; /* their ids, in order; see skeleton_parts.h */
    int removed_count;

    Skeleton *final;         /* or NULL */
    uint64_t final_revision; /* that of `posed` which it was copied from; 0 once it is dropped */

    Clip **clips;
    int clip_count, clip_capacity;
    Clip *play; /* or NULL */
    char *file; /* or NULL */
    Mounting mounting;
    Patterns collide_except;
    Capsules capsules;
    SkinState skin;
    Handle *movers; /* by bone: the object that moves it in the final pose, such as spring bones; it may be freed */
    int mover_capacity;
    int follower_count; /* skeletons that are attached to it */
    Handle ragdoll;     /* it may be freed */
    PoseHistory history;
} SkeletonObject;

static inline SkeletonObject *as_skeleton_object(Object *object)
{
    return (SkeletonObject *)object;
}

static inline bool skeleton_object_has_final(const SkeletonObject *self)
{
    return self->final_revision != 0 && self->final_revision == skeleton_revision(self->posed);
}

/* The pose that clips and scripts make, placed under whatever it is attached to. */
Skeleton *skeleton_object_posed(Object *object);

/* The pose that is baked, drawn and followed: the one above, with its ragdoll and spring bones where it has any. */
Skeleton *skeleton_object_final(Object *object);

/* Starts a final pose as a copy of the posed one, for the caller to change, or returns the one that holds. It holds
 * until the posed one changes or the next step begins. */
Skeleton *skeleton_object_begin_final(Object *object, Error *error);

/* The final position and rotation of the bone, which is what follows it. False once the skeleton has been freed. */
bool bone_handle_locate(Stage *stage, BoneHandle handle, Vec3 *position, Quat *rotation);

enum { LIMIT_ATTACHMENT_DEPTH = 256 }; /* skeletons that hang one from another */

/* From now on its position and rotation are those of the bone, then the offset. Refuses a cycle. */
bool skeleton_object_attach(Object *object, BoneHandle bone, Vec3 position, Quat rotation, Error *error);
/* Places it, and carries along all that follows it, so that nothing feels the move. `rotation` may be NULL, to keep
 * it. Refuses a skeleton that is itself attached. */
bool skeleton_object_teleport(Object *object, Vec3 position, const Quat *rotation, Error *error);
/* It stays where it is. */
void skeleton_object_detach(Object *object);
/* The skeleton or rigid body that it is attached to, or NULL. The second gives only a skeleton. */
Object *skeleton_object_holder(const Object *object);
Object *skeleton_object_parent(const Object *object);
/* Fails where it has a holder, which then decides `field`: "position" or "rotation". */
bool skeleton_object_check_unattached(const Object *object, const char *field, Error *error);

/* Ends every attachment to it and its own, before it is destroyed. */
void skeleton_object_let_go(SkeletonObject *self);

/* The functions of its Kind that deal with frames; see skeleton_frames.c. */
bool skeleton_object_capture(Object *object, Frame *frame, Error *error);
bool skeleton_object_load(Object *object, const Frame *frame, const FrameObject *baked, Error *error);
bool skeleton_object_create_baked(Object *object, const FrameObject *baked, Error *error);
