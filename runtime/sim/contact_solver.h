/* Solves an island's surface contacts, once a substep, with Coulomb friction. As in collision/contact.h, a contact only
 * ever takes away the speed of approach, so what starts too close is moved apart and not thrown apart. */
#pragma once

#include "sim/collision/narrow_phase.h"
#include "sim/soft_body.h"

/* Working memory. A zeroed one is ready. */
typedef struct ContactSolver {
    HalfLanes *positions;  /* by particle, with the inverse mass in w */
    HalfLanes *velocities; /* by particle; in the end, w is 1 for one that may sleep */
    HalfLanes *dozes;      /* by particle: where it was when it last might sleep */
    int32_t *close;        /* the contacts that are worth another round */
    int particle_capacity, close_capacity;
} ContactSolver;

typedef struct ContactProblem {
    SoftBody *const *bodies;
    int body_count;
    SurfaceContact *contacts;
    int contact_count;
    bool has_dozed;  /* its particles have had a chance to sleep since the contacts were found */
    float awake;     /* seconds since that, or since they were found, where this is another chance; otherwise 0 */
    bool is_pressed; /* see contact_pace.h */
    float seconds;   /* of the substep */
    float elapsed;   /* from when the contacts were found to its end */
} ContactProblem;

bool contact_solver_reserve(ContactSolver *solver, int particle_count, int contact_count);
void contact_solver_free(ContactSolver *solver);

KERNEL_DECLARE(void, contact_solver_solve, (ContactSolver * solver, const ContactProblem *problem));
