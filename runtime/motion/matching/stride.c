#include "motion/matching/stride.h"

/* Seconds. */
#define SHORTEST_SWING 0.12 /* a foot stays down where a change of clip leaves it less */
#define OWN_STEP 0.36       /* the length of a step that is not the clip's */
#define OWN_STEP_PAUSE 0.06 /* on both feet, before one */
#define OWN_STEP_LEAD 0.2   /* it lands where the root will be this much later */
#define SHORTEST_AIM 0.06   /* over which an offset is corrected */
#define COMMITTED 0.16      /* before a landing */

/* Leg lengths, and radians: the offsets at which a planted foot takes a step of its own. */
#define STANDING_REACH 0.09
#define STANDING_TWIST 0.35
#define MOVING_REACH 0.4
#define MOVING_TWIST 0.75

/* Leg lengths. */
#define OWN_STEP_ARC 0.03
#define MOST_WARP 0.16    /* of a landing. More keeps the stance truer to the clip, and the step less so. */
#define MOST_DRAG 0.045   /* a foot that pulls the hips down further lifts early... */
#define DRAG_A_SECOND 0.3 /* ...as it does for less, when it would soon lift anyway */

/* Leg lengths, or radians, a second squared: how hard a foot in the air is steered. */
#define MOST_STEERING 42.0

static const FootFrame *clip_foot(const Gait *gait, int side)
{
    return &gait->database->frames[gait->head.frame].feet[side];
}

Vec3 stride_clip_place(const MotionDatabase *database, Playhead head, int side)
{
    const int next = int_min(head.frame + 1, motion_database_clip(database, head.frame)->last);
    return vec3_lerp(database->frames[head.frame].feet[side].place, database->frames[next].feet[side].place,
                     head.fraction);
}

static Vec3 clip_velocity(const MotionDatabase *database, int frame, int side)
{
    const MotionClip *clip = motion_database_clip(database, frame);
    const int from = int_max(frame - 1, clip->first), to = int_min(frame + 1, clip->last);
    return vec3_scale(vec3_sub(database->frames[to].feet[side].place, database->frames[from].feet[side].place),
                      1 / (int_max(to - from, 1) * clip->step));
}

void stride_jump(Foot feet[HUMAN_SIDE_COUNT], const MotionDatabase *database, Playhead from, Playhead to, double rate)
{
    for (int side = 0; side < HUMAN_SIDE_COUNT; side++) {
        const Vec3 gap = vec3_sub(stride_clip_place(database, from, side), stride_clip_place(database, to, side));
        const Vec3 lead = vec3_sub(clip_velocity(database, from.frame, side), clip_velocity(database, to.frame, side));
        feet[side].offset = vec3_add(feet[side].offset, gap);
        feet[side].offset_rate = vec3_add_scaled(feet[side].offset_rate, lead, rate);
    }
}

/* Until the clip lifts or lands the foot. */
static double clip_wait(const Gait *gait, int side)
{
    const double step = motion_database_clip(gait->database, gait->head.frame)->step;
    return playhead_is_idle(gait->head, gait->database)
               ? INFINITY
               : (clip_foot(gait, side)->wait - gait->head.fraction * step) / gait->rate;
}

/* Over 1, the foot should step. */
static double strain(const Foot *foot, const Gait *gait)
{
    const double distance = vec3_length(on_ground(foot->offset)) / gait->database->character->leg_length;
    return playhead_is_idle(gait->head, gait->database)
               ? fmax(distance / STANDING_REACH, fabs(foot->yaw) / STANDING_TWIST)
               : fmax(distance / MOVING_REACH, fabs(foot->yaw) / MOVING_TWIST);
}

static void lift(Foot *foot, double seconds, double arc)
{
    foot->is_planted = false;
    foot->since = foot->progress = 0;
    foot->left = seconds;
    foot->arc = arc;
}

/* A change of clip may bring a landing forward, but the swing goes at most twice as fast. */
static void keep_time(Foot *foot, int side, const Gait *gait, double seconds)
{
    const bool swings = !clip_foot(gait, side)->rests;
    foot->since += seconds;
    if (foot->is_planted && swings && clip_wait(gait, side) > SHORTEST_SWING)
        lift(foot, 0, 0);
    if (foot->is_planted)
        return;
    foot->left = swings ? fmax(clip_wait(gait, side), foot->left - 2 * seconds) : foot->left - seconds;
    foot->progress += (1 - foot->progress) * seconds / (fmax(foot->left, 0) + seconds);
}

/* The root at two moments of a foot's next stay. */
typedef struct Forecast {
    const Footfall *footfall; /* or NULL, where the foot just returns to the clip's */
    GroundPose landing, middle;
    double to_middle;
} Forecast;

static Forecast forecast(const Foot *foot, int side, const Gait *gait)
{
    const FootFrame *own = clip_foot(gait, side);
    if (own->footfall < 0 || (own->rests && !playhead_is_idle(gait->head, gait->database) && foot->arc > 0))
        return (Forecast){0};
    const Footfall *footfall = &gait->database->footfalls[own->footfall];
    const double to_middle =
        playhead_is_idle(gait->head, gait->database) ? OWN_STEP_LEAD : footfall->to_middle / gait->rate;
    const double wait = fmax(foot->left, 0);
    return (Forecast){footfall, trajectory_pose(gait->trajectory, wait),
                      trajectory_pose(gait->trajectory, wait + to_middle), to_middle};
}

typedef struct Aim {
    double span;    /* seconds until the goal */
    double seconds; /* to go now */
    double share;   /* of the goal that is left by then */
    double fade;    /* and the share that it loses each second */
} Aim;

/* Goes some way along the cubic that reaches a goal. `unit` is a leg's length, or 1 for an angle. */
static void approach(double *value, double *rate, double goal, double unit, const Aim *aim)
{
    const double mean = (goal * aim->share - *value) / aim->span, last_rate = -goal * aim->fade;
    const double square = 3 * mean - 2 * *rate - last_rate, cube = *rate + last_rate - 2 * mean;
    const double t = aim->seconds / aim->span, most = MOST_STEERING * unit * aim->seconds;
    const double change = scalar_clamp(t * (2 * square + 3 * t * cube), -most, most);
    *value += aim->seconds * (*rate + change / 2);
    *rate += change;
}

/* The foot should land with the offset that will have run down to nothing by the middle of its stay. */
static void swing(Foot *foot, int side, const Gait *gait, double seconds)
{
    const double leg = gait->database->character->leg_length, left = fmax(foot->left + seconds, 0);
    const Forecast ahead = forecast(foot, side, gait);
    Aim aim = {.span = fmax(left, SHORTEST_AIM), .seconds = seconds, .fade = 1 / fmax(ahead.to_middle, SHORTEST_AIM)};
    aim.share = 1 - aim.fade * (aim.span - left);
    GroundPose goal = {0};
    if (ahead.footfall) {
        const GroundPose travel = ground_pose_between(ahead.landing, ahead.middle);
        const Vec3 warp = vec3_sub(ground_pose_point(travel, ahead.footfall->at_middle), ahead.footfall->at_landing);
        goal = (GroundPose){vec3_scale(warp, MOST_WARP / fmax(vec3_length(warp) / leg, MOST_WARP)),
                            travel.heading - ahead.footfall->turn};
    }
    approach(&foot->offset.x, &foot->offset_rate.x, goal.position.x, leg, &aim);
    approach(&foot->offset.y, &foot->offset_rate.y, 0, leg, &aim);
    approach(&foot->offset.z, &foot->offset_rate.z, goal.position.z, leg, &aim);
    approach(&foot->yaw, &foot->yaw_rate, goal.heading, 1, &aim);
}

/* Whether a planted foot must lift, though the clip has it down. But for a drag, only one does at a time. */
static bool needs_own_step(const Foot feet[HUMAN_SIDE_COUNT], int side, const Gait *gait)
{
    const Foot *foot = &feet[side], *other = &feet[1 - side];
    if (!foot->is_planted || !clip_foot(gait, side)->rests)
        return false;
    const double wait = clip_wait(gait, side);
    if (foot->drag > fmin(MOST_DRAG, DRAG_A_SECOND * wait) * gait->database->character->leg_length)
        return true;
    return other->is_planted && other->since >= OWN_STEP_PAUSE && strain(foot, gait) > 1 &&
           strain(foot, gait) >= strain(other, gait) && fmin(wait, clip_wait(gait, 1 - side)) > SHORTEST_SWING;
}

void stride_advance(Foot feet[HUMAN_SIDE_COUNT], const Gait *gait, double seconds)
{
    for (int side = 0; side < HUMAN_SIDE_COUNT; side++) {
        if (needs_own_step(feet, side, gait))
            lift(&feet[side], OWN_STEP, OWN_STEP_ARC * gait->database->character->leg_length);
        keep_time(&feet[side], side, gait, seconds);
        if (!feet[side].is_planted)
            swing(&feet[side], side, gait, seconds);
    }
}

bool stride_is_landing(const Foot feet[HUMAN_SIDE_COUNT])
{
    for (int side = 0; side < HUMAN_SIDE_COUNT; side++)
        if (!feet[side].is_planted && feet[side].left < COMMITTED)
            return true;
    return false;
}

bool stride_is_settled(const Foot feet[HUMAN_SIDE_COUNT], const Gait *gait)
{
    return playhead_is_idle(gait->head, gait->database) && feet[HUMAN_LEFT].is_planted &&
           feet[HUMAN_RIGHT].is_planted && fmax(strain(&feet[HUMAN_LEFT], gait), strain(&feet[HUMAN_RIGHT], gait)) <= 1;
}

Footprint stride_footprint(const Foot *foot, int side, const Gait *gait)
{
    const FootFrame *own = clip_foot(gait, side);
    if (foot->is_planted) {
        const double wait = own->rests ? clip_wait(gait, side) : SHORTEST_SWING;
        return (Footprint){foot->flat_ankle, heading_of_rotation(foot->attitude), wait, foot->since + wait};
    }
    const Forecast ahead = forecast(foot, side, gait);
    if (!ahead.footfall)
        return (Footprint){foot->flat_ankle, heading_of_rotation(foot->attitude), fmax(foot->left, 0), SHORTEST_SWING};
    const GroundPose middle = ground_pose_between(gait->root, ahead.middle);
    Vec3 ankle = ground_pose_point(middle, ahead.footfall->at_middle);
    ankle.y = foot->flat_ankle.y;
    return (Footprint){ankle, angle_wrap(middle.heading + ahead.footfall->heading), fmax(foot->left, 0),
                       playhead_is_idle(gait->head, gait->database) ? INFINITY : ahead.footfall->duration / gait->rate};
}
