# This depends on nothing else, so it is tested directly. The rest is tested in real programs.
TEST_preload_OBJECTS := $(BUILD)/obj/observed/preload/host/settings.c.o
