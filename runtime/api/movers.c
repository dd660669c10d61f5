#include "api/movers.h"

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
