/* The life of a skeleton on the stage: its options, its clips, its part in a step, copying and saving. */
#include "objects/skeleton_kind.h"

#include "bake/assets.h"
#include "core/memory.h"
#include "engine/world.h"
#include "objects/capsules.h"

#include <string.h>

typedef struct SkeletonDefinition {
    ObjectDefinition object;
    const char *file;
    Trs placement;
    Value play;
    Value collide, collide_except;
    Color tint;
} SkeletonDefinition;

static const Option skeleton_rows[] = {
    OPTION(SkeletonDefinition, file, PATH,
           "a glTF, GLB, VRM, FBX, COLLADA, BVH or OBJ file; without one it starts empty"),
    OPTION_NAMED("position", SkeletonDefinition, placement.translation, VEC3, "where it stands, in metres",
                 .flags = OPTION_WRITABLE),
    OPTION_NAMED("rotation", SkeletonDefinition, placement.rotation, QUAT, "how it is turned",
                 .flags = OPTION_WRITABLE),
    OPTION_NAMED("scale", SkeletonDefinition, placement.scale, SCALE, "its size, as a factor",
                 .flags = OPTION_WRITABLE),
    OPTION(SkeletonDefinition, play, VALUE, "a clip that poses it before each compute, or false",
           .flags = OPTION_WRITABLE),
    OPTION(SkeletonDefinition, collide, VALUE,
           "whether bodies meet capsules fitted to its bones; or skin, for its triangles", .flags = OPTION_WRITABLE),
    OPTION(SkeletonDefinition, collide_except, VALUE, "patterns of the bones and meshes that nothing meets",
           .flags = OPTION_WRITABLE),
    OPTION(SkeletonDefinition, tint, COLOR, "a colour that multiplies its materials", .flags = OPTION_WRITABLE),
};

static const SkeletonDefinition skeleton_defaults = {
    .object.bake = true, .tint = {1, 1, 1}, .placement = {.rotation.w = 1, .scale = {1, 1, 1}}};

static const OptionTable skeleton_options = {OPTION_TABLE(SkeletonDefinition, skeleton_rows),
                                             .defaults = &skeleton_defaults, .base = &object_options};

static bool copy_clips(SkeletonObject *self, Clip *const *clips, int count, Error *error)
{
    if (!RESERVE(self->clips, self->clip_capacity, count, error))
        return false;
    for (; self->clip_count < count; self->clip_count++)
        if (!(self->clips[self->clip_count] = clip_copy(clips[self->clip_count], error)))
            return false;
    return true;
}

static void replace_clip(Clip **place, Clip *clip)
{
    clip_retain(clip);
    clip_release(*place);
    *place = clip;
}

bool skeleton_object_add_clip(Object *object, Clip *clip, int *index, Error *error)
{
    SkeletonObject *self = as_skeleton_object(object);
    *index = 0;
    while (*index < self->clip_count && strcmp(self->clips[*index]->name, clip->name) != 0)
        ++*index;
    if (!RESERVE(self->clips, self->clip_capacity, *index + 1, error))
        return false;
    if (self->play && self->play == self->clips[*index])
        replace_clip(&self->play, clip);
    replace_clip(&self->clips[*index], clip);
    self->clip_count = int_max(self->clip_count, *index + 1);
    return true;
}

static bool means_no_clip(const Value *value)
{
    Error ignored;
    bool on = true;
    const bool may_be_boolean = value->type == VALUE_BOOLEAN || value->type == VALUE_WRITTEN;
    return value->type == VALUE_NIL || (may_be_boolean && convert_boolean(value, &on, &ignored) && !on);
}

/* Poses it at once, unless its bones are still to come. */
static bool set_play(SkeletonObject *self, const Value *value, Error *error)
{
    Clip *clip = skeleton_object_clip(&self->object, value, error);
    const bool poses = clip && skeleton_rig(self->posed)->bone_count > 0;
    if ((!clip && !means_no_clip(value)) ||
        (poses && !skeleton_apply(self->posed, clip, self->object.stage->time, error))) {
        error_format_before(error, "skeleton \"%s\" cannot play that: ", self->object.name);
        return place_prefix(value->place, error);
    }
    replace_clip(&self->play, clip);
    return true;
}

static bool start_empty(SkeletonObject *self, Error *error)
{
    Rig *rig = rig_new(error);
    self->posed = rig ? skeleton_new(rig, self->object.stage->host, error) : NULL;
    rig_release(rig);
    return self->posed != NULL;
}

static bool start_from_file(SkeletonObject *self, const char *file, Error *error)
{
    Stage *stage = self->object.stage;
    const Model *model = model_cache_load(&stage->models, file, error);
    return model && (self->file = memory_copy_text(file, error)) &&
           (self->posed = skeleton_new(model->rig, stage->host, error)) &&
           copy_clips(self, model->clips, model->clip_count, error);
}

static bool set_collide(SkeletonObject *self, const SkeletonDefinition *definition, const OptionContext *context,
                        Error *error)
{
    const Value *value = &definition->collide;
    const bool is_skin = value_is_text(value) && text_equal_ignoring_case(value->text, "skin");
    bool collides = false;
    if (!is_skin && value->type != VALUE_NIL && !convert_boolean(value, &collides, error)) {
        convert_mismatch(value, "true or false, or \"skin\"", error);
        return option_prefix("collide", value, context, error);
    }
    if (!patterns_read(&self->collide_except, "collide_except", &definition->collide_except, context, error))
        return false;
    self->collide = is_skin ? COLLIDE_SKIN : collides ? COLLIDE_CAPSULES : COLLIDE_NOT;
    skin_collider_forget(&self->skin.collider);
    stage_reorder(&self->object);
    if (self->collide == COLLIDE_NOT)
        capsules_free(&self->object);
    return true;
}

static bool create(Object *object, const void *untyped, const OptionContext *context, Error *error)
{
    SkeletonObject *self = as_skeleton_object(object);
    const SkeletonDefinition *definition = untyped;
    if (!(definition->file ? start_from_file(self, definition->file, error) : start_empty(self, error)))
        return false;
    skeleton_place(self->posed, definition->placement);
    self->tint = definition->tint;
    return set_collide(self, definition, context, error) && set_play(self, &definition->play, error);
}

static void destroy(Object *object)
{
    SkeletonObject *self = as_skeleton_object(object);
    skeleton_object_let_go(self);
    skeleton_free(self->posed);
    skeleton_free(self->final);
    for (int i = 0; i < self->clip_count; i++)
        clip_release(self->clips[i]);
    free((void *)self->clips);
    clip_release(self->play);
    free(self->file);
    free(self->removed_parts);
    free(self->movers);
    patterns_free(&self->collide_except);
    skin_collider_free(&self->skin.collider);
    capsules_free(object);
}

static void forget_counts(Object *object)
{
    IkState *ik = skeleton_ik(as_skeleton_object(object)->posed);
    ik->refused = ik->stretched = 0;
}

static bool fill_clone(SkeletonObject *clone, const SkeletonObject *self, Error *error)
{
    if (!(clone->posed = skeleton_clone(self->posed, error)) ||
        !patterns_copy(&clone->collide_except, &self->collide_except, error) ||
        !copy_clips(clone, self->clips, self->clip_count, error) ||
        (self->file && !(clone->file = memory_copy_text(self->file, error))))
        return false;
    Clip *play = self->play;
    for (int i = 0; i < self->clip_count; i++)
        if (self->clips[i] == self->play)
            play = clone->clips[i];
    clone->play = clip_retain(play);
    clone->collide = self->collide;
    clone->tint = self->tint;
    forget_counts(&clone->object);
    const Mounting *mounting = &self->mounting;
    return !self->attached ||
           skeleton_object_attach(&clone->object, mounting->parent, mounting->position, mounting->rotation, error);
}

/* A failure leaves the clone with none. */
static bool clone_followers(const Object *object, Object *clone, Error *error)
{
    Stage *stage = object->stage;
    const uint64_t last_before = stage->last_serial;
    const ObjectList *followers = followers_find(object, error);
    bool ok = followers;
    for (int i = 0; ok && i < followers->count; i++) {
        Object *other = followers->items[i];
        ok = !other->kind->clone_with || other->kind->clone_with(other, object, clone, error);
    }
    for (int slot = 0; !ok && slot < stage->slot_count; slot++)
        if (stage->slots[slot].object && stage->slots[slot].object->serial > last_before)
            stage_destroy(stage, stage->slots[slot].object);
    return ok;
}

Object *skeleton_object_clone(Object *object, const ObjectDefinition *definition, Error *error)
{
    Object *clone = stage_create_empty(object->stage, &skeleton_kind, definition, error);
    if (clone && (!fill_clone(as_skeleton_object(clone), as_skeleton_object(object), error) ||
                  !clone_followers(object, clone, error))) {
        stage_destroy(object->stage, clone);
        return NULL;
    }
    return clone;
}

static void describe(Object *object, void *untyped)
{
    const SkeletonObject *self = as_skeleton_object(object);
    SkeletonDefinition *definition = untyped;
    definition->file = self->file;
    definition->placement = skeleton_placement(skeleton_object_posed(object));
    definition->play = self->play ? value_reference(REFERENCE_CLIP, self->play) : value_boolean(false);
    definition->collide = self->collide == COLLIDE_SKIN ? value_text("skin") : value_boolean(self->collide);
    definition->collide_except = patterns_value(&self->collide_except);
    definition->tint = self->tint;
}

static bool configure(Object *object, const void *untyped, const Option *changed, const OptionContext *context,
                      Error *error)
{
    SkeletonObject *self = as_skeleton_object(object);
    const SkeletonDefinition *definition = untyped;
    if (changed->offset == offsetof(SkeletonDefinition, play))
        return set_play(self, &definition->play, error);
    if (changed->offset == offsetof(SkeletonDefinition, tint)) {
        self->tint = definition->tint;
        return true;
    }
    if (changed->offset == offsetof(SkeletonDefinition, collide) ||
        changed->offset == offsetof(SkeletonDefinition, collide_except))
        return set_collide(self, definition, context, error);
    if ((changed->type == OPTION_VEC3 || changed->type == OPTION_QUAT) &&
        !skeleton_object_check_unattached(object, changed->name, error))
        return false;
    skeleton_place(self->posed, definition->placement);
    return true;
}

static void visit_dependencies(const Object *object, DependencyVisitor visit, void *context)
{
    Object *parent = skeleton_object_holder(object);
    if (parent)
        visit(context, parent);
}

static int rank(const Object *object)
{
    int place = RANK_SKELETON;
    while ((object = skeleton_object_parent(object)))
        place += 2;
    return place;
}

static bool play(Object *object, double time, Error *error)
{
    SkeletonObject *self = as_skeleton_object(object);
    self->final_revision = 0;
    self->loaded = false;
    return !self->play || skeleton_apply(self->posed, self->play, time, error) ||
           error_prefix(error, "skeleton \"%s\": ", object->name);
}

static bool follow(Object *object, const Step *step, Error *error)
{
    (void)error;
    if (step->seconds > 0)
        as_skeleton_object(object)->final_revision = 0;
    skeleton_object_posed(object);
    return true;
}

static Round round_of(const Object *object)
{
    return stage_object(object->stage, ((const SkeletonObject *)object)->ragdoll) ? ROUND_POSED : ROUND_ANY;
}

static bool join_world(Object *object, World *world, Error *error)
{
    SkeletonObject *self = as_skeleton_object(object);
    return pose_history_add(&self->history, self->posed, world->step.seconds, error) &&
           capsules_join_world(object, world, error);
}

static void carry(Object *object, const Jump *jump)
{
    pose_history_carry(&as_skeleton_object(object)->history, jump->turn, jump_pose(jump).position);
    capsules_carry(object, jump);
}

/* Restoring fills `*skeleton`, unless the archive fails. */
static void archive_skeleton(Archive *archive, Skeleton **skeleton, const Host *host)
{
    Rig *rig = *skeleton ? skeleton_rig(*skeleton) : NULL;
    archive_rig(archive, &rig);
    if (archive_is_restoring(archive)) {
        Error error;
        *skeleton = rig ? skeleton_new(rig, host, &error) : NULL;
        rig_release(rig);
    }
    if (*skeleton)
        archive_skeleton_state(archive, *skeleton);
    else
        archive->failed = true;
}

static void archive_clips(Archive *archive, SkeletonObject *self)
{
    Error error;
    int count = self->clip_count;
    ARCHIVE(archive, count);
    if (count < 0 || !RESERVE(self->clips, self->clip_capacity, count, &error)) {
        archive->failed = true;
        return;
    }
    self->clip_count = count;
    for (int i = 0; i < count; i++)
        archive_clip(archive, &self->clips[i]);
    archive_clip(archive, &self->play);
}

static void archive_object(Object *object, Archive *archive)
{
    SkeletonObject *self = as_skeleton_object(object);
    bool has_final = skeleton_object_has_final(self);
    ARCHIVE(archive, has_final);
    archive_skeleton(archive, &self->posed, object->stage->host);
    if (has_final)
        archive_skeleton(archive, &self->final, object->stage->host);
    if (has_final && !archive->failed)
        self->final_revision = skeleton_revision(self->posed);
    archive_clips(archive, self);
    archive_text(archive, &self->file);
    ARCHIVE(archive, self->attached);
    ARCHIVE(archive, self->follower_count);
    ARCHIVE(archive, self->loaded);
    ARCHIVE(archive, self->collide);
    ARCHIVE(archive, self->tint);
    ARCHIVE(archive, self->removed_count);
    ARCHIVE_ARRAY(archive, self->removed_parts, self->removed_count);
    archive_patterns(archive, &self->collide_except);
    archive_solid_mesh(archive, &self->skin.collider.solid);
    archive_capsules(archive, object);
    ARCHIVE(archive, self->mover_capacity);
    ARCHIVE_ARRAY(archive, self->movers, self->mover_capacity);
    ARCHIVE(archive, self->ragdoll);
    archive_pose_history(archive, &self->history, self->posed);
    ARCHIVE(archive, self->mounting.parent);
    ARCHIVE(archive, self->mounting.position);
    ARCHIVE(archive, self->mounting.rotation);
}

const Kind skeleton_kind = {
    .name = "skeleton",
    .size = sizeof(SkeletonObject),
    .options = &skeleton_options,
    .in_scenes = true,
    .made_first = true,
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
    .carry = carry,
    .obstacle_class = capsules_obstacle_class,
    .visit_obstacles = capsules_visit_obstacles,
    .forget_counts = forget_counts,
    .capture = skeleton_object_capture,
    .frame_kind = &frame_kind_skeleton,
    .load = skeleton_object_load,
    .create_baked = skeleton_object_create_baked,
    .archive = archive_object,
};
