/* Capsules that stand in for a character's surface: one for each bone, around the vertices that follow it most. */
#pragma once

#include "anim/skeleton.h"
#include "sim/collision/collider.h"

typedef struct BoneCapsule {
    int bone;
    Vec3 center, axis; /* along the bone's axes, in the rig's units at rest */
    double radius, half_length;
    Vec3 rest_scale; /* the length of each of those axes at rest */
    Quat tilt;       /* from Y to `axis` */
} BoneCapsule;

/* A function of the rig alone. Shared by counted references, and never changed. */
typedef struct CapsuleFit {
    int references;
    Rig *rig; /* held, so that a skeleton which changes its rig gets another */
    BoneCapsule *capsules;
    int count;
} CapsuleFit;

CapsuleFit *capsule_fit_new(Rig *rig, Error *error);
CapsuleFit *capsule_fit_retain(CapsuleFit *fit);
void capsule_fit_release(CapsuleFit *fit);

/* The capsule on a posed skeleton, in world space. It grows with the bone's scale. */
ColliderPose bone_capsule_place(const BoneCapsule *capsule, Skeleton *skeleton, Shape *shape);
