# The analyzer. Tests and fuzzers link ANALYZER_OBJECTS, which is everything but main().
ANALYZER_PACKAGES := glib-2.0 jansson libdw libelf zlib
ANALYZER_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(ANALYZER_PACKAGES)))
ANALYZER_LIBS = $(shell pkg-config --libs $(ANALYZER_PACKAGES)) -liberty -lZydis -lm
ANALYZER_SOURCES := $(wildcard analyzer/*/*.c analyzer/*/*/*.c preload/format/*.c preload/graph/*.c) \
	$(addprefix preload/,arch/machine.c arch/aarch64/flow.c arch/aarch64/instruction.c base/map.c \
	base/memory.c common/module.c host/files.c host/sleep.c) runtime/pool/walk.c
include analyzer/export/build.mk analyzer/html/build.mk
ANALYZER_OBJECTS := $(ANALYZER_SOURCES:%.c=$(BUILD)/obj/blockprof/%.o)

all: $(BUILD)/bin/blockprof

# The scan reads another program's memory as whatever it turns out to be.
$(BUILD)/obj/blockprof/preload/graph/%.o: ANALYZER_CFLAGS += -fno-strict-aliasing

# GLib then warns of what is newer than RHEL 9 has, and not of what it has deprecated since.
OLDEST_GLIB := GLIB_VERSION_2_68
PROJECT_CFLAGS += -DGLIB_VERSION_MIN_REQUIRED=$(OLDEST_GLIB)

$(BUILD)/obj/blockprof/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(ANALYZER_CFLAGS) -DGLIB_VERSION_MAX_ALLOWED=$(OLDEST_GLIB) -c $< -o $@

$(BUILD)/bin/blockprof: $(BUILD)/obj/blockprof/analyzer/main.o $(ANALYZER_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(ANALYZER_LIBS) -o $@
