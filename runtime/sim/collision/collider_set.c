#include "sim/collision/collider_set.h"

#include "core/memory.h"

void collider_set_begin(ColliderSet *set, double seconds)
{
    set->count = set->mesh_count = 0;
    set->is_indexed = false;
    set->seconds = seconds;
}

static void measure_motion(Collider *collider, double seconds)
{
    const ColliderPose from = collider->from, to = collider->to;
    const Quat turn = quat_mul(to.rotation, quat_conjugate(from.rotation));
    const bool turns = turn.x != 0 || turn.y != 0 || turn.z != 0;
    collider->velocity = vec3_scale(vec3_sub(to.position, from.position), 1 / seconds);
    collider->spin = turns ? vec3_scale(quat_log(turn), 1 / seconds) : (Vec3){0, 0, 0};
}

bool collider_set_extend(ColliderSet *set, int count, Error *error)
{
    if (!RESERVE(set->items, set->capacity, set->count + count, error))
        return false;
    set->is_indexed = false;
    set->count += count;
    return true;
}

void collider_set_put(ColliderSet *set, int index, const Collider *given)
{
    Collider *collider = &set->items[index];
    *collider = *given;
    if (set->seconds > 0) {
        measure_motion(collider, set->seconds);
    } else {
        collider->from = collider->to;
        collider->velocity = collider->spin = (Vec3){0, 0, 0};
    }
    if (quat_dot(collider->from.rotation, collider->to.rotation) < 0)
        collider->from.rotation = quat_scale(collider->from.rotation, -1);
}

bool collider_set_add(ColliderSet *set, Collider collider, Error *error)
{
    if (!collider_set_extend(set, 1, error))
        return false;
    collider_set_put(set, set->count - 1, &collider);
    set->mesh_count += collider.shape.type == SHAPE_MESH;
    return true;
}

bool collider_set_add_floor(ColliderSet *set, double height, double friction, Error *error)
{
    const ColliderPose pose = {{0, height, 0}, QUAT_IDENTITY};
    const Collider floor = {.shape = {.type = SHAPE_PLANE}, .from = pose, .to = pose, .friction = friction};
    return collider_set_add(set, floor, error);
}

bool collider_set_index(ColliderSet *set, Error *error)
{
    if (set->is_indexed)
        return true;
    if (!broad_phase_resize(&set->broad_phase, set->count, error))
        return false;
    for (int i = 0; i < set->count; i++)
        set->broad_phase.bounds[i] = shape_bounds(&set->items[i].shape, set->items[i].from, set->items[i].to);
    broad_phase_refit(&set->broad_phase);
    set->is_indexed = true;
    return true;
}

void collider_set_free(ColliderSet *set)
{
    free(set->items);
    broad_phase_free(&set->broad_phase);
    *set = (ColliderSet){0};
}
