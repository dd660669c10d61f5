/* What a surface's strain says about its contacts: where it should let go, and whether it is hard pressed. */
#pragma once

#include "sim/collision/untangle.h"
#include "sim/soft_body.h"

/* Marks the particles of stretched springs, as its contact surface has them. `marks` is by the search's particle. */
void strain_mark(const SoftBody *body, ParticleMark *marks);

/* Sets its `pressed_count`, from the contacts between bodies. */
void strain_count_pressed(SoftBody *body, const Findings *between, const ParticleMark *marks);

/* It is hard pressed from 1 on. */
double strain_pressure(const SoftBody *body);
