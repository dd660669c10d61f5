/* PCG64 (XSL RR 128/64), from O'Neill, "PCG: A Family of Simple Fast Space-Efficient Statistically Good Algorithms
 * for Random Number Generation", 2014. */
#pragma once

#include "core/vec3.h"

#include <stdint.h>

__extension__ typedef unsigned __int128 RandomWord;

typedef struct Random {
    RandomWord state, increment;
} Random;

/* Generators with one seed and different streams are independent. */
Random random_start(uint64_t seed, uint64_t stream);
uint64_t random_bits(Random *random);
double random_unit(Random *random); /* in [0, 1) */
/* Uniform over `low` to `high`, both included. */
int64_t random_integer(Random *random, int64_t low, int64_t high);
double random_normal(Random *random); /* mean 0, deviation 1 */
Vec3 random_direction(Random *random);

/* The seed of one step: a function of these three alone. */
uint32_t random_step_seed(int64_t seed, int frame, int subframe);
