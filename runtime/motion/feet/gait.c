/* Only a person's clip has contacts. Keyframed feet often slip too much for those to hold all of a stance, so they are
 * widened by the samples in which the sole is on the floor. */
#include "motion/feet/gait.h"

#include "anim/root_motion.h"
#include "core/memory.h"
#include "motion/clip_pose.h"

enum { SAMPLE_RATE = 30, FEWEST_SAMPLES = 60 }; /* a second, and a clip */
enum { CYCLES_AROUND = 2 };                     /* of a loop, before the first and after it */

typedef struct Analysis {
    ClipGait *gait;
    Vec3 scale;
    ClipPose pose;
    FootContacts contacts;
    bool *is_needed; /* by bone */
    LegMark *marks;  /* of one leg, by sample */
    bool *rests;     /* likewise */
} Analysis;

static void sample_leg(Analysis *analysis, const Leg *leg)
{
    const ClipPose *pose = &analysis->pose;
    const Bone *bones = pose->rig->bones;
    const Mat4 placement = mat4_compose((Trs){.rotation = QUAT_IDENTITY, .scale = analysis->scale});
    for (int bone = 0; bone < leg->toe; bone++)
        analysis->is_needed[bone] = false;
    for (int bone = leg->toe; bone != NO_BONE; bone = bones[bone].parent)
        analysis->is_needed[bone] = true;
    for (int sample = 0; sample <= analysis->gait->count; sample++) {
        for (int bone = 0; bone <= leg->toe; bone++) {
            if (!analysis->is_needed[bone])
                continue;
            Trs local = bones[bone].rest;
            local.rotation = quat_normalize(local.rotation);
            if (pose->tracks[bone])
                local = track_sample(pose->tracks[bone], sample * analysis->gait->step, local);
            const Mat4 own = mat4_compose(local);
            const int parent = bones[bone].parent;
            pose->matrices[bone] = mat4_mul(parent == NO_BONE ? &placement : &pose->matrices[parent], &own);
        }
        analysis->marks[sample] =
            leg_mark(leg, clip_pose_joint(pose, leg->hip), &pose->matrices[leg->foot], &pose->matrices[leg->toe], 0);
    }
}

/* Whether a sole is within `contact` of the floor, and keeps its place from sample `from` to the next. Under the floor,
 * or in a clip with no travel, it need only not gain on the body. */
static bool is_pressed(const Analysis *analysis, const Leg *leg, int sample, int from)
{
    const ClipGait *gait = analysis->gait;
    const LegMark *marks = analysis->marks;
    Trs motion;
    Error never; /* the times are within one pass */
    if (marks[sample].lift >= leg->contact || from < 0 || from == gait->count ||
        !clip_root_motion(gait->clip, from * gait->step, (from + 1) * gait->step, &motion, &never))
        return false;
    const Vec3 move = level_part(vec3_mul(motion.translation, analysis->scale));
    const double travel = vec3_length(move);
    const double gone =
        vec3_dot(vec3_sub(marks[from + 1].base, marks[from].base), vec3_normalize_or(move, (Vec3){0, 0, 1}));
    const bool may_lag = marks[sample].lift < -leg->contact / 2 || travel == 0;
    return (may_lag ? gone : fabs(gone + travel)) < RESTING_SPEED * leg->length * gait->step;
}

static void find_rests(Analysis *analysis, const Leg *leg)
{
    const ClipGait *gait = analysis->gait;
    for (int sample = 0; sample <= gait->count; sample++)
        analysis->rests[sample] =
            is_pressed(analysis, leg, sample, sample - 1) || is_pressed(analysis, leg, sample, sample);
    for (int i = 0; i < analysis->contacts.count; i++) {
        const FootContact *contact = &analysis->contacts.items[i];
        const double last = contact->bone == leg->foot ? lesser(contact->to / gait->step, gait->count) : -1;
        for (int sample = (int)ceil(greater(contact->from / gait->step, 0)); sample <= last; sample++)
            analysis->rests[sample] = true;
    }
}

static bool list_stances(const Analysis *analysis, GaitLeg *own, Error *error)
{
    const ClipGait *gait = analysis->gait;
    const int around = gait->loops ? CYCLES_AROUND * gait->count : 0, first = -around, last = gait->count + around;
    GaitStance *stance = NULL;
    for (int index = first; index <= last; index++) {
        const int sample = gait->loops ? (index - first) % gait->count : index;
        if (!analysis->rests[sample])
            continue;
        const double time = index * gait->step;
        const Spread spread = leg_spread(&analysis->marks[sample]);
        if (!stance || time - stance->to > greater(SHORTEST_SWING, gait->step)) {
            if (!RESERVE(own->stances, own->stance_capacity, own->stance_count + 1, error))
                return false;
            stance = &own->stances[own->stance_count++];
            *stance = (GaitStance){.from = index == first ? -INFINITY : time - gait->step / 2, .lead = spread};
        }
        stance->to = index == last ? INFINITY : time + gait->step / 2;
        stance->trail = spread;
    }
    return true;
}

static bool analyse(ClipGait *gait, const GaitDefinition *definition, Arena *arena, Error *error)
{
    const Rig *rig = definition->rig;
    Analysis analysis = {.gait = gait, .scale = definition->scale, .contacts = definition->contacts};
    if (!clip_pose_start(&analysis.pose, gait->clip, rig, arena, error) ||
        !(analysis.is_needed = ARENA_NEW(arena, bool, rig->bone_count, error)) ||
        !(analysis.marks = ARENA_NEW(arena, LegMark, gait->count + 1, error)) ||
        !(analysis.rests = ARENA_NEW(arena, bool, gait->count + 1, error)))
        return false;
    for (int i = 0; i < gait->leg_count; i++) {
        GaitLeg *own = &gait->legs[i];
        sample_leg(&analysis, &definition->legs[i]);
        find_rests(&analysis, &definition->legs[i]);
        if (!(own->bases = NEW(Vec3, gait->count + 1, error)) || !list_stances(&analysis, own, error))
            return false;
        for (int sample = 0; sample <= gait->count; sample++)
            own->bases[sample] = analysis.marks[sample].base;
    }
    return true;
}

ClipGait *gait_new(const GaitDefinition *definition, Arena *arena, Error *error)
{
    Clip *clip = definition->clip;
    const int leg_count = definition->leg_count;
    const double duration = clip_duration(clip), count = greater(ceil(duration * SAMPLE_RATE), FEWEST_SAMPLES);
    ClipGait *gait = memory_new(1, sizeof(ClipGait) + (size_t)leg_count * sizeof(GaitLeg), error);
    if (!gait)
        return NULL;
    *gait = (ClipGait){.clip = clip_retain(clip),
                       .revision = clip->set->revision,
                       .duration = duration,
                       .velocity = clip->velocity,
                       .loops = clip->loop,
                       .count = (int)count,
                       .step = greater(duration, 1e-6) / count,
                       .leg_count = leg_count};
    if (analyse(gait, definition, arena, error))
        return gait;
    gait_free(gait);
    return NULL;
}

void gait_free(ClipGait *gait)
{
    for (int i = 0; i < gait->leg_count; i++) {
        free(gait->legs[i].bases);
        free(gait->legs[i].stances);
    }
    clip_release(gait->clip);
    free(gait);
}

bool gait_is_stale(const ClipGait *gait)
{
    const Clip *clip = gait->clip;
    return gait->revision != clip->set->revision || gait->duration != clip_duration(clip) ||
           !same_vec3(gait->velocity, clip->velocity) || gait->loops != clip->loop;
}

Vec3 gait_base(const ClipGait *gait, int leg, double time)
{
    const double at =
        gait->loops ? wrapped(time / gait->step, gait->count) : scalar_clamp(time / gait->step, 0, gait->count);
    const int sample = at < gait->count ? (int)at : gait->count - 1;
    const Vec3 *bases = gait->legs[leg].bases;
    return vec3_lerp(bases[sample], bases[sample + 1], at - sample);
}
