# `make bench` runs everything; `make bench BENCH="churn memory"` only what is named.
BENCH ?=
BENCH_BUILD := $(BUILD)/bench
WORKLOADS := tests/bench/programs

# Each program links to a stock runtime, as a user's would.
BENCH_PROGRAMS := optimized unoptimized large $(if $(LIBDISPATCH_PREFIX),dispatch)
BENCH_SWIFT := $(if $(shell command -v swiftc),swift)
WORKLOAD_FLAGS = -O2
$(BENCH_BUILD)/optimized: $(addprefix $(WORKLOADS)/,captures.c objects.cpp stacks.c threads.c heap.c)
$(BENCH_BUILD)/optimized: WORKLOAD_FLAGS += -lstdc++
$(BENCH_BUILD)/unoptimized: $(addprefix $(WORKLOADS)/,captures.c stacks.c)
$(BENCH_BUILD)/unoptimized: WORKLOAD_FLAGS = -O0
$(BENCH_BUILD)/large: $(WORKLOADS)/large.c
$(BENCH_BUILD)/dispatch: $(addprefix $(WORKLOADS)/,dispatch.c server.c)
$(BENCH_BUILD)/dispatch: WORKLOAD_FLAGS += -I$(LIBDISPATCH_PREFIX)/include \
	-L$(LIBDISPATCH_PREFIX)/lib -Wl,-rpath,$(LIBDISPATCH_PREFIX)/lib -ldispatch

$(addprefix $(BENCH_BUILD)/,$(BENCH_PROGRAMS)): $(WORKLOADS)/main.c $(WORKLOADS)/workload.h
	@mkdir -p $(@D)
	clang -fblocks -pthread -g -Wall -I. $(filter-out %.h,$^) $(WORKLOAD_FLAGS) -lBlocksRuntime -o $@

$(BENCH_BUILD)/swift: $(WORKLOADS)/service.swift
	@mkdir -p $(@D)
	swiftc -O -g $< -o $@

$(BENCH_BUILD)/bench: $(call test_objects,bench)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell pkg-config --libs glib-2.0) -lm -o $@

.PHONY: bench bench-binaries
bench-binaries: $(addprefix $(BENCH_BUILD)/,bench $(BENCH_PROGRAMS) $(BENCH_SWIFT))

bench:
	@$(INSTALL_PACKAGES) build blocks bench
	@$(INSTALL_LIBDISPATCH)
	@$(MAKE) -s $(JOBS) all bench-binaries
	$(BENCH_BUILD)/bench $(BENCH)
