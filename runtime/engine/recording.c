#include "engine/recording.h"

#include "bake/frame_codec.h"
#include "bake/frame_extras.h"
#include "engine/provenance.h"

#define COMMIT_SHARE 0.2 /* the most of a run's time that commits may take */

bool recording_claim(Recording *recording, Error *error)
{
    if (!recording->writer)
        recording->writer = bake_writer_open(recording->path, recording->engine->stage.host, error);
    return recording->writer != NULL;
}

static BakeHeader make_header(const Recording *recording)
{
    const Engine *engine = recording->engine;
    if (recording->source)
        return bake_info(recording->source)->header;
    return (BakeHeader){.name = engine->settings->name,
                        .fps = engine->timeline.fps,
                        .frame_start = engine->timeline.frame_start,
                        .solver_revision = SOLVER_REVISION};
}

static bool open_store(void *context, Error *error)
{
    Recording *recording = context;
    if (!recording->path || (recording->writing && !recording->rewound) || recording->checked)
        return true;
    recording->rewound = false;
    const BakeHeader header = make_header(recording);
    recording->writing = recording_claim(recording, error) && bake_writer_start(recording->writer, &header, error);
    recording->next_frame = header.frame_start;
    recording->committed_frame = header.frame_start - 1;
    recording->commit_due = clock_seconds() + COMMIT_SECONDS;
    return recording->writing;
}

static void rewind_store(void *context)
{
    Recording *recording = context;
    recording->rewound = recording->writing;
}

static bool wants_frame(void *context, int number)
{
    const Recording *recording = context;
    return recording->path && number == recording->next_frame && number <= recording->last_frame;
}

static bool check_frame(Recording *recording, const Frame *frame, Error *error)
{
    Hash stored, computed;
    if (!bake_frame_digest(recording->checked, frame->number, &stored, error) || !frame_digest(frame, &computed, error))
        return false;
    Frame baked = {0};
    bool same = hash_equal(stored, computed);
    const bool compared = !same || (bake_read_frame(recording->checked, frame->number, &baked, error) &&
                                    frame_extras_equal(&baked, frame, &same, error));
    frame_free(&baked);
    recording->mismatched = !same;
    return compared && (same || error_set(error, "the frame is not as it was baked"));
}

static bool save_frame(void *context, const Frame *frame, Error *error)
{
    Recording *recording = context;
    if (!recording->checked)
        bake_writer_expect_idle(recording->writer, recording->engine->script_seconds);
    if (!(recording->checked ? check_frame(recording, frame, error) : bake_writer_add(recording->writer, frame, error)))
        return false;
    recording->next_frame++;
    recording->input_count = recording->engine->stage.inputs->count;
    return true;
}

static bool load_frame(void *context, int number, Frame *frame, Error *error)
{
    const Recording *recording = context;
    return bake_read_frame(recording->source, number, frame, error);
}

/* Replayed frames still come from what the first run read, so its record stays while it is true. */
static bool update_provenance(Recording *recording, Error *error)
{
    Engine *engine = recording->engine;
    if (recording->plain)
        return true;
    if (recording->source) {
        Buffer why = {0};
        const bool read = bake_read_provenance(recording->source, &recording->provenance, error);
        const Bytes stored = buffer_bytes(&recording->provenance);
        const bool fresh = read && provenance_allows(stored, engine, REUSE_WHOLE, &why);
        buffer_free(&why);
        if (read && !fresh) /* they are still its sources, which no export may replace */
            provenance_recall_inputs(stored, engine->stage.inputs);
        if (!read ||
            !(fresh ? provenance_inherit(stored, engine, error)
                    : inputs_note(engine->stage.inputs, INPUT_UNTRACKED, "an outdated bake, under --replay", error)))
            return false;
        recording->input_count = engine->stage.inputs->count;
    }
    return provenance_encode(engine, recording->input_count, &recording->provenance, error);
}

static bool commit(Recording *recording, bool with_checkpoint, Error *error)
{
    const double start = clock_seconds();
    buffer_clear(&recording->checkpoint);
    if (with_checkpoint && !engine_save_checkpoint(recording->engine, &recording->checkpoint, error))
        return false;
    if (with_checkpoint)
        recording->input_count = recording->engine->stage.inputs->count;
    if (!update_provenance(recording, error) ||
        !bake_writer_commit(recording->writer, buffer_bytes(&recording->provenance),
                            buffer_bytes(&recording->checkpoint), error))
        return false;
    const double end = clock_seconds();
    recording->input_count = recording->engine->stage.inputs->count;
    recording->committed_frame = recording->next_frame - 1;
    recording->commit_due = end + fmax(COMMIT_SECONDS, (end - start) / COMMIT_SHARE);
    return true;
}

static bool can_checkpoint(const Recording *recording)
{
    const Engine *engine = recording->engine;
    return !recording->plain && !recording->source && engine->timeline.frame == recording->next_frame - 1 &&
           !engine_stateless_animation(engine);
}

static bool after_step(void *context, Error *error)
{
    Recording *recording = context;
    if (!recording->writing || recording->committed_frame == recording->next_frame - 1)
        return true;
    const Timeline *timeline = &recording->engine->timeline;
    const bool near_end = timeline->frame == int_max(timeline->frame_start, recording->last_frame - CHECKED_FRAMES);
    if (timeline->frame == recording->last_frame && !near_end)
        return true;
    const bool due = clock_seconds() >= recording->commit_due;
    const bool with_checkpoint = (due || near_end) && can_checkpoint(recording);
    return !(due || with_checkpoint) || commit(recording, with_checkpoint, error);
}

void recording_attach(Recording *recording, Engine *engine, const char *path, bool plain)
{
    *recording = (Recording){.engine = engine, .path = path, .plain = plain, .last_frame = engine->timeline.frame_end};
    engine->store = (FrameStore){.context = recording,
                                 .open = open_store,
                                 .wants = wants_frame,
                                 .save = save_frame,
                                 .after_step = after_step,
                                 .rewind = rewind_store};
}

bool recording_replay(Recording *recording, const char *source, Error *error)
{
    if (recording->path && !recording_claim(recording, error))
        return false;
    recording->source = bake_open(source, error);
    if (!recording->source)
        return error_append(error, "; --replay needs a finished bake");
    const BakeInfo *info = bake_info(recording->source);
    if (!info->complete)
        return error_set(error, "%s: it is not finished, and --replay needs a finished bake", source);
    Timeline *timeline = &recording->engine->timeline;
    timeline->fps = info->header.fps;
    timeline->frame = timeline->frame_start = info->header.frame_start;
    recording->last_frame = timeline->frame_end = info->frame_end;
    recording->engine->store.load = load_frame;
    return true;
}

bool recording_commit(Recording *recording, Error *error)
{
    return !recording->writing || commit(recording, false, error);
}

bool recording_finish(Recording *recording, Hash *digest, Error *error)
{
    recording->input_count = recording->engine->stage.inputs->count;
    if (!commit(recording, false, error))
        return false;
    recording->writing = false;
    return bake_writer_finish(recording->writer, digest, error);
}

void recording_close(Recording *recording)
{
    if (recording->source)
        bake_close(recording->source);
    if (recording->writer)
        bake_writer_close(recording->writer);
    buffer_free(&recording->provenance);
    buffer_free(&recording->checkpoint);
    *recording = (Recording){0};
}
