# protobuf-c turns pprof.proto into the code that packs its messages. From 1.5 on it asks to be
# run through protoc.
PROTOC = $(if $(shell command -v protoc),protoc,protoc-c)
PPROF_CODE := $(BUILD)/generated/pprof.pb-c
ANALYZER_PACKAGES += libprotobuf-c
ANALYZER_SOURCES += $(PPROF_CODE).c
ANALYZER_CFLAGS += -isystem $(BUILD)/generated

$(PPROF_CODE).c: analyzer/export/pprof.proto
	@mkdir -p $(@D)
	$(PROTOC) --proto_path=$(<D) --c_out=$(@D) $<

$(BUILD)/obj/blockprof/analyzer/export/pprof.o: $(PPROF_CODE).c
