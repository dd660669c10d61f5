/* Contacts hold while surfaces move little against one another. So cloth that is slow is searched seldom, and cloth
 * that is crossed or hard pressed often. */
#include "sim/contact_pace.h"

#include "sim/body_surface.h"
#include "sim/contact_strain.h"
#include "sim/tolerances.h"

/* A box around velocities. No two of them differ by more than its diagonal. */
typedef struct Speeds {
    Aabb box;
    const SolverStep *step;
    const SoftBody *body;
} Speeds;

static void add_collider(void *context, int item)
{
    Speeds *speeds = context;
    const Collider *collider = &speeds->step->colliders->items[item];
    const Shape *shape = &collider->shape;
    if (!collider_meets(collider, &speeds->body->membership))
        return;
    Aabb own = {collider->velocity, collider->velocity};
    const double spin = vec3_length(collider->spin);
    if (shape->type == SHAPE_MESH)
        own = (Aabb){vec3_scale(shape->surface->travels.low, 1 / speeds->step->seconds),
                     vec3_scale(shape->surface->travels.high, 1 / speeds->step->seconds)};
    else if (spin > 0)
        own = shape_is_bounded(shape) ? aabb_grow(own, spin * (vec3_length(shape->half_size) + shape->radius))
                                      : AABB_EVERYWHERE;
    speeds->box = aabb_union(speeds->box, own);
}

static void add_body(Speeds *speeds, const SoftBody *body, double seconds)
{
    Aabb places = AABB_EMPTY;
    for (int slot = 0; slot < soft_body_slot_count(body); slot++)
        if (body->masses[slot] > 0) {
            aabb_add(&speeds->box, vec3_from_float3(slot_velocity(body->blocks, slot)));
            aabb_add(&places, vec3_add(body->shape.origin, soft_body_local(body, slot)));
        }
    const double speed = fmax(vec3_length(speeds->box.low), vec3_length(speeds->box.high)) + UNFORESEEN_SPEED;
    speeds->body = body;
    broad_phase_query(&speeds->step->colliders->broad_phase, aabb_grow(places, speed * seconds + body->material.shell),
                      add_collider, speeds);
}

/* Whether, in so many seconds, something will be further than the narrowest margin from where the last search foresaw
 * it at that share of its span. */
static bool will_stray(const ContactSearch *search, float seconds, float share)
{
    double least = INFINITY;
    for (int i = 0; i < search->body_count; i++) {
        const double shell = search->bodies[i]->material.shell, radius = search->bodies[i]->material.radius;
        least = fmin(least, fmin(shell > 0 ? shell : INFINITY, fmax(radius, LEAST_MARGIN)));
    }
    for (int i = 0; i < search->body_count; i++)
        if (body_surface_strays(search->bodies[i], seconds, share, SEARCH_MARGIN * (float)least))
            return true;
    return false;
}

void contact_pace_set(ContactSearch *search, const Schedule *schedule, int refinement, int64_t taken, int64_t foreseen)
{
    const double seconds = schedule->time.seconds * (double)schedule->slice_substeps;
    Speeds speeds = {.box = AABB_EMPTY, .step = schedule->step};
    double thinnest = INFINITY, pressure = 0;
    bool is_crossed = false;
    for (int i = 0; i < search->body_count; i++) {
        const SoftBody *body = search->bodies[i];
        pressure = fmax(pressure, strain_pressure(body));
        is_crossed |= body->shape.crossing_count > 0;
        thinnest = fmin(thinnest, fmax(body->material.shell, LEAST_MARGIN));
        add_body(&speeds, body, seconds);
    }
    const double travel = vec3_distance(speeds.box.low, speeds.box.high) * seconds;
    const double searches = fmax(1, ceil(travel / (SEARCH_TRAVEL * thinnest)));
    const double longest = is_crossed ? 0 : ceil((double)schedule->slice_substeps / searches);
    const int64_t usual = (int64_t)SEARCH_SUBSTEPS * refinement;
    search->usual_seconds = schedule->time.seconds * (float)usual;
    search->is_pressed = pressure >= 1;
    const double shortest = (double)usual / (pressure > CROWDED_PRESSURE ? 2 : 1);
    search->interval = (int64_t)fmax(refinement, fmax(shortest, longest) / fmax(1, pressure * pressure));
    if (search->interval > usual && taken < foreseen &&
        will_stray(search, search->usual_seconds, (float)(taken + usual) / (float)foreseen))
        search->interval = usual;
}
