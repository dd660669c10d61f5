/* Inertialization (Bollo, "Inertialization: High-Performance Animation Transitions in Gears of War", 2018). At a
 * switch, the old motion's lead over the new one is recorded, with its rate, and is added as it decays. */
#pragma once

#include "anim/skeleton.h"

/* The seconds over which rates are measured. */
#define LEAD_INSTANT 1e-3

/* Zeroed where it is negligible. A rotation's is a rotation vector, and a morph weight's is in X. */
typedef struct LeadChannel {
    Vec3 value, rate;
} LeadChannel;

enum { LEAD_POSITION, LEAD_ROTATION, LEAD_SCALE, LEAD_BONE_CHANNELS };

/* A zeroed one is none. */
typedef struct Lead {
    double age, fade;      /* seconds */
    Vec3 velocity, spin;   /* of the root */
    LeadChannel *channels; /* LEAD_BONE_CHANNELS for each bone, then one for each morph target */
    int bone_count, morph_count;
} Lead;

/* Poses of one rig: the old motion's an instant ago and now, and the new one's now and an instant on. */
typedef struct LeadPoses {
    Pose before, old, fresh, after;
} LeadPoses;

static inline int lead_channel_count(const Lead *lead)
{
    return LEAD_BONE_CHANNELS * lead->bone_count + lead->morph_count;
}

/* Gives channels to a lead that has none. */
bool lead_measure(Lead *lead, const LeadPoses *poses, Error *error);
/* Adds what is left of it at that age. */
void lead_apply(const Lead *lead, double age, Skeleton *skeleton);
void lead_free(Lead *lead);
