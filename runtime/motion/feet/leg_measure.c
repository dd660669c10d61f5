#include "motion/feet/leg_measure.h"

#include "anim/ik.h"
#include "core/memory.h"

/* In lengths of the leg. */
#define SOLE_THICKNESS 0.01
#define LONGEST_FOOT 0.6
#define STRAIGHTEST 0.99
#define USUAL_CONTACT 0.012
/* Likewise, where the rig shows none. */
#define HEEL_GUESS (-0.07)
#define BALL_GUESS 0.15
#define TOES_GUESS 0.08
#define WIDTH_GUESS 0.05

/* Radians: the attitudes in which the outline's points are lowest. */
static const double pitches[] = {-0.9, -0.3, -0.03, 0.03, 0.3, 0.8, 1.4}, rolls[] = {-0.25, 0.01, 0.25};
_Static_assert(2 * COUNT_OF(pitches) * COUNT_OF(rolls) == MOST_OUTLINE_POINTS, "one of the foot and one of the toes");

typedef struct ShoeVertex {
    Vec3 at;
    double toe_share;
    bool is_in_outline;
} ShoeVertex;

typedef struct Shoe {
    Vec3 ankle;
    int *toes;
    int toe_count;
    ShoeVertex *vertices; /* on the heap */
    int count, capacity;
} Shoe;

static bool find_toes(Leg *leg, Shoe *shoe, Skeleton *rest, Arena *arena, Error *error)
{
    const Rig *rig = skeleton_rig(rest);
    if (!(shoe->toes = ARENA_NEW(arena, int, rig->bone_count, error)))
        return false;
    for (int bone = leg->foot + 1; bone < rig->bone_count; bone++)
        if (rig->bones[bone].parent == leg->foot &&
            vec3_length(level_part(vec3_sub(skeleton_joint(rest, bone), shoe->ankle))) > -HEEL_GUESS * leg->length)
            shoe->toes[shoe->toe_count++] = bone;
    leg->toe = shoe->toe_count > 0 ? shoe->toes[(shoe->toe_count - 1) / 2] : leg->foot;
    return true;
}

static bool measure_bones(Leg *leg, Shoe *shoe, Skeleton *rest, Arena *arena, Error *error)
{
    const Vec3 knee = skeleton_joint(rest, leg->knee);
    shoe->ankle = skeleton_joint(rest, leg->foot);
    leg->length = vec3_distance(skeleton_joint(rest, leg->hip), knee) + vec3_distance(knee, shoe->ankle);
    leg->reach = STRAIGHTEST * leg->length;
    leg->contact = isnan(leg->contact) ? USUAL_CONTACT * leg->length : leg->contact;
    if (leg->length == 0)
        return error_set(error, "the leg of \"%s\" has no length", skeleton_rig(rest)->bones[leg->foot].name);
    return find_toes(leg, shoe, rest, arena, error);
}

static bool refuse_flat(const Skeleton *skeleton, int bone, Error *error)
{
    return error_set(error, "bone \"%s\" is under a scale of 0, so its foot cannot be measured",
                     skeleton_rig(skeleton)->bones[bone].name);
}

static bool nudge(Skeleton *skeleton, int bone, Vec3 move, Error *error)
{
    const Vec3 position = vec3_add(skeleton_joint(skeleton, bone), move);
    return ik_place_bone(skeleton, bone, &position, NULL) || refuse_flat(skeleton, bone, error);
}

/* Moving the feet along X and the toes along Z shows how far each vertex follows them. */
static bool nudge_feet(Skeleton *skeleton, const Leg *legs, const Shoe *shoes, int count, Error *error)
{
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        ok = nudge(skeleton, legs[i].foot, (Vec3){1, 0, 0}, error);
        for (int toe = 0; ok && toe < shoes[i].toe_count; toe++)
            ok = nudge(skeleton, shoes[i].toes[toe], (Vec3){0, 0, 1}, error);
    }
    return ok;
}

/* A vertex is of the shoe whose ankle is nearest, if it is below that, and close or carried by it. */
static bool offer_vertex(const Leg *legs, Shoe *shoes, int count, Vec3 at, Vec3 nudged, Error *error)
{
    int nearest = 0;
    for (int i = 1; i < count; i++)
        if (vec3_distance(at, shoes[i].ankle) < vec3_distance(at, shoes[nearest].ankle))
            nearest = i;
    Shoe *shoe = &shoes[nearest];
    const bool is_close = vec3_distance(at, shoe->ankle) < LONGEST_FOOT * legs[nearest].length;
    if (!(at.y < shoe->ankle.y && (is_close || nudged.x - at.x > 0.5)))
        return true;
    if (!RESERVE(shoe->vertices, shoe->capacity, shoe->count + 1, error))
        return false;
    shoe->vertices[shoe->count++] = (ShoeVertex){.at = at, .toe_share = scalar_clamp(nudged.z - at.z, 0, 1)};
    return true;
}

static bool find_shoes(const Leg *legs, Shoe *shoes, int count, Skeleton *rest, Skeleton *nudged, Arena *arena,
                       Error *error)
{
    const Rig *rig = skeleton_rig(rest);
    const Vec3 origin = skeleton_placement(rest).translation;
    double highest = -INFINITY;
    for (int i = 0; i < count; i++)
        highest = greater(highest, shoes[i].ankle.y);
    for (int part = 0; part < rig->part_count; part++) {
        const size_t vertex_count = (size_t)rig->parts[part].mesh->vertex_count;
        Float3 *offsets = arena_take(arena, 2 * vertex_count, sizeof(Float3), error);
        if (!offsets || !skeleton_part_offsets(rest, part, offsets, error))
            return false;
        Float3 *moved = NULL;
        for (size_t i = 0; i < vertex_count; i++) {
            const Vec3 at = vec3_add(origin, vec3_from_float3(offsets[i]));
            if (!(at.y < highest))
                continue;
            if (!moved && !skeleton_part_vertices(nudged, part, moved = offsets + vertex_count, NULL, error))
                return false;
            if (!offer_vertex(legs, shoes, count, at, vec3_from_float3(moved[i]), error))
                return false;
        }
    }
    return true;
}

/* The vertices that a search is among. */
typedef struct ShoePart {
    bool has_foot, has_toes;
    double below;
} ShoePart;

static ShoeVertex *outermost(const Shoe *shoe, ShoePart part, Vec3 direction)
{
    ShoeVertex *best = NULL;
    double furthest = -INFINITY;
    for (int i = 0; i < shoe->count; i++) {
        ShoeVertex *vertex = &shoe->vertices[i];
        const double reach = vec3_dot(vertex->at, direction);
        if (reach > furthest && (vertex->toe_share > 0.5 ? part.has_toes : part.has_foot) &&
            vertex->at.y < part.below) {
            best = vertex;
            furthest = reach;
        }
    }
    return best;
}

static void find_outline(Leg *leg, const Shoe *shoe, Vec3 forward, const Mat4 *to_foot, const Mat4 *to_toe)
{
    for (int attitude = 0; attitude < COUNT_OF(pitches) * COUNT_OF(rolls); attitude++) {
        const double pitch = pitches[attitude / COUNT_OF(rolls)], roll = rolls[attitude % COUNT_OF(rolls)];
        const Vec3 pitched = vec3_sub(vec3_scale(forward, scalar_sin(pitch)), vec3_scale(UPWARD, scalar_cos(pitch)));
        const Vec3 down = vec3_add_scaled(pitched, vec3_cross(UPWARD, forward), roll);
        for (int of_toes = 0; of_toes < 2; of_toes++) {
            ShoeVertex *vertex = outermost(shoe, (ShoePart){!of_toes, of_toes, INFINITY}, down);
            if (!vertex || vertex->is_in_outline)
                continue;
            vertex->is_in_outline = true;
            leg->outline[leg->outline_count++] =
                (OutlinePoint){vec3_scale(mat4_point(to_foot, vertex->at), 1 - vertex->toe_share),
                               vec3_scale(mat4_point(to_toe, vertex->at), vertex->toe_share), vertex->toe_share};
        }
    }
}

/* How far the shoe, below a height, reaches from the ankle in a direction, or for a `sign` of -1 against it. */
static double reach(const Shoe *shoe, double below, Vec3 direction, double sign)
{
    direction = vec3_scale(direction, sign);
    const ShoeVertex *vertex = outermost(shoe, (ShoePart){true, true, below}, direction);
    return vertex ? vec3_dot(vertex->at, direction) - vec3_dot(shoe->ankle, direction) : -INFINITY;
}

/* The height of a shoe's sole, and its reach from the ankle: of the sole backward, and of the whole. */
typedef struct ShoeSize {
    double sole, heel, back, front, width;
} ShoeSize;

/* False where the mesh shows no shoe. */
static bool measure_shoe(const Shoe *shoe, double length, Vec3 forward, ShoeSize *size)
{
    const double sole = shoe->ankle.y - reach(shoe, INFINITY, UPWARD, -1);
    const double heel = -reach(shoe, sole + SOLE_THICKNESS * length, forward, -1);
    const double front = reach(shoe, INFINITY, forward, 1);
    if (!(front - heel > -HEEL_GUESS * length))
        return false;
    const Vec3 side = vec3_cross(UPWARD, forward);
    const double width = (reach(shoe, INFINITY, side, 1) + reach(shoe, INFINITY, side, -1)) / 2;
    *size = (ShoeSize){sole, heel, -reach(shoe, INFINITY, forward, -1), front, greater(width, SOLE_THICKNESS * length)};
    return true;
}

static Vec3 forward_of(const Leg *leg, const Shoe *shoe, Skeleton *rest)
{
    if (leg->toe != leg->foot)
        return vec3_normalize(level_part(vec3_sub(skeleton_joint(rest, leg->toe), shoe->ankle)));
    const Vec3 z = {0, 0, 1}, facing = level_part(quat_rotate(quat_normalize(skeleton_placement(rest).rotation), z));
    return vec3_length(facing) > 0.5 ? vec3_normalize(facing) : z;
}

static bool measure_foot(Leg *leg, const Shoe *shoe, Skeleton *rest, Error *error)
{
    const Mat4 foot_world = skeleton_world(rest, leg->foot), toe_world = skeleton_world(rest, leg->toe);
    Mat4 to_foot, to_toe;
    if (!mat4_invert(&foot_world, &to_foot) || !mat4_invert(&toe_world, &to_toe))
        return refuse_flat(rest, leg->toe, error);
    const bool has_toe = leg->toe != leg->foot;
    const Vec3 ankle = shoe->ankle, toe = skeleton_joint(rest, leg->toe), forward = forward_of(leg, shoe, rest);
    ShoeSize size = {lesser(skeleton_placement(rest).translation.y, lesser(ankle.y, toe.y)), HEEL_GUESS * leg->length,
                     INFINITY, BALL_GUESS * leg->length, WIDTH_GUESS * leg->length};
    const bool has_shoe = measure_shoe(shoe, leg->length, forward, &size);
    if (has_shoe)
        find_outline(leg, shoe, forward, &to_foot, &to_toe);
    if (isnan(leg->heel))
        leg->heel = size.heel;
    if (isnan(leg->ball))
        leg->ball = has_toe ? vec3_dot(vec3_sub(toe, ankle), forward) : size.front;
    if (leg->ball <= leg->heel)
        return error_set(error, "the ball of \"%s\" must be ahead of its heel",
                         skeleton_rig(rest)->bones[leg->foot].name);
    leg->tip = greater(has_shoe ? size.front : leg->ball + TOES_GUESS * leg->length, leg->ball);
    leg->back = lesser(size.back, leg->heel);
    leg->width = size.width;
    leg->ball_height = has_toe ? toe.y - size.sole : 0;
    const Vec3 base = raised_by(ankle, size.sole - ankle.y);
    leg->to_heel = mat4_point(&to_foot, vec3_add_scaled(base, forward, leg->heel));
    leg->to_ball = mat4_point(&to_foot, raised_by(vec3_add_scaled(base, forward, leg->ball), leg->ball_height));
    leg->to_tip = mat4_point(&to_toe, vec3_add_scaled(base, forward, leg->tip));
    leg->to_side = mat4_point(&to_foot, vec3_add(ankle, vec3_cross(UPWARD, forward)));
    return true;
}

static Skeleton *at_rest(const Skeleton *skeleton, Error *error)
{
    Skeleton *copy = skeleton_clone(skeleton, error);
    if (copy)
        skeleton_rest(copy);
    return copy;
}

bool legs_measure(Leg *legs, int count, const Skeleton *skeleton, Arena *arena, Error *error)
{
    Shoe *shoes = ARENA_NEW(arena, Shoe, count, error);
    Skeleton *rest = at_rest(skeleton, error), *nudged = at_rest(skeleton, error);
    bool ok = shoes && rest && nudged;
    for (int i = 0; ok && i < count; i++)
        ok = measure_bones(&legs[i], &shoes[i], rest, arena, error);
    ok = ok && nudge_feet(nudged, legs, shoes, count, error) &&
         find_shoes(legs, shoes, count, rest, nudged, arena, error);
    for (int i = 0; shoes && i < count; i++) {
        ok = ok && measure_foot(&legs[i], &shoes[i], rest, error);
        free(shoes[i].vertices);
    }
    skeleton_free(rest);
    skeleton_free(nudged);
    return ok;
}
