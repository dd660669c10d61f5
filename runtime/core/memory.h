/* The heap. Sizes are checked for overflow, and a refusal is an Error like any other. Release with free(). */
#pragma once

#include "core/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum { MEMORY_ALIGNMENT = 64 }; /* a cache line, and enough for Lanes */

/* `count` zeroed items. NULL means failure, even where `count` is 0. */
void *memory_new(size_t count, size_t size, Error *error);
void *memory_new_aligned(size_t count, size_t size, Error *error);
#define NEW(type, count, error) ((type *)memory_new((size_t)(count), sizeof(type), error))
#define NEW_ALIGNED(type, count, error) ((type *)memory_new_aligned((size_t)(count), sizeof(type), error))

/* Reports that so much could not be had, and returns NULL. */
void *memory_refuse(size_t count, size_t size, Error *error);

void *memory_copy(const void *items, size_t count, size_t size, Error *error);
char *memory_copy_text(const char *text, Error *error);

/* Makes room for `needed` items in a growing array, whose pointer is at `address`. New room is zeroed. */
bool memory_reserve(void *address, int *capacity, int needed, size_t size, Error *error);
#define RESERVE(items, capacity, needed, error)                                                                        \
    ((needed) <= (capacity) || memory_reserve(&(items), &(capacity), needed, sizeof(__typeof__(*(items))), error))

/* Caps the whole process, libraries included, so that a request past `bytes` is refused before it is taken. The cap
 * only ever tightens. Returns the one before, for memory_restore_limit. */
uint64_t memory_limit(uint64_t bytes);
void memory_restore_limit(uint64_t previous);

/* The machine's memory, in bytes. */
uint64_t memory_installed(void);
