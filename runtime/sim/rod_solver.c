/* One substep of a rod: Newton's method on an implicit Euler step, in doubles. Each point has six unknowns, its move
 * and the turn of the link after it, so the system is banded. Its geometric stiffness (Tournier and others, "Stable
 * Constrained Dynamics", 2015) keeps a light rod steady under any load.
 *
 * Stiffnesses and forces are scaled as compliance.h has it: a force is how far it moves the mean particle. */
#include "core/band_matrix.h"
#include "sim/block_matrix.h"
#include "sim/compliance.h"
#include "sim/integrate_block.h"
#include "sim/rod.h"

enum { NODE_ROWS = 6, TURN_ROW = 3 };

/* A point and the link after it, in the substep under way. */
typedef struct RodWork {
    Vec3 position;
    Vec3 moved, turned; /* since the prediction */
    Vec3 axis;
    double mass, inertia;
    double stretch;     /* the link's stiffness along itself; 0 where there is no link */
    double rest, lever; /* m */
    double steadying;   /* the geometric stiffness that the last system had */
} RodWork;

typedef struct RodPlan {
    RodWork *work;
    BandRow *rows;
    double force_scale; /* for each newton */
    double rigid;       /* the stiffness of what is not to give */
    double bend, twist; /* compliances, for each metre of rod */
    double viscous;     /* how many times as stiff viscosity makes a joint within a substep */
    Schedule schedule;
    int64_t substep; /* the one under way */
} RodPlan;

static MatrixBlock block_diagonal(double value)
{
    return (MatrixBlock){{{value, 0, 0}, {0, value, 0}, {0, 0, value}}};
}

/* block + factor * v v^T */
static inline MatrixBlock block_add_outer(MatrixBlock block, Vec3 v, double factor)
{
    return (MatrixBlock){{vec3_add_scaled(block.rows[0], v, factor * v.x),
                          vec3_add_scaled(block.rows[1], v, factor * v.y),
                          vec3_add_scaled(block.rows[2], v, factor * v.z)}};
}

/* What takes u to v x u. */
static MatrixBlock block_cross(Vec3 v)
{
    return (MatrixBlock){{{0, -v.z, v.y}, {v.z, 0, -v.x}, {-v.y, v.x, 0}}};
}

/* To three rows, `offset` columns past their diagonal. */
static inline void add_block(BandRow *rows, int offset, const MatrixBlock *block, double factor)
{
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        const double values[3] = {block->rows[i].x, block->rows[i].y, block->rows[i].z};
#pragma GCC unroll 3
        for (int j = 0; j < 3; j++)
            if (offset + j >= i)
                rows[i].entries[offset + j - i] += factor * values[j];
    }
}

static void add_values(BandRow *rows, Vec3 values, double factor)
{
    rows[0].value += factor * values.x;
    rows[1].value += factor * values.y;
    rows[2].value += factor * values.z;
}

static Vec3 values_of(const BandRow *rows)
{
    return (Vec3){rows[0].value, rows[1].value, rows[2].value};
}

static BandRow *rows_of(const RodPlan *plan, int point)
{
    return plan->rows + (ptrdiff_t)NODE_ROWS * point;
}

static bool prepare(SoftBody *body, Error *error)
{
    SoftBodyPlan *plan = body->plan;
    plan->partition_blocks = body->shape.block_count;
    plan->partition_count = 1;
    if (plan->springs)
        return true;
    RodPlan *rod = PLAN_NEW(plan, RodPlan, 1, error);
    if (!rod || !(rod->work = PLAN_NEW(plan, RodWork, body->shape.point_count, error)) ||
        !(rod->rows = PLAN_NEW(plan, BandRow, NODE_ROWS * body->shape.point_count + BAND_WIDTH, error)))
        return false;
    plan->springs = rod;
    return true;
}

/* A link turns like a solid cylinder about its own axis, and is given that inertia about every axis. */
static void tune(SoftBody *body)
{
    RodPlan *plan = body->plan->springs;
    const double spacing = body->shape.spacing;
    double mass = 0;
    for (int point = 0; point < body->shape.point_count; point++)
        mass += plan->work[point].mass = body->masses[point];
    plan->force_scale = body->plan->time.seconds * body->plan->time.response / soft_body_particle_mass(body);
    plan->rigid = ROD_RIGID * fmin(mass, ROD_MOST_POINTS * mass / body->shape.point_count);
    plan->viscous = 1 + body->material.viscosity / body->plan->time.response;
    const double least = plan->viscous / (ROD_RIGID * plan->rigid * spacing * spacing * spacing);
    const double bend = fmax(1 / (body->material.bend_rigidity * plan->force_scale), least);
    const double twist = fmax(1 / (body->material.twist_rigidity * plan->force_scale), least);
    plan->bend = fmin(bend, twist * ROD_WIDEST_RATIO);
    plan->twist = fmin(twist, bend * ROD_WIDEST_RATIO);
    const double radius = fmax(body->material.radius, ROD_LEAST_RADIUS * spacing);
    for (int link = 0; link < body->shape.point_count; link++) {
        RodWork *work = &plan->work[link];
        const bool is_linked = rod_is_linked(body, link);
        work->rest = is_linked ? body->springs[link].rest : 0;
        work->stretch = is_linked ? 1 / fmax(spring_compliance(body, link), 1 / plan->rigid) : 0;
        work->inertia = is_linked ? fmin(work->mass, work[1].mass) * radius * radius / 2 : 1;
    }
}

static void begin_slice(SoftBody *body, const Schedule *schedule, int64_t first)
{
    RodPlan *plan = body->plan->springs;
    plan->schedule = *schedule;
    plan->substep = first;
}

/* By about that rotation vector, of no more than ROD_LONGEST_TURN. */
static Quat turned_by(Quat rotation, Vec3 turn)
{
    const Quat product = quat_mul((Quat){turn.x / 2, turn.y / 2, turn.z / 2, 1}, rotation);
    return quat_scale(product, 1 / sqrt(quat_dot(product, product)));
}

static Vec3 shortened(Vec3 turn)
{
    const double square = vec3_dot(turn, turn);
    return square > ROD_LONGEST_TURN * ROD_LONGEST_TURN ? vec3_scale(turn, ROD_LONGEST_TURN / sqrt(square)) : turn;
}

static void predict(SoftBody *body, const Forces *forces)
{
    const RodPlan *plan = body->plan->springs;
    const double seconds = body->plan->time.seconds;
    for (int i = 0; i < body->shape.block_count; i++)
        block_predict(&body->blocks[i], forces, body->material.drag > 0 ? &body->plan->air[i] : NULL);
    for (int point = 0; point < body->shape.point_count; point++) {
        RodWork *work = &plan->work[point];
        RodNode *node = &body->rod[point];
        work->position = soft_body_local(body, point);
        work->moved = work->turned = (Vec3){0, 0, 0};
        const Vec3 turn = shortened(vec3_scale(node->spin, work->stretch > 0 ? seconds * forces->decay[0] : 0));
        node->spin = vec3_scale(turn, 1 / seconds);
        node->rotation = turned_by(node->rotation, turn);
    }
}

/* A bound on how fast the loads on a link turn it, for each radian that it is turned. */
static double geometric_stiffness(const RodPlan *plan, const RodWork *work, const RodNode *node)
{
    const double moment = node->moment * plan->force_scale;
    return vec3_length(node->force) * plan->force_scale * fabs(work->lever) +
           moment * fmin(1, moment * fmax(plan->bend, plan->twist) * work->rest);
}

static Vec3 link_force(const RodPlan *plan, const RodWork *work, Vec3 span)
{
    const double length = vec3_dot(span, work->axis);
    return vec3_add_scaled(vec3_scale(vec3_add_scaled(span, work->axis, -length), plan->rigid), work->axis,
                           work->stretch * (length - work->rest));
}

static void add_inertia(const SoftBody *body, const RodPlan *plan, int point)
{
    const RodWork *work = &plan->work[point];
    BandRow *rows = rows_of(plan, point);
    const double mass = slot_is_free(body->blocks, point) ? work->mass : ROD_PIN_MASS * plan->rigid;
    for (int i = 0; i < 3; i++) {
        rows[i].entries[0] += mass;
        rows[TURN_ROW + i].entries[0] += work->inertia;
    }
    add_values(rows, work->moved, -mass);
    add_values(rows + TURN_ROW, work->turned, -work->inertia);
}

/* The length that it is about to have. A stiff link comes back from being squeezed; a soft one may even stay inside
 * out. */
static double lever_of(const RodWork *work, double length)
{
    return fmax(length,
                scalar_lerp(length, work->rest, work->stretch / (work->stretch + fmin(work->mass, work[1].mass))));
}

/* It keeps its two points on its axis, and at its length. */
static void add_link(const SoftBody *body, const RodPlan *plan, int link)
{
    RodWork *work = &plan->work[link];
    const RodNode *node = &body->rod[link];
    BandRow *rows = rows_of(plan, link);
    const Vec3 span = vec3_sub(work[1].position, work->position);
    const Vec3 axis = work->axis = quat_rotate(node->rotation, (Vec3){0, 1, 0});
    const double lever = work->lever = lever_of(work, vec3_dot(span, axis));
    const Vec3 force = link_force(plan, work, span);
    add_values(rows, force, 1);
    add_values(rows + NODE_ROWS, force, -1);
    add_values(rows + TURN_ROW, vec3_cross(axis, force), lever);

    /* A pull along the link does not resist its twisting. */
    work->steadying = geometric_stiffness(plan, work, node);
    const double pull = (vec3_length(node->force) - vec3_length(vec3_reject(node->force, axis))) * plan->force_scale;
    const double swing = plan->rigid * lever * lever;
    const MatrixBlock moves = block_add_outer(block_diagonal(plan->rigid), axis, work->stretch - plan->rigid);
    const MatrixBlock turns = block_add_outer(block_diagonal(swing + work->steadying), axis,
                                              (ROD_ROUNDING - 1) * (swing + pull * fabs(lever)));
    const MatrixBlock both = block_cross(vec3_scale(axis, -plan->rigid * lever));
    add_block(rows, 0, &moves, 1);
    add_block(rows, NODE_ROWS, &moves, -1);
    add_block(rows + NODE_ROWS, 0, &moves, 1);
    add_block(rows + TURN_ROW, 0, &turns, 1);
    add_block(rows, TURN_ROW, &both, 1);
    add_block(rows + TURN_ROW, NODE_ROWS - TURN_ROW, &both, 1);
}

/* Of half of each link from `first` to `last`, in series: the inverse of the sum of their compliances, by the formula
 * of Sherman and Morrison. */
static MatrixBlock joint_stiffness(const RodPlan *plan, int first, int last)
{
    double length = 0;
    for (int link = first; link <= last; link++)
        length += plan->work[link].rest / 2;
    MatrixBlock stiffness = block_diagonal(1 / (plan->bend * length));
    for (int link = first; link <= last; link++) {
        const double extra = (plan->twist - plan->bend) * plan->work[link].rest / 2;
        const Vec3 axis = plan->work[link].axis, image = block_apply(&stiffness, axis);
        stiffness = block_add_outer(stiffness, image, -extra / (1 + extra * vec3_dot(axis, image)));
    }
    return stiffness;
}

/* One side of a joint: the orientation that it gives the point, and how fast that turns. */
typedef struct JointSide {
    Quat orientation;
    Vec3 spin;
} JointSide;

static JointSide link_side(const SoftBody *body, const RodPlan *plan, int link, int point)
{
    return (JointSide){link == point ? rod_link_start(body->rod, link) : rod_link_end(body->rod, link),
                       vec3_add_scaled(body->rod[link].spin, plan->work[link].turned, 1 / body->plan->time.response)};
}

static JointSide clamp_side(const RodPlan *plan, const Pin *pin)
{
    const Vec3 turn = quat_log(quat_mul(pin->target_rotation, quat_conjugate(pin->rotation)));
    const double fraction = schedule_fraction(&plan->schedule, plan->substep + 1);
    return (JointSide){quat_mul(quat_exp(vec3_scale(turn, fraction)), pin->rotation),
                       vec3_scale(turn, 1 / plan->schedule.step->seconds)};
}

/* Turns link `first` toward the other side, and `last`, if that is the other side, the opposite way. */
static void add_joint(SoftBody *body, const RodPlan *plan, int point, int first, int last, JointSide other)
{
    const JointSide own = link_side(body, plan, first, point);
    const MatrixBlock stiffness = joint_stiffness(plan, first, last);
    const Vec3 strain = quat_log(quat_mul(other.orientation, quat_conjugate(own.orientation)));
    const Vec3 moment =
        block_apply(&stiffness, vec3_add_scaled(strain, vec3_sub(other.spin, own.spin), body->material.viscosity));
    for (int link = first; link <= last; link++) {
        add_block(rows_of(plan, link) + TURN_ROW, 0, &stiffness, plan->viscous);
        add_values(rows_of(plan, link) + TURN_ROW, moment, link == first ? 1 : -1);
        body->rod[link].moment = fmax(body->rod[link].moment, vec3_length(moment) / plan->force_scale);
    }
    if (last > first)
        add_block(rows_of(plan, first) + TURN_ROW, NODE_ROWS, &stiffness, -plan->viscous);
}

/* A clamp parts a joint into its two halves, each of which is twice as stiff. */
static void add_joints(SoftBody *body, const RodPlan *plan, int point)
{
    const bool has_before = point > 0 && plan->work[point - 1].stretch > 0, has_after = plan->work[point].stretch > 0;
    const Pin *pin = body->pin_of[point] >= 0 ? &body->pins[body->pin_of[point]] : NULL;
    body->rod[point].moment = 0;
    if (pin && pin->is_clamp) {
        for (int link = point - has_before; link < point + has_after; link++)
            add_joint(body, plan, point, link, link, clamp_side(plan, pin));
    } else if (has_before && has_after) {
        add_joint(body, plan, point, point - 1, point, link_side(body, plan, point, point));
    }
}

static void solve_system(SoftBody *body, const RodPlan *plan)
{
    const int count = body->shape.point_count;
    memset(plan->rows, 0, ((size_t)NODE_ROWS * (size_t)count + BAND_WIDTH) * sizeof *plan->rows);
    for (int point = 0; point < count; point++) {
        add_inertia(body, plan, point);
        if (plan->work[point].stretch > 0)
            add_link(body, plan, point);
        add_joints(body, plan, point);
    }
    band_solve(plan->rows, NODE_ROWS * count);
}

/* Finds the links' forces. False where one has grown so much that the system was too soft for it. */
static bool measure_forces(SoftBody *body, const RodPlan *plan)
{
    bool is_steady = true;
    for (int link = 0; link < body->shape.spring_count; link++) {
        const RodWork *work = &plan->work[link];
        RodNode *node = &body->rod[link];
        node->force = (Vec3){0, 0, 0};
        if (work->stretch == 0)
            continue;
        const BandRow *rows = rows_of(plan, link);
        const Vec3 change = vec3_add_scaled(vec3_sub(values_of(rows + NODE_ROWS), values_of(rows)),
                                            vec3_cross(work->axis, values_of(rows + TURN_ROW)), work->lever);
        const Vec3 span = vec3_add(vec3_sub(work[1].position, work->position), change);
        node->force = vec3_scale(link_force(plan, work, span), 1 / plan->force_scale);
        const double own = fmin(work->mass, work[1].mass) * work->lever * work->lever;
        is_steady &= geometric_stiffness(plan, work, node) <= ROD_LOAD_GROWTH * work->steadying + ROD_SAFE_LOAD * own;
    }
    return is_steady;
}

/* Returns the square of the greatest turn. */
static double apply_solution(SoftBody *body, const RodPlan *plan)
{
    double greatest = 0;
    for (int point = 0; point < body->shape.point_count; point++) {
        RodWork *work = &plan->work[point];
        const Vec3 move = values_of(rows_of(plan, point)), turn = shortened(values_of(rows_of(plan, point) + TURN_ROW));
        work->position = vec3_add(work->position, move);
        work->moved = vec3_add(work->moved, move);
        work->turned = vec3_add(work->turned, turn);
        body->rod[point].rotation = turned_by(body->rod[point].rotation, turn);
        greatest = fmax(greatest, vec3_dot(turn, turn));
    }
    return greatest;
}

static void update_velocities(SoftBody *body, const RodPlan *plan)
{
    const double rate = 1 / body->plan->time.response;
    for (int point = 0; point < body->shape.point_count; point++) {
        const RodWork *work = &plan->work[point];
        body->rod[point].spin = vec3_add_scaled(body->rod[point].spin, work->turned, rate);
        if (!slot_is_free(body->blocks, point))
            continue;
        slot_set_position(body->blocks, point, float3_from_vec3(work->position));
        slot_set_velocity(body->blocks, point,
                          float3_from_vec3(vec3_add_scaled(soft_body_velocity(body, point), work->moved, rate)));
    }
}

/* Nearly every substep takes one round. */
static void solve_partition(const GroupRun *run, int partition)
{
    (void)partition;
    SoftBody *body = run->group->bodies[0];
    RodPlan *plan = body->plan->springs;
    predict(body, &run->forces);
    for (int round = 1; round <= ROD_ROUNDS; round++) {
        solve_system(body, plan);
        if (!measure_forces(body, plan)) {
            solve_system(body, plan);
            measure_forces(body, plan);
        }
        if (apply_solution(body, plan) < ROD_SETTLED_TURN * ROD_SETTLED_TURN)
            break;
    }
    update_velocities(body, plan);
    const double share = body->plan->time.seconds / body->plan->step_seconds;
    for (int link = 0; link < body->shape.spring_count; link++)
        body->tensions[link] += (float)(vec3_dot(body->rod[link].force, plan->work[link].axis) * share);
    plan->substep++;
}

const Layout rod_layout = {
    .prepare = prepare,
    .tune = tune,
    .begin_slice = begin_slice,
    .solve_partition = solve_partition,
    .is_line = true,
};
