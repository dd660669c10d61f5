/* How far a limb's hinge bends for its tip to be at some distance from its root. */
#pragma once

#include "core/vec3.h"

/* In the plane of the bend, the upper bone runs along X from the root, and the lower one turns toward +Y. Where the
 * upper bone's scale is not uniform, the lower one's length depends on its direction: along (x, y) it is
 * 1 / |x * per_x + y * per_y|. */
typedef struct Bend {
    double upper_length;
    Vec3 per_x, per_y;
} Bend;

/* The lower bone, from the hinge to the tip. */
typedef struct LowerBone {
    double x, y;
} LowerBone;

double bend_straight_length(const Bend *bend);

/* Gets as near to the distance as it can. */
LowerBone bend_solve(const Bend *bend, double distance);
