#include "script/outputs.h"

#include "core/path.h"
#include "formats/export.h"
#include "render/render.h"

bool outputs_check(const Settings *settings, bool *motion_blur, Error *error)
{
    Arena arena = {0};
    RenderSection render;
    ExportSection exports;
    const bool valid = render_section_read(&settings->render_section, &arena, &render, error) &&
                       export_section_read(&settings->export_section, &arena, &exports, error);
    *motion_blur = render.settings.motion_blur;
    arena_free(&arena);
    return valid;
}

bool outputs_wanted(const RunRequest *request, const Settings *settings)
{
    return !request->no_outputs && (settings->render_section.type != VALUE_NIL ||
                                    (settings->export_section.type != VALUE_NIL && !request->preview));
}

static bool write_exports(const RunRequest *request, const Settings *settings, BakeReader *reader, const Host *host,
                          Arena *arena, Error *error)
{
    ExportSection exports;
    if (!export_section_read(&settings->export_section, arena, &exports, error))
        return false;
    for (int i = 0; !request->preview && i < exports.files.count; i++) {
        const char *path = path_with_variant(arena, exports.files.paths[i], request->variant, error);
        if (!path || !export_bake(reader, path, &exports.settings, host, error))
            return false;
        host_log(host, LOG_NOTE, "wrote %s", path);
    }
    return true;
}

static bool write_pictures(const RunRequest *request, const Settings *settings, BakeReader *reader, const Host *host,
                           Arena *arena, Error *error)
{
    RenderSection render;
    if (!render_section_read(&settings->render_section, arena, &render, error))
        return false;
    for (int i = 0; i < render.files.count; i++) {
        const char *path = path_with_variant(arena, render.files.paths[i], request->variant, error);
        if (!path || !render_bake(reader, path, &render.settings, host, error))
            return false;
        host_log(host, LOG_NOTE, "wrote %s", path);
    }
    return true;
}

bool outputs_write(const RunRequest *request, const Settings *settings, const char *bake, const Host *host,
                   Error *error)
{
    BakeReader *reader = bake_open(bake, error);
    if (!reader)
        return false;
    Arena arena = {0};
    const bool done = write_exports(request, settings, reader, host, &arena, error) &&
                      write_pictures(request, settings, reader, host, &arena, error);
    arena_free(&arena);
    bake_close(reader);
    return done;
}
