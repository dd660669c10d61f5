#include "cli/arguments.h"

#include "core/file.h"

#include <stdio.h>
#include <string.h>

enum { MOST_THREADS = 1024 };

static const char *const simd_choices[] = {[SIMD_CHOICE_AUTO] = "auto", [SIMD_CHOICE_BASELINE] = "baseline", NULL};

static const Option common_rows[] = {
    OPTION(CommonOptions, threads, INTEGER, "N: the most threads to use; all the cores by default", .minimum = 1,
           .maximum = MOST_THREADS),
    OPTION(CommonOptions, simd, CHOICE, "auto|baseline: the vector path; both give the same bits",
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

/* `word` may go on with "=VALUE". */
static const Option *find_flag(const OptionTable *table, const char *word)
{
    const size_t length = strcspn(word, "=");
    const Option *option;
    for (int i = 0; (option = options_at(table, i)); i++) {
        const Flag flag = flag_describe(option);
        if (strlen(flag.spelling) == length && strncmp(flag.spelling, word, length) == 0)
            return option;
    }
    return NULL;
}

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1];
}

static bool append_help_hint(const CommandLine *line, Error *error)
{
    return error_append(error, "\nSee `runtime %s%s--help`.", line->named ? line->command->name : "",
                        line->named ? " " : "");
}

static bool refuse_flag(const CommandLine *line, const char *word, Arena *arena, Error *error)
{
    const OptionTable *const tables[] = {line->command->options, &common_options};
    Suggestion suggestion = {.wrong = word};
    const Option *option;
    for (int table = 0; table < 2; table++) {
        for (int i = 0; (option = options_at(tables[table], i)); i++) {
            const char *spelling = arena_copy_text(arena, flag_describe(option).spelling, error);
            if (spelling)
                suggestion_offer(&suggestion, spelling);
        }
    }
    error_format(error, "there is no option \"%s\"", word);
    suggestion_append(&suggestion, error);
    return append_help_hint(line, error);
}

/* Moves `at` on to the option's argument, where that is the next word. */
static bool read_flag(CommandLine *line, char **words, int *at, void *definition, Arena *arena, Error *error)
{
    const char *word = strcmp(words[*at], "-h") == 0 ? "--help" : words[*at], *equals = strchr(word, '=');
    const Option *own = find_flag(line->command->options, word), *option = own ? own : find_flag(&common_options, word);
    if (!option)
        return refuse_flag(line, word, arena, error);
    const Flag flag = flag_describe(option);
    const char *text = equals ? equals + 1 : option->type == OPTION_BOOLEAN ? "yes" : words[++*at];
    if (!text)
        return error_set(error, "%s needs %s after it", flag.spelling, flag.argument);
    Option spelled = *option;
    spelled.name = flag.spelling;
    const Value value = value_written(text, NULL);
    return option_set(&spelled, &value, own ? definition : &line->common, &(OptionContext){.arena = arena}, error);
}

static const Command *command_named(const char *name)
{
    for (int i = 1; commands[i]; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}

/* The command is the first word that is no common option; with no such word, it is the REPL. Returns its index, or 0
 * where none is named. */
static int find_command(CommandLine *line, int count, char **words)
{
    int at = 1;
    for (const Option *option; at < count && (option = find_flag(&common_options, words[at])); at++)
        at += option->type != OPTION_BOOLEAN && !strchr(words[at], '=');
    const Command *named = at < count ? command_named(words[at]) : NULL;
    line->named = named != NULL;
    line->command = named ? named : at < count ? commands[0] : command_named("repl");
    return named ? at : 0;
}

/* A first word with no extension that is no file was meant as a command. */
static bool check_not_mistyped(const CommandLine *line, Error *error)
{
    const char *word = line->invocation.operand_count > 0 ? line->invocation.operands[0] : ".";
    if (line->named || strpbrk(word, "./") || file_exists(word))
        return true;
    Suggestion suggestion = {.wrong = word};
    for (int i = 1; commands[i]; i++)
        if (commands[i]->summary)
            suggestion_offer(&suggestion, commands[i]->name);
    error_format(error, "there is no command or file \"%s\"", word);
    suggestion_append(&suggestion, error);
    return append_help_hint(line, error);
}

static bool check_operands(const CommandLine *line, Error *error)
{
    const Command *command = line->command;
    const int count = line->invocation.operand_count;
    if (count >= command->fewest_operands && (count <= command->most_operands || command->most_operands < 0))
        return true;
    Buffer usage = {0};
    command_write_usage(command, &usage);
    if (count < command->fewest_operands)
        error_format(error, "something is missing; the form is `%s`", buffer_text(&usage));
    else
        error_format(error, "\"%s\" is one too many; the form is `%s`",
                     line->invocation.operands[command->most_operands], buffer_text(&usage));
    buffer_free(&usage);
    return append_help_hint(line, error);
}

/* Required options are looked for by the words that named them. */
static bool check_required(const CommandLine *line, int count, char **words, Error *error)
{
    const OptionTable *table = line->command->options;
    const Option *option;
    for (int i = 0; (option = options_at(table, i)); i++) {
        bool missing = option->flags & OPTION_REQUIRED;
        for (int at = 1; at < count && missing; at++)
            missing = find_flag(table, words[at]) != option;
        if (missing) {
            const Flag flag = flag_describe(option);
            error_format(error, "%s %s is needed: %s", flag.spelling, flag.argument, flag.help);
            return append_help_hint(line, error);
        }
    }
    return true;
}

bool command_line_read(CommandLine *line, int count, char **words, Arena *arena, Error *error)
{
    *line = (CommandLine){0};
    if (count > 1 && strcmp(words[1], "help") == 0 && !file_exists(words[1]))
        words[1] = (char *)"--help";
    const int command_at = find_command(line, count, words);
    const OptionTable *table = line->command->options;
    const char **operands = ARENA_NEW(arena, const char *, count + 1, error);
    void *definition = arena_new(arena, 1, table ? table->size : 0, error);
    if (!operands || !definition)
        return false;
    if (table)
        options_default(table, definition);
    line->invocation = (Invocation){.operands = operands, .options = definition, .arena = arena};
    bool options_ended = false;
    for (int at = 1; at < count; at++) {
        if (at == command_at)
            continue;
        if (options_ended || !is_flag(words[at]))
            operands[line->invocation.operand_count++] = words[at];
        else if (strcmp(words[at], "--") == 0)
            options_ended = true;
        else if (!read_flag(line, words, &at, definition, arena, error))
            return false;
    }
    return line->common.help || line->common.version ||
           (check_not_mistyped(line, error) && check_operands(line, error) &&
            check_required(line, count, words, error));
}
