/* A step of one grid or network, by one thread or several. */
#pragma once

#include "sim/slice.h"

/* One of the threads that work on a body together. Each takes a run of its parts. */
typedef struct Crew {
    int index, count;
} Crew;

/* Every thread of the crew calls it, with contacts of its own. */
void sweep_advance(Body *body, const SolverStep *step, Crew crew, Contacts *contacts);
