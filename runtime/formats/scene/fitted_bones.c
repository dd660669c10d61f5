/* Bodies as skins on fitted bones. A free body's bones hang from its root, which follows its centre. */
#include "formats/scene/builder.h"

bool scene_fit_bones(SceneBuilder *builder, const char *name, BoneFitJob job, double unit, BoneFit *fit)
{
    Draft *draft = &builder->draft;
    const FrameSource *source = builder->source;
    job.most_bones = export_most_bones(source->settings, job.vertex_count);
    job.host = source->host;
    if (draft->failed || !draft_check(draft, bone_fit(fit, &job, &draft->scratch, draft->error)))
        return false;
    host_log(
        source->host, LOG_NOTE,
        "%s: \"%s\" has %d bone%s for %d frame%s; the error is %.3g m RMS and %.3g m at worst, %.2g%% of its size%s",
        source->path, name, fit->bone_count, fit->bone_count == 1 ? "" : "s", job.shape_count,
        job.shape_count == 1 ? "" : "s", unit * fit->rms_error, unit * fit->worst_error,
        100 * fit->worst_error / fit->size, fit->bone_count == job.most_bones ? " (`bones` allows more)" : "");
    return true;
}

void scene_key_fitted_bone(SceneBuilder *builder, const ObjectTrack *track, int node, const BonePlace *places,
                           int bone_count)
{
    const int stride = bone_count * (int)(sizeof *places / sizeof(float));
    scene_add_series(builder, node, TRACK_POSITION, (Series){track, (const float *)&places->position, 3, stride, 0});
    scene_add_series(builder, node, TRACK_ROTATION, (Series){track, (const float *)&places->rotation, 4, stride, 0});
}

/* No node can hide part of a skin, so triangles that ever tear are in group 1, and are left out. */
static const uint8_t *find_torn(SceneBuilder *builder, const ObjectTrack *track)
{
    if (track->torn_count == 0)
        return NULL;
    host_log(builder->source->host, LOG_WARNING, "%s: \"%s\" tears, which bones cannot show; what tears is left out",
             builder->source->path, track->object.name);
    uint8_t *groups =
        track->shape.triangle_count > 0 ? DRAFT_SCRATCH(&builder->draft, uint8_t, track->shape.triangle_count) : NULL;
    for (int i = 0; groups && i < track->shape.triangle_count; i++)
        groups[i] = track->torn_at[i] < track->key_count;
    return groups;
}

void scene_add_fitted_skin(SceneBuilder *builder, const ObjectTrack *track, const Mesh *rest, const Mat4 *to_fit,
                           const BoneFit *fit, int first_bone, int parent)
{
    Draft *draft = &builder->draft;
    const Skin skin = {.vertex_count = rest->vertex_count,
                       .joint_count = fit->bone_count,
                       .influence_count = FIT_INFLUENCES,
                       .joints = fit->joints,
                       .weights = fit->weights,
                       .bones = DRAFT_SCRATCH(draft, int, fit->bone_count),
                       .inverse_binds = DRAFT_SCRATCH(draft, Mat4, fit->bone_count)};
    if (draft->failed)
        return;
    for (int i = 0; i < fit->bone_count; i++) {
        skin.bones[i] = first_bone + i;
        const Mat4 to_bone =
            mat4_compose((Trs){vec3_scale(vec3_from_float3(fit->centres[i]), -1), QUAT_IDENTITY, {1, 1, 1}});
        skin.inverse_binds[i] = mat4_mul(&to_bone, to_fit);
    }
    scene_add_skinned_mesh(builder, track, rest, &skin, find_torn(builder, track), parent);
}

Mesh scene_undeformed_mesh(SceneBuilder *builder, const ObjectTrack *track)
{
    Draft *draft = &builder->draft;
    Mesh mesh = scene_moving_view(draft, &track->shape);
    mesh.positions = draft_copy(draft, track->object.mesh->positions, (size_t)mesh.vertex_count, sizeof(Float3));
    if (!track->has_normals) {
        mesh.normals = NULL;
    } else if (!mesh.normals) {
        uint32_t *welds = DRAFT_SCRATCH(draft, uint32_t, mesh.vertex_count);
        mesh.normals = DRAFT_NEW(draft, Float3, mesh.vertex_count);
        if (!draft->failed && draft_check(draft, mesh_weld(&mesh, welds, draft->error)))
            mesh_compute_normals(&mesh, mesh.positions, welds, mesh.normals);
    }
    return mesh;
}

void scene_add_body_on_bones(SceneBuilder *builder, const ObjectTrack *track, int root, const Mesh *rest,
                             BoneFitJob job)
{
    const char *name = track->object.name;
    job.rest = rest->positions;
    job.vertex_count = rest->vertex_count;
    job.shape_count = track->key_count;
    BoneFit fit;
    if (!scene_fit_bones(builder, name, job, 1, &fit))
        return;
    const int skeleton = scene_add_skeleton(builder, name, root), first_bone = builder->scene->node_count;
    for (int i = 0; i < fit.bone_count; i++) {
        const BonePlace place = fit.places[i];
        float trs[TRS_FLOATS];
        trs_to_floats((Trs){vec3_from_float3(place.position), quat_from_float4(place.rotation), {1, 1, 1}}, trs);
        const int node =
            scene_add_bone(builder, skeleton, draft_text(&builder->draft, "%s_%d", name, i + 1), root, trs);
        scene_key_fitted_bone(builder, track, node, fit.places + i, fit.bone_count);
    }
    scene_add_fitted_skin(builder, track, rest, &MAT4_IDENTITY, &fit, first_bone, root);
}

typedef struct TrackShapes {
    Spool *spool;
    const ObjectTrack *track;
} TrackShapes;

static bool read_track_shape(void *context, int shape, Float3 *points, Error *error)
{
    const TrackShapes *shapes = context;
    return spool_read(shapes->spool, shapes->track->rows[shape] + ROW_POINTS * (int64_t)sizeof(float), points,
                      (size_t)shapes->track->shape.vertex_count * sizeof *points, error);
}

void scene_add_shape_on_bones(SceneBuilder *builder, const ObjectTrack *track, int root)
{
    const Mesh rest = scene_undeformed_mesh(builder, track);
    if (builder->draft.failed)
        return;
    Vec3 centre = {0, 0, 0};
    for (int i = 0; i < rest.vertex_count; i++)
        centre = vec3_add_scaled(centre, vec3_from_float3(rest.positions[i]), 1.0 / rest.vertex_count);
    for (int i = 0; i < rest.vertex_count; i++)
        rest.positions[i] = float3_from_vec3(vec3_sub(vec3_from_float3(rest.positions[i]), centre));
    TrackShapes shapes = {&builder->tracks->spool, track};
    scene_add_body_on_bones(builder, track, root, &rest,
                            (BoneFitJob){.read_shape = read_track_shape, .context = &shapes});
}
