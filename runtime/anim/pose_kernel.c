/* Sampling, blending and bone matrices, eight bones at a time. */
#include "anim/pose_kernel.h"

#include "anim/quat_lanes.h"
#include "core/lanes_shuffle.h"

#include <float.h>

/* Work that waits on memory or on a division is started for this many groups or blocks, before any is finished. */
enum { GROUPS_AT_ONCE = 32, BLOCKS_AT_ONCE = 8 };

/* Where a time falls among a group's keys. Past either end, both keys are that end. */
typedef struct Span {
    size_t from, to; /* in rows, from the first key */
    double next_time, seconds, fraction;
} Span;

LANES_INLINE Span locate(const StreamGroup *group, double time)
{
    const KeyTimes *keys = &group->times;
    const double *times = keys->times;
    const int last = keys->count - 1;
    if (time <= times[0])
        return (Span){.next_time = times[0]};
    if (time >= times[last])
        return (Span){(size_t)last * group->stride, (size_t)last * group->stride, times[last], 0, 0};
    const int *bucket = keys->bucket_keys + key_times_bucket(keys, time);
    size_t low = (size_t)bucket[0], left = (size_t)bucket[1] - low + 1;
    do { /* two halvings are enough for nearly every bucket, so the branch is foreseen */
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++, left -= left / 2)
            low = times[low + left / 2] <= time ? low + left / 2 : low;
    } while (left > 1);
    const double seconds = times[low + 1] - times[low];
    return (Span){low * group->stride, (low + 1) * group->stride, times[low + 1], seconds,
                  (time - times[low]) / seconds};
}

LANES_INLINE Lanes3 lanes3_at(const Lanes *rows)
{
    return (Lanes3){rows[0], rows[1], rows[2]};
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
    if (stream->row == POSE_ROTATION)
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
    if (stream->row == POSE_ROTATION)
        put4(value, lanes4_normalize_or(lanes4_at(value), lanes4_normalize_or(lanes4_at(a), lanes4_identity())));
    emit_copy(rows, stream, value);
}

LANES_INLINE Lanes *rows_of(PoseBlock *pose, const PoseStream *stream)
{
    return pose[stream->block].rows + stream->row;
}

/* Keys are seldom far apart, so that series is prepared only at the first stream that needs it. */
LANES_INLINE void sample_slerps(PoseBlock *pose, const PoseStream *stream, const PoseStream *end, size_t from,
                                size_t to, Lanes t)
{
    SlerpSeries near, series;
    slerp_prepare_near(&near, t);
    for (; stream < end; stream++) {
        const Lanes4 a = lanes4_at(stream->keys + from), b = lanes4_at(stream->keys + to);
        const Lanes dot = lanes4_dot(a, b);
        if (!slerp_is_near(dot))
            break;
        emit4(rows_of(pose, stream), stream, slerp_near(a, b, dot, &near));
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
        const Lanes *from = rest[stream->block].rows + stream->row;
        if (stream->row == POSE_ROTATION)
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
        __builtin_prefetch(to + 2);
    }
}

void KERNEL(blocks_sample)(PoseBlock *pose, const PoseTable *table, const PoseBlock *rest, double time)
{
    const PoseStream *stream = table->streams, *end = stream + table->stream_count;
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

LANES_INLINE Lanes4 blend_rotations(Lanes4 a, Lanes4 b, const SlerpSeries *series)
{
    return keep_equal(a, b, lanes4_slerp(a, b, series));
}

LANES_INLINE void blend_some(PoseBlock *pose, const PoseBlock *other, int count, Lanes t, const SlerpSeries *series)
{
    Lanes dots[BLOCKS_AT_ONCE];
    HalfAngle halves[BLOCKS_AT_ONCE];
    for (int block = 0; block < count; block++) {
        Lanes *a = pose[block].rows;
        const Lanes *b = other[block].rows;
        dots[block] = lanes4_dot(lanes4_at(a + POSE_ROTATION), lanes4_at(b + POSE_ROTATION));
        halves[block] = slerp_halve(dots[block]);
        put3(a + POSE_POSITION, lanes3_lerp(lanes3_at(a + POSE_POSITION), lanes3_at(b + POSE_POSITION), t));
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

void KERNEL(blocks_blend)(PoseBlock *pose, const PoseBlock *other, int bone_count, float weight)
{
    const Lanes t = lanes_splat(weight);
    SlerpSeries series;
    slerp_prepare(&series, t);
    for (int block = 0, count = lanes_needed(bone_count); block < count; block += BLOCKS_AT_ONCE)
        blend_some(pose + block, other + block, int_min(count - block, BLOCKS_AT_ONCE), t, &series);
}

/* A weight of 1 gives `over` exactly. */
LANES_INLINE PoseBlock block_blended(const Lanes *under, const Lanes *over, Lanes t, const SlerpSeries *series)
{
    PoseBlock result;
    put3(result.rows + POSE_POSITION,
         lanes3_lerp(lanes3_at(under + POSE_POSITION), lanes3_at(over + POSE_POSITION), t));
    put4(result.rows + POSE_ROTATION,
         blend_rotations(lanes4_at(under + POSE_ROTATION), lanes4_at(over + POSE_ROTATION), series));
    put3(result.rows + POSE_SCALE, lanes3_lerp(lanes3_at(under + POSE_SCALE), lanes3_at(over + POSE_SCALE), t));
    const LaneMask partly = lanes_less(t, lanes_splat(1));
    for (int row = 0; row < TRS_FLOATS; row++)
        result.rows[row] = lanes_select(partly, result.rows[row], over[row]);
    return result;
}

LANES_INLINE PoseBlock block_added(const Lanes *under, const Lanes *over, Lanes t, const SlerpSeries *series)
{
    PoseBlock result;
    const Lanes4 turn = lanes4_slerp(lanes4_identity(), lanes4_at(over + POSE_ROTATION), series);
    put4(result.rows + POSE_ROTATION, lanes4_normalize(lanes4_mul(lanes4_at(under + POSE_ROTATION), turn)));
    for (int i = 0; i < 3; i++) {
        result.rows[POSE_POSITION + i] = under[POSE_POSITION + i] + over[POSE_POSITION + i] * t;
        result.rows[POSE_SCALE + i] = under[POSE_SCALE + i] * (1 + (over[POSE_SCALE + i] - 1) * t);
    }
    return result;
}

void KERNEL(blocks_layer)(PoseBlock *pose, const PoseLayer *layer, int bone_count)
{
    for (int block = 0; block < lanes_needed(bone_count); block++) {
        Lanes t = lanes_splat(layer->weight);
        const int first = block * LANE_COUNT;
        for (int lane = 0; layer->mask && lane < int_min(LANE_COUNT, bone_count - first); lane++)
            t[lane] *= layer->mask[first + lane];
        const KeyedBlock *keyed = &layer->keyed[block];
        const LaneMask weighted = lanes_less(lanes_splat(0), t);
        if (!lanes_bits(weighted & (keyed->position | keyed->rotation | keyed->scale)))
            continue;

        SlerpSeries series;
        slerp_prepare(&series, t);
        Lanes *under = pose[block].rows;
        const Lanes *over = layer->blocks[block].rows;
        const PoseBlock result =
            layer->additive ? block_added(under, over, t, &series) : block_blended(under, over, t, &series);
        for (int row = 0; row < TRS_FLOATS; row++) {
            const LaneMask *channel = row < POSE_ROTATION ? &keyed->position
                                      : row < POSE_SCALE  ? &keyed->rotation
                                                          : &keyed->scale;
            under[row] = lanes_select(weighted & *channel, result.rows[row], under[row]);
        }
    }
}

/* Stores one row of eight matrices, from its four columns. */
LANES_INLINE void put_matrix_row(BoneMatrix *matrices, int row, Quads columns)
{
    const Quads pairs = quads_transpose(columns);
    matrices[0].rows[row] = lanes_half(pairs.a, 0);
    matrices[1].rows[row] = lanes_half(pairs.b, 0);
    matrices[2].rows[row] = lanes_half(pairs.c, 0);
    matrices[3].rows[row] = lanes_half(pairs.d, 0);
    matrices[4].rows[row] = lanes_half(pairs.a, 1);
    matrices[5].rows[row] = lanes_half(pairs.b, 1);
    matrices[6].rows[row] = lanes_half(pairs.c, 1);
    matrices[7].rows[row] = lanes_half(pairs.d, 1);
}

/* The matrices of eight bones in their parents' spaces. */
LANES_INLINE void put_local_matrices(BoneMatrix *matrices, const PoseBlock *block)
{
    const Lanes4 q = lanes4_at(block->rows + POSE_ROTATION);
    const Lanes3 t = lanes3_at(block->rows + POSE_POSITION), s = lanes3_at(block->rows + POSE_SCALE);
    const Lanes x2 = q.x + q.x, y2 = q.y + q.y, z2 = q.z + q.z;
    const Lanes xx = q.x * x2, yy = q.y * y2, zz = q.z * z2, xy = q.x * y2, xz = q.x * z2, yz = q.y * z2;
    const Lanes wx = q.w * x2, wy = q.w * y2, wz = q.w * z2;
    put_matrix_row(matrices, 0, (Quads){(1 - (yy + zz)) * s.x, (xy - wz) * s.y, (xz + wy) * s.z, t.x});
    put_matrix_row(matrices, 1, (Quads){(xy + wz) * s.x, (1 - (xx + zz)) * s.y, (yz - wx) * s.z, t.y});
    put_matrix_row(matrices, 2, (Quads){(xz - wy) * s.x, (yz + wx) * s.y, (1 - (xx + yy)) * s.z, t.z});
}

/* Puts a matrix under its parent's: two rows in one vector, then the third. Adding -0 changes no bit of an axis. */
LANES_INLINE void multiply_under(BoneMatrix *matrix, const BoneMatrix *parent)
{
    const Lanes x = lanes_join(matrix->rows[0], matrix->rows[0]), y = lanes_join(matrix->rows[1], matrix->rows[1]);
    const Lanes z = lanes_join(matrix->rows[2], matrix->rows[2]), nothing = lanes_splat(-0.0F);
    const Lanes upper = lanes_load((const float *)parent->rows);
    const float *lower = (const float *)&parent->rows[2];
    lanes_store((float *)matrix->rows,
                ((LANES_SHUFFLE(upper, upper, 0, 0, 0, 0) * x + LANES_SHUFFLE(upper, upper, 1, 1, 1, 1) * y) +
                 LANES_SHUFFLE(upper, upper, 2, 2, 2, 2) * z) +
                    LANES_SHUFFLE(nothing, upper, 0, 1, 2, 7));
    matrix->rows[2] = ((lower[0] * lanes_half(x, 0) + lower[1] * lanes_half(y, 0)) + lower[2] * lanes_half(z, 0)) +
                      HALF_PICK(lanes_half(nothing, 0), parent->rows[2], 0, 1, 2, 7);
}

/* A bone depends on its parent, so the products cannot be spread over lanes; each is vectorised by row instead. */
void KERNEL(blocks_to_matrices)(BoneMatrix *matrices, const PoseBlock *pose, const BoneLink *links, int first_block,
                                int bone_count)
{
    const int first = first_block * LANE_COUNT;
    for (int window = first - first % WINDOW_BONES; window < bone_count; window += WINDOW_BONES) {
        const int end = int_min(window + WINDOW_BONES, bone_count);
        for (int bone = int_max(window, first); bone < end; bone += LANE_COUNT)
            put_local_matrices(matrices + bone, pose + bone / LANE_COUNT);
        for (const BoneLink *link = links + window; link < links + end; link++)
            if (link->bone >= first)
                multiply_under(&matrices[link->bone],
                               link->parent == NO_BONE ? &bone_matrix_identity : &matrices[link->parent]);
    }
}
