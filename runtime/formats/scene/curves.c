/* Curves from frames, and storing any curve. Equal times, and equal values, are stored once. */
#include "core/memory.h"
#include "formats/scene/builder.h"

#include <float.h>
#include <string.h>

/* What the arithmetic of a few floats may add to a rotation or a scale, and to a length as a share of it. */
static const float rounding = 8 * FLT_EPSILON;

/* How far the exporters of other programs let a bone's length and scale waver, as a share of them. A file with no
 * meshes, or with cloth as bones, is asked for to be small, and its skeletons would be half such curves. */
static const float exporter_noise = 2e-5F;

/* A step comes this share of a frame early, so that a reader's rounding of the frame's time cannot miss it. */
static const double step_lead = 0.01;

/* Where each of the first three channels is among the floats of a transform, and where they end. */
static const int channel_starts[] = {[TRACK_POSITION] = 0, [TRACK_ROTATION] = 3, [TRACK_SCALE] = 7, TRS_FLOATS};

static const float *store_times(SceneBuilder *builder, const float *times, int count)
{
    Draft *draft = &builder->draft;
    char key[DRAFT_KEY_SIZE];
    const float *known = draft_recall_pointer(draft, draft_key(key, "times", times, (size_t)count * sizeof *times));
    if (known)
        return known;
    for (int i = 1; i < count && !draft->failed; i++)
        if (!(times[i] > times[i - 1] && isfinite(times[i])))
            draft_check(draft,
                        error_set(draft->error,
                                  "an export's times cannot tell frames apart at %g seconds; export fewer frames",
                                  (double)times[i]));
    return draft_remember_pointer(draft, key, draft_copy(draft, times, (size_t)count, sizeof *times));
}

static int64_t store_values(SceneBuilder *builder, const float *values, size_t count)
{
    Draft *draft = &builder->draft;
    Spool *spool = &builder->scene->curve_values;
    char key[DRAFT_KEY_SIZE];
    const int64_t *known = draft_recall_pointer(draft, draft_key(key, "values", values, count * sizeof *values));
    if (known)
        return *known;
    const int64_t start = spool->size;
    if (draft_check(draft, spool_append(spool, values, count * sizeof *values, draft->error)))
        draft_remember_pointer(draft, key, draft_copy(draft, &start, 1, sizeof start));
    return start;
}

void scene_add_curve(SceneBuilder *builder, ExportCurve curve, const float *times, const float *values)
{
    Draft *draft = &builder->draft;
    ExportTake *take = &builder->take;
    if (draft->failed)
        return;
    curve.times = store_times(builder, times, curve.key_count);
    curve.values = store_values(builder, values, export_curve_size(&curve));
    if (draft_check(draft, RESERVE(take->curves, take->curve_capacity, take->curve_count + 1, draft->error)))
        take->curves[take->curve_count++] = curve;
}

const float *scene_rest_value(SceneBuilder *builder, int node, TrackChannel channel, int *width)
{
    const ExportScene *scene = builder->scene;
    *width = 0;
    if (builder->draft.failed)
        return NULL;
    const ExportNode *own = &scene->nodes[node];
    if (channel < TRACK_MORPH) {
        *width = channel_starts[channel + 1] - channel_starts[channel];
        float *copy = DRAFT_SCRATCH(&builder->draft, float, *width);
        return copy ? memcpy(copy, own->rest + channel_starts[channel], (size_t)*width * sizeof *copy) : NULL;
    }
    const Mesh *mesh = &scene->geometries[scene->meshes[own->mesh].geometry].vertices;
    *width = mesh->morph_count;
    float *rest = DRAFT_SCRATCH(&builder->draft, float, *width);
    for (int i = 0; rest && i < *width; i++)
        rest[i] = mesh->morphs[i].weight;
    return rest;
}

void align_rotations(Float4 *rotations, int count, const float *rest)
{
    Quat before = {rest[0], rest[1], rest[2], rest[3]};
    for (int i = 0; i < count; i++) {
        const Quat rotation = quat_normalize(quat_from_float4(rotations[i]));
        before = quat_dot(before, rotation) < 0 ? quat_scale(rotation, -1) : rotation;
        rotations[i] = float4_from_quat(before);
    }
}

static bool stays_near(const float *values, int count, const float *value, const Series *series)
{
    for (int key = 0; key < count; key++)
        for (int i = 0; i < series->width; i++)
            if (fabsf(*values++ - value[i]) > series->tolerance)
                return false;
    return true;
}

void scene_add_series(SceneBuilder *builder, int node, TrackChannel channel, Series series)
{
    const size_t width = (size_t)series.width;
    int count = series.track->key_count, rest_width;
    const float *rest = scene_rest_value(builder, node, channel, &rest_width);
    float *values = DRAFT_SCRATCH(&builder->draft, float, (size_t)count *width);
    if (!values)
        return;
    for (size_t key = 0; key < (size_t)count; key++)
        memcpy(values + key * width, series.values + key * (size_t)series.stride, width * sizeof(float));
    if (channel == TRACK_ROTATION)
        align_rotations((Float4 *)values, count, rest);
    if (stays_near(values, count, rest, &series))
        return;
    if (stays_near(values, count, values, &series))
        count = 1;
    float *times = DRAFT_SCRATCH(&builder->draft, float, count);
    for (int i = 0; times && count > 1 && i < count; i++)
        times[i] = (float)((series.track->first_key + i) / builder->source->fps);
    scene_add_curve(builder, (ExportCurve){.node = node, .channel = channel, .width = series.width, .key_count = count},
                    times, values);
}

/* How far one of a node's first three channels may stray from `first`, and still count as constant. */
static float still_tolerance(const SceneBuilder *builder, int node, TrackChannel channel, const float *first,
                             float reach)
{
    const float size = channel == TRACK_POSITION ? reach : channel == TRACK_SCALE ? largest_of_three(first) : 1;
    const ExportNode *own = &builder->scene->nodes[node];
    const ExportSettings *settings = builder->source->settings;
    if ((settings->meshes && settings->cloth != CLOTH_BONES) || !own->bone || channel == TRACK_ROTATION)
        return rounding * size;
    return fmaxf(rounding * size, exporter_noise * largest_of_three(own->rest + channel_starts[channel]));
}

void scene_add_transform_series(SceneBuilder *builder, const ObjectTrack *track, int node, TrackChannel channel,
                                const float *trs, float reach)
{
    const float *values = trs + channel_starts[channel];
    const int width = channel_starts[channel + 1] - channel_starts[channel];
    if (!builder->draft.failed)
        scene_add_series(
            builder, node, channel,
            (Series){track, values, width, track->row_size, still_tolerance(builder, node, channel, values, reach)});
}

bool scene_curve_is_still(const SceneBuilder *builder, int node, TrackChannel channel, const Curve *curve)
{
    const Float3 first = float3_from_vec3(vec3_from_numbers(curve->values));
    const double tolerance = still_tolerance(builder, node, channel, (const float *)&first, 0);
    const bool has_tangents = curve->interpolation == INTERPOLATE_CUBIC && curve->in_tangents;
    for (int key = 1; key < curve->key_count; key++) {
        const double span = curve->times[key] - curve->times[key - 1];
        for (int i = 0, at = key * curve->width; i < curve->width; i++, at++) {
            const double slope =
                has_tangents ? fabs(curve->out_tangents[at - curve->width]) + fabs(curve->in_tangents[at]) : 0;
            if (fabs(curve->values[at] - curve->values[i]) + slope * span > tolerance)
                return false;
        }
    }
    return true;
}

void scene_show_between(SceneBuilder *builder, int node, int first, int end)
{
    const int last = builder->source->key_count - 1;
    const double keys[] = {0, first - step_lead, end - step_lead, last};
    float times[COUNT_OF(keys)];
    Float3 scales[COUNT_OF(keys)];
    ExportCurve curve = {.node = node, .channel = TRACK_SCALE, .interpolation = INTERPOLATE_STEP, .width = 3};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        const float time = (float)(keys[i] / builder->source->fps);
        if (keys[i] > last || (curve.key_count > 0 && time <= times[curve.key_count - 1]))
            continue;
        const float scale = keys[i] >= keys[1] && keys[i] < keys[2] ? 1 : 0;
        times[curve.key_count] = time;
        scales[curve.key_count++] = (Float3){scale, scale, scale};
    }
    scene_add_curve(builder, curve, times, (const float *)scales);
    if (!builder->draft.failed)
        builder->scene->nodes[node].is_switch = true;
}
