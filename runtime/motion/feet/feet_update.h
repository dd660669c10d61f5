/* What one update of a character's feet is given. */
#pragma once

#include "motion/clip_cleanup.h"
#include "motion/feet/terrain.h"
#include "motion/matching/matcher.h"
#include "motion/player/mixer.h"

typedef struct Feet Feet;

/* What says when and where the feet will land. At most one is set; with none, each repeats its last stride. */
typedef struct FeetMotion {
    const Mixer *mixer;
    const Matcher *matcher;
    Clip *clip; /* played at the update's own time, with no travel */
} FeetMotion;

typedef struct FeetUpdate {
    double time;
    bool is_first; /* nothing before it counts */
    bool follows;  /* it sets the skeleton's height from the ground */
    double weight; /* how much of its work on the legs and hips shows, from 0 to 1 */
    FeetMotion motion;
    Ground ground;
    /* Gives clip_contacts, or none where that fails. They take long to find, so the caller keeps them for a crowd. It
     * is given the ground's context, and likewise need not return. */
    FootContacts (*find_contacts)(void *context, Clip *clip, Rig *rig);
} FeetUpdate;
