/* Posing a skeleton from clips: one, a mix of several, or a layer over the pose that it has. */
#include "anim/pose_table.h"
#include "anim/skeleton_state.h"
#include "core/memory.h"

/* Where a second sample is put. It is on the stack for most skeletons, so that a crowd shares it in the cache. */
enum { STACK_BLOCKS = 32, STACK_MORPHS = 256 };

typedef struct Workspace {
    PoseBlock *pose;
    double *sampled; /* the value of one morph curve */
    float *morphs;
    PoseBlock stack_pose[STACK_BLOCKS];
    double stack_sampled[STACK_MORPHS];
    float stack_morphs[STACK_MORPHS];
} Workspace;

/* Mixes of more clips than this look the further tables up twice. */
enum { TABLES_REMEMBERED = 8 };

static const Curve *morph_curve(const Clip *clip, const MorphBinding *binding)
{
    return &clip->tracks[binding->track]->curves[TRACK_MORPH];
}

/* The clip's table, having raised `widest` to the width of its morph curves. */
static const PoseTable *prepare_clip(Skeleton *skeleton, Clip *clip, int *widest, Error *error)
{
    const PoseTable *table = pose_table_for(clip, skeleton->rig, &skeleton->bone_names, skeleton->host, error);
    for (int i = 0; table && i < table->morph_count; i++)
        *widest = int_max(*widest, morph_curve(clip, &table->morphs[i])->width);
    return table;
}

static bool prepare_workspace(Workspace *work, Skeleton *skeleton, int widest, Error *error)
{
    const size_t block_count = (size_t)lanes_needed(skeleton->bone_count);
    const size_t morph_count = (size_t)int_max(widest, skeleton->morph_count);
    if (block_count <= STACK_BLOCKS && morph_count <= STACK_MORPHS) {
        work->pose = work->stack_pose;
        work->sampled = work->stack_sampled;
        work->morphs = work->stack_morphs;
        return true;
    }
    const size_t size = block_count * sizeof(PoseBlock) + morph_count * (sizeof(double) + sizeof(float));
    if (!(work->pose = skeleton_scratch(skeleton, size, error)))
        return false;
    work->sampled = (double *)(work->pose + block_count);
    work->morphs = (float *)(work->sampled + morph_count);
    return true;
}

/* Moves the weights that the clip has keys for toward those keys, or adds the keys to them. */
static void layer_morphs(float *weights, const Rig *rig, const PoseTable *table, const Clip *clip, double time,
                         const PoseLayer *layer, double *sampled)
{
    for (const MorphBinding *binding = table->morphs; binding < table->morphs + table->morph_count; binding++) {
        const Curve *curve = morph_curve(clip, binding);
        const double share = layer->weight * (layer->mask ? layer->mask[binding->bone] : 1);
        const double kept = layer->additive ? 1 : 1 - share;
        curve_sample(curve, time, sampled);
        for (const Part *part = rig->parts; part < rig->parts + rig->part_count; part++) {
            float *own = weights + part->first_morph;
            for (int i = 0; part->bone == binding->bone && i < int_min(curve->width, part->mesh->morph_count); i++)
                own[i] = (float)(own[i] * kept + sampled[i] * share);
        }
    }
}

static bool is_share(float weight)
{
    return weight >= 0 && weight <= 1;
}

static Trs trs_added(Trs under, Trs difference)
{
    return (Trs){vec3_add(under.translation, difference.translation), quat_mul(under.rotation, difference.rotation),
                 vec3_mul(under.scale, difference.scale)};
}

/* As pose_layer, for a weight outside 0 to 1, where the kernels' slerp does not hold. With no `keyed`, every channel
 * counts. */
static void extrapolate(Skeleton *skeleton, const PoseLayer *layer)
{
    for (int bone = 0; bone < skeleton->bone_count; bone++) {
        const double weight = (double)layer->weight * (layer->mask ? layer->mask[bone] : 1);
        if (weight == 0)
            continue;
        const Trs under = pose_get(skeleton->pose, bone), over = pose_get(layer->pose, bone);
        const Trs moved =
            layer->additive ? trs_added(under, trs_blend(TRS_IDENTITY, over, weight)) : trs_blend(under, over, weight);
        const KeyedBlock *keyed = layer->keyed ? &layer->keyed[bone / LANE_COUNT] : NULL;
        const int lane = bone % LANE_COUNT;
        skeleton_set_local(skeleton, bone,
                           (Trs){!keyed || keyed->position[lane] ? moved.translation : under.translation,
                                 !keyed || keyed->rotation[lane] ? quat_normalize(moved.rotation) : under.rotation,
                                 !keyed || keyed->scale[lane] ? moved.scale : under.scale});
    }
}

/* Sets the pose to a sample where `share` is 1, and otherwise moves it that part of the way there. */
static void mix_in(Skeleton *skeleton, const PoseTable *table, const ClipSample *sample, float share, Workspace *work)
{
    const SimdPath simd = skeleton_simd(skeleton);
    const double time = clip_local_time(sample->clip, sample->time);
    const bool whole = share == 1;
    KERNEL_FOR(simd, pose_sample)(whole ? skeleton->pose : work->pose, table, skeleton->rest, time);
    if (!is_share(share))
        extrapolate(skeleton, &(PoseLayer){.pose = work->pose, .weight = share});
    else if (!whole)
        KERNEL_FOR(simd, pose_blend)(skeleton->pose, work->pose, skeleton->bone_count, share);
    if (skeleton->morph_count == 0)
        return;

    float *morphs = whole ? skeleton->morphs : work->morphs;
    skeleton_rest_morphs(skeleton, morphs);
    layer_morphs(morphs, skeleton->rig, table, sample->clip, time, &(PoseLayer){.weight = 1}, work->sampled);
    for (int i = 0; !whole && i < skeleton->morph_count; i++)
        skeleton->morphs[i] += (morphs[i] - skeleton->morphs[i]) * share;
}

/* Inlined, since gcc drops the calls of a function that does nothing else. */
LANES_INLINE void prefetch(const void *start, size_t size)
{
    for (size_t at = 0; at < size; at += MEMORY_ALIGNMENT)
        __builtin_prefetch((const char *)start + at);
}

/* A crowd does not fit the nearer caches, and these are read in short runs that the processor does not foresee. */
LANES_INLINE void prefetch_bones(const Skeleton *skeleton)
{
    for (int block = 0; block < lanes_needed(skeleton->bone_count); block++)
        prefetch(skeleton->rest[block].rows + POSE_SCALE, 3 * sizeof(Lanes));
    prefetch(skeleton->parents, (size_t)skeleton->bone_count * sizeof(int));
    prefetch(skeleton->pose, (size_t)lanes_needed(skeleton->bone_count) * sizeof(PoseBlock));
    prefetch(&skeleton->placement_matrix, sizeof(Mat4) + sizeof(Trs));
}

bool skeleton_mix(Skeleton *skeleton, const ClipSample *samples, int count, Error *error)
{
    prefetch_bones(skeleton);
    const PoseTable *tables[TABLES_REMEMBERED];
    int widest = 0;
    double total = 0;
    for (int i = 0; i < count; i++) {
        const PoseTable *table = prepare_clip(skeleton, samples[i].clip, &widest, error);
        if (!table)
            return false;
        if (i < TABLES_REMEMBERED)
            tables[i] = table;
        total += samples[i].weight;
    }
    if (!(total > 0))
        return error_set(error, "a mix needs a clip whose weight is above 0");
    Workspace work;
    if (!prepare_workspace(&work, skeleton, widest, error))
        return false;

    skeleton_touch(skeleton, 0);
    double so_far = 0;
    for (int i = 0; i < count; i++) {
        if (samples[i].weight == 0)
            continue;
        const PoseTable *table =
            i < TABLES_REMEMBERED ? tables[i] : prepare_clip(skeleton, samples[i].clip, &widest, error);
        if (i == count - 1)
            prefetch(skeleton->matrices - 1, (size_t)(skeleton->bone_count + 1) * sizeof(BoneMatrix));
        so_far += samples[i].weight;
        mix_in(skeleton, table, &samples[i], (float)(samples[i].weight / so_far), &work);
    }
    return true;
}

bool skeleton_apply(Skeleton *skeleton, Clip *clip, double time, Error *error)
{
    return skeleton_mix(skeleton, &(ClipSample){clip, time, 1}, 1, error);
}

bool skeleton_layer(Skeleton *skeleton, const ClipSample *sample, const float *mask, bool additive, Error *error)
{
    int widest = 0;
    Workspace work;
    const PoseTable *table = prepare_clip(skeleton, sample->clip, &widest, error);
    if (!table || !prepare_workspace(&work, skeleton, widest, error))
        return false;
    const SimdPath simd = skeleton_simd(skeleton);
    const double time = clip_local_time(sample->clip, sample->time);
    const PoseLayer layer = {work.pose, table->keyed, mask, (float)sample->weight, additive};
    KERNEL_FOR(simd, pose_sample)(work.pose, table, skeleton->rest, time);
    if (is_share(layer.weight))
        KERNEL_FOR(simd, pose_layer)(skeleton->pose, &layer, skeleton->bone_count);
    else
        extrapolate(skeleton, &layer);
    if (skeleton->morph_count > 0)
        layer_morphs(skeleton->morphs, skeleton->rig, table, sample->clip, time, &layer, work.sampled);
    skeleton_touch(skeleton, 0);
    return true;
}
