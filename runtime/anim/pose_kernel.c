/* Sampling and blending, eight bones at a time. */
#include "anim/pose_kernel.h"

#include "anim/quat_lanes.h"

#include <float.h>

/* Work that waits on memory or on a division is started for this many groups or blocks, before any is finished. */
enum { GROUPS_AT_ONCE = 32, BLOCKS_AT_ONCE = 8 };

/* Where a time falls among a group's keys. Past either end, both keys are that end. */
typedef struct Span {
    size_t from, to; /* in rows, from the first key */
    double next_time, seconds, fraction;
} Span;

/* The last key at or before a time in that bucket. */
LANES_INLINE size_t search_bucket(const KeyTimes *keys, size_t bucket, double time)
{
    size_t low = (size_t)keys->bucket_keys[bucket], left = (size_t)keys->bucket_keys[bucket + 1] - low + 1;
    do { /* two halvings are enough for nearly every bucket, so the branch is foreseen */
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++, left -= left / 2)
            low = keys->times[low + left / 2] <= time ? low + left / 2 : low;
    } while (left > 1);
    return low;
}

LANES_INLINE Span locate(const StreamGroup *group, double time)
{
    const KeyTimes *keys = &group->times;
    const double *times = keys->times;
    const int last = keys->count - 1;
    if (time <= times[0])
        return (Span){.next_time = times[0]};
    if (time >= times[last])
        return (Span){(size_t)last * group->stride, (size_t)last * group->stride, times[last], 0, 0};
    size_t low = (size_t)key_times_bucket(keys, time);
    if (!keys->even || time < times[low] || time >= times[low + 1])
        low = search_bucket(keys, low, time);
    const double seconds = times[low + 1] - times[low];
    return (Span){low * group->stride, (low + 1) * group->stride, times[low + 1], seconds,
                  (time - times[low]) / seconds};
}

LANES_INLINE Lanes3 lanes3_lerp(Lanes3 a, Lanes3 b, Lanes t)
{
    return lanes3_add(a, lanes3_scale(lanes3_sub(b, a), t));
}

LANES_INLINE void put3(Lanes *rows, Lanes3 v)
{
    rows[0] = v.x;
    rows[1] = v.y;
    rows[2] = v.z;
}

LANES_INLINE void put4(Lanes *rows, Lanes4 q)
{
    put3(rows, (Lanes3){q.x, q.y, q.z});
    rows[3] = q.w;
}

LANES_INLINE void emit3(Lanes *rows, const PoseStream *stream, Lanes3 v)
{
    if (stream->whole)
        put3(rows, v);
    else
        put3(rows, lanes3_select(stream->lanes, v, lanes3_at(rows)));
}

LANES_INLINE void emit4(Lanes *rows, const PoseStream *stream, Lanes4 q)
{
    if (stream->whole)
        put4(rows, q);
    else
        put4(rows, lanes4_select(stream->lanes, q, lanes4_at(rows)));
}

LANES_INLINE void emit_copy(Lanes *rows, const PoseStream *stream, const Lanes *from)
{
    if (stream->channel == TRACK_ROTATION)
        emit4(rows, stream, lanes4_at(from));
    else
        emit3(rows, stream, lanes3_at(from));
}

static void sample_cubic(Lanes *rows, const PoseStream *stream, Span span)
{
    const size_t width = stream->width;
    const Lanes *a = stream->keys + span.from, *b = stream->keys + span.to;
    const double t = span.fraction;
    const float rise = (float)(t * t * (3 - 2 * t));
    const float leaving = (float)(span.seconds * t * (t - 1) * (t - 1));
    const float arriving = (float)(span.seconds * t * t * (t - 1));
    Lanes value[4] = {0};
    for (size_t i = 0; i < width; i++)
        value[i] = (a[i] + (b[i] - a[i]) * rise) + (a[2 * width + i] * leaving + b[width + i] * arriving);
    if (stream->channel == TRACK_ROTATION)
        put4(value, lanes4_normalize_or(lanes4_at(value), lanes4_normalize_or(lanes4_at(a), lanes4_identity())));
    emit_copy(rows, stream, value);
}

LANES_INLINE Lanes *rows_of(PoseBlock *pose, const PoseStream *stream)
{
    return (Lanes *)pose + stream->place;
}

/* Keys are seldom far apart, so that series is prepared only at the first stream that needs it. */
LANES_INLINE void sample_slerps(PoseBlock *pose, const PoseStream *stream, const PoseStream *end, size_t from,
                                size_t to, Lanes t)
{
    SlerpSeries near, series;
    slerp_prepare_near(&near, t);
    for (; stream < end && from != to; stream++) {
        const Lanes *a = stream->keys + from, *b = stream->keys + to, dot = a[4];
        if (!slerp_is_near(dot))
            break;
        emit4(rows_of(pose, stream), stream, slerp_near(lanes4_at(a), lanes4_at(b), dot, &near));
    }
    if (stream == end)
        return;
    slerp_prepare(&series, t);
    for (; stream < end; stream++)
        emit4(rows_of(pose, stream), stream,
              lanes4_slerp(lanes4_at(stream->keys + from), lanes4_at(stream->keys + to), &series));
}

/* Samples a run of streams, and returns its end. */
LANES_INLINE const PoseStream *sample_run(PoseBlock *pose, const PoseStream *stream, const Span *span, double time)
{
    const PoseStream *end = stream + stream->run_length;
    const size_t from = span->from, to = span->to;
    const Lanes t = lanes_splat((float)span->fraction);
    switch (stream->kind) {
    case STREAM_LERP:
        for (; stream < end; stream++)
            emit3(rows_of(pose, stream), stream,
                  lanes3_lerp(lanes3_at(stream->keys + from), lanes3_at(stream->keys + to), t));
        break;
    case STREAM_SLERP:
        sample_slerps(pose, stream, end, from, to, t);
        break;
    case STREAM_NLERP:
        for (; stream < end; stream++)
            emit4(rows_of(pose, stream), stream,
                  lanes4_nlerp(lanes4_at(stream->keys + from), lanes4_at(stream->keys + to), t));
        break;
    case STREAM_STEP:
        for (; stream < end; stream++)
            emit_copy(rows_of(pose, stream), stream,
                      stream->keys + (step_has_begun(span->next_time, time) ? to : from));
        break;
    default:
        for (; stream < end; stream++)
            sample_cubic(rows_of(pose, stream), stream, *span);
    }
    return end;
}

/* Copies the streams that have no times, and returns their end. */
LANES_INLINE const PoseStream *sample_still(PoseBlock *pose, const PoseStream *stream, const PoseStream *end,
                                            const PoseBlock *rest)
{
    for (; stream < end && stream->kind == STREAM_REST; stream++) {
        const Lanes *from = (const Lanes *)rest + stream->place;
        if (stream->channel == TRACK_ROTATION)
            put4(rows_of(pose, stream), lanes4_at(from));
        else
            put3(rows_of(pose, stream), lanes3_at(from));
    }
    for (; stream < end && stream->kind == STREAM_CONSTANT; stream++)
        emit_copy(rows_of(pose, stream), stream, stream->keys);
    return stream;
}

/* Asks for each group's keys as it finds them: all that a lone stream needs, and the start of more. */
LANES_INLINE void locate_groups(Span *spans, const StreamGroup *groups, int count, double time)
{
    for (int i = 0; i < count; i++) {
        spans[i] = locate(&groups[i], time);
        const Lanes *from = groups[i].keys + spans[i].from, *to = groups[i].keys + spans[i].to;
        __builtin_prefetch(from);
        __builtin_prefetch(from + 2);
        __builtin_prefetch(to);
        __builtin_prefetch(to + 1);
        __builtin_prefetch(to + 3);
    }
}

void KERNEL(blocks_sample)(PoseBlock *pose, const PoseTable *table, const PoseBlock *rest, double time, bool scales)
{
    const PoseStream *stream = table->streams + (scales ? 0 : table->rest_scale_count);
    const PoseStream *end = table->streams + table->stream_count;
    const StreamGroup *groups = table->groups;
    for (int left = table->group_count; stream < end; left -= GROUPS_AT_ONCE, groups += GROUPS_AT_ONCE) {
        const int count = int_min(left, GROUPS_AT_ONCE);
        Span spans[GROUPS_AT_ONCE];
        locate_groups(spans, groups, count, time);
        stream = sample_still(pose, stream, end, rest);
        for (int i = 0; i < count; i++)
            while (stream < end && stream->times == &groups[i].times)
                stream = sample_run(pose, stream, &spans[i], time);
        if (count == left)
            break;
    }
}

/* Equal rotations come through to the last bit, so that a bone that neither pose moves stays still. */
LANES_INLINE Lanes4 keep_equal(Lanes4 a, Lanes4 b, Lanes4 blended)
{
    const LaneMask apart =
        (LaneMask)(a.x - b.x) | (LaneMask)(a.y - b.y) | (LaneMask)(a.z - b.z) | (LaneMask)(a.w - b.w);
    const LaneMask equal = lanes_less(lanes_abs((Lanes)apart), lanes_splat(FLT_MIN));
    return lanes_bits(equal) ? lanes4_select(equal, a, blended) : blended;
}

LANES_INLINE void blend_some(PoseBlock *pose, const PoseBlock *other, int count, Lanes t, const SlerpSeries *series,
                             bool scales)
{
    Lanes dots[BLOCKS_AT_ONCE];
    HalfAngle halves[BLOCKS_AT_ONCE];
    for (int block = 0; block < count; block++) {
        Lanes *a = pose[block].rows;
        const Lanes *b = other[block].rows;
        dots[block] = lanes4_dot(lanes4_at(a + POSE_ROTATION), lanes4_at(b + POSE_ROTATION));
        halves[block] = slerp_halve(dots[block]);
        put3(a + POSE_POSITION, lanes3_lerp(lanes3_at(a + POSE_POSITION), lanes3_at(b + POSE_POSITION), t));
        if (scales)
            put3(a + POSE_SCALE, lanes3_lerp(lanes3_at(a + POSE_SCALE), lanes3_at(b + POSE_SCALE), t));
    }
    for (int block = 0; block < count; block++) {
        const Lanes4 a = lanes4_at(pose[block].rows + POSE_ROTATION), b = lanes4_at(other[block].rows + POSE_ROTATION);
        const Lanes dot = dots[block];
        put4(pose[block].rows + POSE_ROTATION,
             keep_equal(a, b,
                        slerp_is_near(dot) ? slerp_near(a, b, dot, series)
                                           : slerp_far(a, b, dot, halves[block], series)));
    }
}

void KERNEL(blocks_blend)(PoseBlock *pose, const PoseBlock *other, int bone_count, float weight, bool scales)
{
    const Lanes t = lanes_splat(weight);
    SlerpSeries series;
    slerp_prepare(&series, t);
    for (int block = 0, count = lanes_needed(bone_count); block < count; block += BLOCKS_AT_ONCE)
        blend_some(pose + block, other + block, int_min(count - block, BLOCKS_AT_ONCE), t, &series, scales);
}

/* One block's weights in a layer. */
typedef struct LayerWeights {
    Lanes t;
    LaneMask partly; /* a weight of 1 gives the layer's value exactly */
    bool additive;
} LayerWeights;

LANES_INLINE void layer_positions(Lanes *rows, const Lanes *from, LaneMask lanes, LayerWeights weights)
{
    const Lanes3 under = lanes3_at(rows), over = lanes3_at(from);
    const Lanes3 moved = weights.additive ? lanes3_add(under, lanes3_scale(over, weights.t))
                                          : lanes3_select(weights.partly, lanes3_lerp(under, over, weights.t), over);
    put3(rows, lanes3_select(lanes, moved, under));
}

LANES_INLINE void layer_rotations(Lanes *rows, const Lanes *from, LaneMask lanes, LayerWeights weights,
                                  const SlerpSeries *series)
{
    const Lanes4 under = lanes4_at(rows), over = lanes4_at(from);
    const Lanes4 moved =
        weights.additive
            ? lanes4_normalize(lanes4_mul(under, lanes4_slerp(lanes4_identity(), over, series)))
            : lanes4_select(weights.partly, keep_equal(under, over, lanes4_slerp(under, over, series)), over);
    put4(rows, lanes4_select(lanes, moved, under));
}

LANES_INLINE void layer_scales(Lanes *rows, const Lanes *from, LaneMask lanes, LayerWeights weights)
{
    if (weights.additive)
        for (int i = 0; i < 3; i++)
            rows[i] = lanes_select(lanes, rows[i] * (1 + (from[i] - 1) * weights.t), rows[i]);
    else
        layer_positions(rows, from, lanes, weights);
}

/* Lanes past the last bone are 1. */
LANES_INLINE Lanes load_mask(const float *mask, int count)
{
    if (count >= LANE_COUNT)
        return lanes_load(mask);
    Lanes factors = lanes_splat(1);
    memcpy(&factors, mask, (size_t)count * sizeof(float));
    return factors;
}

void KERNEL(blocks_layer)(PoseBlock *pose, const PoseLayer *layer, int bone_count)
{
    Lanes prepared = lanes_splat(layer->weight);
    SlerpSeries series;
    slerp_prepare(&series, prepared);
    for (int block = 0, first = 0; first < bone_count; block++, first += LANE_COUNT) {
        const Lanes t =
            layer->weight * (layer->mask ? load_mask(layer->mask + first, bone_count - first) : lanes_splat(1));
        const LayerWeights weights = {t, lanes_less(t, lanes_splat(1)), layer->additive};
        const KeyedBlock *keyed = &layer->keyed[block];
        const LaneMask weighted = lanes_less(lanes_splat(0), t);
        Lanes *under = pose[block].rows;
        const Lanes *over = layer->blocks[block].rows;
        if (lanes_bits(weighted & keyed->position))
            layer_positions(under + POSE_POSITION, over + POSE_POSITION, weighted & keyed->position, weights);
        if (lanes_bits(weighted & keyed->scale))
            layer_scales(under + POSE_SCALE, over + POSE_SCALE, weighted & keyed->scale, weights);
        if (!lanes_bits(weighted & keyed->rotation))
            continue;
        if (lanes_bits(weighted & (lanes_less(t, prepared) | lanes_less(prepared, t)))) {
            prepared = t;
            slerp_prepare(&series, t);
        }
        layer_rotations(under + POSE_ROTATION, over + POSE_ROTATION, weighted & keyed->rotation, weights, &series);
    }
}
