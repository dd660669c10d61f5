#include "script/values.h"

#include "core/limit.h"
#include "script/calls.h"
#include "script/errors.h"
#include "script/objects.h"
#include "script/point_function.h"
#include "script/userdata.h"

enum { STACK_FOR_TABLE = 6, MOST_VALUES = 1 << 26, MANY_VALUES = 1 << 20 };

typedef struct Walk {
    int root; /* on the stack */
    int depth;
    int values;           /* a table that is met twice is read twice, so a few tables can stand for very many */
    const char *key;      /* the innermost text key, for messages; or NULL */
    bool takes_functions; /* alone, or directly in the outermost table */
} Walk;

static Value read_value(lua_State *L, int index, Walk *walk);

static bool is_item_key(lua_State *L, int key, int item_count)
{
    return lua_isinteger(L, key) && lua_tointeger(L, key) >= 1 && lua_tointeger(L, key) <= item_count;
}

static void check_value_count(lua_State *L, int64_t count)
{
    if (count > MOST_VALUES)
        raise_message(L, "a table with more than %d values in it is past the limit", MOST_VALUES);
}

/* Checks how many values reading would make, without making them. `known` has the count of each table met so far. */
static int64_t count_values(lua_State *L, int index, int known, int depth)
{
    if (!lua_istable(L, index) || depth > LIMIT_NESTING)
        return 0;
    luaL_checkstack(L, STACK_FOR_TABLE, NULL);
    const bool is_known = lua_rawgetp(L, known, lua_topointer(L, index)) != LUA_TNIL;
    int64_t count = lua_tointeger(L, -1);
    lua_pop(L, 1);
    if (is_known)
        return count;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        const int value = lua_gettop(L);
        count += 1 + count_values(L, value - 1, known, depth + 1) + count_values(L, value, known, depth + 1);
        check_value_count(L, count);
    }
    lua_pushinteger(L, count);
    lua_rawsetp(L, known, lua_topointer(L, index));
    return count;
}

static void count_entries(lua_State *L, int index, Table *table, Walk *walk)
{
    int count = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
        count++;
    if (walk->values <= MANY_VALUES && count > MANY_VALUES - walk->values) {
        lua_newtable(L);
        count_values(L, walk->root, lua_gettop(L), 1);
        lua_pop(L, 1);
    }
    check_value_count(L, (int64_t)walk->values + count);
    walk->values += count;
    for (; lua_rawgeti(L, index, table->item_count + 1) != LUA_TNIL; lua_pop(L, 1))
        table->item_count++;
    lua_pop(L, 1);
    table->field_count = count - table->item_count;
}

static Table read_table(lua_State *L, int index, Walk *walk)
{
    if (++walk->depth > LIMIT_NESTING)
        raise_message(L, "tables are nested more than %d deep; does one hold itself?", LIMIT_NESTING);
    luaL_checkstack(L, STACK_FOR_TABLE, NULL);
    Table table = {0};
    count_entries(L, index, &table, walk);
    table.items = SCRATCH(L, Value, table.item_count);
    for (int i = 0; i < table.item_count; i++) {
        lua_rawgeti(L, index, i + 1);
        table.items[i] = read_value(L, lua_gettop(L), walk);
        lua_pop(L, 1);
    }
    if (table.field_count > 0) {
        const char *outer_key = walk->key;
        Field *field = table.fields = SCRATCH(L, Field, table.field_count);
        for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
            if (is_item_key(L, -2, table.item_count))
                continue;
            field->key = read_value(L, lua_gettop(L) - 1, walk);
            walk->key = field->key.type == VALUE_TEXT ? field->key.text : outer_key;
            field++->value = read_value(L, lua_gettop(L), walk);
        }
        walk->key = outer_key;
    }
    walk->depth--;
    return table;
}

static Value read_value(lua_State *L, int index, Walk *walk)
{
    Value value = {.type = VALUE_NIL};
    switch (lua_type(L, index)) {
    case LUA_TNONE:
    case LUA_TNIL:
        return value;
    case LUA_TBOOLEAN:
        return value_boolean(lua_toboolean(L, index));
    case LUA_TNUMBER:
        return lua_isinteger(L, index) ? value_integer(lua_tointeger(L, index)) : value_number(lua_tonumber(L, index));
    case LUA_TSTRING:
        value.type = VALUE_TEXT;
        value.text = lua_tolstring(L, index, &value.length);
        return value;
    case LUA_TTABLE:
        return (Value){.type = VALUE_TABLE, .table = read_table(L, index, walk)};
    case LUA_TFUNCTION:
        if (walk->takes_functions && walk->depth <= 1)
            return point_function_to_value(L, index);
        break;
    case LUA_TUSERDATA:
        if (userdata_to_value(L, index, &value) || object_to_value(L, index, &value))
            return value;
        break;
    default:
        break;
    }
    if (walk->key)
        raise_message(L, "\"%s\" holds a %s, which is not data", walk->key, type_name(L, index));
    raise_message(L, "a %s is not data", type_name(L, index));
}

Value check_value(lua_State *L, int index)
{
    Walk walk = {.root = lua_absindex(L, index)};
    return read_value(L, walk.root, &walk);
}

Value check_option_value(lua_State *L, int index)
{
    return read_value(L, lua_absindex(L, index), &(Walk){.takes_functions = true});
}

void set_number_field(lua_State *L, const char *key, double number)
{
    lua_pushnumber(L, number);
    lua_setfield(L, -2, key);
}

void push_vec3(lua_State *L, Vec3 vec3)
{
    *(Vec3 *)push_unset_userdata(L, USERDATA_VEC3, sizeof vec3) = vec3;
}

void push_quat(lua_State *L, Quat quat)
{
    *(Quat *)push_unset_userdata(L, USERDATA_QUAT, sizeof quat) = quat;
}

void push_mat4(lua_State *L, const Mat4 *mat4)
{
    *(Mat4 *)push_unset_userdata(L, USERDATA_MAT4, sizeof *mat4) = *mat4;
}

void push_trs(lua_State *L, Trs trs)
{
    push_vec3(L, trs.translation);
    push_quat(L, trs.rotation);
    push_vec3(L, trs.scale);
}

void push_points(lua_State *L, const Float3 *points, int count)
{
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        push_vec3(L, vec3_from_float3(points[i]));
        lua_rawseti(L, -2, i + 1);
    }
}

static void push_table(lua_State *L, const Table *table)
{
    luaL_checkstack(L, STACK_FOR_TABLE, NULL);
    lua_createtable(L, table->item_count, table->field_count);
    for (int i = 0; i < table->item_count; i++) {
        push_value(L, &table->items[i]);
        lua_rawseti(L, -2, i + 1);
    }
    for (int i = 0; i < table->field_count; i++) {
        push_value(L, &table->fields[i].key);
        push_value(L, &table->fields[i].value);
        lua_rawset(L, -3);
    }
}

void push_value(lua_State *L, const Value *value)
{
    switch (value->type) {
    case VALUE_NIL:
        lua_pushnil(L);
        break;
    case VALUE_BOOLEAN:
        lua_pushboolean(L, value->boolean);
        break;
    case VALUE_INTEGER:
        lua_pushinteger(L, value->integer);
        break;
    case VALUE_NUMBER:
        lua_pushnumber(L, value->number);
        break;
    case VALUE_TEXT:
    case VALUE_WRITTEN:
        lua_pushlstring(L, value->text, value->length);
        break;
    case VALUE_VEC3:
        push_vec3(L, value->vec3);
        break;
    case VALUE_QUAT:
        push_quat(L, value->quat);
        break;
    case VALUE_MAT4:
        push_mat4(L, value->mat4);
        break;
    case VALUE_TABLE:
        push_table(L, &value->table);
        break;
    case VALUE_REFERENCE:
        if (value->reference_type == REFERENCE_OBJECT)
            push_object(L, value->reference);
        else if (value->reference_type == REFERENCE_FUNCTION)
            push_point_function(L, value);
        else
            push_userdata_reference(L, value);
        break;
    }
}
