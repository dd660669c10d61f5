/* runtime dump: a bake's values as CSV, an item to a row. */
#include "bake/catalog.h"
#include "bake/labels.h"
#include "cli/command.h"
#include "cli/output.h"

#include <string.h>

enum { PRINT_EVERY_BYTES = 1 << 16 };

typedef struct DumpArguments {
    const char *channel;
    FrameRange frames;
} DumpArguments;

static const Option dump_rows[] = {
    OPTION(DumpArguments, channel, TEXT, "GLOB: only these channels"),
    OPTION(DumpArguments, frames, FRAMES, "A:B: only these frames"),
};

static const DumpArguments dump_defaults = {.frames = {INT32_MIN, INT32_MAX}};
static const OptionTable dump_arguments = {OPTION_TABLE(DumpArguments, dump_rows), .defaults = &dump_defaults};

typedef struct Dump {
    const char *pattern; /* or NULL */
    int column_count;    /* for components */
    Buffer text;
    Buffer row_start; /* what the rows of a channel share */
} Dump;

static bool is_selected(const Dump *dump, const char *name)
{
    return !dump->pattern || text_matches(dump->pattern, name);
}

/* The columns have the names of the components where the channels agree on those, and otherwise are numbered. */
static void write_header(Dump *dump, const Catalog *catalog)
{
    const char *const *names = NULL;
    for (int i = 0; i < catalog->channel_count; i++) {
        const CatalogChannel *channel = &catalog->channels[i];
        if (!is_selected(dump, channel->name) || channel->item_count == 0)
            continue;
        const char *const *own = component_names(channel->type, channel->component_count);
        names = dump->column_count == 0 || own == names ? own : NULL;
        if (channel->component_count > dump->column_count)
            dump->column_count = channel->component_count;
    }
    buffer_print(&dump->text, "frame,time,channel,item");
    for (int column = 0; column < dump->column_count; column++)
        if (names)
            buffer_print(&dump->text, ",%s", names[column]);
        else
            buffer_print(&dump->text, ",c%d", column + 1);
    buffer_write_u8(&dump->text, '\n');
}

static void write_row(Dump *dump, const Channel *channel, int item)
{
    buffer_print(&dump->text, "%s,%d", buffer_text(&dump->row_start), item + 1);
    for (int column = 0; column < dump->column_count; column++) {
        char number[NUMBER_TEXT_SIZE];
        buffer_write_u8(&dump->text, ',');
        if (column >= channel->component_count)
            continue;
        channel_value_text(number, channel->type, channel_value(channel, item, column));
        buffer_write(&dump->text, number, strlen(number));
    }
    buffer_write_u8(&dump->text, '\n');
}

static bool write_channel(Dump *dump, const Frame *frame, const Channel *channel, Error *error)
{
    char time[NUMBER_TEXT_SIZE];
    buffer_clear(&dump->row_start);
    buffer_print(&dump->row_start, "%d,%s,", frame->number, text_from_double(time, frame->time));
    text_write_csv(&dump->row_start, channel->name);
    bool ok = buffer_check(&dump->row_start, error);
    for (int item = 0; ok && item < channel->item_count; item++) {
        write_row(dump, channel, item);
        ok = dump->text.size < PRINT_EVERY_BYTES || print_buffer(&dump->text, error);
    }
    return ok;
}

static bool write_frames(Dump *dump, BakeReader *reader, FrameRange frames, const Host *host, Error *error)
{
    Frame frame = {0};
    bool ok = true;
    for (int number = frames.first; ok && number <= frames.last; number++) {
        ok = host_continue(host, error) && bake_read_frame(reader, number, &frame, error);
        for (int i = 0; ok && i < frame.channel_count; i++)
            ok = !is_selected(dump, frame.channels[i].name) || write_channel(dump, &frame, &frame.channels[i], error);
    }
    frame_free(&frame);
    return ok && print_buffer(&dump->text, error);
}

static ExitStatus run_dump(const Invocation *invocation, Error *error)
{
    const DumpArguments *arguments = invocation->options;
    const char *path = invocation->operands[0];
    FrameRange frames = arguments->frames;
    Dump dump = {.pattern = arguments->channel};
    Catalog catalog = {0};
    BakeReader *reader = bake_open(path, error);
    bool ok =
        reader && bake_resolve_frames(reader, &frames, error) && catalog_read(&catalog, reader, frames, error) &&
        (!dump.pattern || catalog_require_match(&catalog, dump.pattern, error) || error_prefix(error, "%s: ", path));
    if (ok) {
        if (!bake_info(reader)->complete)
            host_log(invocation->host, LOG_WARNING, "%s: the bake is incomplete", path);
        write_header(&dump, &catalog);
        ok = write_frames(&dump, reader, frames, invocation->host, error);
    }
    buffer_free(&dump.text);
    buffer_free(&dump.row_start);
    catalog_free(&catalog);
    bake_close(reader);
    return ok ? EXIT_DONE : EXIT_ERROR;
}

const Command dump_command = {
    .name = "dump",
    .operands = "BAKE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "print the values of a bake as CSV",
    .description = "Each row is frame, time, channel, item and then the item's components. Numbers have the digits "
                   "that they need to read back exactly.",
    .options = &dump_arguments,
    .run = run_dump,
};
