#include "sim/contact_solver.h"

#include "core/memory.h"

bool contact_solver_reserve(ContactSolver *solver, int particle_count, int contact_count)
{
    Error error;
    if (particle_count > solver->particle_capacity) {
        free(solver->positions);
        solver->positions = NEW_ALIGNED(HalfLanes, 3 * (size_t)particle_count, &error);
        solver->velocities = solver->positions ? solver->positions + particle_count : NULL;
        solver->dozes = solver->positions ? solver->velocities + particle_count : NULL;
        solver->particle_capacity = solver->positions ? particle_count : 0;
    }
    return particle_count <= solver->particle_capacity &&
           RESERVE(solver->close, solver->close_capacity, contact_count, &error);
}

void contact_solver_free(ContactSolver *solver)
{
    free(solver->positions);
    free(solver->close);
    *solver = (ContactSolver){0};
}
