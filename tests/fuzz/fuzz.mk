# `make fuzz` runs libFuzzer on each tests/fuzz/NAME_fuzz.c, and `make fuzz FUZZ=NAME` on one.
# A target is linked with the analyzer and with any FUZZ_NAME_SOURCES, and starts from
# tests/fuzz/seeds/NAME/. What it learns, and any input that fails, stay in $(BUILD)/fuzz/.
FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 60

# Clang 14 takes the end of an empty array, a null pointer plus zero, for an overflow.
.PHONY: fuzz
fuzz:
	@$(INSTALL_PACKAGES) build blocks fuzz
	@$(MAKE) -s $(JOBS) BUILD=$(BUILD)/fuzz CC=clang \
		CFLAGS='$(SANITIZE) -fno-sanitize=pointer-overflow -fsanitize=fuzzer-no-link' $(addprefix fuzz-,$(FUZZ))

define FUZZ_RULES
$(BUILD)/$(1)_fuzz: tests/fuzz/$(1)_fuzz.c $(FUZZ_$(1)_SOURCES) $(ANALYZER_OBJECTS)
	$$(COMPILE) $$(ANALYZER_CFLAGS) $$(LDFLAGS) -fsanitize=fuzzer \
		$$(filter %.c %.o,$$^) $$(ANALYZER_LIBS) -o $$@

.PHONY: fuzz-$(1)
fuzz-$(1): $(BUILD)/$(1)_fuzz
	mkdir -p $(BUILD)/corpus/$(1)
	$$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -artifact_prefix=$(BUILD)/$(1)- \
		$(BUILD)/corpus/$(1) $(wildcard tests/fuzz/seeds/$(1)) >$(BUILD)/$(1).log 2>&1 || \
		{ tail -n 60 $(BUILD)/$(1).log; false; }
	echo "$(1): $$$$(tail -n 1 $(BUILD)/$(1).log)"
endef
$(foreach name,$(FUZZ_TARGETS),$(eval $(call FUZZ_RULES,$(name))))
