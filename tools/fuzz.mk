# `make fuzz` runs each tests/fuzz/NAME_fuzz.c under libFuzzer and the sanitizers, starting from tests/fuzz/seeds/NAME/.
# FUZZERS="scene gltf" picks some, and SECONDS is the time for each. The corpus and any finding stay in build/fuzz/.

FUZZERS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
SECONDS := 60
# Instrumented loops cannot be vectorised, which clang would warn of.
FUZZ_CFLAGS := -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -Wno-pass-failed

.PHONY: fuzz fuzz-all

fuzz:
	@$(SETUP) build fuzz
	@$(MAKE) $(PARALLEL) BUILD=$(BUILD)/fuzz CC=clang CFLAGS="$(FUZZ_CFLAGS)" fuzz-all

# With the program too, so that this is also a whole build under clang.
fuzz-all: $(BUILD)/runtime $(FUZZERS:%=fuzz-%)

# Each runs in an empty folder of its own.
fuzz-%: $(BUILD)/%-fuzzer
	@mkdir -p $(BUILD)/corpus/$* $(BUILD)/scratch/$*
	@cd $(BUILD)/scratch/$* && $(SANITIZER_OPTIONS) $(abspath $<) -max_total_time=$(SECONDS) -timeout=30 -rss_limit_mb=4096 \
		-artifact_prefix=$(abspath $(BUILD))/$*- $(abspath $(BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*)) \
		2>../../$*.log || { tail -n 80 ../../$*.log; exit 1; }
	@echo "  FUZZ  $*: $$(grep '^Done' $(BUILD)/$*.log)"

.PRECIOUS: $(BUILD)/%-fuzzer $(BUILD)/objects/%.o
$(BUILD)/%-fuzzer: $(BUILD)/objects/tests/fuzz/%_fuzz.o $(BUILD)/libruntime.a
	@echo "  LD  $@"
	@$(LINK) -fsanitize=fuzzer -o $@ $< $(call whole,$(BUILD)/libruntime.a) $(LIBRARIES)

-include $(wildcard $(BUILD)/objects/tests/fuzz/*.d)
