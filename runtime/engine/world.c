#include "engine/world.h"

#include "core/memory.h"
#include "sim/settle.h"

/* Of objects with deferred colliders: those of fewer are placed before another thread has woken. */
enum { LEAST_SHARED_OWNERS = 24 };

World *world_new(Error *error)
{
    World *world = NEW(World, 1, error);
    if (world && (world->solver = solver_new(error)))
        return world;
    free(world);
    return NULL;
}

void world_begin(World *world, const WorldSettings *settings, const Host *host, double seconds)
{
    world->step = (SolverStep){.world = settings, .colliders = &world->colliders, .seconds = seconds, .host = host};
    world->body_count = world->rigid_count = world->joint_count = world->tie_count = world->fast_count = 0;
    world->deferred_count = 0;
    world->has_surfaces = false;
    collider_set_begin(&world->colliders, seconds);
}

void world_begin_round(World *world)
{
    world->body_count = world->rigid_count = world->joint_count = world->tie_count = 0;
    world->colliders.count -= option_is_set(world->step.world->floor); /* it goes last again */
}

bool world_add_body(World *world, const Object *owner, SoftBody *body, Error *error)
{
    if (!RESERVE(world->bodies, world->body_capacity, world->body_count + 1, error) ||
        !RESERVE(world->owners, world->owner_capacity, world->body_count + 1, error))
        return false;
    world->owners[world->body_count] = owner;
    world->bodies[world->body_count++] = body;
    return true;
}

bool world_add_rigid(World *world, RigidBody *body, Error *error)
{
    if (!RESERVE(world->rigids, world->rigid_capacity, world->rigid_count + 1, error))
        return false;
    body->index = world->rigid_count;
    world->rigids[world->rigid_count++] = body;
    return true;
}

bool world_add_joint(World *world, RigidJoint *joint, Error *error)
{
    if (!RESERVE(world->joints, world->joint_capacity, world->joint_count + 1, error))
        return false;
    world->joints[world->joint_count++] = joint;
    return true;
}

bool world_add_tie(World *world, BoundTie tie, Error *error)
{
    if (!RESERVE(world->ties, world->tie_capacity, world->tie_count + 1, error))
        return false;
    world->ties[world->tie_count++] = tie;
    return true;
}

bool world_add_collider(World *world, Collider collider, Error *error)
{
    return collider_set_add(&world->colliders, collider, error);
}

bool world_defer_colliders(World *world, Object *owner, int count, ColliderPlacer place, Error *error)
{
    if (!RESERVE(world->deferred, world->deferred_capacity, world->deferred_count + 1, error))
        return false;
    world->deferred[world->deferred_count++] = (DeferredColliders){place, owner, world->colliders.count};
    return collider_set_extend(&world->colliders, count, error);
}

static void place_deferred(World *world)
{
    const Cpu *cpu = &world->step.host->cpu;
    const DeferredColliders *deferred = world->deferred;
    const int count = world->deferred_count;
    if (cpu->threads > 1 && count >= (cpu->always_shares ? 2 : LEAST_SHARED_OWNERS)) {
#pragma omp parallel for schedule(dynamic, 4) num_threads(cpu->threads)
        for (int i = 0; i < count; i++)
            deferred[i].place(deferred[i].owner, &world->colliders, deferred[i].first);
    } else {
        for (int i = 0; i < count; i++)
            deferred[i].place(deferred[i].owner, &world->colliders, deferred[i].first);
    }
    world->deferred_count = 0;
}

bool world_note_fast_collider(World *world, const Object *owner, Collider move, Error *error)
{
    if (!RESERVE(world->fast_colliders, world->fast_capacity, world->fast_count + 1, error))
        return false;
    world->fast_colliders[world->fast_count++] = (FastCollider){owner, move};
    return true;
}

bool world_add_floor(const WorldSettings *settings, ColliderSet *set, Error *error)
{
    return !option_is_set(settings->floor) || collider_set_add_floor(set, settings->floor, settings->friction, error);
}

static bool advance_bodies(World *world, int *culprit, Error *error)
{
    if (world->step.seconds == 0 &&
        !soft_bodies_settle(world->bodies, world->body_count, world->solver, &world->step, culprit, error))
        return false;
    const SolverBodies bodies = {.bodies = world->bodies,
                                 .count = world->body_count,
                                 .rigids = world->rigids,
                                 .joints = world->joints,
                                 .rigid_count = world->rigid_count,
                                 .joint_count = world->joint_count,
                                 .ties = world->ties,
                                 .tie_count = world->tie_count};
    return solver_advance(world->solver, &bodies, &world->step, culprit, error);
}

bool world_solve(World *world, Error *error)
{
    int culprit = -1;
    place_deferred(world);
    if (world_add_floor(world->step.world, &world->colliders, error) && advance_bodies(world, &culprit, error))
        return true;
    if (culprit < 0)
        return false;
    const Object *owner = culprit < world->body_count ? world->owners[culprit]
                                                      : world->rigids[culprit - world->body_count]->membership.owner;
    return error_prefix(error, "%s \"%s\": ", owner->kind->name, owner->name);
}

void world_free(World *world)
{
    if (!world)
        return;
    solver_free(world->solver);
    collider_set_free(&world->colliders);
    free((void *)world->bodies);
    free((void *)world->owners);
    free((void *)world->rigids);
    free((void *)world->joints);
    free(world->ties);
    free(world->deferred);
    free(world->fast_colliders);
    free(world);
}
