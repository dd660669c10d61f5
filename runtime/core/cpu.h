/* How work is run. No result may depend on any field. */
#pragma once

#include <stdint.h>

#include <stdbool.h>

/* A processor that has one has all those before it. */
typedef enum SimdPath { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512 } SimdPath;

typedef struct Cpu {
    SimdPath simd;
    int threads;        /* the most to use; 0 counts as 1 */
    bool always_shares; /* the solver uses them all even where that is slower, as `runtime verify` needs */
} Cpu;

/* The widest vector path of this processor, and all the cores that the process may use. */
Cpu cpu_detect(void);

/* Starts the worker threads now, and returns the bytes of address space that their stacks take. OpenMP ends the
 * process where it cannot start one, as it could not under a cap on memory. */
uint64_t cpu_start_threads(const Cpu *cpu);

/* "avx512", "avx2", or the baseline's name: "sse2", "neon" or "scalar". */
const char *simd_name(SimdPath path);

/* Seconds on a monotonic clock, for progress and pacing only. */
double clock_seconds(void);

/* A file named *_kernel.c is compiled for the baseline and for AVX2. Its header declares a function with
 *     KERNEL_DECLARE(void, pose_blend, (Pose *out, const Pose *a));
 * the file defines `void KERNEL(pose_blend)(Pose *out, const Pose *a)`, and callers write
 *     KERNEL_FOR(cpu.simd, pose_blend)(out, a); */
#define KERNEL_DECLARE(result, name, parameters)                                                                       \
    result name##_baseline parameters;                                                                                 \
    result name##_avx2 parameters

/* One of the Makefile's WIDE_KERNELS, which are written over wide.h, is compiled for AVX-512 too. The unit tests alone
 * have a fourth build, which is as wide without it. */
#define WIDE_KERNEL_DECLARE(result, name, parameters)                                                                  \
    KERNEL_DECLARE(result, name, parameters);                                                                          \
    result name##_avx512 parameters;                                                                                   \
    result name##_wide parameters

#if defined(KERNEL_AVX512)
#define KERNEL(name) name##_avx512
#elif defined(KERNEL_WIDE)
#define KERNEL(name) name##_wide
#elif defined(KERNEL_AVX2)
#define KERNEL(name) name##_avx2
#else
#define KERNEL(name) name##_baseline
#endif

#ifdef __x86_64__
#define KERNEL_FOR(path, name) ((path) >= SIMD_AVX2 ? name##_avx2 : name##_baseline)
#define WIDE_KERNEL_FOR(path, name) ((path) == SIMD_AVX512 ? name##_avx512 : KERNEL_FOR(path, name))
#else
#define KERNEL_FOR(path, name) ((void)(path), name##_baseline)
#define WIDE_KERNEL_FOR(path, name) KERNEL_FOR(path, name)
#endif
