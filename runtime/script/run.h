/* One open-run-close of a scene, which every command and bake.run use. */
#pragma once

#include "core/host.h"
#include "engine/settings.h"

typedef struct RunRequest {
    const char *path; /* a scene or a script */
    Overrides overrides;
    const char *bake_file; /* in place of the scene's; or NULL */
    int variant;           /* of a sweep, from 1: each output becomes STEM-000N.EXT; 0 for none */
    bool no_bake;
    bool no_outputs; /* leave out [export] and [render] */
    bool force;
    bool replay;
    bool preview;
    int nesting; /* how many runs this one is inside */
} RunRequest;

typedef enum RunOutcome {
    RUN_NOTHING_TO_BAKE, /* a bare script that registered nothing and left no object */
    RUN_BAKED,           /* or only computed, where no bake was kept */
    RUN_UP_TO_DATE,
} RunOutcome;

typedef struct RunResult {
    RunOutcome outcome;
    char bake_file[4096]; /* "" where there is none */
    Hash digest;          /* of that file */
    int frame_count;      /* in the scene */
    int computed_count;   /* by this run */
} RunResult;

bool run_scene(const RunRequest *request, const Host *host, RunResult *result, Error *error);
