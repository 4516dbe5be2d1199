# libblockprof.so: the hooks, around the runtime's own sources compiled with our memory provider.
PRELOAD_ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
PRELOAD_SOURCES := $(wildcard preload/*/*.c preload/arch/$(PRELOAD_ARCH)/*.[cS]) $(RUNTIME_SHARED_SOURCES)
PRELOAD_OBJECTS := $(PRELOAD_SOURCES:%=$(BUILD)/obj/observed/%.o)
PRELOAD_DEFINES := -DBLOCKS_MEMORY_HEADER='"preload/objects/provider.h"' -DBLOCKS_OBSERVED

# Unoptimised hooks would use more stack than arch/*/entries.S allows for.
PRELOAD_CFLAGS := $(RUNTIME_CFLAGS) $(PRELOAD_DEFINES) -O2 -fno-plt -fno-strict-aliasing -U_FORTIFY_SOURCE

# This code runs between a call and the first instruction of a guarded function.
PRELOAD_KEEPS_VECTORS := $(addprefix $(BUILD)/obj/observed/preload/,base/% stacks/% tallies/context.% \
	tallies/events.% host/classes.% host/clock.% escapes/% hooks/invoke.% hooks/return.% times/% \
	arch/return_stub.% tallies/trail.%)
$(filter $(PRELOAD_KEEPS_VECTORS),$(PRELOAD_OBJECTS)): PRELOAD_CFLAGS += -mgeneral-regs-only
$(filter %/operands.c.o,$(PRELOAD_OBJECTS)): PRELOAD_CFLAGS += -O3

# What it opens with dlopen, for `make deb` and `make bundle`.
PRELOAD_OPENS := -lunwind-$(PRELOAD_ARCH) $(if $(filter x86_64,$(PRELOAD_ARCH)),-lZydis)

all: $(BUILD)/lib/libblockprof.so

$(PRELOAD_OBJECTS): $(BUILD)/obj/observed/%.o: %
	@mkdir -p $(@D)
	$(COMPILE) $(PRELOAD_CFLAGS) -c $< -o $@

$(BUILD)/lib/libblockprof.so: $(PRELOAD_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now,-z,nodelete,-z,defs,--gc-sections,--exclude-libs,ALL \
		$^ -o $@
