/* The clip tools' common parts. */
#include "anim/clip_work.h"

#include "core/limit.h"
#include "core/memory.h"

#include <string.h>

/* How long a step takes once it has to be made of linear keys, in seconds. */
#define STEP_RAMP 1e-4

enum { MOST_SPLITS = 256 }; /* of one gap, however long */

static bool add_time(SampleTimes *times, double time, Error *error)
{
    if (!limit_check(times->count + 1, LIMIT_KEYS, "keys", error) ||
        !RESERVE(times->times, times->capacity, times->count + 1, error))
        return false;
    times->times[times->count++] = time + 0.0; /* never -0, so that equal times are the same bits */
    return true;
}

static int compare_times(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void sort_times(SampleTimes *times)
{
    if (times->count == 0)
        return;
    qsort(times->times, (size_t)times->count, sizeof(double), compare_times);
    int kept = 1;
    for (int i = 1; i < times->count; i++)
        if (times->times[i] > times->times[kept - 1])
            times->times[kept++] = times->times[i];
    times->count = kept;
}

bool sample_times_add_curve(SampleTimes *times, const Curve *curve, Error *error)
{
    const int known = times->count;
    int next = 0;
    for (int key = 0; key < curve->key_count; key++) {
        const double time = curve->times[key];
        if (time <= times->from || time > times->to)
            continue;
        const bool jumps =
            curve->interpolation == INTERPOLATE_STEP && key > 0 &&
            memcmp(curve_value(curve, key - 1), curve_value(curve, key), (size_t)curve->width * sizeof(double)) != 0;
        if (jumps && time - STEP_RAMP > times->from && !add_time(times, time - STEP_RAMP, error))
            return false;
        while (next < known && times->times[next] < time)
            next++;
        if ((next == known || times->times[next] != time) && !add_time(times, time, error))
            return false;
    }
    if (times->count > known)
        sort_times(times);
    return true;
}

bool sample_times_add_track(SampleTimes *times, const Track *track, Error *error)
{
    for (int channel = 0; channel < TRACK_MORPH; channel++)
        if (!sample_times_add_curve(times, &track->curves[channel], error))
            return false;
    return true;
}

bool sample_times_finish(SampleTimes *times, double gap, Error *error)
{
    if (!add_time(times, times->from, error) || !add_time(times, times->to, error))
        return false;
    sort_times(times);
    const int count = times->count;
    for (int i = 0; i + 1 < count; i++) {
        const double start = times->times[i], end = times->times[i + 1];
        const int parts = (int)fmin(round((end - start) / gap), MOST_SPLITS);
        for (int part = 1; part < parts; part++)
            if (!add_time(times, scalar_lerp(start, end, (double)part / parts), error))
                return false;
    }
    sort_times(times);
    return true;
}

void sample_times_free(SampleTimes *times)
{
    free(times->times);
    *times = (SampleTimes){0};
}

int track_bone(const Track *track, const Rig *rig)
{
    if (track->bone_name)
        return rig_find_bone(rig, track->bone_name);
    return track->bone_index < rig->bone_count ? track->bone_index : NO_BONE;
}

bool clip_pose_start(ClipPose *pose, const Clip *clip, const Rig *rig, Arena *arena, Error *error)
{
    *pose = (ClipPose){.rig = rig,
                       .tracks = ARENA_NEW(arena, const Track *, rig->bone_count, error),
                       .worlds = ARENA_NEW(arena, Mat4, rig->bone_count, error),
                       .turns = ARENA_NEW(arena, Quat, rig->bone_count, error)};
    if (!pose->tracks || !pose->worlds || !pose->turns)
        return false;
    clip_pose_sample(pose, 0);
    for (int i = 0; clip && i < clip->track_count; i++) {
        const int bone = track_bone(clip->tracks[i], rig);
        if (bone != NO_BONE) {
            pose->tracks[bone] = clip->tracks[i];
            pose->bound_count++;
        }
    }
    return true;
}

bool clip_pose_check(const ClipPose *pose, const Clip *clip, Error *error)
{
    return pose->bound_count > 0 ||
           error_set(error, "no track of clip \"%s\" names a bone of the skeleton", clip->name);
}

Quat scale_half_turn(Vec3 scale)
{
    const bool x = scale.x < 0, y = scale.y < 0, z = scale.z < 0;
    return (Quat){x != y && y == z, y != x && x == z, z != x && x == y, x == y && y == z};
}

void clip_pose_sample(ClipPose *pose, double time)
{
    for (int i = 0; i < pose->rig->bone_count; i++) {
        const Bone *bone = &pose->rig->bones[i];
        const Trs local = pose->tracks[i] ? track_sample(pose->tracks[i], time, bone->rest) : bone->rest;
        const Mat4 matrix = mat4_compose(local);
        const Quat turn = quat_mul(local.rotation, scale_half_turn(local.scale));
        pose->worlds[i] = bone->parent == NO_BONE ? matrix : mat4_mul(&pose->worlds[bone->parent], &matrix);
        pose->turns[i] = bone->parent == NO_BONE ? turn : quat_mul(pose->turns[bone->parent], turn);
    }
}

bool track_add_vector(Track *track, TrackChannel channel, double time, Vec3 value, Error *error)
{
    const double numbers[] = {value.x, value.y, value.z};
    return track_add_key(track, channel, &(Key){.time = time, .width = 3, .value = numbers}, error);
}

bool track_append_rotation(Track *track, double time, Quat value, Error *error)
{
    const Curve *curve = &track->curves[TRACK_ROTATION];
    value = quat_normalize(value);
    if (curve->key_count > 0 && quat_dot(value, quat_from_numbers(curve_value(curve, curve->key_count - 1))) < 0)
        value = quat_scale(value, -1);
    double numbers[4];
    quat_to_numbers(value, numbers);
    return track_add_key(track, TRACK_ROTATION, &(Key){.time = time, .width = 4, .value = numbers}, error);
}

void track_sample_channel(const Track *track, TrackChannel channel, double time, double *value)
{
    if (channel == TRACK_ROTATION)
        quat_to_numbers(curve_sample_rotation(&track->curves[channel], time), value);
    else
        curve_sample(&track->curves[channel], time, value);
}

bool track_clear_channel(Track *track, TrackChannel channel, Error *error)
{
    return track_set_curve(track, channel, &(Curve){.interpolation = track->curves[channel].interpolation}, error);
}

static void transform_rows(double *rows, int count, const Mat4 *matrix, Vec3 offset)
{
    for (int key = 0; rows && key < count; key++, rows += 3) {
        const Vec3 row = vec3_add(mat4_direction(matrix, vec3_from_numbers(rows)), offset);
        rows[0] = row.x;
        rows[1] = row.y;
        rows[2] = row.z;
    }
}

void curve_transform(Curve *curve, const Mat4 *matrix)
{
    transform_rows(curve->values, curve->key_count, matrix, mat4_column(matrix, 3));
    transform_rows(curve->in_tangents, curve->key_count, matrix, (Vec3){0, 0, 0});
    transform_rows(curve->out_tangents, curve->key_count, matrix, (Vec3){0, 0, 0});
}

void curve_turn(Curve *curve, Quat before, Quat after)
{
    double *const arrays[] = {curve->values, curve->in_tangents, curve->out_tangents};
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        double *row = arrays[i];
        for (int key = 0; row && key < curve->key_count; key++, row += 4)
            quat_to_numbers(quat_mul(quat_mul(before, quat_from_numbers(row)), after), row);
    }
}

Clip *clip_keep_if(bool ok, Clip *clip)
{
    if (ok)
        return clip;
    clip_release(clip);
    return NULL;
}

Clip *clip_rewrite(const Clip *clip, TrackRewriter rewrite, const void *context, Error *error)
{
    Clip *result = clip_copy_without_tracks(clip, error);
    bool ok = result != NULL;
    for (int i = 0; ok && i < clip->track_count; i++) {
        Track *track = track_copy(clip->tracks[i], error);
        ok = track && rewrite(context, i, clip->tracks[i], track, error) && track_check_range(track, error) &&
             clip_add_track(result, track, error);
        track_release(track);
    }
    return clip_keep_if(ok, result);
}
