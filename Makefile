# Each room lists its own targets in its build.mk. Includes are written from the project's root.
VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
MAKEFLAGS += --no-print-directory

LIBRARIES := libblockprof.so libBlocksRuntime.so.0 libBlocksRuntime.so libBlocksRuntime.a

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
PROJECT_CFLAGS := -std=gnu11 -D_GNU_SOURCE -I. -DBLOCKPROF_VERSION='"$(VERSION)"' $(WARNINGS)
COMPILE = $(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP

.PHONY: all clean
all:

.DELETE_ON_ERROR:

include packaging/dependencies.mk
-include runtime/build.mk preload/build.mk analyzer/build.mk
include examples/build.mk tests/build.mk packaging/install.mk packaging/lint.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' -type f 2>/dev/null)
