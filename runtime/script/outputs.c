#include "script/outputs.h"

#include "core/path.h"
#include "render/render.h"

static bool refuse_exports(const Settings *settings, Error *error)
{
    if (settings->export_section.type == VALUE_NIL)
        return true;
    error_format(error, "this build writes no exports");
    return place_prefix(settings->export_section.place, error);
}

bool outputs_check(const Settings *settings, bool *motion_blur, Error *error)
{
    Arena arena = {0};
    RenderSection render;
    const bool valid = render_section_read(&settings->render_section, &arena, &render, error);
    *motion_blur = render.settings.motion_blur;
    arena_free(&arena);
    return valid && refuse_exports(settings, error);
}

bool outputs_wanted(const RunRequest *request, const Settings *settings)
{
    return !request->no_outputs && (settings->render_section.type != VALUE_NIL ||
                                    (settings->export_section.type != VALUE_NIL && !request->preview));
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
    const bool done = write_pictures(request, settings, reader, host, &arena, error);
    arena_free(&arena);
    bake_close(reader);
    return done;
}
