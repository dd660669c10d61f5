#include "motion/player/lead.h"

#include "core/memory.h"

#define NEGLIGIBLE 1e-6

static Vec3 per_instant(Vec3 change)
{
    return (Vec3){change.x / LEAD_INSTANT, change.y / LEAD_INSTANT, change.z / LEAD_INSTANT};
}

static LeadChannel linear_lead(Vec3 before, Vec3 old, Vec3 fresh, Vec3 after)
{
    return (LeadChannel){vec3_sub(old, fresh), per_instant(vec3_sub(vec3_sub(old, before), vec3_sub(after, fresh)))};
}

/* The rotation vector on the side of `near`, so that close rotations give close vectors. */
static Vec3 rotation_vector(Quat q, Quat near)
{
    q = quat_dot(q, near) < 0 ? quat_scale(q, -1) : q;
    const Vec3 axis = {q.x, q.y, q.z};
    const double sine = vec3_length(axis);
    return vec3_scale(axis, sine > 0 ? 2 * scalar_atan2(sine, q.w) / sine : 0);
}

static LeadChannel turning_lead(Quat before, Quat old, Quat fresh, Quat after)
{
    Quat turn = quat_mul(old, quat_conjugate(fresh));
    turn = turn.w < 0 ? quat_scale(turn, -1) : turn;
    const Vec3 change = vec3_sub(rotation_vector(quat_mul(old, quat_conjugate(after)), turn),
                                 rotation_vector(quat_mul(before, quat_conjugate(fresh)), turn));
    return (LeadChannel){rotation_vector(turn, turn), per_instant(change)};
}

static bool matters(LeadChannel channel)
{
    return vec3_length(channel.value) + vec3_length(channel.rate) * LEAD_INSTANT > NEGLIGIBLE;
}

static LeadChannel unless_negligible(LeadChannel channel)
{
    return matters(channel) ? channel : (LeadChannel){0};
}

static Vec3 morph_of(const Pose *pose, int morph)
{
    return (Vec3){pose->morphs[morph], 0, 0};
}

bool lead_measure(Lead *lead, const LeadPoses *poses, Error *error)
{
    lead->bone_count = poses->old.bone_count;
    lead->morph_count = poses->old.morph_count;
    LeadChannel *channel = lead->channels = NEW(LeadChannel, lead_channel_count(lead), error);
    if (!channel)
        return false;
    for (int bone = 0; bone < lead->bone_count; bone++, channel += LEAD_BONE_CHANNELS) {
        const Trs a = pose_local(&poses->before, bone), b = pose_local(&poses->old, bone);
        const Trs c = pose_local(&poses->fresh, bone), d = pose_local(&poses->after, bone);
        channel[LEAD_POSITION] =
            unless_negligible(linear_lead(a.translation, b.translation, c.translation, d.translation));
        channel[LEAD_ROTATION] = unless_negligible(turning_lead(a.rotation, b.rotation, c.rotation, d.rotation));
        channel[LEAD_SCALE] = unless_negligible(linear_lead(a.scale, b.scale, c.scale, d.scale));
    }
    for (int morph = 0; morph < lead->morph_count; morph++)
        channel[morph] = linear_lead(morph_of(&poses->before, morph), morph_of(&poses->old, morph),
                                     morph_of(&poses->fresh, morph), morph_of(&poses->after, morph));
    return true;
}

/* The shares of a channel that are left. */
typedef struct Decay {
    double of_value, of_rate;
} Decay;

static Vec3 led(Vec3 value, LeadChannel channel, Decay decay)
{
    return vec3_add_scaled(vec3_add_scaled(value, channel.value, decay.of_value), channel.rate, decay.of_rate);
}

static void lead_bone(Skeleton *skeleton, int bone, const LeadChannel *channels, Decay decay)
{
    const bool moves = matters(channels[LEAD_POSITION]), scales = matters(channels[LEAD_SCALE]);
    if (!moves && !scales && !matters(channels[LEAD_ROTATION]))
        return;
    Trs local = skeleton_local(skeleton, bone);
    const Vec3 turn = led((Vec3){0, 0, 0}, channels[LEAD_ROTATION], decay);
    if (moves)
        local.translation = led(local.translation, channels[LEAD_POSITION], decay);
    if (vec3_length(turn) > NEGLIGIBLE)
        local.rotation = quat_normalize(quat_mul(quat_exp(turn), local.rotation));
    if (scales)
        local.scale = led(local.scale, channels[LEAD_SCALE], decay);
    skeleton_set_local(skeleton, bone, local);
}

/* The quintic ends with no value, rate or acceleration. */
void lead_apply(const Lead *lead, double age, Skeleton *skeleton)
{
    const double t = fmin(age / lead->fade, 1);
    const Decay decay = {1 - t * t * t * (10 - t * (15 - 6 * t)), lead->fade * t * scalar_pow(1 - t, 3) * (1 + 3 * t)};
    const Pose *pose = skeleton_pose(skeleton);
    for (int bone = 0; bone < int_min(lead->bone_count, pose->bone_count); bone++)
        lead_bone(skeleton, bone, &lead->channels[(ptrdiff_t)bone * LEAD_BONE_CHANNELS], decay);
    const LeadChannel *morphs = &lead->channels[(ptrdiff_t)lead->bone_count * LEAD_BONE_CHANNELS];
    for (int morph = 0; morph < int_min(lead->morph_count, pose->morph_count); morph++)
        skeleton_set_morph(skeleton, morph, led(morph_of(pose, morph), morphs[morph], decay).x);
}

void lead_free(Lead *lead)
{
    free(lead->channels);
    *lead = (Lead){0};
}
