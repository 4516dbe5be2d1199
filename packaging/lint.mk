# `make lint`: layout, static analysis, and a build without warnings by both compilers.
# The programs that tests compile are left out: they hold deliberate bugs, on lines that matter.
OWN_CODE = $(shell find runtime preload analyzer tests examples \
	\( -path 'tests/cases/*/*' -o -name programs \) -prune -o -name '*.[ch]' -print | sort)
TIDY_SOURCES = $(filter-out examples/%,$(filter %.c,$(OWN_CODE)))
TIDY_PROCESSOR = $(word 3,$(subst /, ,$(filter preload/arch/aarch64/% preload/arch/x86_64/%,$<)))
TIDY_CFLAGS = $(PROJECT_CFLAGS) $(TIDY_PROCESSOR:%=--target=%-linux-gnu) $(if $(filter preload/%,$<),$(PRELOAD_DEFINES)) $(ANALYZER_CFLAGS) $(TEST_CFLAGS) \
	$(foreach room,$(TEST_ROOMS),$(TEST_$(room)_CFLAGS))
SHELL_SCRIPTS = $(shell grep -rlE '^.!/(usr/)?bin/(env )?(ba)?sh' .ci packaging tests) packaging/completion.bash

.PHONY: lint lint-format lint-structure lint-shell lint-tidy
lint:
	@$(INSTALL_PACKAGES) build blocks lint
	@$(MAKE) $(JOBS) -k lint-format lint-structure lint-shell lint-page lint-tidy \
		lint-warnings-gcc lint-warnings-clang

lint-format:
	@clang-format --dry-run --Werror $(OWN_CODE)

lint-structure:
	@packaging/check-structure

lint-shell:
	@shellcheck $(SHELL_SCRIPTS)

lint-tidy: $(TIDY_SOURCES:%=$(BUILD)/tidy/%.passed)

# `make tidy/FILE` checks one file.
tidy/%: $(BUILD)/tidy/%.passed ;

# This is most of the lint's time, so a file that passed is left until it or a header changes.
$(BUILD)/tidy/%.passed: % .clang-tidy tests/.clang-tidy packaging/lint.mk | all
	@mkdir -p $(@D)
	@clang $(TIDY_CFLAGS) -MM -MP -MT $@ -MF $(@:.passed=.d) $<
	@findings=$$(clang-tidy --quiet $< -- $(TIDY_CFLAGS) 2>&1) || { printf '%s\n' "$$findings"; false; }
	@touch $@

lint-warnings-%:
	@$(MAKE) -s BUILD=$(BUILD)/$* CC=$* CFLAGS='$(CFLAGS) -Werror' all test-binaries
