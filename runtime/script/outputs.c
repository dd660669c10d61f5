#include "script/outputs.h"

bool outputs_check(const Settings *settings, bool *motion_blur, Error *error)
{
    *motion_blur = false;
    const Value *section = settings->render_section.type != VALUE_NIL ? &settings->render_section : &settings->export_section;
    if (section->type == VALUE_NIL)
        return true;
    error_format(error, "this build writes no pictures or exports");
    return place_prefix(section->place, error);
}

bool outputs_wanted(const RunRequest *request, const Settings *settings)
{
    return !request->no_outputs && (settings->render_section.type != VALUE_NIL ||
                                    (settings->export_section.type != VALUE_NIL && !request->preview));
}

bool outputs_write(const RunRequest *request, const Settings *settings, const char *bake, const Host *host, Error *error)
{
    (void)request, (void)bake, (void)host;
    return outputs_check(settings, &(bool){false}, error);
}
