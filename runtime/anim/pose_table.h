/* A clip's keys, rearranged for sampling on one list of bones.
 *
 * A stream is one channel of up to eight bones of a block, with a row of vectors at each of its key times. Linear, step
 * and Hermite curves are merged onto the union of their times, which changes no value; so a table is at most eight
 * times its keys, however unrelated their times. Streams with equal times form a group, with one index and their keys
 * side by side. So most clips are searched once for each sample and read in one run, and a seek costs what playback
 * costs. */
#pragma once

#include "anim/clip.h"
#include "anim/pose_block.h"
#include "anim/rig.h"
#include "core/host.h"

/* At least two times in order, with as many even buckets laid over them. */
typedef struct KeyTimes {
    int count;
    bool even; /* nearly every time is in the bucket of the key before it */
    double *times;
    double buckets_per_second;
    int *bucket_keys; /* for each bucket and one more, the last key before it, or else the first key */
} KeyTimes;

static inline int key_times_bucket(const KeyTimes *keys, double time)
{
    return int_min((int)((time - keys->times[0]) * keys->buckets_per_second), keys->count - 1);
}

typedef enum StreamKind {
    STREAM_REST,     /* no keys: copies the rest pose */
    STREAM_CONSTANT, /* one key, and no times */
    STREAM_STEP,
    STREAM_LERP,
    STREAM_SLERP, /* each key is its value, then its dot product with the next */
    STREAM_NLERP,
    STREAM_CUBIC, /* each key is its value, then its tangents in and out */
} StreamKind;

typedef struct PoseStream {
    LaneMask lanes; /* those that it sets */
    Lanes *keys;    /* its rows of the first key; those of the next are its group's stride further on */
    const KeyTimes *times;
    int place;      /* of its first row among all the rows of a pose */
    int run_length; /* how many streams from this one on have its kind and its times */
    uint8_t channel, width, kind;
    bool whole; /* it sets every bone of the block */
} PoseStream;

/* Streams that follow one another in the table, and have the same times. */
typedef struct StreamGroup {
    KeyTimes times;
    Lanes *keys;   /* [key][stream][row] */
    size_t stride; /* rows in a key */
} StreamGroup;

/* Morph weights are few, and are sampled from the clip itself. */
typedef struct MorphBinding {
    int track, bone;
} MorphBinding;

typedef struct PoseTable {
    struct PoseTable *next; /* of the same clip, for other bones */
    Hash bone_names;
    bool momentary; /* it has only the keys around `time`, and serves for no other */
    double time;
    PoseStream *streams; /* those at rest, which the others write over; the constant ones; then each group's */
    int stream_count;
    int rest_scale_count; /* the first streams, which copy scales at rest */
    bool keys_scales;
    Lanes *constants;
    StreamGroup *groups;
    int group_count;
    KeyedBlock *keyed;
    MorphBinding *morphs;
    int morph_count;
} PoseTable;

/* The table of a clip for a rig whose names hash to `bone_names`. It is built on first use and again after an edit,
 * and the clip holds it. Warns of tracks that name no bone, and fails where none names one. */
const PoseTable *pose_table_for(Clip *clip, const Rig *rig, const Hash *bone_names, const Host *host, Error *error);

/* A table that gives the same bits at that time of playing. For a clip that is edited between samples it holds only the
 * keys around that time, so that its cost does not grow with the clip. */
const PoseTable *pose_table_at(Clip *clip, double time, const Rig *rig, const Hash *bone_names, const Host *host,
                               Error *error);

/* For pose_table.c: fills `streams` and `keyed` from each bone's track, which may be NULL. Free them even after a
 * failure. */
bool pose_streams_build(PoseTable *table, Track *const *tracks, int bone_count, Error *error);
void pose_streams_free(PoseTable *table);
