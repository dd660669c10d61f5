#include "sim/body_surface.h"

#include "core/lanes_shuffle.h"
#include "core/memory.h"
#include "sim/tolerances.h"

/* Returns how many. `is_covered` is by spring, and starts zeroed. */
static int list_faces(const SoftBody *body, int32_t (*faces)[3], bool *is_covered)
{
    int count = 0;
    for (const Triangle *triangle = body->triangles; triangle < body->triangles + body->shape.triangle_count;
         triangle++) {
        if (!triangle_is_whole(body, triangle))
            continue;
        memcpy(faces[count++], triangle->slots, sizeof triangle->slots);
        for (int i = 0; i < 3; i++)
            is_covered[triangle->springs[i]] = true;
    }
    for (int i = 0; i < body->shape.structural_count; i++) {
        const Spring *spring = &body->springs[i];
        if (!is_covered[i] && !spring->torn)
            memcpy(faces[count++], (int32_t[]){spring->a, spring->b, spring->b}, sizeof *faces);
    }
    return count;
}

bool body_surface_prepare(SoftBody *body, Error *error)
{
    SoftBodyPlan *plan = body->plan;
    if (plan->surface && plan->surface_tears == body->shape.torn_count)
        return true;
    if (!plan->surface && !(plan->surface = PLAN_NEW(plan, ContactSurface, 1, error)))
        return false;
    contact_surface_free(plan->surface);
    int32_t(*faces)[3] =
        memory_new((size_t)body->shape.triangle_count + body->shape.structural_count, sizeof *faces, error);
    bool *is_covered = faces ? NEW(bool, body->shape.spring_count, error) : NULL;
    const ContactMeshDefinition definition = {.rest = body->rest,
                                              .vertex_count = soft_body_slot_count(body),
                                              .faces = (const int32_t(*)[3])faces,
                                              .face_count = is_covered ? list_faces(body, faces, is_covered) : 0,
                                              .meets_itself = true};
    const bool ok = is_covered && contact_surface_init(plan->surface, &definition, error);
    plan->surface_tears = ok ? body->shape.torn_count : -1;
    free(faces);
    free(is_covered);
    return ok;
}

void body_surface_roughen(SoftBody *body)
{
    const Float3 first = slot_position(body->blocks, body->slots[0]);
    Vec3 across = {1, 1, 1};
    for (int point = 1; point < body->shape.point_count; point++) {
        const Float3 at = slot_position(body->blocks, body->slots[point]);
        across = (Vec3){across.x * (at.x == first.x), across.y * (at.y == first.y), across.z * (at.z == first.z)};
        if (across.x + across.y + across.z == 0)
            return;
    }
    for (int point = 0; point < body->shape.point_count; point++) {
        const int slot = body->slots[point];
        const double height = ROUGHNESS * body->shape.spacing * scalar_sin((double)point * point);
        if (body->pin_of[slot] < 0)
            slot_set_position(body->blocks, slot,
                              float3_from_vec3(vec3_add_scaled(soft_body_local(body, slot), across, height)));
    }
}

void body_surface_place(const SoftBody *body, float seconds, float margin, const float *reach)
{
    ContactSurface *surface = body->plan->surface;
    surface->origin = body->shape.origin;
    for (ptrdiff_t i = 0; i < body->shape.block_count; i++) {
        const Lanes3 at = body->blocks[i].position;
        const Lanes margins = margin + (reach ? lanes_load(reach + i * LANE_COUNT) : lanes_splat(0));
        quads_store((Float4 *)surface->from + i * LANE_COUNT, quads_transpose((Quads){at.x, at.y, at.z, margins}));
        quads_store((Float4 *)surface->travel + i * LANE_COUNT,
                    quads_from_lanes3(lanes3_scale(body->blocks[i].velocity, lanes_splat(seconds))));
    }
}

bool body_surface_strays(const SoftBody *body, float seconds, float share, float limit)
{
    const ContactSurface *surface = body->plan->surface;
    for (int slot = 0; slot < soft_body_slot_count(body); slot++) {
        const Float3 at = slot_position(body->blocks, slot), velocity = slot_velocity(body->blocks, slot);
        const HalfLanes end =
            (HalfLanes){at.x, at.y, at.z, 0} + (HalfLanes){velocity.x, velocity.y, velocity.z, 0} * seconds;
        const HalfLanes stray = end - (surface->from[slot] + surface->travel[slot] * share);
        if (body->masses[slot] > 0 && half_dot(stray, stray) > limit * limit)
            return true;
    }
    return false;
}
