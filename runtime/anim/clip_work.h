/* What the clip tools share: choosing times to resample at, posing a rig in double precision, rewriting keys. */
#pragma once

#include "anim/clip.h"
#include "core/arena.h"

/* Keys that a tool makes are no further apart than about this, in seconds. */
#define RESAMPLE_GAP (1.0 / 60)

/* Times within a range. Start with {.from, .to}, add curves, then finish. */
typedef struct SampleTimes {
    double from, to;
    double *times;
    int count, capacity;
} SampleTimes;

/* The times of its keys, and for a stepped curve a moment before each too, so that a jump stays a jump. */
bool sample_times_add_curve(SampleTimes *times, const Curve *curve, Error *error);
bool sample_times_add_track(SampleTimes *times, const Track *track, Error *error); /* all but its morph keys */
/* Adds both ends, sorts, and splits the gaps that are well over `gap`. */
bool sample_times_finish(SampleTimes *times, double gap, Error *error);
void sample_times_free(SampleTimes *times);

/* The bone that a track moves, or NO_BONE. */
int track_bone(const Track *track, const Rig *rig);

/* A clip on a rig, in the rig's own space. */
typedef struct ClipPose {
    const Rig *rig;
    const Track **tracks; /* of each bone, or NULL */
    int bound_count;
    Mat4 *worlds;
    Quat *turns; /* the rotation in each of `worlds`, leaving out a mirror through the origin */
} ClipPose;

/* At rest. `clip` may be NULL. */
bool clip_pose_start(ClipPose *pose, const Clip *clip, const Rig *rig, Arena *arena, Error *error);
void clip_pose_sample(ClipPose *pose, double time);
/* Fails where the clip moves none of the bones. */
bool clip_pose_check(const ClipPose *pose, const Clip *clip, Error *error);

static inline Vec3 clip_pose_joint(const ClipPose *pose, int bone)
{
    return mat4_column(&pose->worlds[bone], 3);
}

/* The half turn, or none, that the signs of a scale come to once a mirror through the origin is left out. */
Quat scale_half_turn(Vec3 scale);

bool track_add_vector(Track *track, TrackChannel channel, double time, Vec3 value, Error *error);
/* With the sign that is nearer to the last key's. */
bool track_append_rotation(Track *track, double time, Quat value, Error *error);

/* A value of any channel, as `width` numbers. */
void track_sample_channel(const Track *track, TrackChannel channel, double time, double *value);
bool track_clear_channel(Track *track, TrackChannel channel, Error *error);

/* These change keys and tangents in place, on a track that no clip holds yet. */
void curve_transform(Curve *curve, const Mat4 *matrix);
void curve_turn(Curve *curve, Quat before, Quat after); /* each key becomes before * key * after */

/* Fills `result`, which is a copy of the clip's track number `index` that no clip holds yet. */
typedef bool (*TrackRewriter)(const void *context, int index, const Track *track, Track *result, Error *error);
/* A copy of the clip, of a fixed duration, with each track rewritten. */
Clip *clip_rewrite(const Clip *clip, TrackRewriter rewrite, const void *context, Error *error);

/* `clip` where `ok`; otherwise releases it and gives NULL. */
Clip *clip_keep_if(bool ok, Clip *clip);
