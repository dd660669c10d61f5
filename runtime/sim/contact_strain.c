#include "sim/contact_strain.h"

#include "sim/tolerances.h"

void strain_mark(const SoftBody *body, ParticleMark *marks)
{
    const HalfLanes *at = body->plan->surface->from;
    const float slip = (float)body->material.slip, allowance = (float)(SLIP_ALLOWANCE * body->shape.spacing);
    const bool is_sheet = body->shape.triangle_count > 0;
    for (const Spring *spring = body->springs; spring < body->springs + body->shape.structural_count; spring++) {
        const float stretch = half_length(at[spring->b] - at[spring->a]) - spring->rest - allowance;
        const float limit = slip * spring->rest;
        for (int end = 0; stretch > TAUT_SHARE * limit && !spring->torn && end < 2; end++) {
            ParticleMark *mark = &marks[body->plan->first_particle + (end ? spring->b : spring->a)];
            mark->is_taut = is_sheet;
            mark->is_strained |= stretch > limit;
            mark->is_overloaded |= is_sheet && stretch > OVERLOADED_SHARE * limit;
        }
    }
}

void strain_count_pressed(SoftBody *body, const Findings *between, const ParticleMark *marks)
{
    const int first = body->plan->first_particle, end = first + soft_body_slot_count(body);
    body->shape.pressed_count = 0;
    for (const SurfaceContact *contact = between->contacts; contact < between->contacts + between->contact_count;
         contact++) {
        const int own = contact->particles[0];
        body->shape.pressed_count += own >= first && own < end && marks[own].is_taut && contact->closing > 0;
    }
}

double strain_pressure(const SoftBody *body)
{
    return (double)body->shape.pressed_count / fmax(PRESSED_CONTACTS, PRESSED_SHARE * body->shape.particle_count);
}
