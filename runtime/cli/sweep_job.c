#include "cli/sweep_job.h"

#include "core/process.h"
#include "scene/snapshot.h"

enum { FIXED_WORDS = 14 };

bool sweep_variant_command(const SweepJob *job, VariantCommand *command, Error *error)
{
    char *program = ARENA_NEW(job->arena, char, PROCESS_PATH_SIZE, error);
    const char **word = ARENA_NEW(job->arena, const char *, FIXED_WORDS + 2 * job->overrides.count, error);
    if (!program || !word || !process_own_path(program, error))
        return false;
    command->words = word;
    *word++ = program;
    *word++ = "sweep";
    for (int i = 0; i < job->overrides.count; i++) {
        *word++ = "--set";
        *word++ = job->overrides.items[i];
    }
    if (job->force)
        *word++ = "--force";
    if (job->host->cpu.simd == SIMD_BASELINE)
        *word++ = "--simd=baseline";
    else if (job->host->cpu.simd < cpu_detect().simd)
        *word++ = "--simd=avx2";
    if (!job->on_cluster)
        *word++ = "-q";
    *word++ = "--threads";
    command->threads = word;
    *word++ = "1";
    *word++ = "--index";
    command->index = word;
    *word++ = "1";
    *word++ = "--";
    *word = job->settings->path;
    Buffer input = {0};
    snapshot_write(job->overrides.snapshot, &input);
    command->input = buffer_check(&input, error) ? arena_copy_text(job->arena, buffer_text(&input), error) : NULL;
    buffer_free(&input);
    return command->input != NULL;
}
