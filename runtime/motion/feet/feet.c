#include "motion/feet/feet.h"

#include "anim/ik.h"
#include "core/memory.h"
#include "motion/feet/footing.h"
#include "motion/feet/forecast.h"
#include "motion/feet/leg_measure.h"
#include "motion/feet/pelvis_height.h"

/* In lengths of the leg. */
#define TELEPORT 2 /* a body that moves by more than this, */
#define FASTEST 20 /* and this a second, has been put somewhere else */
#define NOTICEABLE 1e-4
#define HEADROOM 1.5
#define SHALLOWEST 0.5 /* how far below its hip a foot that falls short stays */

#define FOLLOWING 20 /* radians a second, of the springs that smooth the body's height and its pace */
#define SOONEST 0.2  /* seconds; it is too late to change pace for a nearer landing */

Feet *feet_new(const FeetDefinition *definition, const Skeleton *skeleton, Arena *arena, Error *error)
{
    const int count = definition->leg_count;
    Feet *feet = legs_measure(definition->legs, count, skeleton, arena, error) ? NEW(Feet, 1, error) : NULL;
    if (!feet)
        return NULL;
    *feet = (Feet){.count = count,
                   .hips = definition->hips,
                   .bone_count = skeleton_rig(skeleton)->bone_count,
                   .fits = definition->fits};
    if (!(feet->legs = memory_copy(definition->legs, (size_t)count, sizeof(Leg), error)) ||
        !(feet->limbs = NEW(FeetLimb, count, error))) {
        feet_free(feet);
        return NULL;
    }
    for (int i = 0; i < count; i++) {
        feet->limbs[i].leg = &feet->legs[i];
        feet->limbs[i].index = i;
        feet->size = greater(feet->size, feet->legs[i].length);
    }
    return feet;
}

void feet_free(Feet *feet)
{
    if (!feet)
        return;
    for (int i = 0; i < feet->gait_count; i++)
        gait_free(feet->gaits[i]);
    free((void *)feet->gaits);
    free(feet->playing);
    free(feet->limbs);
    free(feet->legs);
    free(feet);
}

bool feet_is_planted(const Feet *feet, int leg)
{
    return feet->has_past && leg < feet->count && feet->limbs[leg].foot.is_planted;
}

void feet_release(Feet *feet)
{
    feet->has_past = false;
}

/* Going back in time takes away the bones that were added since. */
static bool has_bones(const Feet *feet, const Skeleton *skeleton, Error *error)
{
    return skeleton_rig(skeleton)->bone_count >= feet->bone_count ||
           error_set(error, "the skeleton has lost bones since its feet were made; make them again");
}

bool feet_pose_is_stale(const Feet *feet, const Skeleton *skeleton)
{
    return feet->is_lowered && feet->hips < skeleton_rig(skeleton)->bone_count &&
           same_vec3(skeleton_local(skeleton, feet->hips).translation, feet->lowered);
}

bool feet_move_skeleton(const Feet *feet, const FeetUpdate *update)
{
    return update->follows || feet->fits;
}

static bool is_teleport(const Feet *feet, Vec3 move, double seconds)
{
    return vec3_length(move) > (TELEPORT + FASTEST * seconds) * feet->size;
}

/* Takes a foot along with the object that it last stood on, and what is known of the body with its share of that. */
static void ride(Feet *feet, FootState *foot, const Ground *ground, double seconds)
{
    Support *was = &foot->support;
    Vec3 position;
    Quat rotation;
    if (!was->name[0] || !ground->locate_support ||
        !ground->locate_support(ground->context, was->name, &position, &rotation))
        return;
    const Quat last = was->rotation;
    if (same_vec3(position, was->position) && rotation.x == last.x && rotation.y == last.y && rotation.z == last.z &&
        rotation.w == last.w)
        return;
    const Quat turn = quat_mul(quat_normalize(rotation), quat_conjugate(quat_normalize(last)));
    const Vec3 arm = quat_rotate(quat_normalize(turn), vec3_sub(foot->at, was->position));
    const Vec3 move = vec3_sub(vec3_add(position, arm), foot->at);
    was->position = position;
    was->rotation = rotation;
    if (is_teleport(feet, move, seconds))
        return;
    const double yaw = yaw_of_turn(turn), share = 1.0 / feet->count;
    BodyPast *past = &feet->past;
    footing_ride(foot, move, yaw);
    past->root = vec3_add_scaled(past->root, level_part(move), share);
    past->rotation = quat_normalize(quat_mul(quat_axis_angle(UPWARD, yaw * share), past->rotation));
    past->level.value += move.y * share;
    pelvis_height_ride(past, move.y * share);
}

/* Holds the body back by the share of its travel that brings the next foot down where it is meant to. */
static void hold_back(Feet *feet, double weight)
{
    FeetBody *body = &feet->body;
    double soonest = INFINITY, wanted = 0;
    for (int i = 0; i < feet->count; i++) {
        const FootGoal *goal = &feet->limbs[i].foot.goal;
        if (!(feet->limbs[i].foot.has_goal && goal->lands > SOONEST && goal->lands < soonest))
            continue;
        const double excess =
            goal->is_fitted ? vec3_dot(vec3_sub(goal->hold.natural, goal->hold.at), body->way) + goal->meant : 0;
        soonest = goal->lands;
        wanted = scalar_clamp(excess / greater(body->speed * goal->lands, NOTICEABLE), -0.5, 1);
    }
    feet->past.held = damped_toward(feet->past.held, wanted, FOLLOWING, body->seconds);
    body->held = feet->past.held.value * weight;
    const Vec3 move = vec3_scale(body->velocity, -body->held * body->seconds);
    for (int i = 0; i < feet->count; i++)
        footing_shift(&feet->limbs[i].foot, move);
    body->root = vec3_add(body->root, move);
}

static bool check_point(Vec3 point, Error *error)
{
    return (fabs(point.x) <= LIMIT_MAGNITUDE && fabs(point.y) <= LIMIT_MAGNITUDE && fabs(point.z) <= LIMIT_MAGNITUDE) ||
           error_set(error, "the feet would put the skeleton more than %g m away", LIMIT_MAGNITUDE);
}

static bool stand_at(const Feet *feet, Skeleton *skeleton, double height, Error *error)
{
    Trs placement = skeleton_placement(skeleton);
    placement.translation = raised_by(feet->body.root, height);
    if (!check_point(placement.translation, error))
        return false;
    skeleton_place(skeleton, placement);
    return true;
}

/* Measures the body's move since the last update. */
static bool move_body(Feet *feet, const FeetUpdate *update, Skeleton *skeleton, Error *error)
{
    const Trs placement = skeleton_placement(skeleton);
    BodyPast *past = &feet->past;
    FeetBody *body = &feet->body;
    const double seconds = update->time - past->time;
    feet->floor = placement.translation.y;
    *body = (FeetBody){.root = level_part(placement.translation),
                       .rotation = quat_normalize(placement.rotation),
                       .scale = placement.scale};
    feet->has_past = feet->has_past && !update->is_first && seconds >= 0;
    for (int i = 0; feet->has_past && i < feet->count; i++)
        ride(feet, &feet->limbs[i].foot, &update->ground, seconds);
    feet->has_past = feet->has_past && !is_teleport(feet, vec3_sub(body->root, past->root), seconds);
    if (feet->has_past && seconds > 0) {
        body->seconds = seconds;
        body->velocity = per_second(vec3_sub(body->root, past->root), seconds);
        body->yaw = yaw_of_turn(quat_mul(body->rotation, quat_conjugate(past->rotation)));
        body->speed = vec3_length(body->velocity);
        body->way = vec3_normalize(body->velocity);
    }
    const bool is_held = feet->fits && body->seconds > 0;
    if (is_held)
        hold_back(feet, update->weight);
    past->time = update->time;
    past->root = body->root;
    past->rotation = body->rotation;
    return !is_held || stand_at(feet, skeleton, feet->floor, error);
}

bool feet_read(Feet *feet, const FeetUpdate *update, Skeleton *skeleton, Arena *arena, Error *error)
{
    feet->is_lowered = false;
    if (!has_bones(feet, skeleton, error) || !move_body(feet, update, skeleton, error) ||
        !forecast_begin(feet, update, skeleton_rig(skeleton), arena, error))
        return false;
    for (FeetLimb *limb = feet->limbs; limb < feet->limbs + feet->count; limb++) {
        const Leg *leg = limb->leg;
        const Mat4 foot = skeleton_world(skeleton, leg->foot), toe = skeleton_world(skeleton, leg->toe);
        limb->mark = leg_mark(leg, skeleton_joint(skeleton, leg->hip), &foot, &toe, feet->floor);
        limb->orientation = skeleton_orientation(skeleton, leg->foot);
        limb->reach = greater(vec3_distance(limb->mark.hip, limb->mark.ankle), leg->reach);
        if (feet->has_past)
            forecast_step(feet, update, limb);
    }
    return true;
}

static void find_span(FeetLimb *limb, double floor)
{
    const FootState *foot = &limb->foot;
    const LegMark *mark = &limb->mark;
    limb->turn = quat_normalize(
        quat_mul(quat_between(UPWARD, vec3_sub(UPWARD, foot->slope)), quat_axis_angle(UPWARD, foot->twist)));
    const Vec3 ankle = quat_rotate(limb->turn, raised_by(vec3_sub(mark->ankle, mark->base), -(floor + foot->sink)));
    limb->span = raised_by(vec3_sub(vec3_add(foot->at, ankle), mark->hip), floor + foot->raised);
}

/* The height of the ground under the body is the mean of its feet's planes, which has no steps in it. */
static void follow_ground(Feet *feet)
{
    FeetBody *body = &feet->body;
    double level = 0;
    for (int i = 0; i < feet->count; i++) {
        const FootState *foot = &feet->limbs[i].foot;
        level += (foot->at.y + vec3_dot(foot->slope, vec3_sub(body->root, foot->at))) / feet->count;
        body->climb += vec3_dot(foot->slope, body->velocity) / feet->count;
    }
    Damped was = feet->past.level;
    was.value = isnan(was.value) ? level : was.value + body->climb * body->seconds;
    feet->past.level = damped_toward(was, level, FOLLOWING, body->seconds);
}

/* The skeleton's height, once the feet have been advanced. */
static double new_floor(const Feet *feet, const FeetUpdate *update)
{
    return update->follows ? feet->past.level.value : feet->floor;
}

void feet_advance(Feet *feet, const FeetUpdate *update)
{
    const bool starts = !feet->has_past;
    const Terrain terrain = {update->ground, feet->floor, HEADROOM * feet->size, starts};
    for (FeetLimb *limb = feet->limbs; limb < feet->limbs + feet->count; limb++) {
        const Footing footing = {feet, update, &terrain, limb};
        if (starts)
            footing_start(&footing);
        else if (feet->body.seconds > 0)
            footing_advance(&footing);
        find_span(limb, feet->floor);
    }
    if (starts) {
        const BodyPast *was = &feet->past;
        feet->past = (BodyPast){was->time, was->root, was->rotation, {NAN, 0}, {NAN, 0}, {NAN, NAN, NAN}, {0, 0}};
        feet->has_past = true;
    }
    follow_ground(feet);
    pelvis_height_advance(feet, new_floor(feet, update), update->follows);
}

void *feet_progress(Feet *feet, size_t *size)
{
    *size = (size_t)feet->count * sizeof(FeetLimb);
    return feet->limbs;
}

static bool lower_hips(Feet *feet, Skeleton *skeleton, double drop, Error *error)
{
    const Vec3 position = raised_by(skeleton_joint(skeleton, feet->hips), -drop);
    if (!check_point(position, error))
        return false;
    if (!ik_place_bone(skeleton, feet->hips, &position, NULL))
        return error_set(error, "bone \"%s\" is under a scale of 0, so the feet cannot lower it",
                         skeleton_rig(skeleton)->bones[feet->hips].name);
    feet->is_lowered = fabs(drop) > NOTICEABLE * feet->size;
    feet->lowered = skeleton_local(skeleton, feet->hips).translation;
    return true;
}

/* `height` is that of the hips' floor. A foot that is out of reach stays above its place, since drawing it toward the
 * hip could take it into a step. */
static bool place_leg(const Feet *feet, const FeetLimb *limb, Skeleton *skeleton, double height, double weight,
                      Error *error)
{
    const double x = limb->span.x, z = limb->span.z, shallowest = SHALLOWEST * limb->reach;
    const double deepest = sqrt(greater(limb->reach * limb->reach - x * x - z * z, shallowest * shallowest));
    const double y = greater(limb->span.y - height, -deepest);
    const double kept = lesser(limb->reach / sqrt(x * x + y * y + z * z), 1);
    const Quat rotation = quat_normalize(quat_mul(limb->turn, limb->orientation));
    const IkLimb request = {.upper = limb->leg->hip,
                            .middle = limb->leg->knee,
                            .tip = limb->leg->foot,
                            .target =
                                vec3_add(limb->mark.hip, (Vec3){x * kept, y * kept + height - feet->floor, z * kept}),
                            .rotation = &rotation,
                            .weight = weight};
    bool reached;
    return check_point(request.target, error) && ik_limb(skeleton, &request, &reached, error);
}

bool feet_pose(Feet *feet, const FeetUpdate *update, Skeleton *skeleton, Error *error)
{
    const double floor = new_floor(feet, update), drop = (floor - feet->past.carried.value) * update->weight;
    bool ok = has_bones(feet, skeleton, error) && (!update->follows || stand_at(feet, skeleton, floor, error)) &&
              (drop == 0 || lower_hips(feet, skeleton, drop, error));
    for (int i = 0; ok && update->weight > 0 && i < feet->count; i++)
        ok = place_leg(feet, &feet->limbs[i], skeleton, floor - drop, update->weight, error);
    return ok;
}
