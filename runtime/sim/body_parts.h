/* What the builders, and the other files that make up a body, share. */
#pragma once

#include "sim/plan.h"

/* With arrays of the sizes that `shape` gives, and every lane spare. */
Body *body_allocate(BodyShape shape, Error *error);

/* Puts a point's particle in a slot, at rest, `local` metres from the origin. */
void body_place(Body *body, int point, int slot, Vec3 local);
/* Makes spring `index`, at rest between two particles that have been placed. */
void body_join(Body *body, int index, int a, int b);
/* After the last spring. */
void body_measure_spacing(Body *body);

/* Breaks a structural spring, and whatever would still span the gap. */
void body_tear(Body *body, int spring);
/* Breaks those that are stretched past the material's strain. */
void body_tear_overstretched(Body *body);

static inline Vec3 body_local(const Body *body, int slot)
{
    return vec3_from_float3(slot_position(body->blocks, slot));
}

static inline bool triangle_is_whole(const Body *body, const Triangle *triangle)
{
    return body->shape.torn_count == 0 ||
           !(body->springs[triangle->springs[0]].torn || body->springs[triangle->springs[1]].torn ||
             body->springs[triangle->springs[2]].torn);
}
