/* Cloth as a grid, laid out so that its springs need no indexes.
 *
 * Each row is cut into eight strips, one to a lane, and takes as many blocks as a strip has columns. So a particle's
 * neighbours are in its own lane of the blocks beside and below it, except at the end of a strip, where the lanes turn
 * by one. The springs go in eight colours, of which the last three join each odd row to the next. A partition is a band
 * of rows, and what joins two bands is all of those three: cutting the cloth into partitions changes no spring's turn.
 */
#pragma once

#include "sim/layout.h"

extern const Layout grid_layout;

typedef enum GridLink {
    GRID_RIGHT,   /* (column, row) to (column + 1, row) */
    GRID_DOWN,    /* (column, row) to (column, row + 1) */
    GRID_FALLING, /* (column, row) to (column + 1, row + 1) */
    GRID_RISING,  /* (column, row + 1) to (column + 1, row) */
    GRID_SPRING_KINDS,
    GRID_BEND_ACROSS = GRID_SPRING_KINDS, /* it and the two to its right */
    GRID_BEND_DOWN,                       /* it and the two below */
    GRID_LINK_KINDS,
} GridLink;

/* Links of one kind that share no block. A cell is the block of a link's (column, row). */
typedef struct GridPass {
    GridLink link;
    int turned_count; /* how many of its last ends are at the start of the next strip: one lane along */
    int count;
    const int32_t *places; /* a block for each link, from which the rest are counted */
    int cell, ends[3];     /* a spring has two ends */
} GridPass;

typedef struct GridPasses {
    const GridPass *first, *end;
} GridPasses;

typedef struct GridPlan {
    int width; /* of a row, in blocks */
    int band_rows;
    GridPasses *bands, *seams; /* by partition: what lies within it, and what joins it to the one before */
    bool acts[GRID_LINK_KINDS];
    float rest[GRID_SPRING_KINDS];
    Lanes *gains[GRID_LINK_KINDS]; /* by cell; 0 where there is no such link */
} GridPlan;

static inline GridPlan *grid_plan(const SoftBody *body)
{
    return body->plan->springs;
}

KERNEL_DECLARE(void, grid_sum_air_axes, (const SoftBody *body, AirBlock *air));

/* Lists the passes of every partition. */
bool grid_plan_passes(SoftBody *body, GridPlan *grid, Error *error);

WIDE_KERNEL_DECLARE(void, grid_solve, (SoftBody * body, GridPasses passes));
