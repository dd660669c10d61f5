/* The man page and bash's completion, written from the tables of the commands for `make install`. */
#include "cli/flags.h"
#include "cli/help.h"
#include "cli/output.h"

#include <string.h>

/* One line of roff. Text in backquotes is bold. */
static void write_roff(Buffer *out, const char *text)
{
    bool bold = false;
    buffer_print(out, "\\&");
    for (; *text; text++) {
        if (*text == '`')
            buffer_print(out, (bold = !bold) ? "\\fB" : "\\fR");
        else if (*text == '-')
            buffer_print(out, "\\-");
        else if (*text == '\\')
            buffer_print(out, "\\e");
        else
            buffer_write_u8(out, (uint8_t)(*text == '\n' ? ' ' : *text));
    }
}

static void write_man_options(Buffer *out, const OptionTable *table)
{
    const Option *option;
    for (int i = 0; (option = options_at(table, i)); i++) {
        const Flag flag = flag_describe(option);
        buffer_print(out, ".TP\n\\fB");
        write_roff(out, flag.spelling);
        buffer_print(out, " \\fI");
        write_roff(out, flag.argument);
        buffer_print(out, "\\fR\n");
        write_roff(out, flag.help);
        buffer_print(out, "\n");
    }
}

static void write_man_usage(Buffer *out, const Command *command)
{
    Buffer usage = {0};
    command_write_usage(command, &usage);
    write_roff(out, buffer_text(&usage));
    buffer_print(out, "\n");
    out->failed |= usage.failed;
    buffer_free(&usage);
}

static void write_man_page(const Command *const *commands, Buffer *out)
{
    buffer_print(out, ".TH RUNTIME 1 \"\" \"anim-runtime " RUNTIME_VERSION "\"\n"
                      ".SH NAME\nruntime \\- bake animation from Lua scripts and scene files\n.SH SYNOPSIS\n.nf\n");
    for (const Command *const *command = commands; *command; command++)
        if ((*command)->summary)
            write_man_usage(out, *command);
    buffer_print(out, ".fi\n.SH COMMANDS\n");
    for (const Command *const *command = commands; *command; command++) {
        if (!(*command)->summary)
            continue;
        buffer_print(out, ".SS\n");
        write_man_usage(out, *command);
        write_roff(out, (*command)->description ? (*command)->description : (*command)->summary);
        buffer_print(out, "\n");
        write_man_options(out, (*command)->options);
    }
    buffer_print(out, ".SH OPTIONS OF EVERY COMMAND\n");
    write_man_options(out, &common_options);
    buffer_print(
        out,
        ".SH EXIT STATUS\n.TP\n%d\nDone, or the bakes are equal.\n.TP\n%d\n"
        "The bakes differ, a test or a take failed, or a clip is past a limit of check.\n"
        ".TP\n%d\nBad usage, bad input, an error in a script, or nothing to compare or test.\n"
        ".TP\n%d\nInterrupted.\n"
        ".SH SEE ALSO\nUnder the prefix of the installation, the manual is in \\fIshare/doc/anim\\-runtime\\fR,\n"
        "and example scenes are in \\fIshare/anim\\-runtime\\fR.\n",
        EXIT_DONE, EXIT_DIFFERENT, EXIT_ERROR, EXIT_INTERRUPTED);
}

static void write_flags(Buffer *out, const OptionTable *table)
{
    const Option *option;
    for (int i = 0; (option = options_at(table, i)); i++)
        buffer_print(out, " %s", flag_describe(option).spelling);
}

static void write_choice_cases(Buffer *out, const OptionTable *table)
{
    const Option *option;
    for (int i = 0; (option = options_at(table, i)); i++) {
        if (!option->choices)
            continue;
        buffer_print(out, "    %s) words='", flag_describe(option).spelling);
        for (const char *const *choice = option->choices; *choice; choice++)
            buffer_print(out, " %s", *choice);
        buffer_print(out, "' ;;\n");
    }
}

/* Where it offers nothing, bash completes the names of files. */
static void write_completion(const Command *const *commands, Buffer *out)
{
    buffer_print(out, "_runtime() {\n    local word flags='");
    write_flags(out, commands[0]->options);
    buffer_print(out, "' words=\n    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n        case $word in\n");
    for (int i = 1; commands[i]; i++) {
        if (!commands[i]->summary)
            continue;
        buffer_print(out, "        %s) flags='", commands[i]->name);
        write_flags(out, commands[i]->options);
        buffer_print(out, "'; break ;;\n");
    }
    buffer_print(out, "        esac\n    done\n    case $3 in\n");
    for (int i = 0; commands[i]; i++)
        write_choice_cases(out, commands[i]->options);
    write_choice_cases(out, &common_options);
    buffer_print(out, "    esac\n    COMPREPLY=()\n    if [[ $2 == -* ]]; then\n        words=\"$flags");
    write_flags(out, &common_options);
    buffer_print(out, "\"\n    elif ((COMP_CWORD == 1)); then\n"
                      "        mapfile -t COMPREPLY < <(compgen -f -- \"$2\")\n"
                      "        compopt -o filenames 2>/dev/null\n        words='");
    for (int i = 1; commands[i]; i++)
        if (commands[i]->summary)
            buffer_print(out, " %s", commands[i]->name);
    buffer_print(out,
                 "'\n    fi\n    mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
                 "complete -o default -F _runtime runtime\n");
}

static ExitStatus run_describe(const Invocation *invocation, Error *error)
{
    const char *format = invocation->operands[0];
    Buffer text = {0};
    bool ok = true;
    if (strcmp(format, "man") == 0)
        write_man_page(invocation->commands, &text);
    else if (strcmp(format, "bash") == 0)
        write_completion(invocation->commands, &text);
    else
        ok = error_set(error, "the format is man or bash, not \"%s\"", format);
    ok = ok && print_buffer(&text, error);
    buffer_free(&text);
    return ok ? EXIT_DONE : EXIT_ERROR;
}

const Command describe_command = {
    .name = "describe-commands",
    .operands = "man|bash",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run_describe,
};
