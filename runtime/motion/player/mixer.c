#include "motion/player/mixer.h"

#include "anim/root_motion.h"
#include "core/limit.h"
#include "core/memory.h"
#include "motion/player/winding.h"

#include <string.h>

static void drop_first_layers(Mixer *mixer, int count)
{
    if (count == 0)
        return;
    for (int i = 0; i < count; i++) {
        free(mixer->layers[i].cursor.weights);
        free(mixer->layers[i].turns);
    }
    mixer->layer_count -= count;
    memmove(mixer->layers, mixer->layers + count, (size_t)mixer->layer_count * sizeof(MixerLayer));
}

static void free_layers(Mixer *mixer)
{
    drop_first_layers(mixer, mixer->layer_count);
    free(mixer->layers);
    lead_free(&mixer->lead);
}

void mixer_free(Mixer *mixer)
{
    free_layers(mixer);
    for (int i = 0; i < mixer->state_count; i++)
        blend_space_free(&mixer->states[i]);
    free(mixer->states);
    free(mixer->parameters);
}

BlendSpace *mixer_add_state(Mixer *mixer, int clip_count, int axis_count, Error *error)
{
    if (!RESERVE(mixer->states, mixer->state_capacity, mixer->state_count + 1, error))
        return NULL;
    BlendSpace *space = &mixer->states[mixer->state_count++];
    return blend_space_init(space, clip_count, axis_count, error) ? space : NULL;
}

bool mixer_set_parameter(Mixer *mixer, int index, double value, Error *error)
{
    if (!RESERVE(mixer->parameters, mixer->parameter_capacity, index + 1, error))
        return false;
    mixer->parameters[index] = value;
    return true;
}

static const BlendSpace *space_of(const Mixer *mixer, const MixerLayer *layer)
{
    return &mixer->states[layer->state];
}

static double speed_of(const Mixer *mixer, const MixerLayer *layer)
{
    return mixer->speed * space_of(mixer, layer)->speed;
}

static MixerLayer *current(const Mixer *mixer)
{
    return &mixer->layers[mixer->layer_count - 1];
}

void mixer_weigh(Mixer *mixer)
{
    for (MixerLayer *layer = mixer->layers; layer <= current(mixer); layer++)
        blend_space_weigh(space_of(mixer, layer), mixer->parameters, &layer->cursor);
}

int mixer_state(const Mixer *mixer)
{
    return current(mixer)->state;
}

double mixer_phase(const Mixer *mixer)
{
    return blend_space_phase(space_of(mixer, current(mixer)), &current(mixer)->cursor);
}

double mixer_time_left(const Mixer *mixer)
{
    const MixerLayer *layer = current(mixer);
    return blend_space_time_left(space_of(mixer, layer), &layer->cursor, speed_of(mixer, layer));
}

bool mixer_is_finished(const Mixer *mixer)
{
    const MixerLayer *layer = current(mixer);
    const BlendSpace *space = space_of(mixer, layer);
    return space->holds && blend_space_time_left(space, &layer->cursor, speed_of(mixer, layer) < 0 ? -1 : 1) == 0;
}

static double faded_in(const MixerLayer *layer, double ahead)
{
    const double t = layer->fade > 0 ? scalar_clamp((layer->age + ahead) / layer->fade, 0, 1) : 1;
    return t * t * (3 - 2 * t);
}

static double area_under_fade(double age, double fade)
{
    const double t = fmax(age / fade, 0);
    return t < 1 ? fade * t * t * t * (1 - t / 2) : age - fade / 2;
}

/* The mean over the next `seconds`. Taking the exact mean keeps the distance covered the same at any frame rate. */
static double mean_faded_in(double age, double fade, double seconds)
{
    if (age >= fade)
        return 1;
    return scalar_clamp((area_under_fade(age + seconds, fade) - area_under_fade(age, fade)) / seconds, 0, 1);
}

static bool quat_equal(Quat a, Quat b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

static void blend_motion(Trs *motion, Trs other, double share)
{
    motion->translation = vec3_lerp(motion->translation, other.translation, share);
    if (!quat_equal(motion->rotation, other.rotation))
        motion->rotation = quat_slerp(quat_normalize(motion->rotation), quat_normalize(other.rotation), share);
}

static void lead_motion(const Lead *lead, double seconds, double aging, Trs *motion)
{
    const double lasting = seconds * (1 - mean_faded_in(lead->age, lead->fade, aging)), spin = vec3_length(lead->spin);
    motion->translation = vec3_add_scaled(motion->translation, lead->velocity, lasting);
    if (spin > 0)
        motion->rotation =
            quat_mul(quat_normalize(motion->rotation), quat_normalize(quat_axis_angle(lead->spin, spin * lasting)));
}

/* The root motion of the next `seconds`. Meanwhile the fades advance by `aging`. */
static bool travel(const Mixer *mixer, double seconds, double aging, Trs *motion, Error *error)
{
    *motion = TRS_IDENTITY;
    double total = 0, left = 1;
    for (int index = mixer->layer_count - 1; index >= 0; index--) {
        const MixerLayer *layer = &mixer->layers[index];
        const BlendSpace *space = space_of(mixer, layer);
        const double share = index > 0 ? left * mean_faded_in(layer->age, layer->fade, aging) : left;
        const PlayTime to = blend_space_after(space, &layer->cursor, seconds * speed_of(mixer, layer), false);
        for (int i = 0; i < space->clip_count; i++) {
            const BlendClip *entry = &space->clips[i];
            const double weight = share * layer->cursor.weights[i];
            if (!(weight > 0))
                continue;
            Trs own;
            if (!clip_root_motion(entry->clip, blend_clip_time(entry, layer->cursor.at), blend_clip_time(entry, to),
                                  &own, error))
                return false;
            total += weight;
            if (total == weight)
                *motion = own;
            else
                blend_motion(motion, own, weight / total);
        }
        left -= share;
    }
    if (mixer->lead.channels)
        lead_motion(&mixer->lead, seconds, aging, motion);
    return true;
}

bool mixer_travel(const Mixer *mixer, double seconds, Trs *motion, Error *error)
{
    *motion = TRS_IDENTITY;
    return !mixer->root_motion || seconds == 0 || travel(mixer, seconds, fabs(seconds), motion, error);
}

static void drop_finished_fades(Mixer *mixer)
{
    int first = mixer->layer_count - 1;
    while (first > 0 && mixer->layers[first].age < mixer->layers[first].fade)
        first--;
    drop_first_layers(mixer, first);
    if (mixer->lead.channels && mixer->lead.age >= mixer->lead.fade)
        lead_free(&mixer->lead);
}

bool mixer_advance(Mixer *mixer, const EventListener *listener, bool to_end, Error *error)
{
    const double seconds = listener->seconds;
    if (seconds == 0)
        return true;
    for (MixerLayer *layer = mixer->layers; layer <= current(mixer); layer++) {
        const BlendSpace *space = space_of(mixer, layer);
        const double speed = speed_of(mixer, layer);
        const bool is_current = layer == current(mixer);
        const PlayTime to = blend_space_after(space, &layer->cursor, seconds * speed, to_end && is_current);
        if (is_current && !blend_space_report(space, &layer->cursor, to, speed, listener, error))
            return false;
        if (!(fabs(to.time) <= LIMIT_MAGNITUDE && fabs(to.phase) <= LIMIT_MAGNITUDE))
            return error_set(error, "a state cannot play past %g seconds or cycles; lower its speed", LIMIT_MAGNITUDE);
        layer->cursor.at = to;
        layer->age += fabs(seconds);
    }
    if (mixer->lead.channels)
        mixer->lead.age += fabs(seconds);
    drop_finished_fades(mixer);
    return true;
}

static size_t count_clips(const Mixer *mixer)
{
    size_t count = 0;
    for (const MixerLayer *layer = mixer->layers; layer <= current(mixer); layer++)
        count += (size_t)space_of(mixer, layer)->clip_count;
    return count;
}

/* One of the clips that have weight. */
typedef struct Weighted {
    MixerLayer *layer;
    int index; /* in its state */
    ClipSample sample;
} Weighted;

/* From the current state back, as they are now or would be a moment later or earlier. */
static Weighted *list_weighted(const Mixer *mixer, double ahead, int *count, Arena *arena, Error *error)
{
    Weighted *list = arena_take(arena, count_clips(mixer), sizeof(Weighted), error);
    double left = 1;
    *count = 0;
    for (int index = mixer->layer_count - 1; list && index >= 0; index--) {
        MixerLayer *layer = &mixer->layers[index];
        const BlendSpace *space = space_of(mixer, layer);
        const double share = index > 0 ? left * faded_in(layer, ahead) : left;
        const PlayTime at = blend_space_after(space, &layer->cursor, ahead * speed_of(mixer, layer), false);
        for (int i = 0; i < space->clip_count; i++) {
            const BlendClip *entry = &space->clips[i];
            const double weight = share * layer->cursor.weights[i];
            if (weight > 0)
                list[(*count)++] = (Weighted){layer, i, {entry->clip, blend_clip_time(entry, at), weight}};
        }
        left -= share;
    }
    return list;
}

PlayingClip *mixer_playing(const Mixer *mixer, int *count, Arena *arena, Error *error)
{
    const Weighted *list = list_weighted(mixer, 0, count, arena, error);
    PlayingClip *playing = list ? arena_take(arena, (size_t)*count, sizeof(PlayingClip), error) : NULL;
    for (int i = 0; playing && i < *count; i++) {
        const MixerLayer *layer = list[i].layer;
        const BlendClip *entry = &space_of(mixer, layer)->clips[list[i].index];
        const double rate = speed_of(mixer, layer) * (entry->sync ? layer->cursor.pace * entry->duration : 1);
        playing[i] = (PlayingClip){entry->clip, list[i].sample.time, rate, list[i].sample.weight};
    }
    return playing;
}

static Winding *find_windings(const Mixer *mixer, const Weighted *list, int count, int bone_count, Arena *arena,
                              Error *error)
{
    Winding *windings = ARENA_NEW(arena, Winding, count, error);
    for (int i = 0; windings && i < count; i++) {
        MixerLayer *layer = list[i].layer;
        const int clip_count = space_of(mixer, layer)->clip_count;
        if (layer == current(mixer) || bone_count == 0)
            continue;
        if (!limit_check((int64_t)bone_count * clip_count, LIMIT_WEIGHTS, "bones of clips that fade out", error) ||
            !RESERVE(layer->turns, layer->turn_count, bone_count * clip_count, error))
            return NULL;
        windings[i] = (Winding){layer->turns + list[i].index, (size_t)clip_count};
    }
    return windings;
}

static bool pose_ahead(Mixer *mixer, double ahead, Skeleton *skeleton, Arena *arena, Error *error)
{
    int count;
    const Weighted *list = list_weighted(mixer, ahead, &count, arena, error);
    ClipSample *samples = list ? arena_take(arena, (size_t)count, sizeof(ClipSample), error) : NULL;
    if (!samples)
        return false;
    for (int i = 0; i < count; i++)
        samples[i] = list[i].sample;
    if (mixer->layer_count > 1 && count > 1) {
        const Winding *windings = find_windings(mixer, list, count, skeleton_pose(skeleton)->bone_count, arena, error);
        if (!windings || !winding_mix(skeleton, samples, windings, count, arena, error))
            return false;
    } else if (!skeleton_mix(skeleton, samples, count, error)) {
        return false;
    }
    if (mixer->lead.channels)
        lead_apply(&mixer->lead, mixer->lead.age + ahead, skeleton);
    return true;
}

bool mixer_pose(Mixer *mixer, Skeleton *skeleton, Arena *arena, Error *error)
{
    return pose_ahead(mixer, 0, skeleton, arena, error);
}

static bool capture(Mixer *mixer, double ahead, Skeleton *skeleton, Pose *pose, Arena *arena, Error *error)
{
    if (!pose_ahead(mixer, ahead, skeleton, arena, error) || !pose_init(pose, skeleton_rig(skeleton), error))
        return false;
    pose_copy(pose, skeleton_pose(skeleton));
    return true;
}

/* Adds a current layer. With `alone`, it takes the place of the others, and of any lead. */
static bool push_layer(Mixer *mixer, int state, double phase, double fade, bool alone, Error *error)
{
    MixerLayer layer = {.state = state, .fade = fade};
    if (!RESERVE(mixer->layers, mixer->layer_capacity, mixer->layer_count + 1, error) ||
        !(layer.cursor.weights = NEW(double, mixer->states[state].clip_count, error)))
        return false;
    blend_space_start(&mixer->states[state], mixer->parameters, phase, &layer.cursor);
    if (alone) {
        drop_first_layers(mixer, mixer->layer_count);
        lead_free(&mixer->lead);
    }
    mixer->layers[mixer->layer_count++] = layer;
    return true;
}

/* From a move an instant back, and another's an instant on: how much faster the first is. */
static Vec3 lead_rate(Vec3 back, Vec3 on)
{
    const Vec3 gain = vec3_sub((Vec3){0, 0, 0}, vec3_add(back, on));
    return (Vec3){gain.x / LEAD_INSTANT, gain.y / LEAD_INSTANT, gain.z / LEAD_INSTANT};
}

static bool switch_inertially(Mixer *mixer, int state, double phase, double fade, Skeleton *skeleton, Arena *arena,
                              Error *error)
{
    LeadPoses poses = {0};
    Trs back, on;
    Lead lead = {.fade = fade};
    const bool ok = capture(mixer, -LEAD_INSTANT, skeleton, &poses.before, arena, error) &&
                    capture(mixer, 0, skeleton, &poses.old, arena, error) &&
                    travel(mixer, -LEAD_INSTANT, -LEAD_INSTANT, &back, error) &&
                    push_layer(mixer, state, phase, fade, true, error) &&
                    capture(mixer, 0, skeleton, &poses.fresh, arena, error) &&
                    capture(mixer, LEAD_INSTANT, skeleton, &poses.after, arena, error) &&
                    travel(mixer, LEAD_INSTANT, LEAD_INSTANT, &on, error) && lead_measure(&lead, &poses, error);
    if (ok) {
        lead.velocity = lead_rate(back.translation, on.translation);
        lead.spin = lead_rate(quat_log(back.rotation), quat_log(on.rotation));
        mixer->lead = lead;
    }
    pose_free(&poses.before);
    pose_free(&poses.old);
    pose_free(&poses.fresh);
    pose_free(&poses.after);
    return ok;
}

bool mixer_switch(Mixer *mixer, const MixerSwitch *change, Skeleton *skeleton, Arena *arena, Error *error)
{
    const bool is_first = mixer->layer_count == 0, cuts = is_first || change->fade == 0;
    double phase = change->sync && !is_first ? mixer_phase(mixer) : change->phase;
    if (isnan(phase))
        phase = mixer->speed * mixer->states[change->state].speed < 0 ? 1 : 0;
    if (change->inertial && !cuts)
        return switch_inertially(mixer, change->state, phase, change->fade, skeleton, arena, error);
    return push_layer(mixer, change->state, phase, change->fade, cuts, error);
}

/* The copy may be freed after a failure. */
static bool copy_layer(MixerLayer *copy, const MixerLayer *layer, int clip_count, Error *error)
{
    *copy = *layer;
    copy->cursor.weights = memory_copy(layer->cursor.weights, (size_t)clip_count, sizeof(double), error);
    copy->turns = memory_copy(layer->turns, (size_t)layer->turn_count, sizeof(Vec3), error);
    return copy->cursor.weights && copy->turns;
}

bool mixer_restore(Mixer *mixer, const MixerLayer *layers, int count, const Lead *lead, Error *error)
{
    Mixer restored = *mixer;
    restored.layers = NEW(MixerLayer, count, error);
    restored.layer_count = 0;
    restored.layer_capacity = count;
    restored.lead = *lead;
    if (lead->channels)
        restored.lead.channels =
            memory_copy(lead->channels, (size_t)lead_channel_count(lead), sizeof(LeadChannel), error);
    bool ok = restored.layers && (restored.lead.channels || !lead->channels);
    for (int i = 0; ok && i < count; i++)
        ok = copy_layer(&restored.layers[restored.layer_count++], &layers[i], space_of(mixer, &layers[i])->clip_count,
                        error);
    free_layers(ok ? mixer : &restored);
    if (ok)
        *mixer = restored;
    return ok;
}
