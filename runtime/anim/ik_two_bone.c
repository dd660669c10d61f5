/* The triangle of two bones and the line from root to tip, by the law of cosines. */
#include "anim/ik_space.h"

IkSolution ik_two_bone(const IkTwoBone *limb)
{
    const double upper = limb->upper_length, lower = limb->lower_length;
    const Vec3 to_target = vec3_sub(limb->target, limb->root), to_pole = vec3_sub(limb->pole, limb->root);
    const Vec3 down = {0, -1, 0};
    const Vec3 aim = vec3_normalize_or(to_target, vec3_length(to_pole) > 0 ? vec3_perpendicular(to_pole) : down);
    Vec3 bend = {0, 1, 0};
    if (!ik_side(to_pole, aim, &bend) && !ik_side((Vec3){0, 0, 1}, aim, &bend))
        ik_side(bend, aim, &bend);

    const double distance = vec3_length(to_target), reach = scalar_clamp(distance, fabs(upper - lower), upper + lower);
    const double exact = reach > 0 ? (reach + (upper - lower) / reach * (upper + lower)) / 2 : 0;
    const double along = reach == upper + lower ? upper : scalar_clamp(exact, -upper, upper);
    const double across = sqrt((upper - along) * (upper + along));
    return (IkSolution){vec3_add_scaled(vec3_add_scaled(limb->root, aim, along), bend, across),
                        reach == distance ? limb->target : vec3_add_scaled(limb->root, aim, reach),
                        fabs(reach - distance) <= IK_REACHED * (upper + lower)};
}
