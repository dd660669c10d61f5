#include "core/arena.h"

#include "core/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { ALIGNMENT = 16, SMALLEST_BLOCK = 4096, LARGEST_DOUBLED_BLOCK = 1 << 24 };

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t size;
    alignas(ALIGNMENT) unsigned char bytes[];
} ArenaBlock;

static bool add_block(Arena *arena, size_t size, Error *error)
{
    ArenaBlock *block = memory_new(1, sizeof *block + size, error);
    if (!block)
        return false;
    *block = (ArenaBlock){.older = arena->block, .size = size};
    *arena = (Arena){.block = block};
    return true;
}

void *arena_take(Arena *arena, size_t count, size_t size, Error *error)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX / 2)
        return memory_refuse(count, size, error);
    total = (total + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->block || total > arena->block->size - arena->used) {
        size_t room = arena->block ? 2 * arena->block->size : SMALLEST_BLOCK;
        room = room > LARGEST_DOUBLED_BLOCK ? LARGEST_DOUBLED_BLOCK : room;
        if (!add_block(arena, total > room ? total : room, error))
            return NULL;
    }
    void *items = arena->block->bytes + arena->used;
    arena->used += total;
    return items;
}

void *arena_new(Arena *arena, size_t count, size_t size, Error *error)
{
    void *items = arena_take(arena, count, size, error);
    return items ? memset(items, 0, count * size) : NULL;
}

char *arena_copy_span(Arena *arena, const char *text, size_t length, Error *error)
{
    char *copy = arena_take(arena, length + 1, 1, error);
    if (copy) {
        if (length > 0)
            memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

char *arena_copy_text(Arena *arena, const char *text, Error *error)
{
    return arena_copy_span(arena, text, strlen(text), error);
}

char *arena_format(Arena *arena, Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_new(arena, size + 1, 1, error);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void arena_reset(Arena *arena)
{
    arena->used = 0;
    if (!arena->block || !arena->block->older)
        return;
    size_t total = 0;
    for (const ArenaBlock *block = arena->block; block; block = block->older)
        total += block->size;
    arena_free(arena);
    Error ignored; /* without the one big block, the arena just grows again */
    add_block(arena, total, &ignored);
}

void arena_free(Arena *arena)
{
    while (arena->block) {
        ArenaBlock *older = arena->block->older;
        free(arena->block);
        arena->block = older;
    }
    arena->used = 0;
}
