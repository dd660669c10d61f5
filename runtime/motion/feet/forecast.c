#include "motion/feet/forecast.h"

#include "core/memory.h"
#include "motion/matching/database_state.h"

/* In lengths of the leg. */
#define USUAL_AHEAD 0.33
#define USUAL_BEHIND 0.55
#define USUAL_ACROSS 0.35
#define USUAL_UP 0.92
/* Seconds, for a leg of a metre. It goes as a pendulum's. */
#define USUAL_SWING 0.48
/* The rate of a clip that stands still. */
#define SLOWEST 1e-9

double yaw_of_turn(Quat turn)
{
    return turn.y == 0 ? 0 : 2 * scalar_atan2(turn.w < 0 ? -turn.y : turn.y, fabs(turn.w));
}

PastStride forecast_usual_stride(const Leg *leg)
{
    const double length = leg->length;
    const Spread spread = {USUAL_ACROSS * length, USUAL_UP * length};
    return (PastStride){USUAL_AHEAD * length, USUAL_BEHIND * length, USUAL_SWING * sqrt(length), NAN, spread, spread};
}

static double ahead_of_hip(const LegMark *mark, const FeetBody *body)
{
    return vec3_dot(vec3_sub(mark->base, mark->hip), body->way);
}

/* A bounce or a shuffle says nothing of the next stride. */
void forecast_note(FeetLimb *limb, const FeetBody *body, double time, bool has_landed)
{
    PastStride *past = &limb->foot.past;
    const double along = ahead_of_hip(&limb->mark, body), aloft = time - past->left_at;
    if (has_landed && along > 0 && aloft > SHORTEST_SWING) {
        past->ahead = along;
        past->swing = lesser(aloft, 2 * past->swing);
    } else if (!has_landed && along < 0) {
        past->behind = -along;
        past->trail = leg_spread(&limb->mark);
    }
    past->left_at = has_landed ? NAN : time;
}

/* The stance that a foot is in and its next one, as a clip that plays has them. */
static FootForecast from_clip(const PlayingGait *playing, int leg)
{
    const ClipGait *gait = playing->gait;
    const double rate = playing->rate != 0 ? playing->rate : SLOWEST;
    const double time = gait->loops ? wrapped(playing->time, gait->step * gait->count) : playing->time;
    FootForecast step = {.is_known = true, .lands = INFINITY};
    for (int i = 0; i < gait->legs[leg].stance_count; i++) {
        const GaitStance *stance = &gait->legs[leg].stances[i];
        const double from = ((rate < 0 ? stance->to : stance->from) - time) / rate;
        const double to = ((rate < 0 ? stance->from : stance->to) - time) / rate;
        const Spread lead = rate < 0 ? stance->trail : stance->lead, trail = rate < 0 ? stance->lead : stance->trail;
        if (from <= 0 && to >= 0) {
            step.in_stance = true;
            step.landed = from;
            step.leaves = to;
            step.lead = step.has_stay ? step.lead : lead;
            step.trail = trail;
        } else if (from > 0 && from < step.lands) {
            step.has_stay = true;
            step.lands = from;
            step.stays = to - from;
            step.lead = lead;
            step.trail = step.in_stance ? step.trail : trail;
        }
    }
    return step;
}

static FootForecast from_history(const FeetLimb *limb, const FeetBody *body, double time)
{
    const PastStride *past = &limb->foot.past;
    const double along = ahead_of_hip(&limb->mark, body), stride = past->ahead + past->behind;
    FootForecast step = {.in_stance = limb->foot.is_planted,
                         .leaves = INFINITY,
                         .lands = INFINITY,
                         .has_stay = true,
                         .stays = INFINITY,
                         .lead = past->lead,
                         .trail = past->trail,
                         .along = past->ahead - along};
    if (!(body->speed > RESTING_SPEED * limb->leg->length))
        return step;
    step.stays = stride / body->speed;
    if (step.in_stance) {
        step.leaves = greater(along + past->behind, 0) / body->speed;
        step.landed = step.leaves - step.stays;
        step.lands = step.leaves + past->swing;
    } else {
        const double share =
            isnan(past->left_at) ? (along + past->behind) / stride : (time - past->left_at) / past->swing;
        step.lands = share < 1 ? (1 - share) * past->swing : INFINITY;
    }
    return step;
}

/* A matcher locks its own soles, and knows the present stance or the next one. What follows a stance is left to the
 * last stride. */
static void take_from_matcher(FeetLimb *limb, const Matcher *matcher, int side)
{
    FootForecast *step = &limb->step;
    Footprint print;
    const Foot *foot = matcher_foot(matcher, side, &print);
    step->is_known = step->is_locked = true;
    step->in_stance = foot->is_planted;
    if (foot->is_planted) {
        step->landed = -foot->since;
        step->leaves = print.wait;
        step->lands = print.wait + limb->foot.past.swing;
        return;
    }
    step->lands = print.wait;
    step->stays = print.duration;
    step->has_ankle = true;
    step->ankle = print.ankle;
    if (print.duration == INFINITY) /* a last step comes down under the hip */
        step->lead = (Spread){0, limb->leg->reach};
}

void forecast_step(const Feet *feet, const FeetUpdate *update, FeetLimb *limb)
{
    if (feet->playing_count > 0) {
        limb->step = from_clip(&feet->playing[0], limb->index);
        return;
    }
    limb->step = from_history(limb, &feet->body, update->time);
    const Matcher *matcher = update->motion.matcher;
    for (int side = 0; matcher && side < HUMAN_SIDE_COUNT; side++)
        if (limb_last_bone(&matcher_database(matcher)->character->legs[side]) == limb->leg->foot)
            take_from_matcher(limb, matcher, side);
}

/* The move and the turn that the motion itself will give the skeleton. One too far off to tell is none. */
static Vec3 own_travel(const FeetBody *body, const FeetMotion *motion, double seconds, double *turn)
{
    Trs travel;
    Error too_far;
    *turn = 0;
    if (seconds > 0 && motion->matcher)
        travel = matcher_travel(motion->matcher, lesser(seconds, LIMIT_FRAME));
    else if (!(seconds > 0 && motion->mixer && mixer_travel(motion->mixer, seconds, &travel, &too_far)))
        return (Vec3){0, 0, 0};
    *turn = (body->scale.x * body->scale.z < 0 ? -1 : 1) * yaw_of_turn(travel.rotation);
    return level_part(quat_rotate(body->rotation, vec3_mul(travel.translation, body->scale)));
}

/* Those of clips that have been edited, or that nothing else holds, which can never play again. */
static void drop_unused_gaits(Feet *feet)
{
    for (int i = feet->gait_count - 1; i >= 0; i--)
        if (feet->gaits[i]->clip->references == 1 || gait_is_stale(feet->gaits[i])) {
            gait_free(feet->gaits[i]);
            feet->gaits[i] = feet->gaits[--feet->gait_count];
        }
}

static const ClipGait *gait_of(Feet *feet, const FeetUpdate *update, Clip *clip, Rig *rig, Arena *arena, Error *error)
{
    for (int i = 0; i < feet->gait_count; i++)
        if (feet->gaits[i]->clip == clip && !gait_is_stale(feet->gaits[i]))
            return feet->gaits[i];
    drop_unused_gaits(feet);
    if (!RESERVE(feet->gaits, feet->gait_capacity, feet->gait_count + 1, error))
        return NULL;
    const FootContacts contacts = update->find_contacts(update->ground.context, clip, rig);
    ClipGait *gait =
        gait_new(&(GaitDefinition){clip, contacts, rig, feet->body.scale, feet->legs, feet->count}, arena, error);
    if (gait)
        feet->gaits[feet->gait_count++] = gait;
    return gait;
}

static bool note_playing(Feet *feet, const FeetUpdate *update, const PlayingClip *played, Rig *rig, Arena *arena,
                         Error *error)
{
    const ClipGait *gait = gait_of(feet, update, played->clip, rig, arena, error);
    if (!gait || !RESERVE(feet->playing, feet->playing_capacity, feet->playing_count + 1, error))
        return false;
    const int place = feet->playing_count > 0 && feet->playing[0].weight >= played->weight;
    for (int i = feet->playing_count++; i > place; i--)
        feet->playing[i] = feet->playing[i - 1];
    feet->playing[place] = (PlayingGait){gait, played->time, played->rate, played->weight};
    return true;
}

/* The clips of a body that is not upright say nothing of the ground. */
static bool list_playing(Feet *feet, const FeetUpdate *update, Rig *rig, Arena *arena, Error *error)
{
    const FeetMotion *motion = &update->motion;
    feet->playing_count = 0;
    if (!(quat_rotate(feet->body.rotation, UPWARD).y > sqrt(0.5)))
        return true;
    const PlayingClip alone = {motion->clip, update->time, 1, 1};
    int count = motion->clip != NULL;
    const PlayingClip *playing = motion->mixer ? mixer_playing(motion->mixer, &count, arena, error) : &alone;
    bool ok = playing;
    for (int i = 0; ok && i < count; i++)
        if (clip_duration(playing[i].clip) > LONGEST_GAIT)
            return true;
    for (int i = 0; ok && i < count; i++)
        ok = note_playing(feet, update, &playing[i], rig, arena, error);
    return ok;
}

bool forecast_begin(Feet *feet, const FeetUpdate *update, Rig *rig, Arena *arena, Error *error)
{
    FeetBody *body = &feet->body;
    if (body->seconds > 0) {
        double turn;
        const Vec3 move = own_travel(body, &update->motion, body->seconds, &turn);
        body->drift = vec3_sub(body->velocity, per_second(move, body->seconds));
        body->veer = (body->yaw - turn) / body->seconds;
    }
    return list_playing(feet, update, rig, arena, error);
}

static Vec3 turned(Vec3 vector, double yaw)
{
    return yaw == 0 ? vector : quat_rotate(quat_axis_angle(UPWARD, yaw), vector);
}

Vec3 forecast_landing(const Feet *feet, const FeetUpdate *update, const FeetLimb *limb, double *turn)
{
    const FeetBody *body = &feet->body;
    const double seconds = limb->step.lands, veer = body->veer * seconds;
    const Vec3 move = own_travel(body, &update->motion, seconds, turn);
    if (limb->step.has_ankle)
        return vec3_add(body->root, level_part(quat_rotate(body->rotation, vec3_mul(limb->step.ankle, body->scale))));
    Vec3 offset = vec3_sub(limb->mark.base, body->root);
    if (feet->playing_count == 0)
        offset = vec3_add_scaled(offset, body->way, limb->step.along);
    for (int i = 0; i < feet->playing_count; i++) {
        const PlayingGait *playing = &feet->playing[i];
        const Vec3 swing = vec3_sub(gait_base(playing->gait, limb->index, playing->time + playing->rate * seconds),
                                    gait_base(playing->gait, limb->index, playing->time));
        offset = vec3_add_scaled(offset, quat_rotate(body->rotation, swing), playing->weight);
    }
    *turn += veer;
    const Vec3 travel = turned(vec3_add_scaled(move, body->drift, seconds), veer / 2);
    return vec3_add(vec3_add(body->root, travel), turned(offset, *turn));
}
