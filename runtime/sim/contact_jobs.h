/* Shares a contact search among threads, a branch of a body's tree at a time. */
#pragma once

#include "sim/contact_state.h"

/* Its results are a run of the findings of whichever thread took it, and are gathered in the order of the jobs. */
typedef struct SearchJob {
    int pair;
    AabbBranch branch;
    int leaf_count; /* of the whole tree */
    atomic_bool is_taken;
    const Findings *findings;
    int first_contact, end_contact, first_crossing, end_crossing;
} SearchJob;

/* On one thread: the jobs of that one of the search's pairs. */
void contact_jobs_add(ContactSearch *search, int pair);

/* Every thread of the team calls these. The first fits the bodies' surfaces, once the first thread has placed them;
 * only that thread may read the trees at once. The second takes jobs until none is left, and waits for the others. */
void contact_jobs_fit(ContactSearch *search, SimdPath simd, Team team);
void contact_jobs_run(ContactSearch *search, SimdPath simd, unsigned wanted, Team team, Findings *own);
