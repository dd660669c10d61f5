/* What the private bindings of the library's modules that move a skeleton share: the player, the matcher and the feet.
 */
#pragma once

#include "anim/human_bones.h"
#include "api/skeleton_arguments.h"

/* The pose of the skeleton at an index, with the checks of CHANGES. */
Skeleton *check_pose_to_change(lua_State *L, int index);
/* Raises the error of setting that field, "position" or "rotation", on a skeleton that is attached. */
void check_unattached(lua_State *L, const Object *skeleton, const char *field);

/* Of all that is in a rig and some clips, for a crowd to share what is worked out from them. `human` may be NULL. */
Hash hash_rig_and_clips(lua_State *L, Rig *rig, const HumanBones *human, Clip *const *clips, int count);

/* Frees the bytes, and returns them as a string; or raises `error`, unless they were `saved`. */
int return_saved(lua_State *L, Buffer *bytes, bool saved, const Error *error);
Bytes check_saved(lua_State *L, int index);
