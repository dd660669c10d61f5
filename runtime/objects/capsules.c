#include "objects/capsules.h"

#include "core/memory.h"
#include "engine/world.h"
#include "objects/skeleton_object.h"
#include "objects/skin.h"

void capsules_free(Object *skeleton)
{
    Capsules *capsules = &as_skeleton_object(skeleton)->capsules;
    capsule_fit_release(capsules->fit);
    free(capsules->last);
    *capsules = (Capsules){0};
}

void archive_capsules(Archive *archive, Object *skeleton)
{
    Capsules *capsules = &as_skeleton_object(skeleton)->capsules;
    ARCHIVE(archive, capsules->bone_capacity);
    ARCHIVE_ARRAY(archive, capsules->last, capsules->bone_capacity);
}

/* Copies of one model share a rig, and so a fit. */
static CapsuleFit *find_or_fit(const Object *skeleton, Rig *rig, Error *error)
{
    const Stage *stage = skeleton->stage;
    for (int slot = 0; slot < stage->slot_count; slot++) {
        Object *other = stage->slots[slot].object;
        CapsuleFit *fit = other && other->kind == skeleton->kind ? as_skeleton_object(other)->capsules.fit : NULL;
        if (fit && fit->rig == rig)
            return capsule_fit_retain(fit);
    }
    return capsule_fit_new(rig, error);
}

bool capsules_prepare(Object *skeleton, int *count, Error *error)
{
    SkeletonObject *self = as_skeleton_object(skeleton);
    Capsules *capsules = &self->capsules;
    *count = 0;
    if (!self->collide)
        return true;
    Rig *rig = skeleton_rig(self->posed);
    if (!capsules->fit || capsules->fit->rig != rig) {
        CapsuleFit *fit = find_or_fit(skeleton, rig, error);
        if (!fit)
            return false;
        capsule_fit_release(capsules->fit);
        capsules->fit = fit;
    }
    if (!RESERVE(capsules->last, capsules->bone_capacity, rig->bone_count, error))
        return false;
    *count = capsules->fit->count;
    return true;
}

int capsule_bone(Object *skeleton, int index)
{
    return as_skeleton_object(skeleton)->capsules.fit->capsules[index].bone;
}

bool capsule_is_excepted(Object *skeleton, int index)
{
    const SkeletonObject *self = as_skeleton_object(skeleton);
    if (self->collide_except.count == 0)
        return false;
    const Rig *rig = self->capsules.fit->rig;
    const int bone = capsule_bone(skeleton, index);
    return patterns_match(&self->collide_except, rig->bones[bone].name);
}

static Collider move_to_pose(const SkeletonObject *self, int index, Skeleton *pose)
{
    const Capsules *capsules = &self->capsules;
    const BoneCapsule *capsule = &capsules->fit->capsules[index];
    Collider collider = {.from = capsules->last[capsule->bone], .friction = CHARACTER_FRICTION, .owner = &self->object};
    collider.to = bone_capsule_place(capsule, pose, &collider.shape);
    if (quat_dot(collider.from.rotation, collider.from.rotation) == 0)
        collider.from = collider.to;
    return collider;
}

Collider capsule_move(Object *skeleton, int index)
{
    return move_to_pose(as_skeleton_object(skeleton), index, skeleton_object_final(skeleton));
}

static bool is_in_world(Object *skeleton, int index)
{
    return as_skeleton_object(skeleton)->collide == COLLIDE_CAPSULES && !capsule_is_excepted(skeleton, index);
}

/* It touches no other object, so the skeleton must already be under whatever it is attached to. */
static void place_capsules(Object *skeleton, ColliderSet *set, int first)
{
    SkeletonObject *self = as_skeleton_object(skeleton);
    Skeleton *pose = skeleton_object_has_final(self) ? self->final : self->posed;
    for (int i = 0; i < self->capsules.fit->count; i++) {
        const Collider move = move_to_pose(self, i, pose);
        self->capsules.last[capsule_bone(skeleton, i)] = move.to;
        if (is_in_world(skeleton, i))
            collider_set_put(set, first++, &move);
    }
}

bool capsules_join_world(Object *skeleton, World *world, Error *error)
{
    int count, joining = 0;
    if (!capsules_prepare(skeleton, &count, error))
        return false;
    for (int i = 0; i < count; i++)
        joining += is_in_world(skeleton, i);
    if (count > 0) {
        skeleton_object_posed(skeleton);
        if (!world_defer_colliders(world, skeleton, joining, place_capsules, error))
            return false;
    }
    return skin_join_world(skeleton, world, error);
}

void capsules_carry(Object *skeleton, const Jump *jump)
{
    Capsules *capsules = &as_skeleton_object(skeleton)->capsules;
    solid_mesh_carry(&as_skeleton_object(skeleton)->skin.collider.solid, jump_pose(jump));
    for (int bone = 0; bone < capsules->bone_capacity; bone++)
        capsules->last[bone] = collider_pose_under(jump_pose(jump), capsules->last[bone]);
}

ObstacleClass capsules_obstacle_class(const Object *skeleton)
{
    return ((const SkeletonObject *)skeleton)->collide ? OBSTACLE_CHARACTER : OBSTACLE_NONE;
}

bool capsules_visit_obstacles(Object *skeleton, ObstacleVisitor visit, void *context, Error *error)
{
    if (as_skeleton_object(skeleton)->collide == COLLIDE_SKIN) {
        Obstacle skin = {.carrier = skeleton};
        if (!skin_move(skeleton, false, &skin.move, error))
            return false;
        skin.before = skin.move.from;
        visit(context, &skin);
        return true;
    }
    int count;
    if (!capsules_prepare(skeleton, &count, error))
        return false;
    for (int i = 0; i < count; i++) {
        const Collider move = capsule_move(skeleton, i);
        if (!capsule_is_excepted(skeleton, i))
            visit(context, &(Obstacle){move, move.from, skeleton, capsule_bone(skeleton, i)});
    }
    return true;
}
