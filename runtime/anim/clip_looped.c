/* Closing a loop. What separates the last pose from the first is added in over the end of the clip, easing from
 * nothing to all of it. Unlike a cross-fade, this keeps the clip's length and the detail of its motion. */
#include "anim/clip_tools.h"

#include "anim/clip_work.h"
#include "core/memory.h"

#include <string.h>

enum { FEWEST_BLEND_KEYS = 8 };

typedef struct Seam {
    double start, end; /* of the blend */
} Seam;

typedef struct Gap {
    const Track *track;
    TrackChannel channel;
    double *first, *last, *value;
} Gap;

static bool add_blended_key(const Gap *gap, Seam seam, double time, Track *result, Error *error)
{
    const Curve *curve = &gap->track->curves[gap->channel];
    const double t = time >= seam.end ? 1 : time <= seam.start ? 0 : (time - seam.start) / (seam.end - seam.start);
    const double weight = t * t * (3 - 2 * t);
    track_sample_channel(gap->track, gap->channel, time, gap->value);
    if (gap->channel == TRACK_ROTATION) {
        const Quat missing = quat_mul(quat_conjugate(quat_from_numbers(gap->last)), quat_from_numbers(gap->first));
        const Quat value = quat_mul(quat_from_numbers(gap->value), quat_slerp(QUAT_IDENTITY, missing, weight));
        return track_append_rotation(result, time, value, error);
    }
    for (int i = 0; i < curve->width; i++)
        gap->value[i] = t == 1 ? gap->first[i] : gap->value[i] + weight * (gap->first[i] - gap->last[i]);
    return track_add_key(result, gap->channel, &(Key){.time = time, .width = curve->width, .value = gap->value}, error);
}

static bool add_blended_keys(const Gap *gap, Seam seam, SampleTimes times, double spacing, Track *result, Error *error)
{
    bool ok = sample_times_add_curve(&times, &gap->track->curves[gap->channel], error) &&
              sample_times_finish(&times, spacing, error);
    for (int i = 0; ok && i < times.count; i++)
        ok = add_blended_key(gap, seam, times.times[i], result, error);
    sample_times_free(&times);
    return ok;
}

static bool close_gap(const Gap *gap, Seam seam, Track *result, Error *error)
{
    const Curve *curve = &gap->track->curves[gap->channel];
    track_sample_channel(gap->track, gap->channel, 0, gap->first);
    track_sample_channel(gap->track, gap->channel, seam.end, gap->last);
    if (memcmp(gap->first, gap->last, (size_t)curve->width * sizeof(double)) == 0)
        return true;
    if (curve->interpolation == INTERPOLATE_STEP)
        return track_add_key(result, gap->channel, &(Key){.time = seam.end, .width = curve->width, .value = gap->first},
                             error);

    const bool cubic = curve->interpolation == INTERPOLATE_CUBIC;
    const Curve empty = {.interpolation = cubic ? INTERPOLATE_LINEAR : curve->interpolation};
    const double spacing = fmin(RESAMPLE_GAP, (seam.end - seam.start) / FEWEST_BLEND_KEYS);
    return track_set_curve(result, gap->channel, &empty, error) &&
           add_blended_keys(gap, seam, (SampleTimes){.to = seam.start}, cubic ? RESAMPLE_GAP : INFINITY, result,
                            error) &&
           add_blended_keys(gap, seam, (SampleTimes){.from = seam.start, .to = seam.end}, spacing, result, error);
}

static bool loop_track(const void *context, int index, const Track *track, Track *result, Error *error)
{
    (void)index;
    bool ok = true;
    for (int channel = 0; ok && channel < TRACK_CHANNEL_COUNT; channel++) {
        const size_t width = (size_t)track->curves[channel].width;
        if (track->curves[channel].key_count == 0)
            continue;
        double *numbers = NEW(double, 3 * width, error);
        ok = numbers && close_gap(&(Gap){track, channel, numbers, numbers + width, numbers + 2 * width},
                                  *(const Seam *)context, result, error);
        free(numbers);
    }
    return ok;
}

Clip *clip_looped(const Clip *clip, double seconds, Error *error)
{
    const double duration = clip_duration(clip);
    if (!(seconds > 0 && seconds <= duration)) {
        error_format(error, "the blend must be above 0 and at most the %.9g s of clip \"%s\", not %.9g", duration,
                     clip->name, seconds);
        return NULL;
    }
    Clip *result = clip_rewrite(clip, loop_track, &(Seam){duration - seconds, duration}, error);
    if (result)
        result->loop = true;
    return result;
}
