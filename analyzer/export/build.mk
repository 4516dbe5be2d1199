# protoc-c turns pprof.proto into the code that packs its messages.
PPROF_CODE := $(BUILD)/generated/pprof.pb-c
ANALYZER_PACKAGES += libprotobuf-c
ANALYZER_SOURCES += $(PPROF_CODE).c
ANALYZER_CFLAGS += -isystem $(BUILD)/generated

$(PPROF_CODE).c: analyzer/export/pprof.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(BUILD)/obj/blockprof/analyzer/export/pprof.o: $(PPROF_CODE).c
