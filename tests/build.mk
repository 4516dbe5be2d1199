# Every tests/ROOM/*.c is linked, with tests/support/, into one Criterion binary: `make test-ROOM`
# runs it, with TEST_ARGS as its options. A room's own tests/ROOM/build.mk may set:
#   TEST_ROOM_OBJECTS  more objects and archives to link
#   TEST_ROOM_CFLAGS   TEST_ROOM_LIBS
#   TEST_ROOM_NEEDS    what must be built before it runs (default: all)
TEST_ROOMS := $(filter-out support bench fuzz, \
	$(sort $(patsubst tests/%/,%,$(dir $(wildcard tests/*/*.c)))))
TEST_ARGS ?=
TESTED_PROCESSOR ?= $(PRELOAD_ARCH)

TEST_PACKAGES := criterion glib-2.0 jansson
TEST_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(TEST_PACKAGES))) \
	-DSOURCE_ROOT='"$(CURDIR)"' -DBUILD_ROOT='"$(abspath $(BUILD))"' -DTESTED_PROCESSOR='"$(TESTED_PROCESSOR)"'
TEST_LIBS = $(shell pkg-config --libs $(TEST_PACKAGES)) -pthread

test_objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/$(1)/*.c))

-include $(wildcard tests/*/build.mk)
include tests/fuzz/fuzz.mk

$(BUILD)/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_CFLAGS) $(TEST_$(firstword $(subst /, ,$*))_CFLAGS) -c $< -o $@

define TEST_ROOM_RULES
TEST_$(1)_NEEDS ?= all
$(BUILD)/tests/test-$(1): $(call test_objects,$(1)) $(call test_objects,support) \
		$$(TEST_$(1)_OBJECTS)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) $$^ $$(TEST_$(1)_LIBS) $$(TEST_LIBS) -o $$@

.PHONY: test-$(1)
test-$(1): $(BUILD)/tests/test-$(1) $$(TEST_$(1)_NEEDS)
	@echo $$<
	@$$< $$(TEST_FILTER) $$(TEST_ARGS)
endef
$(foreach room,$(TEST_ROOMS),$(eval $(call TEST_ROOM_RULES,$(room))))

.PHONY: test test-heavy test-firefox test-binaries test-sanitized
test-binaries: $(addprefix $(BUILD)/tests/test-,$(TEST_ROOMS))

# `make test-heavy` runs the tests that match one of these SUITE/TEST patterns, and `make test` all
# the others. A test is heavy if it needs one of HEAVY_TOOLS.
HEAVY_TESTS := heavy_*/* html/* manual/* release/* */*ctest* */*pprof* */*valgrind* \
	live/top_takes_keys*
export HEAVY_TOOLS := chromium ctest dpkg-shlibdeps firefox-esr gcore gdb git go man patchelf swift tmux valgrind
HEAVY_PATTERN := ($(subst $() ,|,$(HEAVY_TESTS)))

# $(call run_tests,PACKAGE GROUPS,CRITERION FILTER)
define run_tests
@$(INSTALL_PACKAGES) build blocks $(1)
@$(INSTALL_LIBDISPATCH)
+@$(MAKE) -s $(JOBS) all test-binaries
+@$(MAKE) -k $(addprefix test-,$(TEST_ROOMS)) TEST_FILTER="--filter '$(2)'"
endef

# So that a heavy test which is missing above fails at once, and not only on a new machine.
test: export FORBID_HEAVY_TOOLS := 1
test:
	$(call run_tests,test,!$(HEAVY_PATTERN))

test-heavy:
	@$(INSTALL_OLDEST_GLIBC)
	$(call run_tests,test heavy bundle,@$(HEAVY_PATTERN))

test-firefox: export TEST_BROWSER := firefox
test-firefox:
	$(call run_tests,test firefox,html/*)

# The libraries go into programs that have no sanitizer, so they are built first, without one.
SANITIZED := $(BUILD)/sanitized
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
test-sanitized:
	@$(MAKE) -s $(JOBS) BUILD=$(SANITIZED) $(addprefix $(SANITIZED)/lib/,$(LIBRARIES))
	@$(MAKE) -s $(JOBS) BUILD=$(SANITIZED) CFLAGS='$(SANITIZE)' test-analyzer
