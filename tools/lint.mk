# The linters and formatters. FILES="a.c b.lua" limits them to those files.

SHELL_SCRIPTS = .ci/run $(shell grep -rlE '^\#!/bin/(ba)?sh' tools tests)
FILES = $(sort $(shell find $(wildcard runtime tests lua scripts) -name '*.[ch]' -o -name '*.lua') $(wildcard $(SHELL_SCRIPTS)))
C_FILES = $(filter %.c %.h,$(FILES))
LUA_FILES = $(filter %.lua,$(FILES))
SHELL_FILES = $(filter $(SHELL_SCRIPTS),$(FILES))
# Prerequisites are worked out for every run of make, so these stay empty unless they are wanted.
CHECKED_SOURCES := $(if $(filter lint-tidy lint-rules,$(MAKECMDGOALS)),$(filter %.c,$(FILES)))
CHECKED_OBJECTS := $(patsubst %.c,$(BUILD)/objects/%.o,$(filter runtime/%,$(CHECKED_SOURCES)))
TYPED_FILES = $(filter-out tests/%,$(LUA_FILES))

# Debian has neither StyLua nor lua-language-server, so those on the PATH are used, or else they go in the build folder.
# StyLua comes from its makers' npm package, since conda-forge's build reads only Lua 5.1.
STYLUA_PACKAGE := @johnnymorganz/stylua-bin@2.5.2
LANGUAGE_SERVER_PACKAGE := lua-language-server=3.17
LUA_TOOLS := $(abspath $(BUILD)/lua-tools)
WITH_LUA_TOOLS = PATH="$(LUA_TOOLS)/node_modules/.bin:$$PATH:$(LUA_TOOLS)/conda/bin"

.PHONY: lint format stylua language-server lint-format lint-tidy lint-lua lint-types lint-shell lint-rules

lint:
	@$(SETUP) build test lint
	@$(MAKE) $(PARALLEL) -k lint-format lint-lua lint-types lint-shell lint-rules lint-tidy

format: stylua
	@$(SETUP) lint
	@$(if $(C_FILES),clang-format -i $(C_FILES))
	@$(if $(LUA_FILES),$(WITH_LUA_TOOLS) stylua $(LUA_FILES))

stylua:
	@$(WITH_LUA_TOOLS); echo 'local x <const> = 1' | stylua - >/dev/null 2>&1 || { $(SETUP) node && \
		npm install --prefix $(LUA_TOOLS) --no-audit --no-fund --ignore-scripts --loglevel=error $(STYLUA_PACKAGE); }

language-server:
	@$(WITH_LUA_TOOLS); command -v lua-language-server >/dev/null && exit; \
	command -v micromamba >/dev/null || { echo "Put lua-language-server or micromamba on the PATH." >&2; exit 1; }; \
	micromamba create -q -y -p $(LUA_TOOLS)/conda -c conda-forge $(LANGUAGE_SERVER_PACKAGE)

lint-format: stylua
	@$(if $(C_FILES),clang-format --dry-run -Werror $(C_FILES))
	@$(if $(LUA_FILES),$(WITH_LUA_TOOLS) stylua --check $(LUA_FILES))

lint-lua:
	@$(if $(LUA_FILES),luacheck -q --no-color $(LUA_FILES))

lint-types: language-server
	@$(if $(TYPED_FILES),$(WITH_LUA_TOOLS) tools/check-types $(abspath $(BUILD)/lint/types) $(TYPED_FILES))

lint-shell:
	@$(if $(SHELL_FILES),shellcheck $(SHELL_FILES))

lint-rules: $(CHECKED_OBJECTS)
	@tools/check-layers
	@$(if $^,tools/check-calls $^)

# A stamp for each file that has passed. Its object stands for the headers that it includes.
lint-tidy: $(CHECKED_SOURCES:%.c=$(BUILD)/lint/%.tidy)

# The analyser's default budget for one function costs many times more, and is mostly spent going round loops.
$(BUILD)/lint/%.tidy: %.c $(BUILD)/objects/%.o .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=10000
	@touch $@
