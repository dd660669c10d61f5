/* Writing a clip file, laid out for people and for diffs: a field or a key to a line, with the shortest decimals. */
#include "formats/clip_json.h"

#include "anim/clip_data.h"
#include "core/file.h"
#include "core/text.h"

static bool print_value(const Value *value, int depth, Buffer *out, Error *error);

static bool print_table(const Table *table, int depth, Buffer *out, Error *error)
{
    const bool is_object = table->field_count > 0;
    const int count = is_object ? table->field_count : table->item_count;
    const bool on_one_line = !is_object && (count == 0 || table->items[0].type != VALUE_TABLE);
    buffer_write_u8(out, is_object ? '{' : '[');
    for (int i = 0; i < count; i++) {
        if (on_one_line)
            buffer_print(out, "%s", i > 0 ? ", " : "");
        else
            buffer_print(out, "%s\n%*s", i > 0 ? "," : "", 2 * (depth + 1), "");
        if (is_object)
            buffer_print(out, "\"%s\": ", table->fields[i].key.text);
        if (!print_value(is_object ? &table->fields[i].value : &table->items[i], depth + 1, out, error))
            return false;
    }
    if (!on_one_line)
        buffer_print(out, "\n%*s", 2 * depth, "");
    buffer_write_u8(out, is_object ? '}' : ']');
    return true;
}

static bool print_value(const Value *value, int depth, Buffer *out, Error *error)
{
    char number[NUMBER_TEXT_SIZE];
    switch (value->type) {
    case VALUE_TABLE:
        return print_table(&value->table, depth, out, error);
    case VALUE_TEXT:
        text_write_json(out, value->text);
        return text_is_utf8(value->text, value->length) ||
               error_set(error, "the name \"%s\" is not UTF-8, so JSON cannot hold it", value->text);
    case VALUE_BOOLEAN:
        buffer_print(out, "%s", value->boolean ? "true" : "false");
        return true;
    case VALUE_INTEGER:
        buffer_print(out, "%lld", (long long)value->integer);
        return true;
    default:
        buffer_print(out, "%s", text_from_double(number, value->number));
        return true;
    }
}

bool clip_json_print(const Clip *clip, Buffer *out, Error *error)
{
    Arena arena = {0};
    Value value;
    const bool ok = clip_to_value(clip, &arena, &value, error) && print_value(&value, 0, out, error);
    buffer_write_u8(out, '\n');
    arena_free(&arena);
    return ok && buffer_check(out, error);
}

bool clip_json_write(const Clip *clip, const char *path, Error *error)
{
    Buffer text = {0};
    const bool ok = (clip_json_print(clip, &text, error) || error_prefix(error, "%s: ", path)) &&
                    file_write(path, buffer_bytes(&text), error);
    buffer_free(&text);
    return ok;
}
