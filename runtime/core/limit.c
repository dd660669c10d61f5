#include "core/limit.h"

#include <inttypes.h>

bool limit_check(int64_t count, int64_t limit, const char *what, Error *error)
{
    return count <= limit || error_set(error, "%" PRId64 " %s is more than the limit of %" PRId64, count, what, limit);
}
