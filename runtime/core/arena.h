/* Many allocations with one lifetime. A zeroed Arena is empty and ready. */
#pragma once

#include "core/error.h"

#include <stddef.h>

typedef struct Arena {
    struct ArenaBlock *block; /* the newest */
    size_t used;              /* of that block */
} Arena;

/* `count` zeroed items, aligned to 16 bytes. NULL means failure, even where `count` is 0. */
void *arena_new(Arena *arena, size_t count, size_t size, Error *error);
#define ARENA_NEW(arena, type, count, error) ((type *)arena_new(arena, (size_t)(count), sizeof(type), error))

/* The same, left uninitialised, for a caller that fills all of it. */
void *arena_take(Arena *arena, size_t count, size_t size, Error *error);

/* `length` bytes of `text`, and a terminator. */
char *arena_copy_span(Arena *arena, const char *text, size_t length, Error *error);
char *arena_copy_text(Arena *arena, const char *text, Error *error);
char *arena_format(Arena *arena, Error *error, const char *format, ...) PRINTF_LIKE(3);

/* Forgets every allocation but keeps the room, so that the same work again takes nothing from the heap. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
