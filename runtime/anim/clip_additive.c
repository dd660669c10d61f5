/* Differences from a pose. Each is a linear map of a channel's keys, so times, interpolation and tangents carry over
 * and the difference is exact between keys too. */
#include "anim/clip_tools.h"

#include "anim/clip_work.h"

/* Nothing multiplies 0 into anything else, so an axis that the reference flattens is left unchanged. */
static Mat4 division_by(Vec3 scale)
{
    const Vec3 flat = {scale.x == 0, scale.y == 0, scale.z == 0};
    const Vec3 factors = {scale.x == 0 ? 0 : 1 / scale.x, scale.y == 0 ? 0 : 1 / scale.y,
                          scale.z == 0 ? 0 : 1 / scale.z};
    return mat4_compose((Trs){flat, QUAT_IDENTITY, factors});
}

static bool subtract(const void *context, int index, const Track *track, Track *result, Error *error)
{
    (void)track, (void)error;
    const TrackReference *reference = (const TrackReference *)context + index;
    const Mat4 moved = mat4_compose((Trs){vec3_scale(reference->pose.translation, -1), QUAT_IDENTITY, {1, 1, 1}});
    const Mat4 divided = division_by(reference->pose.scale);
    curve_transform(&result->curves[TRACK_POSITION], &moved);
    curve_turn(&result->curves[TRACK_ROTATION], quat_conjugate(reference->pose.rotation), QUAT_IDENTITY);
    curve_transform(&result->curves[TRACK_SCALE], &divided);

    Curve *morphs = &result->curves[TRACK_MORPH];
    for (size_t i = 0; reference->morphs && i < (size_t)morphs->key_count * (size_t)morphs->width; i++)
        morphs->values[i] -= reference->morphs[i % (size_t)morphs->width];
    return true;
}

Clip *clip_additive(const Clip *clip, const TrackReference *references, Error *error)
{
    if (clip->additive) {
        error_format(error, "clip \"%s\" is additive already", clip->name);
        return NULL;
    }
    Clip *result = clip_rewrite(clip, subtract, references, error);
    if (result) {
        result->additive = true;
        result->velocity = (Vec3){0, 0, 0};
        track_release(result->root_motion);
        result->root_motion = NULL;
    }
    return result;
}
