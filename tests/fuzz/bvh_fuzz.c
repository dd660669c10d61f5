/* Any bytes as a BVH file. What is accepted must be accepted again as it was tidied, with the added root. */
#include "formats/bvh_tidy.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Error error;
    Arena arena = {0};
    TidyBvh first = {0}, second = {0};
    if (bvh_tidy((Bytes){data, size}, &first, &arena, &error) &&
        !(bvh_tidy(buffer_bytes(&first.text), &second, &arena, &error) && second.joint_count == first.joint_count + 1))
        abort();
    buffer_free(&first.text);
    buffer_free(&second.text);
    arena_free(&arena);
    return 0;
}
