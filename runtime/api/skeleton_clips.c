#include "api/skeleton_clips.h"

#include "api/clip_userdata.h"
#include "api/skeleton_arguments.h"
#include "api/skeleton_lists.h"
#include "core/limit.h"
#include "objects/skeleton_object.h"

/* Exaggeration and overshooting curves stay well within this; a weight beyond it is likelier a percentage. */
enum { LIMIT_WEIGHT = 10 };

enum { PLAIN_MIX_CLIPS = 16 };

/* A clip, or the name or index of one of that skeleton's. It is borrowed. */
static Clip *check_skeleton_clip(lua_State *L, int index, Object *skeleton)
{
    Clip *clip = test_clip(L, index);
    if (clip)
        return clip;
    const Value value = check_value(L, index);
    Error error;
    if (!(clip = skeleton_object_clip(skeleton, &value, &error)))
        raise_error(L, &error);
    return clip;
}

/* A blend weight that may extrapolate past either pose. */
static double check_weight(lua_State *L, double weight, const char *what)
{
    if (fabs(weight) > LIMIT_WEIGHT)
        raise_message(L, "%s must be from %d to %d, where 1 is the whole clip, not %g", what, -LIMIT_WEIGHT,
                      LIMIT_WEIGHT, weight);
    return weight;
}

static int pose_from(lua_State *L, Object *self, const ClipSample *samples, int count)
{
    Error error;
    if (!skeleton_mix(skeleton_object_posed(self), samples, count, &error))
        raise_error(L, &error);
    return 0;
}

/* A clip and, in the next argument, a time. */
static ClipSample check_sample(lua_State *L, int index, Object *self)
{
    Clip *clip = check_skeleton_clip(L, index, self);
    return (ClipSample){clip, check_number(L, index + 1), 1};
}

static int apply(lua_State *L, Object *self)
{
    const ClipSample sample = check_sample(L, 2, self);
    return pose_from(L, self, &sample, 1);
}

static int blend(lua_State *L, Object *self)
{
    ClipSample samples[2];
    samples[0] = check_sample(L, 2, self);
    samples[1] = check_sample(L, 4, self);
    samples[1].weight = check_weight(L, check_number(L, 6), "blend: the weight");
    samples[0].weight = 1 - samples[1].weight;
    return pose_from(L, self, samples, 2);
}

static bool read_mix_entry(Object *self, const Value *entry, ClipSample *sample, Error *error)
{
    if (entry->type != VALUE_TABLE || entry->table.item_count != 3 || entry->table.field_count != 0)
        return convert_mismatch(entry, "{clip, time, weight}", error);
    const Value *items = entry->table.items;
    if (!(sample->clip = skeleton_object_clip(self, &items[0], error)))
        return error_prefix(error, "has no clip: ");
    if (!convert_number(&items[1], &sample->time, error))
        return error_prefix(error, "has a time that ");
    if (!convert_number(&items[2], &sample->weight, error))
        return error_prefix(error, "has a weight that ");
    if (sample->weight < -WEIGHT_SLACK)
        return error_set(error, "has a weight below 0: %g", sample->weight);
    sample->weight = fmax(sample->weight, 0);
    return true;
}

/* Steps through the table under the key on top of the stack. True where the next key is `item`, with its value on top.
 */
static bool next_is_item(lua_State *L, int item)
{
    return lua_next(L, -2) && lua_isinteger(L, -2) && lua_tointeger(L, -2) == item;
}

static bool read_plain_number(lua_State *L, int item, double *number)
{
    if (!next_is_item(L, item) || lua_type(L, -1) != LUA_TNUMBER)
        return false;
    *number = lua_tonumber(L, -1);
    lua_pop(L, 1);
    return fabs(*number) <= LIMIT_MAGNITUDE;
}

/* Reads the usual list, of a few clips and numbers, in one pass and with no Values. Returns their count; or 0, with
 * more on the stack, for any other list, good or bad. */
static int read_plain_mix(lua_State *L, ClipSample samples[PLAIN_MIX_CLIPS])
{
    lua_pushvalue(L, 2);
    lua_pushnil(L);
    int count = 0;
    for (; lua_next(L, -2); lua_pop(L, 1)) {
        if (count == PLAIN_MIX_CLIPS || !lua_isinteger(L, -2) || lua_tointeger(L, -2) != count + 1 ||
            !lua_istable(L, -1))
            return 0;
        ClipSample *sample = &samples[count++];
        lua_pushnil(L);
        if (!next_is_item(L, 1) || !(sample->clip = test_clip(L, -1)))
            return 0;
        lua_pop(L, 1);
        if (!read_plain_number(L, 2, &sample->time) || !read_plain_number(L, 3, &sample->weight) ||
            sample->weight < 0 || lua_next(L, -2))
            return 0;
    }
    return count;
}

static int mix(lua_State *L, Object *self)
{
    ClipSample plain[PLAIN_MIX_CLIPS];
    const int count = lua_istable(L, 2) ? read_plain_mix(L, plain) : 0;
    if (count > 0)
        return pose_from(L, self, plain, count);
    const Value list = check_value(L, 2);
    Error error;
    if (list.type != VALUE_TABLE || list.table.field_count != 0) {
        convert_mismatch(&list, "a list of {clip, time, weight}", &error);
        raise_argument(L, 2, &error);
    }
    ClipSample *samples = SCRATCH(L, ClipSample, list.table.item_count);
    for (int i = 0; i < list.table.item_count; i++)
        if (!read_mix_entry(self, &list.table.items[i], &samples[i], &error))
            raise_message(L, "mix: entry %d %s", i + 1, error.message);
    return pose_from(L, self, samples, list.table.item_count);
}

static float check_mask_weight(lua_State *L, const Value *value)
{
    double weight;
    Error error;
    if (!convert_number(value, &weight, &error))
        raise_message(L, "layer: a weight of the mask %s", error.message);
    return (float)check_unit_weight(L, weight, "layer: a weight of the mask");
}

/* A bone with its subtree, or weights by bone. */
static const float *check_mask(lua_State *L, Object *self, const Value *value)
{
    const Rig *rig = skeleton_object_rig(self);
    float *mask = SCRATCH(L, float, rig->bone_count);
    if (value->type != VALUE_TABLE) {
        const int top = check_bone_value(L, self, value);
        mask[top] = 1;
        for (int bone = top + 1; bone < rig->bone_count; bone++)
            mask[bone] = rig->bones[bone].parent == NO_BONE ? 0 : mask[rig->bones[bone].parent];
        return mask;
    }
    for (int i = 0; i < value->table.item_count + value->table.field_count; i++) {
        const Field entry = table_entry(&value->table, i);
        mask[check_bone_value(L, self, &entry.key)] = check_mask_weight(L, &entry.value);
    }
    return mask;
}

typedef struct LayerOptions {
    Value mask;
    bool additive;
} LayerOptions;

static const Option layer_rows[] = {
    OPTION(LayerOptions, mask, VALUE, "a bone with its subtree, or weights by bone"),
    OPTION(LayerOptions, additive, BOOLEAN, "whether the keys are differences, to be added to the pose"),
};

static int layer(lua_State *L, Object *self)
{
    ClipSample sample = check_sample(L, 2, self);
    const bool skips_weight = lua_istable(L, 4) && lua_isnone(L, 5);
    if (!skips_weight)
        sample.weight = check_weight(L, optional_number(L, 4, 1), "layer: the weight");
    const LayerOptions defaults = {.additive = sample.clip->additive};
    LayerOptions options;
    check_options(L, skips_weight ? 4 : 5,
                  &(OptionTable){OPTION_TABLE(LayerOptions, layer_rows), .defaults = &defaults}, "layer", &options);
    const float *mask = options.mask.type == VALUE_NIL ? NULL : check_mask(L, self, &options.mask);
    Error error;
    if (!skeleton_layer(skeleton_object_posed(self), &sample, mask, options.additive, &error))
        raise_error(L, &error);
    return 0;
}

static int add_clip(lua_State *L, Object *self)
{
    int index;
    Error error;
    if (!skeleton_object_add_clip(self, check_clip(L, 2), &index, &error))
        raise_error(L, &error);
    lua_pushinteger(L, index + 1);
    return 1;
}

int skeleton_get_clips(lua_State *L, Object *self)
{
    const SkeletonObject *skeleton = as_skeleton_object(self);
    lua_createtable(L, skeleton->clip_count, 0);
    for (int i = 0; i < skeleton->clip_count; i++) {
        push_clip(L, skeleton->clips[i]);
        lua_rawseti(L, -2, i + 1);
    }
    make_list_by_name(L, REFERENCE_CLIP);
    return 1;
}

const Method skeleton_clip_methods[] = {
    {"apply", apply, CHANGES}, {"blend", blend, CHANGES},       {"mix", mix, CHANGES},
    {"layer", layer, CHANGES}, {"add_clip", add_clip, CHANGES}, {0},
};
