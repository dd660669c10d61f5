# The tests that need nothing but this project. Each part is a target of its own.

UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/objects/%.o)
UNIT_SUITES := $(patsubst tests/unit/%_test.c,%,$(filter %_test.c,$(UNIT_SOURCES)))
RUN_TESTS = RUNTIME=$(abspath $(BUILD)/runtime) $(BUILD)/runtime test

.PHONY: test test-unit test-lua test-cli

test: test-unit test-lua test-cli

# CK_RUN_SUITE=NAME runs tests/unit/NAME_test.c alone.
test-unit: $(BUILD)/unit-tests
	$(BUILD)/unit-tests

test-lua: $(BUILD)/runtime
	$(RUN_TESTS) tests/lua

test-cli: $(BUILD)/runtime
	$(RUN_TESTS) tests/cli

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(BUILD)/libruntime.a
	@echo "  LD  $@"
	@$(LINK) -o $@ $(UNIT_OBJECTS) $(call whole,$(BUILD)/libruntime.a) $(LIBRARIES) $(shell $(PKG_CONFIG) --libs check)

$(BUILD)/objects/tests/unit/main.o: $(BUILD)/generated/suites.inc

$(BUILD)/generated/suites.inc: $(BUILD)/generated/file-list
	@printf 'SUITE_ENTRY(%s)\n' $(UNIT_SUITES) >$@

-include $(UNIT_OBJECTS:.o=.d)
