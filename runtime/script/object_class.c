#include "script/object_class.h"

#include "script/arguments.h"
#include "script/calls.h"
#include "script/errors.h"
#include "script/fields.h"
#include "script/values.h"

/* The upvalues of the metamethods. A method has the first, and then its BoundMethod. */
enum { CLASS = 1, METHODS, GETTERS };

typedef struct BoundMethod {
    Method method;
    const void *metatable; /* of its class */
} BoundMethod;

/* A call counts as refused until it returns, since a Lua error skips the rest of the function. */

Object *push_new_object_from(lua_State *L, const Value *fields, const Kind *kind, const char *subject)
{
    Error error;
    Stage *stage = stage_of(L);
    stage_tally(stage, kind)->refused++;
    check_may_change(L);
    const OptionContext context = option_context(L, subject);
    Object *object = stage_create_from(stage, kind, fields, &context, &error);
    if (!object)
        raise_message(L, "%s%s%s", text_starts_with(error.message, subject) ? "" : subject,
                      text_starts_with(error.message, subject) ? "" : ": ", error.message);
    stage_tally(stage, kind)->refused--;
    push_object(L, object);
    return object;
}

Object *push_new_object(lua_State *L, int index, const Kind *kind, const char *subject)
{
    stage_tally(stage_of(L), kind)->refused++;
    const Value fields = check_option_value(L, index);
    stage_tally(stage_of(L), kind)->refused--;
    return push_new_object_from(L, &fields, kind, subject);
}

static const ObjectClass *own_class(lua_State *L)
{
    return script_of(L)->object_classes[lua_tointeger(L, lua_upvalueindex(CLASS))];
}

static const ObjectUserdata *check_self_has(lua_State *L, const void *metatable)
{
    const ObjectUserdata *self = userdata_with_metatable(L, 1, metatable);
    if (!self)
        raise_message(L, "this is a method of a %s, and was given a %s; call it with a colon", own_class(L)->name,
                      type_name(L, 1));
    return self;
}

static const ObjectUserdata *check_self(lua_State *L)
{
    return check_self_has(L, script_of(L)->object_metatables[lua_tointeger(L, lua_upvalueindex(CLASS))]);
}

static int run_method(lua_State *L, const Method *method, Object *self)
{
    if (method->access == REPORTS)
        return method->call(L, self);
    self->refused++;
    if (method->access == CHANGES) {
        check_changeable(L, self);
        followers_note(self);
    }
    const int results = method->call(L, self);
    self->refused--;
    return results;
}

static int call_method(lua_State *L)
{
    enter_binding(L);
    const BoundMethod *bound = lua_touserdata(L, lua_upvalueindex(2));
    return run_method(L, &bound->method, live_object(L, check_self_has(L, bound->metatable)));
}

static int free_object(lua_State *L)
{
    enter_binding(L);
    Object *self = live_object(L, check_self(L));
    check_changeable(L, self);
    lua_pushnil(L);
    update_object_list(L, self->name, self->stage->revision + 1);
    stage_destroy(self->stage, self);
    return 0;
}

static const char *push_subject(lua_State *L, const Object *object)
{
    return lua_pushfstring(L, "%s \"%s\"", object->kind->name, object->name);
}

/* The option that the key at 2 names. */
static const Option *check_field(lua_State *L, const Object *self)
{
    const Option *option = lua_type(L, 2) == LUA_TSTRING ? options_find(self->kind->options, lua_tostring(L, 2)) : NULL;
    if (!option) {
        const int tables[] = {lua_upvalueindex(GETTERS), lua_upvalueindex(METHODS), 0};
        raise_no_field(L, push_subject(L, self), 2, tables, self->kind->options);
    }
    return option;
}

static int look_up(lua_State *L, int upvalue)
{
    lua_pushvalue(L, 2);
    return lua_rawget(L, lua_upvalueindex(upvalue));
}

static int index_object(lua_State *L)
{
    if (look_up(L, METHODS) != LUA_TNIL)
        return 1;
    enter_binding(L);
    Object *self = live_object(L, check_self(L));
    if (look_up(L, GETTERS) != LUA_TNIL) {
        const Method *getter = lua_touserdata(L, -1);
        lua_settop(L, 1);
        return getter->call(L, self);
    }
    Error error;
    Value value;
    if (!object_get(self, check_field(L, self), scratch(L), &value, &error))
        raise_error(L, &error);
    push_value(L, &value);
    return 1;
}

static int set_object_field(lua_State *L)
{
    enter_binding(L);
    Object *self = live_object(L, check_self(L));
    self->refused++;
    const bool is_member = look_up(L, METHODS) != LUA_TNIL || look_up(L, GETTERS) != LUA_TNIL;
    if (is_member && !options_find(self->kind->options, lua_tostring(L, 2)))
        raise_message(L, "%s: %s cannot be set", push_subject(L, self), lua_tostring(L, 2));
    const Option *option = check_field(L, self);
    check_changeable(L, self);
    Error error;
    const Value value = check_option_value(L, 3);
    const OptionContext context = option_context(L, push_subject(L, self));
    followers_note(self);
    if (!object_set(self, option, &value, &context, &error))
        raise_error(L, &error);
    self->refused--;
    return 0;
}

static int object_length(lua_State *L)
{
    Object *self = stage_object(stage_of(L), check_self(L)->handle);
    lua_pushinteger(L, !self ? 0 : own_class(L)->length ? own_class(L)->length(self) : 1);
    return 1;
}

static int object_to_string(lua_State *L)
{
    const ObjectUserdata *userdata = check_self(L);
    const ObjectClass *class = own_class(L);
    Object *self = stage_object(stage_of(L), userdata->handle);
    if (!self)
        lua_pushfstring(L, "%s (freed)", userdata->kind->name);
    else if (class->length && class->unit)
        lua_pushfstring(L, "%s (%d %s)", push_subject(L, self), class->length(self), class->unit);
    else
        push_subject(L, self);
    return 1;
}

static int object_members(lua_State *L)
{
    const OptionTable *options = lua_isnoneornil(L, 1) ? NULL : check_self(L)->kind->options;
    return push_members(L, (int[]){lua_upvalueindex(METHODS), lua_upvalueindex(GETTERS), 0}, options);
}

static void push_methods(lua_State *L, const ObjectClass *class, int index, const void *metatable)
{
    lua_newtable(L);
    lua_pushinteger(L, index);
    lua_pushcclosure(L, free_object, 1);
    lua_setfield(L, -2, "free");
    for (const Method *const *list = class->methods; list && *list; list++) {
        for (const Method *method = *list; method->name; method++) {
            lua_pushinteger(L, index);
            *(BoundMethod *)lua_newuserdatauv(L, sizeof(BoundMethod), 0) = (BoundMethod){*method, metatable};
            lua_pushcclosure(L, call_method, 2);
            lua_setfield(L, -2, method->name);
        }
    }
}

void define_objects(lua_State *L, const ObjectClass *class)
{
    static const luaL_Reg metamethods[] = {
        {"__index", index_object},        {"__newindex", set_object_field}, {"__len", object_length},
        {"__tostring", object_to_string}, {"__members", object_members},    {NULL, NULL},
    };
    Script *script = script_of(L);
    const int index = script->object_class_count;
    if (index == OBJECT_CLASS_LIMIT)
        raise_message(L, "there are too many classes of object");
    push_class_metatable(L, class->name);
    lua_pushinteger(L, index);
    push_methods(L, class, index, lua_topointer(L, -2));
    lua_newtable(L);
    for (const Method *getter = class->getters; getter && getter->name; getter++) {
        lua_pushlightuserdata(L, (void *)getter);
        lua_setfield(L, -2, getter->name);
    }
    luaL_setfuncs(L, metamethods, GETTERS);
    script->object_classes[index] = class;
    script->object_metatables[index] = lua_topointer(L, -1);
    script->object_class_count++;
    lua_rawsetp(L, LUA_REGISTRYINDEX, &script->object_metatables[index]);
}
