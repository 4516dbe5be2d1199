FUZZ_profile_SOURCES := tests/fuzz/exercise.c
FUZZ_state_SOURCES := tests/fuzz/exercise.c

fuzz-profile: $(BUILD)/corpus/profile/version-1.json
fuzz-state: $(BUILD)/corpus/state/version-1.state
$(BUILD)/corpus/profile/% $(BUILD)/corpus/state/%: tests/analyzer/fixtures/%
	install -D -m 644 $< $@

FUZZ_settings_SOURCES := preload/host/settings.c
