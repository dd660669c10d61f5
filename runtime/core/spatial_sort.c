#include "core/spatial_sort.h"

#include "core/aabb.h"

#include <stdlib.h>

static int compare_keys(const void *first, const void *second)
{
    const Located *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void swap(Located *a, Located *b)
{
    const Located kept = *a;
    *a = *b;
    *b = kept;
}

/* Quickselect: puts the least `wanted` first, in any order. What an unlucky run of pivots leaves is sorted instead. */
static void select_least(Located *items, int count, int wanted)
{
    for (int64_t budget = (int64_t)8 * count; wanted > 0 && wanted < count && budget > 0; budget -= count) {
        swap(&items[count / 2], &items[count - 1]);
        const Located pivot = items[count - 1];
        int less = 0;
        for (int i = 0; i < count - 1; i++) {
            const int is_less =
                (items[i].key < pivot.key) | ((items[i].key == pivot.key) & (items[i].index < pivot.index));
            swap(&items[i], &items[less]);
            less += is_less;
        }
        swap(&items[less], &items[count - 1]);
        const int passed = wanted > less ? less + 1 : 0;
        count = passed ? count - passed : less;
        items += passed;
        wanted -= passed;
    }
    if (wanted > 0 && wanted < count)
        qsort(items, (size_t)count, sizeof *items, compare_keys);
}

void spatial_sort(Located *items, int count, int leaf_size)
{
    if (count <= leaf_size)
        return;
    Aabb box = AABB_EMPTY;
    for (int i = 0; i < count; i++)
        aabb_add(&box, vec3_from_float3(items[i].place));
    const Vec3 size = vec3_sub(box.high, box.low);
    const bool along_x = size.x >= size.y && size.x >= size.z, along_y = size.y >= size.z;
    for (int i = 0; i < count; i++)
        items[i].key = along_x ? items[i].place.x : along_y ? items[i].place.y : items[i].place.z;
    const int half = (count + leaf_size - 1) / leaf_size / 2 * leaf_size;
    /* Only the last split decides the order within a leaf. */
    if (half > leaf_size)
        select_least(items, count, half);
    else
        qsort(items, (size_t)count, sizeof *items, compare_keys);
    spatial_sort(items, half, leaf_size);
    spatial_sort(items + half, count - half, leaf_size);
}
