#include "core/cpu.h"

#include <omp.h>
#include <time.h>

Cpu cpu_detect(void)
{
    Cpu cpu = {.simd = SIMD_BASELINE, .threads = omp_get_max_threads()};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        cpu.simd = SIMD_AVX2;
#endif
    return cpu;
}

const char *simd_name(SimdPath path)
{
    if (path == SIMD_AVX2)
        return "avx2";
#if defined(__x86_64__)
    return "sse2";
#elif defined(__aarch64__)
    return "neon";
#else
    return "scalar";
#endif
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
