/* A body's memory, its points and its pins. */
#include "sim/soft_body.h"

#include "core/memory.h"

SoftBody *soft_body_allocate(SoftBodyShape shape, const struct Layout *layout, Error *error)
{
    SoftBody *body = NEW(SoftBody, 1, error);
    if (!body)
        return NULL;
    body->shape = shape;
    body->layout = layout;
    body->material = SOFT_BODY_MATERIAL_PLAIN;
    const int slot_count = soft_body_slot_count(body);
    if (!(body->plan = NEW(SoftBodyPlan, 1, error)) ||
        !(body->blocks = NEW_ALIGNED(ParticleBlock, shape.block_count, error)) ||
        !(body->slots = NEW(int32_t, shape.point_count, error)) || !(body->points = NEW(int32_t, slot_count, error)) ||
        !(body->rest = NEW(Float3, slot_count, error)) || !(body->pin_of = NEW(int32_t, slot_count, error)) ||
        !(body->masses = NEW(float, slot_count, error)) || !(body->springs = NEW(Spring, shape.spring_count, error)) ||
        !(body->triangles = NEW(Triangle, shape.triangle_count, error))) {
        soft_body_free(body);
        return NULL;
    }
    for (int slot = 0; slot < slot_count; slot++)
        body->points[slot] = body->pin_of[slot] = -1;
    return body;
}

void soft_body_free(SoftBody *body)
{
    if (!body)
        return;
    plan_free(body->plan);
    free(body->blocks);
    free(body->slots);
    free(body->points);
    free(body->rest);
    free(body->masses);
    free(body->pin_of);
    free(body->springs);
    free(body->triangles);
    free(body->pins);
    free(body->tensions);
    free(body->links);
    free(body->rod);
    free(body->crossings);
    free(body);
}

void soft_body_place(SoftBody *body, int point, int slot, Vec3 local)
{
    body->slots[point] = slot;
    body->points[slot] = point;
    body->rest[slot] = float3_from_vec3(local);
    slot_set_position(body->blocks, slot, body->rest[slot]);
    soft_body_set_mass(body, slot, 1);
}

void soft_body_set_mass(SoftBody *body, int slot, double mass)
{
    body->masses[slot] = (float)mass;
    slot_set_inverse_mass(body->blocks, slot, body->pin_of[slot] < 0 ? 1 / body->masses[slot] : 0);
    plan_invalidate(body->plan);
}

void soft_body_join(SoftBody *body, int index, int a, int b)
{
    const double length = vec3_distance(soft_body_local(body, a), soft_body_local(body, b));
    body->springs[index] = (Spring){.a = a, .b = b, .rest = (float)length, .size = 1, .stiffness = SPRING_AS_BODY};
}

void soft_body_measure_spacing(SoftBody *body)
{
    double sum = 0;
    for (int i = 0; i < body->shape.structural_count; i++)
        sum += body->springs[i].rest;
    body->shape.spacing = sum > 0 ? sum / body->shape.structural_count : 1;
}

double soft_body_mass(const SoftBody *body)
{
    if (!body->is_weighted)
        return body->material.mass;
    double sum = 0;
    for (int slot = 0; slot < soft_body_slot_count(body); slot++)
        sum += body->masses[slot];
    return sum * soft_body_particle_mass(body);
}

double soft_body_lightest(const SoftBody *body)
{
    float least = INFINITY;
    for (int slot = 0; slot < soft_body_slot_count(body); slot++)
        least = body->masses[slot] > 0 && body->masses[slot] < least ? body->masses[slot] : least;
    return least * soft_body_particle_mass(body);
}

void soft_body_set_material(SoftBody *body, const SoftBodyMaterial *material)
{
    if (memcmp((const char *)&body->material, (const char *)material, sizeof *material) == 0)
        return;
    body->material = *material;
    plan_invalidate(body->plan);
}

Vec3 soft_body_point(const SoftBody *body, int point)
{
    const int slot = body->slots[point];
    if (body->pin_of[slot] >= 0)
        return body->pins[body->pin_of[slot]].place;
    return vec3_add(body->shape.origin, soft_body_local(body, slot));
}

Vec3 soft_body_velocity(const SoftBody *body, int point)
{
    return vec3_from_float3(slot_velocity(body->blocks, body->slots[point]));
}

enum { PREFETCHED_BLOCKS = 64 };

void soft_body_points(const SoftBody *body, Float3 *points)
{
    const SoftBodyShape shape = body->shape;
    const ParticleBlock *blocks = body->blocks;
    const int32_t *slots = body->slots;
    /* Of many small bodies, each has left the cache since its step, and is too short for the processor to read ahead.
     */
    for (int i = 0; i < int_min(shape.block_count, PREFETCHED_BLOCKS); i++) {
        __builtin_prefetch(&blocks[i].position.x);
        __builtin_prefetch(&blocks[i].position.z);
    }
    for (int point = 0; point < shape.point_count; point++)
        points[point] = float3_from_vec3(vec3_add(shape.origin, vec3_from_float3(slot_position(blocks, slots[point]))));
    /* A pin is exactly where it was put, and so is any point that shares its slot. */
    for (int i = 0; i < shape.pin_count; i++)
        points[body->points[body->pins[i].slot]] = float3_from_vec3(body->pins[i].place);
    if (shape.pin_count > 0 && (shape.particle_count < shape.point_count || shape.filling > 0))
        for (int point = 0; point < shape.point_count; point++)
            points[point] = points[body->points[slots[point]]];
}

void soft_body_set_points(SoftBody *body, const Float3 *points)
{
    body->shape.origin = (Vec3){0, 0, 0};
    for (int point = 0; point < body->shape.point_count; point++) {
        const int slot = body->slots[point], pin = body->pin_of[slot];
        if (body->points[slot] != point)
            continue;
        slot_set_position(body->blocks, slot, points[point]);
        slot_set_velocity(body->blocks, slot, (Float3){0, 0, 0});
        if (pin >= 0)
            body->pins[pin].place = body->pins[pin].target = vec3_from_float3(points[point]);
    }
}

bool soft_body_pin(SoftBody *body, int point, Vec3 target, Error *error)
{
    const int slot = body->slots[point];
    if (body->pin_of[slot] < 0) {
        if (!RESERVE(body->pins, body->pin_capacity, body->shape.pin_count + 1, error))
            return false;
        body->pins[body->shape.pin_count] = (Pin){.place = soft_body_point(body, point), .slot = slot};
        body->pin_of[slot] = body->shape.pin_count++;
        slot_set_inverse_mass(body->blocks, slot, 0);
        plan_invalidate(body->plan);
    }
    body->pins[body->pin_of[slot]].target = target;
    return true;
}

void soft_body_unpin(SoftBody *body, int point)
{
    const int slot = body->slots[point], pin = body->pin_of[slot];
    if (pin < 0)
        return;
    body->pins[pin] = body->pins[--body->shape.pin_count];
    body->pin_of[body->pins[pin].slot] = pin;
    body->pin_of[slot] = -1;
    soft_body_set_mass(body, slot, body->masses[slot]);
}

void soft_body_push(SoftBody *body, Vec3 velocity)
{
    const Lanes3 added = lanes3_splat((float)velocity.x, (float)velocity.y, (float)velocity.z);
    for (int i = 0; i < body->shape.block_count; i++) {
        ParticleBlock *block = &body->blocks[i];
        block->velocity = lanes3_add(block->velocity, lanes3_scale(added, block_free_factor(block)));
    }
}

static Vec3 carry_point(Vec3 point, Vec3 from, Quat turn, Vec3 to)
{
    return vec3_add(to, quat_rotate(turn, vec3_sub(point, from)));
}

static void turn_rod(SoftBody *body, Quat turn)
{
    for (RodNode *node = body->rod; node < body->rod + body->shape.point_count; node++) {
        node->rotation = quat_mul(turn, node->rotation);
        node->spin = quat_rotate(turn, node->spin);
        node->force = quat_rotate(turn, node->force);
    }
    for (Pin *pin = body->pins; pin < body->pins + body->shape.pin_count; pin++) {
        pin->rotation = quat_mul(turn, pin->rotation);
        pin->target_rotation = quat_mul(turn, pin->target_rotation);
    }
}

void soft_body_carry(SoftBody *body, Vec3 from, Quat turn, Vec3 to)
{
    body->shape.origin = carry_point(body->shape.origin, from, turn, to);
    body->shape.facing = quat_rotate(turn, body->shape.facing);
    for (int slot = 0; slot < soft_body_slot_count(body); slot++) {
        const Vec3 velocity = vec3_from_float3(slot_velocity(body->blocks, slot));
        slot_set_position(body->blocks, slot, float3_from_vec3(quat_rotate(turn, soft_body_local(body, slot))));
        slot_set_velocity(body->blocks, slot, float3_from_vec3(quat_rotate(turn, velocity)));
    }
    for (int i = 0; i < body->shape.pin_count; i++) {
        body->pins[i].place = carry_point(body->pins[i].place, from, turn, to);
        body->pins[i].target = carry_point(body->pins[i].target, from, turn, to);
    }
    if (body->rod)
        turn_rod(body, turn);
}

bool soft_body_note_crossing(SoftBody *body, Vec3 place)
{
    Error error;
    if (!RESERVE(body->crossings, body->crossing_capacity, body->shape.crossing_count + 1, &error))
        return false;
    body->crossings[body->shape.crossing_count++] = place;
    return true;
}
