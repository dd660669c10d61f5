/* lua/anim/player.lua checks the options, names the states and parameters, and runs the state machine. Its handle hides
 * the mixer that these functions take. */
#include "api/player.h"

#include "anim/ik_space.h"
#include "api/clip_userdata.h"
#include "api/movers.h"
#include "core/limit.h"
#include "core/memory.h"
#include "motion/player/mixer.h"

#include <limits.h>

static Mixer *check_mixer(lua_State *L)
{
    return check_userdata(L, 1, USERDATA_MIXER);
}

static int new_mixer(lua_State *L)
{
    push_userdata(L, USERDATA_MIXER, sizeof(Mixer));
    return 1;
}

/* These take a field of the table on top of the stack. The first leaves it there, and gives its length. */
static int push_list(lua_State *L, const char *key)
{
    if (lua_getfield(L, -1, key) != LUA_TTABLE || lua_rawlen(L, -1) > INT_MAX)
        raise_message(L, "the state must be one that a player's get_frame_state gave; its `%s` is not", key);
    return (int)lua_rawlen(L, -1);
}

static double pop_number(lua_State *L, const char *key)
{
    const double number = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!isfinite(number))
        raise_message(L, "the state must be one that a player's get_frame_state gave; its `%s` is not", key);
    lua_pop(L, 1);
    return number;
}

static double number_field(lua_State *L, const char *key)
{
    lua_getfield(L, -1, key);
    return pop_number(L, key);
}

static bool boolean_field(lua_State *L, const char *key)
{
    lua_getfield(L, -1, key);
    const bool value = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return value;
}

/* A list of numbers, in scratch. */
static double *numbers_field(lua_State *L, const char *key, int *count)
{
    *count = push_list(L, key);
    double *numbers = SCRATCH(L, double, *count);
    for (int i = 0; i < *count; i++) {
        lua_rawgeti(L, -1, i + 1);
        numbers[i] = pop_number(L, key);
    }
    lua_pop(L, 1);
    return numbers;
}

static void read_marks(lua_State *L, BlendClip *entry)
{
    Error error;
    const int count = push_list(L, "marks");
    if (!(entry->events = NEW(CycleEvent, count, &error)))
        raise_error(L, &error);
    entry->event_count = count;
    for (int i = 0; i < count; i++) {
        lua_rawgeti(L, -1, i + 1);
        entry->events[i].phase = number_field(L, "phase");
        lua_getfield(L, -1, "name");
        if (!(entry->events[i].name = memory_copy_text(luaL_checkstring(L, -1), &error)))
            raise_error(L, &error);
        lua_pop(L, 2);
    }
    lua_pop(L, 1);
}

static void read_entry(lua_State *L, BlendSpace *space, int index)
{
    BlendClip *entry = &space->clips[index];
    lua_getfield(L, -1, "clip");
    entry->clip = clip_retain(check_clip(L, -1));
    lua_pop(L, 1);
    entry->duration = clip_duration(entry->clip);
    entry->offset = number_field(L, "offset");
    entry->sync = boolean_field(L, "sync");
    space->shares_phase = space->shares_phase || entry->sync;
    int count;
    const double *place = numbers_field(L, "at", &count);
    for (int axis = 0; axis < int_min(count, space->axis_count); axis++)
        space->places[(size_t)index * (size_t)space->axis_count + (size_t)axis] = place[axis];
    read_marks(L, entry);
}

/* From a motion of lua/anim/internal/motion.lua, and the indexes of its parameters. Gives the state's index. */
static int add_state(lua_State *L)
{
    Mixer *mixer = check_mixer(L);
    Error error;
    BlendSpace *space = mixer_add_state(mixer, (int)lua_rawlen(L, 2), (int)lua_rawlen(L, 3), &error);
    if (!space)
        raise_error(L, &error);
    for (int axis = 0; axis < space->axis_count; axis++, lua_pop(L, 1)) {
        lua_rawgeti(L, 3, axis + 1);
        space->parameters[axis] = check_integer(L, -1, 0, mixer->parameter_capacity - 1);
    }
    lua_settop(L, 2);
    space->speed = number_field(L, "speed");
    space->holds = boolean_field(L, "holds");
    for (int i = 0; i < space->clip_count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 2, i + 1);
        read_entry(L, space, i);
    }
    lua_pushinteger(L, mixer->state_count - 1);
    return 1;
}

static int set_parameter(lua_State *L)
{
    Error error;
    if (!mixer_set_parameter(check_mixer(L), check_integer(L, 2, 0, INT_MAX - 1), check_number(L, 3), &error))
        raise_error(L, &error);
    return 0;
}

/* Takes the speed, and whether there is root motion. */
static int configure(lua_State *L)
{
    Mixer *mixer = check_mixer(L);
    mixer->speed = check_number(L, 2);
    mixer->root_motion = lua_toboolean(L, 3);
    return 0;
}

/* Takes the skeleton, a state's index and the options of `play`. */
static int switch_state(lua_State *L)
{
    Mixer *mixer = check_mixer(L);
    lua_settop(L, 4);
    const MixerSwitch change = {.state = check_integer(L, 3, 0, mixer->state_count - 1),
                                .fade = number_field(L, "fade"),
                                .phase = boolean_field(L, "phase") ? number_field(L, "phase") : NAN,
                                .sync = boolean_field(L, "sync"),
                                .inertial = boolean_field(L, "inertial")};
    Skeleton *skeleton = change.inertial && change.fade > 0 ? check_pose_to_change(L, 2) : NULL;
    Error error;
    if (!mixer_switch(mixer, &change, skeleton, scratch(L), &error))
        raise_error(L, &error);
    return 0;
}

static int weigh(lua_State *L)
{
    mixer_weigh(check_mixer(L));
    return 0;
}

static int current(lua_State *L)
{
    lua_pushinteger(L, mixer_state(check_mixer(L)));
    return 1;
}

static int phase(lua_State *L)
{
    lua_pushnumber(L, mixer_phase(check_mixer(L)));
    return 1;
}

static int time_left(lua_State *L)
{
    lua_pushnumber(L, mixer_time_left(check_mixer(L)));
    return 1;
}

static int is_finished(lua_State *L)
{
    lua_pushboolean(L, mixer_is_finished(check_mixer(L)));
    return 1;
}

/* A mirrored character turns the other way. */
static void move_root(lua_State *L, int index, Trs motion)
{
    const Vec3 move = motion.translation;
    const Quat turn = motion.rotation;
    const bool moves = move.x != 0 || move.y != 0 || move.z != 0;
    const bool turns = turn.x != 0 || turn.y != 0 || turn.z != 0 || turn.w != 1;
    if (!moves && !turns)
        return;
    Object *object = check_skeleton_to_change(L, index);
    check_unattached(L, object, moves ? "position" : "rotation");
    Skeleton *skeleton = skeleton_object_posed(object);
    Trs placement = skeleton_placement(skeleton);
    const Quat rotation = quat_normalize(placement.rotation);
    if (moves)
        placement.translation = vec3_add(placement.translation, quat_rotate(rotation, vec3_mul(move, placement.scale)));
    if (turns)
        placement.rotation =
            quat_normalize(quat_mul(rotation, quat_normalize(ik_mirror(turn, ik_signs(placement.scale)))));
    const Vec3 at = placement.translation;
    if (!(fabs(at.x) <= LIMIT_MAGNITUDE && fabs(at.y) <= LIMIT_MAGNITUDE && fabs(at.z) <= LIMIT_MAGNITUDE))
        raise_message(L, "root motion would take skeleton \"%s\" more than %g m away", object->name, LIMIT_MAGNITUDE);
    skeleton_place(skeleton, placement);
}

/* The arguments of `advance`, after the mixer. */
enum { SKELETON = 2, START, SECONDS, TO_END, EVENTS, STATE_NAMES };

static void list_event(void *context, const char *name, double time)
{
    lua_State *L = context;
    lua_createtable(L, 0, 3);
    lua_pushstring(L, name);
    lua_setfield(L, -2, "name");
    set_number_field(L, "time", time);
    lua_rawgeti(L, STATE_NAMES, mixer_state(check_mixer(L)));
    lua_setfield(L, -2, "state");
    lua_rawseti(L, EVENTS, (lua_Integer)lua_rawlen(L, EVENTS) + 1);
}

static int advance(lua_State *L)
{
    Mixer *mixer = check_mixer(L);
    const EventListener listener = {list_event, L, scratch(L), luaL_checknumber(L, START),
                                    luaL_checknumber(L, SECONDS)};
    luaL_checktype(L, EVENTS, LUA_TTABLE);
    luaL_checktype(L, STATE_NAMES, LUA_TTABLE);
    Trs motion;
    Error error;
    if (!mixer_travel(mixer, listener.seconds, &motion, &error))
        raise_error(L, &error);
    move_root(L, SKELETON, motion);
    if (!mixer_advance(mixer, &listener, lua_toboolean(L, TO_END), &error))
        raise_error(L, &error);
    return 0;
}

static int pose(lua_State *L)
{
    Error error;
    if (!mixer_pose(check_mixer(L), check_pose_to_change(L, 2), scratch(L), &error))
        raise_error(L, &error);
    return 0;
}

/* `doubles` is `size` bytes of nothing else. */
static void set_numbers(lua_State *L, const char *key, const void *doubles, size_t size)
{
    const int count = (int)(size / sizeof(double));
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(L, ((const double *)doubles)[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, key);
}

static void push_layer(lua_State *L, const MixerLayer *layer, int clip_count)
{
    lua_newtable(L);
    set_number_field(L, "state", layer->state);
    set_number_field(L, "age", layer->age);
    set_number_field(L, "fade", layer->fade);
    set_number_field(L, "time", layer->cursor.at.time);
    set_number_field(L, "phase", layer->cursor.at.phase);
    set_number_field(L, "pace", layer->cursor.pace);
    set_number_field(L, "leader", layer->cursor.leader + 1);
    set_numbers(L, "weights", layer->cursor.weights, (size_t)clip_count * sizeof(double));
    set_numbers(L, "turns", layer->turns, (size_t)layer->turn_count * sizeof(Vec3));
}

static void push_lead(lua_State *L, const Lead *lead)
{
    lua_newtable(L);
    set_number_field(L, "age", lead->age);
    set_number_field(L, "fade", lead->fade);
    set_number_field(L, "bones", lead->bone_count);
    set_numbers(L, "root", (Vec3[]){lead->velocity, lead->spin}, 2 * sizeof(Vec3));
    set_numbers(L, "channels", lead->channels, (size_t)lead_channel_count(lead) * sizeof(LeadChannel));
}

/* Gives the layers, each with the index of its `state`, and the lead or false. */
static int save(lua_State *L)
{
    const Mixer *mixer = check_mixer(L);
    lua_createtable(L, mixer->layer_count, 0);
    for (int i = 0; i < mixer->layer_count; i++) {
        push_layer(L, &mixer->layers[i], mixer->states[mixer->layers[i].state].clip_count);
        lua_rawseti(L, -2, i + 1);
    }
    if (mixer->lead.channels)
        push_lead(L, &mixer->lead);
    else
        lua_pushboolean(L, false);
    return 2;
}

static void check_fits(lua_State *L, bool fits)
{
    if (!fits)
        raise_message(L, "the state must be one that get_frame_state gave, of a player with the same states");
}

static int count_field(lua_State *L, const char *key, int least, int most)
{
    const double count = number_field(L, key);
    check_fits(L, count >= least && count <= most);
    return (int)count;
}

static MixerLayer read_layer(lua_State *L, const Mixer *mixer)
{
    MixerLayer layer = {.state = count_field(L, "state", 0, mixer->state_count - 1),
                        .cursor.at = {number_field(L, "time"), number_field(L, "phase")},
                        .cursor.pace = number_field(L, "pace"),
                        .age = number_field(L, "age"),
                        .fade = number_field(L, "fade")};
    const BlendSpace *space = &mixer->states[layer.state];
    layer.cursor.leader = count_field(L, "leader", space->shares_phase, space->clip_count) - 1;
    int count;
    layer.cursor.weights = numbers_field(L, "weights", &count);
    check_fits(L, count == space->clip_count);
    layer.turns = (Vec3 *)numbers_field(L, "turns", &count);
    layer.turn_count = count / 3;
    return layer;
}

static Lead read_lead(lua_State *L)
{
    enum { CHANNEL_NUMBERS = sizeof(LeadChannel) / sizeof(double) };
    Lead lead = {.age = number_field(L, "age"), .fade = number_field(L, "fade")};
    int count;
    const double *root = numbers_field(L, "root", &count);
    check_fits(L, count == 6 && lead.fade > 0);
    lead.velocity = (Vec3){root[0], root[1], root[2]};
    lead.spin = (Vec3){root[3], root[4], root[5]};
    lead.channels = (LeadChannel *)numbers_field(L, "channels", &count);
    lead.bone_count = count_field(L, "bones", 0, count / CHANNEL_NUMBERS / LEAD_BONE_CHANNELS);
    lead.morph_count = count / CHANNEL_NUMBERS - lead.bone_count * LEAD_BONE_CHANNELS;
    return lead;
}

/* Takes a table of the `layers`, which are tables, and the `lead`. Neither has a metatable, so no script runs. */
static int restore(lua_State *L)
{
    Mixer *mixer = check_mixer(L);
    lua_settop(L, 2);
    const int count = push_list(L, "layers");
    MixerLayer *layers = SCRATCH(L, MixerLayer, count);
    for (int i = 0; i < count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, i + 1);
        layers[i] = read_layer(L, mixer);
    }
    const Lead lead = lua_getfield(L, 2, "lead") == LUA_TTABLE ? read_lead(L) : (Lead){0};
    check_fits(L, count > 0);
    Error error;
    if (!mixer_restore(mixer, layers, count, &lead, &error))
        raise_error(L, &error);
    return 0;
}

static void destroy(void *userdata)
{
    mixer_free(userdata);
}

void push_player_support(lua_State *L)
{
    static const UserdataClass class = {.type = USERDATA_MIXER, .name = "mixer", .destroy = destroy};
    static const luaL_Reg functions[] = {
        {"new", new_mixer},
        {"add_state", add_state},
        {"set_parameter", set_parameter},
        {"configure", configure},
        {"switch", switch_state},
        {"weigh", weigh},
        {"current", current},
        {"phase", phase},
        {"time_left", time_left},
        {"is_finished", is_finished},
        {"advance", advance},
        {"pose", pose},
        {"save", save},
        {"restore", restore},
        {NULL, NULL},
    };
    if (!script_of(L)->userdata_classes[USERDATA_MIXER])
        define_userdata(L, &class);
    lua_newtable(L);
    set_functions(L, functions);
}
