/* The private half of anim.feet. */
#pragma once

#include "script/binding.h"

void push_feet_support(lua_State *L);
