/* Inverse kinematics. The solvers change local rotations and nothing else. They work in double precision in the space
 * of the first bone's parent, where whatever is above (a turn, any scale, a mirror) has been taken out. Targets, poles
 * and directions are in world space. Under a scale of 0 nothing can be solved, and the pose stays as it is. */
#pragma once

#include "anim/skeleton.h"
#include "core/arena.h"

/* A tip has reached its target when it is within this share of the limb's length. Rounding the pose to floats then
 * leaves it within 1e-5. */
#define IK_REACHED 4e-6

/* All points are in one space. */
typedef struct IkTwoBone {
    Vec3 root, target, pole;
    double upper_length, lower_length; /* not negative */
} IkTwoBone;

typedef struct IkSolution {
    Vec3 joint, tip;
    bool reached;
} IkSolution;

/* Where a two-bone limb bends so that its tip lands on the target. Too far, it points straight at the target; too
 * near, it folds flat. With the pole on the line to the target it bends toward +Z, or +Y where that line is along Z. */
IkSolution ik_two_bone(const IkTwoBone *limb);

typedef struct IkLimb {
    int upper;
    int middle, tip;        /* each below the one before; NO_BONE takes the child that the limb runs through */
    const Vec3 *tip_offset; /* in place of `tip`: metres along the axes of `middle`; or NULL */
    Vec3 target;
    const Vec3 *pole; /* NULL, or one on the line to the target, keeps the present bend */
    double weight;    /* from 0, the pose as it was, to 1 */
    double soften;    /* the share of the full length over which straightening slows down */
} IkLimb;

/* Bends `middle` as a hinge, then turns `upper` so that the hinge faces the pole and the tip lies toward the target.
 * `reached` is for a weight of 1. Fails, changing nothing, where the bones are not a limb. */
bool ik_limb(Skeleton *skeleton, const IkLimb *limb, bool *reached, Error *error);

typedef struct IkAim {
    int bone;
    Vec3 target;
    const Vec3 *axis; /* in the bone's space; NULL is the one that faces the skeleton's +Z at rest */
    const Vec3 *up;   /* the bone rolls so that its top leans this way; NULL takes the shortest turn */
    double weight;
    double limit; /* the most that the bone may turn */
} IkAim;

/* Whether the limit let it face the target. A target on the joint changes nothing. */
bool ik_aim(Skeleton *skeleton, const IkAim *aim);

typedef struct IkChain {
    int first, last; /* the joint of `last` goes to the target; the bones above it turn */
    Vec3 target;
    double weight;
    int iterations;
} IkChain;

/* Gets as near as the bones' limits and the iterations let it. The arena is for temporary use. */
bool ik_chain(Skeleton *skeleton, const IkChain *chain, Arena *arena, bool *reached, Error *error);

typedef enum JointKind { JOINT_FREE, JOINT_BALL, JOINT_HINGE } JointKind;

/* How far a bone may turn from its rest rotation. Plain data; a zeroed one is free. */
typedef struct JointLimit {
    int64_t kind;     /* a JointKind, wide enough to leave no padding */
    double cone;      /* of a ball: how far the bone may lean */
    Vec3 axis;        /* of a hinge: a unit vector in the bone's space */
    double low, high; /* the angle about the hinge, or of a ball about the bone's own length */
} JointLimit;

bool ik_set_limit(Skeleton *skeleton, int bone, JointLimit limit, Error *error);
JointLimit ik_limit(Skeleton *skeleton, int bone);

/* The allowed rotation that is nearest to `rotation`. `along` is the bone's unit direction in its own axes. */
Quat joint_limit_apply(const JointLimit *limit, Quat rest, Vec3 along, Quat rotation);
