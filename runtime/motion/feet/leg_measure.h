/* Measures legs and their shoes as they rest, at the skeleton's present place and scale. */
#pragma once

#include "anim/skeleton.h"
#include "core/arena.h"
#include "motion/feet/leg.h"

/* Each leg comes with its hip, knee and foot, each below the one before. Its `heel`, `ball` and `contact` are kept
 * unless they are NaN, and the rest is filled in. The arena is for temporary use. */
bool legs_measure(Leg *legs, int count, const Skeleton *skeleton, Arena *arena, Error *error);
