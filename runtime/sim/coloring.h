/* Sorts constraints into batches of eight that share no particle, so that a batch goes through a vector at once. */
#pragma once

#include "sim/soft_body.h"

/* The batches of partition p are those from first[p] up to first[p + 1], and touch only its particles. One more group
 * follows the partitions: the constraints that join them. */
typedef struct Coloring {
    int32_t (*members)[LANE_COUNT]; /* a batch that is not full repeats its first, to the same effect */
    int32_t *first;
    int32_t *color_ends; /* by batch: up to this one, it and those that follow share no particle either */
    int count;
} Coloring;

/* Constraint i touches the `arity` slots from slots[i * arity]. The result's memory is the plan's. */
bool coloring_make(Coloring *coloring, const SoftBody *body, const int32_t *slots, int arity, int count, Error *error);
