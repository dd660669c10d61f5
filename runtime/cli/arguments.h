/* Reading a command line against the tables of the commands, and describing those tables as --help. */
#pragma once

#include "cli/command.h"

/* What every command takes. */
typedef struct CommonOptions {
    int threads; /* 0 for all */
    int simd;
    bool quiet, verbose, help, version;
} CommonOptions;

enum { SIMD_CHOICE_AUTO, SIMD_CHOICE_BASELINE };

extern const OptionTable common_options;

typedef struct CommandLine {
    const Command *command;
    bool named; /* the command was, rather than implied */
    CommonOptions common;
    Invocation invocation; /* but for its host */
} CommandLine;

bool command_line_read(CommandLine *line, int count, char **words, Arena *arena, Error *error);

/* An option as it is typed ("--no-bake", "-o"), the name of its argument ("" where it takes none), and its help. */
enum { FLAG_SIZE = 48 };
typedef struct Flag {
    char spelling[FLAG_SIZE], argument[FLAG_SIZE];
    const char *help;
} Flag;

Flag flag_describe(const Option *option);

/* "runtime diff A B" */
void command_write_usage(const Command *command, Buffer *out);

/* For the first command, that of the whole program. */
void command_write_help(const Command *command, Buffer *out);
