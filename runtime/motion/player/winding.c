#include "motion/player/winding.h"

/* Radians. A smaller turn is taken not to pass a half before the next pose. */
#define REMEMBERED (PI / 2)
/* Two rotations whose dot product is above this are well within that. */
#define SURELY_NEAR 0.75

typedef struct BoneBlend {
    Quat rotation;
    bool is_long; /* some turn on the way to it was past a half */
} BoneBlend;

static bool is_far(Quat a, Quat b)
{
    return fabs(quat_dot(a, b)) < SURELY_NEAR && quat_angle_between(a, b) > REMEMBERED;
}

/* Of the rotation vectors from one rotation to another, finds the nearest to `*last`, and remembers it there if it is
 * large. True where that is the long way round. */
static bool unwrap(Quat from, Quat to, Vec3 *last)
{
    const bool is_known = vec3_dot(*last, *last) > 0;
    if (!is_known && !is_far(from, to))
        return false;
    const Vec3 turn = quat_log(quat_mul(quat_conjugate(from), to));
    const double angle = vec3_length(turn);
    const double laps = is_known && angle > 0 ? floor((vec3_dot(*last, turn) / angle - angle) / (2 * PI) + 0.5) : 0;
    *last = laps != 0 ? vec3_scale(turn, 1 + laps * (2 * PI) / angle) : angle > REMEMBERED ? turn : (Vec3){0, 0, 0};
    return laps != 0;
}

/* Blends the samples one after another, as skeleton_mix does. The last blend matters only to a bone that is long. */
static bool find_blends(Skeleton *skeleton, const ClipSample *samples, const Winding *windings, int count,
                        BoneBlend *blends, Error *error)
{
    double total = 0;
    for (int i = 0; i < count; i++) {
        if (!skeleton_apply(skeleton, samples[i].clip, samples[i].time, error))
            return false;
        const double weight = samples[i].weight;
        total += weight;
        for (int bone = 0; bone < skeleton_pose(skeleton)->bone_count; bone++) {
            BoneBlend *blend = &blends[bone];
            const Quat rotation = skeleton_local(skeleton, bone).rotation;
            Vec3 *turn = windings[i].turns ? &windings[i].turns[(size_t)bone * windings[i].stride] : NULL;
            if (i == 0) {
                blend->rotation = rotation;
            } else if (turn && unwrap(blend->rotation, rotation, turn)) {
                const Quat part = quat_axis_angle(*turn, vec3_length(*turn) * weight / total);
                *blend = (BoneBlend){quat_normalize(quat_mul(blend->rotation, part)), true};
            } else if (i < count - 1 || blend->is_long) {
                blend->rotation = quat_slerp(blend->rotation, rotation, weight / total);
            }
        }
    }
    return true;
}

bool winding_mix(Skeleton *skeleton, const ClipSample *samples, const Winding *windings, int count, Arena *arena,
                 Error *error)
{
    const int bone_count = skeleton_pose(skeleton)->bone_count;
    BoneBlend *blends = ARENA_NEW(arena, BoneBlend, bone_count, error);
    if (!blends || !find_blends(skeleton, samples, windings, count, blends, error) ||
        !skeleton_mix(skeleton, samples, count, error))
        return false;
    for (int bone = 0; bone < bone_count; bone++) {
        if (!blends[bone].is_long)
            continue;
        Trs local = skeleton_local(skeleton, bone);
        local.rotation = blends[bone].rotation;
        skeleton_set_local(skeleton, bone, local);
    }
    return true;
}
