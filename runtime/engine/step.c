/* One step of the engine: compute a frame or load it, capture it, let the scripts draw on it, and store it. */
#include "engine/engine.h"

#include "core/limit.h"
#include "engine/time_limit.h"

#include <string.h>

#define LONGEST_WORLD_STEP (1.0 / 60)
#define LONGEST_FRAME 0.1 /* seconds: so much is one step, as a frame would be; the solver cuts it up itself */
#define FINISHING_SECONDS 0.5
#define LONGEST_ADVANCE 1e6 /* seconds */

/* Seconds spent on the phases of a frame. */
typedef struct StepTimes {
    double load, compute, save, view;
    double mark;
} StepTimes;

static void charge(StepTimes *times, double *part)
{
    const double now = clock_seconds();
    *part += now - times->mark;
    times->mark = now;
}

static void report_times(const Engine *engine, const StepTimes *times)
{
    const Timeline *timeline = &engine->timeline;
    const double total = 1e3 * (times->load + times->compute + times->save + times->view);
    if (timeline->step_times)
        host_log(engine->stage.host, LOG_NOTE, "frame %d: %.3f ms (load %.3f, compute %.3f, save %.3f, view %.3f)",
                 timeline->frame, total, 1e3 * times->load, 1e3 * times->compute, 1e3 * times->save, 1e3 * times->view);
    else if (timeline->verbose)
        host_log(engine->stage.host, LOG_NOTE, "frame %d: %.3f ms", timeline->frame, total);
}

bool engine_continue(Engine *engine, Error *error)
{
    const Host *host = engine->stage.host;
    if (!host_continue(host, error)) {
        if (engine->stop_due == 0)
            engine->stop_due = clock_seconds() + FINISHING_SECONDS;
        return engine->phase != PHASE_IDLE && clock_seconds() < engine->stop_due;
    }
    engine->stop_due = 0;
    if (host->interrupt && host->interrupt->overdue)
        return error_set(error, "the step took longer than [limits] step_seconds allows");
    return true;
}

static bool call(Engine *engine, Phase phase, Hook hook, Error *error)
{
    engine->phase = phase;
    return engine->animations.call(engine->animations.context, hook, error);
}

static bool advance_in_pieces(Engine *engine, double seconds, Error *error)
{
    if (seconds > LONGEST_ADVANCE)
        return error_set(error, "cannot advance the world by %g s at once; the limit is %g", seconds, LONGEST_ADVANCE);
    const double rounding = 1e-9;
    const int count = seconds <= LONGEST_FRAME ? 1 : (int)ceil(seconds / LONGEST_WORLD_STEP - rounding);
    for (int i = 0; i < count; i++)
        if (!engine_continue(engine, error) || !stage_advance(&engine->stage, seconds / count, error))
            return false;
    return true;
}

static bool advance_world(Engine *engine, Error *error)
{
    Stage *stage = &engine->stage;
    engine->world_advanced = true;
    if (engine->computing_since > 0)
        engine->script_seconds = clock_seconds() - engine->computing_since;
    engine->computing_since = 0;
    if (engine->timeline.started)
        return stage_advance(stage, fabs(timeline_delta_time(&engine->timeline)), error);
    return stage_advance(stage, 0, error) &&
           (stage->world.warmup == 0 || advance_in_pieces(engine, stage->world.warmup, error));
}

bool engine_step_world(Engine *engine, double seconds, Error *error)
{
    if (engine->phase == PHASE_COMPUTE) {
        if (!isnan(seconds))
            return error_set(error, "world.step takes no time in compute, where it advances by engine.delta_time");
        return engine->world_advanced || advance_world(engine, error);
    }
    if (engine->phase != PHASE_IDLE && engine->phase != PHASE_RESET)
        return error_set(error, "the world may not advance here; call world.step in compute");
    if (seconds < 0)
        return error_set(error, "the world cannot step backward, by %g s", seconds);
    return advance_in_pieces(engine, isnan(seconds) ? fabs(timeline_delta_time(&engine->timeline)) : seconds, error);
}

bool engine_first_frame_reset(Engine *engine, Error *error)
{
    const Phase phase = engine->phase;
    if (engine->timeline.started || phase != PHASE_IDLE)
        return true;
    if (engine->can_go_back && engine->origin.size == 0 && !engine_save_origin(engine, error))
        return false;
    stage_forget_refusals(&engine->stage);
    engine->phase = PHASE_RESET;
    engine_reseed(engine);
    const bool done =
        call(engine, PHASE_RESET, HOOK_RESET, error) && (!engine->edit || engine->edit(engine->edit_context, error));
    engine->phase = phase;
    return done;
}

/* An animation that was registered since the last step has its `reset` first. */
static bool compute_subframe(Engine *engine, int subframe, Error *error)
{
    engine->timeline.subframe = subframe;
    engine->phase = PHASE_COMPUTE;
    engine->world_advanced = false;
    engine->stage.time = timeline_time(&engine->timeline);
    engine->stage.frame = engine->timeline.frame;
    if (engine->timeline.started) {
        engine_reseed(engine);
        time_limit_set(engine, true);
    }
    return call(engine, PHASE_RESET, HOOK_RESET, error) &&
           stage_play(&engine->stage, timeline_time(&engine->timeline), error) &&
           call(engine, PHASE_COMPUTE, HOOK_COMPUTE, error) &&
           (engine->world_advanced || advance_world(engine, error)) && engine_continue(engine, error);
}

static bool compute_frame(Engine *engine, Error *error)
{
    Timeline *timeline = &engine->timeline;
    engine->computing_since = clock_seconds();
    if (timeline->started)
        timeline->frame_subframes = timeline->subframes;
    for (int subframe = 1; subframe <= timeline->frame_subframes; subframe++)
        if (!compute_subframe(engine, subframe, error))
            return false;
    return compute_subframe(engine, 0, error);
}

bool engine_init_bake(Engine *engine, Error *error)
{
    return !engine->store.open || engine->store.open(engine->store.context, error);
}

bool engine_load_frame(Engine *engine, bool *loaded, Error *error)
{
    const Phase phase = engine->phase;
    *loaded = engine->store.load != NULL;
    if (!*loaded || phase == PHASE_LOAD || phase == PHASE_VIEW)
        return true;
    Frame *frame = &engine->frame;
    engine->phase = PHASE_LOAD;
    engine->stage.time = timeline_time(&engine->timeline);
    engine_reseed(engine);
    const bool done = engine->store.load(engine->store.context, engine->timeline.frame, frame, error) &&
                      stage_load(&engine->stage, frame, error) &&
                      engine->animations.load(engine->animations.context, HOOK_SET_FRAME_DATA,
                                              buffer_bytes(&frame->script_data), error);
    frame_clear_drawing(frame);
    engine->phase = phase;
    return done;
}

/* A loaded frame keeps its channels and its data as they were baked. */
static bool capture(Engine *engine, Error *error)
{
    Frame *frame = &engine->frame;
    if (engine->store.load)
        return true;
    frame_clear(frame);
    frame->number = engine->timeline.frame;
    frame->time = timeline_time(&engine->timeline);
    return stage_capture(&engine->stage, frame, error) && records_capture(&engine->records, frame, error);
}

static bool view(Engine *engine, Error *error)
{
    engine->phase = PHASE_VIEW;
    engine->view_count++;
    engine_reseed(engine);
    frame_clear_drawing(&engine->frame);
    return call(engine, PHASE_VIEW, HOOK_VIEW, error);
}

static bool store_wants_frame(const Engine *engine)
{
    return engine->store.wants && engine->store.wants(engine->store.context, engine->timeline.frame);
}

/* Part of the capture: `view` may change the script's variables. */
static bool capture_script_data(Engine *engine, Error *error)
{
    engine->phase = PHASE_SAVE;
    return engine->store.load ||
           engine->animations.save(engine->animations.context, HOOK_GET_FRAME_DATA, &engine->frame.script_data, error);
}

bool engine_save_frame(Engine *engine, bool *saved, Error *error)
{
    const Phase phase = engine->phase;
    *saved = false;
    if (!engine_init_bake(engine, error))
        return false;
    const bool has_frame = !engine->store.load || phase == PHASE_VIEW;
    if (phase == PHASE_SAVE || engine->timeline.subframe > 0 || !has_frame || !store_wants_frame(engine))
        return true;
    *saved = (phase == PHASE_VIEW || (capture(engine, error) && capture_script_data(engine, error))) &&
             engine->store.save(engine->store.context, &engine->frame, error);
    engine->phase = phase;
    return *saved;
}

/* A frame that nobody will see is not captured. */
static bool finish_frame(Engine *engine, StepTimes *times, Error *error)
{
    const bool wanted = store_wants_frame(engine);
    const bool viewed = engine->animations.find(engine->animations.context, HOOK_VIEW, true) != NULL;
    if (((wanted || viewed) && !capture(engine, error)) || (wanted && !capture_script_data(engine, error)))
        return false;
    charge(times, &times->save);
    if (viewed && !view(engine, error))
        return false;
    charge(times, &times->view);
    time_limit_set(engine, false);
    return !store_wants_frame(engine) || engine->store.save(engine->store.context, &engine->frame, error);
}

static bool make_frame(Engine *engine, StepTimes *times, Error *error)
{
    bool loaded;
    time_limit_set(engine, true);
    if (!engine_first_frame_reset(engine, error))
        return false;
    charge(times, &times->compute);
    if (!engine_load_frame(engine, &loaded, error))
        return false;
    charge(times, &times->load);
    if (!loaded && !compute_frame(engine, error))
        return false;
    charge(times, &times->compute);
    return finish_frame(engine, times, error);
}

/* Before the traceback, where there is one. */
static bool name_frame(const Timeline *timeline, Error *error)
{
    char traceback[ERROR_MESSAGE_SIZE] = "";
    char *start = strstr(error->message, TRACEBACK_START);
    if (start) {
        memcpy(traceback, start, strlen(start) + 1);
        *start = '\0';
    }
    if (timeline->subframe > 0)
        return error_append(error, " (at frame %d, subframe %d)%s", timeline->frame, timeline->subframe, traceback);
    return error_append(error, " (at frame %d)%s", timeline->frame, traceback);
}

bool engine_step(Engine *engine, Error *error)
{
    Timeline *timeline = &engine->timeline;
    if (engine->phase != PHASE_IDLE)
        return error_set(error, "cannot step from inside a step");
    if (!engine_continue(engine, error) || !limit_check(timeline->frame + 1, LIMIT_FRAME + 1, "frames", error))
        return false;
    StepTimes times = {.mark = clock_seconds()};
    if (!engine_init_bake(engine, error))
        return false;
    const int previous = timeline->frame;
    timeline->frame += timeline->started;
    bool done = make_frame(engine, &times, error) || name_frame(timeline, error);
    time_limit_set(engine, false);
    engine->phase = PHASE_IDLE;
    timeline->subframe = 0;
    timeline->frame_subframes = -1;
    records_clear(&engine->records);
    if (!done) {
        timeline->frame = previous;
        engine->spoiled = engine->origin.size > 0;
        return false;
    }
    timeline->started = true;
    engine_reseed(engine);
    done = !engine->store.after_step || engine->store.after_step(engine->store.context, error);
    charge(&times, &times.save);
    report_times(engine, &times);
    return done;
}

Frame *engine_viewed_frame(Engine *engine)
{
    return engine->phase == PHASE_VIEW ? &engine->frame : NULL;
}

const Frame *engine_present_frame(Engine *engine, Error *error)
{
    const Phase phase = engine->phase;
    if (phase == PHASE_VIEW)
        return &engine->frame;
    const Random random = engine->random;
    const bool done =
        capture(engine, error) && (phase != PHASE_IDLE || !engine->timeline.started || view(engine, error));
    engine->phase = phase;
    engine->random = random;
    return done ? &engine->frame : NULL;
}
