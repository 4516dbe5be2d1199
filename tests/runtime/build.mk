# Suites that build their blocks by hand call the runtime directly.
TEST_runtime_OBJECTS := $(BUILD)/lib/libBlocksRuntime.a
TEST_runtime_CFLAGS := -DRUNTIME_SHARED_SOURCES='"$(abspath $(RUNTIME_SHARED_SOURCES))"'
TEST_runtime_NEEDS := $(RUNTIME_LIBRARIES)
