/* Everything solid on a stage: collider objects, the capsules of skeletons that collide, and the floor. */
#pragma once

#include "engine/stage.h"
#include "sim/collider.h"

/* Fills the set with each collider's move over a step, which is then behind it: call this once for each advance of
 * the world, whether or not there are bodies, after every object has followed. With no time passing, colliders jump. */
bool colliders_advance(Stage *stage, double seconds, ColliderSet *set, Error *error);
