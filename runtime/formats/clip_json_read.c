/* Reading a clip file: Jansson parses it, and its tree becomes the plain data that clips are made from. */
#include "formats/clip_json.h"

#include "anim/clip_data.h"
#include "core/limit.h"
#include "core/text.h"

#include <jansson.h>

static bool convert(json_t *json, int depth, Arena *arena, Value *value, Error *error);

static bool convert_table(json_t *json, int depth, Arena *arena, Value *table, Error *error)
{
    if (!limit_check(depth, LIMIT_NESTING, "levels of nesting", error) ||
        !value_new_table(arena, (int)json_array_size(json), (int)json_object_size(json), table, error))
        return false;
    Value value;
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (!convert(json_array_get(json, i), depth + 1, arena, &value, error))
            return false;
        value_append(table, value);
    }
    for (void *field = json_object_iter(json); field; field = json_object_iter_next(json, field)) {
        if (!convert(json_object_iter_value(field), depth + 1, arena, &value, error))
            return false;
        if (value.type != VALUE_NIL)
            value_add_field(table, json_object_iter_key(field), value);
    }
    return true;
}

static bool convert(json_t *json, int depth, Arena *arena, Value *value, Error *error)
{
    if (json_is_array(json) || json_is_object(json))
        return convert_table(json, depth, arena, value, error);
    if (json_is_number(json))
        *value = value_number(json_number_value(json));
    else if (json_is_boolean(json))
        *value = value_boolean(json_is_true(json));
    else
        *value = value_text(json_string_value(json));
    return true;
}

Clip *clip_json_parse(const char *path, Bytes text, Error *error)
{
    text = text_skip_bom(text);
    json_error_t problem;
    /* Read as an integer, -0 would lose its sign. */
    json_t *json = json_loadb(text.data ? (const char *)text.data : "", text.size,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &problem);
    if (!json) {
        error_format(error, "%s:%d: not valid JSON: %s", path, int_max(problem.line, 1), problem.text);
        return NULL;
    }
    Arena arena = {0};
    Value value;
    Clip *clip = convert(json, 0, &arena, &value, error) ? clip_from_value(&value, &arena, error) : NULL;
    if (!clip)
        error_format_before(error, "%s: ", path);
    arena_free(&arena);
    json_decref(json);
    return clip;
}

Clip *clip_json_read(const char *path, Inputs *inputs, Error *error)
{
    Buffer text = {0};
    Clip *clip =
        inputs_read_file(inputs, path, &text, error) ? clip_json_parse(path, buffer_bytes(&text), error) : NULL;
    buffer_free(&text);
    return clip;
}
