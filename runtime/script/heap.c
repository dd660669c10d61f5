/* Every block is malloc's own and of the size that Lua asked for, so any of them may be resized or freed as usual. */
#include "script/heap.h"

#include "core/sanitizer.h"

#include <lauxlib.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    SIZE_STEP = sizeof(void *),
    LARGEST_KEPT = 96,
    MOST_KEPT_BYTES = SANITIZED ? 0 : 16 << 20, /* a kept block would hide a use after free */
};

typedef struct Spare {
    struct Spare *next;
} Spare;

typedef struct Heap {
    Spare *spares[LARGEST_KEPT / SIZE_STEP + 1]; /* by size */
    size_t kept_bytes;
} Heap;

static bool is_kept_size(size_t size)
{
    return size > 0 && size <= LARGEST_KEPT && size % SIZE_STEP == 0;
}

static void *take(Heap *heap, size_t size)
{
    Spare *spare = is_kept_size(size) ? heap->spares[size / SIZE_STEP] : NULL;
    if (!spare)
        return malloc(size);
    heap->spares[size / SIZE_STEP] = spare->next;
    heap->kept_bytes -= size;
    __builtin_prefetch(spare->next);
    return spare;
}

static void give_back(Heap *heap, Spare *block, size_t size)
{
    if (!block || !is_kept_size(size) || heap->kept_bytes + size > MOST_KEPT_BYTES) {
        free(block);
        return;
    }
    block->next = heap->spares[size / SIZE_STEP];
    heap->spares[size / SIZE_STEP] = block;
    heap->kept_bytes += size;
}

static void *allocate(void *heap, void *block, size_t old_size, size_t size)
{
    if (size > 0)
        return block ? realloc(block, size) : take(heap, size);
    give_back(heap, block, old_size);
    return NULL;
}

lua_State *heap_new_state(void)
{
    Heap *heap = calloc(1, sizeof *heap);
    lua_State *L = heap ? luaL_newstate() : NULL;
    if (L)
        lua_setallocf(L, allocate, heap);
    else
        free(heap);
    return L;
}

void heap_close_state(lua_State *L)
{
    void *context;
    lua_getallocf(L, &context);
    lua_close(L);
    Heap *heap = context;
    for (size_t i = 0; i <= LARGEST_KEPT / SIZE_STEP; i++)
        for (Spare *spare = heap->spares[i], *next; spare; spare = next) {
            next = spare->next;
            free(spare);
        }
    free(heap);
}
