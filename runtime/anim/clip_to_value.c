/* A clip as plain data: tables, text and numbers alone, so that any serialiser can take it. */
#include "anim/clip_data.h"

enum { MOST_FIELDS = 12 }; /* of any table here */

/* Remembers a failure, so that a whole tree is built with one check at the end. */
typedef struct Builder {
    Arena *arena;
    Error *error;
    bool failed;
} Builder;

static Value new_table(Builder *builder, int item_room, int field_room)
{
    Value table = {0};
    builder->failed =
        builder->failed || !value_new_table(builder->arena, item_room, field_room, &table, builder->error);
    return table;
}

static void append(const Builder *builder, Value *table, Value item)
{
    if (!builder->failed)
        value_append(table, item);
}

static void put(const Builder *builder, Value *table, const char *key, Value value)
{
    if (!builder->failed)
        value_add_field(table, key, value);
}

static Value number_list(Builder *builder, const double *numbers, int count)
{
    Value list = new_table(builder, count, 0);
    for (int i = 0; i < count; i++)
        append(builder, &list, value_number(numbers[i]));
    return list;
}

static Value vector_list(Builder *builder, Vec3 v)
{
    return number_list(builder, (double[]){v.x, v.y, v.z}, 3);
}

static Value row_list(Builder *builder, const Curve *curve, const double *rows)
{
    Value list = new_table(builder, curve->key_count, 0);
    for (int key = 0; key < curve->key_count; key++)
        append(builder, &list, number_list(builder, rows + (size_t)key * (size_t)curve->width, curve->width));
    return list;
}

static Value curve_table(Builder *builder, const Curve *curve)
{
    Value table = new_table(builder, 0, MOST_FIELDS);
    put(builder, &table, "interpolation", value_text(interpolation_names[curve->interpolation]));
    put(builder, &table, "times", number_list(builder, curve->times, curve->key_count));
    put(builder, &table, "values", row_list(builder, curve, curve->values));
    if (curve->in_tangents) {
        put(builder, &table, "in_tangents", row_list(builder, curve, curve->in_tangents));
        put(builder, &table, "out_tangents", row_list(builder, curve, curve->out_tangents));
    }
    return table;
}

static Value track_table(Builder *builder, const Track *track, bool with_bone)
{
    Value table = new_table(builder, 0, MOST_FIELDS);
    if (with_bone)
        put(builder, &table, "bone",
            track->bone_name ? value_text(track->bone_name) : value_integer(track->bone_index + 1));
    for (int channel = 0; channel < TRACK_CHANNEL_COUNT; channel++) {
        const Curve *curve = &track->curves[channel];
        if (curve->key_count > 0 || curve->interpolation != INTERPOLATE_LINEAR)
            put(builder, &table, track_channel_names[channel], curve_table(builder, curve));
    }
    return table;
}

static Value event_list(Builder *builder, const Clip *clip)
{
    Value list = new_table(builder, clip->event_count, 0);
    for (int i = 0; i < clip->event_count; i++) {
        Value event = new_table(builder, 0, 2);
        put(builder, &event, "time", value_number(clip->events[i].time));
        put(builder, &event, "name", value_text(clip->events[i].name));
        append(builder, &list, event);
    }
    return list;
}

static Value bone_list(Builder *builder, const Rig *rig)
{
    Value list = new_table(builder, rig->bone_count, 0);
    for (int i = 0; i < rig->bone_count; i++) {
        const Bone *bone = &rig->bones[i];
        double rotation[4];
        quat_to_numbers(bone->rest.rotation, rotation);
        Value table = new_table(builder, 0, MOST_FIELDS);
        put(builder, &table, "name", value_text(bone->name));
        if (bone->parent != NO_BONE)
            put(builder, &table, "parent", value_integer(bone->parent + 1));
        put(builder, &table, "position", vector_list(builder, bone->rest.translation));
        put(builder, &table, "rotation", number_list(builder, rotation, 4));
        put(builder, &table, "scale", vector_list(builder, bone->rest.scale));
        append(builder, &list, table);
    }
    return list;
}

bool track_to_value(const Track *track, Arena *arena, Value *value, Error *error)
{
    Builder builder = {.arena = arena, .error = error};
    *value = track_table(&builder, track, true);
    return !builder.failed;
}

bool clip_to_value(const Clip *clip, Arena *arena, Value *value, Error *error)
{
    Builder builder = {.arena = arena, .error = error};
    Value tracks = new_table(&builder, clip->track_count, 0);
    for (int i = 0; i < clip->track_count; i++)
        append(&builder, &tracks, track_table(&builder, clip->tracks[i], true));

    *value = new_table(&builder, 0, MOST_FIELDS);
    put(&builder, value, "kind", value_text("skeletal"));
    put(&builder, value, "version", value_integer(CLIP_DATA_VERSION));
    put(&builder, value, "name", value_text(clip->name));
    if (clip->duration > 0)
        put(&builder, value, "duration", value_number(clip->duration));
    put(&builder, value, "loop", value_boolean(clip->loop));
    put(&builder, value, "additive", value_boolean(clip->additive));
    put(&builder, value, "velocity", vector_list(&builder, clip->velocity));
    put(&builder, value, "events", event_list(&builder, clip));
    put(&builder, value, "tracks", tracks);
    if (clip->root_motion)
        put(&builder, value, "root_motion", track_table(&builder, clip->root_motion, false));
    if (clip->rig)
        put(&builder, value, "skeleton", bone_list(&builder, clip->rig));
    return !builder.failed;
}
