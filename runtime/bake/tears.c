/* A pair of vertices is one sortable number, with the lower vertex in its upper half. */
#include "bake/tears.h"

#include <stdlib.h>

static uint64_t pair_key(const Tears *tears, uint32_t a, uint32_t b)
{
    const uint64_t first = tears->welds ? tears->welds[a] : a, second = tears->welds ? tears->welds[b] : b;
    return first < second ? first << 32 | second : second << 32 | first;
}

static int compare_keys(const void *a, const void *b)
{
    const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

bool tears_read(Tears *tears, const Frame *frame, const FrameObject *object, const uint32_t *welds, Arena *arena,
                Error *error)
{
    *tears = (Tears){.welds = welds};
    const Channel *torn = frame_find_channel(frame, object->name, "torn");
    if (!torn || torn->type != CHANNEL_INT32 || torn->component_count != 2)
        return true;
    tears->keys = ARENA_NEW(arena, uint64_t, torn->item_count, error);
    if (!tears->keys)
        return false;
    const int32_t *ends = torn->values;
    for (int i = 0; i < torn->item_count; i++, ends += 2) {
        if (int_min(ends[0], ends[1]) < 1 || int_max(ends[0], ends[1]) > object->mesh->vertex_count)
            return error_set(error, "%s/torn names a point that \"%s\" lacks", object->name, object->name);
        tears->keys[tears->count++] = pair_key(tears, (uint32_t)ends[0] - 1, (uint32_t)ends[1] - 1);
    }
    qsort(tears->keys, (size_t)tears->count, sizeof *tears->keys, compare_keys);
    return true;
}

bool tears_hold(const Tears *tears, uint32_t a, uint32_t b)
{
    if (tears->count == 0)
        return false;
    const uint64_t key = pair_key(tears, a, b);
    return bsearch(&key, tears->keys, (size_t)tears->count, sizeof key, compare_keys) != NULL;
}
