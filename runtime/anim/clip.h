/* An animation: tracks that name their bones, so that it plays on any skeleton that has them. */
#pragma once

#include "anim/track.h"
#include "core/archive.h"

typedef struct ClipEvent {
    double time;
    char *name;
} ClipEvent;

/* Shared by counted references. */
typedef struct Clip {
    int references;
    char *name;
    double duration; /* as given; 0 leaves it to the last key. Read it through clip_duration. */
    bool loop;       /* otherwise it holds its ends */
    Track **tracks;
    int track_count, track_capacity;
    ClipEvent *events; /* in order of time, then of adding */
    int event_count, event_capacity;
    Track *root_motion; /* the travel that was taken out of the tracks, from the identity at time 0; or NULL */
    Vec3 velocity;      /* travel for a clip that has no root motion, in metres a second */
} Clip;

/* Empty and looping, with one reference. */
Clip *clip_new(const char *name, Error *error);
Clip *clip_retain(Clip *clip);
void clip_release(Clip *clip);

/* Edits to the copy do not reach the original. */
Clip *clip_copy(const Clip *clip, Error *error);

/* Takes a reference of its own. Refuses a second track for one bone. */
bool clip_add_track(Clip *clip, Track *track, Error *error);
/* The track of a bone, found or added. The clip holds it. */
Track *clip_track(Clip *clip, const char *bone_name, Error *error);

bool clip_add_event(Clip *clip, double time, const char *name, Error *error);

double clip_duration(const Clip *clip);

/* Where playing for `time` lands within the clip. The duration itself gives the end, not the start. */
double clip_local_time(const Clip *clip, double time);

void archive_clip(Archive *archive, Clip **clip);
