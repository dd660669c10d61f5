/* What an export is asked for. */
#pragma once

#include "bake/frame.h"
#include "core/convert.h"

enum { USUAL_MORPHS = 64, USUAL_PATCHES = 64, USUAL_BONES = 64, VERTICES_TO_A_BONE = 6 };

/* Unless asked, clips that are converted or retargeted by a command keep their own keys, and everything else is
 * sampled. */
typedef enum ExportKeys { KEYS_UNSET = -1, KEYS_SAMPLED, KEYS_OWN } ExportKeys;

/* Where a clip's travel, or how a baked skeleton's placement changes, is keyed. */
typedef enum RootMotion { ROOT_MOTION_NONE, ROOT_MOTION_ROOT, ROOT_MOTION_HIPS } RootMotion;

/* Unless asked, bodies go as the format usually has them. */
typedef enum ExportCloth { CLOTH_UNSET = -1, CLOTH_BONES } ExportCloth;

typedef struct ExportSettings {
    FrameRange frames;
    const char *objects; /* patterns of names, separated by commas; or NULL for all */
    const char *name;    /* of the animation, or NULL for the scene's */
    bool loop;
    int morphs;
    int patches; /* 0 leaves it to export_patches */
    ExportKeys keys;
    RootMotion root_motion;
    bool meshes;
    ExportCloth cloth;
    int bones; /* the most for one body; 0 leaves it to export_most_bones */
} ExportSettings;

#define EXPORT_DEFAULTS                                                                                                \
    {                                                                                                                  \
        .frames = {INT32_MIN, INT32_MAX}, .morphs = USUAL_MORPHS, .keys = KEYS_UNSET, .meshes = true,                  \
        .cloth = CLOTH_UNSET                                                                                           \
    }

/* Whoever lowers `morphs` wants a small file, which patches would undo. */
static inline int export_patches(const ExportSettings *settings)
{
    return settings->patches > 0 ? settings->patches : settings->morphs < USUAL_MORPHS ? 1 : USUAL_PATCHES;
}

/* A bone's keys take as much room as 2.3 vertices' places would, so unless asked, a small mesh has fewer. */
static inline int export_most_bones(const ExportSettings *settings, int vertex_count)
{
    const int usual = int_min(int_max(vertex_count / VERTICES_TO_A_BONE, USUAL_BONES / 2), USUAL_BONES);
    return settings->bones > 0 ? settings->bones : usual;
}

static inline ExportSettings export_preferring_own_keys(ExportSettings settings)
{
    settings.keys = settings.keys == KEYS_UNSET ? KEYS_OWN : settings.keys;
    return settings;
}

/* One of the `count` even samples of a clip, which has one at each end. */
typedef struct ClipKey {
    Clip *clip; /* or NULL, for the pose that the skeleton has */
    int index, count;
    Trs placement; /* of the skeleton there */
} ClipKey;

/* Adds a skeleton's garments to the frame of a key, in the same order every time. */
typedef struct GarmentSource {
    bool (*add)(void *context, const ClipKey *key, Frame *frame, Error *error);
    void *context;
} GarmentSource;

typedef struct SkeletonExport {
    const char *name;
    const Skeleton *skeleton;
    Clip *const *clips; /* only the formats of whole scenes hold more than one */
    int clip_count;
    double fps;                     /* the clips are sampled at least this often */
    const ExportSettings *settings; /* those of export_clip_options count; NULL for the defaults */
    const Color *tint;              /* or NULL */
    const GarmentSource *garments;  /* or NULL */
    const char *for_one_clip;       /* what the user can do where there are too many for the format */
} SkeletonExport;
