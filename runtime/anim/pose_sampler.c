/* Bones are sampled from the clip's PoseTable, and morph weights from its curves. */
#include "anim/pose_sampler.h"

#include "anim/pose_kernel.h"
#include "core/memory.h"

/* Where a second sample is put. It is on the stack for most rigs, so that a crowd shares it in the cache. */
enum { STACK_BLOCKS = 32, STACK_MORPHS = 256 };

typedef struct Workspace {
    Pose pose;
    double *sampled; /* the value of one morph curve */
    PoseBlock stack_blocks[STACK_BLOCKS];
    double stack_sampled[STACK_MORPHS];
    float stack_morphs[STACK_MORPHS];
} Workspace;

/* Mixes of more clips than this look the further tables up twice. */
enum { TABLES_REMEMBERED = 8 };

bool pose_sampler_init(PoseSampler *sampler, const Rig *rig, const Host *host, Error *error)
{
    *sampler = (PoseSampler){.host = host};
    if (!pose_sampler_reserve(sampler, rig->morph_count, error))
        return false;
    pose_sampler_extend(sampler, rig);
    return true;
}

void pose_sampler_free(PoseSampler *sampler)
{
    free(sampler->rest_morphs);
    pose_free(&sampler->spare);
    free(sampler->morph_values);
    *sampler = (PoseSampler){0};
}

bool pose_sampler_reserve(PoseSampler *sampler, int morph_count, Error *error)
{
    return RESERVE(sampler->rest_morphs, sampler->morph_capacity, morph_count, error);
}

void pose_sampler_extend(PoseSampler *sampler, const Rig *rig)
{
    sampler->rig = rig;
    pose_extend_morphs(sampler->rest_morphs, sampler->morph_count, rig);
    sampler->morph_count = rig->morph_count;
}

static void rest_morphs(Pose *pose, const PoseSampler *sampler)
{
    if (pose->morph_count > 0)
        memcpy(pose->morphs, sampler->rest_morphs, (size_t)pose->morph_count * sizeof(float));
}

void pose_rest(Pose *pose, const PoseSampler *sampler)
{
    memcpy(pose->blocks, sampler->rig->pose_layout->rest, (size_t)lanes_needed(pose->bone_count) * sizeof(PoseBlock));
    pose->scaled = sampler->rig->pose_layout->scaled;
    rest_morphs(pose, sampler);
}

static const Curve *morph_curve(const Clip *clip, const MorphBinding *binding)
{
    return &clip->tracks[binding->track]->curves[TRACK_MORPH];
}

/* Returns the clip's table, and raises `widest` to the width of its widest morph curve. */
static const PoseTable *prepare_clip(const PoseSampler *sampler, const ClipSample *sample, int *widest, Error *error)
{
    Clip *clip = sample->clip;
    const PoseTable *table =
        pose_table_at(clip, sample->time, sampler->rig, &sampler->rig->pose_layout->bone_names, sampler->host, error);
    for (int i = 0; table && i < table->morph_count; i++)
        *widest = int_max(*widest, morph_curve(clip, &table->morphs[i])->width);
    return table;
}

static bool prepare_workspace(Workspace *work, PoseSampler *sampler, int widest, Error *error)
{
    const int bone_count = sampler->rig->bone_count, morph_count = sampler->morph_count;
    work->pose =
        (Pose){work->stack_blocks, work->stack_morphs, bone_count, morph_count, STACK_BLOCKS, STACK_MORPHS, true};
    work->sampled = work->stack_sampled;
    if (bone_count <= STACK_BLOCKS * LANE_COUNT && int_max(widest, morph_count) <= STACK_MORPHS)
        return true;
    if (!pose_reserve(&sampler->spare, bone_count, morph_count, error) ||
        !RESERVE(sampler->morph_values, sampler->morph_value_capacity, widest, error))
        return false;
    pose_extend(&sampler->spare, sampler->rig);
    work->pose = sampler->spare;
    work->sampled = sampler->morph_values;
    return true;
}

/* Moves the weights that the clip has keys for toward those keys, or adds the keys to them. */
static void layer_morphs(float *weights, const Rig *rig, const PoseTable *table, const Clip *clip, double time,
                         const PoseLayer *layer, double *sampled)
{
    for (const MorphBinding *binding = table->morphs; binding < table->morphs + table->morph_count; binding++) {
        const Curve *curve = morph_curve(clip, binding);
        const double weight = layer->weight * (layer->mask ? layer->mask[binding->bone] : 1);
        const double kept = layer->additive ? 1 : 1 - weight;
        curve_sample(curve, time, sampled);
        for (const Part *part = rig->parts; part < rig->parts + rig->part_count; part++) {
            float *own = weights + part->first_morph;
            for (int i = 0; part->bone == binding->bone && i < int_min(curve->width, part->mesh->morph_count); i++)
                own[i] = (float)(own[i] * kept + sampled[i] * weight);
        }
    }
}

static void sample_table(Pose *pose, const PoseSampler *sampler, const PoseTable *table, const ClipSample *sample,
                         double *sampled)
{
    const double time = clip_local_time(sample->clip, sample->time);
    const PoseLayout *layout = sampler->rig->pose_layout;
    const bool scaled = layout->scaled || table->keys_scales;
    KERNEL_FOR(pose_sampler_simd(sampler), blocks_sample)
    (pose->blocks, table, layout->rest, time, scaled || pose->scaled);
    pose->scaled = scaled;
    if (pose->morph_count == 0)
        return;
    rest_morphs(pose, sampler);
    layer_morphs(pose->morphs, sampler->rig, table, sample->clip, time, &(PoseLayer){.weight = 1}, sampled);
}

bool pose_mix(Pose *pose, PoseSampler *sampler, const ClipSample *samples, int count, Error *error)
{
    const PoseTable *tables[TABLES_REMEMBERED];
    int widest = 0;
    double total = 0;
    for (int i = 0; i < count; i++) {
        const PoseTable *table = prepare_clip(sampler, &samples[i], &widest, error);
        if (!table)
            return false;
        if (i < TABLES_REMEMBERED)
            tables[i] = table;
        total += samples[i].weight;
    }
    if (!(total > 0))
        return error_set(error, "a mix needs a clip whose weight is above 0");
    Workspace work;
    if (!prepare_workspace(&work, sampler, widest, error))
        return false;

    double so_far = 0;
    for (int i = 0; i < count; i++) {
        if (samples[i].weight == 0)
            continue;
        const PoseTable *table = i < TABLES_REMEMBERED ? tables[i] : prepare_clip(sampler, &samples[i], &widest, error);
        const float weight = so_far == 0 ? 1 : (float)(samples[i].weight / (so_far + samples[i].weight));
        so_far += samples[i].weight;
        /* The workspace's scales are stale: they are written only where the blend will read them. */
        work.pose.scaled = pose->scaled || !(weight >= 0 && weight <= 1);
        sample_table(weight == 1 ? pose : &work.pose, sampler, table, &samples[i], work.sampled);
        if (weight != 1)
            pose_blend(pose, &work.pose, weight, pose_sampler_simd(sampler));
    }
    return true;
}

bool pose_sample(Pose *pose, PoseSampler *sampler, Clip *clip, double time, Error *error)
{
    return pose_mix(pose, sampler, &(ClipSample){clip, time, 1}, 1, error);
}

bool pose_layer(Pose *pose, PoseSampler *sampler, const ClipSample *sample, const float *mask, bool additive,
                Error *error)
{
    int widest = 0;
    Workspace work;
    const PoseTable *table = prepare_clip(sampler, sample, &widest, error);
    if (!table || !prepare_workspace(&work, sampler, widest, error))
        return false;
    const SimdPath simd = pose_sampler_simd(sampler);
    const double time = clip_local_time(sample->clip, sample->time);
    const PoseLayer layer = {work.pose.blocks, table->keyed, mask, (float)sample->weight, additive, table->keys_scales};
    KERNEL_FOR(simd, blocks_sample)(work.pose.blocks, table, sampler->rig->pose_layout->rest, time, true);
    pose_apply_layer(pose, &layer, simd);
    if (pose->morph_count > 0)
        layer_morphs(pose->morphs, sampler->rig, table, sample->clip, time, &layer, work.sampled);
    return true;
}
