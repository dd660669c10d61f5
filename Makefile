# `make` builds build/runtime. `make run` and `make test` first install what is missing.

VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

# A target that a person asks for installs its packages, then makes the rest in parallel.
SETUP = CC="$(CC)" CPPFLAGS="$(CPPFLAGS)" PKG_CONFIG="$(PKG_CONFIG)" tools/setup
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

SHARED_PACKAGES := inih sqlite3 libzstd libxxhash jansson sleef libpng zlib stb libedit
STATIC_PACKAGES := lua5.4-filesystem lua5.4
# Not linked, but loaded when a file needs it.
LOADED_PACKAGES := libxml-2.0

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-psabi $(WERROR)
# The same bits on every machine: no fused multiply-add, whatever CFLAGS asks for.
EXACT := -ffp-contract=off -fno-fast-math -fno-math-errno
INCLUDES = $(eval INCLUDES := -Iruntime -I$(BUILD)/generated \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(SHARED_PACKAGES) $(STATIC_PACKAGES) $(LOADED_PACKAGES))))$(INCLUDES)
LANGUAGE = -std=c11 -D_GNU_SOURCE -DRUNTIME_VERSION='"$(VERSION)"' -fopenmp $(INCLUDES)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(EXACT) -ffunction-sections -MMD -MP -c

# Lua is linked statically so that these calls inside it can be replaced; see runtime/script/determinism.c.
WRAPPED := pow luaS_hash lua_resume
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -fopenmp -Wl,--as-needed,--gc-sections,--build-id $(WRAPPED:%=-Wl,--wrap=%)
# So is gcc's OpenMP library, where it can be, for runtime/cli/main.c to set it up before it starts.
STATIC_OPENMP = $(if $(findstring clang,$(shell $(CC) --version)),,$(wildcard $(shell $(CC) -print-file-name=libgomp.a)))
LIBRARIES = $(STATIC_OPENMP) -Wl,-Bstatic $(shell $(PKG_CONFIG) --libs $(STATIC_PACKAGES)) -Wl,-Bdynamic \
	$(shell $(PKG_CONFIG) --libs $(SHARED_PACKAGES)) -lgif -lm -ldl

SOURCES := $(sort $(wildcard runtime/*/*.c runtime/*/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/objects/%.o) $(BUILD)/generated/embedded.o
WIDE_KERNELS := runtime/sim/grid_kernel.c runtime/sim/integrate_kernel.c
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
OBJECTS += $(patsubst %.c,$(BUILD)/objects/%.avx2.o,$(filter %_kernel.c,$(SOURCES)))
OBJECTS += $(WIDE_KERNELS:%.c=$(BUILD)/objects/%.avx512.o)
endif
PROGRAM_OBJECTS := $(filter $(BUILD)/objects/runtime/cli/%,$(OBJECTS))
LIBRARY_OBJECTS := $(filter-out $(PROGRAM_OBJECTS),$(OBJECTS))

# Files built into the program; see runtime/core/embedded.h.
EMBEDDED := $(sort $(shell find lua $(wildcard runtime/*/embed) -type f))

.PHONY: all setup run clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/runtime

setup:
	@$(SETUP) build test

run:
	@$(SETUP) build
	@$(MAKE) $(PARALLEL) all
	$(BUILD)/runtime config/demo.ini
	@echo "The demo is in out/:"; ls -1 out/demo.* | sed 's/^/  /'

$(BUILD)/runtime: $(PROGRAM_OBJECTS) $(BUILD)/libruntime.a
	@echo "  LD  $@"
	@$(LINK) -o $@ $(PROGRAM_OBJECTS) $(call whole,$(BUILD)/libruntime.a) $(LIBRARIES)

whole = -Wl,--whole-archive $(1) -Wl,--no-whole-archive

$(BUILD)/libruntime.a: $(LIBRARY_OBJECTS) $(BUILD)/generated/file-list
	@rm -f $@
	@$(AR) rcsT $@ $(LIBRARY_OBJECTS)

$(BUILD)/objects/%.o: %.c | $(BUILD)/generated/packages-found
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(COMPILE) -o $@ $<

$(BUILD)/objects/%.avx2.o: %.c | $(BUILD)/generated/packages-found
	@mkdir -p $(@D)
	@echo "  CC  $< (AVX2)"
	@$(COMPILE) -mavx2 -DKERNEL_AVX2 -o $@ $<

$(BUILD)/objects/%.avx512.o: %.c | $(BUILD)/generated/packages-found
	@mkdir -p $(@D)
	@echo "  CC  $< (AVX-512)"
	@$(COMPILE) -mavx512f -mavx512dq -mavx512vl -DKERNEL_WIDE -DKERNEL_AVX512 -o $@ $<

$(BUILD)/objects/%.wide.o: %.c | $(BUILD)/generated/packages-found
	@mkdir -p $(@D)
	@echo "  CC  $< (16 lanes)"
	@$(COMPILE) -DKERNEL_WIDE -o $@ $<

# These hold the version.
$(patsubst %.c,$(BUILD)/objects/%.o,$(shell grep -l RUNTIME_VERSION $(SOURCES))): Makefile

$(BUILD)/generated/embedded.o: tools/embed $(EMBEDDED) $(BUILD)/generated/file-list | $(BUILD)/generated/packages-found
	@tools/embed $(EMBEDDED) >$(@:.o=.c)
	@$(COMPILE) -o $@ $(@:.o=.c)

$(BUILD)/generated/packages-found: tools/packages
	@$(SETUP) --check build
	@mkdir -p $(@D)
	@touch $@

# Changes when a file comes or goes, which no date shows.
$(BUILD)/generated/file-list: FORCE
	@mkdir -p $(@D)
	@echo $(SOURCES) $(EMBEDDED) $(UNIT_SOURCES) | cmp -s - $@ || echo $(SOURCES) $(EMBEDDED) $(UNIT_SOURCES) >$@

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard tools/*.mk))
-include $(OBJECTS:.o=.d)
