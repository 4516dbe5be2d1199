DEMO := $(BUILD)/examples/photo-server

# Built as any user's program is: against the system's runtime, with nothing of ours in it.
$(BUILD)/examples/%: examples/%.c
	@mkdir -p $(@D)
	clang -fblocks -O1 -g -Wall -Wextra $< -lBlocksRuntime -o $@

.PHONY: demo
demo:
	@$(INSTALL_PACKAGES) build blocks
	@echo 'Building...'
	@$(MAKE) -s $(JOBS) all $(DEMO)
	$(BUILD)/bin/blockprof run -o $(DEMO).json -- $(DEMO)
	$(BUILD)/bin/blockprof report $(DEMO).json
