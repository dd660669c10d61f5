/* How often an island's surface contacts are searched for. */
#pragma once

#include "sim/contact_state.h"

/* On one thread, between substeps: sets the search's `is_pressed`, `interval` and `usual_seconds`. The last search
 * looked ahead by `foreseen` substeps, of which so many have been `taken`. */
void contact_pace_set(ContactSearch *search, const Schedule *schedule, int refinement, int64_t taken, int64_t foreseen);
