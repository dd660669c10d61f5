/* A clip that is a cycle is played until its cloth has settled into the motion, and then once more. The last pass
 * fades into the one before it, which ends just as the last begins; so the loop closes in position and in velocity. */
#include "objects/garment_playback.h"

#include "anim/root_motion.h"
#include "core/memory.h"
#include "objects/collider_kind.h"
#include "objects/garment_kind.h"
#include "objects/skeleton_kind.h"

static const double settling_seconds = 1; /* the least that a cycle is played before the pass that is kept */
static const double widest_seam = 1.5; /* of the largest move between frames: a clip that jumps further is no cycle */
static const double closed_seam = 0.1; /* likewise: under this, its last frame is its first again */
static const double still_distance = 1e-3; /* m: a joint that moves less has not moved */
enum { MOST_SETTLING_PASSES = 30 };

static bool save_stage(Stage *from, Buffer *out, Error *error)
{
    Archive archive = archive_saving(out);
    stage_archive(from, &archive);
    return archive_finish(&archive, error);
}

static bool restore_stage(GarmentPlayback *playback, Error *error)
{
    Archive archive = archive_restoring((Bytes){playback->saved.data, playback->saved.size});
    stage_archive(&playback->stage, &archive);
    return archive_finish(&archive, error);
}

bool garment_playback_takes(const Object *object, const Object *wearer)
{
    return object && object->kind == &garment_kind && !object->read_only && garment_object_wearer(object) == wearer;
}

static void keep_only_wearer(GarmentPlayback *playback)
{
    Stage *stage = &playback->stage;
    Object *wearer = stage_object(stage, playback->wearer);
    skeleton_object_detach(wearer);
    for (int slot = 0; slot < stage->slot_count; slot++) {
        Object *object = stage->slots[slot].object;
        if (garment_playback_takes(object, wearer)) {
            garment_object_restart(object);
            playback->point_count += soft_body_of(object)->shape.point_count;
        } else if (object && object != wearer && object->kind != &collider_kind) {
            stage_destroy(stage, object);
        }
    }
    for (int slot = 0; slot < stage->slot_count; slot++) {
        Object *object = stage->slots[slot].object;
        if (object && object->kind == &collider_kind && !object_follows(object, wearer))
            stage_destroy(stage, object);
    }
    SkeletonObject *own = as_skeleton_object(wearer);
    while (own->clip_count > 0)
        clip_release(own->clips[--own->clip_count]);
    clip_release(own->play);
    own->play = NULL;
    wearer->baked = true; /* so that its garments name it */
}

/* What is wrong with a garment tends to be so in every clip. */
static void pass_on(void *context, LogLevel level, const char *line)
{
    GarmentPlayback *playback = context;
    const bool is_repeat = level == LOG_WARNING && playback->warning_count++ > 0;
    host_log(playback->host, is_repeat ? LOG_DETAIL : level, "clip \"%s\": %s",
             playback->clip ? playback->clip->name : "", line);
}

bool garment_playback_open(GarmentPlayback *playback, Object *wearer, Error *error)
{
    Stage *stage = wearer->stage;
    *playback = (GarmentPlayback){.wearer = wearer->handle, .host = stage->host};
    playback->stage_host =
        (Host){.cpu = stage->host->cpu, .interrupt = stage->host->interrupt, .log = pass_on, .context = playback};
    stage_init(&playback->stage, stage->kinds, &playback->stage_host, stage->inputs);
    if (!save_stage(stage, &playback->saved, error) || !restore_stage(playback, error))
        return false;
    keep_only_wearer(playback);
    buffer_free(&playback->saved);
    playback->saved = (Buffer){0};
    return save_stage(&playback->stage, &playback->saved, error);
}

void garment_playback_free(GarmentPlayback *playback)
{
    if (playback->warning_count > 1)
        host_log(playback->host, LOG_WARNING, "simulating the clips gave %d warnings in all; -v shows them",
                 playback->warning_count);
    stage_free(&playback->stage);
    buffer_free(&playback->saved);
    free(playback->points);
}

/* One clip on its way through the private stage. */
typedef struct Performance {
    GarmentPlayback *playback;
    Object *wearer;
    Skeleton *pose;
    Clip *clip;
    int last_key;
    double duration;
    Float3 *scratch; /* for the garments' points, or for the joints of three poses */
    Error *error;
} Performance;

static double key_time(const Performance *run, int key)
{
    return key == run->last_key ? run->duration : run->duration * key / run->last_key;
}

static double largest_move(const Float3 *from, const Float3 *to, int count)
{
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, vec3_distance(vec3_from_float3(from[i]), vec3_from_float3(to[i])));
    return largest;
}

/* The level move that carries one pose onto another, if each joint either makes it or stays, as a mesh's node does. */
static bool find_travel(const Float3 *from, const Float3 *to, int count, double tolerance, Vec3 *travel)
{
    *travel = (Vec3){0, 0, 0};
    for (int i = 0; i < count; i++) {
        const Vec3 level = {to[i].x - from[i].x, 0, to[i].z - from[i].z};
        if (vec3_length(level) > vec3_length(*travel))
            *travel = level;
    }
    for (int i = 0; i < count; i++) {
        const Vec3 move = vec3_sub(vec3_from_float3(to[i]), vec3_from_float3(from[i]));
        if (fmin(vec3_length(move), vec3_distance(move, *travel)) > tolerance)
            return false;
    }
    return true;
}

typedef struct Seam {
    double jump; /* of the joints from the last frame to the first, as a share of their largest move between others */
    Vec3 travel; /* of a cycle whose travel is keyed on its bones, along the wearer's axes; it is not in `jump` */
} Seam;

/* Models do not say which clips are cycles, so all of theirs loop, even a fall. */
static bool measure_seam(const Performance *run, Seam *seam)
{
    const int count = skeleton_rig(run->pose)->bone_count;
    Float3 *first = run->scratch, *before = first;
    double step = still_distance;
    for (int key = 0; key <= run->last_key; key++) {
        Float3 *joints = key == 0 ? first : first + (size_t)(1 + key % 2) * (size_t)count;
        if (!skeleton_apply(run->pose, run->clip, key_time(run, key), run->error))
            return false;
        skeleton_joints(run->pose, joints);
        step = fmax(step, largest_move(before, joints, count));
        before = joints;
    }
    seam->jump = largest_move(before, first, count) / step;
    Vec3 travel;
    if (seam->jump > widest_seam && find_travel(first, before, count, closed_seam * step, &travel))
        *seam = (Seam){.travel = quat_rotate(quat_conjugate(skeleton_placement(run->pose).rotation), travel)};
    return true;
}

/* A step to the pose of `key`, with the clip's travel over the frame that ends at key `stride`; or, for a stride of 0,
 * a jump there. The wearer travels even where the export stays in place, so that its cloth trails. */
static bool step_to(const Performance *run, int key, int stride)
{
    Stage *stage = &run->playback->stage;
    const double seconds = stride > 0 ? run->duration / run->last_key : 0;
    Trs travel = TRS_IDENTITY;
    stage->frame = key;
    if (!host_continue(stage->host, run->error) || !stage_play(stage, stage->time + seconds, run->error) ||
        (run->clip && !skeleton_apply(run->pose, run->clip, key_time(run, key), run->error)) ||
        (stride > 0 &&
         !clip_root_motion(run->clip, key_time(run, stride - 1), key_time(run, stride), &travel, run->error)))
        return false;
    skeleton_place(run->pose, placement_after(skeleton_placement(run->pose), travel));
    return stage_advance(stage, seconds, run->error);
}

/* Blends the garments' points as they are now into a key's. */
static void record(const Performance *run, int key, double weight)
{
    const GarmentPlayback *playback = run->playback;
    const Trs place = skeleton_placement(run->pose);
    Float3 *kept = playback->points + (size_t)key * (size_t)playback->point_count;
    for (int slot = 0; slot < playback->stage.slot_count; slot++) {
        Object *garment = playback->stage.slots[slot].object;
        if (!garment_playback_takes(garment, run->wearer))
            continue;
        soft_body_object_points(garment, run->scratch);
        for (int i = 0; i < soft_body_of(garment)->shape.point_count; i++, kept++) {
            const Vec3 offset = vec3_sub(vec3_from_float3(run->scratch[i]), place.translation);
            const Vec3 local = quat_rotate(quat_conjugate(place.rotation), offset);
            *kept = float3_from_vec3(vec3_lerp(vec3_from_float3(*kept), local, weight));
        }
    }
}

/* From the first key, where the wearer already is. */
static bool play_pass(const Performance *run, bool fades_out)
{
    for (int key = 0; key <= run->last_key; key++) {
        if (key > 0 && !step_to(run, key, key))
            return false;
        const double share = fades_out ? (double)key / run->last_key : 0;
        record(run, key, 1 - share * share * (3 - 2 * share));
    }
    return true;
}

static bool perform(const Performance *run)
{
    Seam seam = {.jump = INFINITY};
    if ((run->clip && run->last_key > 0 && run->clip->loop && !measure_seam(run, &seam)) || !step_to(run, 0, 0))
        return false;
    const bool is_cycle = seam.jump <= widest_seam;
    const int passes = is_cycle ? 1 + (int)fmin(ceil(settling_seconds / run->duration), MOST_SETTLING_PASSES) : 0;
    for (int pass = 0; pass < passes; pass++) {
        if (!play_pass(run, false) || (seam.jump > closed_seam && !step_to(run, 0, 1)))
            return false;
        Trs place = skeleton_placement(run->pose);
        place.translation = vec3_add(place.translation, quat_rotate(place.rotation, seam.travel));
        skeleton_place(run->pose, place);
    }
    return play_pass(run, is_cycle);
}

static bool simulate(GarmentPlayback *playback, const ClipKey *key, Error *error)
{
    free(playback->points);
    playback->clip = key->clip;
    playback->points = NEW(Float3, (size_t)key->count * (size_t)playback->point_count, error);
    if (!playback->points || !restore_stage(playback, error))
        return false;
    Performance run = {.playback = playback, .clip = key->clip, .last_key = key->count - 1, .error = error};
    run.wearer = stage_object(&playback->stage, playback->wearer);
    run.pose = skeleton_object_posed(run.wearer);
    run.duration = key->clip ? clip_duration(key->clip) : 0;
    run.scratch = NEW(Float3, int_max(playback->point_count, 3 * skeleton_rig(run.pose)->bone_count), error);
    const bool done =
        run.scratch && (perform(&run) || (key->clip && error_prefix(error, "clip \"%s\": ", key->clip->name)));
    free(run.scratch);
    return done;
}

bool garment_playback_add(void *context, const ClipKey *key, Frame *frame, Error *error)
{
    GarmentPlayback *playback = context;
    if ((!playback->points || playback->clip != key->clip) && !simulate(playback, key, error))
        return false;
    const Object *wearer = stage_object(&playback->stage, playback->wearer);
    const Float3 *kept = playback->points + (size_t)key->index * (size_t)playback->point_count;
    for (int slot = 0; slot < playback->stage.slot_count; slot++) {
        Object *garment = playback->stage.slots[slot].object;
        if (!garment_playback_takes(garment, wearer))
            continue;
        if (!garment->kind->capture(garment, frame, error))
            return false;
        const Channel *channel = frame_find_channel(frame, garment->name, "points");
        Float3 *points = channel->values;
        for (int i = 0; i < channel->item_count; i++)
            points[i] = float3_from_vec3(
                vec3_add(key->placement.translation, quat_rotate(key->placement.rotation, vec3_from_float3(*kept++))));
    }
    return true;
}
