/* What one state of a player plays: a blend space of clips, or one clip, which is a space with no axes. It never
 * changes once it is filled. How far it has played is in a Cursor. */
#pragma once

#include "anim/clip.h"
#include "core/arena.h"

/* An event, by its place in the shared cycle, from 0 to 1. */
typedef struct CycleEvent {
    char *name;
    double phase;
} CycleEvent;

typedef struct BlendClip {
    Clip *clip;      /* a counted reference */
    double duration; /* as it was when the state was made */
    double offset;   /* the share of the clip at which the shared cycle starts */
    bool sync;       /* whether it shares the cycle, or keeps its own pace */
    int event_count;
    CycleEvent *events; /* in order of phase */
} BlendClip;

typedef struct BlendSpace {
    BlendClip *clips;
    double *places;  /* where each clip plays alone: a row of `axis_count` for each */
    int *parameters; /* the index of each axis's */
    int clip_count, axis_count;
    double speed;
    bool shares_phase; /* some clip is in sync */
    bool holds;        /* it is one clip that does not loop */
} BlendSpace;

typedef struct PlayTime {
    double time;  /* in seconds, for the clips that keep their own pace */
    double phase; /* in cycles, for those in sync */
} PlayTime;

typedef struct Cursor {
    PlayTime at;
    double pace;     /* cycles a second */
    double *weights; /* of each clip; they sum to 1 */
    int leader;      /* the clip in sync whose events this cycle has; or -1 */
} Cursor;

/* Makes zeroed room, for the caller to fill. It may be freed after a failure, and when half filled. */
bool blend_space_init(BlendSpace *space, int clip_count, int axis_count, Error *error);
void blend_space_free(BlendSpace *space);

/* Sets the cursor's weights and pace from the player's parameters. */
void blend_space_weigh(const BlendSpace *space, const double *parameters, Cursor *cursor);
/* Also stands it at a share of the space's length. */
void blend_space_start(const BlendSpace *space, const double *parameters, double phase, Cursor *cursor);

/* How far through its cycle or its clip the cursor is, from 0 to 1. */
double blend_space_phase(const BlendSpace *space, const Cursor *cursor);
/* The seconds until its first pass ends, at a speed; infinite where it stands still. */
double blend_space_time_left(const BlendSpace *space, const Cursor *cursor, double speed);
/* Where the cursor is after some seconds of play. With `to_end`, that is exactly the end of the pass. */
PlayTime blend_space_after(const BlendSpace *space, const Cursor *cursor, double seconds, bool to_end);

static inline double blend_clip_time(const BlendClip *entry, PlayTime at)
{
    return (entry->sync ? at.phase * entry->duration : at.time) + entry->offset * entry->duration;
}

/* A stretch of play: `seconds` of the caller's time from `start`. `report` is given each event, with that time. It need
 * not return, since no memory is held but the arena's. */
typedef struct EventListener {
    void (*report)(void *context, const char *name, double time);
    void *context;
    Arena *arena;
    double start, seconds;
} EventListener;

/* Reports the events between the cursor and `to`, which it reaches at `speed`. Of the cursor, only `leader` changes. */
bool blend_space_report(const BlendSpace *space, Cursor *cursor, PlayTime to, double speed,
                        const EventListener *listener, Error *error);
