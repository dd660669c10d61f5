/* The list of the kinds of object. */
#include "engine/body_kind.h"
#include "engine/collider_kind.h"
#include "engine/mesh_kind.h"
#include "engine/skeleton_kind.h"
#include "engine/springs_kind.h"

const Kind *const object_kinds[] = {
    &skeleton_kind, &springs_kind, &mesh_kind, &collider_kind, &rope_kind, &cloth_kind, &blob_kind, &jelly_kind, NULL,
};
