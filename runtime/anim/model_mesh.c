/* A model as one mesh. */
#include "anim/mesh_edit.h"
#include "anim/model.h"
#include "anim/skeleton.h"
#include "core/memory.h"

/* Replaces the piece, which starts as the part's own mesh, with a posed copy. */
static bool pose_piece(Skeleton *skeleton, int index, Mesh **piece, Error *error)
{
    const Part *part = &skeleton_rig(skeleton)->parts[index];
    if (!mesh_make_writable(piece, error))
        return false;
    Mesh *mesh = *piece;
    for (; mesh->morph_count > 0; mesh->morph_count--) {
        const MorphTarget *morph = &mesh->morphs[mesh->morph_count - 1];
        free(morph->name);
        free(morph->positions);
        free(morph->normals);
    }
    Mat4 world = skeleton_world(skeleton, part->skin ? part->skin->bones[0] : part->bone);
    if (part->skin)
        world = mat4_mul(&world, &part->skin->inverse_binds[0]);
    if (mat4_determinant(&world) < 0)
        mesh_turn_over(mesh);
    return skeleton_part_vertices(skeleton, index, mesh->positions, mesh->normals, error) && mesh_validate(mesh, error);
}

Mesh *model_rest_mesh(const Model *model, Error *error)
{
    const Host host = {0};
    const int count = model->rig->part_count;
    if (count == 0) {
        error_format(error, "it holds no mesh");
        return NULL;
    }
    Mesh **pieces = NEW(Mesh *, count, error);
    Skeleton *skeleton = pieces ? skeleton_new(model->rig, &host, error) : NULL;
    bool ok = skeleton != NULL;
    for (int i = 0; ok && i < count; i++) {
        pieces[i] = mesh_retain(model->rig->parts[i].mesh);
        ok = pose_piece(skeleton, i, &pieces[i], error);
    }
    Mesh *mesh = ok ? mesh_join(pieces, count, error) : NULL;
    for (int i = 0; pieces && i < count; i++)
        mesh_release(pieces[i]);
    free((void *)pieces);
    if (skeleton)
        skeleton_free(skeleton);
    return mesh;
}
