TEST_analyzer_OBJECTS = $(ANALYZER_OBJECTS) $(BUILD)/tests/fuzz/exercise.o
TEST_analyzer_CFLAGS = $(ANALYZER_CFLAGS)
TEST_analyzer_LIBS = $(ANALYZER_LIBS)

$(BUILD)/tests/analyzer/export_test.o: $(PPROF_CODE).c
