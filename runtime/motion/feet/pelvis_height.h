/* How high the hips are carried, given as the height of the level floor on which the clip would have them there. */
#pragma once

#include "motion/feet/feet_state.h"

/* Takes the hips on by one update, for a skeleton at the height `floor`. Unless that follows the ground, they are never
 * above it. */
void pelvis_height_advance(Feet *feet, double floor, bool follows);
/* Lifts them with their ground. */
void pelvis_height_ride(BodyPast *past, double rise);
