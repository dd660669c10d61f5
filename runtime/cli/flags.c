#include "cli/flags.h"

#include <stdio.h>
#include <string.h>

enum { MOST_THREADS = 1024 };

static const char *const simd_choices[] = {
    [SIMD_CHOICE_AUTO] = "auto", [SIMD_CHOICE_AVX2] = "avx2", [SIMD_CHOICE_BASELINE] = "baseline", NULL};

static const Option common_rows[] = {
    OPTION(CommonOptions, threads, INTEGER, "N: the most threads to use; all the cores by default", .minimum = 1,
           .maximum = MOST_THREADS),
    OPTION(CommonOptions, simd, CHOICE, "auto|avx2|baseline: the widest vector path to use; all give the same bits",
           .choices = simd_choices),
    OPTION_NAMED("q", CommonOptions, quiet, BOOLEAN, "say nothing but results, warnings and errors"),
    OPTION_NAMED("v", CommonOptions, verbose, BOOLEAN, "say more"),
    OPTION(CommonOptions, help, BOOLEAN, "show how the command is used"),
    OPTION(CommonOptions, version, BOOLEAN, "show the version and the vector path"),
};

const OptionTable common_options = {OPTION_TABLE(CommonOptions, common_rows)};

Flag flag_describe(const Option *option)
{
    Flag flag = {.help = option->help};
    snprintf(flag.spelling, sizeof flag.spelling, "%s%s", option->name[1] ? "--" : "-", option->name);
    for (char *underscore; (underscore = strchr(flag.spelling, '_'));)
        *underscore = '-';
    if (option->type == OPTION_BOOLEAN)
        return flag;
    const size_t length = strcspn(option->help, " ");
    const bool named = length > 0 && option->help[length - 1] == ':' && option->help[length];
    snprintf(flag.argument, sizeof flag.argument, "%.*s", named ? (int)length - 1 : FLAG_SIZE,
             named ? option->help : "VALUE");
    flag.help += named ? length + 1 : 0;
    return flag;
}
