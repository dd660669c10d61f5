#include "core/memory.h"

#include "core/sanitizer.h"

#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 4 };

void *memory_refuse(size_t count, size_t size, Error *error)
{
    error_format(error, "not enough memory for %.1f MB more; [limits] memory sets the cap",
                 (double)count * (double)size / 1e6);
    return NULL;
}

/* Never 0, so that NULL always means failure. */
static bool total_size(size_t count, size_t size, size_t *total)
{
    if (__builtin_mul_overflow(count, size, total) || *total > PTRDIFF_MAX)
        return false;
    *total += *total == 0;
    return true;
}

void *memory_new(size_t count, size_t size, Error *error)
{
    size_t total;
    void *items = total_size(count, size, &total) ? calloc(1, total) : NULL;
    return items ? items : memory_refuse(count, size, error);
}

void *memory_new_aligned(size_t count, size_t size, Error *error)
{
    size_t total;
    void *items;
    if (!total_size(count, size, &total) || posix_memalign(&items, MEMORY_ALIGNMENT, total) != 0)
        return memory_refuse(count, size, error);
    return memset(items, 0, total);
}

void *memory_copy(const void *items, size_t count, size_t size, Error *error)
{
    void *copy = memory_new(count, size, error);
    if (copy && count > 0)
        memcpy(copy, items, count * size);
    return copy;
}

char *memory_copy_text(const char *text, Error *error)
{
    return memory_copy(text, strlen(text) + 1, 1, error);
}

bool memory_reserve(void *address, int *capacity, int needed, size_t size, Error *error)
{
    if (needed <= *capacity)
        return true;
    int grown = *capacity > INT_MAX / 2 ? INT_MAX : 2 * *capacity;
    grown = grown < FIRST_CAPACITY ? FIRST_CAPACITY : grown;
    grown = grown < needed ? needed : grown;

    char *items;
    memcpy(&items, address, sizeof items);
    size_t total;
    items = total_size((size_t)grown, size, &total) ? realloc(items, total) : NULL;
    if (!items)
        return memory_refuse((size_t)grown, size, error);
    memset(items + (size_t)*capacity * size, 0, (size_t)(grown - *capacity) * size);
    memcpy(address, &items, sizeof items);
    *capacity = grown;
    return true;
}

uint64_t memory_limit(uint64_t bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_DATA, &limit) != 0)
        return RLIM_INFINITY;
    const uint64_t previous = limit.rlim_cur;
    /* AddressSanitizer reserves terabytes of address space, which any cap would refuse. */
    if (bytes < previous && !SANITIZED)
        memory_restore_limit(bytes);
    return previous;
}

void memory_restore_limit(uint64_t previous)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_DATA, &limit) == 0) {
        limit.rlim_cur = previous;
        setrlimit(RLIMIT_DATA, &limit);
    }
}

uint64_t memory_installed(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}
