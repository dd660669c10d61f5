/* The inside of Feet, for the files of this folder. */
#pragma once

#include "motion/feet/feet_update.h"
#include "motion/feet/gait.h"

/* A place on the ground for a foot. */
typedef struct Foothold {
    Vec3 at, slope;
    Vec3 natural;  /* where the clip would have it */
    double cut;    /* how far short of that the steps have put it */
    double ground; /* the height that it was last laid on; infinite before that */
} Foothold;

/* Where a foot will land. */
typedef struct FootGoal {
    Foothold hold;
    Vec3 wanted, shift; /* the place that it was planned for, and how far it was moved from there */
    double progress;    /* along the path, as a share of its length */
    double lands, age;  /* seconds to go, and since it was last brought up to date */
    double meant;       /* if it is fitted: how far ahead of the clip's place it is to be, once the body is held back */
    bool is_fitted, has_edges;
    bool is_blocked; /* by a wall or a cliff */
    bool is_stale;
} FootGoal;

/* A stride like the last: the foot lands `ahead` of its hip, and leaves `behind` it for a `swing` of some seconds. */
typedef struct PastStride {
    double ahead, behind, swing;
    double left_at; /* the time; NaN unless it is in the air */
    Spread lead, trail;
} PastStride;

/* What a foot keeps from one update to the next. */
typedef struct FootState {
    Vec3 at, slope; /* its own footbase, and the gradient of its sole */
    double heading; /* while it is planted */
    double twist;   /* from the clip's heading to its own */
    double sink;    /* how far it is let down from the clip's lift */
    double raised;  /* out of ground that its path did not foresee */
    Vec3 slip;      /* how far the clip's foot has gone since this one was planted */
    Vec3 last_base; /* these two are the clip's, at the last update */
    double last_lift;
    Foothold stood;
    PastStride past;
    bool is_planted, has_goal;
    FootGoal goal;
    SwingPath path; /* to the goal */
    Support support;
} FootState;

/* When a foot rests. Times are seconds from now. */
typedef struct FootForecast {
    bool is_known;  /* the motion says whether it rests, and it is not a guess from the last stride */
    bool is_locked; /* the motion has locked the sole already */
    bool in_stance;
    double landed, leaves; /* the ends of that stance */
    double lands;          /* the start of the next; infinite where none is known */
    bool has_stay;
    double stays;       /* how long the next lasts */
    Spread lead, trail; /* as it next lands and leaves */
    double along;       /* with no clips: how far it has to gain on its hip */
    bool has_ankle;
    Vec3 ankle; /* where a matcher will put it, in the skeleton's space */
} FootForecast;

/* One leg. All but `leg` and `foot` is of the update under way. */
typedef struct FeetLimb {
    const Leg *leg;
    int index;
    LegMark mark;
    FootForecast step;
    double reach;     /* the leg's, or the clip's if that is more */
    Quat orientation; /* the clip's, of the foot */
    Quat turn;        /* from that to the ground */
    Vec3 span;        /* from the hip to where the ankle belongs, were the clip's floor at 0 */
    FootState foot;
} FeetLimb;

/* The body, in the update under way. */
typedef struct FeetBody {
    double seconds; /* since the last; none after a fresh start */
    Vec3 root;      /* at a height of 0 */
    Quat rotation;
    Vec3 scale;
    Vec3 velocity, way;
    double speed, climb;
    double yaw;  /* since the last */
    double held; /* the share of its travel that is held back */
    Vec3 drift;  /* the velocity, */
    double veer; /* and the rate of turning, that something other than the motion gives it */
} FeetBody;

/* A critically damped spring. */
typedef struct Damped {
    double value, rate;
} Damped;

/* The lines that limit the hips' height, by where the foot is. */
typedef enum HipLine { LINE_LEAVING, LINE_PASSING, LINE_LANDING, LINE_COUNT } HipLine;

/* What the body keeps from one update to the next. Plain data. */
typedef struct BodyPast {
    double time;
    Vec3 root;
    Quat rotation;
    Damped level;             /* of the ground under it; NaN before it is known */
    Damped carried;           /* see pelvis_height.c; likewise */
    double lines[LINE_COUNT]; /* likewise */
    Damped held;
} BodyPast;

typedef struct PlayingGait {
    const ClipGait *gait;
    double time, rate, weight;
} PlayingGait;

struct Feet {
    Leg *legs;
    FeetLimb *limbs;
    int count, hips;
    int bone_count; /* that the skeleton had */
    double size;    /* the longest leg's length */
    bool fits;
    ClipGait **gaits;
    int gait_count, gait_capacity;

    bool has_past; /* `past` and each foot hold */
    BodyPast past;
    bool is_lowered;
    Vec3 lowered; /* the hips' local position, as it was left */

    /* Of the update under way. */
    double floor; /* the skeleton's height as it came */
    FeetBody body;
    PlayingGait *playing; /* the heaviest first */
    int playing_count, playing_capacity;
};

/* Solved exactly. `frequency` is in radians a second. */
static inline Damped damped_toward(Damped spring, double target, double frequency, double seconds)
{
    const double gap = spring.value - target, decay = scalar_exp(-frequency * seconds);
    const double push = (spring.rate + frequency * gap) * seconds;
    return (Damped){target + (gap + push) * decay, (spring.rate - frequency * push) * decay};
}
