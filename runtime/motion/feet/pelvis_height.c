/* Each foothold limits the hips' height as its foot lands, passes under the hip and leaves. The hips follow the lowest
 * of the three lines that join those limits, through a spring that looks as far ahead as it lags. So they start down
 * before a foot needs it, and stay no lower than the legs require. */
#include "motion/feet/pelvis_height.h"

#define STIFFNESS 13.0      /* radians a second */
#define LAG (2 / STIFFNESS) /* seconds */
#define PATIENCE 1.5        /* how far a foot may fall short, for each unit that it has still to go */
/* In lengths of the leg. */
#define MOST_DROP 0.7
#define WIDEST 0.8

typedef struct HipLimits {
    const Feet *feet;
    double heights[LINE_COUNT], waits[LINE_COUNT];
    double acceleration;
} HipLimits;

/* How much higher than in the clip a straight leg holds its hip, when its spread is widened. */
static double room(const Leg *leg, Spread spread, double wider)
{
    const double reach = greater(leg->reach, sqrt(spread.across * spread.across + spread.up * spread.up));
    const double across = lesser(fabs(spread.across + wider), greater(WIDEST * reach, spread.across));
    return sqrt(greater(reach * reach - across * across, 0)) - spread.up;
}

/* Offers a line a foothold's limit, which it takes if that is the first beyond the lag. The spring alone would cut the
 * corner where a descent eases or a climb steepens, so the limits that are near bound its acceleration too. */
static void offer(HipLimits *limits, const FeetLimb *limb, const Foothold *hold, HipLine line, double time)
{
    const FeetBody *body = &limits->feet->body;
    const Damped *carried = &limits->feet->past.carried;
    const double wait = time - LAG + body->seconds / 2, due = time + body->seconds;
    const bool is_first = wait > 0 && wait<limits->waits[line], is_near = time> 0 && time < 2 * LAG;
    double limit = hold->at.y;
    if (line != LINE_PASSING && (is_first || is_near)) {
        const double ahead = vec3_dot(vec3_sub(hold->at, hold->natural), body->way) + body->held * body->speed * time;
        limit +=
            line == LINE_LANDING ? room(limb->leg, limb->step.lead, ahead) : room(limb->leg, limb->step.trail, -ahead);
    }
    if (is_first) {
        limits->waits[line] = wait;
        limits->heights[line] = limit;
    }
    if (line != LINE_PASSING && is_near) {
        const double gap = limit - carried->value - carried->rate * due, span = greater(due, LAG / 2);
        limits->acceleration = lesser(limits->acceleration, 2 * gap / (span * span));
    }
}

/* The body may well stop before a wall or a cliff, so the hips do not get ready for a foothold there. */
static void offer_limb(HipLimits *limits, const FeetLimb *limb)
{
    const FootForecast *step = &limb->step;
    const FootState *foot = &limb->foot;
    if (foot->is_planted && step->in_stance) {
        offer(limits, limb, &foot->stood, LINE_PASSING, (step->landed + step->leaves) / 2);
        offer(limits, limb, &foot->stood, LINE_LEAVING, step->leaves);
    }
    if (foot->has_goal && step->has_stay && !foot->goal.is_blocked) {
        /* The last stride was timed only to the nearest update. */
        const double doubt = step->is_known ? 0 : limits->feet->body.seconds;
        offer(limits, limb, &foot->goal.hold, LINE_LANDING, step->lands - doubt);
        offer(limits, limb, &foot->goal.hold, LINE_PASSING, step->lands + step->stays / 2);
        offer(limits, limb, &foot->goal.hold, LINE_LEAVING, step->lands + step->stays);
    }
}

/* Takes the lines on, and the spring toward the lowest. `standing` is the limit where no foothold gives one. */
static Damped follow_lines(Feet *feet, double standing)
{
    HipLimits limits = {feet, {standing, standing, standing}, {INFINITY, INFINITY, INFINITY}, INFINITY};
    for (int i = 0; i < feet->count; i++)
        offer_limb(&limits, &feet->limbs[i]);
    const double seconds = feet->body.seconds;
    double *lines = feet->past.lines, target = INFINITY;
    for (int line = 0; line < LINE_COUNT; line++) {
        const double wait = limits.waits[line] < INFINITY ? limits.waits[line] : LAG / 2;
        lines[line] += (limits.heights[line] - lines[line]) * seconds / (wait + seconds);
        target = lesser(target, lines[line]);
    }
    const Damped was = feet->past.carried, free = damped_toward(was, target, STIFFNESS, seconds);
    const double most = was.rate + limits.acceleration * seconds;
    return most < free.rate ? (Damped){was.value + (was.rate + most) / 2 * seconds, most} : free;
}

/* The highest that the hips can be now. A foot that is high in the air may fall short, and so may one whose landing is
 * still a way off. */
static double highest_of(const Feet *feet)
{
    double highest = INFINITY;
    for (const FeetLimb *limb = feet->limbs; limb < feet->limbs + feet->count; limb++) {
        const FootState *foot = &limb->foot;
        const Vec3 span = limb->span;
        const double slack =
            !foot->is_planted && foot->has_goal ? PATIENCE * vec3_distance(foot->goal.hold.at, foot->at) : 0;
        const double upright = sqrt(greater(limb->reach * limb->reach - span.x * span.x - span.z * span.z, 0));
        highest = lesser(highest, span.y + slack + (limb->mark.lift - foot->sink) / 2 + upright);
    }
    return highest;
}

void pelvis_height_advance(Feet *feet, double floor, bool follows)
{
    BodyPast *past = &feet->past;
    const double seconds = feet->body.seconds, reachable = highest_of(feet), standing = lesser(floor, reachable);
    if (isnan(past->carried.value))
        past->carried.value = standing;
    const double was = past->carried.value, highest = follows ? reachable : standing;
    if (seconds > 0 && isnan(past->lines[0])) { /* a body that starts under way is climbing already */
        past->carried.rate = feet->body.climb;
        for (int line = 0; line < LINE_COUNT; line++)
            past->lines[line] = was + feet->body.climb * LAG;
    }
    Damped hips = seconds > 0 ? follow_lines(feet, standing) : past->carried;
    if (hips.value > highest)
        hips = (Damped){
            highest, seconds > 0 ? lesser(hips.rate, greater((highest - was) / seconds, hips.rate - feet->size)) : 0};
    past->carried = (Damped){greater(hips.value, floor - MOST_DROP * feet->size), hips.rate};
}

void pelvis_height_ride(BodyPast *past, double rise)
{
    past->carried.value += rise;
    for (int line = 0; line < LINE_COUNT; line++)
        past->lines[line] += rise;
}
