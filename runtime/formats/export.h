/* Files for other programs: the one way in for `runtime export`, the [export] section, b:export and s:export. */
#pragma once

#include "anim/skeleton.h"
#include "bake/reader.h"
#include "core/options.h"

enum { USUAL_MORPHS = 64, USUAL_PATCHES = 64 };

typedef struct ExportSettings {
    FrameRange frames;
    const char *objects; /* patterns of names, parted by commas; or NULL for all */
    const char *name;    /* of the animation, or NULL for the scene's */
    bool loop;
    int morphs;
    int patches; /* 0 leaves it to export_patches */
} ExportSettings;

#define EXPORT_DEFAULTS                                                                                                \
    {                                                                                                                  \
        .frames = {INT32_MIN, INT32_MAX}, .morphs = USUAL_MORPHS                                                       \
    }

extern const OptionTable export_options;

/* Whoever lowers `morphs` wants a small file, which patches would undo. */
static inline int export_patches(const ExportSettings *settings)
{
    return settings->patches > 0 ? settings->patches : settings->morphs < USUAL_MORPHS ? 1 : USUAL_PATCHES;
}

/* [export] */
typedef struct ExportSection {
    ExportSettings settings;
    PathList files;
} ExportSection;

/* Reads Settings.export_section and checks its files' extensions, so that a mistake shows before the bake is made.
 * An absent section has no files. */
bool export_section_read(const Value *fields, Arena *arena, ExportSection *section, Error *error);

/* By the path's extension: .glb, .gltf, .bvh, .pc2, .obj or .npz. Each file appears whole or not at all. */
bool export_bake(BakeReader *reader, const char *path, const ExportSettings *settings, const Host *host, Error *error);

typedef struct SkeletonExport {
    const char *name;
    const Skeleton *skeleton;
    Clip *const *clips; /* only glTF holds more than one */
    int clip_count;
    double fps; /* the clips are sampled at least this often */
} SkeletonExport;

/* The same for a skeleton where it stands, playing clips; with none, in the pose that it has. */
bool export_skeleton(const SkeletonExport *subject, const char *path, const Host *host, Error *error);
