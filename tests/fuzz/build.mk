FUZZ_profile_SOURCES := tests/fuzz/exercise.c
FUZZ_state_SOURCES := tests/fuzz/exercise.c

fuzz-profile: $(BUILD)/corpus/profile/version-1.json
$(BUILD)/corpus/profile/version-1.json: tests/analyzer/fixtures/version-1.json
	install -D -m 644 $< $@

# The layout of a state file may change with any release, so its seed is recorded afresh.
fuzz-state: $(BUILD)/corpus/state/tour.state
$(BUILD)/corpus/state/tour.state: tests/analyzer/programs/tour.c preload/format/state_layout.h
	$(MAKE) BUILD=$(BUILD)/plain CFLAGS=-O2 $(BUILD)/plain/lib/libblockprof.so
	clang -fblocks -O2 $< -lBlocksRuntime -o $(BUILD)/plain/tour
	mkdir -p $(@D) && rm -f $@
	LD_PRELOAD=$(BUILD)/plain/lib/libblockprof.so BLOCKPROF_JSON=0 BLOCKPROF_OUTPUT=$(@:.state=) \
		$(BUILD)/plain/tour churn large leak cycle reachable escape late stack-release dangling
FUZZ_settings_SOURCES := preload/host/settings.c preload/host/arguments.c
