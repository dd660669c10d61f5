/* runtime render BAKE -o FILE */
#include "cli/command.h"
#include "render/render.h"
#include "script/overwrite.h"

typedef struct RenderArguments {
    RenderSettings settings;
    PathList files;
} RenderArguments;

static const RenderArguments defaults = {.settings = RENDER_DEFAULTS};

static const Option rows[] = {
    OPTION_NAMED("o", RenderArguments, files, PATHS, "FILE: where the picture goes; may repeat",
                 .flags = OPTION_REQUIRED),
};

static const OptionTable options = {OPTION_TABLE(RenderArguments, rows), .defaults = &defaults,
                                    .base = &render_options};

static ExitStatus run(const Invocation *invocation, Error *error)
{
    const RenderArguments *arguments = invocation->options;
    BakeReader *reader = bake_open(invocation->operands[0], error);
    if (!reader)
        return EXIT_ERROR;
    bool done = true;
    for (int i = 0; done && i < arguments->files.count; i++) {
        done = overwrite_check_bake(arguments->files.paths[i], reader, error) &&
               render_bake(reader, arguments->files.paths[i], &arguments->settings, invocation->host, error);
        if (done)
            host_log(invocation->host, LOG_NOTE, "wrote %s", arguments->files.paths[i]);
    }
    bake_close(reader);
    return done ? EXIT_DONE : EXIT_ERROR;
}

const Command render_command = {
    .name = "render",
    .operands = "BAKE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "draw a bake as pictures, a film or a web page",
    .description =
        "The extension of FILE chooses the format: .png, .svg, .gif, .mp4 (through ffmpeg) or .html (a player). "
        "A .png or .svg with %04d in its name is a file for each frame; without, several frames make a "
        "contact sheet.",
    .options = &options,
    .run = run,
};
