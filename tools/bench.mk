# `make bench` prints the table of docs/performance.md. ROWS="cloth pose" picks rows, and RUNS is how many tries each
# side gets. JOLT_CLOTH, JOLT_RAGDOLL, OZZ_POSE and RELEASE name the peers' programs, and Blender is taken from the
# PATH. Rows that need the files of SHARED are left out without them.

.PHONY: bench

bench:
	@$(SETUP) build bench
	@$(MAKE) $(PARALLEL) -s all
	@RUNTIME=$(abspath $(BUILD)/runtime) BENCH_FOLDER=$(abspath $(BUILD)/bench) SHARED=$(abspath $(SHARED)) \
		$(BUILD)/runtime -q tests/bench/run.lua
