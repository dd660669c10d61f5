#include "bake/signature.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/signals.h"
#include "core/guard.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An idle OpenMP thread spins for milliseconds before it sleeps. On shared cores that takes the core from the thread
 * that it waits for, so it gets about 0.6 ms, which spans the capture of a large frame. The only way to say so is the
 * environment, which the library reads in a constructor that runs after this one. */
__attribute__((constructor(101))) static void shorten_waits(void)
{
    if (getenv("OMP_WAIT_POLICY"))
        return;
    setenv("GOMP_SPINCOUNT", "40000", false);
    setenv("KMP_BLOCKTIME", "1", false); /* clang's, in milliseconds */
}

/* The operands are protected from the start: a command may write its first output before it reads its last input. */
static ExitStatus run_guarded(const CommandLine *line, Error *error)
{
    Guard guard = {.reader = "the command", .is_bake = bake_recognize, .writes_once = true};
    guard_enter(&guard);
    bool guarded = true;
    for (int i = 0; guarded && i < line->invocation.operand_count; i++)
        guarded = guard_note(line->invocation.operands[i], PROTECT_SOURCE, error);
    const ExitStatus status = guarded ? line->command->run(&line->invocation, error) : EXIT_ERROR;
    guard_leave(&guard);
    return status;
}

static ExitStatus run(CommandLine *line, Host *host, Error *error)
{
    const CommonOptions *common = &line->common;
    if (common->threads > 0)
        host->cpu.threads = common->threads;
    if (common->simd == SIMD_CHOICE_AVX2 && host->cpu.simd > SIMD_AVX2)
        host->cpu.simd = SIMD_AVX2;
    if (common->simd == SIMD_CHOICE_BASELINE)
        host->cpu.simd = SIMD_BASELINE;
    if (common->help) {
        Buffer help = {0};
        command_write_help(commands, line->named ? line->command : commands[0], &help);
        fputs(buffer_text(&help), stdout);
        buffer_free(&help);
        return EXIT_DONE;
    }
    if (common->version) {
        printf("runtime %s (%s)\n", RUNTIME_VERSION, simd_name(host->cpu.simd));
        return EXIT_DONE;
    }
    host_log(host, LOG_DETAIL, "vector path %s, up to %d threads", simd_name(host->cpu.simd), host->cpu.threads);
    line->invocation.host = host;
    return run_guarded(line, error);
}

int main(int count, char **words)
{
    Error error = {0};
    Arena arena = {0};
    CommandLine line;
    Console console;
    Host host = {.cpu = cpu_detect(), .interrupt = signals_catch()};
    const bool read = command_line_read(&line, commands, count, words, &arena, &error);
    console_attach(&console, &host, line.common.quiet ? LOG_WARNING : line.common.verbose ? LOG_DETAIL : LOG_NOTE);
    ExitStatus status = read ? run(&line, &host, &error) : EXIT_ERROR;
    if (status != EXIT_ERROR && (fflush(stdout) != 0 || ferror(stdout))) {
        error_format(&error, "cannot write to standard output: %s", strerror(errno));
        status = EXIT_ERROR;
    }
    if (status == EXIT_ERROR) {
        console_error(&host, &error, true);
        status = error.interrupted || host.interrupt->raised ? EXIT_INTERRUPTED : EXIT_ERROR;
    }
    arena_free(&arena);
    return (int)status;
}
