/* runtime verify: the same scene in separate processes, each run another way, against the first. */
#include "api/modules.h"
#include "bake/diff.h"
#include "bake/frame_extras.h"
#include "cli/run_options.h"
#include "core/process.h"
#include "core/temporary.h"
#include "objects/kinds.h"
#include "session/run.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct VerifyOptions {
    Value set;
    const char *output;
    int stop_after;
} VerifyOptions;

/* The public command has the first alone. */
static const Option rows[] = {
    SET_OPTION(VerifyOptions),
    OPTION_NAMED("o", VerifyOptions, output, PATH, "FILE: the bake"),
    OPTION(VerifyOptions, stop_after, INTEGER, "N: leave the bake unfinished after so many frames"),
};

static const OptionTable verify_options = {.options = rows, .count = 1, .size = sizeof(VerifyOptions)};
static const OptionTable child_options = {OPTION_TABLE(VerifyOptions, rows)};

typedef struct Way {
    const char *description;
    const char *threads, *simd;
    const char *variable; /* for its environment; or NULL */
    bool resumed;
} Way;

static const Way ways[] = {
    {"on one thread", "1", "auto", NULL, false},
    {"on one thread again", "1", "auto", NULL, false},
    {"on two threads", "2", "auto", NULL, false},
    {"on three threads", "3", "auto", NULL, false},
    {"on the AVX2 vector path", "2", "avx2", NULL, false},
    {"on the baseline vector path", "2", "baseline", NULL, false},
    {"with the C library's FMA and AVX masked", "2", "auto", "GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2,-AVX", false},
    {"stopped midway and resumed", "2", "auto", NULL, true},
};

typedef struct Verification {
    const Invocation *invocation;
    Overrides overrides;
    int frame_count;
    TemporaryFolder folder;
} Verification;

/* What the scripts print is dropped. The child reports its own errors. */
static bool run_child(const Verification *verification, const Way *way, const char *bake, int stop_after, int *status,
                      Error *error)
{
    const Invocation *invocation = verification->invocation;
    char program[PROCESS_PATH_SIZE], stop[NUMBER_TEXT_SIZE];
    snprintf(stop, sizeof stop, "%d", stop_after);
    const char *const fixed[] = {program,   "verify-once", "-q", "--threads",    way->threads, "--simd",
                                 way->simd, "-o",          bake, "--stop-after", stop};
    size_t count = sizeof fixed / sizeof *fixed;
    const char **words =
        ARENA_NEW(invocation->arena, const char *, count + 2 * (size_t)verification->overrides.count + 3, error);
    if (!words || !process_own_path(program, error))
        return false;
    memcpy((void *)words, fixed, sizeof fixed);
    for (int i = 0; i < verification->overrides.count; i++) {
        words[count++] = "--set";
        words[count++] = verification->overrides.items[i];
    }
    words[count++] = "--";
    words[count] = invocation->operands[0];

    Process child;
    const ProcessDefinition definition = {
        .arguments = words, .variables = (const char *[]){way->variable, NULL}, .pipe_output = true};
    if (!process_start(&child, &definition, error))
        return false;
    char dropped[BUFSIZ];
    while (!invocation->host->interrupt->raised && read(child.output, dropped, sizeof dropped) != 0)
        continue;
    if (!host_continue(invocation->host, error)) {
        process_kill(&child);
        return false;
    }
    *status = process_wait(&child);
    return *status <= EXIT_DIFFERENT ||
           error_set(error, "%s: the run %s failed", invocation->operands[0], way->description);
}

/* `diff` leaves out what was drawn, but a run must repeat that too. */
static bool compare_extras(const char *first, const char *bake, bool *same, int *number, Error *error)
{
    BakeReader *a = bake_open(first, error), *b = a ? bake_open(bake, error) : NULL;
    Frame frames[2] = {0};
    bool compared = b != NULL;
    *number = compared ? bake_info(a)->header.frame_start - 1 : 0;
    while (compared && *same && ++*number <= bake_info(a)->frame_end)
        compared = bake_read_frame(a, *number, &frames[0], error) && bake_read_frame(b, *number, &frames[1], error) &&
                   frame_extras_equal(&frames[0], &frames[1], same, error);
    frame_free(&frames[0]);
    frame_free(&frames[1]);
    if (a)
        bake_close(a);
    if (b)
        bake_close(b);
    return compared;
}

static bool compare(const char *first, const char *bake, const Way *way, const Host *host, bool *same, Error *error)
{
    Diff diff;
    int number = 0;
    bool compared = bake_diff_files(first, bake, &(DiffOptions){0}, host, &diff, error);
    *same = compared && diff.equal;
    compared = compared && (!*same || compare_extras(first, bake, same, &number, error));
    if (compared)
        printf("%-10s%s\n", *same ? "same" : "DIFFERENT", way->description);
    if (compared && !*same && diff.equal) {
        printf("  frame %d has the same channels, but another drawing or other frame data\n", number);
    } else if (compared && !*same) {
        Buffer report = {0};
        diff.paths[0] = "the first run";
        diff.paths[1] = "this one";
        diff_write_text(&diff, &report);
        fputs(buffer_text(&report), stdout);
        buffer_free(&report);
    }
    diff_free(&diff);
    return compared;
}

static bool try_way(Verification *verification, const Way *way, bool *same, Error *error)
{
    const char *first = temporary_path(&verification->folder, "first.bake", error);
    const char *bake = !first || way == ways ? first : temporary_path(&verification->folder, "other.bake", error);
    int status;
    if (!bake ||
        (way->resumed && !run_child(verification, way, bake, (verification->frame_count + 1) / 2, &status, error)) ||
        !run_child(verification, way, bake, 0, &status, error))
        return false;
    *same = status == EXIT_DONE;
    if (way == ways)
        printf("%-10s%s\n", "baked", way->description);
    else if (!*same)
        printf("%-10s%s: it did not repeat its frames from a checkpoint\n", "DIFFERENT", way->description);
    else if (!compare(first, bake, way, verification->invocation->host, same, error))
        return false;
    fflush(stdout);
    if (way != ways)
        unlink(bake);
    return true;
}

static bool count_frames(Verification *verification, Error *error)
{
    Settings settings;
    const bool loaded = settings_load(&settings, verification->invocation->operands[0], object_scene_kinds(),
                                      verification->overrides, NULL, error);
    verification->frame_count = settings.scene.frame_end - settings.scene.frame_start + 1;
    settings_free(&settings);
    return loaded;
}

static ExitStatus verify(const Invocation *invocation, Error *error)
{
    const VerifyOptions *given = invocation->options;
    Verification verification = {.invocation = invocation};
    bool ran = overrides_from(&given->set, invocation->arena, &verification.overrides, error) &&
               count_frames(&verification, error);
    int differences = 0;
    for (size_t i = 0; ran && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(ways[i].simd, "avx2") == 0 && cpu_detect().simd <= SIMD_AVX2)
            continue;
        bool same = true;
        ran = try_way(&verification, &ways[i], &same, error);
        differences += !same;
    }
    temporary_remove(&verification.folder);
    if (ran)
        printf("%s %s\n", invocation->operands[0],
               differences == 0 ? "gives the same bits every way" : "does not repeat itself");
    return !ran ? EXIT_ERROR : differences > 0 ? EXIT_DIFFERENT : EXIT_DONE;
}

static ExitStatus run_once(const Invocation *invocation, Error *error)
{
    const VerifyOptions *given = invocation->options;
    RunRequest request = {.path = invocation->operands[0],
                          .modules = &api_modules,
                          .bake_file = given->output,
                          .stop_after = given->stop_after,
                          .no_outputs = true};
    Host host = *invocation->host;
    host.cpu.always_shares = true;
    RunResult result;
    if (!overrides_from(&given->set, invocation->arena, &request.overrides, error) ||
        !run_scene(&request, &host, &result, error))
        return EXIT_ERROR;
    if (result.outcome == RUN_NOTHING_TO_BAKE) {
        error_format(error, "%s: it makes nothing to bake", request.path);
        return EXIT_ERROR;
    }
    return result.diverged ? EXIT_DIFFERENT : EXIT_DONE;
}

const Command verify_command = {
    .name = "verify",
    .operands = "SCENE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "check that a scene gives the same bits however it is run",
    .description =
        "Bakes a scene or a script in separate processes: twice alike, on more threads, on each narrower vector "
        "path, and stopped midway and resumed. Reports any difference. The scene's own bake is left alone.",
    .options = &verify_options,
    .run = verify,
};

const Command verify_once_command = {
    .name = "verify-once",
    .operands = "SCENE",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = &child_options,
    .run = run_once,
};
