#include "cli/help.h"

#include "cli/flags.h"

#include <string.h>

enum { WIDTH = 100, TEXT_COLUMN = 28 };

/* Goes on from `column`, and starts each further line at `indent`. */
static void write_wrapped(Buffer *out, const char *text, int column, int indent)
{
    for (bool first = true; *text; first = false) {
        const int length = (int)strcspn(text, " \n");
        if (!first && (text[-1] == '\n' || column + 1 + length > WIDTH)) {
            buffer_print(out, "\n%*s", indent, "");
            column = indent;
        } else if (!first) {
            buffer_print(out, " ");
            column++;
        }
        buffer_print(out, "%.*s", length, text);
        column += length;
        text += length + (text[length] != '\0');
    }
    buffer_print(out, "\n");
}

static void write_row(Buffer *out, const char *name, const char *argument, const char *text)
{
    const int used = (int)(strlen(name) + strlen(argument)) + 3;
    buffer_print(out, "  %s %s", name, argument);
    buffer_print(out, used < TEXT_COLUMN ? "%*s" : "\n%*s", used < TEXT_COLUMN ? TEXT_COLUMN - used : TEXT_COLUMN, "");
    write_wrapped(out, text, TEXT_COLUMN, TEXT_COLUMN);
}

static void write_options(Buffer *out, const OptionTable *table)
{
    const Option *option;
    for (int i = 0; (option = options_at(table, i)); i++) {
        const Flag flag = flag_describe(option);
        write_row(out, flag.spelling, flag.argument, flag.help);
    }
}

void command_write_usage(const Command *command, Buffer *out)
{
    buffer_print(out, "runtime%s%s", *command->name ? " " : "", command->name);
    if (command->operands && *command->operands)
        buffer_print(out, " %s", command->operands);
}

void command_write_help(const Command *const *commands, const Command *command, Buffer *out)
{
    const bool whole = command == commands[0];
    buffer_print(out, "Usage: ");
    command_write_usage(command, out);
    buffer_print(out, " [OPTION...]\n%s\n", whole ? "       runtime COMMAND ...\n" : "");
    write_wrapped(out, command->description ? command->description : command->summary ? command->summary : "", 0, 0);
    if (whole) {
        buffer_print(out, "\nCommands, each of which takes --help:\n");
        for (int i = 1; commands[i]; i++)
            if (commands[i]->summary)
                write_row(out, commands[i]->name, commands[i]->operands, commands[i]->summary);
    }
    buffer_print(out, "\nOptions:\n");
    write_options(out, command->options);
    write_options(out, &common_options);
    if (whole)
        buffer_print(out, "\nExit status: 0 done; 1 a difference, or a failed test, take or check; 2 an error; "
                          "130 interrupted.\n");
}
