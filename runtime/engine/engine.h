/* The engine: a timeline, a stage, and the animations that drive it. It knows neither Lua nor the bake's file, and
 * reaches both through tables of functions. */
#pragma once

#include "core/random.h"
#include "engine/records.h"
#include "engine/stage.h"
#include "engine/timeline.h"
#include "scene/settings.h"

typedef struct Engine Engine;

/* What follows the message of an error in a script. */
#define TRACEBACK_START "\nstack traceback:"

typedef enum Hook {
    HOOK_RESET,
    HOOK_COMPUTE,
    HOOK_VIEW,
    HOOK_GET_FRAME_DATA,
    HOOK_SET_FRAME_DATA,
    HOOK_GET_FRAME_STATE,
    HOOK_SET_FRAME_STATE,
    HOOK_COUNT,
} Hook;

/* The scripts' side. Each function goes over every animation, in the order of registering. */
typedef struct Animations {
    void *context;
    /* `reset`, `compute` or `view`. `reset` runs on those that have not had it since `rewind`. */
    bool (*call)(void *context, Hook hook, Error *error);
    /* A getter's results as bytes, which are empty where no animation has it; and those bytes, to the setter. */
    bool (*save)(void *context, Hook getter, Buffer *out, Error *error);
    bool (*load)(void *context, Hook setter, Bytes bytes, Error *error);
    /* The name of the first animation that has the hook, or that lacks it; NULL where there is none. */
    const char *(*find)(void *context, Hook hook, bool having);
    /* Before the first frame, and again when time goes back to it. */
    void (*rewind)(void *context);
} Animations;

/* The bake's side. */
typedef struct FrameStore {
    void *context;
    bool (*open)(void *context, Error *error); /* may be called again */
    /* Optional. Where `load` is given, frames come from it and none is computed. */
    bool (*load)(void *context, int number, Frame *frame, Error *error);
    bool (*wants)(void *context, int number); /* only the first, or the one after the last saved */
    bool (*save)(void *context, const Frame *frame, Error *error);
    bool (*after_step)(void *context, Error *error); /* when the engine's state may be saved */
    void (*rewind)(void *context);                   /* time has gone back, so the next `open` starts the bake again */
} FrameStore;

typedef enum Phase {
    PHASE_IDLE, /* between steps, or before the first */
    PHASE_RESET,
    PHASE_COMPUTE,
    PHASE_LOAD,
    PHASE_VIEW,
    PHASE_SAVE, /* in the getters of the bake hooks */
} Phase;

struct Engine {
    const Settings *settings;
    Stage stage;
    Timeline timeline;
    Animations animations;
    FrameStore store; /* zeroed where there is no bake */

    const char *bake_file; /* or NULL */
    bool is_viewport, use_motion_blur;
    bool read_frame_end, read_motion_blur; /* by a script, whose frames may then depend on them */

    Phase phase;
    bool world_advanced;    /* in this step, by world.step */
    double stop_due;        /* on the clock: when a frame that was asked to stop is broken off; or 0 */
    double computing_since; /* on the clock, until the frame's world first advances; then 0 */
    double script_seconds;  /* how long that took */
    Random random;
    Records records;
    Frame frame;
    uint64_t view_count; /* how often `view` has been started */

    int stroke_budget; /* draw.budget, or DRAW_NO_BUDGET */

    bool spoiled;     /* a step failed partway, so the objects are of no frame */
    bool can_go_back; /* the first step is to save `origin` */
    Buffer origin;    /* everything as it was before the first `reset` */
    /* Optional. Called with the origin restored, and again after the first `reset`, to make edits that outlive it. */
    bool (*edit)(void *context, Error *error);
    void *edit_context;
};

/* The settings, the kinds, the host and the log must outlive it. The kinds include all that the settings were read
 * with. Give it its animations before stepping. */
void engine_init(Engine *engine, const Settings *settings, const Kind *const *kinds, const Host *host, Inputs *inputs);
void engine_free(Engine *engine);

/* Back to how engine_init left it, with no objects, for settings that may have changed. */
void engine_clear(Engine *engine);

/* Makes the objects of the scene's sections. */
bool engine_populate(Engine *engine, Error *error);

const Settings *engine_settings(const Engine *engine);

/* Starts the random numbers again from the step's seed. */
void engine_reseed(Engine *engine);

/* Sets one of timeline_options. */
bool engine_set_field(Engine *engine, const Option *option, const Value *value, const OptionContext *context,
                      Error *error);

/* Fails once the step has run out of time, or the user has asked to stop. A frame under way then gets a moment to
 * finish, so that the scene is left whole. */
bool engine_continue(Engine *engine, Error *error);

/* The first frame, or the next. Errors say at which frame. */
bool engine_step(Engine *engine, Error *error);

/* Steps until that frame is done, from the origin where it lies behind or a step has failed. */
bool engine_seek(Engine *engine, int frame, Error *error);

/* The phases of a step, which scripts may call too. */
bool engine_first_frame_reset(Engine *engine, Error *error);
bool engine_init_bake(Engine *engine, Error *error);
bool engine_load_frame(Engine *engine, bool *loaded, Error *error);
bool engine_save_frame(Engine *engine, bool *saved, Error *error);

/* The frame that `view` is drawing on, with its channels captured; NULL outside `view`. */
Frame *engine_viewed_frame(Engine *engine);

/* The objects as they are now, with what `view` draws of them. Valid until the next step. */
const Frame *engine_present_frame(Engine *engine, Error *error);

/* world.step. In `compute`, where `seconds` must be NaN, it advances the world now instead of afterwards. Outside a
 * step it advances by `seconds`, or by one step's time for NaN, and leaves the timeline alone. */
bool engine_step_world(Engine *engine, double seconds, Error *error);

/* The state between two steps: the timeline, every object, and what get_frame_state returns. Restoring takes scripts
 * that are loaded and have been reset. */
bool engine_save_checkpoint(Engine *engine, Buffer *out, Error *error);
bool engine_restore_checkpoint(Engine *engine, Bytes checkpoint, Error *error);

/* The name of an animation that lacks the state hooks, and so cannot go on from a checkpoint; or NULL. */
const char *engine_stateless_animation(const Engine *engine);

/* For the step: the timeline and the objects alone. */
bool engine_save_origin(Engine *engine, Error *error);
