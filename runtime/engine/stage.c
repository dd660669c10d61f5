/* Making, naming, finding and destroying objects. */
#include "engine/stage.h"

#include "core/limit.h"
#include "core/memory.h"
#include "engine/world.h"
#include "scene/scene_file.h"

#include <stdio.h>
#include <string.h>

enum { NO_SLOT = -1, DEFAULT_NAME_SIZE = 48 };

void stage_init(Stage *stage, const Kind *const *kinds, const Host *host, Inputs *inputs)
{
    *stage = (Stage){.kinds = kinds,
                     .host = host,
                     .inputs = inputs,
                     .models = {.host = host, .inputs = inputs},
                     .first_free = NO_SLOT};
    options_default(&world_options, &stage->world);
}

void stage_free(Stage *stage)
{
    stage_clear(stage);
    model_cache_free(&stage->models);
    world_free(stage->physics);
    obstacles_free(&stage->obstacles);
    followers_free(&stage->followers);
    names_free(&stage->names);
    free(stage->slots);
    free((void *)stage->order);
    stage_init(stage, stage->kinds, stage->host, stage->inputs);
}

const Kind *stage_find_kind(const Stage *stage, const char *name)
{
    const Kind *const *kind = stage->kinds;
    while (*kind && strcmp((*kind)->name, name) != 0)
        kind++;
    return *kind;
}

int stage_kind_index(const Stage *stage, const Kind *kind)
{
    int index = 0;
    while (stage->kinds[index] && stage->kinds[index] != kind)
        index++;
    return index;
}

static bool check_name(const Stage *stage, const char *name, Error *error)
{
    const size_t length = strlen(name);
    if (length == 0)
        return error_set(error, "an object's name may not be empty");
    if (!limit_check((int64_t)length, LIMIT_NAME, "bytes in an object's name", error))
        return false;
    if (!text_is_utf8(name, length))
        return error_set(error, "an object's name must be UTF-8 text");
    if (section_find(name) != SECTION_OBJECT)
        return error_set(error, "an object may not be named \"%s\", like a section of a scene", name);
    const Object *other = stage_find(stage, name);
    return !other || error_set(error, "there is already a %s named \"%s\"", other->kind->name, name);
}

static const char *default_name(Stage *stage, const Kind *kind, char name[DEFAULT_NAME_SIZE], int *number)
{
    do
        snprintf(name, DEFAULT_NAME_SIZE, "%s%d", kind->name, ++*number);
    while (stage_find(stage, name));
    return name;
}

/* Going back in time brings a slot's count of uses back too. Mixing in the kind and the name then lets an old handle
 * find the same object made again, and no other. */
static uint32_t make_generation(uint32_t uses, const Kind *kind, const char *name)
{
    const Hash hash = hash_chain(hash_bytes(kind->name, strlen(kind->name)), hash_bytes(name, strlen(name)));
    uint32_t mixed;
    memcpy(&mixed, hash.bytes, sizeof mixed);
    return (mixed + 2 * uses) | 1;
}

Object *stage_install(Stage *stage, const Kind *kind, const char *name, Handle handle, Error *error)
{
    if (!RESERVE(stage->order, stage->order_capacity, stage->names.count + 1, error))
        return NULL;
    Object *object = memory_new_aligned(1, kind->size, error);
    char *own_name = object ? memory_copy_text(name, error) : NULL;
    if (!own_name || !names_set(&stage->names, own_name, (int)handle.slot, error)) {
        free(own_name);
        free(object);
        return NULL;
    }
    *object = (Object){.kind = kind, .stage = stage, .handle = handle, .name = own_name};
    stage->slots[handle.slot].object = object;
    stage->slots[handle.slot].generation = handle.generation;
    stage->revision++;
    stage_reorder(object);
    obstacles_note_new(&stage->obstacles, object);
    followers_note(object);
    return object;
}

static bool ensure_free_slot(Stage *stage, Error *error)
{
    if (stage->first_free != NO_SLOT)
        return true;
    if (!limit_check(stage->slot_count + 1, LIMIT_OBJECTS, "objects", error) ||
        !RESERVE(stage->slots, stage->slot_capacity, stage->slot_count + 1, error))
        return false;
    stage->slots[stage->slot_count] = (StageSlot){.next_free = NO_SLOT};
    stage->first_free = stage->slot_count++;
    return true;
}

Object *stage_create_empty(Stage *stage, const Kind *kind, const ObjectDefinition *definition, Error *error)
{
    char numbered[DEFAULT_NAME_SIZE];
    int number = stage_tally(stage, kind)->last_number;
    const char *name = definition->name ? definition->name : default_name(stage, kind, numbered, &number);
    if (!check_name(stage, name, error) || !ensure_free_slot(stage, error))
        return NULL;
    StageSlot *slot = &stage->slots[stage->first_free];
    const Handle handle = {(uint32_t)stage->first_free, make_generation(++slot->uses, kind, name)};
    Object *object = stage_install(stage, kind, name, handle, error);
    if (!object)
        return NULL;
    stage->first_free = slot->next_free;
    stage_tally(stage, kind)->last_number = number;
    object->serial = ++stage->last_serial;
    object->baked = definition->bake;
    return object;
}

Object *stage_create(Stage *stage, const Kind *kind, const void *definition, const OptionContext *context, Error *error)
{
    const int number = stage_tally(stage, kind)->last_number;
    Object *object = stage_create_empty(stage, kind, definition, error);
    if (!object || kind->create(object, definition, context, error))
        return object;
    stage_destroy(stage, object);
    stage_tally(stage, kind)->last_number = number;
    return NULL;
}

Object *stage_create_from(Stage *stage, const Kind *kind, const Value *fields, const OptionContext *context,
                          Error *error)
{
    void *definition = arena_take(context->arena, 1, kind->options->size, error);
    if (!definition || !options_read(kind->options, fields, definition, context, error))
        return NULL;
    return stage_create(stage, kind, definition, context, error);
}

void stage_destroy(Stage *stage, Object *object)
{
    stage_tally(stage, object->kind)->refused += object->refused;
    object->kind->destroy(object);
    StageSlot *slot = &stage->slots[object->handle.slot];
    slot->object = NULL;
    slot->next_free = stage->first_free;
    stage->first_free = (int)object->handle.slot;
    names_remove(&stage->names, object->name);
    stage->revision++;
    stage_reorder(object);
    stage->obstacles.is_listed = false;
    free(object->name);
    free(object);
}

void stage_clear(Stage *stage)
{
    for (int slot = stage->slot_count - 1; slot >= 0; slot--)
        if (stage->slots[slot].object)
            stage_destroy(stage, stage->slots[slot].object);
    stage->first_free = NO_SLOT;
    for (int slot = stage->slot_count - 1; slot >= 0; slot--) {
        stage->slots[slot].next_free = stage->first_free;
        stage->first_free = slot;
    }
    memset(stage->tallies, 0, sizeof stage->tallies);
}

Object *stage_find(const Stage *stage, const char *name)
{
    const int slot = names_find(&stage->names, name);
    return slot < 0 ? NULL : stage->slots[slot].object;
}

Object *stage_require(Stage *stage, const Kind *kind, const char *name, Error *error)
{
    Object *object = stage_find(stage, name);
    if (object && (!kind || object->kind == kind))
        return object;
    if (object) {
        error_format(error, "\"%s\" is a %s, not a %s", name, object->kind->name, kind->name);
        return NULL;
    }
    Suggestion suggestion = {.wrong = name};
    for (int slot = 0; slot < stage->slot_count; slot++) {
        const Object *other = stage->slots[slot].object;
        if (other && (!kind || other->kind == kind))
            suggestion_offer(&suggestion, other->name);
    }
    error_format(error, "there is no %s \"%s\"", kind ? kind->name : "object", name);
    suggestion_append(&suggestion, error);
    return NULL;
}

static int compare_order(const void *left, const void *right)
{
    return object_compare(*(Object *const *)left, *(Object *const *)right);
}

Object *const *stage_order(Stage *stage, int *count)
{
    if (stage->order_is_stale) {
        stage->order_count = 0;
        for (int slot = 0; slot < stage->slot_count; slot++)
            if (stage->slots[slot].object)
                stage->order[stage->order_count++] = stage->slots[slot].object;
        if (stage->order_count > 1)
            qsort((void *)stage->order, (size_t)stage->order_count, sizeof(Object *), compare_order);
        stage->order_is_stale = false;
    }
    *count = stage->order_count;
    return stage->order;
}

void stage_reorder(const Object *object)
{
    object->stage->order_is_stale = true;
    if (object->is_listed)
        object->stage->obstacles.is_listed = false;
}

KindTally *stage_tally(Stage *stage, const Kind *kind)
{
    return &stage->tallies[stage_kind_index(stage, kind)];
}

int stage_refused(Stage *stage, const Kind *kind)
{
    int refused = stage_tally(stage, kind)->refused;
    for (int slot = 0; slot < stage->slot_count; slot++)
        if (stage->slots[slot].object && stage->slots[slot].object->kind == kind)
            refused += stage->slots[slot].object->refused;
    return refused;
}

void stage_forget_refusals(Stage *stage)
{
    for (int kind = 0; kind < KIND_LIMIT; kind++)
        stage->tallies[kind].refused = 0;
    for (int slot = 0; slot < stage->slot_count; slot++) {
        Object *object = stage->slots[slot].object;
        if (!object)
            continue;
        object->refused = 0;
        if (object->kind->forget_counts)
            object->kind->forget_counts(object);
    }
}
