/* After Johansen, "Automated Semi-Procedural Animation for Character Locomotion", 2009. A foot's own base is locked on
 * a foothold through each stance. Between two, it goes along a path over the ground, as far as the clip's footbase has
 * gone along its stride. */
#include "motion/feet/footing.h"

#include "motion/feet/forecast.h"

#define GLANCE 0.15 /* seconds that a foot looks ahead where no landing is known, and between a planted one's looks */
#define SLIP 0.5    /* the share of the body's speed that a resting foot may have, besides the resting speed */
#define HYSTERESIS 1.3
#define SIDEWAYS 0.7    /* the cosine, between a foot and its stride, below which it steps sideways */
#define MOST_TWIST 0.8  /* radians, past which a planted foot pivots */
#define FITTED_BIAS 0.4 /* how far uphill a fitted step lands, for each unit that it rises */
#define GENTLE 0.1      /* a grade that moves no landing */

/* In lengths of the leg, and those a second. */
#define MOST_SLIP 0.15 /* a planted foot lets go this far, and its own length, from where the clip has taken it */
#define WIDEST 0.6     /* or this far from under its hip */
#define CORRECTION 1.2 /* the speed of a change that was not foreseen */
#define CREEP 0.1      /* counts as progress along a stride, so that a step on the spot has some */
#define STEADY 1e-4    /* a change in the ground that is not worth a new plane */
#define NEAR 0.03      /* how far a landing may move before it is planned again, among steps */
#define FAR 0.3        /* and elsewhere */
#define BIAS 0.5       /* a foot lands this far uphill for each unit of grade past a gentle one, */
#define MOST_BIAS 0.25 /* up to this */

static double within(double value, double limit)
{
    return scalar_clamp(value, -limit, limit);
}

/* On a grade a foot lands uphill of the clip's place, as a climber's does. That brings the lower foot under the hips,
 * which can then stay higher. */
static double bias_of(const Footing *footing, Vec3 stride, Vec3 wanted, double near)
{
    const double length = footing->limb->leg->length;
    wanted.y = near;
    const double ahead = terrain_height(footing->terrain, vec3_add_scaled(wanted, stride, 0.5));
    const double behind = terrain_height(footing->terrain, vec3_add_scaled(wanted, stride, -0.5));
    const double grade = (ahead - behind) / greater(vec3_length(stride), length);
    return within(BIAS * (grade - within(grade, GENTLE)), MOST_BIAS) * length;
}

/* A landing that is asked for. For a fitted stride, `before` is the other foot's hold; or else NULL. */
typedef struct Landing {
    Vec3 wanted, forward;
    const Foothold *before;
} Landing;

/* The ground along a way through the landing, and the distances on it from the foot. */
typedef struct Course {
    Vec3 way;
    double distance, beside; /* to the landing, and to the other foot or NaN */
    GroundSection section;
} Course;

/* How far from the wanted place a landing may be put. */
static double range_of(const Leg *leg)
{
    return (leg->tip - leg->back) / 2 + MOST_BIAS * leg->length;
}

static void survey(const Footing *footing, const Landing *landing, Vec3 way, Course *course)
{
    const Vec3 at = footing->limb->foot.at;
    const double distance = vec3_dot(vec3_sub(landing->wanted, at), way), range = range_of(footing->limb->leg);
    course->way = way;
    course->distance = distance;
    course->beside = landing->before ? vec3_dot(vec3_sub(landing->before->at, at), way) : NAN;
    const Strip strip = {raised_by(vec3_add_scaled(landing->wanted, way, -distance), at.y), way, landing->forward,
                         lesser(lesser(0, course->beside), distance - range), greater(distance + range, 0)};
    terrain_section(footing->terrain, footing->limb->leg, &strip, &course->section);
}

/* A foot that shuffles or goes sideways looks for edges along itself first. */
static void find_course(const Footing *footing, const Landing *landing, Vec3 stride, Course *course)
{
    const Leg *leg = footing->limb->leg;
    const Vec3 straight = vec3_normalize(stride);
    const bool is_long = vec3_length(stride) > leg->tip - leg->back;
    survey(footing, landing,
           is_long && fabs(vec3_dot(straight, landing->forward)) > SIDEWAYS ? straight : landing->forward, course);
    if (course->section.edge_count == 0 && !same_vec3(course->way, straight) && vec3_length(stride) > 0)
        survey(footing, landing, straight, course);
}

/* Chooses the foothold nearest to the wanted place, and the path to it. A foot in the air keeps to its tread while it
 * can. None crosses a wall before its hip does. */
static void plan(const Footing *footing, const Landing *landing)
{
    FeetLimb *limb = footing->limb;
    FootState *foot = &limb->foot;
    const Vec3 wanted = landing->wanted, stride = level_part(vec3_sub(wanted, foot->stood.at));
    Course course;
    find_course(footing, landing, stride, &course);
    const GroundSection *section = &course.section;
    const Vec3 way = course.way;
    FootGoal goal = {.hold.ground = INFINITY, .wanted = wanted, .has_edges = section->edge_count > 0};
    goal.is_stale = goal.is_blocked = section->wall > vec3_dot(vec3_sub(limb->mark.hip, foot->at), way);

    double along = course.distance;
    if (!goal.is_blocked && !(landing->before && goal.has_edges))
        along += bias_of(footing, vec3_scale(way, vec3_dot(stride, way)), wanted, section_height(section, along));
    const double kept = vec3_dot(vec3_sub(foot->goal.hold.at, foot->at), way);
    if (!foot->is_planted && foot->has_goal && goal.has_edges && fabs(kept - along) < range_of(limb->leg))
        along = kept;
    if (goal.is_blocked)
        along = lesser(along, section->wall - section->tip);
    along = section_foothold(section, along, goal.is_blocked ? NAN : course.beside, course.distance);

    goal.hold.cut = goal.has_edges ? course.distance - along : 0;
    goal.shift = vec3_scale(way, along - course.distance);
    const Vec3 place = raised_by(vec3_add(wanted, goal.shift), section_height(section, along));
    goal.hold.at = terrain_plane(footing->terrain, limb->leg, place, landing->forward, &goal.hold.slope);
    section_path(section, along, foot->at.y, goal.hold.at.y, &foot->path);
    foot->goal = goal;
    foot->has_goal = true;
}

/* Moves a foothold to a place, and lays it on the ground again if the height of that has changed. */
static void lay(const Footing *footing, Foothold *hold, Vec3 place, double heading)
{
    const Leg *leg = footing->limb->leg;
    const double height = terrain_height(footing->terrain, place);
    if (fabs(height - hold->ground) > STEADY * leg->length) {
        hold->at = terrain_plane(footing->terrain, leg, place, heading_direction(heading), &hold->slope);
        hold->ground = height;
    } else {
        hold->at = (Vec3){place.x, hold->at.y, place.z};
    }
}

/* Keeps the goal up to date with the landing that is foreseen. A step that is cut short is meant to land half as far
 * behind the clip's place, once the body has been held back. */
static void aim(const Footing *footing, Vec3 natural, double heading, const Foothold *before)
{
    FeetLimb *limb = footing->limb;
    FootGoal *goal = &limb->foot.goal;
    const bool carries = before && before->cut != 0;
    const Vec3 wanted = carries ? vec3_add(natural, level_part(vec3_sub(before->at, before->natural))) : natural;
    if (!limb->foot.has_goal || goal->is_stale ||
        vec3_distance(wanted, goal->wanted) > (goal->has_edges ? NEAR : FAR) * limb->leg->length)
        plan(footing, &(Landing){wanted, heading_direction(heading), before});
    else
        lay(footing, &goal->hold,
            goal->has_edges ? goal->hold.at : raised_by(vec3_add(wanted, goal->shift), goal->hold.at.y), heading);
    goal->hold.natural = natural;
    goal->lands = limb->step.lands;
    goal->age = 0;
    goal->is_fitted = before && (carries || goal->hold.cut != 0) && !goal->is_blocked;
    goal->meant = goal->is_fitted ? FITTED_BIAS * (goal->hold.at.y - before->at.y) - goal->hold.cut / 2 : 0;
}

/* How far the sole is in the ground, which a path allows for unless the foot strays from it. */
static double depth_of(const Footing *footing)
{
    const FeetLimb *limb = footing->limb;
    const FootState *foot = &limb->foot;
    const Vec3 forward = heading_direction(limb->mark.heading);
    const double ends[] = {limb->leg->heel, limb->leg->tip};
    double deepest = 0;
    for (int i = 0; i < 2; i++) {
        const Vec3 end = vec3_add_scaled(foot->at, forward, ends[i]);
        const double sole = end.y + limb->mark.lift - foot->sink + vec3_dot(foot->slope, forward) * ends[i];
        deepest = greater(deepest, terrain_height(footing->terrain, end) - sole);
    }
    return deepest;
}

/* The clip's foot has gone a share of what was left of its stride, and has perhaps strayed from the straight way there.
 * This one goes that share of its path, and strays as far. Returns whether it is as good as there. */
static bool swing(const Footing *footing, Vec3 moved)
{
    FeetLimb *limb = footing->limb;
    FootState *foot = &limb->foot;
    FootGoal *goal = &foot->goal;
    const double length = limb->leg->length, seconds = footing->feet->body.seconds, lands = limb->step.lands;
    const PathCorner last = foot->path.corners[foot->path.last];
    const Vec3 ahead = vec3_sub(goal->hold.natural, limb->mark.base), stride = vec3_add(ahead, moved);
    const Vec3 gap = level_part(vec3_sub(goal->hold.at, foot->at));
    double share =
        1 - (vec3_length(ahead) + CREEP * length * lands) / (vec3_length(stride) + CREEP * length * (lands + seconds));
    const double most = CORRECTION * length * seconds + 2 * vec3_length(moved);
    const double to_go = greater((1 - goal->progress) * last.length, vec3_distance(gap, stride));
    share = lesser(goal->has_edges ? share : greater(share, 0), to_go > most ? most / to_go : 1);

    const double before = swing_path_at(&foot->path, goal->progress).share;
    goal->progress = 1 - (1 - goal->progress) * (1 - share);
    const PathCorner now = swing_path_at(&foot->path, goal->progress);
    const double gained = before < 1 ? (now.share - before) / (1 - before) : share;
    foot->at = vec3_add_scaled(vec3_add_scaled(vec3_add(foot->at, moved), stride, -share), gap, gained);
    foot->at.y = now.height + (goal->hold.at.y - last.height) * greater(goal->progress, 0);

    share = greater(share, 0);
    foot->slope = vec3_lerp(foot->slope, goal->hold.slope, share);
    foot->twist *= 1 - share;
    foot->sink = lesser(greater(foot->sink, 0) * (1 - share), limb->mark.lift);
    const double depth = goal->has_edges || limb->mark.lift < NEAR * length ? depth_of(footing) : 0;
    foot->raised += within(depth - foot->raised, most);
    return lands <= GLANCE && vec3_distance(goal->hold.at, vec3_add(foot->at, ahead)) < NEAR * length;
}

/* A sole that the motion has locked already goes on rolling and pivoting as that has it. */
static void stand(const Footing *footing)
{
    FeetLimb *limb = footing->limb;
    FootState *foot = &limb->foot;
    const Leg *leg = limb->leg;
    const LegMark *mark = &limb->mark;
    const double most = CORRECTION * leg->length * footing->feet->body.seconds;
    if (limb->step.is_locked) {
        foot->at = vec3_add(foot->at, foot->slip);
        foot->heading = mark->heading + foot->twist;
        foot->slip = (Vec3){0, 0, 0};
    }
    foot->twist = within(wrapped(foot->heading - mark->heading + PI, 2 * PI) - PI, MOST_TWIST);
    foot->heading = mark->heading + foot->twist;
    lay(footing, &foot->stood, foot->at, foot->heading);
    const double off = greater(vec3_distance(foot->at, foot->stood.at),
                               vec3_distance(foot->slope, foot->stood.slope) * (leg->ball - leg->heel));
    const double share = off > most ? most / off : 1;
    foot->at = vec3_lerp(foot->at, foot->stood.at, share);
    foot->slope = vec3_lerp(foot->slope, foot->stood.slope, share);
    foot->sink = limb->step.is_locked ? lesser(mark->lift, 0) : mark->lift;
    foot->raised = greater(foot->raised - most, 0);
    foot->stood.natural = mark->base;
}

static Foothold hold_under(const FeetLimb *limb, double cut)
{
    return (Foothold){.at = limb->foot.at, .natural = limb->mark.base, .cut = cut, .ground = INFINITY};
}

static void land(const Footing *footing, double cut)
{
    const Ground *ground = &footing->terrain->ground;
    FootState *foot = &footing->limb->foot;
    foot->support.name[0] = '\0';
    if (ground->find_support)
        ground->find_support(ground->context, raised_by(foot->at, footing->feet->size), &foot->support);
    foot->is_planted = true;
    foot->has_goal = false;
    foot->slip = (Vec3){0, 0, 0};
    foot->stood = hold_under(footing->limb, cut);
    foot->heading = footing->limb->mark.heading + foot->twist;
}

static bool is_torn_away(const FeetLimb *limb)
{
    const Leg *leg = limb->leg;
    const double slip = vec3_length(limb->foot.slip);
    if (slip < MOST_SLIP * leg->length)
        return false;
    const Vec3 spread = level_part(vec3_sub(limb->mark.ankle, limb->mark.hip));
    const double widest = greater(WIDEST * leg->length, vec3_length(spread) + MOST_SLIP * leg->length);
    return slip > MOST_SLIP * leg->length + leg->tip - leg->back || vec3_distance(spread, limb->foot.slip) > widest;
}

/* Whether the clip's foot is down. Where its contacts are not known, it is down while it is low and slow. */
static bool is_down(const FeetLimb *limb, Vec3 velocity, const FeetBody *body, bool is_slow)
{
    const FootState *foot = &limb->foot;
    const double lift = limb->mark.lift;
    const bool is_low = lift < limb->leg->contact * (foot->is_planted ? HYSTERESIS : 1);
    if (foot->is_planted && lift < 0 && foot->last_lift < -limb->leg->contact / 2)
        return true;
    if (limb->step.is_known)
        return limb->step.in_stance && is_low;
    const bool leaves =
        lift > greater(foot->last_lift, 0) && vec3_dot(velocity, body->way) > RESTING_SPEED * limb->leg->length;
    return is_slow && is_low && !leaves;
}

/* Whether it is slow enough to lock. Under a body that travels, so is one that has just landed, or that scrapes back.
 */
static bool is_slow(const FeetLimb *limb, Vec3 velocity, const FeetBody *body)
{
    const double resting = RESTING_SPEED * limb->leg->length;
    const bool rests = limb->step.is_known && limb->step.in_stance, is_planted = limb->foot.is_planted;
    const bool has_landed = rests && limb->step.landed > -body->seconds;
    const bool scrapes = is_planted && vec3_dot(velocity, body->way) < 0 && (rests || limb->mark.lift < 0);
    return limb->step.is_locked ||
           vec3_length(velocity) < (resting + SLIP * body->speed) * (is_planted ? HYSTERESIS : 1) ||
           (body->speed > resting && (has_landed || scrapes));
}

/* In a fitted stride, the other foot's hold that comes before this foot's next, unless the body has left it behind. */
static const Foothold *hold_before(const Footing *footing)
{
    const FeetLimb *limb = footing->limb;
    const FeetBody *body = &footing->feet->body;
    if (!footing->feet->fits)
        return NULL;
    const FootState *other = &footing->feet->limbs[1 - limb->index].foot;
    const Foothold *before =
        other->has_goal && other->goal.lands < limb->step.lands ? &other->goal.hold : &other->stood;
    const double behind = vec3_dot(vec3_sub(body->root, before->at), body->way);
    return behind < WIDEST * limb->leg->length + GLANCE * body->speed ? before : NULL;
}

void footing_start(const Footing *footing)
{
    FeetLimb *limb = footing->limb;
    FootState *foot = &limb->foot;
    const LegMark *mark = &limb->mark;
    const Vec3 forward = heading_direction(mark->heading);
    *foot = (FootState){.last_base = mark->base, .last_lift = mark->lift, .past = forecast_usual_stride(limb->leg)};
    foot->stood.at = foot->at =
        terrain_plane(footing->terrain, limb->leg, raised_by(mark->base, footing->feet->floor), forward, &foot->slope);
    plan(footing, &(Landing){mark->base, forward, NULL});
    foot->at = foot->goal.hold.at;
    foot->slope = foot->goal.hold.slope;
    foot->sink = lesser(mark->lift, 0);
    foot->stood = hold_under(limb, 0);
    foot->has_goal = false;
    if (mark->lift < limb->leg->contact) {
        land(footing, 0);
        foot->sink = mark->lift;
    }
}

/* A foot that is `down`, or is early in a stance, lands at once if its goal is near; or else just ahead. */
static void aim_in_air(const Footing *footing, Vec3 velocity, bool down)
{
    FeetLimb *limb = footing->limb;
    FootForecast *step = &limb->step;
    const bool is_due = down || (step->in_stance && -step->landed < step->leaves);
    Vec3 place = limb->mark.base;
    double turn = 0;
    if (is_due && limb->foot.has_goal && limb->foot.goal.lands < GLANCE) {
        step->lands = 0;
        step->stays = step->in_stance ? step->leaves : step->stays;
        step->has_stay = step->has_stay || step->in_stance;
    } else if (is_due || step->lands == INFINITY) {
        step->lands = GLANCE;
        step->has_stay = false;
        place = vec3_add_scaled(place, velocity, GLANCE);
    } else {
        place = forecast_landing(footing->feet, footing->update, limb, &turn);
    }
    aim(footing, place, limb->mark.heading + turn, step->has_stay ? hold_before(footing) : NULL);
}

/* The hips need a planted foot's next landing too, but only a glance at it. */
static void aim_while_planted(const Footing *footing)
{
    FeetLimb *limb = footing->limb;
    FootState *foot = &limb->foot;
    if (limb->step.lands == INFINITY) {
        foot->has_goal = false;
    } else if (foot->has_goal && foot->goal.age < GLANCE) {
        foot->goal.age += footing->feet->body.seconds;
        foot->goal.lands = limb->step.lands;
    } else {
        double turn;
        const Vec3 place = forecast_landing(footing->feet, footing->update, limb, &turn);
        aim(footing, place, limb->mark.heading + turn, hold_before(footing));
    }
}

void footing_advance(const Footing *footing)
{
    const FeetBody *body = &footing->feet->body;
    FeetLimb *limb = footing->limb;
    FootState *foot = &limb->foot;
    const Vec3 moved = vec3_sub(limb->mark.base, foot->last_base), velocity = per_second(moved, body->seconds);
    const bool slow = is_slow(limb, velocity, body), down = is_down(limb, velocity, body, slow), rests = down && slow;
    if (foot->is_planted)
        foot->slip = vec3_add(foot->slip, moved);
    if (foot->is_planted && (!rests || is_torn_away(limb))) {
        forecast_note(limb, body, footing->update->time, false);
        foot->is_planted = foot->has_goal = false;
    }
    if (foot->is_planted) {
        aim_while_planted(footing);
    } else {
        if (rests)
            forecast_note(limb, body, footing->update->time, true);
        aim_in_air(footing, velocity, down);
        if (swing(footing, moved) && rests)
            land(footing, foot->goal.hold.cut);
    }
    if (foot->is_planted)
        stand(footing);
    foot->last_base = limb->mark.base;
    foot->last_lift = limb->mark.lift;
}

void footing_shift(FootState *foot, Vec3 move)
{
    foot->last_base = vec3_add(foot->last_base, move);
    foot->stood.natural = vec3_add(foot->stood.natural, move);
    foot->goal.hold.natural = vec3_add(foot->goal.hold.natural, move);
}

void footing_ride(FootState *foot, Vec3 move, double yaw)
{
    footing_shift(foot, level_part(move));
    foot->at = vec3_add(foot->at, move);
    foot->stood.at = vec3_add(foot->stood.at, move);
    foot->heading += yaw;
    foot->goal.hold.at = vec3_add(foot->goal.hold.at, move);
    foot->goal.is_stale = true;
}
