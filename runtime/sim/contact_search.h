/* Finds an island's surface contacts, as often as contact_pace.h says. They follow from the particles' positions and
 * velocities alone, so nothing here is saved.
 *
 * Solids are searched first. How far they will push each particle off its course widens the search between bodies,
 * which is what lets a leg sweep several layers of cloth along without pressing them through one another. */
#pragma once

#include "sim/contact_state.h"

/* Takes the bodies of an island, on one thread. */
void contact_search_begin(ContactSearch *search, const BodyGroup *groups, int group_count);

/* A stretch of the step. */
typedef struct SearchSpan {
    const SolverStep *step;
    double start, end; /* as shares of it */
} SearchSpan;

/* Every thread of the team calls these, with findings of its own. The first fills `contacts`. The second takes a span
 * of no length, and notes in each body where it is crossed. */
void contact_search_find(ContactSearch *search, SearchSpan span, Team team, Findings *own);
void contact_search_count_crossings(ContactSearch *search, SearchSpan span, Team team, Findings *own);

void contact_search_free(ContactSearch *search);
