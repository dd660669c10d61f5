/* Colliders as the contact kernel takes them: in floats, about a body's origin, one to a lane. */
#pragma once

#include "core/lanes.h"
#include "sim/collision/collider.h"

typedef struct ColliderBlock {
    /* For the step. A spare lane has a radius of minus infinity, and so meets nothing. */
    Lanes from[3], travel[3];
    Lanes rotation_from[4], rotation_to[4];
    Lanes half_size[3];
    Lanes radius; /* with that of the body's points */
    Lanes depth;  /* the most that a point can be inside */
    Lanes speed;  /* the most of any point of the shape; infinite where it has no bounds */
    Lanes velocity[3], spin[3];
    Lanes turning; /* the length of `spin` */
    Lanes friction;
    const Collider *colliders[LANE_COUNT];

    /* For the substep. */
    Lanes position[3];
    Lanes axes[3][3]; /* [axis of the shape][component] */
    Lanes low[3], high[3];

    /* For the batch: which runs overlap which lanes' bounds. */
    uint32_t hits[2];   /* for the lower four lanes and the upper, four bits a run */
    unsigned hit_lanes; /* by any run */
} ColliderBlock;
