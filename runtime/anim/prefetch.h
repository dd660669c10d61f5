#pragma once

#include "core/lanes.h"
#include "core/memory.h"

/* Asks for a few cache lines. Inlined, since gcc drops the calls of a function that does nothing else. */
LANES_INLINE void prefetch(const void *start, size_t size)
{
#pragma GCC unroll 8
    for (size_t at = 0; at < size; at += MEMORY_ALIGNMENT)
        __builtin_prefetch((const char *)start + at);
}
