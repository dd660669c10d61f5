/* How often an island's surface contacts are searched for. */
#pragma once

#include "sim/contact_state.h"

/* At the start of a slice, on one thread: sets the search's `is_pressed` and `interval`. */
void contact_pace_set(ContactSearch *search, const Schedule *schedule, int refinement);
