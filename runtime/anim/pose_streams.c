/* Sorts a clip's curves into the streams that pose_table.h describes. */
#include "anim/pose_table.h"

#include "anim/quat_lanes.h"
#include "core/memory.h"

enum { CUBIC_PARTS = 3 };

/* In intervals, how far keys may stray from even spacing while a guess from it is still tried first. */
#define EVEN_SLACK 0.02

static const struct {
    uint8_t row, width;
    double identity[4];
} channels[POSE_CHANNEL_COUNT] = {
    [TRACK_POSITION] = {POSE_POSITION, 3, {0, 0, 0}},
    [TRACK_ROTATION] = {POSE_ROTATION, 4, {0, 0, 0, 1}},
    [TRACK_SCALE] = {POSE_SCALE, 3, {1, 1, 1}},
};

/* One channel of one block. */
typedef struct Bundle {
    TrackChannel channel;
    int block, bone_count;
    const Curve *curves[LANE_COUNT]; /* NULL for a bone with no keys */
    StreamKind kinds[LANE_COUNT];    /* of the whole curves */
    Quat previous[LANE_COUNT];       /* see curve_previous_on_arc */
} Bundle;

void pose_streams_free(PoseTable *table)
{
    for (int i = 0; i < table->group_count; i++) {
        free(table->groups[i].times.times);
        free(table->groups[i].times.bucket_keys);
        free(table->groups[i].keys);
    }
    free(table->groups);
    free(table->constants);
    free(table->streams);
    free(table->keyed);
}

static StreamKind kind_of(Curve *curve, TrackChannel channel)
{
    if (curve_is_constant(curve))
        return STREAM_CONSTANT;
    if (curve->interpolation == INTERPOLATE_STEP)
        return STREAM_STEP;
    if (curve->interpolation == INTERPOLATE_CUBIC)
        return STREAM_CUBIC;
    if (channel != TRACK_ROTATION)
        return STREAM_LERP;
    return curve->interpolation == INTERPOLATE_NLERP ? STREAM_NLERP : STREAM_SLERP;
}

/* Whether a curve keeps its shape when keys are added along it. */
static bool takes_more_keys(const Curve *curve, StreamKind kind)
{
    return kind == STREAM_CUBIC ? curve->in_tangents != NULL : kind != STREAM_NLERP;
}

/* Whether a stream of this kind reproduces a constant exactly, so that a still bone does not jitter. */
static bool keeps_constants(StreamKind kind)
{
    return kind == STREAM_STEP || kind == STREAM_LERP;
}

static bool times_equal(const double *a, int a_count, const double *b, int b_count)
{
    return a_count == b_count && memcmp(a, b, (size_t)a_count * sizeof(double)) == 0;
}

/* Counts the distinct times of a bundle, and writes them in order where `times` is not NULL. */
static int merge_times(const Bundle *bundle, double *times)
{
    int next[LANE_COUNT] = {0};
    for (int count = 0;; count++) {
        double earliest = INFINITY;
        for (int lane = 0; lane < LANE_COUNT; lane++) {
            const Curve *curve = bundle->curves[lane];
            if (curve && next[lane] < curve->key_count && curve->times[next[lane]] < earliest)
                earliest = curve->times[next[lane]];
        }
        if (earliest == INFINITY)
            return count;
        for (int lane = 0; lane < LANE_COUNT; lane++) {
            const Curve *curve = bundle->curves[lane];
            next[lane] += curve && next[lane] < curve->key_count && curve->times[next[lane]] == earliest;
        }
        if (times)
            times[count] = earliest;
    }
}

static void fill_buckets(KeyTimes *keys)
{
    const double rate = (keys->count - 1) / (keys->times[keys->count - 1] - keys->times[0]);
    keys->buckets_per_second = isfinite(rate) ? rate : 0;
    for (int bucket = 0, key = 0; bucket <= keys->count; bucket++) {
        while (key + 1 < keys->count && key_times_bucket(keys, keys->times[key + 1]) < bucket)
            key++;
        keys->bucket_keys[bucket] = key;
    }
    keys->even = true;
    for (int key = 0; key < keys->count; key++)
        keys->even &= fabs((keys->times[key] - keys->times[0]) * rate - key) < EVEN_SLACK;
}

/* The last group where it has the bundle's times, and otherwise a new one. */
static StreamGroup *group_for(PoseTable *table, const Bundle *moving, Error *error)
{
    const int count = merge_times(moving, NULL);
    double *times = NEW(double, count, error);
    if (!times)
        return NULL;
    merge_times(moving, times);
    StreamGroup *group = &table->groups[table->group_count];
    if (table->group_count > 0 && times_equal(group[-1].times.times, group[-1].times.count, times, count)) {
        free(times);
        return group - 1;
    }
    table->group_count++;
    group->times = (KeyTimes){.count = count, .times = times, .bucket_keys = NEW(int, count + 1, error)};
    if (!group->times.bucket_keys)
        return NULL;
    fill_buckets(&group->times);
    return group;
}

static void put_value(Lanes *rows, int lane, const double *value, int width)
{
    for (int i = 0; i < width; i++)
        rows[i][lane] = (float)value[i];
}

static void put_rotation(Lanes *rows, int lane, Quat q)
{
    put_value(rows, lane, (const double[]){q.x, q.y, q.z, q.w}, 4);
}

/* At each of the stream's times, which may be more than the curve's. It is flat beyond its ends. */
static void fill_hermite_lane(const PoseStream *stream, size_t stride, int lane, const Curve *curve)
{
    const size_t width = stream->width;
    const double start = curve->times[0], end = curve->times[curve->key_count - 1], flat[4] = {0};
    for (int i = 0; i < stream->times->count; i++) {
        const double time = stream->times->times[i];
        Key key = curve_key(curve, int_max(curve_find(curve, time), 0));
        double value[4], slope[4];
        if (time > key.time && time < end) {
            curve_sample_cubic(curve, time, value, slope);
            key = (Key){time, key.width, value, slope, slope};
        }
        Lanes *rows = stream->keys + stride * (size_t)i;
        put_value(rows, lane, key.value, stream->width);
        put_value(rows + width, lane, time > start && time <= end ? key.in_tangent : flat, stream->width);
        put_value(rows + 2 * width, lane, time >= start && time < end ? key.out_tangent : flat, stream->width);
    }
}

/* Cubic keys with no tangents, whose times are the stream's. A rotation takes the shorter arc. */
static void fill_eased_lane(const PoseStream *stream, size_t stride, int lane, const Curve *curve, Quat previous)
{
    for (int key = 0; key < curve->key_count; key++) {
        Lanes *rows = stream->keys + stride * (size_t)key;
        put_value(rows, lane, curve_value(curve, key), stream->width);
        if (stream->channel == TRACK_ROTATION) {
            previous = curve_next_on_arc(curve, key, previous);
            put_rotation(rows, lane, previous);
        }
    }
}

/* `curve` is NULL in a lane that the stream does not set. */
static void put_sample(Lanes *rows, int lane, TrackChannel channel, const Curve *curve, double time)
{
    double value[3];
    if (!curve) {
        put_value(rows, lane, channels[channel].identity, channels[channel].width);
    } else if (channel == TRACK_ROTATION) {
        put_rotation(rows, lane, curve_sample_rotation(curve, time));
    } else {
        curve_sample(curve, time, value);
        put_value(rows, lane, value, COUNT_OF(value));
    }
}

static void fill_stream(const PoseStream *stream, size_t stride, const Bundle *bundle)
{
    const bool cubic = stream->kind == STREAM_CUBIC;
    Lanes *rows = stream->keys;
    for (int key = 0; key < (stream->times ? stream->times->count : 1); key++, rows += stride)
        for (int lane = 0; lane < LANE_COUNT; lane++)
            put_sample(rows, lane, bundle->channel, stream->lanes[lane] && !cubic ? bundle->curves[lane] : NULL,
                       stream->times ? stream->times->times[key] : 0);
    rows = stream->keys;
    for (int key = 1; stream->kind == STREAM_SLERP && key < stream->times->count; key++, rows += stride)
        rows[stream->width] = lanes4_dot(lanes4_at(rows), lanes4_at(rows + stride));
    for (int lane = 0; cubic && lane < LANE_COUNT; lane++) {
        if (!stream->lanes[lane])
            continue;
        if (bundle->curves[lane]->in_tangents)
            fill_hermite_lane(stream, stride, lane, bundle->curves[lane]);
        else
            fill_eased_lane(stream, stride, lane, bundle->curves[lane], bundle->previous[lane]);
    }
}

static size_t rows_in_key(const PoseStream *stream)
{
    return (size_t)stream->width * (stream->kind == STREAM_CUBIC ? CUBIC_PARTS : 1) + (stream->kind == STREAM_SLERP);
}

static PoseStream *add_stream(PoseTable *table, const Bundle *bundle, StreamKind kind)
{
    PoseStream *stream = &table->streams[table->stream_count++];
    *stream = (PoseStream){.place = bundle->block * TRS_FLOATS + channels[bundle->channel].row,
                           .channel = (uint8_t)bundle->channel,
                           .width = channels[bundle->channel].width,
                           .kind = (uint8_t)kind,
                           .whole = true};
    return stream;
}

/* `moving` is the part of `members` that is not constant. */
static bool add_keyed_stream(PoseTable *table, const Bundle *members, const Bundle *moving, StreamKind kind,
                             Error *error)
{
    PoseStream *stream = add_stream(table, members, kind);
    if (kind != STREAM_CONSTANT) {
        StreamGroup *group = group_for(table, moving, error);
        if (!group)
            return false;
        stream->times = &group->times;
        group->stride += rows_in_key(stream);
    }
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        stream->lanes[lane] = members->curves[lane] ? -1 : 0;
        stream->whole &= members->curves[lane] || lane >= members->bone_count;
    }
    return true;
}

/* The lane that the next stream forms around: a moving one while any is left. -1 once all are taken. */
static int next_leader(const StreamKind kinds[LANE_COUNT])
{
    int leader = -1;
    for (int lane = LANE_COUNT - 1; lane >= 0; lane--)
        if (kinds[lane] > STREAM_CONSTANT || (kinds[lane] == STREAM_CONSTANT && leader < 0))
            leader = lane;
    return leader;
}

static bool add_bundle(PoseTable *table, const Bundle *bundle, Error *error)
{
    StreamKind kinds[LANE_COUNT];
    memcpy(kinds, bundle->kinds, sizeof kinds);
    PoseStream *rest = add_stream(table, bundle, STREAM_REST);

    for (int leader; (leader = next_leader(kinds)) >= 0;) {
        const StreamKind kind = kinds[leader];
        const Curve *first = bundle->curves[leader];
        const bool merges = takes_more_keys(first, kind);
        Bundle members = *bundle;
        memset((void *)members.curves, 0, sizeof members.curves);
        Bundle moving = members;
        for (int lane = 0; lane < LANE_COUNT; lane++) {
            const Curve *curve = bundle->curves[lane];
            if (kinds[lane] == kind && takes_more_keys(curve, kind) == merges &&
                (merges || times_equal(first->times, first->key_count, curve->times, curve->key_count)))
                moving.curves[lane] = curve;
            else if (kinds[lane] != STREAM_CONSTANT || !keeps_constants(kind))
                continue;
            members.curves[lane] = curve;
            kinds[lane] = STREAM_REST;
        }
        if (!add_keyed_stream(table, &members, &moving, kind, error))
            return false;
    }
    if (table->stream_count == rest - table->streams + 2 && rest[1].whole) {
        rest[0] = rest[1];
        table->stream_count--;
    }
    return true;
}

/* `views` is room for the parts of the curves that a table for one moment needs. */
static Bundle make_bundle(const PoseTable *table, Track *const *tracks, int bone_count, TrackChannel channel, int block,
                          Curve views[LANE_COUNT])
{
    const int first = block * LANE_COUNT;
    Bundle bundle = {.channel = channel, .block = block, .bone_count = int_min(bone_count - first, LANE_COUNT)};
    for (int lane = 0; lane < bundle.bone_count; lane++) {
        Curve *curve = tracks[first + lane] ? &tracks[first + lane]->curves[channel] : NULL;
        if (!curve || curve->key_count == 0)
            continue;
        bundle.curves[lane] = curve;
        bundle.kinds[lane] = kind_of(curve, channel);
        if (!table->momentary || bundle.kinds[lane] == STREAM_CONSTANT)
            continue;
        views[lane] = curve_around(curve, table->time);
        bundle.curves[lane] = &views[lane];
        if (bundle.kinds[lane] == STREAM_CUBIC && channel == TRACK_ROTATION && !curve->in_tangents)
            bundle.previous[lane] = curve_previous_on_arc(curve, (int)(views[lane].times - curve->times));
    }
    return bundle;
}

static bool add_streams(PoseTable *table, Track *const *tracks, int bone_count, Error *error)
{
    for (TrackChannel channel = TRACK_POSITION; channel <= TRACK_SCALE; channel++)
        for (int block = 0; block < lanes_needed(bone_count); block++) {
            KeyedBlock *keyed = &table->keyed[block];
            LaneMask *const masks[POSE_CHANNEL_COUNT] = {&keyed->position, &keyed->rotation, &keyed->scale};
            Curve views[LANE_COUNT];
            const Bundle bundle = make_bundle(table, tracks, bone_count, channel, block, views);
            for (int lane = 0; lane < LANE_COUNT; lane++)
                (*masks[channel])[lane] = bundle.curves[lane] ? -1 : 0;
            if (!add_bundle(table, &bundle, error))
                return false;
        }
    return true;
}

enum { RANK_REST_SCALE, RANK_REST, RANK_CONSTANT, RANK_MOVING };

static int rank_of(const PoseStream *stream)
{
    if (stream->kind == STREAM_REST)
        return stream->channel == TRACK_SCALE ? RANK_REST_SCALE : RANK_REST;
    return stream->kind == STREAM_CONSTANT ? RANK_CONSTANT : RANK_MOVING;
}

/* Moves the streams that have no times to the front, and measures the runs. */
static bool sort_streams(PoseTable *table, Error *error)
{
    PoseStream *sorted = NEW_ALIGNED(PoseStream, table->stream_count, error), *end = sorted;
    if (!sorted)
        return false;
    for (int rank = RANK_REST_SCALE; rank <= RANK_MOVING; rank++)
        for (int i = 0; i < table->stream_count; i++)
            if (rank_of(&table->streams[i]) == rank)
                *end++ = table->streams[i];
    free(table->streams);
    table->streams = sorted;
    for (int i = table->stream_count - 1; i >= 0; i--) {
        PoseStream *stream = &sorted[i];
        const bool goes_on = stream + 1 < end && stream[1].kind == stream->kind && stream[1].times == stream->times;
        stream->run_length = goes_on ? stream[1].run_length + 1 : 1;
        table->rest_scale_count += rank_of(stream) == RANK_REST_SCALE;
        table->keys_scales |= stream->channel == TRACK_SCALE && stream->kind != STREAM_REST;
    }
    return true;
}

static bool make_room_for_keys(PoseTable *table, Error *error)
{
    size_t constant_rows = 0;
    for (int i = 0; i < table->stream_count; i++)
        constant_rows += table->streams[i].kind == STREAM_CONSTANT ? rows_in_key(&table->streams[i]) : 0;
    for (StreamGroup *group = table->groups; group < table->groups + table->group_count; group++)
        if (!(group->keys = NEW_ALIGNED(Lanes, (size_t)group->times.count * group->stride, error)))
            return false;
    return (table->constants = NEW_ALIGNED(Lanes, constant_rows, error)) != NULL;
}

static void fill_streams(PoseTable *table, Track *const *tracks, int bone_count)
{
    const StreamGroup *group = NULL;
    Lanes *rows = table->constants;
    for (PoseStream *stream = table->streams; stream < table->streams + table->stream_count; stream++) {
        if (stream->kind == STREAM_REST)
            continue;
        if (stream->times && (!group || stream->times != &group->times)) {
            group = group ? group + 1 : table->groups;
            rows = group->keys;
        }
        stream->keys = rows;
        rows += rows_in_key(stream);
        Curve views[LANE_COUNT];
        const Bundle bundle =
            make_bundle(table, tracks, bone_count, stream->channel, stream->place / TRS_FLOATS, views);
        fill_stream(stream, group ? group->stride : 0, &bundle);
    }
}

bool pose_streams_build(PoseTable *table, Track *const *tracks, int bone_count, Error *error)
{
    const int block_count = lanes_needed(bone_count);
    if (!(table->streams = NEW_ALIGNED(PoseStream, POSE_CHANNEL_COUNT * (block_count + bone_count), error)) ||
        !(table->groups = NEW(StreamGroup, POSE_CHANNEL_COUNT * bone_count, error)) ||
        !(table->keyed = NEW_ALIGNED(KeyedBlock, block_count, error)) ||
        !add_streams(table, tracks, bone_count, error) || !sort_streams(table, error) ||
        !make_room_for_keys(table, error))
        return false;
    fill_streams(table, tracks, bone_count);
    return true;
}
