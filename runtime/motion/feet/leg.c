#include "motion/feet/leg.h"

static double lowest_point(const Leg *leg, const Mat4 *foot, const Mat4 *toe)
{
    const double *f = foot->m, *t = toe->m;
    double lowest = INFINITY;
    for (const OutlinePoint *p = leg->outline; p < leg->outline + leg->outline_count; p++) {
        double height = f[1] * p->in_foot.x + f[5] * p->in_foot.y + f[9] * p->in_foot.z + f[13] * (1 - p->toe_share);
        if (p->toe_share > 0)
            height = height + t[1] * p->in_toe.x + t[5] * p->in_toe.y + t[9] * p->in_toe.z + t[13] * p->toe_share;
        lowest = lesser(lowest, height);
    }
    return lowest;
}

LegMark leg_mark(const Leg *leg, Vec3 hip, const Mat4 *foot, const Mat4 *toe, double floor)
{
    const Vec3 ankle = mat4_column(foot, 3), heel = mat4_point(foot, leg->to_heel), tip = mat4_point(toe, leg->to_tip);
    const bool has_outline = leg->outline_count > 0;
    Vec3 pivot = mat4_point(foot, leg->to_ball);
    double along = leg->ball;
    pivot.y -= leg->ball_height;
    if (heel.y < pivot.y) {
        pivot = heel;
        along = leg->heel;
    }
    if (has_outline && tip.y < pivot.y) {
        pivot = tip;
        along = leg->tip;
    }
    const Vec3 side = vec3_sub(mat4_point(foot, leg->to_side), ankle);
    const double heading = scalar_atan2(-side.z, side.x);
    const Vec3 forward = heading_direction(heading),
               base = {pivot.x - forward.x * along, 0, pivot.z - forward.z * along};
    return (LegMark){hip, ankle, base, heading, (has_outline ? lowest_point(leg, foot, toe) : pivot.y) - floor};
}

Spread leg_spread(const LegMark *mark)
{
    const Vec3 span = vec3_sub(mark->hip, mark->ankle);
    return (Spread){sqrt(span.x * span.x + span.z * span.z), span.y};
}
