#include "engine/timeline.h"

#include "core/limit.h"
#include "core/random.h"

static const Option rows[] = {
    OPTION(Timeline, time_offset, NUMBER, "the time of frame 0, in seconds"),
    OPTION(Timeline, time_scale, NUMBER, "seconds of the scene in a second of frames", .minimum = -1e6, .maximum = 1e6),
    OPTION(Timeline, subframes, INTEGER, "extra steps between two frames", .maximum = LIMIT_SUBFRAMES),
    OPTION_NAMED("SEED", Timeline, seed, LONG, "where every random number comes from"),
    OPTION_NAMED("VERBOSE", Timeline, verbose, BOOLEAN, "print how long each frame takes"),
    OPTION_NAMED("STEP_TIMES", Timeline, step_times, BOOLEAN,
                 "print that time split into load, compute, save and view"),
};

const OptionTable timeline_options = {OPTION_TABLE(Timeline, rows)};

Timeline timeline_from_scene(const SceneSettings *scene)
{
    return (Timeline){
        .fps = scene->fps,
        .time_scale = scene->time_scale,
        .time_offset = scene->time_offset,
        .frame_start = scene->frame_start,
        .frame_end = scene->frame_end,
        .subframes = scene->subframes,
        .seed = scene->seed,
        .frame = scene->frame_start,
        .frame_subframes = -1,
    };
}

static int steps_in_frame(const Timeline *timeline)
{
    return 1 + (timeline->frame_subframes >= 0 ? timeline->frame_subframes : timeline->subframes);
}

double timeline_time(const Timeline *timeline)
{
    double frames = timeline->frame;
    if (timeline->subframe > 0)
        frames = frames - 1 + (double)timeline->subframe / steps_in_frame(timeline);
    return timeline->time_offset + timeline->time_scale * frames / timeline->fps;
}

double timeline_delta_time(const Timeline *timeline)
{
    return timeline->time_scale / timeline->fps / steps_in_frame(timeline);
}

double timeline_duration(const Timeline *timeline)
{
    return timeline->time_scale * (1 + timeline->frame_end - timeline->frame_start) / timeline->fps;
}

uint32_t timeline_step_seed(const Timeline *timeline)
{
    return random_step_seed(timeline->seed, timeline->frame, timeline->subframe);
}
