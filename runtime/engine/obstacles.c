#include "engine/obstacles.h"

#include "core/memory.h"

typedef struct ObstacleItem {
    Object *object;
    int next_touched;
    bool is_touched;
    int shape_count;
    Shape shape; /* the last, and its pose, as they were measured */
    ColliderPose pose;
} ObstacleItem;

/* One of the list of items that move with an object. */
typedef struct Watcher {
    ObstacleClass which;
    int item;
    int next; /* counted from 1; 0 ends the list */
} Watcher;

typedef struct Listing {
    Obstacles *obstacles;
    Watcher watcher;
    Error *error;
    bool ok;
} Listing;

static void watch(void *context, Object *object)
{
    Listing *listing = context;
    Obstacles *obstacles = listing->obstacles;
    listing->ok = listing->ok && RESERVE(obstacles->watchers, obstacles->watcher_capacity, obstacles->watcher_count + 1,
                                         listing->error);
    if (!listing->ok)
        return;
    listing->watcher.next = object->first_watcher;
    obstacles->watchers[obstacles->watcher_count] = listing->watcher;
    object->first_watcher = ++obstacles->watcher_count;
    if (object->kind->visit_dependencies)
        object->kind->visit_dependencies(object, watch, context);
}

static void touch_item(ObstacleGroup *group, int index)
{
    ObstacleItem *item = &group->items[index];
    if (group->all_touched || item->is_touched)
        return;
    item->is_touched = true;
    item->next_touched = group->first_touched;
    group->first_touched = index;
}

static bool add_item(Obstacles *obstacles, Object *object, Error *error)
{
    object->is_listed = true;
    const ObstacleClass which = object->kind->obstacle_class ? object->kind->obstacle_class(object) : OBSTACLE_NONE;
    if (which == OBSTACLE_NONE)
        return true;
    ObstacleGroup *group = &obstacles->groups[which];
    if (!RESERVE(group->items, group->capacity, group->count + 1, error))
        return false;
    Listing listing = {obstacles, {.which = which, .item = group->count}, error, true};
    group->items[group->count++] = (ObstacleItem){.object = object};
    touch_item(group, group->count - 1);
    watch(&listing, object);
    return listing.ok;
}

bool obstacles_list(Obstacles *obstacles, Object *const *objects, int count, Error *error)
{
    obstacles->watcher_count = 0;
    obstacles->first_new = NULL;
    obstacles_touch_all(obstacles);
    for (int i = 0; i < OBSTACLE_CLASS_COUNT; i++)
        obstacles->groups[i].count = 0;
    for (int i = 0; i < count; i++)
        objects[i]->first_watcher = 0;
    for (int i = 0; i < count; i++)
        if (!add_item(obstacles, objects[i], error))
            return false;
    return obstacles->is_listed = true;
}

void obstacles_note_new(Obstacles *obstacles, Object *object)
{
    object->next_new = obstacles->first_new;
    obstacles->first_new = object;
}

bool obstacles_list_new(Obstacles *obstacles, Error *error)
{
    for (; obstacles->is_listed && obstacles->first_new; obstacles->first_new = obstacles->first_new->next_new)
        obstacles->is_listed = add_item(obstacles, obstacles->first_new, error);
    return obstacles->is_listed;
}

void obstacles_touch(Obstacles *obstacles, Object *object)
{
    if (!obstacles->is_listed || obstacles->is_reading || object->touched_at == obstacles->refreshes)
        return;
    object->touched_at = obstacles->refreshes;
    for (int next = object->first_watcher; next > 0; next = obstacles->watchers[next - 1].next) {
        const Watcher *watcher = &obstacles->watchers[next - 1];
        touch_item(&obstacles->groups[watcher->which], watcher->item);
    }
}

void obstacles_touch_all(Obstacles *obstacles)
{
    for (ObstacleGroup *group = obstacles->groups; group < obstacles->groups + OBSTACLE_CLASS_COUNT; group++)
        group->all_touched = true;
}

static bool read_shapes(Obstacles *obstacles, Object *object, ObstacleVisitor visit, void *context, Error *error)
{
    obstacles->is_reading = true;
    const bool ok = object->kind->visit_obstacles(object, visit, context, error);
    obstacles->is_reading = false;
    return ok;
}

typedef struct Measure {
    ObstacleItem *item;
    Aabb *bounds;
} Measure;

static void add_shape(void *context, const Obstacle *obstacle)
{
    const Measure *measure = context;
    const Collider *move = &obstacle->move;
    *measure->bounds = aabb_union(*measure->bounds, aabb_union(shape_bounds(&move->shape, obstacle->before, move->from),
                                                               shape_bounds(&move->shape, move->from, move->to)));
    measure->item->shape_count++;
    measure->item->shape = move->shape;
    measure->item->pose = move->to;
}

static bool measure(Obstacles *obstacles, ObstacleGroup *group, int index, Error *error)
{
    ObstacleItem *item = &group->items[index];
    item->is_touched = false;
    item->shape_count = 0;
    group->broad_phase.bounds[index] = AABB_EMPTY;
    return read_shapes(obstacles, item->object, add_shape, &(Measure){item, &group->broad_phase.bounds[index]}, error);
}

static bool refresh(Obstacles *obstacles, ObstacleGroup *group, Error *error)
{
    if (!group->all_touched && group->first_touched < 0)
        return true;
    obstacles->refreshes++;
    bool ok = true;
    if (group->all_touched || group->count > group->broad_phase.tree.leaf_count) {
        const int room = group->all_touched ? group->count : 2 * group->count;
        ok = broad_phase_resize(&group->broad_phase, room, error);
        for (int item = group->count; ok && item < room; item++)
            group->broad_phase.bounds[item] = AABB_EMPTY;
        for (int item = 0; ok && item < group->count; item++)
            ok = measure(obstacles, group, item, error);
        if (ok)
            broad_phase_refit(&group->broad_phase);
    } else {
        for (int item = group->first_touched; ok && item >= 0; item = group->items[item].next_touched) {
            ok = measure(obstacles, group, item, error);
            broad_phase_move(&group->broad_phase, item);
        }
    }
    group->first_touched = -1;
    group->all_touched = !ok;
    return ok;
}

typedef struct Cast {
    Obstacles *obstacles;
    const ObstacleGroup *group;
    Ray ray;
    StageHit *hit;
    Object *object; /* the one being tried */
    Error *error;
    bool ok;
} Cast;

static void cast_at_shape(Cast *cast, const Shape *shape, const ColliderPose *pose)
{
    RayHit hit;
    if (!shape_raycast(shape, *pose, cast->ray, &hit) || (hit.distance == cast->ray.distance && cast->hit->object &&
                                                          object_compare(cast->object, cast->hit->object) < 0))
        return;
    *cast->hit = (StageHit){hit.distance, hit.normal, cast->object};
    cast->ray.distance = hit.distance;
}

static void cast_at_obstacle(void *context, const Obstacle *obstacle)
{
    cast_at_shape(context, &obstacle->move.shape, &obstacle->move.to);
}

/* An object that is one simple shape is still as it was measured, since it has not been touched. */
static void cast_at_item(void *context, int index)
{
    Cast *cast = context;
    const ObstacleItem *item = &cast->group->items[index];
    cast->object = item->object;
    if (item->shape_count == 1 && item->shape.type != SHAPE_MESH)
        cast_at_shape(cast, &item->shape, &item->pose);
    else
        cast->ok = cast->ok && read_shapes(cast->obstacles, cast->object, cast_at_obstacle, cast, cast->error);
}

bool obstacles_raycast(Obstacles *obstacles, ObstacleClass last, Ray ray, StageHit *hit, Error *error)
{
    Cast cast = {.obstacles = obstacles, .ray = ray, .hit = hit, .error = error, .ok = true};
    for (ObstacleGroup *group = obstacles->groups; cast.ok && group <= obstacles->groups + last; group++) {
        if (!refresh(obstacles, group, error))
            return false;
        cast.group = group;
        broad_phase_cast(&group->broad_phase, ray.origin, ray.direction, &cast.ray.distance, cast_at_item, &cast);
    }
    return cast.ok;
}

typedef struct Search {
    const ObstacleGroup *group;
    ObjectList *found;
    Error *error;
    bool ok;
} Search;

static void add_found(void *context, int item)
{
    Search *search = context;
    ObjectList *found = search->found;
    if (item >= search->group->count) /* infinite bounds meet even empty ones */
        return;
    search->ok = search->ok && RESERVE(found->items, found->capacity, found->count + 1, search->error);
    if (search->ok)
        found->items[found->count++] = search->group->items[item].object;
}

static int compare_slots(const void *left, const void *right)
{
    return (int)(*(Object *const *)left)->handle.slot - (int)(*(Object *const *)right)->handle.slot;
}

void object_list_sort(ObjectList *list)
{
    if (list->count > 1)
        qsort((void *)list->items, (size_t)list->count, sizeof(Object *), compare_slots);
}

bool obstacles_find(Obstacles *obstacles, ObstacleClass last, Aabb bounds, ObjectList *found, Error *error)
{
    found->count = 0;
    Search search = {.found = found, .error = error, .ok = true};
    for (ObstacleGroup *group = obstacles->groups; search.ok && group <= obstacles->groups + last; group++) {
        if (!refresh(obstacles, group, error))
            return false;
        search.group = group;
        broad_phase_query(&group->broad_phase, bounds, add_found, &search);
    }
    object_list_sort(found);
    return search.ok;
}

void obstacles_free(Obstacles *obstacles)
{
    for (ObstacleGroup *group = obstacles->groups; group < obstacles->groups + OBSTACLE_CLASS_COUNT; group++) {
        broad_phase_free(&group->broad_phase);
        free(group->items);
    }
    free(obstacles->watchers);
    *obstacles = (Obstacles){0};
}
