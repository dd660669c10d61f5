/* Asks the broad phase for the colliders near a body, and lays them out for the kernel. */
#include "sim/collision/contact.h"

#include "core/memory.h"
#include "sim/tolerances.h"

enum { MOST_INSERTED = 64 };

bool contacts_check(Contacts *contacts, Error *error)
{
    const bool lacked = contacts->lacks_memory;
    contacts->lacks_memory = false;
    return !lacked || error_set(error, "there is not enough memory for the colliders near a body");
}

void contacts_free(Contacts *contacts)
{
    free(contacts->blocks);
    free(contacts->near);
    *contacts = (Contacts){0};
}

void contacts_begin(Contacts *contacts, const ColliderSet *set, const ContactBody *body)
{
    contacts->set = set;
    contacts->body = *body;
    contacts->near_count = 0;
    contacts->depth = 0;
    contacts->has_capsules = false;
    for (int axis = 0; axis < 3; axis++) {
        contacts->low[axis] = INFINITY;
        contacts->high[axis] = -INFINITY;
    }
}

static void put_vector(Lanes to[3], int lane, Vec3 v)
{
    to[0][lane] = (float)v.x;
    to[1][lane] = (float)v.y;
    to[2][lane] = (float)v.z;
}

static void put_rotation(Lanes to[4], int lane, Quat q)
{
    put_vector(to, lane, (Vec3){q.x, q.y, q.z});
    to[3][lane] = (float)q.w;
}

static void clear_block(ColliderBlock *block)
{
    memset(block, 0, offsetof(ColliderBlock, position));
    block->rotation_from[3] = block->rotation_to[3] = lanes_splat(1);
    block->radius = lanes_splat(-INFINITY);
}

/* Any point of a plane that does not turn stands for it, and the nearest loses least in a float. */
static Vec3 start_about(const Collider *collider, Vec3 origin)
{
    const Vec3 start = vec3_sub(collider->from.position, origin);
    if (collider->shape.type != SHAPE_PLANE || vec3_length(collider->spin) > 0)
        return start;
    const Vec3 normal = quat_rotate(collider->from.rotation, (Vec3){0, 1, 0});
    return vec3_scale(normal, vec3_dot(start, normal));
}

static void put_collider(ColliderBlock *block, int lane, const Collider *collider, const ContactBody *body)
{
    const Shape *shape = &collider->shape;
    const double turning = vec3_length(collider->spin);
    const double speed = vec3_length(collider->velocity) + turning * vec3_length(shape->half_size);
    put_vector(block->from, lane, start_about(collider, body->origin));
    put_vector(block->travel, lane, vec3_sub(collider->to.position, collider->from.position));
    put_rotation(block->rotation_from, lane, collider->from.rotation);
    put_rotation(block->rotation_to, lane, collider->to.rotation);
    put_vector(block->half_size, lane, shape->half_size);
    put_vector(block->velocity, lane, collider->velocity);
    put_vector(block->spin, lane, collider->spin);
    block->turning[lane] = (float)turning;
    block->radius[lane] = (float)(shape->radius + body->radius);
    const double thinnest = fmin(shape->half_size.x, fmin(shape->half_size.y, shape->half_size.z));
    block->depth[lane] = shape_is_bounded(shape) ? block->radius[lane] + (float)thinnest : INFINITY;
    block->speed[lane] = shape_is_bounded(shape) ? (float)speed : INFINITY;
    block->friction[lane] = (float)sqrt(collider->friction * body->friction);
    block->colliders[lane] = collider;
}

static void note_near(void *context, int collider)
{
    Contacts *contacts = context;
    const Collider *item = &contacts->set->items[collider];
    if (item->shape.type == SHAPE_MESH || !collider_meets(item, &contacts->body.membership))
        return;
    Error error;
    if (RESERVE(contacts->near, contacts->near_capacity, contacts->near_count + 1, &error))
        contacts->near[contacts->near_count++] = collider;
    else
        contacts->lacks_memory = true;
}

static int compare_indexes(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Most bodies have a few dozen, for which qsort's calls would cost more than finding them. */
static void sort_indexes(int *indexes, int count)
{
    if (count > MOST_INSERTED) {
        qsort(indexes, (size_t)count, sizeof *indexes, compare_indexes);
        return;
    }
    for (int i = 1; i < count; i++) {
        const int index = indexes[i];
        int at = i;
        for (; at > 0 && indexes[at - 1] > index; at--)
            indexes[at] = indexes[at - 1];
        indexes[at] = index;
    }
}

static bool reserve_blocks(Contacts *contacts)
{
    if (lanes_needed(contacts->near_count) <= contacts->block_capacity)
        return true;
    Error error;
    free(contacts->blocks);
    contacts->blocks = NEW_ALIGNED(ColliderBlock, lanes_needed(contacts->near_capacity), &error);
    contacts->block_capacity = contacts->blocks ? lanes_needed(contacts->near_capacity) : 0;
    return contacts->blocks != NULL;
}

void contacts_select(Contacts *contacts, const float low[3], const float high[3])
{
    for (int axis = 0; axis < 3; axis++) {
        contacts->low[axis] = fminf(contacts->low[axis], low[axis]);
        contacts->high[axis] = fmaxf(contacts->high[axis], high[axis]);
    }
    const Vec3 least = {contacts->low[0], contacts->low[1], contacts->low[2]};
    const Vec3 most = {contacts->high[0], contacts->high[1], contacts->high[2]};
    const double reach = contacts->body.radius + BOUNDS_ROUNDING * (1 + vec3_length(least) + vec3_length(most));
    const Aabb region = {vec3_add(contacts->body.origin, least), vec3_add(contacts->body.origin, most)};
    contacts->near_count = 0;
    broad_phase_query(&contacts->set->broad_phase, aabb_grow(region, reach), note_near, contacts);
    if (!reserve_blocks(contacts)) {
        contacts->lacks_memory = true;
        contacts->near_count = 0;
    }
    sort_indexes(contacts->near, contacts->near_count);
    for (int i = 0; i < contacts->near_count; i++) {
        ColliderBlock *block = &contacts->blocks[i / LANE_COUNT];
        if (i % LANE_COUNT == 0)
            clear_block(block);
        put_collider(block, i % LANE_COUNT, &contacts->set->items[contacts->near[i]], &contacts->body);
        const ShapeType type = block->colliders[i % LANE_COUNT]->shape.type;
        contacts->has_capsules |= type == SHAPE_SPHERE || type == SHAPE_CAPSULE;
        contacts->depth = fmaxf(contacts->depth, block->depth[i % LANE_COUNT]);
    }
}
