FUZZ_profile_SOURCES := tests/fuzz/exercise.c
FUZZ_state_SOURCES := tests/fuzz/exercise.c

fuzz-profile: $(BUILD)/corpus/profile/version-1.json
fuzz-state: $(BUILD)/corpus/state/version-1.state
$(BUILD)/corpus/profile/% $(BUILD)/corpus/state/%: tests/analyzer/fixtures/%
	install -D -m 644 $< $@

FUZZ_settings_SOURCES := preload/host/settings.c

FUZZ_core_SOURCES := tests/fuzz/exercise.c

# A core file is of no use without its binaries, so the seed is made here.
fuzz-core: $(BUILD)/corpus/core/seed
$(BUILD)/corpus/core/seed: tests/cases/bugs/connection-and-reader-own-each-other.c
	mkdir -p $(@D)
	clang -w -g -fblocks $< -lBlocksRuntime -o $(BUILD)/core-subject
	gdb -q -batch -ex 'break main' -ex run -ex 'break exit' -ex continue -ex 'gcore $@' \
		$(BUILD)/core-subject >/dev/null
