/* A step is cut into substeps, and those are grouped into slices of at most 1/60 s. */
#pragma once

#include "core/host.h"
#include "sim/collision/collider_set.h"
#include "sim/soft_body.h"
#include "sim/world_settings.h"

typedef struct SolverStep {
    const WorldSettings *world;
    ColliderSet *colliders; /* the floor among them */
    double seconds;         /* with none, pins jump to their targets */
    const Host *host;
} SolverStep;

/* The substeps of one step, counted from 0. */
typedef struct Schedule {
    const SolverStep *step;
    SubstepTime time;
    int64_t substep_count, slice_substeps;
} Schedule;

/* With `refinement` substeps for each of the world's. */
Schedule schedule_make(const SolverStep *step, int refinement);

/* How much of the step has gone when a substep begins. */
static inline double schedule_fraction(const Schedule *schedule, int64_t substep)
{
    return (double)substep / (double)schedule->substep_count;
}

static inline Substep schedule_substep(const Schedule *schedule, int64_t substep)
{
    return (Substep){(float)schedule->time.seconds, (float)schedule_fraction(schedule, substep + 1)};
}

/* The substep that follows the slice which starts at `first`. */
static inline int64_t schedule_slice_end(const Schedule *schedule, int64_t first)
{
    const int64_t end = first + schedule->slice_substeps;
    return end < schedule->substep_count ? end : schedule->substep_count;
}

/* What acts on free particles in one substep. Each lane may be another body's. */
typedef struct Forces {
    Lanes seconds;
    Lanes decay;
    Lanes3 fall; /* m/s */
    Lanes3 wind;
    Lanes air_along, air_around;
} Forces;
