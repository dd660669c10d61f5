/* Tethers, or long-range attachments: each particle stays within reach of its nearest pin, measured through the
 * springs. That carries a pin's hold across the whole body in one substep, where springs pass it on one at a time. Kim,
 * Chentanez and Müller, "Long Range Attachments", 2012. */
#pragma once

#include "sim/soft_body.h"

typedef struct Tethers {
    TetherBlock *blocks;
    bool *repeats;   /* by block: its lanes have the same anchors as those of the block `stride` before */
    int stride;      /* 1, or a narrow grid's row where more repeat down its columns */
    Float4 *anchors; /* by pin: where it is at the end of the substep, from the origin */
    int anchor_capacity;

    struct Leeway *leeways; /* by spring */

    /* The search outward from the pins. All are by slot but `heap`, which holds slots, the nearest first. */
    double *distances;
    int32_t *heap, *heap_places;
    int heap_count;
} Tethers;

bool tethers_prepare(SoftBody *body, Error *error);

/* Finds each particle's nearest pin, and its reach. */
void tethers_measure(SoftBody *body);
