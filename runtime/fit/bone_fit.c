/* Smooth skinning decomposition with rigid bones (Le and Deng, 2012). It starts from one bone, and seeds each further
 * one where the error is worst. Weights are drafted from a few shapes, and refined on a batch of evenly spread ones.
 * Where there are more, all are then posed with those weights, a batch at a time, so that memory never holds them all.
 */
#include "fit/bone_fit.h"

#include "core/memory.h"

#include <float.h>
#include <string.h>

enum {
    BATCH_POINTS = 1 << 21, /* vertices times shapes, at 28 bytes each */
    FEWEST_BATCH_SHAPES = 32,
    MOST_BATCH_SHAPES = 512,
    SEEDING_ROUNDS = 32, /* more bones than this are seeded several to a round */
    FEWEST_SEED_VERTICES = 4,
    FEWEST_DRAFT_SHAPES = 48,
    FEWEST_DRAFT_POINTS = 12288, /* vertices times shapes */
    DRAFT_ROUNDS = 16,           /* after the seeding */
    JOINING_ROUNDS = 2,          /* of posing, for the batch's other shapes */
    REFINING_ROUNDS = 20,        /* on the whole batch, over how many times the draft's shapes it has */
    FEWEST_REFINING_ROUNDS = 6,
    CLOSING_ROUNDS = 3, /* of posing, where the batch is all the shapes */
    POSING_ROUNDS = 10, /* for shapes that are posed afresh */
    SWEEPS = 2,         /* over the bones, in each round */
    THREADED_POINTS = 1 << 16,
};

static const double wanted_error = 1e-4; /* of the size: no more bones are seeded once every vertex is this near */
static const double outlier_ratio = 4;   /* an error of this many times the RMS counts double */

typedef struct Fitting {
    const BoneFitJob *job;
    BoneFit *fit;
    BoneSolver solver;
    int batch_size;
    Vec3 rest_centre;
    Vec3 *shape_centres; /* of those in the batch */
    Float3 *shape;
    float *distances; /* two for each vertex */
    double square_sum;
    Arena scratch;
    Error *error;
} Fitting;

static int thread_count(const Fitting *fitting)
{
    const BoneSolver *solver = &fitting->solver;
    const bool is_large = (int64_t)solver->vertex_count * solver->block_count * LANE_COUNT >= THREADED_POINTS;
    return is_large ? int_max(fitting->job->host->cpu.threads, 1) : 1;
}

/* The middle of the points' bounds. Raises `size` to their longest side. */
static Vec3 measure(const Float3 *points, int count, double *size)
{
    Vec3 low = vec3_from_float3(points[0]), high = low;
    for (int i = 1; i < count; i++) {
        low = vec3_min(low, vec3_from_float3(points[i]));
        high = vec3_max(high, vec3_from_float3(points[i]));
    }
    *size = fmax(fmax(*size, high.x - low.x), fmax(high.y - low.y, high.z - low.z));
    return vec3_lerp(low, high, 0.5);
}

static Float3 normalised(const Fitting *fitting, Float3 point, Vec3 centre)
{
    return float3_from_vec3(vec3_scale(vec3_sub(vec3_from_float3(point), centre), 1 / fitting->fit->size));
}

/* A lane holds a run of shapes, so every block is spread over the whole batch. */
static int block_of(const BoneSolver *solver, int shape)
{
    return shape % solver->block_count;
}

static int lane_of_shape(const BoneSolver *solver, int shape)
{
    return shape / solver->block_count;
}

/* Loads `count` shapes that are spread over the `span` from `first`, and puts the bones at rest. Spare lanes repeat the
 * last. */
static bool load_batch(Fitting *fitting, int first, int span, int count)
{
    const BoneFitJob *job = fitting->job;
    BoneSolver *solver = &fitting->solver;
    solver->block_count = lanes_needed(count);
    for (int i = 0; i < solver->block_count * LANE_COUNT; i++) {
        const int shape = first + (int)((int64_t)i * span / count), lane = lane_of_shape(solver, i);
        if (i < count && !job->read_shape(job->context, shape, fitting->shape, fitting->error))
            return false;
        const Vec3 centre = fitting->shape_centres[i] = measure(fitting->shape, job->vertex_count, &(double){0});
        PointLanes *points = solver->points + (size_t)block_of(solver, i) * (size_t)job->vertex_count;
        for (int vertex = 0; vertex < job->vertex_count; vertex++) {
            const Float3 point = normalised(fitting, fitting->shape[vertex], centre);
            points[vertex].target.x[lane] = point.x;
            points[vertex].target.y[lane] = point.y;
            points[vertex].target.z[lane] = point.z;
            points[vertex].emphasis[lane] = 1;
        }
    }
    const Lanes one = lanes_splat(1);
    for (int i = 0; i < solver->block_count * solver->bone_capacity; i++)
        solver->bones[i] = (BoneLanes){.axes = {{.x = one}, {.y = one}, {.z = one}}, .rotation[3] = one};
    return true;
}

/* Lists the weights by bone, and finds the bones' centres. */
static void list_members(BoneSolver *solver)
{
    const int slots = solver->vertex_count * FIT_INFLUENCES;
    int *first = solver->first_members;
    memset(first, 0, (size_t)(solver->bone_count + 1) * sizeof *first);
    for (int i = 0; i < slots; i++)
        first[solver->joints[i]] += solver->weights[i] > 0;
    for (int bone = 0; bone < solver->bone_count; bone++)
        first[bone + 1] += first[bone];
    for (int i = slots - 1; i >= 0; i--)
        if (solver->weights[i] > 0)
            solver->members[--first[solver->joints[i]]] = (BoneMember){i / FIT_INFLUENCES, solver->weights[i]};
    for (int bone = 0; bone < solver->bone_count; bone++) {
        Vec3 sum = {0, 0, 0};
        double mass = 0;
        for (int i = first[bone]; i < first[bone + 1]; i++) {
            const double share = (double)solver->members[i].weight * solver->members[i].weight;
            sum = vec3_add_scaled(sum, vec3_from_float3(solver->rest[solver->members[i].vertex]), share);
            mass += share;
        }
        if (mass > 0)
            solver->centres[bone] = float3_from_vec3(vec3_scale(sum, 1 / mass));
    }
}

static void pose_bones(Fitting *fitting, bool afresh)
{
    const BoneSolver *solver = &fitting->solver;
    const SimdPath path = fitting->job->host->cpu.simd;
#pragma omp parallel for schedule(dynamic) num_threads(thread_count(fitting))
    for (int block = 0; block < solver->block_count; block += solver->block_stride)
        KERNEL_FOR(path, bone_solver_pose)(solver, block, SWEEPS, afresh);
}

/* The bones, and then the weights. */
static bool take_round(Fitting *fitting)
{
    BoneSolver *solver = &fitting->solver;
    const SimdPath path = fitting->job->host->cpu.simd;
    list_members(solver);
    pose_bones(fitting, false);
    double sum = 0, count = 0;
    for (int block = 0; block < solver->block_count; block += solver->block_stride) {
        sum += solver->block_errors[block];
        count += (double)solver->vertex_count * LANE_COUNT;
    }
    const double mean = sum / count;
    solver->outlier_square = (float)fmax(outlier_ratio * outlier_ratio * mean, wanted_error * wanted_error);
#pragma omp parallel for schedule(dynamic, 32) num_threads(thread_count(fitting))
    for (int vertex = 0; vertex < solver->vertex_count; vertex++)
        KERNEL_FOR(path, bone_solver_weigh)(solver, vertex);
    return host_continue(fitting->job->host, fitting->error);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Gives a new bone the worst vertex and those around it, unless that is near enough. */
static bool seed_bone(Fitting *fitting)
{
    BoneSolver *solver = &fitting->solver;
    const int count = solver->vertex_count;
    int worst = 0;
    for (int i = 1; i < count; i++)
        worst = solver->vertex_errors[i] > solver->vertex_errors[worst] ? i : worst;
    if (solver->vertex_errors[worst] <= wanted_error * wanted_error || solver->bone_count == solver->bone_capacity)
        return false;
    float *distances = fitting->distances, *sorted = distances + count;
    for (int i = 0; i < count; i++)
        sorted[i] = distances[i] =
            (float)vec3_distance(vec3_from_float3(solver->rest[i]), vec3_from_float3(solver->rest[worst]));
    qsort(sorted, (size_t)count, sizeof *sorted, compare_floats);
    const int bone = solver->bone_count++;
    const int share = int_max(count / (3 * solver->bone_count), int_min(FEWEST_SEED_VERTICES, count / 2));
    for (size_t i = 0; i < (size_t)count; i++) {
        if (distances[i] > sorted[int_max(share - 1, 0)])
            continue;
        memset(solver->weights + i * FIT_INFLUENCES, 0, FIT_INFLUENCES * sizeof(float));
        solver->weights[i * FIT_INFLUENCES] = 1;
        solver->joints[i * FIT_INFLUENCES] = (uint16_t)bone;
        solver->vertex_errors[i] = 0;
    }
    return true;
}

static bool refine(Fitting *fitting, int rounds)
{
    for (int round = 0; fitting->solver.bone_count > 1 && round < rounds; round++)
        if (!take_round(fitting))
            return false;
    list_members(&fitting->solver);
    return true;
}

/* Poses the blocks that have been left out, which take part from now on. */
static void take_in_all_blocks(Fitting *fitting)
{
    BoneSolver *solver = &fitting->solver;
    const SimdPath path = fitting->job->host->cpu.simd;
#pragma omp parallel for schedule(dynamic) num_threads(thread_count(fitting))
    for (int block = 0; block < solver->block_count; block++)
        for (int round = 0; block % solver->block_stride != 0 && round < JOINING_ROUNDS; round++)
            KERNEL_FOR(path, bone_solver_pose)(solver, block, SWEEPS, round == 0);
    solver->block_stride = 1;
}

static bool seed_bones(Fitting *fitting)
{
    const BoneSolver *solver = &fitting->solver;
    const int seeds = (solver->bone_capacity + SEEDING_ROUNDS - 1) / SEEDING_ROUNDS;
    for (int before = 0; before < solver->bone_count;) {
        if (!take_round(fitting))
            return false;
        before = solver->bone_count;
        for (int i = 0; i < seeds && seed_bone(fitting);)
            i++;
    }
    return true;
}

/* Bones that the draft had no use for go to what happens between its shapes, such as a blink. */
static bool learn_weights(Fitting *fitting)
{
    BoneSolver *solver = &fitting->solver;
    const int draft_blocks = lanes_needed(int_max(FEWEST_DRAFT_SHAPES, FEWEST_DRAFT_POINTS / solver->vertex_count));
    const int stride = solver->block_stride = int_max(1, solver->block_count / draft_blocks);
    if (!seed_bones(fitting) || !refine(fitting, DRAFT_ROUNDS))
        return false;
    take_in_all_blocks(fitting);
    const int drafted = solver->bone_count;
    if (stride > 1 && drafted < solver->bone_capacity && !seed_bones(fitting))
        return false;
    return refine(fitting, solver->bone_count > drafted ? REFINING_ROUNDS
                                                        : int_max(FEWEST_REFINING_ROUNDS, REFINING_ROUNDS / stride));
}

/* Removes the bones that no vertex has kept. */
static void drop_unused_bones(BoneSolver *solver)
{
    int kept = 0;
    for (int bone = 0; bone < solver->bone_count; bone++) {
        if (solver->first_members[bone] == solver->first_members[bone + 1])
            continue;
        for (int block = 0; block < solver->block_count; block++)
            solver->bones[block * solver->bone_capacity + kept] = solver->bones[block * solver->bone_capacity + bone];
        for (int i = 0; kept < bone && i < solver->vertex_count * FIT_INFLUENCES; i++)
            solver->joints[i] = solver->joints[i] == bone ? (uint16_t)kept : solver->joints[i];
        kept++;
    }
    solver->bone_count = kept;
    list_members(solver);
}

static Vec3 lane_of(Lanes3 vector, int lane)
{
    return (Vec3){vector.x[lane], vector.y[lane], vector.z[lane]};
}

/* Copies out the batch's transforms, and adds up its errors. */
static void keep_batch(Fitting *fitting, int first, int count)
{
    const BoneSolver *solver = &fitting->solver;
    BoneFit *fit = fitting->fit;
    for (int i = 0; i < count; i++) {
        const int block = block_of(solver, i), lane = lane_of_shape(solver, i);
        BonePlace *places = fit->places + (size_t)(first + i) * (size_t)fit->bone_count;
        for (int bone = 0; bone < fit->bone_count; bone++) {
            const BoneLanes *own = &solver->bones[block * solver->bone_capacity + bone];
            const Vec3 centre = lane_of(bone_lanes_point(own, solver->centres[bone]), lane);
            places[bone] = (BonePlace){
                float3_from_vec3(vec3_add_scaled(fitting->shape_centres[i], centre, fit->size)),
                {own->rotation[0][lane], own->rotation[1][lane], own->rotation[2][lane], own->rotation[3][lane]}};
        }
        const PointLanes *points = solver->points + (size_t)block * (size_t)solver->vertex_count;
        for (int vertex = 0; vertex < solver->vertex_count; vertex++) {
            const double miss = fit->size * vec3_length(lane_of(points[vertex].residual, lane));
            fitting->square_sum += miss * miss;
            fit->worst_error = fmax(fit->worst_error, miss);
        }
    }
}

static bool pose_all(Fitting *fitting)
{
    const BoneFitJob *job = fitting->job;
    const bool is_loaded = job->shape_count == fitting->batch_size;
    for (int first = 0; first < job->shape_count; first += fitting->batch_size) {
        const int count = int_min(fitting->batch_size, job->shape_count - first);
        if (!host_continue(job->host, fitting->error) || (!is_loaded && !load_batch(fitting, first, count, count)))
            return false;
        for (int round = 0; round < (is_loaded ? CLOSING_ROUNDS : POSING_ROUNDS); round++)
            pose_bones(fitting, round == 0 && !is_loaded);
        keep_batch(fitting, first, count);
    }
    fitting->fit->rms_error = sqrt(fitting->square_sum / ((double)job->shape_count * job->vertex_count));
    return true;
}

/* With every vertex on one bone. */
static bool start(Fitting *fitting, Arena *arena)
{
    const BoneFitJob *job = fitting->job;
    BoneSolver *solver = &fitting->solver;
    BoneFit *fit = fitting->fit;
    Arena *scratch = &fitting->scratch;
    Error *error = fitting->error;
    const size_t count = (size_t)job->vertex_count, blocks = (size_t)lanes_needed(fitting->batch_size);
    const size_t bones = (size_t)solver->bone_capacity;
    if (!(solver->points = NEW_ALIGNED(PointLanes, blocks * count, error)) ||
        !(solver->bones = NEW_ALIGNED(BoneLanes, blocks * bones, error)) ||
        !(fit->joints = solver->joints = ARENA_NEW(arena, uint16_t, count * FIT_INFLUENCES, error)) ||
        !(fit->weights = solver->weights = ARENA_NEW(arena, float, count *FIT_INFLUENCES, error)) ||
        !(solver->rest = ARENA_NEW(scratch, Float3, count, error)) ||
        !(solver->members = ARENA_NEW(scratch, BoneMember, count * FIT_INFLUENCES, error)) ||
        !(solver->first_members = ARENA_NEW(scratch, int, bones + 1, error)) ||
        !(solver->centres = ARENA_NEW(scratch, Float3, bones, error)) ||
        !(solver->vertex_errors = ARENA_NEW(scratch, float, count, error)) ||
        !(solver->block_errors = ARENA_NEW(scratch, float, blocks, error)) ||
        !(fitting->shape_centres = ARENA_NEW(scratch, Vec3, blocks * LANE_COUNT, error)) ||
        !(fitting->distances = ARENA_NEW(scratch, float, 2 * count, error)) ||
        !(fitting->shape = ARENA_NEW(scratch, Float3, count, error)) ||
        !job->read_shape(job->context, 0, fitting->shape, error))
        return false;
    measure(fitting->shape, job->vertex_count, &fit->size);
    fitting->rest_centre = measure(job->rest, job->vertex_count, &fit->size);
    fit->size = fit->size > 0 ? fit->size : 1;
    for (size_t i = 0; i < count; i++) {
        solver->rest[i] = normalised(fitting, job->rest[i], fitting->rest_centre);
        solver->weights[i * FIT_INFLUENCES] = 1;
    }
    return load_batch(fitting, 0, job->shape_count, fitting->batch_size);
}

static bool finish(Fitting *fitting, Arena *arena)
{
    BoneFit *fit = fitting->fit;
    drop_unused_bones(&fitting->solver);
    fit->bone_count = fitting->solver.bone_count;
    const size_t count = (size_t)fit->bone_count * (size_t)fitting->job->shape_count;
    if (!(fit->centres = ARENA_NEW(arena, Float3, fit->bone_count, fitting->error)) ||
        !(fit->places = ARENA_NEW(arena, BonePlace, count, fitting->error)))
        return false;
    for (int i = 0; i < fit->bone_count; i++)
        fit->centres[i] = float3_from_vec3(
            vec3_add_scaled(fitting->rest_centre, vec3_from_float3(fitting->solver.centres[i]), fit->size));
    return pose_all(fitting);
}

bool bone_fit(BoneFit *fit, const BoneFitJob *job, Arena *arena, Error *error)
{
    *fit = (BoneFit){0};
    const int room = int_min(int_max(BATCH_POINTS / job->vertex_count, FEWEST_BATCH_SHAPES), MOST_BATCH_SHAPES);
    Fitting fitting = {.job = job,
                       .fit = fit,
                       .solver = {.vertex_count = job->vertex_count,
                                  .bone_count = 1,
                                  .bone_capacity = int_min(job->most_bones, job->vertex_count),
                                  .outlier_square = FLT_MAX},
                       .batch_size = int_min(job->shape_count, room),
                       .error = error};
    const bool done = start(&fitting, arena) && learn_weights(&fitting) && finish(&fitting, arena);
    free(fitting.solver.points);
    free(fitting.solver.bones);
    arena_free(&fitting.scratch);
    return done;
}
