/* Making a record of a contact. It is a kernel since kernels call it, and going from wide instructions to the
 * baseline's and back would take longer than the work. */
#include "core/memory.h"
#include "sim/collision/narrow_phase.h"
#include "sim/tolerances.h"

/* Returns the point's travel. */
LANES_INLINE HalfLanes add_particles(SurfaceContact *contact, int *count, const ContactSurface *surface, int first,
                                     const SurfacePoint *point, float side)
{
    HalfLanes travel = {0};
    for (int i = 0; i < point->count; i++, ++*count) {
        const int vertex = point->vertices[i];
        contact->particles[*count] = first + vertex;
        contact->weights[*count] = side * point->weights[i];
        contact->offset -= side * point->weights[i] * half_dot(contact->normal, surface->from[vertex]);
        travel += surface->travel[vertex] * point->weights[i];
    }
    return travel;
}

static HalfLanes collider_velocity(const SurfacePair *pair, const SurfacePoint *a, const SurfacePoint *b)
{
    HalfLanes sum = {0};
    if (pair->collider->shape.type == SHAPE_MESH) {
        for (int i = 0; i < b->count; i++)
            sum += view_travel(&pair->b, b->vertices[i]) * b->weights[i];
        return sum / pair->seconds;
    }
    for (int i = 0; i < a->count; i++)
        sum += view_point(&pair->a, a->vertices[i]) * a->weights[i];
    const Vec3 arm = vec3_sub(vec3_from_half(sum), pair->center);
    return half_from_vec3(vec3_add(pair->collider->velocity, vec3_cross(pair->collider->spin, arm)));
}

void KERNEL(findings_add_contact)(Findings *findings, const SurfacePair *pair, const SurfacePoint *a,
                                  const SurfacePoint *b, HalfLanes normal, float gap)
{
    static const SurfaceContact blank;
    Error error;
    if (!RESERVE(findings->contacts, findings->contact_capacity, findings->contact_count + 1, &error)) {
        findings->lacks_memory = true;
        return;
    }
    normal = (HalfLanes)((HalfMask)normal & (HalfMask){-1, -1, -1, 0});
    SurfaceContact *contact = &findings->contacts[findings->contact_count++];
    *contact = blank;
    contact->normal = normal;
    contact->offset = gap > 0 ? gap : 0;
    contact->friction = pair->friction;
    int count = 0;
    HalfLanes travel = add_particles(contact, &count, pair->a.surface, pair->a_first, a, 1);
    if (pair->collider) {
        contact->class = shape_is_bounded(&pair->collider->shape) ? CONTACT_SOLID : CONTACT_GROUND;
        contact->rigid = pair->rigid;
        contact->velocity = collider_velocity(pair, a, b);
        travel -= contact->velocity * pair->seconds;
    } else {
        travel -= add_particles(contact, &count, pair->b.surface, pair->b_first, b, -1);
    }
    for (; count < CONTACT_PARTICLES; count++)
        contact->particles[count] = contact->particles[0];
    const float wanted = -gap * pair->opening_rate, opening = wanted < OPENING_SPEED ? wanted : OPENING_SPEED;
    contact->closing = half_dot(contact->velocity, normal) + (gap < 0 ? opening : 0);
    const float cushion = CUSHION_SHARE * pair->distance + (gap < 0 ? gap : 0);
    contact->cushion = cushion > 0 ? cushion : 0;
    contact->overshoot = -half_dot(travel, normal) - (gap > 0 ? gap : 0);
}
