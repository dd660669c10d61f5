/* A result that could not be written whole is an error, so that a full disk does not pass for a short table. */
#include "cli/output.h"

#include "core/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Tables this deep are written on one line. */
enum { COMPACT_DEPTH = 2, INDENT = 2 };

bool print_buffer(Buffer *text, Error *error)
{
    if (!buffer_check(text, error))
        return false;
    if (fwrite(buffer_text(text), 1, text->size, stdout) != text->size || fflush(stdout) != 0)
        return error_set(error, "cannot write to standard output: %s", strerror(errno));
    buffer_clear(text);
    return true;
}

static void write_json(const Value *value, int depth, Buffer *out);

static void write_table(const Table *table, int depth, Buffer *out)
{
    const bool is_list = table->field_count == 0;
    const int count = is_list ? table->item_count : table->field_count;
    const bool is_compact = depth >= COMPACT_DEPTH || count == 0;
    buffer_write_u8(out, is_list ? '[' : '{');
    for (int i = 0; i < count; i++) {
        if (i > 0)
            buffer_print(out, is_compact ? ", " : ",");
        if (!is_compact)
            buffer_print(out, "\n%*s", INDENT * (depth + 1), "");
        if (!is_list) {
            text_write_json(out, table->fields[i].key.text);
            buffer_print(out, ": ");
        }
        write_json(is_list ? &table->items[i] : &table->fields[i].value, depth + 1, out);
    }
    if (!is_compact)
        buffer_print(out, "\n%*s", INDENT * depth, "");
    buffer_write_u8(out, is_list ? ']' : '}');
}

static void write_json(const Value *value, int depth, Buffer *out)
{
    char number[NUMBER_TEXT_SIZE];
    if (value->type == VALUE_TABLE)
        write_table(&value->table, depth, out);
    else if (value_is_text(value))
        text_write_json(out, value->text);
    else if (value->type == VALUE_BOOLEAN)
        buffer_print(out, value->boolean ? "true" : "false");
    else if (value->type == VALUE_INTEGER)
        buffer_print(out, "%" PRId64, value->integer);
    else if (value->type == VALUE_NUMBER && isfinite(value->number))
        buffer_print(out, "%s", text_from_double(number, value->number));
    else
        buffer_print(out, "null");
}

bool print_json(const Value *value, Error *error)
{
    Buffer text = {0};
    write_json(value, 0, &text);
    buffer_write_u8(&text, '\n');
    const bool ok = print_buffer(&text, error);
    buffer_free(&text);
    return ok;
}
