/* A leg of anim.feet: its measures at rest, in the world's metres, and what is read from its pose. A foot rolls about
 * three points along its sole: the heel, the ball and the tip. */
#pragma once

#include "core/mat4.h"

#define UPWARD ((Vec3){0, 1, 0})

enum { MOST_OUTLINE_POINTS = 42 };

/* A vertex of the shoe in the foot's space and in the toe's, each times its share of that bone. */
typedef struct OutlinePoint {
    Vec3 in_foot, in_toe;
    double toe_share;
} OutlinePoint;

typedef struct Leg {
    int hip, knee, foot, toe;       /* the toe is the foot where there is none */
    double length, reach;           /* the second is as straight as it goes */
    double contact;                 /* the height below which its sole may bear weight */
    double back, heel, ball, tip;   /* forward from under the ankle; `back` is the end of the whole shoe */
    double width, ball_height;      /* from the middle to a side; of the toe's joint above the sole */
    Vec3 to_heel, to_ball, to_side; /* in the foot's space */
    Vec3 to_tip;                    /* in the toe's */
    int outline_count;
    OutlinePoint outline[MOST_OUTLINE_POINTS]; /* those that are lowest in some attitude */
} Leg;

/* A leg as a clip poses it. Its footbase is the place and heading that the foot would have if it rolled flat and sank
 * to the floor, which stands still through a stance. */
typedef struct LegMark {
    Vec3 hip, ankle;
    Vec3 base; /* at a height of 0 */
    double heading;
    double lift; /* of its lowest point above the floor */
} LegMark;

/* How far a hip is from over its ankle, and how far above it. */
typedef struct Spread {
    double across, up;
} Spread;

LegMark leg_mark(const Leg *leg, Vec3 hip, const Mat4 *foot, const Mat4 *toe, double floor);
Spread leg_spread(const LegMark *mark);

static inline Vec3 level_part(Vec3 v)
{
    return vec3_mul(v, (Vec3){1, 0, 1});
}

static inline Vec3 raised_by(Vec3 v, double height)
{
    return vec3_add_scaled(v, UPWARD, height);
}

static inline Vec3 heading_direction(double heading)
{
    return (Vec3){scalar_sin(heading), 0, scalar_cos(heading)};
}

static inline Vec3 per_second(Vec3 move, double seconds)
{
    return (Vec3){move.x / seconds, move.y / seconds, move.z / seconds};
}

static inline bool same_vec3(Vec3 a, Vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* As fmin and fmax for numbers, with no call. */
static inline double lesser(double a, double b)
{
    return b < a ? b : a;
}

static inline double greater(double a, double b)
{
    return a < b ? b : a;
}
