/* Where each foot meets the ground: locked through a stance, and on a path between two. */
#pragma once

#include "motion/feet/feet_state.h"

/* One update, for one leg, whose mark has been read. */
typedef struct Footing {
    const Feet *feet;
    const FeetUpdate *update;
    const Terrain *terrain;
    FeetLimb *limb;
} Footing;

/* Places a foot that has no past. */
void footing_start(const Footing *footing);
/* Takes it on by the body's seconds, which are above 0. It needs the limb's forecast. */
void footing_advance(const Footing *footing);

/* Moves all that a foot knows of its clip's place, as the body is moved. */
void footing_shift(FootState *foot, Vec3 move);
/* Carries a foot along with its ground, which has moved it and turned it about Y. */
void footing_ride(FootState *foot, Vec3 move, double yaw);
