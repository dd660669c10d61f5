/* The clips of a matcher, as frames on one rig. It is never changed once made, so any number of matchers share one.
 *
 * Each frame has a *root*: a smooth path on the floor under the hips, which faces as they do. Poses are kept in the
 * root's space, so the travel is gone from them and the sway stays. Lengths are the rig's own. */
#pragma once

#include "core/hash.h"
#include "motion/character_state.h"
#include "motion/matching/feature_index.h"

/* One stay of a foot on the floor. */
typedef struct Footfall {
    double duration;
    double to_middle;           /* seconds from the landing until the sole is flat and bears the body */
    Vec3 at_landing, at_middle; /* that flat foot's ankle, in the root's space at the two times */
    double turn;                /* of the root between them */
    double heading;             /* of the flat foot, in the root's space at the middle */
} Footfall;

typedef struct FootFrame {
    bool rests;
    int footfall; /* the one that it is in, or else the next; -1 where that is unknown */
    double wait;  /* seconds until it lifts or lands */
    Vec3 place;   /* the ankle's x and z, and the height of the sole */
} FootFrame;

typedef struct MotionFrame {
    int clip;
    double speed; /* of the root, up to the first horizon */
    FootFrame feet[HUMAN_SIDE_COUNT];
} MotionFrame;

typedef struct MotionClip {
    const char *name; /* NULL for the standing pose of clips with no idle */
    int first, last;  /* frames. A loop's last repeats its first. */
    double step;      /* seconds between them */
    bool loops;
    bool is_stationary; /* it goes nowhere, and does not turn */
} MotionClip;

/* The tags of frames in the index. */
enum { TAG_ENTRY = 1, TAG_FOOTFALL = 2 /* shifted left by the side: that foot's `footfall` is known */ };

typedef struct MotionDatabase {
    int references;
    Arena arena;
    Rig *rig;
    Character *character;
    Hash identity; /* of its frames, which tells a saved state of another database */

    Trs *base;   /* each bone's transform where it is not one of... */
    int *moving; /* ...these, which some clip moves */
    int moving_count;
    float *poses; /* TRS_FLOATS for each of those in each frame */

    MotionClip *clips;
    int clip_count;
    int idle; /* the clip to stand in */
    MotionFrame *frames;
    int frame_count;
    Footfall *footfalls;
    int footfall_count;
    FeatureIndex index;

    double usual_speed, top_speed; /* the lower quartile and the greatest, of frames that travel */
    double widest_strafe;          /* radians between the heading and the way that any clip goes */
} MotionDatabase;

/* A time in the database: some way from a frame to the next of its clip. */
typedef struct Playhead {
    int frame;
    double fraction;
} Playhead;

static inline bool playhead_is_idle(Playhead head, const MotionDatabase *database)
{
    return database->frames[head.frame].clip == database->idle;
}

static inline const MotionClip *motion_database_clip(const MotionDatabase *database, int frame)
{
    return &database->clips[database->frames[frame].clip];
}

static inline float *motion_database_pose(const MotionDatabase *database, int frame)
{
    return database->poses + (size_t)frame * (size_t)database->moving_count * TRS_FLOATS;
}

/* Of the bone `moving[index]`. */
static inline Trs motion_database_local(const MotionDatabase *database, int frame, int index)
{
    return trs_from_floats(motion_database_pose(database, frame) + (size_t)index * TRS_FLOATS);
}

static inline Trs motion_database_sample(const MotionDatabase *database, Playhead head, int index)
{
    const int next = int_min(head.frame + 1, motion_database_clip(database, head.frame)->last);
    const Trs a = motion_database_local(database, head.frame, index), b = motion_database_local(database, next, index);
    return (Trs){vec3_lerp(a.translation, b.translation, head.fraction),
                 quat_nlerp(a.rotation, b.rotation, head.fraction), vec3_lerp(a.scale, b.scale, head.fraction)};
}

/* One frame to work in, which is the root's space, upright. Every bone is open, and `fixed` is their transforms. */
static inline bool motion_database_start_pose(const MotionDatabase *database, ClipFrames *pose, Arena *arena,
                                              Error *error)
{
    if (!clip_frames_rest(pose, NULL, database->rig, arena, error))
        return false;
    pose->roots[0].rotation = database->character->upright;
    for (int bone = 0; bone < database->rig->bone_count; bone++) {
        pose->fixed[bone] = database->base[bone];
        pose->locals[bone] = &pose->fixed[bone];
    }
    return true;
}
