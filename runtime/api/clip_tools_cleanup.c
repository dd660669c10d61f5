#include "api/clip_tools_cleanup.h"

#include "api/clip_userdata.h"
#include "api/skeleton_arguments.h"
#include "api/skeleton_human.h"
#include "motion/clip_cleanup.h"
#include "motion/clip_mirror.h"
#include "motion/clip_tools.h"

static void set_bone(lua_State *L, const Rig *rig, int bone)
{
    lua_pushstring(L, bone == NO_BONE ? NULL : rig->bones[bone].name);
    lua_setfield(L, -2, "bone");
}

int list_clip_contacts(lua_State *L)
{
    const Clip *clip = check_clip(L, 1);
    Object *skeleton = check_skeleton(L, 2);
    const HumanBones human = check_human_bones(L, skeleton, clip, "contacts");
    FootContacts contacts;
    Error error;
    if (!clip_contacts(clip, skeleton_object_rig(skeleton), &human, scratch(L), &contacts, &error))
        raise_error(L, &error);
    lua_createtable(L, contacts.count, 0);
    for (int i = 0; i < contacts.count; i++) {
        lua_createtable(L, 0, 3);
        set_bone(L, skeleton_object_rig(skeleton), contacts.items[i].bone);
        set_number_field(L, "from", contacts.items[i].from);
        set_number_field(L, "to", contacts.items[i].to);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

typedef struct PlantOptions {
    Value contacts;
    double floor;
} PlantOptions;

static const Option plant_rows[] = {
    OPTION(PlantOptions, contacts, VALUE, "when each foot rests: a list of {bone, from, to}"),
    OPTION(PlantOptions, floor, NUMBER, "the floor's height in the skeleton's space"),
};
static const PlantOptions plant_defaults = {0};
static const OptionTable plant_options = {OPTION_TABLE(PlantOptions, plant_rows), .defaults = &plant_defaults};

/* A contact's part, by its name or by its place in a list. */
static const Value *contact_part(const Value *contact, const char *key, int place)
{
    if (contact->type != VALUE_TABLE)
        return NULL;
    return place < contact->table.item_count ? &contact->table.items[place] : value_field(contact, key);
}

static FootContacts check_contacts(lua_State *L, Object *skeleton, const Value *list)
{
    if (list->type != VALUE_TABLE || list->table.field_count > 0)
        raise_message(L, "plant: contacts must be a list of {bone, from, to}");
    const FootContacts contacts = {SCRATCH(L, FootContact, list->table.item_count), list->table.item_count};
    for (int i = 0; i < contacts.count; i++) {
        const Value *given = &list->table.items[i], *bone = contact_part(given, "bone", 0);
        const Value *from = contact_part(given, "from", 1), *to = contact_part(given, "to", 2);
        FootContact *contact = &contacts.items[i];
        Error error;
        if (!bone || !from || !to)
            raise_message(L, "plant: contact %d must have a bone, from and to", i + 1);
        if (!skeleton_object_bone(skeleton, bone, &contact->bone, &error) ||
            !convert_number(from, &contact->from, &error) || !convert_number(to, &contact->to, &error))
            raise_message(L, "plant: contact %d: %s", i + 1, error.message);
    }
    return contacts;
}

int plant_clip(lua_State *L)
{
    const Clip *clip = check_clip(L, 1);
    Object *skeleton = check_skeleton(L, 2);
    PlantOptions options;
    check_options(L, 3, &plant_options, "plant", &options);
    const HumanBones human = check_human_bones(L, skeleton, clip, "plant");
    const bool is_given = options.contacts.type != VALUE_NIL;
    const FootContacts contacts = is_given ? check_contacts(L, skeleton, &options.contacts) : (FootContacts){0};
    Error error;
    Clip **userdata = push_empty_clip(L);
    *userdata =
        clip_plant(clip, skeleton_object_rig(skeleton), &human, is_given ? &contacts : NULL, options.floor, &error);
    return finish_userdata(L, &error);
}

int mark_clip_steps(lua_State *L)
{
    const Clip *clip = check_clip(L, 1);
    Object *skeleton = check_skeleton(L, 2);
    const HumanBones human = check_human_bones(L, skeleton, clip, "mark_steps");
    Error error;
    Clip **userdata = push_empty_clip(L);
    *userdata = clip_mark_steps(clip, skeleton_object_rig(skeleton), &human, &error);
    return finish_userdata(L, &error);
}

static void set_fault(lua_State *L, const char *key, const Rig *rig, ClipFault fault, double scale)
{
    lua_createtable(L, 0, 3);
    set_number_field(L, "value", fault.value * scale);
    set_bone(L, rig, fault.bone);
    set_number_field(L, "time", fault.time);
    lua_setfield(L, -2, key);
}

int check_clip_faults(lua_State *L)
{
    const Clip *clip = check_clip(L, 1);
    Object *skeleton = check_skeleton(L, 2);
    const Rig *rig = skeleton_object_rig(skeleton);
    ClipCheck check;
    Error error;
    if (!clip_check(clip, rig, NULL, &check, &error))
        raise_error(L, &error);
    const Vec3 scale = skeleton_placement(skeleton_object_posed(skeleton)).scale;
    lua_createtable(L, 0, 4);
    if (check.has_feet) {
        set_fault(L, "slide", rig, check.slide, fabs(scale.z));
        set_fault(L, "depth", rig, check.depth, fabs(scale.y));
    }
    set_fault(L, "pop", rig, check.pop, 1);
    set_fault(L, "seam", rig, check.seam, 1);
    return 1;
}

int find_clip_cycle(lua_State *L)
{
    const Clip *clip = check_clip(L, 1);
    const Rig *rig = skeleton_object_rig(check_skeleton(L, 2));
    ClipCycle cycle;
    Error error;
    if (!clip_find_cycle(clip, rig, NULL, &cycle, &error))
        raise_error(L, &error);
    if (!cycle.found) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushnumber(L, cycle.from);
    lua_pushnumber(L, cycle.to);
    return 2;
}

int mirror_clip(lua_State *L)
{
    const Clip *clip = check_clip(L, 1);
    Object *skeleton = check_skeleton(L, 2);
    const HumanBones human = check_human_bones(L, skeleton, clip, "mirror");
    Error error;
    Clip **userdata = push_empty_clip(L);
    Character *character = character_new(skeleton_object_rig(skeleton), &human, skeleton_first_clip(skeleton), &error);
    *userdata = character ? clip_mirror(clip, character, &error) : NULL;
    character_free(character);
    return finish_userdata(L, &error);
}

typedef struct SmoothOptions {
    double cutoff;
} SmoothOptions;

static const Option smooth_rows[] = {
    OPTION(SmoothOptions, cutoff, NUMBER, "the highest frequency that is kept, in Hz")};
static const SmoothOptions smooth_defaults = {.cutoff = 8};
static const OptionTable smooth_options = {OPTION_TABLE(SmoothOptions, smooth_rows), .defaults = &smooth_defaults};

int smooth_clip(lua_State *L)
{
    const Clip *clip = check_clip(L, 1);
    SmoothOptions options;
    check_options(L, 2, &smooth_options, "smooth", &options);
    Error error;
    Clip **userdata = push_empty_clip(L);
    *userdata = clip_smooth(clip, options.cutoff, &error);
    return finish_userdata(L, &error);
}
