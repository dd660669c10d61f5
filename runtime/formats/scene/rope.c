/* A rope is a tube with a joint for each point, which carries that point's ring of vertices along its own Y axis.
 * A link that tears is a short tube of its own, on two more joints that then shrink to nothing. Where that
 * is more joints than `cloth = "bones"` allows, the tube is fitted like any other body.
 * With BODIES_AS_POINTS there are no joints, and the tube has the points that they would give it. */
#include "formats/scene/builder.h"

#include "bake/shapes.h"

#include <string.h>

static const Vec3 up = {0, 1, 0};

typedef struct Rope {
    SceneBuilder *builder;
    const ObjectTrack *track;
    int count;            /* of points */
    const float *rows;    /* [key][row_size] */
    Float4 *orientations; /* [key][point] */
    Mesh tube;
    Skin skin;
    int skeleton;
    int *nodes; /* of each joint */
} Rope;

static Vec3 point_at(const Rope *rope, int key, int point)
{
    const float *row = rope->rows + (size_t)key * (size_t)rope->track->row_size;
    return vec3_from_float3(((const Float3 *)(row + ROW_POINTS))[point]);
}

static bool is_joined(const Rope *rope, int key, int link)
{
    return link >= 0 && link + 1 < rope->count && key < rope->track->torn_at[link];
}

/* Each ring turns as little as it can from the one before it; the first of a piece, from how it was a key ago. */
static void transport_orientations(Rope *rope)
{
    Float4 *turn = rope->orientations;
    for (int key = 0; key < rope->track->key_count; key++) {
        for (int i = 0; i < rope->count; i++, turn++) {
            const bool follows = is_joined(rope, key, i - 1);
            const Quat from = follows   ? quat_from_float4(turn[-1])
                              : key > 0 ? quat_from_float4(turn[-rope->count])
                                        : QUAT_IDENTITY;
            const Vec3 chord =
                vec3_sub(point_at(rope, key, i + is_joined(rope, key, i)), point_at(rope, key, i - follows));
            const Vec3 old = quat_rotate(from, up);
            *turn = float4_from_quat(quat_normalize(quat_mul(quat_between(old, vec3_normalize_or(chord, old)), from)));
        }
    }
}

static void copy_orientations(Rope *rope)
{
    const size_t count = (size_t)rope->count;
    for (size_t key = 0; key < (size_t)rope->track->key_count; key++)
        memcpy(rope->orientations + key * count,
               rope->rows + key * (size_t)rope->track->row_size + ROW_POINTS + 3 * count, count * sizeof(Float4));
}

static Trs first_place(const Rope *rope, int point)
{
    return (Trs){point_at(rope, 0, point), quat_normalize(quat_from_float4(rope->orientations[point])), {1, 1, 1}};
}

/* Adds the tube from one point to another, as it is on the first key, with the next joints of the skin. */
static void add_piece(Rope *rope, int first, int last)
{
    Draft *draft = &rope->builder->draft;
    const int count = last - first + 1, first_vertex = rope->tube.vertex_count;
    Float3 *line = DRAFT_SCRATCH(draft, Float3, count);
    if (!line)
        return;
    for (int i = 0; i < count; i++)
        line[i].y = (float)i;
    Mesh straight = {0};
    if (!draft_check(draft, shape_tube(line, NULL, count, &(Stroke){0, (uint32_t)count - 1}, count > 1, 1,
                                       &draft->scratch, &straight, draft->error)))
        return;
    for (int i = 0; i < straight.vertex_count; i++) {
        const Trs place = first_place(rope, first + i / TUBE_SIDES);
        const Vec3 normal = quat_rotate(place.rotation, vec3_from_float3(straight.normals[i]));
        const size_t vertex = (size_t)rope->tube.vertex_count++;
        rope->tube.normals[vertex] = float3_from_vec3(normal);
        rope->tube.positions[vertex] =
            float3_from_vec3(vec3_add_scaled(place.translation, normal, rope->track->object.radius));
        rope->skin.joints[vertex] = (uint16_t)(vertex / TUBE_SIDES);
        rope->skin.weights[vertex] = 1;
    }
    for (int i = 0; i < 3 * straight.triangle_count; i++)
        rope->tube.triangles[3 * rope->tube.triangle_count + i] = straight.triangles[i] + (uint32_t)first_vertex;
    rope->tube.triangle_count += straight.triangle_count;
    for (int i = first; i <= last; i++) {
        const Mat4 bind = mat4_compose(first_place(rope, i));
        mat4_invert(&bind, &rope->skin.inverse_binds[rope->skin.joint_count++]);
    }
}

static void add_joints(Rope *rope, int root)
{
    Draft *draft = &rope->builder->draft;
    const ObjectTrack *track = rope->track;
    for (int i = 0; i < rope->count; i++) {
        float trs[TRS_FLOATS];
        trs_to_floats(first_place(rope, i), trs);
        const int node = rope->nodes[i] = scene_add_bone(
            rope->builder, rope->skeleton, draft_text(draft, "%s_%d", track->object.name, i + 1), root, trs);
        scene_add_series(rope->builder, node, TRACK_POSITION,
                         (Series){track, rope->rows + ROW_POINTS + 3 * (size_t)i, 3, track->row_size, 0});
        scene_add_series(rope->builder, node, TRACK_ROTATION,
                         (Series){track, (const float *)(rope->orientations + i), 4, 4 * rope->count, 0});
    }
}

static void add_torn_link(Rope *rope, int link)
{
    Draft *draft = &rope->builder->draft;
    const ObjectTrack *track = rope->track;
    for (int end = 0; end < 2; end++) {
        const char *name = draft_text(draft, "%s_link%d_%d", track->object.name, link + 1, end + 1);
        const int node = scene_add_bone(rope->builder, rope->skeleton, name, rope->nodes[link + end], NULL);
        rope->nodes[rope->skin.joint_count + end] = node;
        scene_show_between(rope->builder, node, 0, track->first_key + track->torn_at[link]);
    }
    add_piece(rope, link, link + 1);
}

/* The tube's vertices on a key, as a joint for each point would move them. */
static bool read_tube(void *context, int key, Float3 *points, Error *error)
{
    (void)error;
    const Rope *rope = context;
    for (int i = 0; i < rope->tube.vertex_count; i++) {
        const int point = i / TUBE_SIDES;
        const Quat turn =
            quat_normalize(quat_from_float4(rope->orientations[(size_t)key * (size_t)rope->count + (size_t)point]));
        const Vec3 arm = mat4_point(&rope->skin.inverse_binds[point], vec3_from_float3(rope->tube.positions[i]));
        points[i] = float3_from_vec3(vec3_add(point_at(rope, key, point), quat_rotate(turn, arm)));
    }
    return true;
}

static bool make_room(Rope *rope)
{
    Draft *draft = &rope->builder->draft;
    const ObjectTrack *track = rope->track;
    const int joints = rope->count + 2 * track->torn_count, vertices = joints * TUBE_SIDES;
    if (joints > UINT16_MAX)
        return draft_check(draft, error_set(draft->error, "%s: rope \"%s\" needs %d joints, and a skin holds %d",
                                            rope->builder->source->path, track->object.name, joints, UINT16_MAX));
    rope->rows = scene_load_rows(rope->builder, track, track->row_size);
    rope->orientations = DRAFT_SCRATCH(draft, Float4, (size_t)track->key_count * (size_t)rope->count);
    rope->nodes = DRAFT_SCRATCH(draft, int, joints);
    rope->tube.positions = DRAFT_NEW(draft, Float3, vertices);
    rope->tube.normals = DRAFT_SCRATCH(draft, Float3, vertices);
    rope->tube.triangles = DRAFT_NEW(draft, uint32_t, 6 * vertices);
    rope->skin = (Skin){.vertex_count = vertices, .influence_count = 1, .bones = rope->nodes};
    rope->skin.inverse_binds = DRAFT_SCRATCH(draft, Mat4, joints);
    rope->skin.joints = DRAFT_SCRATCH(draft, uint16_t, vertices);
    rope->skin.weights = DRAFT_SCRATCH(draft, float, vertices);
    return rope->rows && !draft->failed;
}

static bool tears(const Rope *rope, int link)
{
    return is_joined(rope, 0, link) && !is_joined(rope, rope->track->key_count, link);
}

/* Fills the positions and normals of one ring of the tube, which is about `point`. */
static void place_ring(const Rope *rope, int key, int ring, int point, double radius, Float3 *positions)
{
    const Quat now = quat_from_float4(rope->orientations[(size_t)key * (size_t)rope->count + (size_t)point]);
    const Quat turn = quat_mul(quat_normalize(now), quat_conjugate(first_place(rope, point).rotation));
    for (int i = ring * TUBE_SIDES; i < (ring + 1) * TUBE_SIDES; i++) {
        const Vec3 normal = quat_rotate(turn, vec3_from_float3(rope->tube.normals[i]));
        positions[i] = float3_from_vec3(vec3_add_scaled(point_at(rope, key, point), normal, radius));
        positions[rope->tube.vertex_count + i] = float3_from_vec3(normal);
    }
}

/* The tube's frames join the tracks' spool, as rows like a mesh's. */
static void add_moving_tube(Rope *rope, int root)
{
    SceneBuilder *builder = rope->builder;
    Draft *draft = &builder->draft;
    const ObjectTrack *track = rope->track;
    Spool *spool = &builder->tracks->spool;
    for (int link = 0; link + 1 < rope->count; link++)
        if (tears(rope, link))
            add_piece(rope, link, link + 1);
    const size_t size = ROW_POINTS + 6 * (size_t)rope->tube.vertex_count;
    float *row = DRAFT_SCRATCH(draft, float, size);
    int64_t *rows = DRAFT_NEW(draft, int64_t, track->key_count);
    for (int key = 0; key < track->key_count && !draft->failed; key++) {
        Float3 *positions = (Float3 *)(row + ROW_POINTS);
        int ring = 0;
        for (; ring < rope->count; ring++)
            place_ring(rope, key, ring, ring, track->object.radius, positions);
        for (int link = 0; link + 1 < rope->count; link++) {
            const bool holds = is_joined(rope, key, link);
            for (int end = 0; end < 2 && tears(rope, link); end++)
                place_ring(rope, key, ring++, link + end, holds ? track->object.radius : 0, positions);
        }
        rows[key] = spool->size;
        draft_check(draft, spool_append(spool, row, size * sizeof *row, draft->error));
    }
    const int index = scene_add_geometry(builder, &rope->tube, NULL);
    const int mesh = scene_add_mesh(builder, index, &track->object, NULL, 0);
    if (draft->failed)
        return;
    ExportGeometry *geometry = &builder->scene->geometries[index];
    geometry->first_frame = track->first_key;
    geometry->frame_count = track->key_count;
    geometry->frame_rows = rows;
    builder->scene->nodes[root].mesh = mesh;
}

void scene_add_rope(SceneBuilder *builder, const ObjectTrack *track, int root)
{
    Rope rope = {.builder = builder, .track = track, .count = track->object.mesh->vertex_count};
    if (rope.count == 0 || !make_room(&rope))
        return;
    memcpy(builder->scene->nodes[root].rest, rope.rows, sizeof(Float3));
    scene_add_series(builder, root, TRACK_POSITION, (Series){track, rope.rows, 3, track->row_size, 0});
    if (track->has_orientations)
        copy_orientations(&rope);
    else
        transport_orientations(&rope);
    for (int first = 0, last = 0; last < rope.count; last++) {
        if (!is_joined(&rope, track->key_count, last)) {
            add_piece(&rope, first, last);
            first = last + 1;
        }
    }
    const ExportSettings *settings = builder->source->settings;
    const int most_joints = settings->bones > 0 ? settings->bones : USUAL_BONES;
    if (settings->cloth == CLOTH_BONES && rope.count + 2 * track->torn_count > most_joints) {
        scene_add_body_on_bones(builder, track, root, &rope.tube,
                                (BoneFitJob){.read_shape = read_tube, .context = &rope});
        return;
    }
    if (builder->traits->bodies == BODIES_AS_POINTS && settings->cloth != CLOTH_BONES && settings->meshes) {
        add_moving_tube(&rope, root);
        return;
    }
    rope.skeleton = scene_add_skeleton(builder, track->object.name, root);
    add_joints(&rope, root);
    for (int link = 0; link + 1 < rope.count; link++)
        if (tears(&rope, link))
            add_torn_link(&rope, link);
    scene_add_skinned_mesh(builder, track, &rope.tube, &rope.skin, NULL, root);
}
