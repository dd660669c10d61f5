#include "api/movers.h"

#include "bake/assets.h"

Skeleton *check_pose_to_change(lua_State *L, int index)
{
    return skeleton_object_posed(check_skeleton_to_change(L, index));
}

void check_unattached(lua_State *L, const Object *skeleton, const char *field)
{
    Error error;
    if (!skeleton_object_check_unattached(skeleton, field, &error))
        raise_error(L, &error);
}

Hash hash_rig_and_clips(lua_State *L, Rig *rig, const HumanBones *human, Clip *const *clips, int count)
{
    Hash hash;
    Error error;
    Buffer bytes = {0};
    bool ok = asset_hash(ASSET_RIG, rig, &hash, &error);
    if (human)
        hash = hash_chain(hash, hash_bytes(human->bones, sizeof human->bones));
    for (int i = 0; ok && i < count; i++) {
        Clip *clip = clips[i];
        buffer_clear(&bytes);
        Archive archive = archive_saving(&bytes);
        archive_clip(&archive, &clip);
        ok = archive_finish(&archive, &error);
        hash = hash_chain(hash, hash_bytes(bytes.data, bytes.size));
    }
    buffer_free(&bytes);
    if (!ok)
        raise_error(L, &error);
    return hash;
}

static int push_buffer(lua_State *L)
{
    const Buffer *bytes = lua_touserdata(L, 1);
    lua_pushlstring(L, (const char *)bytes->data, bytes->size);
    return 1;
}

int return_saved(lua_State *L, Buffer *bytes, bool saved, const Error *error)
{
    lua_pushcfunction(L, push_buffer);
    lua_pushlightuserdata(L, bytes);
    const bool pushed = saved && lua_pcall(L, 1, 1, 0) == LUA_OK;
    buffer_free(bytes);
    if (!saved)
        raise_error(L, error);
    return pushed ? 1 : lua_error(L);
}

Bytes check_saved(lua_State *L, int index)
{
    Bytes saved;
    saved.data = (const uint8_t *)luaL_checklstring(L, index, &saved.size);
    return saved;
}
