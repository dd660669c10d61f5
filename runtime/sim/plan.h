/* What the solver derives from a soft body: its constraints, laid out for vectors. A plan follows from the body and
 * the length of a substep, so it is never saved. Its memory is taken before a step, and is freed all at once. */
#pragma once

#include "core/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct SubstepTime {
    double seconds;
    double response; /* s: the time over which a correction counts as velocity; see LEAST_RESPONSE */
} SubstepTime;

/* For each slot, the springs or the triangles that touch it: items[first[slot]] up to items[first[slot + 1]]. */
typedef struct Incidence {
    int32_t *first, *items;
} Incidence;

/* A zeroed one is empty. */
typedef struct SoftBodyPlan {
    SubstepTime time;
    double step_seconds;
    bool is_tuned;        /* the constraints match `time`, the material, the pins and the tears */
    bool is_tethered;     /* likewise the tethers, which `time` does not affect */
    int partition_blocks; /* a partition is a run of this many blocks, which one thread works on at a time */
    int partition_count;
    int row_blocks; /* of a grid, whose partitions are whole rows; or 0 */
    int lost_slot;  /* one that is no longer finite, or -1 */
    bool halted;    /* the step under way goes no further */

    void *springs; /* in the layout's own form */
    Incidence springs_at, triangles_at;
    struct VolumeConstraint *volume;
    struct ShapeMatching *shape_matching;
    struct Tethers *tethers;
    struct AirBlock *air;
    struct SelfCollision *self_collision;

    struct ContactSurface *surface; /* see body_surface.h */
    int surface_tears;              /* how many springs had torn when it was made */
    /* For the step under way; see contact_partners.h. */
    bool uses_surface;
    struct SoftBody *const *partners; /* the later bodies that it may touch */
    int partner_count;
    int first_particle; /* among those of its island that use their surfaces */

    /* Likewise; see loads.h. */
    int index; /* in SolverBodies.bodies */
    bool is_tied, is_loaded;
    bool is_rigged;                            /* it is a line whose links its island's rigging solves */
    double mass;                               /* kg */
    struct Load *load;                         /* its island's, or NULL */
    int32_t *rigging_points;                   /* by slot */
    struct TieMark *tie_marks, *tie_mark_room; /* by slot; see tie_marks.h */

    void *allocations; /* the newest, which starts with a pointer to the one before */
} SoftBodyPlan;

/* `count` zeroed items, aligned for Lanes, that last as long as the plan. */
void *plan_new(SoftBodyPlan *plan, size_t count, size_t size, Error *error);
#define PLAN_NEW(plan, type, count, error) ((type *)plan_new(plan, (size_t)(count), sizeof(type), error))

void plan_free(SoftBodyPlan *plan);

/* After a change to the material, the springs, or which points are pinned. */
static inline void plan_invalidate(SoftBodyPlan *plan)
{
    plan->is_tuned = plan->is_tethered = false;
}
