/* What does not move in a skeleton: its tree of bones at rest, and the meshes that hang on them.
 * Shared by counted references and copied on write, like a mesh. Indexes start at 0. */
#pragma once

#include "anim/mesh.h"
#include "core/mat4.h"
#include "core/names.h"

enum { NO_BONE = -1 };

typedef struct Bone {
    char *name; /* unique in the rig */
    int parent; /* an earlier bone, or NO_BONE */
    Trs rest;   /* in the parent's space */
} Bone;

typedef enum SkinMethod { SKIN_LINEAR, SKIN_DUAL_QUATERNION } SkinMethod;

/* How a mesh's vertices follow bones. Shared, and never changed once filled. */
typedef struct Skin {
    int references;
    SkinMethod method;
    int joint_count;
    int *bones;          /* the bone of each joint */
    Mat4 *inverse_binds; /* from the mesh's space to each joint's */
    int vertex_count;
    int influence_count; /* slots for each vertex; a spare one has joint 0 and weight 0 */
    uint16_t *joints;    /* [vertex][influence] */
    float *weights;      /* likewise; each vertex's sum to 1 */
    Hash hash;           /* the bake's name for it; zero until asked for */
} Skin;

/* With zeroed arrays, and one reference. */
Skin *skin_new(int joint_count, int vertex_count, int influence_count, Error *error);
Skin *skin_retain(Skin *skin);
void skin_release(Skin *skin);

/* A mesh on a rig. A rigid part is in its bone's space. A skinned one ignores its bone's transform, and has the bone
 * only as the target of morph keys. */
typedef struct Part {
    Mesh *mesh;
    Skin *skin;      /* or NULL */
    int bone;        /* NO_BONE is allowed with a skin */
    int first_morph; /* where its mesh's morph weights start among the rig's */
    bool hidden;     /* left out of pictures and exports */
} Part;

typedef struct Rig {
    int references;
    Bone *bones;
    int bone_count, bone_capacity;
    Part *parts;
    int part_count, part_capacity;
    int morph_count; /* of all the parts */
    NameTable bone_names;
    struct PoseLayout *pose_layout; /* the bones again, for playing */
    struct HumanBones *human_bones; /* the roles that a script or a file gave, or NULL; no part of the hash */
    Metadata *metadata;             /* a reference, or NULL */
    Hash hash;                      /* the bake's name for it; zero until asked for, and again after a change */
} Rig;

Rig *rig_new(Error *error);
Rig *rig_retain(Rig *rig);
void rig_release(Rig *rig);

/* Makes `*rig` the caller's alone, copying it if it is shared, and forgets its hash. */
bool rig_make_writable(Rig **rig, Error *error);

/* The new bone is the last. Refuses a name that is taken, a parent that is not there and a rest that is not finite. */
bool rig_add_bone(Rig *rig, const char *name, int parent, Trs rest, Error *error);

/* Takes references of its own. Refuses a skin that does not fit the mesh and the rig. */
bool rig_add_part(Rig *rig, Mesh *mesh, Skin *skin, int bone, Error *error);

/* NO_BONE where there is none. */
int rig_find_bone(const Rig *rig, const char *name);
/* Fails with the nearest name. */
bool rig_require_bone(const Rig *rig, const char *name, int *bone, Error *error);

/* Whether `bone` is `ancestor` or hangs below it. */
bool rig_is_within(const Rig *rig, int bone, int ancestor);
/* The lowest bone that both are within, or NO_BONE. */
int rig_common_ancestor(const Rig *rig, int a, int b);
