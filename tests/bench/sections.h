/* tests/bench/sections.h: the parts of the benchmark. Each prints one table. */
#pragma once
#include <stdbool.h>

/* Runs the workloads that `names` (ending in NULL) lists, or all of them if it is NULL. */
void bench_speed(const char *const *names);
bool is_speed_workload(const char *name);

void bench_programs(void);
void bench_startup(void);
void bench_memory(void);
void bench_leak_scan(void);
void bench_running_process(void);
void bench_analyzer(void);
void bench_merge(void);
