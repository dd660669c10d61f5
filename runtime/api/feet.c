/* lua/anim/feet.lua checks the options and finds the legs. Its handle hides the userdata that these functions take. */
#include "api/feet.h"

#include "api/movers.h"
#include "motion/feet/feet.h"
#include "objects/collider_kind.h"
#include "objects/rigid_kind.h"

#include <stdio.h>
#include <string.h>

static Feet *check_feet(lua_State *L)
{
    return *(Feet **)check_userdata(L, 1, USERDATA_FEET);
}

/* These two take a field of the table on top of the stack. */
static int bone_field(lua_State *L, Object *skeleton, const char *key)
{
    lua_getfield(L, -1, key);
    const int bone = check_bone(L, lua_gettop(L), skeleton);
    lua_pop(L, 1);
    return bone;
}

static double length_field(lua_State *L, const char *key)
{
    const double length = lua_getfield(L, -1, key) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    lua_pop(L, 1);
    return length;
}

/* From a skeleton, the legs and hips of lua/anim/internal/legs.lua, and whether the stride is fitted. */
static int new_feet(lua_State *L)
{
    Object *skeleton = check_skeleton(L, 1);
    FeetDefinition definition = {NULL, (int)lua_rawlen(L, 2), check_bone(L, 3, skeleton), lua_toboolean(L, 4)};
    definition.legs = SCRATCH(L, Leg, definition.leg_count);
    for (int i = 0; i < definition.leg_count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 2, i + 1);
        definition.legs[i] = (Leg){.hip = bone_field(L, skeleton, "hip"),
                                   .knee = bone_field(L, skeleton, "knee"),
                                   .foot = bone_field(L, skeleton, "foot"),
                                   .contact = length_field(L, "contact"),
                                   .heel = -length_field(L, "heel"),
                                   .ball = length_field(L, "ball")};
    }
    Error error;
    Feet **feet = push_userdata(L, USERDATA_FEET, sizeof(Feet *));
    if (!(*feet = feet_new(&definition, skeleton_object_posed(skeleton), scratch(L), &error)))
        raise_error(L, &error);
    return 1;
}

/* The arguments of `update`, after the feet. The motion is a mixer, a matcher or nil, and the ground a function that
 * gives a finite number or nil, or else false for rays. The rest are there only while that function may yield. */
enum { SKELETON = 2, MOTION, GROUND, FOLLOWS, WEIGHT, REPLAY, ANSWERS };

/* A yield drops the C stack. So the update then begins again from a copy of the feet, with the answers so far. */
typedef struct Replay {
    FeetUpdate request;
    int asked;
    char progress[];
} Replay;

static int resume_update(lua_State *L, int status, lua_KContext context);

static void ask_height(lua_State *L, Vec3 from, lua_KFunction continuation)
{
    lua_pushvalue(L, GROUND);
    lua_pushnumber(L, from.x);
    lua_pushnumber(L, from.z);
    lua_callk(L, 2, 1, 0, continuation);
}

static double pop_height(lua_State *L)
{
    const double height = lua_isnil(L, -1) ? NAN : lua_tonumber(L, -1);
    lua_pop(L, 1);
    return height;
}

static double height_of_function(void *context, Vec3 from)
{
    ask_height(context, from, NULL);
    return pop_height(context);
}

static void keep_answer(lua_State *L)
{
    lua_pushnumber(L, pop_height(L));
    lua_rawseti(L, ANSWERS, ((Replay *)lua_touserdata(L, REPLAY))->asked);
}

static double height_in_coroutine(void *context, Vec3 from)
{
    lua_State *L = context;
    Replay *replay = lua_touserdata(L, REPLAY);
    if (++replay->asked > (int)lua_rawlen(L, ANSWERS)) {
        ask_height(L, from, resume_update);
        keep_answer(L);
    }
    lua_rawgeti(L, ANSWERS, replay->asked);
    return pop_height(L);
}

static StageHit look_down(lua_State *L, Vec3 from)
{
    StageHit hit;
    Error error;
    if (!stage_raycast(stage_of(L), (Ray){from, {0, -1, 0}, LIMIT_MAGNITUDE}, false, &hit, &error))
        raise_error(L, &error);
    return hit;
}

static double height_of_world(void *context, Vec3 from)
{
    return from.y - look_down(context, from).distance;
}

static bool locate(Object *object, Vec3 *position, Quat *rotation)
{
    if (!object || (object->kind != &collider_kind && object->kind != &rigid_kind))
        return false;
    const ColliderPose pose = object->kind == &rigid_kind ? rigid_object_pose(object) : collider_object_pose(object);
    *position = pose.position;
    *rotation = pose.rotation;
    return true;
}

static void find_support(void *context, Vec3 from, Support *support)
{
    Object *object = look_down(context, from).object;
    if (locate(object, &support->position, &support->rotation))
        snprintf(support->name, sizeof support->name, "%s", object->name);
}

static bool locate_support(void *context, const char *name, Vec3 *position, Quat *rotation)
{
    return locate(stage_find(stage_of(context), name), position, rotation);
}

static const char known_contacts = 0; /* its address is the key of a table in the registry */

/* That table holds each list in a userdata, by the hash of what it was found from. */
static FootContacts find_contacts(void *context, Clip *clip, Rig *rig)
{
    lua_State *L = context;
    char key[HASH_TEXT_SIZE];
    hash_text(key, hash_rig_and_clips(L, rig, rig->human_bones, &clip, 1));
    lua_rawgetp(L, LUA_REGISTRYINDEX, &known_contacts);
    if (lua_getfield(L, -1, key) == LUA_TNIL) {
        FootContacts found;
        Error no_person;
        const bool has_some = clip_contacts(clip, rig, NULL, scratch(L), &found, &no_person);
        const size_t size = has_some ? (size_t)found.count * sizeof(FootContact) : 0;
        void *kept = lua_newuserdatauv(L, size, 0);
        if (has_some)
            memcpy(kept, found.items, size);
        lua_copy(L, -1, -2);
        lua_setfield(L, -3, key);
    }
    const FootContacts contacts = {lua_touserdata(L, -1), (int)(lua_rawlen(L, -1) / sizeof(FootContact))};
    lua_pop(L, 2);
    return contacts;
}

static FeetMotion motion_of(lua_State *L, Object *skeleton)
{
    Matcher *const *matcher = test_userdata(L, MOTION, USERDATA_MATCHER);
    return (FeetMotion){test_userdata(L, MOTION, USERDATA_MIXER), matcher ? *matcher : NULL,
                        lua_isnil(L, MOTION) ? as_skeleton_object(skeleton)->play : NULL};
}

/* With no weight, feet that leave the position alone only read the skeleton. */
static Object *check_skeleton_for(lua_State *L, const Feet *feet, const FeetUpdate *request)
{
    const bool changes = request->weight > 0 || feet_move_skeleton(feet, request);
    return changes ? check_skeleton_to_change(L, SKELETON) : check_skeleton(L, SKELETON);
}

/* The ground's function may free the skeleton. */
static int finish_update(lua_State *L, Feet *feet, const FeetUpdate *request)
{
    feet_advance(feet, request);
    Error error;
    if (!feet_pose(feet, request, skeleton_object_posed(check_skeleton_for(L, feet, request)), &error))
        raise_error(L, &error);
    return 0;
}

static int resume_update(lua_State *L, int status, lua_KContext context)
{
    (void)status;
    (void)context;
    keep_answer(L);
    Feet *feet = check_feet(L);
    Replay *replay = lua_touserdata(L, REPLAY);
    size_t size;
    void *progress = feet_progress(feet, &size);
    memcpy(progress, replay->progress, size);
    replay->asked = 0;
    return finish_update(L, feet, &replay->request);
}

static void allow_yields(lua_State *L, Feet *feet, FeetUpdate *request)
{
    size_t size;
    const void *progress = feet_progress(feet, &size);
    lua_settop(L, WEIGHT);
    Replay *replay = lua_newuserdatauv(L, sizeof(Replay) + size, 0);
    lua_newtable(L);
    request->ground.height = height_in_coroutine;
    *replay = (Replay){.request = *request};
    memcpy(replay->progress, progress, size);
}

static int update(lua_State *L)
{
    Feet *feet = check_feet(L);
    Object *object = check_skeleton(L, SKELETON);
    Skeleton *skeleton = skeleton_object_posed(object);
    if (feet_pose_is_stale(feet, skeleton))
        raise_message(L, "the pose of \"%s\" must be set afresh before each update of its feet", object->name);
    const Timeline *timeline = &engine_of(L)->timeline;
    FeetUpdate request = {
        .time = timeline_time(timeline),
        .is_first = timeline->frame == timeline->frame_start,
        .follows = lua_toboolean(L, FOLLOWS),
        .weight = check_number(L, WEIGHT),
        .motion = motion_of(L, object),
        .ground = lua_isfunction(L, GROUND) ? (Ground){.context = L, .height = height_of_function}
                                            : (Ground){L, height_of_world, find_support, locate_support},
        .find_contacts = find_contacts,
    };
    check_skeleton_for(L, feet, &request);
    if (feet_move_skeleton(feet, &request))
        check_unattached(L, object, "position");
    Error error;
    if (!feet_read(feet, &request, skeleton, scratch(L), &error))
        raise_error(L, &error);
    if (lua_isfunction(L, GROUND) && lua_isyieldable(L))
        allow_yields(L, feet, &request);
    return finish_update(L, feet, &request);
}

static int is_planted(lua_State *L)
{
    lua_pushboolean(L, feet_is_planted(check_feet(L), check_index(L, 2, INT32_MAX, "leg")));
    return 1;
}

static int release(lua_State *L)
{
    feet_release(check_feet(L));
    return 0;
}

static int save(lua_State *L)
{
    Buffer bytes = {0};
    Error error;
    const bool saved = feet_save(check_feet(L), &bytes, &error);
    return return_saved(L, &bytes, saved, &error);
}

static int restore(lua_State *L)
{
    Error error;
    if (!feet_restore(check_feet(L), check_saved(L, 2), &error))
        raise_error(L, &error);
    return 0;
}

static void destroy(void *userdata)
{
    feet_free(*(Feet **)userdata);
}

void push_feet_support(lua_State *L)
{
    static const UserdataClass class = {.type = USERDATA_FEET, .name = "feet", .destroy = destroy};
    static const luaL_Reg functions[] = {
        {"new", new_feet},    {"update", update}, {"is_planted", is_planted}, {"release", release}, {"save", save},
        {"restore", restore}, {NULL, NULL},
    };
    if (!script_of(L)->userdata_classes[USERDATA_FEET]) {
        lua_newtable(L);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &known_contacts);
        define_userdata(L, &class);
    }
    lua_newtable(L);
    set_functions(L, functions);
}
