#include "motion/matching/matcher.h"

#include "core/memory.h"
#include "motion/matching/matcher_state.h"
#include "motion/signal.h"

#include <string.h>

/* Seconds. */
#define LONGEST_STEP (1.0 / 60)
#define SHORTEST_STEP 1e-6
#define LONGEST_UPDATE 60.0
#define SEARCH_INTERVAL 0.1
#define SAME_MOMENT 0.3 /* frames of the playing clip that are this near are no match, or it would stall there */
#define RATE_LAG 0.08
#define STOP_LEAD 0.4 /* the root has stopped once it will stay put for this long... */

/* ...to within these leg lengths and radians. */
#define STOP_DISTANCE 0.05
#define STOP_TURN 0.3

/* Leg lengths. */
#define ARRIVAL 0.005
#define TELEPORT 1.0 /* a longer move by a script ends a path */
#define SLOW 0.3     /* a second */

/* What a match must save, to be worth a change. More keeps to one clip for longer, and warps it further. */
#define CHANGE_COST 2.0F

/* A clip is slowed equally by its rate and by its stride. It is hurried by its rate first, since a longer stride lowers
 * the hips. */
#define SLOWEST_RATE 0.7
#define FASTEST_RATE 1.35
#define MOST_STRETCH 5.0    /* of a slow trajectory, to match a walk */
#define MOST_OVERSPEED 1.3  /* of the fastest clip */
#define MOST_TURN_AHEAD 1.7 /* radians that it is steered toward at once, which bounds its rate of turning */
#define FREE_STRAFE 0.3     /* radians that it may face off its course, beyond what any clip does */

static double leg_length(const Matcher *matcher)
{
    return matcher->database->character->leg_length;
}

static Gait gait_of(const Matcher *matcher)
{
    return (Gait){matcher->database, matcher->now.head, matcher->now.rate, &matcher->trajectory,
                  trajectory_pose(&matcher->trajectory, 0)};
}

static void pose_body(Matcher *matcher, const Gait *gait, GroundPose travel, double seconds)
{
    inertializer_pose(matcher->offsets, matcher->database, matcher->now.head, matcher->pose.fixed);
    clip_frames_seek(&matcher->pose, 0);
    plant_feet(matcher->now.feet,
               &(Planting){gait, &matcher->pose, &matcher->now.sink, matcher->sole, travel, seconds});
}

static void keep_pose(Matcher *matcher)
{
    for (int i = 0; i < matcher->database->moving_count; i++) {
        const int bone = matcher->database->moving[i];
        pose_set_local(&matcher->shown, bone, matcher->pose.fixed[bone]);
    }
}

Matcher *matcher_new(MotionDatabase *database, Error *error)
{
    Matcher *matcher = NEW(Matcher, 1, error);
    if (!matcher)
        return NULL;
    matcher->database = motion_database_retain(database);
    const Limb *legs = database->character->legs;
    if (!(matcher->offsets = ARENA_NEW(&matcher->arena, BoneOffset, database->moving_count, error)) ||
        !(matcher->sole = ARENA_NEW(&matcher->arena, Vec3, int_max(legs[0].point_count, legs[1].point_count), error)) ||
        !motion_database_start_pose(database, &matcher->pose, &matcher->arena, error) ||
        !pose_init(&matcher->shown, database->rig, error)) {
        matcher_free(matcher);
        return NULL;
    }
    for (int bone = 0; bone < database->rig->bone_count; bone++)
        pose_set_local(&matcher->shown, bone, database->base[bone]);
    matcher->now.head.frame = database->clips[database->idle].first;
    matcher->now.rate = 1;
    const Gait gait = gait_of(matcher);
    pose_body(matcher, &gait, gait.root, LONGEST_STEP); /* which lands both feet */
    keep_pose(matcher);
    return matcher;
}

void matcher_free(Matcher *matcher)
{
    if (!matcher)
        return;
    trajectory_free(&matcher->trajectory);
    pose_free(&matcher->shown);
    arena_free(&matcher->arena);
    motion_database_release(matcher->database);
    free(matcher);
}

MotionDatabase *matcher_database(const Matcher *matcher)
{
    return matcher->database;
}

static void stop(Matcher *matcher)
{
    matcher->now.velocity = (Vec3){0, 0, 0};
    matcher->now.facing = trajectory_pose(&matcher->trajectory, 0).heading;
    matcher->now.has_arrived = false;
    trajectory_steer(&matcher->trajectory, matcher->now.velocity, matcher->now.facing);
}

bool matcher_locate(Matcher *matcher, const Skeleton *skeleton, Error *error)
{
    const Trs placement = skeleton_placement(skeleton), last = matcher->now.placement;
    const double scale = placement.scale.x;
    if (!(scale > 0) || vec3_distance(placement.scale, (Vec3){scale, scale, scale}) > 1e-6 * scale)
        return error_set(error, "the skeleton's scale must be above 0, and the same along every axis");
    const Quat a = placement.rotation, b = last.rotation;
    const bool has_turned = a.x != b.x || a.y != b.y || a.z != b.z || a.w != b.w;
    if (!has_turned && scale == last.scale.x && placement.translation.x == last.translation.x &&
        placement.translation.z == last.translation.z)
        return true;
    const GroundPose from = trajectory_pose(&matcher->trajectory, 0);
    const double heading = heading_of_rotation(quat_mul(a, quat_conjugate(matcher->database->character->upright)));
    const GroundPose to = {vec3_scale(on_ground(placement.translation), 1 / scale),
                           from.heading + (has_turned ? angle_wrap(heading - from.heading) : 0)};
    const bool is_far =
        scale != last.scale.x || vec3_distance(from.position, to.position) > TELEPORT * leg_length(matcher);
    if (matcher->trajectory.plan.rows && is_far)
        stop(matcher);
    trajectory_move(&matcher->trajectory, to, SLOW * leg_length(matcher));
    if (!matcher->now.is_facing)
        matcher->now.facing += to.heading - from.heading;
    matcher->now.placement = placement;
    return true;
}

void matcher_steer(Matcher *matcher, Vec3 velocity, Vec3 facing)
{
    Playing *now = &matcher->now;
    if (matcher->trajectory.plan.rows)
        stop(matcher);
    now->velocity = on_ground(velocity);
    if (vec3_length(now->velocity) > 0)
        now->cruise = vec3_length(now->velocity) / now->placement.scale.x;
    now->is_facing = vec3_length(on_ground(facing)) > 0;
    if (now->is_facing || vec3_length(now->velocity) > 0)
        now->facing = heading_of(now->is_facing ? facing : velocity);
}

bool matcher_follow(Matcher *matcher, const Vec3 *points, int count, double speed, Error *error)
{
    const MotionDatabase *database = matcher->database;
    Playing *now = &matcher->now;
    const Hash path = hash_chain(hash_bytes(points, (size_t)count * sizeof(Vec3)), hash_bytes(&speed, sizeof speed));
    if (matcher->trajectory.plan.rows && hash_equal(path, now->path))
        return true;
    const double scale = now->placement.scale.x;
    Vec3 *scaled = NEW(Vec3, count, error);
    for (int i = 0; scaled && i < count; i++)
        scaled[i] = vec3_scale(points[i], 1 / scale);
    const PathRequest request = {.points = scaled,
                                 .point_count = count,
                                 .speed = speed > 0 ? fmin(speed / scale, MOST_OVERSPEED * database->top_speed)
                                                    : database->usual_speed,
                                 .leg_length = leg_length(matcher),
                                 .scale = scale};
    const bool ok = scaled && trajectory_follow(&matcher->trajectory, request, error);
    free(scaled);
    if (ok) {
        now->path = path;
        now->cruise = request.speed;
        now->has_arrived =
            now->has_arrived && trajectory_has_arrived(&matcher->trajectory, ARRIVAL * leg_length(matcher));
        now->is_facing = false;
    }
    return ok;
}

/* It faces no further off its course than the clips can, and slows until it has turned that far. */
static void steer(Matcher *matcher)
{
    const Playing *now = &matcher->now;
    const double asked = vec3_length(now->velocity) / now->placement.scale.x, course = heading_of(now->velocity);
    const double speed = fmin(asked, MOST_OVERSPEED * matcher->database->top_speed);
    const double strafe = scalar_lerp(PI, fmin(PI, matcher->database->widest_strafe + FREE_STRAFE),
                                      smoothstep(speed / (SLOW * leg_length(matcher))));
    const double heading = course + scalar_clamp(angle_wrap(now->facing - course), -strafe, strafe);
    const double astray = fabs(angle_wrap(trajectory_pose(&matcher->trajectory, STOP_LEAD).heading - course)) - strafe;
    const double own = trajectory_pose(&matcher->trajectory, 0).heading;
    const double share = 1 - smoothstep(astray / (PI / 2));
    trajectory_steer(&matcher->trajectory, vec3_scale(vec3_normalize(now->velocity), speed * share),
                     own + scalar_clamp(angle_wrap(heading - own), -MOST_TURN_AHEAD, MOST_TURN_AHEAD));
}

static void jump(Matcher *matcher, int frame)
{
    const Playhead to = {frame, 0};
    inertializer_jump(matcher->offsets, matcher->database, matcher->now.head, to, matcher->now.rate);
    stride_jump(matcher->now.feet, matcher->database, matcher->now.head, to, matcher->now.rate);
    matcher->now.head.frame = frame;
    matcher->now.head.fraction = 0;
}

static bool has_stopped(const Matcher *matcher, GroundPose root)
{
    const GroundPose ahead = trajectory_pose(&matcher->trajectory, STOP_LEAD);
    return vec3_distance(ahead.position, root.position) < STOP_DISTANCE * leg_length(matcher) &&
           fabs(ahead.heading - root.heading) < STOP_TURN;
}

/* Changes the playing frame's features to what is wanted of the next. */
static void describe(const Matcher *matcher, GroundPose root, Features *features)
{
    /* A stroll slower than any clip is matched as a walk, or it would be made of starts and stops. */
    const double usual = matcher->database->usual_speed;
    const double cruise = fmax(matcher->now.cruise, vec3_length(trajectory_velocity(&matcher->trajectory, 0)));
    const double stretch = cruise > 0 ? scalar_clamp(usual / cruise, 1, MOST_STRETCH) : 1;
    GroundPose ahead[HORIZON_COUNT];
    for (int i = 0; i < HORIZON_COUNT; i++) {
        ahead[i] = ground_pose_between(root, trajectory_pose(&matcher->trajectory, feature_horizons[i]));
        ahead[i].position = vec3_scale(ahead[i].position, stretch);
    }
    features_set_trajectory(features, ahead, leg_length(matcher));
    /* The feet are matched where they really are, so that one that is left behind finds a frame that lifts it. */
    for (int side = 0; side < HUMAN_SIDE_COUNT; side++)
        features_move_ankle(features, side,
                            vec3_scale(on_ground(matcher->now.feet[side].offset), 1 / (stretch * leg_length(matcher))));
}

static void search(Matcher *matcher, bool must_leave)
{
    const MotionDatabase *database = matcher->database;
    const int frame = matcher->now.head.frame, idle = database->clips[database->idle].first;
    const GroundPose root = trajectory_pose(&matcher->trajectory, 0);
    if (has_stopped(matcher, root)) {
        if (!playhead_is_idle(matcher->now.head, matcher->database) || must_leave)
            jump(matcher, idle);
        return;
    }
    const MotionClip *clip = motion_database_clip(database, frame);
    const int near = playhead_is_idle(matcher->now.head, matcher->database)
                         ? database->frame_count
                         : (int)fmin(SAME_MOMENT / clip->step, (clip->last - clip->first) / 2.0);
    FeatureQuery query = {database->index.features[frame], INFINITY, TAG_ENTRY, int_max(frame - near, clip->first),
                          int_min(frame + near, clip->last)};
    describe(matcher, root, &query.features);
    if (!must_leave)
        query.cost_to_beat = features_cost(&query.features, &database->index.features[frame]) - CHANGE_COST;
    const int best = feature_index_search(&database->index, &query);
    if (best >= 0 || must_leave)
        jump(matcher, best >= 0 ? best : idle);
}

static void adapt_rate(Matcher *matcher, GroundPose root, double seconds)
{
    const double slow = SLOW * leg_length(matcher), horizon = feature_horizons[0];
    const double speed =
        vec3_distance(trajectory_pose(&matcher->trajectory, horizon).position, root.position) / horizon;
    const double ratio = (speed + slow) / (matcher->database->frames[matcher->now.head.frame].speed + slow);
    const double rate = scalar_clamp(ratio > 1 ? ratio : sqrt(ratio), SLOWEST_RATE, FASTEST_RATE);
    matcher->now.rate += (rate - matcher->now.rate) * fmin(1, seconds / RATE_LAG);
}

/* In frames from the start of its clip. */
static double head_after(const Matcher *matcher, double seconds)
{
    const Playhead head = matcher->now.head;
    const MotionClip *clip = motion_database_clip(matcher->database, head.frame);
    return head.frame - clip->first + head.fraction + seconds * matcher->now.rate / clip->step;
}

static void play(Matcher *matcher, double seconds)
{
    Playing *now = &matcher->now;
    const MotionClip *clip = motion_database_clip(matcher->database, now->head.frame);
    const bool must_leave =
        !clip->loops && clip->last > clip->first && head_after(matcher, seconds) > clip->last - clip->first;
    if (must_leave || (now->until_search < seconds / 2 && !stride_is_landing(now->feet))) {
        search(matcher, must_leave);
        now->until_search = SEARCH_INTERVAL;
    }
    now->until_search -= seconds;
    clip = motion_database_clip(matcher->database, now->head.frame);
    const int length = clip->last - clip->first;
    const double at = head_after(matcher, seconds),
                 within = clip->loops && length > 0 ? fmod(at, length) : fmin(at, length);
    now->head.frame = clip->first + (int)within;
    now->head.fraction = within - floor(within);
    inertializer_advance(matcher->offsets, matcher->database, seconds);
}

static void take_step(Matcher *matcher, double seconds)
{
    if (!matcher->trajectory.plan.rows)
        steer(matcher);
    const GroundPose before = trajectory_pose(&matcher->trajectory, 0);
    adapt_rate(matcher, before, seconds);
    play(matcher, seconds);
    trajectory_advance(&matcher->trajectory, seconds);
    const Gait gait = gait_of(matcher);
    stride_advance(matcher->now.feet, &gait, seconds);
    pose_body(matcher, &gait, ground_pose_between(before, gait.root), seconds);
    if (trajectory_has_arrived(&matcher->trajectory, ARRIVAL * leg_length(matcher)) &&
        stride_is_settled(matcher->now.feet, &gait))
        matcher->now.has_arrived = true;
}

void matcher_update(Matcher *matcher, Skeleton *skeleton, double seconds)
{
    seconds = fmin(seconds, LONGEST_UPDATE);
    const int steps = seconds > SHORTEST_STEP ? (int)ceil((seconds - SHORTEST_STEP) / LONGEST_STEP) : 0;
    for (int step = 0; step < steps; step++)
        take_step(matcher, seconds / steps);
    if (steps > 0)
        keep_pose(matcher);

    const GroundPose root = trajectory_pose(&matcher->trajectory, 0);
    Trs placement = skeleton_placement(skeleton);
    placement.translation.x = root.position.x * placement.scale.x;
    placement.translation.z = root.position.z * placement.scale.x;
    placement.rotation = quat_mul(heading_rotation(root.heading), matcher->database->character->upright);
    skeleton_place(skeleton, placement);
    matcher->now.placement = skeleton_placement(skeleton);
    if (skeleton_pose(skeleton)->bone_count == matcher->shown.bone_count &&
        skeleton_pose(skeleton)->morph_count == matcher->shown.morph_count) {
        memcpy(matcher->shown.morphs, skeleton_pose(skeleton)->morphs,
               (size_t)matcher->shown.morph_count * sizeof(float));
        skeleton_assign_pose(skeleton, &matcher->shown);
        return;
    }
    for (int bone = 0; bone < matcher->shown.bone_count; bone++) /* its rig has grown since */
        skeleton_set_local(skeleton, bone, pose_local(&matcher->shown, bone));
}

bool matcher_has_arrived(const Matcher *matcher)
{
    return matcher->now.has_arrived;
}

const char *matcher_clip_name(const Matcher *matcher)
{
    return motion_database_clip(matcher->database, matcher->now.head.frame)->name;
}

Trs matcher_travel(const Matcher *matcher, double seconds)
{
    const GroundPose travel =
        ground_pose_between(trajectory_pose(&matcher->trajectory, 0), trajectory_pose(&matcher->trajectory, seconds));
    const Quat upright = matcher->database->character->upright, back = quat_conjugate(upright);
    return (Trs){quat_rotate(back, travel.position),
                 quat_mul(back, quat_mul(heading_rotation(travel.heading), upright)),
                 {1, 1, 1}};
}

const Foot *matcher_foot(const Matcher *matcher, int side, Footprint *footprint)
{
    const Gait gait = gait_of(matcher);
    *footprint = stride_footprint(&matcher->now.feet[side], side, &gait);
    footprint->ankle = quat_rotate(quat_conjugate(matcher->database->character->upright), footprint->ankle);
    return &matcher->now.feet[side];
}
