/* Fills a pose from clips: one, a weighted mix of several, or a layer over what the pose holds. */
#pragma once

#include "anim/clip.h"
#include "anim/pose.h"
#include "core/host.h"

/* What sampling needs to know of a rig. One serves any number of that rig's poses and clips, on one thread. */
typedef struct PoseSampler {
    const Rig *rig;
    const Host *host; /* for the vector path and for warnings; or NULL */
    float *rest_morphs;
    int morph_count, morph_capacity;

    /* Temporary room, for what is too large for the stack. It is kept, so that steps do not allocate. */
    Pose spare;
    double *morph_values;
    int morph_value_capacity;
} PoseSampler;

/* The rig and the host must outlive it. A failure leaves nothing to free. */
bool pose_sampler_init(PoseSampler *sampler, const Rig *rig, const Host *host, Error *error);
void pose_sampler_free(PoseSampler *sampler);

/* For a rig that has been copied or has grown: the first makes room for this total, and the second follows it. */
bool pose_sampler_reserve(PoseSampler *sampler, int morph_count, Error *error);
void pose_sampler_extend(PoseSampler *sampler, const Rig *rig);

static inline SimdPath pose_sampler_simd(const PoseSampler *sampler)
{
    return sampler->host ? sampler->host->cpu.simd : SIMD_BASELINE;
}

/* Sets the whole pose to the rest pose. */
void pose_rest(Pose *pose, const PoseSampler *sampler);

/* A clip at a time, which loops or holds as the clip says. */
typedef struct ClipSample {
    Clip *clip;
    double time, weight;
} ClipSample;

/* Sets the whole pose from a clip. Whatever has no keys takes its rest value. This and the next two fail, changing
 * nothing, where a clip has tracks and none names one of these bones. */
bool pose_sample(Pose *pose, PoseSampler *sampler, Clip *clip, double time, Error *error);

/* Sets the whole pose to a blend. Weights are divided by their sum, which must be above 0. Each sample is blended
 * into those before it, rotations by slerp. A weight may be negative only as one of two, which extrapolates. */
bool pose_mix(Pose *pose, PoseSampler *sampler, const ClipSample *samples, int count, Error *error);

/* Blends a clip's keyed channels over the pose, or adds them to it. A weight outside 0 to 1 extrapolates. `mask` is
 * a factor of it from 0 to 1 for each bone, or NULL. */
bool pose_layer(Pose *pose, PoseSampler *sampler, const ClipSample *sample, const float *mask, bool additive,
                Error *error);
