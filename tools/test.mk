# The tests. `make test` runs those that need nothing but this project; docs/building.md has the rest.

UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/objects/%.o) $(WIDE_KERNELS:%.c=$(BUILD)/objects/%.wide.o)
UNIT_SUITES := $(patsubst tests/unit/%_test.c,%,$(filter %_test.c,$(UNIT_SOURCES)))
RUN_TESTS = RUNTIME=$(abspath $(BUILD)/runtime) $(BUILD)/runtime test
SANITIZE_CFLAGS := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# A status of its own keeps a finding from passing for the program's "the bakes differ".
SANITIZER_OPTIONS := ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1

# Other people's models and their reference poses, which are not part of the project.
SHARED ?= ../shared
REFERENCE := $(BUILD)/reference
# Debian has no OpenUSD, so it comes from conda-forge.
OPENUSD ?= $(BUILD)/openusd
OPENUSD_PACKAGES := openusd=25.11 numpy
PYTHON = $(shell for python in python3 /usr/bin/python3; do $$python -c 'import numpy' 2>/dev/null && echo $$python && break; done)

.PHONY: test test-unit test-lua test-cli test-golden test-promises test-sanitize test-gcc11 test-models test-soak test-interop test-slurm shared-files

test:
	@$(SETUP) build test
	@$(MAKE) $(PARALLEL) $(BUILD)/runtime $(BUILD)/unit-tests
	@$(MAKE) $(PARALLEL) -k --output-sync test-cli test-unit test-lua test-golden test-promises
	@echo "All tests passed."

test-sanitize:
	@$(SANITIZER_OPTIONS) $(MAKE) --no-print-directory BUILD=$(BUILD)/sanitize CFLAGS="$(SANITIZE_CFLAGS)" test

# The oldest compiler that the docs allow builds everything. Optimising would only make that slower.
test-gcc11:
	@$(SETUP) build test gcc11
	@$(MAKE) $(PARALLEL) BUILD=$(BUILD)/gcc11 CC=gcc-11 CFLAGS=-O0 $(BUILD)/gcc11/runtime $(BUILD)/gcc11/unit-tests

# CK_RUN_SUITE=NAME runs tests/unit/NAME_test.c alone.
test-unit: $(BUILD)/unit-tests
	$(BUILD)/unit-tests

test-lua: $(BUILD)/runtime
	$(RUN_TESTS) tests/lua

test-cli: $(BUILD)/runtime
	$(RUN_TESTS) tests/cli

test-golden: $(BUILD)/runtime
	$(if $(wildcard tests/golden/*.ini tests/golden/*_test.lua),$(RUN_TESTS) tests/golden)

test-promises: $(BUILD)/runtime
	$(RUN_TESTS) tests/promises

test-soak: $(BUILD)/runtime
	SHARED=$(abspath $(SHARED)) $(RUN_TESTS) tests/soak

test-models: $(BUILD)/runtime shared-files
	SHARED=$(abspath $(SHARED)) $(RUN_TESTS) tests/models

test-interop: $(BUILD)/runtime shared-files
	@$(SETUP) node interop
	@$(MAKE) $(PARALLEL) interop-with-tools

.PHONY: interop-with-tools
interop-with-tools: $(REFERENCE)/installed $(OPENUSD)/bin/usdchecker
	SHARED=$(abspath $(SHARED)) REFERENCE=$(abspath $(REFERENCE)) PYTHON=$(PYTHON) OPENUSD=$(abspath $(OPENUSD)) \
		$(RUN_TESTS) tests/interop

$(OPENUSD)/bin/usdchecker:
	@command -v micromamba >/dev/null || { echo "Put micromamba on the PATH, or set OPENUSD." >&2; exit 1; }
	micromamba create -q -y -p $(abspath $(OPENUSD)) -c conda-forge $(OPENUSD_PACKAGES)

# Node finds packages beside the script that imports them, so the scripts are copied to where those can go.
$(REFERENCE)/installed: $(wildcard $(SHARED)/reference/package.json $(SHARED)/reference/*.mjs) tools/test.mk
	install -D -m 644 -t $(@D) $(filter-out %.mk,$^)
	cd $(@D) && npm install --no-audit --no-fund --no-package-lock --ignore-scripts --loglevel=error fbx2gltf@0.9.7
	chmod +x $(@D)/node_modules/fbx2gltf/bin/Linux/FBX2glTF
	@touch $@

test-slurm: $(BUILD)/runtime
	@$(SETUP) slurm
	tools/with-slurm env $(RUN_TESTS) tests/slurm

shared-files:
	@test -d $(SHARED)/models || { echo "$(SHARED) has no models/; set SHARED to the folder that does." >&2; exit 1; }

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(BUILD)/libruntime.a
	@echo "  LD  $@"
	@$(LINK) -o $@ $(UNIT_OBJECTS) $(call whole,$(BUILD)/libruntime.a) $(LIBRARIES) $(shell $(PKG_CONFIG) --libs check)

$(BUILD)/objects/tests/unit/main.o: $(BUILD)/generated/suites.inc

$(BUILD)/generated/suites.inc: $(BUILD)/generated/file-list
	@printf 'SUITE_ENTRY(%s)\n' $(UNIT_SUITES) >$@

-include $(UNIT_OBJECTS:.o=.d)
