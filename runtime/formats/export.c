/* Checks what was asked for, and hands it to the writer of that format. */
#include "formats/export.h"

#include "core/memory.h"
#include "core/path.h"
#include "formats/scene/build.h"
#include "formats/writers.h"

enum { MOST_MORPHS = 4096, MOST_PATCHES = 1024, MOST_BONES = 1024 };

static const ExportSection defaults = {.settings = EXPORT_DEFAULTS};

static const Option clip_rows[] = {
    OPTION(ExportSettings, keys, CHOICE,
           "HOW: \"own\" keeps a clip's keys as they are, and \"sampled\" has one on each frame",
           .choices = (const char *const[]){"sampled", "own", NULL}),
    OPTION(ExportSettings, root_motion, CHOICE,
           "BONE: key the travel on a \"root\" bone, added if need be, or on the \"hips\"",
           .choices = (const char *const[]){"none", "root", "hips", NULL}),
    OPTION(ExportSettings, meshes, BOOLEAN, "whether meshes are written; =no gives the animation alone"),
    OPTION(ExportSettings, cloth, CHOICE,
           "HOW: \"bones\" writes cloth, ropes, jelly and garments as skins on fitted bones",
           .choices = (const char *const[]){"bones", NULL}),
    OPTION(ExportSettings, bones, INTEGER,
           "N: the most bones that are fitted to one body; by default 64, or fewer for a small one", .minimum = 1,
           .maximum = MOST_BONES),
};
const OptionTable export_clip_options = {OPTION_TABLE(ExportSettings, clip_rows), .defaults = &defaults.settings};

static const Option rows[] = {
    OPTION(ExportSettings, frames, FRAMES, "A:B: only these frames"),
    OPTION(ExportSettings, objects, TEXT, "GLOB: only the objects whose names match; separate several with commas"),
    OPTION(ExportSettings, name, TEXT, "CLIP: the animation's name; the scene's by default"),
    OPTION(ExportSettings, loop, BOOLEAN, "close a cycle: end with the first frame again"),
    OPTION(ExportSettings, morphs, INTEGER, "N: the most morph targets for one mesh; 64 by default", .minimum = 1,
           .maximum = MOST_MORPHS),
    OPTION(
        ExportSettings, patches, INTEGER,
        "N: the most meshes that one is cut into, to stay within 1% of its size; 64 by default, or 1 with fewer morphs",
        .minimum = 1, .maximum = MOST_PATCHES),
};
const OptionTable export_options = {OPTION_TABLE(ExportSettings, rows), .defaults = &defaults.settings,
                                    .base = &export_clip_options};

static const Option section_rows[] = {
    OPTION_NAMED("file", ExportSection, files, PATHS, "a file to write for another program", .flags = OPTION_REQUIRED),
};
static const OptionTable section_options = {OPTION_TABLE(ExportSection, section_rows), .defaults = &defaults,
                                            .base = &export_options};

/* It has traits and writes the neutral scene, or else it writes frames. */
typedef struct Format {
    const char *extension;
    const ExportTraits *traits;
    bool (*write_scene)(ExportScene *scene, Error *error);
    bool (*write_frames)(FrameSource *source, const char *path, Error *error);
    bool is_only_meshes;
} Format;

static const Format formats[] = {
    {".glb", &gltf_traits, .write_scene = gltf_write},
    {".gltf", &gltf_traits, .write_scene = gltf_write},
    {".fbx", &fbx_traits, .write_scene = fbx_write},
    {".usda", &usd_traits, .write_scene = usd_write},
    {".usdz", &usd_traits, .write_scene = usd_write},
    {".bvh", .write_frames = bvh_write},
    {".pc2", .write_frames = pc2_write, .is_only_meshes = true},
    {".obj", .write_frames = obj_write, .is_only_meshes = true},
    {".npz", .write_frames = npz_write},
};

static const Format *format_of(const char *path, Error *error)
{
    for (int i = 0; i < COUNT_OF(formats); i++) {
        if (!path_has_extension(path, formats[i].extension))
            continue;
        if (!path_is_sequence(path) || path_has_extension(path, ".obj"))
            return &formats[i];
        error_format(error, "%s: a %s file holds every frame; only .obj makes a sequence", path, formats[i].extension);
        return NULL;
    }
    error_format(
        error, "%s: cannot export to this kind of file; use .glb, .gltf, .fbx, .usda, .usdz, .bvh, .pc2, .obj or .npz",
        path);
    return NULL;
}

static bool check_bake_settings(const ExportSettings *settings, Error *error)
{
    return settings->keys != KEYS_OWN ||
           error_set(error, "`keys = own` is for clips, of a model or of s:export; a bake has only frames");
}

bool export_section_read(const Value *fields, Arena *arena, ExportSection *section, Error *error)
{
    *section = defaults;
    if (fields->type == VALUE_NIL)
        return true;
    if (!options_read(&section_options, fields, section, &(OptionContext){arena, "[export]", NULL}, error))
        return false;
    for (int i = 0; i < section->files.count; i++) {
        if (!format_of(section->files.paths[i], error) || !check_bake_settings(&section->settings, error)) {
            error_format_before(error, "[export] ");
            return place_prefix(fields->place, error);
        }
    }
    return true;
}

static bool write_source(const Format *format, FrameSource *source, Error *error)
{
    if (format->is_only_meshes && !source->settings->meshes)
        return error_set(error, "%s: a %s file holds only meshes, and `meshes` is false", source->path,
                         format->extension);
    if (!format->traits && source->settings->cloth == CLOTH_BONES && source->subject)
        return error_set(error, "%s: a %s file holds no skins, so it cannot have `cloth` as bones", source->path,
                         format->extension);
    if (!format->traits)
        return format->write_frames(source, source->path, error);
    ExportScene scene;
    const bool done = export_scene_build(&scene, source, format->traits, error) && format->write_scene(&scene, error);
    export_scene_free(&scene);
    return done;
}

bool export_check_path(const char *path, Error *error)
{
    return format_of(path, error);
}

bool export_bake(BakeReader *reader, const char *path, const ExportSettings *settings, const Host *host, Error *error)
{
    const Format *format = format_of(path, error);
    FrameSource source = {.path = path, .settings = settings, .host = host};
    const bool done = format && (check_bake_settings(settings, error) || error_prefix(error, "%s: ", path)) &&
                      frame_source_open_bake(&source, reader, error) && write_source(format, &source, error);
    frame_source_close(&source);
    return done;
}

bool export_skeleton(const SkeletonExport *subject, const char *path, const Host *host, Error *error)
{
    const Format *format = format_of(path, error);
    if (!format)
        return false;
    if (subject->clip_count > 1 && !format->traits)
        return error_set(error, "%s: a %s file holds one clip, not %d; %s", path, format->extension,
                         subject->clip_count, subject->for_one_clip);
    const ExportSettings *given = subject->settings ? subject->settings : &defaults.settings;
    ExportSettings settings = defaults.settings;
    settings.keys = given->keys;
    settings.root_motion = given->root_motion;
    settings.meshes = given->meshes;
    settings.cloth = given->cloth;
    settings.bones = given->bones;
    FrameSource source = {.path = path, .settings = &settings, .host = host, .subject = subject};
    const bool done = frame_source_open_clip(&source, 0, error) && write_source(format, &source, error);
    frame_source_close(&source);
    return done;
}
