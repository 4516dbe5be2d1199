# `make test-aarch64` cross-builds everything, and runs three suites under qemu-user.
# The runtime's and the preload's are aarch64 programs throughout, with the aarch64 analyzer. The cases
# are judged by this machine's analyzer, which is faster, and so has to read the other's binaries.
AARCH64 := $(BUILD)/aarch64
AARCH64_ROOT := $(CACHE)/arm64
EMULATE := tests/aarch64/emulate $(AARCH64_ROOT)
AARCH64_MAKE := env -u LIBDISPATCH_PREFIX PKG_CONFIG_LIBDIR=/usr/lib/aarch64-linux-gnu/pkgconfig:/usr/share/pkgconfig \
	$(MAKE) -s BUILD=$(AARCH64) CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
	CFLAGS='$(CFLAGS) -Werror -mbranch-protection=standard'

NOT_EMULATED := $(shell grep -v '^\#' tests/aarch64/not-emulated.txt)
TESTS_NOT_EMULATED := $(strip $(foreach name,$(NOT_EMULATED),$(if $(findstring /,$(name)),$(name))))

# Signing is emulated with a quick algorithm. The architecture's own is ten times slower.
AARCH64_RUN := EMULATED='dash cat env ls sleep true false' $(EMULATE) env -u LIBDISPATCH_PREFIX \
	CCC_OVERRIDE_OPTIONS='\#x-march=native' QEMU_CPU=max,pauth-impdef=on BLOCKS_CC=$(abspath $(AARCH64))/aarch64-linux-gnu-clang \
	CASES_LEFT_OUT='$(filter-out $(TESTS_NOT_EMULATED),$(NOT_EMULATED)) dispatch .swift .m'
AARCH64_FILTER := --filter '!($(subst $() ,|,$(TESTS_NOT_EMULATED)))'

.PHONY: test-aarch64 aarch64-binaries test-aarch64-runtime test-aarch64-preload test-aarch64-cases
test-aarch64:
	@$(INSTALL_PACKAGES) build blocks test cross
	@tests/aarch64/install-root $(AARCH64_ROOT)
	@$(MAKE) -s $(JOBS) aarch64-binaries
	@$(MAKE) -k test-aarch64-runtime test-aarch64-preload test-aarch64-cases

aarch64-binaries: $(BUILD)/bin/blockprof
	+@$(EMULATE) $(AARCH64_MAKE) all $(AARCH64)/tests/test-runtime $(AARCH64)/tests/test-preload
	@mkdir -p $(AARCH64)/mixed
	@ln -sfn $(abspath $(BUILD))/bin $(abspath $(AARCH64))/lib $(AARCH64)/mixed
	@ln -sf "$$(command -v $(or $(BLOCKS_CC),clang))" $(AARCH64)/aarch64-linux-gnu-clang
	@$(MAKE) -s BUILD=$(AARCH64)/mixed TESTED_PROCESSOR=aarch64 $(AARCH64)/mixed/tests/test-cases

test-aarch64-runtime test-aarch64-preload: test-aarch64-%:
	@$(AARCH64_RUN) $(AARCH64)/tests/test-$* $(AARCH64_FILTER) $(TEST_ARGS)

test-aarch64-cases:
	@$(AARCH64_RUN) $(AARCH64)/mixed/tests/test-cases $(AARCH64_FILTER) $(TEST_ARGS)
