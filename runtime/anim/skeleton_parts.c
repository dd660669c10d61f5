#include "anim/skeleton_parts.h"

#include "anim/skeleton_state.h"

#include <string.h>

bool skeleton_show_part(Skeleton *skeleton, int part, bool shown, Error *error)
{
    if (skeleton->rig->parts[part].hidden != shown)
        return true;
    if (!skeleton_edit_mesh(skeleton, part, error))
        return false;
    skeleton->rig->parts[part].hidden = !shown;
    return true;
}

static void remove_morphs(float *morphs, int *total, int first, int count)
{
    *total -= count;
    if (count > 0)
        memmove(morphs + first, morphs + first + count, (size_t)(*total - first) * sizeof *morphs);
}

bool skeleton_remove_part(Skeleton *skeleton, int part, Error *error)
{
    if (!skeleton_edit_mesh(skeleton, part, error))
        return false;
    Rig *rig = skeleton->rig;
    const Part removed = rig->parts[part];
    const int morph_count = removed.mesh->morph_count;
    remove_morphs(skeleton->pose.morphs, &skeleton->pose.morph_count, removed.first_morph, morph_count);
    remove_morphs(skeleton->sampler.rest_morphs, &skeleton->sampler.morph_count, removed.first_morph, morph_count);
    rig->morph_count -= morph_count;
    rig->part_count--;
    for (int i = part; i < rig->part_count; i++) {
        rig->parts[i] = rig->parts[i + 1];
        rig->parts[i].first_morph -= morph_count;
    }
    mesh_release(removed.mesh);
    skin_release(removed.skin);
    return true;
}
