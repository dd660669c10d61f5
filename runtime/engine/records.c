#include "engine/records.h"

#include "core/convert.h"
#include "core/limit.h"
#include "core/memory.h"
#include "core/text.h"

#include <string.h>

enum { MOST_COMPONENTS = 4 };

static bool get_number(const Value *value, double *out)
{
    *out = value->type == VALUE_INTEGER ? (double)value->integer : value->number;
    return value->type == VALUE_INTEGER || value->type == VALUE_NUMBER;
}

/* Returns how many components the item has, or 0 where it is none. */
static int get_item(const Value *item, double out[MOST_COMPONENTS])
{
    if (item->type == VALUE_VEC3 || item->type == VALUE_QUAT) {
        const size_t size = item->type == VALUE_VEC3 ? sizeof item->vec3 : sizeof item->quat;
        memcpy(out, &item->quat, size);
        return (int)(size / sizeof(double));
    }
    if (item->type != VALUE_TABLE)
        return get_number(item, out);
    const int count = item->table.item_count;
    if (count < 3 || count > MOST_COMPONENTS || item->table.field_count > 0)
        return 0;
    for (int i = 0; i < count; i++)
        if (!get_number(&item->table.items[i], &out[i]))
            return 0;
    return count;
}

static bool check_items(Table list, int *components, Error *error)
{
    *components = 1;
    for (int i = 0; i < list.item_count; i++) {
        double numbers[MOST_COMPONENTS];
        const int count = get_item(&list.items[i], numbers);
        if (count == 0)
            return convert_mismatch(&list.items[i], "a number, a vec3, a quat or a list of one of those", error);
        if (i > 0 && count != *components)
            return error_set(error, "must have items of one sort, but item %d is not like the first", i + 1);
        *components = count;
        for (int j = 0; j < count; j++)
            if (!isfinite(numbers[j]))
                return error_set(error, "must be finite, not %s", isnan(numbers[j]) ? "NaN" : "infinity");
    }
    return true;
}

static Channel *find_or_add(Records *records, const char *name, Error *error)
{
    const int index = names_find(&records->names, name);
    if (index >= 0)
        return &records->channels[index];
    const size_t length = strlen(name);
    if (length == 0 || length > LIMIT_NAME || !text_is_utf8(name, length)) {
        error_format(error, "a channel's name must be 1 to %d bytes of UTF-8 text", LIMIT_NAME);
        return NULL;
    }
    name = arena_copy_text(&records->arena, name, error);
    if (!name || !RESERVE(records->channels, records->capacity, records->count + 1, error) ||
        !names_set(&records->names, name, records->count, error))
        return NULL;
    records->channels[records->count] = (Channel){.name = name, .type = CHANNEL_FLOAT64, .component_count = 1};
    return &records->channels[records->count++];
}

bool records_set(Records *records, const char *name, const Value *value, Error *error)
{
    Table list = {.items = (Value *)value, .item_count = 1};
    int components;
    if ((value->type == VALUE_TABLE && !convert_list(&records->arena, value, &list, error)) ||
        !check_items(list, &components, error))
        return error_prefix(error, "channel \"%s\" ", name);
    Channel *channel = find_or_add(records, name, error);
    if (!channel)
        return false;
    double *values = channel->values;
    if (channel->item_count * channel->component_count < list.item_count * components)
        values = arena_take(&records->arena, (size_t)list.item_count * (size_t)components, sizeof *values, error);
    if (!values && list.item_count > 0)
        return false;
    channel->values = values;
    channel->item_count = list.item_count;
    channel->component_count = components;
    for (int i = 0; i < list.item_count; i++, values += components)
        get_item(&list.items[i], values);
    return true;
}

bool records_capture(const Records *records, Frame *frame, Error *error)
{
    for (int i = 0; i < records->count; i++) {
        const Channel *record = &records->channels[i];
        void *values = frame_add_channel(frame, record->name, NULL, record->type, record->item_count,
                                         record->component_count, error);
        if (!values)
            return error_prefix(error, "cannot record a channel: ");
        if (record->item_count > 0)
            memcpy(values, record->values,
                   (size_t)record->item_count * (size_t)record->component_count * sizeof(double));
    }
    return true;
}

void records_clear(Records *records)
{
    records->count = 0;
    names_clear(&records->names);
    arena_reset(&records->arena);
}

void records_free(Records *records)
{
    free(records->channels);
    names_free(&records->names);
    arena_free(&records->arena);
    *records = (Records){0};
}
