/* The private half of anim.player. */
#pragma once

#include "script/binding.h"

void push_player_support(lua_State *L);
