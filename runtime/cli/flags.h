/* Options as a command line spells them, and those that every command takes. */
#pragma once

#include "core/options.h"

/* What every command takes. */
typedef struct CommonOptions {
    int threads; /* 0 for all */
    int simd;
    bool quiet, verbose, help, version;
} CommonOptions;

enum { SIMD_CHOICE_AUTO, SIMD_CHOICE_AVX2, SIMD_CHOICE_BASELINE };

extern const OptionTable common_options;

/* An option as it is typed ("--no-bake", "-o"), the name of its argument ("" where it takes none), and its help. */
enum { FLAG_SIZE = 48 };
typedef struct Flag {
    char spelling[FLAG_SIZE], argument[FLAG_SIZE];
    const char *help;
} Flag;

Flag flag_describe(const Option *option);
