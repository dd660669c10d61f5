/* A soft body as a surface for contact: its whole triangles, and the structural springs that are in none. */
#pragma once

#include "sim/collision/contact_surface.h"
#include "sim/soft_body.h"

/* Makes plan->surface, and makes it again after a tear. */
bool body_surface_prepare(SoftBody *body, Error *error);

/* A sheet that lies exactly in a plane of the axes has no side to buckle to, however it is pushed within that plane.
 * This gives it the slight unevenness that rounding gives any other. */
void body_surface_roughen(SoftBody *body);

/* Starts the surface where the particles are, travelling at their velocities for so long. Each vertex is searched
 * around by `margin`, plus its own `reach` where that is not NULL. It is not yet fitted. */
void body_surface_place(const SoftBody *body, float seconds, float margin, const float *reach);

/* Whether some particle, going on at its velocity for `seconds`, ends more than `limit` from where the surface has it
 * after that `share` of its travel. */
bool body_surface_strays(const SoftBody *body, float seconds, float share, float limit);
