/* lua/anim/matcher.lua checks the options and keeps the time. Its handle hides the userdata that these functions take.
 */
#include "api/matcher.h"

#include "api/movers.h"
#include "api/skeleton_human.h"
#include "core/convert.h"
#include "motion/matching/matcher.h"

static Matcher *check_matcher(lua_State *L)
{
    return *(Matcher **)check_userdata(L, 1, USERDATA_MATCHER);
}

/* The skeleton at index 2, whose place the matcher has then taken over. */
static Skeleton *check_located(lua_State *L)
{
    Skeleton *skeleton = check_pose_to_change(L, 2);
    Error error;
    if (skeleton_object_parent(check_skeleton(L, 2)))
        raise_message(L, "a matcher cannot move a skeleton that is attached");
    if (!matcher_locate(check_matcher(L), skeleton, &error))
        raise_error(L, &error);
    return skeleton;
}

/* From a skeleton, a list of clips and whether to mirror them. */
static MotionDatabaseDefinition check_definition(lua_State *L)
{
    Object *skeleton = check_skeleton(L, 1);
    const Value list = check_value(L, 2);
    if (list.type != VALUE_TABLE || list.table.item_count == 0 || list.table.field_count > 0)
        raise_message(L, "matcher.new: clips must be a list of one or more");
    Clip **clips = SCRATCH(L, Clip *, list.table.item_count);
    Error error;
    for (int i = 0; i < list.table.item_count; i++)
        if (!(clips[i] = skeleton_object_clip(skeleton, &list.table.items[i], &error)))
            raise_message(L, "matcher.new: clips[%d]: %s", i + 1, error.message);
    HumanBones *human = SCRATCH(L, HumanBones, 1);
    *human = check_human_bones(L, skeleton, clips[0], "matcher.new");
    return (MotionDatabaseDefinition){skeleton_object_rig(skeleton), human, clips, list.table.item_count,
                                      lua_toboolean(L, 3)};
}

/* The fourth argument is a weak table of matchers by what they were made from, so that a crowd shares one database. */
static int new_matcher(lua_State *L)
{
    const MotionDatabaseDefinition definition = check_definition(L);
    luaL_checktype(L, 4, LUA_TTABLE);
    const Hash hash =
        hash_chain(hash_rig_and_clips(L, definition.rig, definition.human, definition.clips, definition.clip_count),
                   hash_bytes(&definition.mirror, sizeof definition.mirror));
    Error error;
    char key[HASH_TEXT_SIZE];
    lua_getfield(L, 4, hash_text(key, hash));
    Matcher *const *like = test_userdata(L, -1, USERDATA_MATCHER);
    Matcher **matcher = push_userdata(L, USERDATA_MATCHER, sizeof(Matcher *));
    MotionDatabase *database =
        like ? motion_database_retain(matcher_database(*like)) : motion_database_new(&definition, host_of(L), &error);
    *matcher = database ? matcher_new(database, &error) : NULL;
    motion_database_release(database);
    if (!*matcher) {
        error_format_before(&error, "matcher.new: ");
        raise_error(L, &error);
    }
    lua_pushvalue(L, -1);
    lua_setfield(L, 4, key);
    return 1;
}

static int steer(lua_State *L)
{
    check_located(L);
    matcher_steer(check_matcher(L), check_vec3(L, 3), check_vec3(L, 4));
    return 0;
}

static int follow(lua_State *L)
{
    check_located(L);
    const Value list = check_value(L, 3);
    if (list.type != VALUE_TABLE || list.table.item_count == 0 || list.table.field_count > 0)
        raise_message(L, "follow: the path must be a list of one or more points");
    Vec3 *points = SCRATCH(L, Vec3, list.table.item_count);
    Error error;
    for (int i = 0; i < list.table.item_count; i++)
        if (!convert_vec3(&list.table.items[i], &points[i], &error))
            raise_message(L, "follow: point %d %s", i + 1, error.message);
    if (!matcher_follow(check_matcher(L), points, list.table.item_count, check_number(L, 4), &error))
        raise_message(L, "follow: %s", error.message);
    return 0;
}

static int update(lua_State *L)
{
    matcher_update(check_matcher(L), check_located(L), luaL_checknumber(L, 3));
    return 0;
}

static int has_arrived(lua_State *L)
{
    lua_pushboolean(L, matcher_has_arrived(check_matcher(L)));
    return 1;
}

static int clip_name(lua_State *L)
{
    lua_pushstring(L, matcher_clip_name(check_matcher(L)));
    return 1;
}

static int save(lua_State *L)
{
    Buffer bytes = {0};
    Error error;
    const bool saved = matcher_save(check_matcher(L), &bytes, &error);
    return return_saved(L, &bytes, saved, &error);
}

static int restore(lua_State *L)
{
    Error error;
    if (!matcher_restore(check_matcher(L), check_saved(L, 2), &error))
        raise_error(L, &error);
    return 0;
}

static void destroy(void *userdata)
{
    matcher_free(*(Matcher **)userdata);
}

void push_matcher_support(lua_State *L)
{
    static const UserdataClass class = {.type = USERDATA_MATCHER, .name = "matcher", .destroy = destroy};
    static const luaL_Reg functions[] = {
        {"new", new_matcher},
        {"steer", steer},
        {"follow", follow},
        {"update", update},
        {"has_arrived", has_arrived},
        {"clip_name", clip_name},
        {"save", save},
        {"restore", restore},
        {NULL, NULL},
    };
    if (!script_of(L)->userdata_classes[USERDATA_MATCHER])
        define_userdata(L, &class);
    lua_newtable(L);
    set_functions(L, functions);
}
