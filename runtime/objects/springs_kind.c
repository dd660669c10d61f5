/* Spring bones step straight after their skeleton and before whatever follows its bones, so each is solved by itself,
 * among the colliders that are within its reach. */
#include "objects/springs_kind.h"

#include "core/limit.h"
#include "core/memory.h"
#include "engine/world.h"
#include "objects/capsules.h"
#include "objects/ragdoll_kind.h"
#include "objects/skeleton_driver.h"
#include "objects/skeleton_object.h"
#include "sim/spring_bones.h"

#include <string.h>

typedef struct SpringsDefinition {
    ObjectDefinition object;
    Value skeleton, root;
    Vec3 tip;
    SpringSettings settings;
} SpringsDefinition;

typedef struct SpringsObject {
    Object object;
    BoneHandle root;
    Vec3 tip; /* or unset */
    SpringSettings settings;
    SpringBones bones;

    /* Working memory. */
    ColliderSet colliders;
    ObjectList near;
} SpringsObject;

static const SpringsDefinition defaults = {
    .object = {.bake = true},
    .tip = {OPTION_UNSET, OPTION_UNSET, OPTION_UNSET},
    .settings =
        {.stiffness = 0.5, .damping = 5, .gravity = 1, .radius = 0.01, .friction = 0.1, .contact = CONTACT_AS_WORLD},
};

#define SETTING(member, ...)                                                                                           \
    OPTION_NAMED(#member, SpringsDefinition, settings.member, NUMBER, __VA_ARGS__, .flags = OPTION_WRITABLE)
static const Option rows[] = {
    OPTION(SpringsDefinition, root, VALUE, "the first bone that swings: one of `skeleton`, or SKELETON:BONE",
           .flags = OPTION_REQUIRED),
    OPTION(SpringsDefinition, skeleton, VALUE, "the skeleton that it moves"),
    OPTION(SpringsDefinition, tip, VEC3, "where leaf bones end, in their own space"),
    SETTING(stiffness, "from 0, which hangs limp, to 1, which keeps the pose", .maximum = 1),
    SETTING(damping, "the rate at which swinging dies away, per second", .maximum = LIMIT_MAGNITUDE),
    SETTING(gravity, "the share of the world's gravity that it feels", .minimum = -1000, .maximum = 1000),
    SETTING(radius, "how far its joints keep from colliders, in metres", .maximum = LIMIT_MAGNITUDE),
    SETTING(drag, "how much the air moves it", .maximum = 1000),
    SETTING(friction, "its coefficient of friction", .maximum = 100),
    OPTION_NAMED("contact", SpringsDefinition, settings.contact, CHOICE,
                 "what of it collides: points or surface; as the world says by default", .flags = OPTION_WRITABLE,
                 .choices = contact_names),
    OPTION_NAMED("link", SpringsDefinition, settings.link, BOOLEAN,
                 "whether neighbouring strands are joined, as in a skirt"),
};

static const OptionTable options = {OPTION_TABLE(SpringsDefinition, rows), .defaults = &defaults,
                                    .base = &object_options};

Object *springs_object_skeleton(const Object *object)
{
    return stage_object(object->stage, ((const SpringsObject *)object)->root.skeleton);
}

int springs_object_bone_count(const Object *object)
{
    const SpringBones *bones = &((const SpringsObject *)object)->bones;
    int count = 0;
    while (count < bones->node_count && bones->nodes[count].bone != NO_BONE)
        count++;
    return count;
}

/* The springs that move a bone of a skeleton, or NULL. */
static const Object *mover_of(const Object *skeleton, int bone)
{
    const SkeletonObject *self = (const SkeletonObject *)skeleton;
    return bone < self->mover_capacity ? stage_object(skeleton->stage, self->movers[bone]) : NULL;
}

static bool claim_bones(const SpringsObject *self, SkeletonObject *skeleton, Error *error)
{
    const Rig *rig = skeleton_rig(skeleton->posed);
    const int count = springs_object_bone_count(&self->object);
    for (int i = 0; i < count; i++) {
        const int bone = self->bones.nodes[i].bone;
        const Object *other = mover_of(&skeleton->object, bone);
        if (other)
            return error_set(error, "bone \"%s\" is already moved by the %s \"%s\"", rig->bones[bone].name,
                             other->kind->name, other->name);
    }
    if (!RESERVE(skeleton->movers, skeleton->mover_capacity, rig->bone_count, error))
        return false;
    for (int i = 0; i < count; i++)
        skeleton->movers[self->bones.nodes[i].bone] = self->object.handle;
    return true;
}

static bool create(Object *object, const void *given, const OptionContext *context, Error *error)
{
    (void)context;
    SpringsObject *self = (SpringsObject *)object;
    const SpringsDefinition *definition = given;
    if (!bone_handle_read(object->stage, &definition->skeleton, &definition->root, "root", &self->root, error))
        return false;
    self->tip = definition->tip;
    self->settings = definition->settings;
    Skeleton *pose = skeleton_object_posed(springs_object_skeleton(object));
    const Vec3 *tip = option_is_set(self->tip.x) ? &self->tip : NULL;
    return spring_bones_init(&self->bones, pose, self->root.bone, tip, self->settings.link, error) &&
           claim_bones(self, as_skeleton_object(springs_object_skeleton(object)), error);
}

static void destroy(Object *object)
{
    SpringsObject *self = (SpringsObject *)object;
    spring_bones_free(&self->bones);
    collider_set_free(&self->colliders);
    free((void *)self->near.items);
}

static void describe(Object *object, void *out)
{
    const SpringsObject *self = (SpringsObject *)object;
    SpringsDefinition *definition = out;
    Object *skeleton = springs_object_skeleton(object);
    if (skeleton)
        definition->skeleton = value_reference(REFERENCE_OBJECT, skeleton);
    definition->root = value_integer(self->root.bone + 1);
    definition->tip = self->tip;
    definition->settings = self->settings;
}

static bool configure(Object *object, const void *definition, const Option *changed, const OptionContext *context,
                      Error *error)
{
    (void)changed, (void)context, (void)error;
    ((SpringsObject *)object)->settings = ((const SpringsDefinition *)definition)->settings;
    return true;
}

static void visit_dependencies(const Object *object, DependencyVisitor visit, void *context)
{
    stage_visit(object->stage, ((const SpringsObject *)object)->root.skeleton, visit, context);
}

static int rank(const Object *object)
{
    const Object *skeleton = springs_object_skeleton(object);
    return (skeleton ? skeleton_kind.rank(skeleton) : RANK_SKELETON) + 1;
}

static void carry(Object *object, const Jump *jump)
{
    spring_bones_carry(&((SpringsObject *)object)->bones, jump_pose(jump));
}

/* The capsule that the bones grow from yields to their input pose: an ear may lie within the head's. */
static bool yield_to_pose(const SpringsObject *self, Collider *capsule)
{
    const Vec3 axis = quat_rotate(capsule->to.rotation, (Vec3){0, 1, 0});
    const double half_length = capsule->shape.half_size.y;
    for (const SpringNode *node = self->bones.nodes; node < self->bones.nodes + self->bones.node_count; node++) {
        const Vec3 offset = vec3_sub(node->goal, capsule->to.position);
        const double along = scalar_clamp(vec3_dot(offset, axis), -half_length, half_length);
        const double room = vec3_length(vec3_add_scaled(offset, axis, -along)) - self->settings.radius;
        if (!node->is_held)
            capsule->shape.radius = fmin(capsule->shape.radius, room);
    }
    return capsule->shape.radius > 0;
}

/* The nearest bone above the root that has a capsule. Capsules are in the order of their bones. */
static int base_capsule(Object *skeleton, int count, int root)
{
    const Rig *rig = skeleton_rig(skeleton_object_posed(skeleton));
    int index = count - 1;
    for (int bone = rig->bones[root].parent; bone != NO_BONE; bone = rig->bones[bone].parent) {
        while (index >= 0 && capsule_bone(skeleton, index) > bone)
            index--;
        if (index >= 0 && capsule_bone(skeleton, index) == bone)
            return index;
    }
    return -1;
}

static bool gather_capsules(SpringsObject *self, Object *skeleton, bool is_own, Error *error)
{
    int count;
    if (!capsules_prepare(skeleton, &count, error))
        return false;
    const int base = is_own ? base_capsule(skeleton, count, self->root.bone) : -1;
    for (int i = 0; i < count; i++) {
        if ((is_own && mover_of(skeleton, capsule_bone(skeleton, i))) || capsule_is_excepted(skeleton, i))
            continue;
        Collider capsule = capsule_move(skeleton, i);
        if ((i != base || yield_to_pose(self, &capsule)) && !collider_set_add(&self->colliders, capsule, error))
            return false;
    }
    return true;
}

typedef struct Gathering {
    ColliderSet *colliders;
    const Object *own;
    Error *error;
    bool ok;
} Gathering;

/* A skeleton that comes no earlier in the order may not be final yet, so what it carries is met a step late. */
static void gather_obstacle(void *context, const Obstacle *obstacle)
{
    Gathering *gathering = context;
    const Object *own = gathering->own, *carrier = obstacle->carrier;
    if (carrier == own && mover_of(own, obstacle->bone))
        return;
    Collider move = obstacle->move;
    if (carrier && carrier != own && skeleton_kind.rank(carrier) >= skeleton_kind.rank(own)) {
        move.to = move.from;
        move.from = obstacle->before;
    }
    gathering->ok = gathering->ok && collider_set_add(gathering->colliders, move, gathering->error);
}

static bool gather_colliders(SpringsObject *self, Object *own, double seconds, Error *error)
{
    Stage *stage = self->object.stage;
    collider_set_begin(&self->colliders, seconds);
    for (Object *skeleton = own; skeleton; skeleton = skeleton_object_parent(skeleton))
        if (!gather_capsules(self, skeleton, skeleton == own, error))
            return false;
    const Aabb reach = spring_bones_reach(&self->bones, self->settings.radius, seconds);
    Obstacles *obstacles = stage_obstacles(stage, error);
    if (!obstacles || !obstacles_find(obstacles, OBSTACLE_CARRIED, reach, &self->near, error))
        return false;
    Gathering gathering = {&self->colliders, own, error, true};
    for (int i = 0; i < self->near.count; i++)
        if (!self->near.items[i]->kind->visit_obstacles(self->near.items[i], gather_obstacle, &gathering, error))
            return false;
    return gathering.ok && world_add_floor(&stage->world, &self->colliders, error);
}

static bool follow(Object *object, const Step *step, Error *error)
{
    SpringsObject *self = (SpringsObject *)object;
    Object *skeleton = springs_object_skeleton(object);
    if (!skeleton)
        return true;
    Skeleton *pose = ragdoll_pose_or_posed(skeleton);
    spring_bones_aim(&self->bones, pose);
    if (step->seconds > 0 && !gather_colliders(self, skeleton, step->seconds, error))
        return false;
    const Stage *stage = object->stage;
    const SolverStep solver_step = {
        .world = &stage->world, .colliders = &self->colliders, .seconds = step->seconds, .host = stage->host};
    if (!spring_bones_advance(&self->bones, &self->settings, stage->physics->solver, &solver_step, error))
        return error_prefix(error, "springs \"%s\": ", object->name);
    Skeleton *result = skeleton_object_begin_final(skeleton, error);
    return result && spring_bones_pose(&self->bones, pose, result, error);
}

static void archive(Object *object, Archive *archive)
{
    SpringsObject *self = (SpringsObject *)object;
    ARCHIVE(archive, self->root);
    ARCHIVE(archive, self->tip);
    ARCHIVE(archive, self->settings);
    archive_spring_bones(archive, &self->bones);
}

const Kind springs_kind = {
    .name = "springs",
    .size = sizeof(SpringsObject),
    .options = &options,
    .in_scenes = true,
    .create = create,
    .destroy = destroy,
    .describe = describe,
    .configure = configure,
    .visit_dependencies = visit_dependencies,
    .rank = rank,
    .follow = follow,
    .carry = carry,
    .clone_with = skeleton_driver_clone_with,
    .archive = archive,
};
