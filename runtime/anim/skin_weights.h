/* Binding a mesh to a rig. The mesh is in the rig's own space and fits its rest pose. */
#pragma once

#include "anim/rig.h"
#include "core/host.h"

typedef struct Influence {
    int vertex, bone;
    double weight; /* above 0 */
} Influence;

/* From influences in order of vertex. Each vertex needs one; its weights are scaled to sum to 1. The skin's joints are
 * the rig's bones. Where the mesh is that of a `former` part, it stays bound in the pose and the space of that. */
Skin *skin_from_influences(const Rig *rig, int vertex_count, const Influence *influences, int count, const Part *former,
                           Error *error);

/* For the caller to change before it is shared. */
Skin *skin_copy(const Skin *skin, Error *error);

/* Gives each vertex up to four bones, by the inverse fourth power of its distance from them. A bone reaches from its
 * joint to each of its children; one that has none goes on as far again as it is from its parent. `former` is as
 * above. */
Skin *skin_from_distances(const Rig *rig, const Mesh *mesh, const Part *former, const Host *host, Error *error);
