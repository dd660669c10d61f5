/* Cloth, soft bodies and meshes. The root carries the centre, so that the mesh stays near its bounds however far it
 * travels, and morph targets carry the rest. Triangles that tear are meshes of their own, which then vanish. */
#include "formats/gltf_write.h"

#include "formats/patch.h"

#include <string.h>

/* Engines may copy the vertices for each mesh, so tears are gathered into no more than this many moments. */
enum { TEAR_STAGES = 8 };

/* A mesh is cut into patches while a point is further from its place than this share of the mesh's size. */
static const double wanted_error = 0.009;
enum { FEWEST_TRIANGLES_TO_CUT = 8 };

/* A sum of normals that is shorter than this has no direction worth keeping. */
static const double shortest_normal = 1e-3;

/* The base normals will be made of unit length, so their deltas are scaled with them: the sum keeps its direction. */
static void scale_normal_deltas(Mesh *mesh)
{
    for (int i = 0; i < mesh->vertex_count; i++) {
        const double scale = 1 / fmax(vec3_length(vec3_from_float3(mesh->normals[i])), shortest_normal);
        for (int target = 0; target < mesh->morph_count; target++) {
            Float3 *delta = &mesh->morphs[target].normals[i];
            *delta = float3_from_vec3(vec3_scale(vec3_from_float3(*delta), scale));
        }
    }
}

/* One actor on its way into the file. */
typedef struct ShapeJob {
    GltfWriter *writer;
    const Actor *actor;
    int root;
    uint8_t *groups; /* of tears, for each triangle; see group_tears */
    int group_count, ends[TEAR_STAGES + 1];
    double size; /* of the whole, in metres */
    /* What has been written. */
    int patch_count, most_targets;
    double worst_error;
    bool exact;
} ShapeJob;

/* Gives the mesh, which has its vertices from the fit, their normals and the targets. */
static bool finish_mesh(Document *document, const Patch *patch, MorphFit *fit, Mesh *mesh)
{
    const size_t count = (size_t)mesh->vertex_count;
    mesh->name = NULL;
    mesh->morph_count = fit->target_count;
    mesh->morphs = DOCUMENT_ROOM(document, MorphTarget, fit->target_count);
    mesh->normals = patch->has_normals ? morph_fit_targets(fit, SHAPE_NORMALS, document->error) : NULL;
    if (!mesh->morphs || (patch->has_normals && !mesh->normals))
        return false;
    for (int i = 0; i < fit->target_count; i++) {
        const size_t start = (size_t)(i + 1) * count;
        mesh->morphs[i] =
            (MorphTarget){(char *)document_text(document, "%s_%d", fit->exact ? "frame" : "shape", i + 1),
                          mesh->positions + start, mesh->normals ? mesh->normals + start : NULL, fit->weights[i]};
    }
    if (mesh->normals)
        scale_normal_deltas(mesh);
    return true;
}

/* The key that closes a loop has the weights of the first. */
static int store_weights(GltfWriter *writer, const Actor *actor, const MorphFit *fit)
{
    const size_t width = (size_t)fit->target_count;
    float *weights = width > 0 ? DOCUMENT_ROOM(&writer->document, float, (size_t)actor->key_count *width) : NULL;
    if (!weights)
        return NO_ENTRY;
    for (int key = 0; key < actor->key_count; key++)
        memcpy(weights + (size_t)key * width, fit->weights + (size_t)(key % fit->shapes.count) * width,
               width * sizeof(float));
    return motion_sampler(writer, PATH_WEIGHTS, (Series){actor, weights, (int)width, (int)width, 0}, weights);
}

/* Sorts the triangles: group 0 never tears, and group g is gone from `ends[g]` on, which is when the first of it tears.
 * What is torn from the start is in no group. Returns the count of groups. */
static int group_tears(Document *document, const Actor *actor, uint8_t *groups, int ends[TEAR_STAGES + 1])
{
    int *key_groups = DOCUMENT_ROOM(document, int, actor->key_count), moments = 0, count = 1;
    if (!key_groups)
        return 0;
    for (int i = 0; i < actor->shape.triangle_count; i++) {
        const int key = actor->torn_at[i];
        if (key > 0 && key < actor->key_count && key_groups[key]++ == 0)
            moments++;
    }
    for (int key = 1, moment = 0; key < actor->key_count; key++) {
        if (key_groups[key] == 0)
            continue;
        key_groups[key] = 1 + (int)((int64_t)moment++ * int_min(moments, TEAR_STAGES) / int_max(moments, 1));
        if (key_groups[key] == count)
            ends[count++] = key;
    }
    key_groups[0] = UINT8_MAX;
    for (int i = 0; i < actor->shape.triangle_count; i++)
        groups[i] = actor->torn_at[i] < actor->key_count ? (uint8_t)key_groups[actor->torn_at[i]] : 0;
    return count;
}

/* A mesh that is one patch is on the root itself. */
static void write_patch(ShapeJob *job, const Patch *patch, const MorphFit *fit, const Mesh *mesh)
{
    GltfWriter *writer = job->writer;
    Document *document = &writer->document;
    const Actor *actor = job->actor;
    const char *name = actor->object.name;
    job->patch_count++;
    job->most_targets = int_max(job->most_targets, fit->target_count);
    job->worst_error = fmax(job->worst_error, fit->worst_error);
    job->exact &= fit->exact;
    uint8_t *groups = patch->sources ? DOCUMENT_ROOM(document, uint8_t, mesh->triangle_count) : job->groups;
    for (int i = 0; groups && patch->sources && i < mesh->triangle_count; i++)
        groups[i] = job->groups[patch->sources[i]];
    if (patch->sources)
        name = document_text(document, "%s_patch%d", name, job->patch_count);
    const Geometry geometry = geometry_store(document, mesh, NULL, &actor->object);
    int weights = NO_ENTRY;
    for (int group = 0; group < job->group_count && !document->failed; group++) {
        const int index = geometry_mesh(document, &geometry, groups, group);
        if (index == NO_ENTRY)
            continue;
        const char *node_name = group > 0 ? document_text(document, "%s_torn%d", name, group) : name;
        const int node =
            group == 0 && !patch->sources ? job->root : document_node(document, node_name, job->root, NULL);
        if (document->failed)
            return;
        document->nodes[node].mesh = index;
        if (weights == NO_ENTRY)
            weights = store_weights(writer, actor, fit);
        motion_channel(writer, node, PATH_WEIGHTS, weights);
        if (group > 0)
            motion_show(writer, node, 0, actor->first_key + job->ends[group]);
    }
}

/* Writes the patch if its targets hold it closely enough, or if it may not be cut. `miss` gets its error as a share of
 * the size where it was not written, and otherwise 0. */
static bool try_patch(ShapeJob *job, const Patch *patch, bool may_cut, double *miss)
{
    Document *document = &job->writer->document;
    Arena arena = {0};
    MorphFit fit;
    Mesh mesh = patch->mesh;
    bool ok = morph_fit(&fit, &patch->shapes, job->writer->take->settings->morphs, &arena, document->error) &&
              (mesh.positions = morph_fit_targets(&fit, SHAPE_POINTS, document->error));
    job->size = patch->sources ? job->size : fit.size;
    *miss = may_cut && fit.worst_error > wanted_error * job->size ? fit.worst_error / job->size : 0;
    if (ok && *miss == 0 && (ok = finish_mesh(document, patch, &fit, &mesh)))
        write_patch(job, patch, &fit, &mesh);
    arena_free(&arena);
    return document_check(document, ok);
}

/* As at most `room` patches. A cut takes about a third off the error, so while the `expected` one is well over what is
 * wanted, there is no use in fitting. */
static bool add_patches(ShapeJob *job, const Patch *patch, int room, double expected)
{
    Document *document = &job->writer->document;
    const bool may_cut = room > 1 && patch->mesh.triangle_count >= FEWEST_TRIANGLES_TO_CUT;
    if (!(may_cut && expected > 2 * wanted_error) && !try_patch(job, patch, may_cut, &expected))
        return false;
    if (expected == 0)
        return true;
    Patch halves[2];
    return document_check(document, patch_split(patch, halves, &document->scratch, document->error)) &&
           add_patches(job, &halves[0], room / 2, expected * 2 / 3) &&
           add_patches(job, &halves[1], room - room / 2, expected * 2 / 3);
}

static void report_fit(const ShapeJob *job, int frame_count)
{
    const Take *take = job->writer->take;
    const double share = job->worst_error / job->size;
    const char *patches =
        job->patch_count > 1 ? document_text(&job->writer->document, "%d patches of ", job->patch_count) : "";
    host_log(take->host, LOG_NOTE,
             "%s: \"%s\" has %s%d morph targets for %d frames; the worst error is %.3g m, %.2g%% of its size%s",
             take->path, job->actor->object.name, patches, job->most_targets, frame_count, job->worst_error,
             100 * share, job->most_targets == take->settings->morphs ? " (`morphs` allows more)" : "");
}

void gltf_add_shape(GltfWriter *writer, const Actor *actor, int root)
{
    Document *document = &writer->document;
    const Take *take = writer->take;
    const float *centres = cast_load(&writer->cast, actor, ROW_POINTS, &document->scratch, document->error);
    if (!document_check(document, centres != NULL) || actor->shape.vertex_count == 0)
        return;
    memcpy(document->nodes[root].trs, centres, sizeof(Float3));
    motion_move(writer, root, PATH_TRANSLATION, (Series){actor, centres, 3, ROW_POINTS, 0});
    ShapeJob job = {.writer = writer, .actor = actor, .root = root, .exact = true};
    job.groups = DOCUMENT_ROOM(document, uint8_t, actor->shape.triangle_count);
    job.group_count = group_tears(document, actor, job.groups, job.ends);
    const Patch whole = {.mesh = actor->shape,
                         .shapes = {&writer->cast.spool, actor->rows, int_min(actor->key_count, take->frame_count),
                                    actor->shape.vertex_count, take->host},
                         .has_normals = actor->has_normals};
    if (!document->failed && add_patches(&job, &whole, export_patches(take->settings), 0) && !job.exact &&
        !document->failed)
        report_fit(&job, whole.shapes.count);
}
