#include "sim/settle.h"

#include "core/memory.h"
#include "sim/tolerances.h"

static bool jumps(const SoftBody *body, const Pin *pin)
{
    return vec3_distance(pin->place, pin->target) > LEAST_JUMP * body->shape.spacing ||
           (pin->is_clamp && quat_angle_between(pin->rotation, pin->target_rotation) > LEAST_JUMP_ANGLE);
}

static bool has_jumping_pin(const SoftBody *body)
{
    for (int i = 0; i < body->shape.pin_count; i++)
        if (jumps(body, &body->pins[i]))
            return true;
    return false;
}

/* Where one turn and move takes every pin of a rod to its target, the whole rod goes with them. */
static void turn_along(SoftBody *body)
{
    Pin *pins = body->pins, *end = pins + body->shape.pin_count, *clamp = pins;
    while (clamp < end && !clamp->is_clamp)
        clamp++;
    if (clamp == end)
        return;
    const Vec3 from = clamp->place, to = clamp->target;
    const Quat turn = quat_mul(clamp->target_rotation, quat_conjugate(clamp->rotation)), back = quat_conjugate(turn);
    for (const Pin *pin = pins; pin < end; pin++) {
        Pin carried = *pin;
        carried.place = vec3_add(to, quat_rotate(turn, vec3_sub(pin->place, from)));
        carried.rotation = quat_mul(turn, pin->rotation);
        if (jumps(body, &carried))
            return;
    }
    /* Carrying moves the targets too. */
    for (Pin *pin = pins; pin < end; pin++) {
        pin->target = vec3_add(from, quat_rotate(back, vec3_sub(pin->target, to)));
        pin->target_rotation = quat_mul(back, pin->target_rotation);
    }
    soft_body_carry(body, from, turn, to);
}

/* By the mean of the pins' jumps, which then have only the rest to go. */
static void carry_along(SoftBody *body)
{
    Vec3 mean = {0, 0, 0};
    for (int i = 0; i < body->shape.pin_count; i++)
        mean = vec3_add_scaled(mean, vec3_sub(body->pins[i].target, body->pins[i].place), 1.0 / body->shape.pin_count);
    body->shape.origin = vec3_add(body->shape.origin, mean);
    for (int i = 0; i < body->shape.pin_count; i++)
        body->pins[i].place = vec3_add(body->pins[i].place, mean);
}

/* What a body gets back once it has settled. */
typedef struct Smothered {
    SoftBodyMaterial material;
    Lanes3 *velocities;
    int index; /* among all the bodies */
} Smothered;

static bool smother(SoftBody *body, Smothered *kept, Error *error)
{
    if (!(kept->velocities = NEW_ALIGNED(Lanes3, body->shape.block_count, error)))
        return false;
    for (int i = 0; i < body->shape.block_count; i++) {
        kept->velocities[i] = body->blocks[i].velocity;
        body->blocks[i].velocity = lanes3_splat(0, 0, 0);
    }
    SoftBodyMaterial material = kept->material = body->material;
    material.damping = SETTLING_DAMPING;
    material.drag = 0;
    material.tear = NAN;
    soft_body_set_material(body, &material);
    return true;
}

static void revive(SoftBody *body, const Smothered *kept)
{
    soft_body_set_material(body, &kept->material);
    for (int i = 0; i < body->shape.block_count; i++)
        body->blocks[i].velocity = kept->velocities[i];
    free(kept->velocities);
}

static bool relax(SoftBody **bodies, Smothered *kept, int count, Solver *solver, SolverStep step, int *culprit,
                  Error *error)
{
    WorldSettings world = *step.world;
    world.gravity = (Vec3){0, 0, 0};
    step.world = &world;
    step.seconds = SETTLING_SECONDS;
    int ready = 0, lost = -1;
    while (ready < count && smother(bodies[ready], &kept[ready], error))
        ready++;
    const bool ok = ready == count &&
                    solver_advance(solver, &(SolverBodies){.bodies = bodies, .count = count}, &step, &lost, error);
    for (int i = 0; i < ready; i++)
        revive(bodies[i], &kept[i]);
    *culprit = lost < 0 ? -1 : kept[lost].index;
    return ok;
}

static bool is_left_stretched(SoftBody *body)
{
    if (has_jumping_pin(body))
        turn_along(body);
    if (has_jumping_pin(body))
        carry_along(body);
    return has_jumping_pin(body);
}

/* Each settles as if it were alone. Those that can meet no other body go together, so that threads share them. */
bool soft_bodies_settle(SoftBody *const *bodies, int count, Solver *solver, const SolverStep *step, int *culprit,
                        Error *error)
{
    *culprit = -1;
    SoftBody **waiting = NEW(SoftBody *, count, error);
    Smothered *kept = waiting ? NEW(Smothered, count, error) : NULL;
    bool ok = kept != NULL;
    int waiting_count = 0;
    for (int i = 0; ok && i < count; i++) {
        if (!is_left_stretched(bodies[i]))
            continue;
        waiting[waiting_count] = bodies[i];
        kept[waiting_count].index = i;
        if (bodies[i]->material.shell > 0)
            ok = relax(&waiting[waiting_count], &kept[waiting_count], 1, solver, *step, culprit, error);
        else
            waiting_count++;
    }
    ok = ok && (waiting_count == 0 || relax(waiting, kept, waiting_count, solver, *step, culprit, error));
    free((void *)waiting);
    free(kept);
    return ok;
}
