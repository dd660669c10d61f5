/* Hands the stage's bodies and colliders to the solver. */
#pragma once

#include "engine/stage.h"

/* Advances every body, after every object has followed. With no time passing, pins and colliders jump to their
 * places. Fails, naming the body and the point, where a state is no longer finite. */
bool simulation_advance(Stage *stage, double seconds, Error *error);

/* The working memory that stage->simulation keeps between steps. It holds no state. */
void simulation_free(struct Simulation *simulation);
