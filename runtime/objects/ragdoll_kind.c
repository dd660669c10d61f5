/* A ragdoll reads its skeleton's animated pose, and writes the final one. */
#include "objects/ragdoll_kind.h"

#include "core/limit.h"
#include "core/memory.h"
#include "engine/world.h"
#include "objects/skeleton_driver.h"
#include "objects/skeleton_kind.h"
#include "objects/skin.h"
#include "sim/rigid/ragdoll_fit.h"

typedef struct RagdollSettings {
    double strength, mass, friction;
} RagdollSettings;

typedef struct RagdollOptions {
    ObjectDefinition object;
    Value skeleton;
    RagdollSettings settings;
} RagdollOptions;

typedef struct RagdollObject {
    Object object;
    Handle skeleton;
    RagdollSettings settings;
    Ragdoll ragdoll;
    bool is_due; /* it takes part in the step under way */
} RagdollObject;

static const RagdollOptions defaults = {.object.bake = true, .settings = {.mass = 70, .friction = 0.8}};

#define SETTING(member, ...) OPTION_NAMED(#member, RagdollOptions, settings.member, NUMBER, __VA_ARGS__)
static const Option rows[] = {
    OPTION(RagdollOptions, skeleton, VALUE, "the skeleton that it moves", .flags = OPTION_REQUIRED),
    SETTING(strength, "from 0, which is limp, to 1, which follows the animation", .flags = OPTION_WRITABLE,
            .maximum = 1),
    SETTING(mass, "in kilograms", .minimum = 1e-6, .maximum = LIMIT_MAGNITUDE),
    SETTING(friction, "its coefficient of friction", .flags = OPTION_WRITABLE, .maximum = 100),
};

static const OptionTable options = {OPTION_TABLE(RagdollOptions, rows), .defaults = &defaults, .base = &object_options};

Ragdoll *ragdoll_object_ragdoll(Object *object)
{
    return &((RagdollObject *)object)->ragdoll;
}

Object *ragdoll_object_skeleton(const Object *object)
{
    return stage_object(object->stage, ((const RagdollObject *)object)->skeleton);
}

Skeleton *ragdoll_pose_or_posed(Object *skeleton)
{
    Skeleton *posed = skeleton_object_posed(skeleton);
    Object *object = stage_object(skeleton->stage, as_skeleton_object(skeleton)->ragdoll);
    Skeleton *result = object ? ragdoll_object_ragdoll(object)->result : NULL;
    return result && skeleton_rig(result) == skeleton_rig(posed) ? result : posed;
}

/* Its `swings` are the caller's to free, and NULL after a failure. */
static RagdollSkin find_skin(const SkeletonObject *skeleton, Error *error)
{
    const int count = skeleton_rig(skeleton->posed)->bone_count;
    bool *swings = NEW(bool, count, error);
    for (int bone = 0; swings && bone < int_min(count, skeleton->mover_capacity); bone++)
        swings[bone] = stage_object(skeleton->object.stage, skeleton->movers[bone]) != NULL;
    return (RagdollSkin){skin_filter(&skeleton->object), swings};
}

static bool fit(RagdollObject *self, SkeletonObject *skeleton, Error *error)
{
    Skeleton *posed = skeleton_object_posed(&skeleton->object);
    Clip *clip = skeleton->clip_count > 0 ? skeleton->clips[0] : NULL;
    HumanBones human;
    Error reason;
    if (!human_bones_find(skeleton_rig(posed), clip, &human, &reason))
        return error_set(error, "skeleton \"%s\" is not a person's: %s; give its roles to `human_bones`",
                         skeleton->object.name, reason.message);
    const RagdollDefinition definition = {&human, clip, self->settings.mass, find_skin(skeleton, error)};
    const bool ok =
        definition.skin.swings && ragdoll_fit(&self->ragdoll, posed, &definition, self->object.stage->host, error);
    free((void *)definition.skin.swings);
    return ok || error_prefix(error, "skeleton \"%s\": ", skeleton->object.name);
}

static bool take_velocity(RagdollObject *self, const SkeletonObject *skeleton, Error *error)
{
    if (!pose_history_is_full(&skeleton->history, skeleton->posed))
        return true;
    Skeleton *earlier = skeleton_new(skeleton_rig(skeleton->posed), self->object.stage->host, error);
    if (!earlier)
        return false;
    pose_history_recall(&skeleton->history, skeleton->posed, 1, earlier);
    pose_history_recall(&skeleton->history, skeleton->posed, 0, self->ragdoll.result);
    ragdoll_set_motion(&self->ragdoll, earlier, self->ragdoll.result, skeleton->history.seconds);
    skeleton_free(earlier);
    return ragdoll_pose(&self->ragdoll, skeleton->posed, self->object.stage->host, error);
}

static bool create(Object *object, const void *given, const OptionContext *context, Error *error)
{
    RagdollObject *self = (RagdollObject *)object;
    const RagdollOptions *definition = given;
    Object *owner = skeleton_object_from(object->stage, &definition->skeleton, error);
    if (!owner)
        return option_prefix("skeleton", &definition->skeleton, context, error);
    SkeletonObject *skeleton = as_skeleton_object(owner);
    const Object *other = stage_object(object->stage, skeleton->ragdoll);
    if (other)
        return error_set(error, "skeleton \"%s\" already has the ragdoll \"%s\"; set its strength, or free it",
                         owner->name, other->name);
    self->skeleton = owner->handle;
    self->settings = definition->settings;
    if (!fit(self, skeleton, error) || !take_velocity(self, skeleton, error))
        return false;
    skeleton->ragdoll = object->handle;
    return true;
}

static void destroy(Object *object)
{
    ragdoll_free(ragdoll_object_ragdoll(object));
}

static void describe(Object *object, void *out)
{
    RagdollOptions *definition = out;
    Object *skeleton = ragdoll_object_skeleton(object);
    if (skeleton)
        definition->skeleton = value_reference(REFERENCE_OBJECT, skeleton);
    definition->settings = ((RagdollObject *)object)->settings;
}

static bool configure(Object *object, const void *definition, const Option *changed, const OptionContext *context,
                      Error *error)
{
    (void)changed, (void)context, (void)error;
    ((RagdollObject *)object)->settings = ((const RagdollOptions *)definition)->settings;
    return true;
}

static void visit_dependencies(const Object *object, DependencyVisitor visit, void *context)
{
    stage_visit(object->stage, ((const RagdollObject *)object)->skeleton, visit, context);
}

/* Straight after its skeleton, which was made before it, and before that one's spring bones. */
static int rank(const Object *object)
{
    const Object *skeleton = ragdoll_object_skeleton(object);
    return skeleton ? skeleton_kind.rank(skeleton) : RANK_SKELETON;
}

static Round round_of(const Object *object)
{
    (void)object;
    return ROUND_FIRST;
}

static bool show(Object *object, Error *error)
{
    Ragdoll *ragdoll = ragdoll_object_ragdoll(object);
    Object *skeleton = ragdoll_object_skeleton(object);
    if (!skeleton)
        return true;
    Skeleton *final = skeleton_object_begin_final(skeleton, error);
    if (!final || !ragdoll_pose(ragdoll, skeleton_object_posed(skeleton), object->stage->host, error))
        return false;
    skeleton_copy_pose(final, ragdoll->result);
    return true;
}

/* So that a script which reads a fallen character finds it where it lies. */
static bool play(Object *object, double time, Error *error)
{
    (void)time;
    const Ragdoll *ragdoll = ragdoll_object_ragdoll(object);
    return !ragdoll->has_started || ragdoll->power == 1 || show(object, error);
}

/* What follows it in the first round finds it as the last step left it. */
static bool follow(Object *object, const Step *step, Error *error)
{
    RagdollObject *self = (RagdollObject *)object;
    Object *skeleton = ragdoll_object_skeleton(object);
    self->is_due = false;
    if (!skeleton)
        return true;
    Ragdoll *ragdoll = &self->ragdoll;
    if (!show(object, error) || !ragdoll_aim(ragdoll, skeleton_object_posed(skeleton), self->settings.strength,
                                             step->seconds, object->stage->host, &self->is_due, error))
        return false;
    if (!ragdoll->needs_hulls)
        return true;
    const RagdollSkin skin = find_skin(as_skeleton_object(skeleton), error);
    const bool ok = skin.swings && ragdoll_rebuild_hulls(ragdoll, &skin, error);
    free((void *)skin.swings);
    return ok;
}

static bool join_world(Object *object, World *world, Error *error)
{
    RagdollObject *self = (RagdollObject *)object;
    Ragdoll *ragdoll = &self->ragdoll;
    for (int i = 0; self->is_due && i < ragdoll->count; i++) {
        ragdoll->bodies[i].membership.owner = ragdoll_object_skeleton(object);
        ragdoll->bodies[i].friction = self->settings.friction;
        if (!world_add_rigid(world, &ragdoll->bodies[i], error) ||
            ((i > 0 || ragdoll->joints[0].state.turning.most > 0) &&
             !world_add_joint(world, &ragdoll->joints[i], error)))
            return false;
    }
    return true;
}

static bool read_result(Object *object, World *world, Error *error)
{
    (void)world;
    return show(object, error);
}

static void carry(Object *object, const Jump *jump)
{
    ragdoll_carry(ragdoll_object_ragdoll(object), jump_pose(jump));
}

/* A skeleton that collides has shapes of its own. */
static ObstacleClass obstacle_class(const Object *object)
{
    Object *skeleton = ragdoll_object_skeleton(object);
    return skeleton && !as_skeleton_object(skeleton)->collide ? OBSTACLE_CHARACTER : OBSTACLE_NONE;
}

static bool visit_obstacles(Object *object, ObstacleVisitor visit, void *context, Error *error)
{
    (void)error;
    const Ragdoll *ragdoll = ragdoll_object_ragdoll(object);
    const Object *skeleton = ragdoll_object_skeleton(object);
    for (int i = 0; i < ragdoll->count; i++) {
        const ColliderPose pose = ragdoll_capsule(ragdoll, i);
        const Collider capsule = {.shape = ragdoll->parts[i].inner, .from = pose, .to = pose, .owner = skeleton};
        visit(context, &(Obstacle){capsule, pose, skeleton, ragdoll->parts[i].bone});
    }
    return true;
}

static void archive(Object *object, Archive *archive)
{
    RagdollObject *self = (RagdollObject *)object;
    ARCHIVE(archive, self->skeleton);
    ARCHIVE(archive, self->settings);
    archive_ragdoll(archive, &self->ragdoll);
}

const Kind ragdoll_kind = {
    .name = "ragdoll",
    .size = sizeof(RagdollObject),
    .options = &options,
    .in_scenes = true,
    .create = create,
    .destroy = destroy,
    .describe = describe,
    .configure = configure,
    .visit_dependencies = visit_dependencies,
    .rank = rank,
    .round = round_of,
    .play = play,
    .follow = follow,
    .join_world = join_world,
    .read_result = read_result,
    .carry = carry,
    .clone_with = skeleton_driver_clone_with,
    .obstacle_class = obstacle_class,
    .visit_obstacles = visit_obstacles,
    .archive = archive,
};
