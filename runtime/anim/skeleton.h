/* A rig in a pose, somewhere in the world. World transforms are computed when first read after a change, so they are
 * always current. Bones are indexes from 0, which callers have checked. */
#pragma once

#include "anim/clip.h"
#include "anim/rig.h"
#include "core/host.h"

typedef struct Skeleton Skeleton;

/* At rest at the origin. Takes a reference to the rig. The host must outlive it. */
Skeleton *skeleton_new(Rig *rig, const Host *host, Error *error);
void skeleton_free(Skeleton *skeleton);

Rig *skeleton_rig(const Skeleton *skeleton);

/* Its place in the world, above the root bones. */
Trs skeleton_placement(const Skeleton *skeleton);
void skeleton_place(Skeleton *skeleton, Trs placement);

/* The pose, in each bone's parent's space. */
Trs skeleton_local(const Skeleton *skeleton, int bone);
void skeleton_set_local(Skeleton *skeleton, int bone, Trs local);
void skeleton_rest(Skeleton *skeleton);

/* All the rig's morph weights, to read or write. */
float *skeleton_morphs(Skeleton *skeleton);

/* A whole pose as a bake holds it: TRS_FLOATS for each bone. */
void skeleton_get_pose(const Skeleton *skeleton, float *floats);
void skeleton_set_pose(Skeleton *skeleton, const float *floats);

/* In world space. NO_BONE gives the placement. The orientation is the product of the rotations above the bone, so
 * it is a true rotation under any scale. */
Mat4 skeleton_world(Skeleton *skeleton, int bone);
Vec3 skeleton_joint(Skeleton *skeleton, int bone);
Quat skeleton_orientation(Skeleton *skeleton, int bone);

/* Sets the whole pose from a clip, at a time that loops or holds as the clip says. Whatever has no keys takes its
 * rest value. Fails where no track names one of these bones. */
bool skeleton_apply(Skeleton *skeleton, Clip *clip, double time, Error *error);

/* A part's vertices in world space, morphed and skinned. `normals` may be NULL, and must be where the mesh has none. */
bool skeleton_part_vertices(Skeleton *skeleton, int part, Float3 *positions, Float3 *normals, Error *error);

/* The corners of the box around every part's vertices, or around the joints where there are no parts. */
bool skeleton_bounds(Skeleton *skeleton, Vec3 *low, Vec3 *high, Error *error);
