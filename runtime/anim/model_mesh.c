/* A model as one mesh. */
#include "anim/mesh_edit.h"
#include "anim/model.h"
#include "anim/skeleton.h"
#include "core/memory.h"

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
    for (int i = 0; ok && i < count; i++)
        ok = skeleton_pose_mesh(skeleton, i, &pieces[i], error) && mesh_validate(pieces[i], error);
    Mesh *mesh = ok ? mesh_join(pieces, count, error) : NULL;
    for (int i = 0; pieces && i < count; i++)
        mesh_release(pieces[i]);
    free((void *)pieces);
    skeleton_free(skeleton);
    return mesh;
}
