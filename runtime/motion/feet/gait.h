/* What a clip does with each leg: where its footbase goes, and when it rests. It is found as the clip first plays,
 * and again after an edit. */
#pragma once

#include "motion/clip_cleanup.h"
#include "motion/feet/leg.h"

#define RESTING_SPEED 0.35  /* lengths of the leg a second */
#define SHORTEST_SWING 0.15 /* seconds; less is a bounce */
#define LONGEST_GAIT 3600   /* seconds; a longer clip is not looked into */

/* A loop's stances are listed for the cycles around the first. One that reaches an end of the list lasts for ever. */
typedef struct GaitStance {
    double from, to;
    Spread lead, trail; /* as it begins and ends */
} GaitStance;

typedef struct GaitLeg {
    Vec3 *bases; /* at each sample, with the skeleton at the origin */
    GaitStance *stances;
    int stance_count, stance_capacity;
} GaitLeg;

typedef struct ClipGait {
    Clip *clip;        /* a counted reference */
    uint64_t revision; /* these four are the clip's, as it was looked into */
    double duration;
    Vec3 velocity;
    bool loops;
    int count; /* of the steps between samples */
    double step;
    int leg_count;
    GaitLeg legs[];
} ClipGait;

/* A clip, and the skeleton that plays it. */
typedef struct GaitDefinition {
    Clip *clip;
    FootContacts contacts;
    const Rig *rig;
    Vec3 scale;
    const Leg *legs;
    int leg_count;
} GaitDefinition;

/* For a clip of at most LONGEST_GAIT. The arena is for temporary use. */
ClipGait *gait_new(const GaitDefinition *definition, Arena *arena, Error *error);
void gait_free(ClipGait *gait);

/* Whether its clip has been edited since. */
bool gait_is_stale(const ClipGait *gait);

Vec3 gait_base(const ClipGait *gait, int leg, double time);

/* What is left of `value` after whole periods, from 0 up to one. */
static inline double wrapped(double value, double period)
{
    const double left = fmod(value, period);
    return left < 0 ? left + period : left;
}
