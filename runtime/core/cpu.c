#include "core/cpu.h"

#include <omp.h>
#include <pthread.h>
#include <time.h>

Cpu cpu_detect(void)
{
    Cpu cpu = {.simd = SIMD_BASELINE, .threads = omp_get_max_threads()};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        cpu.simd = SIMD_AVX2;
    /* No kernel uses VBMI2. It leaves out the first processors with AVX-512, which slow their clock for it. */
    if (cpu.simd == SIMD_AVX2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi2"))
        cpu.simd = SIMD_AVX512;
#endif
    return cpu;
}

static size_t own_stack_size(void)
{
    size_t size = 0;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &size);
        pthread_attr_destroy(&attributes);
    }
    return size;
}

uint64_t cpu_start_threads(const Cpu *cpu)
{
    uint64_t bytes = 0;
#pragma omp parallel num_threads(cpu->threads > 1 ? cpu->threads : 1) reduction(+ : bytes)
    bytes += omp_get_thread_num() > 0 ? own_stack_size() : 0;
    return bytes;
}

const char *simd_name(SimdPath path)
{
    if (path == SIMD_AVX512)
        return "avx512";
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
