/* The weights are gradient bands (Johansen, "Automated Semi-Procedural Animation for Character Locomotion", 2009),
 * which in one dimension are linear between neighbours. */
#include "motion/player/blend_space.h"

#include "anim/clip_events.h"
#include "core/memory.h"

enum { MOST_CYCLES = 100000 }; /* in one step */

bool blend_space_init(BlendSpace *space, int clip_count, int axis_count, Error *error)
{
    *space = (BlendSpace){.axis_count = axis_count};
    if (!(space->clips = NEW(BlendClip, clip_count, error)))
        return false;
    space->clip_count = clip_count;
    return (space->places = NEW(double, (size_t)clip_count *(size_t)axis_count, error)) &&
           (space->parameters = NEW(int, axis_count, error));
}

void blend_space_free(BlendSpace *space)
{
    for (int i = 0; i < space->clip_count; i++) {
        const BlendClip *entry = &space->clips[i];
        clip_release(entry->clip);
        for (int event = 0; event < entry->event_count; event++)
            free(entry->events[event].name);
        free(entry->events);
    }
    free(space->clips);
    free(space->places);
    free(space->parameters);
}

/* 1 at the place of clip `own`, falling to 0 at that of `other`. */
static double band(const BlendSpace *space, const double *parameters, int own, int other)
{
    const size_t row = (size_t)space->axis_count;
    const double *from = &space->places[row * (size_t)own], *to = &space->places[row * (size_t)other];
    double along = 0, squared = 0;
    for (int axis = 0; axis < space->axis_count; axis++) {
        const double span = to[axis] - from[axis];
        along += (parameters[space->parameters[axis]] - from[axis]) * span;
        squared += span * span;
    }
    return 1 - along / squared;
}

void blend_space_weigh(const BlendSpace *space, const double *parameters, Cursor *cursor)
{
    double total = 0, shared = 0, period = 0;
    for (int i = 0; i < space->clip_count; i++) {
        double weight = 1;
        for (int other = 0; other < space->clip_count; other++)
            if (other != i)
                weight = scalar_clamp(band(space, parameters, i, other), 0, weight);
        cursor->weights[i] = weight;
        total += weight;
        if (space->clips[i].sync) {
            shared += weight;
            period += weight * space->clips[i].duration;
        }
    }
    for (int i = 0; i < space->clip_count; i++)
        cursor->weights[i] /= total;
    cursor->pace = shared > 0 ? shared / period : 0;
}

static int heaviest(const BlendSpace *space, const Cursor *cursor, bool only_in_sync)
{
    int best = -1;
    for (int i = 0; i < space->clip_count; i++)
        if ((space->clips[i].sync || !only_in_sync) && (best < 0 || cursor->weights[i] > cursor->weights[best]))
            best = i;
    return best;
}

void blend_space_start(const BlendSpace *space, const double *parameters, double phase, Cursor *cursor)
{
    cursor->at = (PlayTime){space->shares_phase ? 0 : phase * space->clips[0].duration, phase};
    blend_space_weigh(space, parameters, cursor);
    cursor->leader = heaviest(space, cursor, true);
}

double blend_space_phase(const BlendSpace *space, const Cursor *cursor)
{
    const double duration = space->clips[0].duration;
    const double passes = space->shares_phase ? cursor->at.phase : duration > 0 ? cursor->at.time / duration : 1;
    return space->holds ? passes : passes - floor(passes);
}

double blend_space_time_left(const BlendSpace *space, const Cursor *cursor, double speed)
{
    const double rate = space->shares_phase ? speed * cursor->pace : speed;
    const double place = space->shares_phase ? cursor->at.phase : cursor->at.time;
    const double length = space->shares_phase ? 1 : space->clips[0].duration;
    return rate == 0 ? INFINITY : scalar_clamp(((rate > 0 ? length : 0) - place) / rate, 0, INFINITY);
}

PlayTime blend_space_after(const BlendSpace *space, const Cursor *cursor, double seconds, bool to_end)
{
    const double duration = space->clips[0].duration;
    PlayTime at = {cursor->at.time + seconds, cursor->at.phase + seconds * cursor->pace};
    if (to_end && seconds != 0 && space->shares_phase)
        at.phase = seconds > 0 ? 1 : 0;
    else if (to_end && seconds != 0)
        at.time = seconds > 0 ? duration : 0;
    if (space->holds)
        at.time = scalar_clamp(at.time, 0, duration);
    return at;
}

/* As in a clip, an event comes when play reaches it, or when play leaves it if it is where the cycle begins. */
static void report_cycle(const BlendClip *entry, double cycle, double from, double to, const EventListener *listener)
{
    const int direction = to > from ? 1 : -1;
    for (int i = 0; i < entry->event_count; i++) {
        const CycleEvent *event = &entry->events[direction > 0 ? i : entry->event_count - 1 - i];
        const double since = (cycle + event->phase - from) * direction,
                     till = (to - (cycle + event->phase)) * direction;
        const bool opens = event->phase == (direction > 0 ? 0 : 1);
        if (opens ? since >= 0 && till > 0 : since > 0 && till >= 0)
            listener->report(listener->context, event->name,
                             listener->start + listener->seconds * since / (since + till));
    }
}

/* Each cycle has the events of one clip, that of the greatest weight as it begins, so none is doubled or skipped. */
static bool report_shared(const BlendSpace *space, Cursor *cursor, double to, const EventListener *listener,
                          Error *error)
{
    const double from = cursor->at.phase;
    const int direction = to > from ? 1 : -1;
    const double first = direction > 0 ? floor(from) : ceil(from) - 1, last = direction > 0 ? ceil(to) - 1 : floor(to);
    if (!(fabs(last - first) <= MOST_CYCLES))
        return error_set(error, "a blend space cannot play more than %d cycles in one step", MOST_CYCLES);
    for (int passed = 0; passed <= (last - first) * direction; passed++) {
        if (passed > 0 || from == floor(from))
            cursor->leader = heaviest(space, cursor, true);
        report_cycle(&space->clips[cursor->leader], first + passed * direction, from, to, listener);
    }
    return true;
}

bool blend_space_report(const BlendSpace *space, Cursor *cursor, PlayTime to, double speed,
                        const EventListener *listener, Error *error)
{
    const BlendClip *entry = &space->clips[heaviest(space, cursor, false)];
    if (entry->sync)
        return to.phase == cursor->at.phase || report_shared(space, cursor, to.phase, listener, error);
    const double from = blend_clip_time(entry, cursor->at);
    ClipEvent *events;
    int count;
    if (!clip_events_between(entry->clip, from, blend_clip_time(entry, to), listener->arena, &events, &count, error))
        return false;
    for (int i = 0; i < count; i++)
        listener->report(listener->context, events[i].name, listener->start + (events[i].time - from) / speed);
    return true;
}
