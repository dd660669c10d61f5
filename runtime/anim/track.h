/* The keys of one bone, kept exactly as they were given. */
#pragma once

#include "core/error.h"
#include "core/mat4.h"

typedef enum TrackChannel {
    TRACK_POSITION,
    TRACK_ROTATION,
    TRACK_SCALE,
    TRACK_MORPH, /* the weights of the meshes on the bone */
    TRACK_CHANNEL_COUNT,
} TrackChannel;

typedef enum Interpolation {
    INTERPOLATE_LINEAR, /* slerp, for rotations */
    INTERPOLATE_NLERP,
    INTERPOLATE_STEP,
    INTERPOLATE_CUBIC, /* Hermite, with tangents in units a second, as in glTF */
} Interpolation;

/* One channel's keys, in order of time. */
typedef struct Curve {
    Interpolation interpolation;
    int width; /* numbers in a value: 3, 4, or the count of morph weights */
    int key_count, key_capacity;
    double *times;
    double *values;                     /* [key][width] */
    double *in_tangents, *out_tangents; /* likewise; NULL until a key has some, and then zero for the others */
} Curve;

/* Shared by counted references, so that a script may go on editing a track that a clip holds. */
typedef struct Track {
    int references;
    char *bone_name; /* or NULL, where the bone is given by index */
    int bone_index;  /* from 0 */
    Curve curves[TRACK_CHANNEL_COUNT];
} Track;

Track *track_new(const char *bone_name, int bone_index, Error *error);
Track *track_retain(Track *track);
void track_release(Track *track);

void track_set_interpolation(Track *track, TrackChannel channel, Interpolation interpolation);

typedef struct Key {
    double time;
    int width;
    const double *value;
    const double *in_tangent, *out_tangent; /* or NULL */
} Key;

/* In any order, though appending is cheapest; a key at the same time is replaced. Refuses what is not finite. */
bool track_add_key(Track *track, TrackChannel channel, const Key *key, Error *error);

/* Holds its ends. A channel with no keys takes its value from `rest`. */
Trs track_sample(const Track *track, double time, Trs rest);
