/* Any springs at all, as tiles in coloured batches. A batch reaches its particles by index, so for the length of a
 * substep their positions are kept in an array in which each is one load. */
#pragma once

#include "sim/coloring.h"
#include "sim/layout.h"
#include "sim/tiling.h"

extern const Layout network_layout;

/* One side of each of eight tiles. */
typedef struct SpringLanes {
    Lanes rest;
    Lanes gains[2]; /* the share of the error that each end takes; the second is negative */
} SpringLanes;

/* Two triangles on one edge. A weighted sum of their four corners is zero while they lie flat, and grows with the
 * angle between them; a hinge keeps the length of that sum. Bergou and others, "A Quadratic Bending Model for
 * Inextensible Surfaces", 2006. */
typedef struct HingeLanes {
    Lanes rest;
    Lanes factors[HINGE_CORNERS - 1]; /* of all but the first corner, whose own makes their sum zero */
    Lanes gains[HINGE_CORNERS];
} HingeLanes;

/* Tiles with the same number of sides. */
typedef struct TileBatches {
    Coloring order;
    Tile *tiles;
    struct HingeShape *shapes;       /* by tile and side */
    uint32_t (*offsets)[LANE_COUNT]; /* by batch and corner: in bytes, into the positions */
    SpringLanes *springs;            /* by batch and side */
    HingeLanes *hinges;              /* likewise */
} TileBatches;

typedef struct NetworkBatches {
    TileBatches triangles, singles;
} NetworkBatches;

typedef struct NetworkPlan {
    Float4 *positions;          /* by slot */
    NetworkBatches *batches[2]; /* by network_bends; each is NULL until it is needed */
} NetworkPlan;

static inline NetworkPlan *network_plan(const SoftBody *body)
{
    return body->plan->springs;
}

static inline bool network_bends(const SoftBody *body)
{
    return body->material.bend > 0 && body->shape.triangle_count > 0;
}

/* As integrate_positions and integrate_velocities, but the first leaves the positions in the plan's array, and the
 * second takes them from there. */
KERNEL_DECLARE(void, network_predict, (SoftBody * body, const Forces *forces, int partition));
KERNEL_DECLARE(void, network_update_velocities, (SoftBody * body, int partition));

/* Copies all the positions from the plan's array to the blocks. */
KERNEL_DECLARE(void, network_collect, (SoftBody * body));

/* What lies within a partition; or, for the number of partitions, all that joins them. */
KERNEL_DECLARE(void, network_solve, (SoftBody * body, int partition));
