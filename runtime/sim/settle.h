/* Pins that jump, as on the first frame, would leave their body behind and stretched, and the next step would fling it
 * after them. So it goes with them, and takes up what is left of the difference while all motion is smothered. */
#pragma once

#include "sim/solver.h"

/* Before a step of no time. It keeps the bodies' velocities, and tears nothing. `culprit` is as for solver_advance. */
bool soft_bodies_settle(SoftBody *const *bodies, int count, Solver *solver, const SolverStep *step, int *culprit,
                        Error *error);
