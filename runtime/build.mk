# libBlocksRuntime. The profiler compiles RUNTIME_SHARED_SOURCES too, with its own memory provider.
RUNTIME_SHARED_SOURCES := $(wildcard runtime/*.c runtime/arch/*.c runtime/core/*.c runtime/pool/*.c)
RUNTIME_SOURCES := $(RUNTIME_SHARED_SOURCES) $(wildcard runtime/plain/*.c)
RUNTIME_HEADERS := runtime/include
RUNTIME_OBJECTS := $(RUNTIME_SOURCES:%.c=$(BUILD)/obj/%.o)
RUNTIME_LIBRARIES := $(addprefix $(BUILD)/lib/libBlocksRuntime,.so.0 .so .a)

# Exceptions pass through these frames, so they need unwind tables whatever CFLAGS says. Link-time
# optimisation would lose the symbols that are defined in assembly. Fields that are stored as one vector
# are slow to read back one at a time.
RUNTIME_CFLAGS := -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -fno-lto -fno-tree-slp-vectorize

# The sanitizers follow frame pointers from malloc to the line that copied a block. Valgrind 3.19
# refuses to run a program that loads a library with clang's DWARF 5.
RUNTIME_CHECKER_CFLAGS := -fno-omit-frame-pointer $(if $(filter -g,$(CFLAGS)),-gdwarf-4)

all: $(RUNTIME_LIBRARIES)

$(RUNTIME_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(RUNTIME_CFLAGS) $(RUNTIME_CHECKER_CFLAGS) -c $< -o $@

# nodelete: heap blocks and thread caches outlive the plugin that happened to load the library.
$(BUILD)/lib/libBlocksRuntime.so.0: $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F) -Wl,-z,nodelete -Wl,-z,now $^ -o $@

$(BUILD)/lib/libBlocksRuntime.so: $(BUILD)/lib/libBlocksRuntime.so.0
	ln -sf $(<F) $@

$(BUILD)/lib/libBlocksRuntime.a: $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^
