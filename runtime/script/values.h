/* Between Lua values and the plain data of core/value.h. Tables are read raw, so no script runs meanwhile. */
#pragma once

#include "script/state.h"

/* Any plain data, with objects, meshes and clips as references. It lives in scratch, and borrows Lua's strings. */
Value check_value(lua_State *L, int index);
/* The same for an option, or a table of them, where a function may stand for a per-point value. */
Value check_option_value(lua_State *L, int index);

void set_number_field(lua_State *L, const char *key, double number); /* of the table on top of the stack */

void push_vec3(lua_State *L, Vec3 vec3);
void push_quat(lua_State *L, Quat quat);
void push_mat4(lua_State *L, const Mat4 *mat4);
void push_trs(lua_State *L, Trs trs);                            /* three values */
void push_points(lua_State *L, const Float3 *points, int count); /* a list of vec3 */
void push_value(lua_State *L, const Value *value);
