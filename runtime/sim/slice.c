#include "sim/slice.h"

#include "sim/air.h"
#include "sim/body_surface.h"
#include "sim/planner.h"
#include "sim/springs.h"
#include "sim/tethers.h"

static float decay_of(const SoftBody *body, double seconds)
{
    return (float)scalar_exp(-body->material.damping * seconds);
}

static Float3 fall_of(const SoftBody *body, const WorldSettings *world, double seconds)
{
    return float3_from_vec3(vec3_scale(vec3_scale(world->gravity, body->material.gravity), seconds));
}

Forces slice_forces(const BodyGroup *group, const Schedule *schedule)
{
    const WorldSettings *world = schedule->step->world;
    const SoftBody *first = group->bodies[0];
    const double seconds = schedule->time.seconds;
    const Float3 fall = fall_of(first, world, seconds), wind = float3_from_vec3(world->wind);
    const AirResponse response = air_response(first);
    Forces forces = {.seconds = lanes_splat((float)seconds),
                     .decay = lanes_splat(decay_of(first, seconds)),
                     .fall = lanes3_splat(fall.x, fall.y, fall.z),
                     .wind = lanes3_splat(wind.x, wind.y, wind.z),
                     .air_along = lanes_splat(response.along),
                     .air_around = lanes_splat(response.around)};
    for (int lane = 1; lane < group->count; lane++) {
        const SoftBody *body = group->bodies[lane];
        if (body->material.damping != first->material.damping)
            forces.decay[lane] = decay_of(body, seconds);
        lanes3_set(&forces.fall, lane, fall_of(body, world, seconds));
    }
    return forces;
}

static Float3 pin_position(const SoftBody *body, const Pin *pin, double fraction)
{
    const Vec3 start = vec3_sub(pin->place, body->shape.origin);
    return float3_from_vec3(vec3_add_scaled(start, vec3_sub(pin->target, pin->place), fraction));
}

void soft_body_jump_pins(SoftBody *body)
{
    for (int i = 0; i < body->shape.pin_count; i++) {
        Pin *pin = &body->pins[i];
        pin->place = pin->target;
        pin->rotation = pin->target_rotation;
        slot_set_position(body->blocks, (int)pin->slot, pin_position(body, pin, 0));
    }
}

/* Whether the user has asked to stop, or a time limit has run out. */
static bool step_is_interrupted(const SolverStep *step)
{
    const Interrupt *interrupt = step->host->interrupt;
    return interrupt && (interrupt->raised || interrupt->overdue);
}

void slice_begin(SoftBody *body, const Schedule *schedule, int64_t first)
{
    const SolverStep *step = schedule->step;
    body->plan->halted = body->plan->lost_slot >= 0 || (first > 0 && step_is_interrupted(step));
    planner_refresh(body, schedule->time);
    body->plan->step_seconds = step->seconds;
    for (int link = 0; first == 0 && body->tensions && link < body->shape.spring_count; link++)
        body->tensions[link] = 0;
    for (int i = 0; i < body->shape.pin_count; i++) {
        const Pin *pin = &body->pins[i];
        const Vec3 velocity = vec3_scale(vec3_sub(pin->target, pin->place), 1 / step->seconds);
        slot_set_position(body->blocks, (int)pin->slot, pin_position(body, pin, schedule_fraction(schedule, first)));
        slot_set_velocity(body->blocks, (int)pin->slot, float3_from_vec3(velocity));
    }
    if (body->layout->begin_slice)
        body->layout->begin_slice(body, schedule, first);
    if (body->material.shell > 0 && body->shape.triangle_count > 0 && body->shape.pin_count > 0)
        body_surface_roughen(body);
    if (body->material.drag > 0)
        air_measure(body, step->world->wind, step->host->cpu.simd);
}

static int find_lost_slot(const SoftBody *body)
{
    for (int point = 0; point < body->shape.point_count; point++)
        if (!vec3_is_finite(soft_body_local(body, body->slots[point])) ||
            !vec3_is_finite(soft_body_velocity(body, point)))
            return body->slots[point];
    return -1;
}

static void shift_origin(SoftBody *body, Float3 shift)
{
    const Lanes3 by = lanes3_splat(shift.x, shift.y, shift.z);
    for (int i = 0; i < body->shape.block_count; i++) {
        ParticleBlock *block = &body->blocks[i];
        block->position = lanes3_sub(block->position, lanes3_scale(by, block_free_factor(block)));
    }
    body->shape.origin = vec3_add(body->shape.origin, vec3_from_float3(shift));
}

/* Notes a particle that is no longer finite. Otherwise, once the mean of the free particles is further from the origin
 * than they are spread about it, moves the origin there. Pins are placed afresh from their own record. */
static void follow_body(SoftBody *body)
{
    Lanes3 sum = {0};
    Lanes squares = {0}, count = {0}, poison = {0};
    for (int i = 0; i < body->shape.block_count; i++) {
        const ParticleBlock *block = &body->blocks[i];
        const Lanes3 position = lanes3_scale(block->position, block_free_factor(block));
        sum = lanes3_add(sum, position);
        squares += lanes3_dot(position, position);
        count += block_free_factor(block);
        poison += (block->velocity.x + block->velocity.y + block->velocity.z) * lanes_splat(0);
    }
    const double free_count = lanes_sum(count), mean_square = lanes_sum(squares + poison) / fmax(1, free_count);
    if (!isfinite(mean_square)) {
        body->plan->lost_slot = find_lost_slot(body);
        return;
    }
    const Vec3 mean = vec3_scale((Vec3){lanes_sum(sum.x), lanes_sum(sum.y), lanes_sum(sum.z)}, 1 / fmax(1, free_count));
    if (2 * vec3_dot(mean, mean) > mean_square)
        shift_origin(body, float3_from_vec3(mean));
}

void slice_end(SoftBody *body, const Schedule *schedule, int64_t end)
{
    if (body->layout->end_slice)
        body->layout->end_slice(body);
    if (!isnan(body->material.tear))
        soft_body_tear_overstretched(body);
    follow_body(body);
    if (end == schedule->substep_count)
        soft_body_jump_pins(body);
}

void slice_place_anchors(SoftBody *body, const Schedule *schedule, int64_t substep)
{
    const double fraction = schedule_fraction(schedule, substep + 1);
    for (int i = 0; i < body->shape.pin_count; i++) {
        const Float3 position = pin_position(body, &body->pins[i], fraction);
        body->plan->tethers->anchors[i] = (Float4){position.x, position.y, position.z, 0};
    }
}

void slice_begin_contacts(Contacts *contacts, const SoftBody *body, const SolverStep *step)
{
    ContactBody points = {.blocks = body->blocks,
                          .membership = body->membership,
                          .origin = body->shape.origin,
                          .radius = body->material.radius,
                          .friction = body->material.friction};
    /* A surface must cover what it is pinned to, so it stretches beside a buried pin sooner than stay inside. */
    if (body->shape.pin_count > 0 && body->shape.triangle_count == 0) {
        points.tethers = body->plan->tethers->blocks;
        points.anchors = body->plan->tethers->anchors;
    }
    contacts_begin(contacts, step->colliders, &points);
}
