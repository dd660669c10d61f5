/* The stage as a place: what a ray hits, and what goes along with a teleport. */
#include "engine/stage.h"

Obstacles *stage_obstacles(Stage *stage, Error *error)
{
    if (stage->obstacles.is_listed)
        return obstacles_list_new(&stage->obstacles, error) ? &stage->obstacles : NULL;
    int count;
    Object *const *order = stage_order(stage, &count);
    return obstacles_list(&stage->obstacles, order, count, error) ? &stage->obstacles : NULL;
}

bool stage_raycast(Stage *stage, Ray ray, bool characters, StageHit *hit, Error *error)
{
    *hit = (StageHit){.distance = NAN};
    RayHit on_floor;
    const ColliderPose floor = {{0, stage->world.floor, 0}, QUAT_IDENTITY};
    if (option_is_set(stage->world.floor) && shape_raycast(&(Shape){.type = SHAPE_PLANE}, floor, ray, &on_floor)) {
        *hit = (StageHit){on_floor.distance, on_floor.normal, NULL};
        ray.distance = hit->distance;
    }
    Obstacles *obstacles = stage_obstacles(stage, error);
    return obstacles &&
           obstacles_raycast(obstacles, characters ? OBSTACLE_CHARACTER : OBSTACLE_SCENERY, ray, hit, error);
}

typedef struct Ancestry {
    const Object *wanted;
    bool found;
} Ancestry;

static void look_for_ancestor(void *context, Object *object)
{
    Ancestry *ancestry = context;
    ancestry->found = ancestry->found || object == ancestry->wanted;
    if (!ancestry->found && object->kind->visit_dependencies)
        object->kind->visit_dependencies(object, look_for_ancestor, context);
}

bool object_follows(const Object *object, const Object *leader)
{
    Ancestry ancestry = {leader, object == leader};
    if (!ancestry.found && object->kind->visit_dependencies)
        object->kind->visit_dependencies(object, look_for_ancestor, &ancestry);
    return ancestry.found;
}

bool stage_carry(const Object *moved, const Jump *jump, Error *error)
{
    const ObjectList *carried = followers_find(moved, error);
    for (int i = 0; carried && i < carried->count; i++) {
        Object *object = carried->items[i];
        if (object->kind->carry) {
            stage_touch(object);
            object->kind->carry(object, jump);
        }
    }
    return carried;
}
