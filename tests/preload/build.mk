# These two depend on nothing else, so they are tested directly. The rest is tested in real programs.
TEST_preload_OBJECTS := $(addprefix $(BUILD)/obj/observed/preload/host/,settings.c.o arguments.c.o)
