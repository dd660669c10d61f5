/* b:export and s:export. */
#include "formats/export.h"
#include "script/bake_module.h"
#include "script/skeleton_module.h"

static int export_opened_bake(lua_State *L)
{
    BakeReader *reader = check_bake(L, 1);
    const char *path = check_path(L, 2);
    ExportSettings settings;
    check_options(L, 3, &export_options, "export", &settings);
    Error error;
    if (!export_bake(reader, path, &settings, host_of(L), &error))
        raise_error(L, &error);
    return 0;
}

const luaL_Reg bake_export_methods[] = {{"export", export_opened_bake}, {NULL, NULL}};
