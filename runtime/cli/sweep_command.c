/* `runtime sweep`: checks a scene's variants, lists them, and bakes one or schedules them all. */
#include "api/modules.h"
#include "cli/run_options.h"
#include "cli/sweep_local.h"
#include "cli/sweep_slurm.h"
#include "core/file.h"
#include "core/path.h"
#include "core/process.h"
#include "core/sequence.h"
#include "objects/kinds.h"
#include "scene/snapshot.h"
#include "session/run.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOST_JOBS = 100000 };

typedef struct SweepOptions {
    bool list, slurm, force;
    int index, jobs;
    Value set;
} SweepOptions;

static const Option rows[] = {
    OPTION(SweepOptions, list, BOOLEAN, "print the variants as CSV, and bake none"),
    OPTION(SweepOptions, index, INTEGER, "N: bake only this variant", .minimum = 1, .maximum = SWEEP_MOST_VARIANTS),
    OPTION(SweepOptions, jobs, INTEGER, "N: variants to bake at once; by default one for each thread", .minimum = 1,
           .maximum = MOST_JOBS),
    OPTION(SweepOptions, slurm, BOOLEAN, "submit a Slurm job array; what follows -- goes to sbatch"),
    SET_OPTION(SweepOptions),
    OPTION(SweepOptions, force, BOOLEAN, "bake even the variants that are up to date"),
};

static const OptionTable sweep_options = {OPTION_TABLE(SweepOptions, rows)};

static bool check_variant(const SweepJob *job, int variant, Error *error)
{
    Overrides overrides = job->overrides;
    overrides.variant = variant;
    Settings settings;
    const bool ok = settings_load(&settings, job->settings->path, object_scene_kinds(), overrides, NULL, error);
    settings_free(&settings);
    return ok;
}

/* Loads each written value and each range's ends once, so that a mistake is found before any variant bakes. */
static bool check_values(const SweepJob *job, Error *error)
{
    const Sweep *sweep = &job->settings->sweep;
    for (const SweepAxis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        int first = 0;
        for (const SweepRun *run = axis->runs; run < axis->runs + axis->run_count; run++) {
            const int last = first + run->count - 1;
            if (!check_variant(job, 1 + first * axis->stride, error) ||
                (last > first && !check_variant(job, 1 + last * axis->stride, error)))
                return false;
            first = last + 1;
        }
    }
    return true;
}

static bool write_table(const SweepJob *job, bool to_output, Error *error)
{
    const char *path = arena_format(job->arena, error, "%s.sweep.csv", job->stem);
    Buffer table = {0};
    sweep_write_table(&job->settings->sweep, &table);
    bool ok = path && buffer_check(&table, error);
    if (ok && to_output)
        fputs(buffer_text(&table), stdout);
    else if (ok)
        ok = file_write(path, buffer_bytes(&table), error);
    buffer_free(&table);
    return ok;
}

/* A variant that outlived a killed sweep would keep its bake locked, and block the next sweep. */
static bool follow_parent(Error *error)
{
    const char *parent = getenv(SWEEP_PARENT_VARIABLE);
    if (!parent)
        return true;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const bool alive = strtol(parent, NULL, 10) == getppid();
    unsetenv(SWEEP_PARENT_VARIABLE);
    return alive || error_interrupt(error);
}

static bool bake_variant(const SweepJob *job, int variant, Error *error)
{
    const Sweep *sweep = &job->settings->sweep;
    if (variant > sweep->variant_count)
        return error_set(error, "%s has %d variants, so there is no variant %d", job->settings->path,
                         sweep->variant_count, variant);
    RunRequest request = {.path = job->settings->path,
                          .modules = &api_modules,
                          .overrides = job->overrides,
                          .variant = variant,
                          .force = job->force};
    RunResult result;
    if (!follow_parent(error) || (variant == 1 && !write_table(job, false, error)))
        return false;
    if (run_scene(&request, job->host, &result, error) &&
        (result.outcome != RUN_NOTHING_TO_BAKE || error_set(error, "%s has nothing to bake", request.path))) {
        host_log(job->host, LOG_NOTE, result.outcome == RUN_UP_TO_DATE ? "%s is up to date" : "baked %s",
                 result.bake_file);
        return true;
    }
    Buffer values = {0};
    sweep_describe(sweep, variant, &values);
    error_format_before(error, "variant %d (%s): ", variant, buffer_text(&values));
    buffer_free(&values);
    return false;
}

/* A sweep that has shrunk leaves bakes that its table no longer lists. */
static bool warn_of_old_variants(const SweepJob *job, Error *error)
{
    const char *pattern =
        arena_format(job->arena, error, "%s-%%04d%s", job->stem, path_extension(job->settings->bake_file));
    if (pattern)
        sequence_warn_of_others(pattern, 1, job->settings->sweep.variant_count, job->host);
    return pattern != NULL;
}

static bool run_job(const Invocation *invocation, SweepJob *job, Error *error)
{
    const SweepOptions *options = invocation->options;
    const char *bake_file = job->settings->bake_file;
    if (!sweep_check_files(&job->settings->sweep, error))
        return false;
    if (job->settings->sweep.variant_count == 0)
        return error_set(error, "%s has nothing to sweep; add [sweep] with a key such as scene.seed = 1..4",
                         job->settings->path);
    job->stem = arena_copy_span(job->arena, bake_file, strlen(bake_file) - strlen(path_extension(bake_file)), error);
    if (!job->stem)
        return false;
    if (options->index > 0)
        return bake_variant(job, options->index, error);
    if (!check_values(job, error) || !write_table(job, options->list, error))
        return false;
    if (!options->list && !warn_of_old_variants(job, error))
        return false;
    if (options->slurm)
        return sweep_submit(job, invocation->operands + 1, invocation->operand_count - 1, error);
    return options->list || sweep_run_here(job, error);
}

static bool check_usage(const Invocation *invocation, Error *error)
{
    const SweepOptions *options = invocation->options;
    if (options->list + options->slurm + (options->index > 0) > 1)
        return error_set(error, "give only one of --list, --index and --slurm");
    if (invocation->operand_count > 1 && !options->slurm)
        return error_set(error, "a sweep takes one scene; \"%s\" would go to sbatch, but there is no --slurm",
                         invocation->operands[1]);
    return true;
}

/* It starts empty, unless this is a variant's process. */
static bool use_snapshot(SweepJob *job, Snapshot *snapshot, Error *error)
{
    const bool is_given = getenv(SWEEP_SNAPSHOT_VARIABLE) != NULL;
    unsetenv(SWEEP_SNAPSHOT_VARIABLE);
    job->overrides.snapshot = snapshot;
    return !is_given || snapshot_read(snapshot, stdin, error);
}

static ExitStatus run_sweep(const Invocation *invocation, Error *error)
{
    const SweepOptions *options = invocation->options;
    Settings settings = {0};
    SweepJob job = {.settings = &settings,
                    .force = options->force,
                    .on_cluster = options->slurm,
                    .jobs = options->jobs,
                    .host = invocation->host,
                    .arena = invocation->arena};
    Snapshot snapshot = {0};
    const bool ok =
        check_usage(invocation, error) && overrides_from(&options->set, job.arena, &job.overrides, error) &&
        use_snapshot(&job, &snapshot, error) &&
        settings_load(&settings, invocation->operands[0], object_scene_kinds(), job.overrides, NULL, error) &&
        run_job(invocation, &job, error);
    settings_free(&settings);
    snapshot_free(&snapshot);
    return ok ? EXIT_DONE : EXIT_ERROR;
}

const Command sweep_command = {
    .name = "sweep",
    .operands = "SCENE",
    .fewest_operands = 1,
    .most_operands = -1,
    .summary = "bake every variant of a scene's [sweep], here or on Slurm",
    .description = "Variant N writes each output as STEM-000N.EXT, and STEM.sweep.csv lists the variants. Those that "
                   "are up to date are skipped; those that fail are listed, and the rest go on.",
    .options = &sweep_options,
    .run = run_sweep,
};
