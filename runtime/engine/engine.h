/* The engine: a timeline, a stage, and the animations that drive it. */
#pragma once

#include "engine/settings.h"
#include "engine/stage.h"

typedef struct Engine Engine;

Stage *engine_stage(Engine *engine);
const Settings *engine_settings(const Engine *engine);

/* The frame that `view` is drawing on, with its channels captured; NULL outside `view`. */
Frame *engine_viewed_frame(Engine *engine);

/* The frame last stepped to, whole. */
const Frame *engine_last_frame(const Engine *engine);

/* world.step. In `compute`, where `seconds` must be NaN, it advances the world now instead of afterwards. Outside a
 * step it advances by `seconds`, or by one step's time for NaN, and leaves the timeline alone. */
bool engine_step_world(Engine *engine, double seconds, Error *error);
