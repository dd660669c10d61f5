/* runtime export BAKE -o FILE */
#include "cli/command.h"
#include "formats/export.h"
#include "script/overwrite.h"

typedef struct ExportArguments {
    ExportSettings settings;
    PathList files;
} ExportArguments;

static const ExportArguments defaults = {.settings = EXPORT_DEFAULTS};

static const Option rows[] = {
    OPTION_NAMED("o", ExportArguments, files, PATHS, "FILE: what to write; may repeat", .flags = OPTION_REQUIRED),
};

static const OptionTable options = {OPTION_TABLE(ExportArguments, rows), .defaults = &defaults,
                                    .base = &export_options};

static ExitStatus run(const Invocation *invocation, Error *error)
{
    const ExportArguments *arguments = invocation->options;
    BakeReader *reader = bake_open(invocation->operands[0], error);
    if (!reader)
        return EXIT_ERROR;
    bool done = true;
    for (int i = 0; done && i < arguments->files.count; i++) {
        done = overwrite_check_bake(arguments->files.paths[i], reader, error) &&
               export_bake(reader, arguments->files.paths[i], &arguments->settings, invocation->host, error);
        if (done)
            host_log(invocation->host, LOG_NOTE, "wrote %s", arguments->files.paths[i]);
    }
    bake_close(reader);
    return done ? EXIT_DONE : EXIT_ERROR;
}

const Command export_command = {
    .name = "export",
    .operands = "BAKE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "write a bake for game engines and other programs",
    .description =
        "The extension of FILE chooses the format: .glb or .gltf (everything), .bvh (one skeleton), .pc2 (one mesh "
        "or body, with its .obj beside it), .obj (one frame, or each with %04d in the name) or .npz (every channel).",
    .options = &options,
    .run = run,
};
