/* What feet ask of the ground: the plane under a foot, and the steps along a stride, with a tread to land on and a way
 * there. Nothing here has a past. */
#pragma once

#include "core/limit.h"
#include "motion/feet/leg.h"

/* An object that a foot stands on, and where that was. With no name, there is none. */
typedef struct Support {
    Vec3 position;
    Quat rotation;
    char name[LIMIT_NAME + 1];
} Support;

/* The caller's ground. Its functions need not return: no memory is held while they run. */
typedef struct Ground {
    void *context;
    /* Of the first ground below a point; NaN where there is none. */
    double (*height)(void *context, Vec3 from);
    /* These two are NULL for a ground that is only a height, wherever it is seen from. The first fills in the object
     * below a point. The second finds one by name, and is false once it has gone. */
    void (*find_support)(void *context, Vec3 from, Support *support);
    bool (*locate_support)(void *context, const char *name, Vec3 *position, Quat *rotation);
} Ground;

typedef struct Terrain {
    Ground ground;
    double floor;    /* the clips' own, which stands in where there is no ground */
    double headroom; /* how far above the ground just before it is seen from */
    bool is_unknown; /* the feet have no past, and may be far under the ground */
} Terrain;

/* The height of the ground at a point, seen from that point's height. */
double terrain_height(const Terrain *terrain, Vec3 near);

/* Puts a flat foot on the ground near a place, and gives the gradient of its sole. */
Vec3 terrain_plane(const Terrain *terrain, const Leg *leg, Vec3 place, Vec3 forward, Vec3 *slope);

enum { MOST_SECTION_STEPS = 64, MOST_PATH_CORNERS = 2 * MOST_SECTION_STEPS + 3 };

typedef struct SectionSample {
    double at, height;
} SectionSample;

typedef struct SectionEdge {
    double at, top;
    bool rises;
} SectionEdge;

/* The ground along a strip as wide as a foot. Distances are along it. */
typedef struct GroundSection {
    double length;                /* of the leg */
    double back, heel, ball, tip; /* how far the foot reaches */
    double wall;                  /* where the first wall or cliff is; or minus infinity */
    int sample_count, edge_count;
    SectionSample samples[MOST_SECTION_STEPS + 1];
    SectionEdge edges[MOST_SECTION_STEPS];
} GroundSection;

/* From `first` to `last` metres along `way` from `origin`, for a foot that points `forward`. */
typedef struct Strip {
    Vec3 origin, way, forward;
    double first, last;
} Strip;

void terrain_section(const Terrain *terrain, const Leg *leg, const Strip *strip, GroundSection *section);
/* That of the last sample before a distance. */
double section_height(const GroundSection *section, double distance);
/* The nearest distance to `wanted` at which a foot fits on a tread. `beside` is where another foot stands, or NaN. With
 * one, that is on the same tread or the next, and the clip's step is from there to `natural`; a full one must get
 * somewhere. */
double section_foothold(const GroundSection *section, double wanted, double beside, double natural);

typedef struct PathCorner {
    double share; /* of the distance */
    double height;
    double length; /* of the way so far */
} PathCorner;

typedef struct SwingPath {
    int last; /* the index of its end */
    PathCorner corners[MOST_PATH_CORNERS];
} SwingPath;

/* The shortest way over the ground for a flat foot. */
void section_path(const GroundSection *section, double distance, double from_height, double to_height, SwingPath *path);
/* The point at a share of its length. */
PathCorner swing_path_at(const SwingPath *path, double progress);
