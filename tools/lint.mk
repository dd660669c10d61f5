# The linters and formatters. FILES="a.c b.lua" limits them to those files.

SHELL_SCRIPTS = .ci/run $(shell grep -rlE '^\#!/bin/(ba)?sh' tools tests)
FILES = $(sort $(shell find $(wildcard runtime tests lua scripts) -name '*.[ch]' -o -name '*.lua') $(wildcard $(SHELL_SCRIPTS)))
C_FILES = $(filter %.c %.h,$(FILES))
LUA_FILES = $(filter %.lua,$(FILES))
SHELL_FILES = $(filter $(SHELL_SCRIPTS),$(FILES))
TYPED_FILES = $(filter-out tests/%,$(LUA_FILES))

# Debian has neither of these. Where they are not on the PATH, micromamba takes them from conda-forge.
LUA_TOOLS := stylua=2 lua-language-server=3
LUA_TOOLS_HOME := $(abspath $(BUILD)/lua-tools)
WITH_LUA_TOOLS = PATH="$$PATH:$(LUA_TOOLS_HOME)/bin"

.PHONY: lint format lua-tools lint-format lint-tidy lint-lua lint-types lint-shell lint-rules

lint:
	@$(SETUP) build test lint
	@$(MAKE) $(PARALLEL) -k lint-format lint-lua lint-types lint-shell lint-rules lint-tidy

format: lua-tools
	@$(SETUP) lint
	@$(if $(C_FILES),clang-format -i $(C_FILES))
	@$(if $(LUA_FILES),$(WITH_LUA_TOOLS) stylua $(LUA_FILES))

lua-tools:
	@$(WITH_LUA_TOOLS); command -v stylua >/dev/null && command -v lua-language-server >/dev/null && exit; \
	command -v micromamba >/dev/null || { echo "Put stylua and lua-language-server, or micromamba, on the PATH." >&2; exit 1; }; \
	micromamba create -q -y -p $(LUA_TOOLS_HOME) -c conda-forge $(LUA_TOOLS)

lint-format: lua-tools
	@$(if $(C_FILES),clang-format --dry-run -Werror $(C_FILES))
	@$(if $(LUA_FILES),$(WITH_LUA_TOOLS) stylua --check $(LUA_FILES))

lint-lua:
	@$(if $(LUA_FILES),luacheck -q --no-color $(LUA_FILES))

# It checks the whole workspace, by .luarc.json.
lint-types: lua-tools
	@$(if $(TYPED_FILES),$(WITH_LUA_TOOLS) lua-language-server --check=. --checklevel=Warning \
		--logpath=$(abspath $(BUILD))/lint/log --metapath=$(abspath $(BUILD))/lint/meta >$(BUILD)/types.log || \
		{ tr '\r' '\n' <$(BUILD)/types.log | grep -vE '^ *$$|^[>=]+ |^Initializing'; exit 1; })

lint-shell:
	@$(if $(SHELL_FILES),shellcheck $(SHELL_FILES))

lint-rules: $(OBJECTS)
	@tools/check-layers
	@tools/check-calls $(OBJECTS)

lint-types: | $(BUILD)/generated/file-list

# A stamp for each file that has passed. Its object stands for the headers that it includes.
lint-tidy: $(patsubst %.c,$(BUILD)/lint/%.tidy,$(filter %.c,$(if $(filter lint-tidy,$(MAKECMDGOALS)),$(FILES))))

# The analyser's default budget for one function costs many times more, and is mostly spent going round loops.
$(BUILD)/lint/%.tidy: %.c $(BUILD)/objects/%.o .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=10000
	@touch $@
