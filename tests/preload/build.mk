# These depend on nothing else, so they are tested directly. The rest is tested in real programs.
TEST_preload_OBJECTS := $(patsubst %,$(BUILD)/obj/observed/preload/host/%.c.o,placement settings symbols)
