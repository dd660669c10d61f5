/* A collider is where its fields say, under its bone if it has one. It remembers where the last step left it, so that
 * the next one can move it on from there. */
#include "objects/collider_kind.h"

#include "bake/assets.h"
#include "core/memory.h"
#include "engine/world.h"
#include "objects/collider_options.h"
#include "objects/collider_surface.h"

#include <string.h>

/* Plain data. */
typedef struct ColliderState {
    ColliderPose local; /* its fields */
    Vec3 normal;
    double friction;
    Color color;
    BoneHandle bone;
    ColliderPose last, before_last; /* in the world, as the last two steps left it */
    bool is_loaded;                 /* `loaded` is a baked frame's transform, and is captured as it is */
    float loaded[TRS_FLOATS];
} ColliderState;

typedef struct ColliderObject {
    Object object;
    ColliderState state;
    Shape shape;
    Heightfield field;
    ColliderSurface surface; /* of a mesh; and of a heightfield, while any body has surface contact */
    Mesh *mesh;              /* made when first captured */
} ColliderObject;

static const Vec3 UP = {0, 1, 0};

static bool is_on_bone(const ColliderState *state)
{
    return !handle_equal(state->bone.skeleton, (Handle){0});
}

/* Sets the fields of a collider that is on no bone, so that it is at a pose. */
static void stand_at(ColliderState *state, ColliderPose pose)
{
    state->local = (ColliderPose){pose.position, quat_mul(pose.rotation, quat_between(state->normal, UP))};
}

/* A collider whose skeleton has been freed stays where it last was. */
static ColliderState *current_state(Object *object)
{
    ColliderState *state = &((ColliderObject *)object)->state;
    if (is_on_bone(state) && !stage_object(object->stage, state->bone.skeleton)) {
        state->bone = (BoneHandle){0};
        stand_at(state, state->last);
    }
    return state;
}

static ColliderPose world_pose(Object *object)
{
    const ColliderState *state = current_state(object);
    const ColliderPose pose = {state->local.position, quat_mul(state->local.rotation, quat_between(UP, state->normal))};
    ColliderPose bone;
    if (is_on_bone(state) && bone_handle_locate(object->stage, state->bone, &bone.position, &bone.rotation))
        return collider_pose_under(bone, pose);
    return pose;
}

static void forget_motion(Object *object)
{
    ColliderState *state = current_state(object);
    state->last = state->before_last = world_pose(object);
    collider_surface_forget_motion(&((ColliderObject *)object)->surface);
}

static void take_fields(ColliderState *state, const ColliderDefinition *definition)
{
    state->local = (ColliderPose){definition->position, definition->rotation};
    state->normal = option_is_set(definition->normal.x) ? vec3_normalize(definition->normal) : UP;
    state->friction = definition->friction;
    state->color = definition->color;
    state->is_loaded = false;
}

static bool read_bone(Stage *stage, const ColliderDefinition *definition, BoneHandle *bone, Error *error)
{
    if (definition->bone.type == VALUE_NIL)
        return definition->skeleton.type == VALUE_NIL || error_set(error, "\"skeleton\" needs a \"bone\" with it");
    return bone_handle_read(stage, &definition->skeleton, &definition->bone, "bone", bone, error);
}

static bool create(Object *object, const void *options, const OptionContext *context, Error *error)
{
    ColliderObject *self = (ColliderObject *)object;
    const ColliderDefinition *definition = options;
    if (!collider_definition_check(definition, error) ||
        !collider_definition_shape(definition, context->arena, &self->shape, &self->field, error) ||
        (self->shape.type == SHAPE_MESH &&
         !collider_surface_read(&self->surface, object->stage, &definition->mesh, context, error)) ||
        !read_bone(object->stage, definition, &self->state.bone, error))
        return false;
    take_fields(&self->state, definition);
    forget_motion(object);
    return true;
}

static void destroy(Object *object)
{
    ColliderObject *self = (ColliderObject *)object;
    free(self->field.heights);
    collider_surface_free(&self->surface);
    mesh_release(self->mesh);
}

static void describe(Object *object, void *options)
{
    const ColliderObject *self = (ColliderObject *)object;
    const ColliderState *state = current_state(object);
    ColliderDefinition *definition = options;
    collider_definition_describe(definition, &self->shape);
    definition->position = state->local.position;
    definition->rotation = state->local.rotation;
    definition->friction = state->friction;
    definition->color = state->color;
    if (self->shape.type == SHAPE_PLANE)
        definition->normal = state->normal;
    if (is_on_bone(state)) {
        definition->skeleton = value_reference(REFERENCE_OBJECT, stage_object(object->stage, state->bone.skeleton));
        definition->bone = value_integer(state->bone.bone + 1);
    }
}

static bool configure(Object *object, const void *definition, const Option *changed, const OptionContext *context,
                      Error *error)
{
    (void)changed, (void)context;
    if (!collider_definition_check(definition, error))
        return false;
    stage_touch(object);
    take_fields(current_state(object), definition);
    return true;
}

static void visit_dependencies(const Object *object, DependencyVisitor visit, void *context)
{
    stage_visit(object->stage, ((const ColliderObject *)object)->state.bone.skeleton, visit, context);
    stage_visit(object->stage, ((const ColliderObject *)object)->surface.follows, visit, context);
}

static int rank(const Object *object)
{
    (void)object;
    return RANK_COLLIDER;
}

static const Object *carrier_of(const Object *object)
{
    return stage_object(object->stage, ((const ColliderObject *)object)->state.bone.skeleton);
}

/* From where the last step left it to where it is now. */
static bool find_move(Object *object, bool jumps, Collider *move, Error *error)
{
    ColliderObject *self = (ColliderObject *)object;
    const ColliderPose pose = world_pose(object);
    *move = (Collider){.shape = self->shape, .from = self->state.last, .to = pose, .friction = self->state.friction};
    if (self->shape.type == SHAPE_MESH) {
        if (!collider_surface_move(&self->surface, object->stage, pose, jumps, false, error))
            return false;
        *move = solid_mesh_collider(&self->surface.solid, self->state.friction);
    }
    move->owner = object;
    return true;
}

static bool add_ground_surface(ColliderObject *self, const World *world, Collider *move, Error *error)
{
    ColliderSurface *surface = &self->surface;
    if (!world->has_surfaces) {
        collider_surface_forget_motion(surface);
        return true;
    }
    move->shape.surface = &surface->solid.surface;
    return (surface->source || (surface->source = collider_mesh(&self->shape, error))) &&
           collider_surface_move(surface, self->object.stage, move->to, world->step.seconds <= 0, true, error) &&
           collider_surface_arrive(surface, error);
}

static bool is_fast(const Collider *move)
{
    const Vec3 half = move->shape.half_size;
    return shape_is_bounded(&move->shape) && vec3_distance(move->from.position, move->to.position) >
                                                 move->shape.radius + fmin(half.x, fmin(half.y, half.z));
}

/* The move is then behind it; one that takes no time is a jump. */
static bool join_world(Object *object, World *world, Error *error)
{
    ColliderObject *self = (ColliderObject *)object;
    ColliderState *state = current_state(object);
    const bool jumps = world->step.seconds <= 0, is_mesh = self->shape.type == SHAPE_MESH;
    Collider move;
    if (!find_move(object, jumps, &move, error) || (is_mesh && !collider_surface_arrive(&self->surface, error)) ||
        (self->shape.type == SHAPE_HEIGHTFIELD && !add_ground_surface(self, world, &move, error)))
        return false;
    const ColliderPose pose = is_mesh ? self->surface.seen_pose : move.to;
    state->before_last = jumps ? pose : state->last;
    state->last = pose;
    state->is_loaded = false;
    return world_add_collider(world, move, error) &&
           (jumps || is_on_bone(state) || !is_fast(&move) || world_note_fast_collider(world, object, move, error));
}

static void carry(Object *object, const Jump *jump)
{
    ColliderState *state = current_state(object);
    state->last = collider_pose_under(jump_pose(jump), state->last);
    state->before_last = collider_pose_under(jump_pose(jump), state->before_last);
    solid_mesh_carry(&((ColliderObject *)object)->surface.solid, jump_pose(jump));
    ((ColliderObject *)object)->surface.is_current = false;
}

/* A stand-in from a bake has no shape. */
static ObstacleClass obstacle_class(const Object *object)
{
    return object->read_only ? OBSTACLE_NONE : carrier_of(object) ? OBSTACLE_CARRIED : OBSTACLE_SCENERY;
}

static bool visit_obstacles(Object *object, ObstacleVisitor visit, void *context, Error *error)
{
    const ColliderState *state = current_state(object);
    Obstacle obstacle = {.carrier = carrier_of(object), .bone = state->bone.bone};
    if (!find_move(object, false, &obstacle.move, error))
        return false;
    obstacle.before = obstacle.move.shape.type == SHAPE_MESH ? obstacle.move.from : state->before_last;
    visit(context, &obstacle);
    return true;
}

static bool capture(Object *object, Frame *frame, Error *error)
{
    ColliderObject *self = (ColliderObject *)object;
    /* A named mesh shows itself. */
    if (!handle_equal(self->surface.follows, (Handle){0}))
        return true;
    if (!self->mesh &&
        !(self->mesh = self->surface.source ? mesh_retain(self->surface.source) : collider_mesh(&self->shape, error)))
        return false;
    const bool has_color = option_is_set(self->state.color.red);
    const FrameObject baked = {.name = object->name,
                               .kind = frame_kind_collider,
                               .mesh = self->mesh,
                               .has_color = has_color,
                               .color = has_color ? self->state.color : (Color){0}};
    if (!frame_add_object(frame, &baked, error))
        return false;
    float *transform = frame_add_channel(frame, object->name, "transform", CHANNEL_FLOAT32, 1, TRS_FLOATS, error);
    if (!transform)
        return false;
    const ColliderPose pose = world_pose(object);
    trs_to_floats((Trs){pose.position, pose.rotation, {1, 1, 1}}, transform);
    if (self->state.is_loaded)
        memcpy(transform, self->state.loaded, sizeof self->state.loaded);
    return true;
}

static bool load(Object *object, const Frame *frame, const FrameObject *baked, Error *error)
{
    const float *values = frame_transform(frame, baked);
    if (!values)
        return error_set(error, "the baked collider \"%s\" has no transform", baked->name);
    ColliderObject *self = (ColliderObject *)object;
    ColliderState *state = current_state(object);
    memcpy(state->loaded, values, sizeof state->loaded);
    state->is_loaded = true;
    const Trs transform = trs_from_floats(state->loaded);
    if (!is_on_bone(state))
        stand_at(state, (ColliderPose){transform.translation, quat_normalize(transform.rotation)});
    forget_motion(object);
    mesh_release(self->mesh);
    self->mesh = mesh_retain(baked->mesh);
    return true;
}

static bool create_baked(Object *object, const FrameObject *baked, Error *error)
{
    (void)error;
    ColliderState *state = current_state(object);
    take_fields(state, collider_options.defaults);
    if (baked->has_color)
        state->color = baked->color;
    return true;
}

static void archive(Object *object, Archive *archive)
{
    ColliderObject *self = (ColliderObject *)object;
    ARCHIVE(archive, self->state);
    ARCHIVE(archive, self->shape.type);
    ARCHIVE(archive, self->shape.radius);
    ARCHIVE(archive, self->shape.half_size);
    archive_collider_surface(archive, &self->surface);
    if (object->read_only)
        archive_mesh(archive, &self->mesh);
    if (self->shape.type != SHAPE_HEIGHTFIELD)
        return;
    Heightfield *field = &self->field;
    ARCHIVE(archive, field->columns);
    ARCHIVE(archive, field->rows);
    ARCHIVE(archive, field->cell);
    ARCHIVE(archive, field->lowest);
    ARCHIVE(archive, field->highest);
    ARCHIVE_ARRAY(archive, field->heights, field->columns * field->rows);
    self->shape.field = field;
}

const Kind collider_kind = {
    .name = "collider",
    .size = sizeof(ColliderObject),
    .options = &collider_options,
    .in_scenes = true,
    .create = create,
    .destroy = destroy,
    .describe = describe,
    .configure = configure,
    .visit_dependencies = visit_dependencies,
    .rank = rank,
    .join_world = join_world,
    .carry = carry,
    .obstacle_class = obstacle_class,
    .visit_obstacles = visit_obstacles,
    .capture = capture,
    .frame_kind = &frame_kind_collider,
    .load = load,
    .create_baked = create_baked,
    .archive = archive,
};

ColliderPose collider_object_pose(Object *object)
{
    return current_state(object)->local;
}

void collider_object_teleport(Object *object, Vec3 position, const Quat *rotation)
{
    ColliderState *state = current_state(object);
    stage_touch(object);
    state->local = (ColliderPose){position, rotation ? *rotation : state->local.rotation};
    state->is_loaded = false;
    forget_motion(object);
}
