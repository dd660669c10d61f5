#include "api/modules.h"

#include "api/bake.h"
#include "api/clip.h"
#include "api/draw.h"
#include "api/engine.h"
#include "api/feet.h"
#include "api/ik.h"
#include "api/mat4.h"
#include "api/matcher.h"
#include "api/mesh.h"
#include "api/player.h"
#include "api/quat.h"
#include "api/rigid.h"
#include "api/skeleton.h"
#include "api/soft_body.h"
#include "api/test.h"
#include "api/vec3.h"
#include "api/world.h"

#include <string.h>

static const struct {
    const char *name;
    void (*open)(lua_State *L);
} modules[] = {
    {"vec3", open_vec3},         //
    {"quat", open_quat},         //
    {"mat4", open_mat4},         //
    {"draw", open_draw},         //
    {"engine", open_engine},     //
    {"mesh", open_mesh},         //
    {"clip", open_clip},         //
    {"skeleton", open_skeleton}, //
    {"ik", open_ik},             //
    {"rope", open_rope},         //
    {"soft", open_soft},         //
    {"rigid", open_rigid},       //
    {"world", open_world},       //
    {"bake", open_bake},         //
};

static void open_modules(lua_State *L)
{
    for (size_t i = 0; i < sizeof modules / sizeof *modules; i++) {
        modules[i].open(L);
        lua_setglobal(L, modules[i].name);
    }
}

static bool push_support(lua_State *L, const char *module)
{
    if (strcmp(module, "anim.test") == 0)
        push_test_support(L);
    else if (strcmp(module, "anim.matcher") == 0)
        push_matcher_support(L);
    else if (strcmp(module, "anim.player") == 0)
        push_player_support(L);
    else if (strcmp(module, "anim.feet") == 0)
        push_feet_support(L);
    else
        return false;
    return true;
}

const ScriptModules api_modules = {.open = open_modules, .push_support = push_support};
