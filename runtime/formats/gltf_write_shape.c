/* Cloth, soft bodies and meshes. The root carries the centre, so that the mesh stays near its bounds however far it
 * travels, and morph targets carry the rest. Triangles that tear are meshes of their own, which then vanish. */
#include "formats/gltf_write.h"

#include "formats/morph_fit.h"

#include <string.h>

/* Engines may copy the vertices for each mesh, so tears are gathered into no more than this many moments. */
enum { TEAR_STAGES = 8 };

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

/* Gives the mesh its vertices and targets. */
static bool fit_mesh(GltfWriter *writer, const Actor *actor, MorphFit *fit, Mesh *mesh)
{
    Document *document = &writer->document;
    const size_t count = (size_t)mesh->vertex_count;
    const Take *take = writer->take;
    const Shapes shapes = {&writer->cast.spool, actor->rows, int_min(actor->key_count, take->frame_count),
                           mesh->vertex_count, take->host};
    Error *error = document->error;
    if (!morph_fit(fit, &shapes, take->settings->morphs, &document->scratch, error))
        return false;
    mesh->morph_count = fit->target_count;
    mesh->morphs = DOCUMENT_ROOM(document, MorphTarget, fit->target_count);
    mesh->positions = morph_fit_targets(fit, SHAPE_POINTS, error);
    mesh->normals = actor->has_normals && mesh->positions ? morph_fit_targets(fit, SHAPE_NORMALS, error) : NULL;
    if (!mesh->morphs || !mesh->positions || (actor->has_normals && !mesh->normals))
        return false;
    for (int i = 0; i < fit->target_count; i++) {
        const size_t start = (size_t)(i + 1) * count;
        mesh->morphs[i] =
            (MorphTarget){(char *)document_text(document, "%s_%d", fit->exact ? "frame" : "shape", i + 1),
                          mesh->positions + start, mesh->normals ? mesh->normals + start : NULL, fit->weights[i]};
    }
    if (mesh->normals)
        scale_normal_deltas(mesh);
    if (!fit->exact)
        host_log(take->host, LOG_NOTE,
                 "%s: \"%s\" has %d morph targets for %d frames; the worst error is %.3g m, %.2g%% of its size%s",
                 take->path, actor->object.name, fit->target_count, shapes.count, fit->worst_error,
                 100 * fit->worst_error / fit->size,
                 fit->target_count == take->settings->morphs ? " (`morphs` allows more)" : "");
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

void gltf_add_shape(GltfWriter *writer, const Actor *actor, int root)
{
    Document *document = &writer->document;
    const float *centres = cast_load(&writer->cast, actor, ROW_POINTS, &document->scratch, document->error);
    Mesh mesh = actor->shape;
    MorphFit fit;
    if (!document_check(document, centres != NULL) || mesh.vertex_count == 0 ||
        !document_check(document, fit_mesh(writer, actor, &fit, &mesh)))
        return;
    memcpy(document->nodes[root].trs, centres, sizeof(Float3));
    motion_move(writer, root, PATH_TRANSLATION, (Series){actor, centres, 3, ROW_POINTS, 0});
    mesh.name = NULL;
    const Geometry geometry = geometry_store(document, &mesh, NULL, &actor->object);
    uint8_t *groups = DOCUMENT_ROOM(document, uint8_t, mesh.triangle_count);
    int ends[TEAR_STAGES + 1], weights = NO_ENTRY;
    const int group_count = group_tears(document, actor, groups, ends);
    for (int group = 0; group < group_count; group++) {
        const int index = geometry_mesh(document, &geometry, groups, group);
        const int node =
            group == 0
                ? root
                : document_node(document, document_text(document, "%s_torn%d", actor->object.name, group), root, NULL);
        if (index == NO_ENTRY || document->failed)
            continue;
        document->nodes[node].mesh = index;
        if (weights == NO_ENTRY)
            weights = store_weights(writer, actor, &fit);
        motion_channel(writer, node, PATH_WEIGHTS, weights);
        if (group > 0)
            motion_show(writer, node, 0, actor->first_key + ends[group]);
    }
}
