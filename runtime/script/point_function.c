/* The function runs in the middle of a binding, perhaps while an object is half made. So it gets a scratch of its own,
 * and may not change the stage. */
#include "script/point_function.h"

#include "core/convert.h"
#include "script/calls.h"
#include "script/errors.h"
#include "script/userdata.h"

static const char *const FUNCTIONS = "point functions"; /* in the registry: each by its address, held weakly */

typedef struct LuaPointFunction {
    PointFunction function;
    Script *script;
    const void *address;
} LuaPointFunction;

typedef struct Evaluation {
    Value function;
    const Float3 *points;
    int count;
    float *values;
    int reached; /* the point that is under way, from 1 */
} Evaluation;

static void push_functions(lua_State *L)
{
    if (luaL_getsubtable(L, LUA_REGISTRYINDEX, FUNCTIONS))
        return;
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "v");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
}

void push_point_function(lua_State *L, const Value *value)
{
    push_functions(L);
    lua_rawgetp(L, -1, ((const LuaPointFunction *)value->reference)->address);
    lua_remove(L, -2);
}

static int call_for_each_point(lua_State *L)
{
    Evaluation *evaluation = lua_touserdata(L, 1);
    push_point_function(L, &evaluation->function);
    for (int i = 0; i < evaluation->count; i++) {
        evaluation->reached = i + 1;
        lua_pushvalue(L, -1);
        *(Vec3 *)push_userdata(L, USERDATA_VEC3, sizeof(Vec3)) = vec3_from_float3(evaluation->points[i]);
        lua_pushinteger(L, i + 1);
        lua_call(L, 2, 1);
        if (lua_type(L, -1) != LUA_TNUMBER)
            raise_message(L, "it must return a number, not %s", type_name(L, -1));
        const Value result = value_number(lua_tonumber(L, -1));
        double number;
        Error error;
        if (!convert_number(&result, &number, &error))
            raise_message(L, "its result %s", error.message);
        evaluation->values[i] = (float)number;
        lua_pop(L, 1);
    }
    return 0;
}

static bool evaluate(const PointFunction *function, const Float3 *points, int count, float *values, Error *error)
{
    Script *script = ((const LuaPointFunction *)function)->script;
    Evaluation evaluation = {value_reference(REFERENCE_FUNCTION, (void *)function), points, count, NULL, 0};
    evaluation.values = values;
    const bool was_running = script->is_in_point_function;
    script->is_in_point_function = true;
    const Arena outer_scratch = script->scratch;
    script->scratch = (Arena){0};
    const bool done = script_protect(script, call_for_each_point, &evaluation, error);
    script->is_in_point_function = was_running;
    arena_free(&script->scratch);
    script->scratch = outer_scratch;
    return done || (!error->interrupted && error_prefix(error, "failed at point %d: ", evaluation.reached));
}

Value point_function_to_value(lua_State *L, int index)
{
    LuaPointFunction *function = SCRATCH(L, LuaPointFunction, 1);
    *function = (LuaPointFunction){{evaluate}, script_of(L), lua_topointer(L, index)};
    push_functions(L);
    lua_pushvalue(L, index);
    lua_rawsetp(L, -2, function->address);
    lua_pop(L, 1);
    return value_reference(REFERENCE_FUNCTION, function);
}
