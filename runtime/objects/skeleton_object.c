/* Where a skeleton stands and which of its two poses holds. An attached one takes its place from its bone whenever it
 * is looked at, so that it is current in the middle of a step too. */
#include "objects/skeleton_object.h"

#include "objects/rigid_kind.h"

Object *skeleton_object_holder(const Object *object)
{
    const SkeletonObject *self = (const SkeletonObject *)object;
    return self->attached ? stage_object(object->stage, self->mounting.parent.skeleton) : NULL;
}

Object *skeleton_object_parent(const Object *object)
{
    Object *holder = skeleton_object_holder(object);
    return holder && holder->kind == object->kind ? holder : NULL;
}

bool skeleton_object_check_unattached(const Object *object, const char *field, Error *error)
{
    const Object *holder = skeleton_object_holder(object);
    return !holder ||
           error_set(error, "skeleton \"%s\" takes its %s from \"%s\"; give attach an offset, or detach it first",
                     object->name, field, holder->name);
}

bool bone_handle_locate(Stage *stage, BoneHandle handle, Vec3 *position, Quat *rotation)
{
    Object *object = stage_object(stage, handle.skeleton);
    if (object && object->kind == &rigid_kind) {
        const ColliderPose pose = rigid_object_pose(object);
        *position = pose.position;
        *rotation = pose.rotation;
        return true;
    }
    if (!object || !as_skeleton_object(object)->posed) /* the second after a restore that failed */
        return false;
    Skeleton *skeleton = skeleton_object_final(object);
    *position = skeleton_joint(skeleton, handle.bone);
    *rotation = skeleton_orientation(skeleton, handle.bone);
    return true;
}

/* A place that is the same is left alone, since any change drops the final pose. */
static void take_place(SkeletonObject *self)
{
    Vec3 position;
    Quat rotation;
    if (self->loaded || !bone_handle_locate(self->object.stage, self->mounting.parent, &position, &rotation))
        return;
    const Trs old = skeleton_placement(self->posed);
    const Vec3 t = vec3_add(position, quat_rotate(rotation, self->mounting.position));
    const Quat q = quat_mul(rotation, self->mounting.rotation);
    const bool moved = t.x != old.translation.x || t.y != old.translation.y || t.z != old.translation.z;
    if (moved || q.x != old.rotation.x || q.y != old.rotation.y || q.z != old.rotation.z || q.w != old.rotation.w)
        skeleton_place(self->posed, (Trs){t, q, old.scale});
}

Skeleton *skeleton_object_posed(Object *object)
{
    SkeletonObject *self = as_skeleton_object(object);
    stage_touch(object);
    if (self->attached)
        take_place(self);
    return self->posed;
}

Skeleton *skeleton_object_final(Object *object)
{
    const SkeletonObject *self = as_skeleton_object(object);
    Skeleton *posed = skeleton_object_posed(object);
    return skeleton_object_has_final(self) ? self->final : posed;
}

Skeleton *skeleton_object_begin_final(Object *object, Error *error)
{
    SkeletonObject *self = as_skeleton_object(object);
    const Skeleton *posed = skeleton_object_posed(object);
    if (skeleton_object_has_final(self))
        return self->final;
    /* While both hold one rig it is shared, so an edit gives the posed one another. */
    if (!self->final || skeleton_rig(self->final) != skeleton_rig(posed)) {
        skeleton_free(self->final);
        if (!(self->final = skeleton_new(skeleton_rig(posed), object->stage->host, error)))
            return NULL;
    }
    skeleton_copy_pose(self->final, posed);
    self->final_revision = skeleton_revision(posed);
    return self->final;
}

/* How many attachments lead from `object` up to `top`, or to the end for NULL. -1 where it is not under `top`. */
static int links_up_to(const Object *object, const Object *top)
{
    int links = 0;
    for (; object && object != top; object = skeleton_object_parent(object))
        links++;
    return object == top ? links : -1;
}

/* The longest run of attachments that hangs from it. */
static int links_below(const SkeletonObject *self)
{
    const Stage *stage = self->object.stage;
    int most = 0;
    for (int slot = 0; self->follower_count > 0 && slot < stage->slot_count; slot++) {
        const Object *other = stage->slots[slot].object;
        if (other && other->kind == self->object.kind)
            most = int_max(most, links_up_to(other, &self->object));
    }
    return most;
}

bool skeleton_object_attach(Object *object, BoneHandle bone, Vec3 position, Quat rotation, Error *error)
{
    SkeletonObject *self = as_skeleton_object(object);
    Object *holder = stage_object(object->stage, bone.skeleton);
    Object *parent = holder && holder->kind == object->kind ? holder : NULL;
    if (parent == object)
        return error_set(error, "attaching \"%s\" to itself would make a cycle", object->name);
    if (links_up_to(parent, object) >= 0)
        return error_set(error, "attaching \"%s\" to \"%s\" would make a cycle: the second hangs from the first",
                         object->name, parent->name);
    if (links_up_to(parent, NULL) + links_below(self) > LIMIT_ATTACHMENT_DEPTH)
        return error_set(error, "attachments may go at most %d deep", LIMIT_ATTACHMENT_DEPTH);
    if (holder != skeleton_object_holder(object)) {
        skeleton_object_detach(object);
        if (parent)
            as_skeleton_object(parent)->follower_count++;
        stage_reorder(object);
    }
    self->attached = true;
    self->mounting = (Mounting){bone, position, rotation};
    take_place(self);
    return true;
}

bool skeleton_object_teleport(Object *object, Vec3 position, const Quat *rotation, Error *error)
{
    const Object *parent = skeleton_object_holder(object);
    if (parent)
        return error_set(error, "skeleton \"%s\" is attached to \"%s\"; teleport that, or detach it first",
                         object->name, parent->name);
    Skeleton *pose = skeleton_object_posed(object);
    const Trs from = skeleton_placement(pose), to = {position, rotation ? *rotation : from.rotation, from.scale};
    skeleton_place(pose, to);
    const Quat turn = rotation ? quat_normalize(quat_mul(to.rotation, quat_conjugate(from.rotation))) : QUAT_IDENTITY;
    return stage_carry(object, &(Jump){from.translation, position, turn}, error);
}

void skeleton_object_detach(Object *object)
{
    SkeletonObject *self = as_skeleton_object(object);
    Object *parent = skeleton_object_parent(object);
    if (!self->attached)
        return;
    take_place(self);
    if (parent)
        as_skeleton_object(parent)->follower_count--;
    self->attached = false;
    self->mounting = (Mounting){0};
    stage_reorder(object);
}

void skeleton_object_let_go(SkeletonObject *self)
{
    const Stage *stage = self->object.stage;
    for (int slot = 0; self->follower_count > 0 && slot < stage->slot_count; slot++) {
        Object *other = stage->slots[slot].object;
        if (other && other->kind == self->object.kind && skeleton_object_parent(other) == &self->object)
            skeleton_object_detach(other);
    }
    skeleton_object_detach(&self->object);
}
