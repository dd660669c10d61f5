#include "motion/feet/terrain.h"

#include <stddef.h>

#define SKY 10000    /* metres; from this high, any ground is seen */
#define STEEPEST 1.2 /* the slope that takes a sole */
#define KINK 0.15    /* the change of slope under one that is an edge */
#define PROBED 0.8   /* the share of a sole's length that gives its slope */
enum { HALVINGS = 7 };

/* In lengths of the leg. */
#define SPACING 0.15 /* of a section's samples */
#define LOWEST_STEP 0.03
#define HIGHEST_STEP 0.6 /* more is a wall or a cliff */
#define STAIR_STEP 0.55  /* the longest fitted step from one level to another */
#define RISER_ROOM 0.12  /* that a foot keeps from a riser, */
#define EDGE_ROOM 0.04   /* from a drop, */
#define LEAST_ROOM 0.01  /* and at least */

double terrain_height(const Terrain *terrain, Vec3 near)
{
    const Ground *ground = &terrain->ground;
    const double from = greater(near.y, terrain->floor) + terrain->headroom;
    double height = ground->height(ground->context, (Vec3){near.x, from, near.z});
    if (isnan(height) && terrain->is_unknown && ground->find_support)
        height = ground->height(ground->context, (Vec3){near.x, from + SKY, near.z});
    return isnan(height) ? terrain->floor : height;
}

typedef struct Incline {
    double slope, height;
} Incline;

/* The slope through the ground at a point and to either side, and the height of a sole on it. Beside an edge, the
 * flatter side counts. */
static Incline incline(const Terrain *terrain, Vec3 point, double here, Vec3 way, double reach)
{
    const double before = terrain_height(terrain, vec3_add_scaled(point, way, -reach));
    const double after = terrain_height(terrain, vec3_add_scaled(point, way, reach));
    const double first = (here - before) / reach, second = (after - here) / reach;
    if (fabs(first - second) < KINK && fabs(first) < STEEPEST)
        return (Incline){(first + second) / 2, greater(here, (before + after) / 2)};
    const double flatter = fabs(first) < fabs(second) ? first : second;
    return (Incline){fabs(flatter) < STEEPEST ? flatter : 0, here};
}

static Vec3 left_of(Vec3 way)
{
    return (Vec3){way.z, 0, -way.x};
}

Vec3 terrain_plane(const Terrain *terrain, const Leg *leg, Vec3 place, Vec3 forward, Vec3 *slope)
{
    const double middle = (leg->heel + leg->tip) / 2;
    const Vec3 arch = vec3_add_scaled(place, forward, middle);
    const double here = terrain_height(terrain, arch);
    const Incline along = incline(terrain, arch, here, forward, PROBED * (leg->tip - leg->heel) / 2);
    const double across = incline(terrain, arch, here, left_of(forward), leg->width).slope;
    *slope = (Vec3){along.slope * forward.x + across * forward.z, 0, along.slope * forward.z - across * forward.x};
    return (Vec3){place.x, along.height - along.slope * middle, place.z};
}

typedef struct Survey {
    const Terrain *terrain;
    const Strip *strip;
    double width, lowest_step;
} Survey;

/* The higher of the strip's two sides. */
static SectionSample sample_at(const Survey *survey, double distance, double near)
{
    const Vec3 left = left_of(survey->strip->way);
    Vec3 middle = vec3_add_scaled(survey->strip->origin, survey->strip->way, distance);
    middle.y = near;
    const double one = terrain_height(survey->terrain, vec3_add_scaled(middle, left, survey->width));
    const double other = terrain_height(survey->terrain, vec3_add_scaled(middle, left, -survey->width));
    return (SectionSample){distance, greater(one, other)};
}

/* Where the ground jumps between two samples, if it does. */
static bool find_edge(const Survey *survey, SectionSample from, SectionSample to, double *at)
{
    if (!(fabs(to.height - from.height) > survey->lowest_step))
        return false;
    for (int i = 0; i < HALVINGS; i++) {
        if (fabs(to.height - from.height) < lesser(survey->lowest_step, STEEPEST * (to.at - from.at)))
            return false;
        const SectionSample middle = sample_at(survey, (from.at + to.at) / 2, greater(from.height, to.height));
        if (fabs(middle.height - from.height) > fabs(to.height - middle.height))
            to = middle;
        else
            from = middle;
    }
    *at = (from.at + to.at) / 2;
    return true;
}

static void measure_reach(GroundSection *section, const Leg *leg, const Strip *strip)
{
    const double along = vec3_dot(strip->way, strip->forward), ball = greater(leg->ball, (leg->heel + leg->tip) / 2);
    const double side = leg->width * vec3_length(vec3_cross(strip->way, strip->forward));
    section->length = leg->length;
    section->back = lesser(leg->back * along, leg->tip * along) - side;
    section->tip = greater(leg->back * along, leg->tip * along) + side;
    section->heel = lesser(leg->heel * along, ball * along);
    section->ball = greater(leg->heel * along, ball * along);
}

void terrain_section(const Terrain *terrain, const Leg *leg, const Strip *strip, GroundSection *section)
{
    measure_reach(section, leg, strip);
    const Survey survey = {terrain, strip, leg->width, LOWEST_STEP * leg->length};
    const double first = strip->first + section->back - RISER_ROOM * leg->length;
    const double last = strip->last + section->tip + RISER_ROOM * leg->length;
    const int steps = (int)greater(1, lesser(MOST_SECTION_STEPS, ceil((last - first) / (SPACING * leg->length))));
    section->sample_count = steps + 1;
    section->edge_count = 0;
    section->wall = -INFINITY;
    section->samples[0] = sample_at(&survey, first, strip->origin.y);
    for (int i = 1; i <= steps; i++) {
        const SectionSample from = section->samples[i - 1];
        const SectionSample to = section->samples[i] =
            sample_at(&survey, first + (last - first) * i / steps, from.height);
        double at;
        if (!find_edge(&survey, from, to, &at))
            continue;
        section->edges[section->edge_count++] =
            (SectionEdge){at, greater(from.height, to.height), to.height > from.height};
        if (section->wall == -INFINITY && fabs(to.height - from.height) > HIGHEST_STEP * leg->length)
            section->wall = at;
    }
}

double section_height(const GroundSection *section, double distance)
{
    int last = 0;
    while (last + 1 < section->sample_count && section->samples[last + 1].at <= distance)
        last++;
    return section->samples[last].height;
}

/* The nearest place to `wanted` on a tread, which ends at the edge of its own index. A foot that is too long for it
 * overhangs the drop. */
static double place_on(const GroundSection *section, int tread, double wanted)
{
    const SectionEdge *behind = tread > 0 ? &section->edges[tread - 1] : NULL;
    const SectionEdge *ahead = tread < section->edge_count ? &section->edges[tread] : NULL;
    const bool wall_behind = behind && !behind->rises, wall_ahead = ahead && ahead->rises;
    const double first = (behind ? behind->at : -INFINITY) - (wall_behind ? section->back : section->heel);
    const double last = (ahead ? ahead->at : INFINITY) - (wall_ahead ? section->tip : section->ball);
    const double before = wall_behind ? RISER_ROOM : EDGE_ROOM, after = wall_ahead ? RISER_ROOM : EDGE_ROOM;
    const double room = lesser((last - first) / (before + after), section->length),
                 least = LEAST_ROOM * section->length;
    const double place =
        room > 0 ? greater(first + before * room, lesser(wanted, last - after * room)) : (first + last) / 2;
    return lesser(greater(place, wall_behind ? first + least : -INFINITY), wall_ahead ? last - least : INFINITY);
}

static double tread_length(const GroundSection *section, int tread)
{
    return tread > 0 && tread < section->edge_count ? section->edges[tread].at - section->edges[tread - 1].at
                                                    : INFINITY;
}

/* A step up or down is short, or the hips would have to sink for it. It is still long enough to take a tread. */
static double longest_step(const GroundSection *section, int from, int to, double natural)
{
    double longest = greater(STAIR_STEP * section->length,
                             section->tip - section->back + (RISER_ROOM + EDGE_ROOM) * section->length);
    for (int tread = from; tread <= to; tread++)
        if (tread_length(section, tread) < natural)
            longest = greater(longest, tread_length(section, tread) + LEAST_ROOM * section->length);
    return longest;
}

double section_foothold(const GroundSection *section, double wanted, double beside, double natural)
{
    const bool is_fitted = !isnan(beside);
    int own = 0, first = 0, last = section->edge_count;
    bool must_climb = false;
    if (is_fitted) {
        while (own < last && section->edges[own].at < beside + (section->back + section->tip) / 2)
            own++;
        const bool is_full = own < last && natural - beside > STAIR_STEP * section->length;
        must_climb = is_full && place_on(section, own, wanted) < beside + section->ball;
        first = must_climb ? own + 1 : int_max(own - 1, 0);
        last = int_min(own + 1, last);
    }
    double best = INFINITY;
    for (int tread = first; tread <= last; tread++) {
        const double furthest =
            is_fitted && tread > own ? beside + longest_step(section, own, tread, natural - beside) : INFINITY;
        const double place = place_on(section, tread, lesser(wanted, furthest));
        if ((must_climb || place <= furthest) && tread_length(section, tread) > (section->ball - section->heel) / 2 &&
            fabs(place - wanted) < fabs(best - wanted))
            best = place;
    }
    return best < INFINITY ? best : wanted;
}

/* What a flat foot must pass over on its way to `distance`. Returns their count. */
static int list_obstacles(const GroundSection *section, double distance, PathCorner *points)
{
    const double slack = LEAST_ROOM / 2 * section->length, room = EDGE_ROOM / 2 * section->length;
    int count = 0;
    for (int i = 0; i < section->sample_count; i++) {
        const double share = section->samples[i].at / distance;
        if (share > 0 && share < 1)
            points[count++] = (PathCorner){.share = share, .height = section->samples[i].height};
    }
    for (const SectionEdge *edge = section->edges; edge < section->edges + section->edge_count; edge++) {
        const double share = (edge->at - (edge->rises ? section->tip + room : section->back - room)) / distance;
        if (edge->at > lesser(distance, 0) + section->back + slack &&
            edge->at < greater(distance, 0) + section->tip - slack)
            points[count++] = (PathCorner){.share = scalar_clamp(share, 0, 1), .height = edge->top};
    }
    return count;
}

/* The upper convex hull of what it must clear, by gift wrapping. */
void section_path(const GroundSection *section, double distance, double from_height, double to_height, SwingPath *path)
{
    PathCorner points[MOST_PATH_CORNERS];
    const int count = distance != 0 ? list_obstacles(section, distance, points) : 0;
    PathCorner at = path->corners[0] = (PathCorner){.height = from_height};
    path->last = 0;
    do {
        PathCorner next = {.share = 1, .height = to_height};
        for (const PathCorner *point = points; point < points + count; point++) {
            const double run = point->share - at.share, rise = point->height - at.height;
            const bool is_hidden = run == next.share - at.share && point->height <= next.height;
            if ((run > 0 || (run == 0 && rise > 0)) && !is_hidden &&
                rise * (next.share - at.share) >= (next.height - at.height) * run)
                next = *point;
        }
        const double run = (next.share - at.share) * distance, rise = next.height - at.height;
        next.length = at.length + sqrt(run * run + rise * rise);
        at = path->corners[++path->last] = next;
    } while (!(at.share == 1 && at.height == to_height) && path->last < MOST_PATH_CORNERS - 1);
}

PathCorner swing_path_at(const SwingPath *path, double progress)
{
    const double length = progress * path->corners[path->last].length;
    for (int i = 1; progress > 0 && i <= path->last; i++) {
        const PathCorner *from = &path->corners[i - 1], *to = &path->corners[i];
        if (length <= to->length && to->length > from->length) {
            const double t = (length - from->length) / (to->length - from->length);
            return (PathCorner){scalar_lerp(from->share, to->share, t), scalar_lerp(from->height, to->height, t),
                                length};
        }
    }
    return (PathCorner){progress, path->corners[0].height, length};
}
