#include "core/options.h"

#include "core/path.h"
#include "core/text.h"

#include <limits.h>
#include <string.h>

enum { MOST_OPTIONS = 64 }; /* in a table and its bases: one bit each */

void options_default(const OptionTable *table, void *definition)
{
    if (table->defaults)
        memcpy(definition, table->defaults, table->size);
    else
        memset(definition, 0, table->size);
}

const Option *options_at(const OptionTable *table, int index)
{
    for (; table; table = table->base) {
        if (index < table->count)
            return &table->options[index];
        index -= table->count;
    }
    return NULL;
}

static int find_index(const OptionTable *table, const char *name, bool any_case)
{
    const Option *option;
    for (int i = 0; (option = options_at(table, i)); i++)
        if (any_case ? text_equal_ignoring_case(option->name, name) : strcmp(option->name, name) == 0)
            return i;
    return -1;
}

const Option *options_find(const OptionTable *table, const char *name)
{
    const int index = find_index(table, name, false);
    return index < 0 ? NULL : options_at(table, index);
}

void options_suggest(const OptionTable *table, Suggestion *suggestion)
{
    const Option *option;
    for (int i = 0; (option = options_at(table, i)); i++)
        suggestion_offer(suggestion, option->name);
}

static bool check_range(const Option *option, double number, double type_limit, Error *error)
{
    const bool above = option->flags & OPTION_ABOVE_MINIMUM;
    const bool ranged = option->minimum != 0 || option->maximum != 0;
    const double low = ranged || above ? fmax(option->minimum, -type_limit) : -type_limit;
    const double high = ranged && option->maximum >= option->minimum ? fmin(option->maximum, type_limit) : type_limit;
    if ((above ? number > low : number >= low) && number <= high)
        return true;
    char texts[3][NUMBER_TEXT_SIZE];
    const char *lowest = text_from_double(texts[0], low), *highest = text_from_double(texts[1], high);
    const char *given = text_from_double(texts[2], number);
    if (number <= low && (above || high >= INT_MAX))
        return error_set(error, "must be %s %s, not %s", above ? "more than" : "at least", lowest, given);
    if (above)
        return error_set(error, "must be at most %s, not %s", highest, given);
    return error_set(error, "must be from %s to %s, not %s", lowest, highest, given);
}

static bool read_choice(const Option *option, const Value *value, int *out, Error *error)
{
    for (int i = 0; value_is_text(value) && option->choices[i]; i++) {
        if (value->type == VALUE_WRITTEN ? text_equal_ignoring_case(value->text, option->choices[i])
                                         : strcmp(value->text, option->choices[i]) == 0) {
            *out = i;
            return true;
        }
    }
    char description[VALUE_DESCRIPTION_SIZE];
    Suggestion suggestion = {.wrong = value_is_text(value) ? value->text : NULL};
    error_format(error, "must be ");
    for (int i = 0; option->choices[i]; i++) {
        error_format_after(error, "%s\"%s\"", i == 0 ? "" : option->choices[i + 1] ? ", " : " or ", option->choices[i]);
        if (suggestion.wrong)
            suggestion_offer(&suggestion, option->choices[i]);
    }
    error_format_after(error, ", not %s", value_describe(description, value));
    return suggestion_append(&suggestion, error);
}

bool option_read_path(const Value *value, const OptionContext *context, const char **path, Error *error)
{
    const char *text;
    if (!convert_text(value, &text, error))
        return false;
    if (!*text)
        return error_set(error, "must be a path, not empty");
    *path = path_beside(context->arena, value->place ? value->place->file : context->origin, text, error);
    return *path != NULL;
}

/* Room for one more in a list that grows in an arena, which doubles at each power of two. */
static void *grow_list(Arena *arena, void *items, int count, size_t size, Error *error)
{
    if (count > 0 && (count & (count - 1)) != 0)
        return items;
    void *grown = arena_new(arena, count > 0 ? 2 * (size_t)count : 1, size, error);
    if (grown && count > 0)
        memcpy(grown, items, (size_t)count * size);
    return grown;
}

static bool add_paths(const Value *value, const OptionContext *context, PathList *list, Error *error)
{
    const bool several = value->type == VALUE_TABLE;
    for (int i = 0; i < (several ? value->table.item_count : 1); i++) {
        list->paths = grow_list(context->arena, (void *)list->paths, list->count, sizeof *list->paths, error);
        if (!list->paths ||
            !option_read_path(several ? &value->table.items[i] : value, context, &list->paths[list->count], error))
            return false;
        list->count++;
    }
    return true;
}

static bool add_value(const Value *value, const OptionContext *context, Value *list, Error *error)
{
    if (value->type != VALUE_WRITTEN) {
        *list = *value;
        return true;
    }
    if (list->type != VALUE_TABLE)
        *list = (Value){.type = VALUE_TABLE, .place = value->place, .table = {0}};
    list->table.items = grow_list(context->arena, list->table.items, list->table.item_count, sizeof(Value), error);
    if (list->table.items)
        value_append(list, *value);
    return list->table.items != NULL;
}

static bool is_false(const Value *value)
{
    Error ignored;
    bool boolean;
    if (value->type == VALUE_WRITTEN && text_equal_ignoring_case(value->text, "none"))
        return true;
    const bool zero = value->type == VALUE_WRITTEN && strcmp(value->text, "0") == 0;
    return value->type == VALUE_NIL || (!zero && convert_boolean(value, &boolean, &ignored) && !boolean);
}

static bool read_integer(const Option *option, const Value *value, int *out, Error *error)
{
    int64_t integer;
    if (!convert_integer(value, &integer, error) || !check_range(option, (double)integer, INT_MAX, error))
        return false;
    *out = (int)integer;
    return true;
}

/* Lists are added to; every other member is replaced. */
static bool read_member(const Option *option, const Value *value, void *member, const OptionContext *context,
                        Error *error)
{
    switch (option->type) {
    case OPTION_BOOLEAN:
        return convert_boolean(value, member, error);
    case OPTION_INTEGER:
        return read_integer(option, value, member, error);
    case OPTION_LONG:
        return convert_integer(value, member, error) &&
               check_range(option, (double)*(int64_t *)member, INFINITY, error);
    case OPTION_BYTES:
        return convert_bytes(value, member, error) && check_range(option, (double)*(int64_t *)member, INFINITY, error);
    case OPTION_NUMBER_OR_FALSE:
        *(double *)member = OPTION_UNSET;
        if (is_false(value))
            return true;
        /* fall through */
    case OPTION_NUMBER:
        return convert_number(value, member, error) && check_range(option, *(double *)member, INFINITY, error);
    case OPTION_TEXT:
        return convert_text(value, member, error);
    case OPTION_PATH:
        return option_read_path(value, context, member, error);
    case OPTION_CHOICE:
        return read_choice(option, value, member, error);
    case OPTION_VEC3:
        return convert_vec3(value, member, error);
    case OPTION_SCALE:
        return convert_scale(value, member, error);
    case OPTION_QUAT:
        return convert_quat(value, member, error);
    case OPTION_COLOR:
        return convert_color(value, member, error);
    case OPTION_FRAMES:
        return convert_frames(value, member, error);
    case OPTION_SIZE:
        return convert_size(value, member, error);
    case OPTION_PATHS:
        return add_paths(value, context, member, error);
    case OPTION_VALUE:
        *(Value *)member = *value;
        return true;
    case OPTION_VALUES:
        return add_value(value, context, member, error);
    }
    return error_set(error, "has no type");
}

bool option_prefix(const char *name, const Value *value, const OptionContext *context, Error *error)
{
    const bool is_section = context->subject && context->subject[0] == '[';
    if (context->subject)
        error_format_before(error, "%s%s %s ", context->subject, is_section ? "" : ":", name);
    else
        error_format_before(error, "%s ", name);
    return place_prefix(value->place, error);
}

bool option_set(const Option *option, const Value *value, void *definition, const OptionContext *context, Error *error)
{
    return read_member(option, value, (char *)definition + option->offset, context, error) ||
           option_prefix(option->name, value, context, error);
}

static bool refuse_key(const OptionTable *table, const Field *field, const OptionContext *context, Error *error)
{
    char description[VALUE_DESCRIPTION_SIZE];
    error_format(error, "%s has no %s %s", context->subject, field->value.type == VALUE_WRITTEN ? "key" : "option",
                 value_describe(description, &field->key));
    if (value_is_text(&field->key)) {
        Suggestion suggestion = {.wrong = field->key.text};
        options_suggest(table, &suggestion);
        suggestion_append(&suggestion, error);
    }
    return place_prefix(field->value.place, error);
}

/* `given` has a bit for each option met so far. */
static bool read_field(const OptionTable *table, const Field *field, uint64_t *given, void *definition,
                       const OptionContext *context, Error *error)
{
    const bool written = field->key.type == VALUE_WRITTEN || field->value.type == VALUE_WRITTEN;
    const int index = value_is_text(&field->key) ? find_index(table, field->key.text, written) : -1;
    if (index < 0 || index >= MOST_OPTIONS)
        return refuse_key(table, field, context, error);
    const Option *option = options_at(table, index);
    if (*given >> index & 1 && option->type != OPTION_PATHS && option->type != OPTION_VALUES) {
        error_format(error, "is given twice");
        return option_prefix(option->name, &field->value, context, error);
    }
    *given |= UINT64_C(1) << index;
    return option_set(option, &field->value, definition, context, error);
}

bool options_read(const OptionTable *table, const Value *fields, void *definition, const OptionContext *context,
                  Error *error)
{
    options_default(table, definition);
    const bool is_table = fields && fields->type == VALUE_TABLE;
    if (fields && fields->type != VALUE_NIL && (!is_table || fields->table.item_count > 0)) {
        char description[VALUE_DESCRIPTION_SIZE];
        return error_set(error, "%s takes a table of named options, not %s", context->subject,
                         is_table ? "a list" : value_describe(description, fields));
    }
    uint64_t given = 0;
    for (int i = 0; is_table && i < fields->table.field_count; i++)
        if (!read_field(table, &fields->table.fields[i], &given, definition, context, error))
            return false;
    const Option *option;
    for (int i = 0; i < MOST_OPTIONS && (option = options_at(table, i)); i++) {
        if (option->flags & OPTION_REQUIRED && !(given >> i & 1)) {
            error_format(error, "%s needs \"%s\": %s", context->subject, option->name, option->help);
            return place_prefix(fields ? fields->place : NULL, error);
        }
    }
    return true;
}

static bool make_pair(Arena *arena, int a, int b, Value *value, Error *error)
{
    if (!value_new_table(arena, 2, 0, value, error))
        return false;
    value_append(value, value_integer(a));
    value_append(value, value_integer(b));
    return true;
}

static bool make_paths(Arena *arena, const PathList *list, Value *value, Error *error)
{
    if (!value_new_table(arena, list->count, 0, value, error))
        return false;
    for (int i = 0; i < list->count; i++)
        value_append(value, value_text(list->paths[i]));
    return true;
}

/* Nil where `first`, the value's first number, is not set. */
static Value if_set(double first, Value value)
{
    return option_is_set(first) ? value : (Value){.type = VALUE_NIL};
}

static Value get_simple(const Option *option, const void *member)
{
    const double *number = member;
    const Color *color = member;
    switch (option->type) {
    case OPTION_BOOLEAN:
        return value_boolean(*(const bool *)member);
    case OPTION_INTEGER:
        return value_integer(*(const int *)member);
    case OPTION_LONG:
    case OPTION_BYTES:
        return value_integer(*(const int64_t *)member);
    case OPTION_NUMBER:
        return if_set(*number, value_number(*number));
    case OPTION_NUMBER_OR_FALSE:
        return option_is_set(*number) ? value_number(*number) : value_boolean(false);
    case OPTION_TEXT:
    case OPTION_PATH:
        return value_text(*(const char *const *)member);
    case OPTION_CHOICE:
        return value_text(*(const int *)member < 0 ? NULL : option->choices[*(const int *)member]);
    case OPTION_VEC3:
    case OPTION_SCALE:
        return if_set(*number, value_vec3(*(const Vec3 *)member));
    case OPTION_QUAT:
        return if_set(*number, value_quat(*(const Quat *)member));
    case OPTION_COLOR:
        return if_set(color->red, value_vec3((Vec3){color->red, color->green, color->blue}));
    default:
        return *(const Value *)member;
    }
}

bool option_get(const Option *option, const void *definition, Arena *arena, Value *value, Error *error)
{
    const void *member = (const char *)definition + option->offset;
    const FrameRange *frames = member;
    const PictureSize *size = member;
    if (option->type == OPTION_FRAMES)
        return make_pair(arena, frames->first, frames->last, value, error);
    if (option->type == OPTION_SIZE)
        return make_pair(arena, size->width, size->height, value, error);
    if (option->type == OPTION_PATHS)
        return make_paths(arena, member, value, error);
    *value = get_simple(option, member);
    return true;
}
