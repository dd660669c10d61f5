/* Gauss-Seidel over surface contacts. They reach their particles by index, so those are copied to arrays in which each
 * is one load. */
#include "core/lanes_shuffle.h"
#include "sim/contact_solver.h"
#include "sim/tolerances.h"

/* A body's inverse masses are scaled to its own mean particle, and here to that of the island's first body. */
static void spread(const ContactSolver *solver, const SoftBody *body, double unit_mass)
{
    const Lanes scale = lanes_splat((float)(unit_mass / soft_body_particle_mass(body)));
    Float4 *positions = (Float4 *)solver->positions + body->plan->first_particle;
    Float4 *velocities = (Float4 *)solver->velocities + body->plan->first_particle;
    for (ptrdiff_t i = 0; i < body->shape.block_count; i++) {
        const ParticleBlock *block = &body->blocks[i];
        const Quads at = {block->position.x, block->position.y, block->position.z, block->inverse_mass * scale};
        quads_store(positions + i * LANE_COUNT, quads_transpose(at));
        quads_store(velocities + i * LANE_COUNT, quads_from_lanes3(block->velocity));
    }
}

static void collect(const ContactSolver *solver, SoftBody *body)
{
    const Float4 *positions = (Float4 *)solver->positions + body->plan->first_particle;
    const Float4 *velocities = (Float4 *)solver->velocities + body->plan->first_particle;
    for (ptrdiff_t i = 0; i < body->shape.block_count; i++) {
        body->blocks[i].position = quads_to_lanes3(quads_load(positions + i * LANE_COUNT));
        body->blocks[i].velocity = quads_to_lanes3(quads_load(velocities + i * LANE_COUNT));
    }
}

LANES_INLINE HalfLanes blend(const HalfLanes *values, const SurfaceContact *contact)
{
    const int32_t *at = contact->particles;
    return (values[at[0]] * contact->weights[0] + values[at[1]] * contact->weights[1]) +
           (values[at[2]] * contact->weights[2] + values[at[3]] * contact->weights[3]);
}

LANES_INLINE float gap_of(const HalfLanes *positions, const SurfaceContact *contact, float elapsed)
{
    return half_dot(blend(positions, contact), contact->normal) + contact->offset - contact->closing * elapsed;
}

LANES_INLINE float at_least_zero(float x)
{
    return x > 0 ? x : 0;
}

LANES_INLINE float sum_of(HalfLanes a)
{
    return (a[0] + a[1]) + (a[2] + a[3]);
}

/* False where its free particles have too little leverage on it, and would be flung. */
static bool push_apart(const ContactSolver *solver, const SurfaceContact *contact, float gap, float seconds)
{
    HalfLanes *positions = solver->positions, *velocities = solver->velocities;
    const int32_t *at = contact->particles;
    const HalfLanes inverse_masses = {positions[at[0]][3], positions[at[1]][3], positions[at[2]][3],
                                      positions[at[3]][3]};
    const HalfLanes squares = contact->weights * contact->weights;
    if (sum_of((HalfLanes)((HalfMask)squares & (inverse_masses > 0))) < LEAST_CONTACT_LEVERAGE)
        return false;
    const HalfLanes shares = contact->weights * inverse_masses / sum_of(squares * inverse_masses);
    const HalfLanes relative = blend(velocities, contact) - contact->velocity;
    const float leaving = half_dot(relative, contact->normal);
    const float stopped = at_least_zero(-leaving - at_least_zero(gap / seconds - leaving));
    const HalfLanes slide = relative - contact->normal * leaving;
    const float speed = half_length(slide), grip = contact->friction * stopped;
    const HalfLanes braked = slide * (speed > grip ? grip / speed : 1);
    const float most = (stopped + PUSHING_SPEED) * seconds, push = -gap < most ? -gap : most;
    const HalfLanes move = contact->normal * push - braked * seconds, change = contact->normal * stopped - braked;
    for (int i = 0; i < CONTACT_PARTICLES; i++) {
        positions[at[i]] += move * shares[i];
        velocities[at[i]] += change * shares[i];
    }
    return true;
}

/* Over the close contacts, each of which may give by that share of its cushion. Returns the least gap that it met. */
static float take_round(const ContactSolver *solver, const ContactProblem *problem, int count, float give)
{
    float deepest = 0;
    for (int i = 0; i < count; i++) {
        const SurfaceContact *contact = &problem->contacts[solver->close[i]];
        const float gap = gap_of(solver->positions, contact, problem->elapsed) + give * contact->cushion;
        if (gap < -SETTLED_PUSH / 2 && push_apart(solver, contact, gap, problem->seconds))
            deepest = gap < deepest ? gap : deepest;
    }
    return deepest;
}

LANES_INLINE bool has_stayed(HalfLanes position, HalfLanes from, float seconds)
{
    return half_dot(position - from, position - from) < SLEEPING_SPEED * SLEEPING_SPEED * seconds * seconds;
}

/* Contacts part what overlaps by moves that no friction sees, so a heap would creep. Where most of a cloth has hardly
 * moved in the last few substeps, such particles as touch something still are put back (Macklin and others, "Unified
 * Particle Physics for Real-Time Applications", 2014). They keep their velocities, so any steady force frees them. */
static void put_to_sleep(const ContactSolver *solver, const ContactProblem *problem, int count)
{
    for (int i = 0; i < count; i++) {
        const SurfaceContact *contact = &problem->contacts[solver->close[i]];
        for (int j = 0;
             contact->friction > 0 && half_dot(contact->velocity, contact->velocity) == 0 && j < CONTACT_PARTICLES; j++)
            solver->velocities[contact->particles[j]][3] = 1;
    }
    for (int i = 0; i < problem->body_count; i++) {
        const SoftBody *body = problem->bodies[i];
        if (body->shape.triangle_count == 0 || body->shape.enclosure != ENCLOSES_NOTHING ||
            body->shape.crossing_count > 0)
            continue;
        HalfLanes *positions = solver->positions + body->plan->first_particle;
        HalfLanes *dozes = solver->dozes + body->plan->first_particle;
        const HalfLanes *from = problem->has_dozed ? dozes : body->plan->surface->from;
        const HalfLanes *velocities = solver->velocities + body->plan->first_particle;
        int moving = 0;
        for (int slot = 0; slot < soft_body_slot_count(body); slot++)
            moving += !has_stayed(positions[slot], from[slot], problem->awake);
        for (int slot = 0; 2 * moving < body->shape.particle_count && slot < soft_body_slot_count(body); slot++)
            if (velocities[slot][3] == 1 && positions[slot][3] > 0 &&
                has_stayed(positions[slot], from[slot], problem->awake))
                positions[slot] = (HalfLanes){from[slot][0], from[slot][1], from[slot][2], positions[slot][3]};
        memcpy(dozes, positions, (size_t)soft_body_slot_count(body) * sizeof *dozes);
    }
}

/* As a new search would. Contacts that conflict would otherwise go on pushing, and a heap would creep. */
static void forgive_overlaps(const ContactSolver *solver, const ContactProblem *problem, int count)
{
    for (int i = 0; i < count; i++) {
        SurfaceContact *contact = &problem->contacts[solver->close[i]];
        contact->offset += at_least_zero(-gap_of(solver->positions, contact, problem->elapsed));
    }
}

void KERNEL(contact_solver_solve)(ContactSolver *solver, const ContactProblem *problem)
{
    if (problem->contact_count == 0)
        return;
    for (int i = 0; i < problem->body_count; i++)
        spread(solver, problem->bodies[i], soft_body_particle_mass(problem->bodies[0]));
    int count = 0;
    float deepest = 0;
    for (int i = 0; i < problem->contact_count; i++) {
        const float gap = gap_of(solver->positions, &problem->contacts[i], problem->elapsed);
        solver->close[count] = i;
        count += ((gap < CLOSE_GAP) | problem->is_pressed) & !problem->contacts[i].is_soft;
        if (gap < 0 && push_apart(solver, &problem->contacts[i], gap, problem->seconds))
            deepest = gap < deepest ? gap : deepest;
    }
    for (int round = 1; round < CONTACT_ROUNDS && deepest < -SETTLED_PUSH; round++)
        deepest = take_round(solver, problem, count, 0);
    /* Where not all can keep their distance, it is enough that none crosses. */
    for (int round = 0; problem->is_pressed && round < PRESSED_ROUNDS && deepest < -SETTLED_PUSH; round++)
        deepest = take_round(solver, problem, count, 1);
    if (problem->awake > 0) {
        put_to_sleep(solver, problem, count);
        forgive_overlaps(solver, problem, count);
    }
    for (int i = 0; i < problem->body_count; i++)
        collect(solver, problem->bodies[i]);
}
