#include "analyzer/profile/fields.h"

#define PROCESS_FIELD(member) #member, offsetof(struct bp_process, member)

const struct bp_number_field bp_process_numbers[] = {
    {PROCESS_FIELD(pid), false},        {PROCESS_FIELD(ppid), false},
    {PROCESS_FIELD(started_us), false}, {PROCESS_FIELD(duration_us), false},
    {PROCESS_FIELD(status), false},     {PROCESS_FIELD(dropped), true},
    {PROCESS_FIELD(guarded), true},     {PROCESS_FIELD(unguarded), true},
    {PROCESS_FIELD(peak_blocks), true}, {PROCESS_FIELD(peak_bytes), true},
    {PROCESS_FIELD(peak_us), false},    {0},
};

const size_t bp_site_number_offsets[BP_SITE_COLUMN_COUNT] = {
    [BP_COLUMN_COUNT] = offsetof(struct bp_site, count),
    [BP_COLUMN_SIZE] = offsetof(struct bp_site, size),
    [BP_COLUMN_FREED] = offsetof(struct bp_site, freed),
    [BP_COLUMN_PEAK] = offsetof(struct bp_site, peak),
    [BP_COLUMN_INVOCATIONS] = offsetof(struct bp_site, invocations),
    [BP_COLUMN_FREED_AT_ONCE] = offsetof(struct bp_site, freed_at_once),
    [BP_COLUMN_AT_PEAK] = offsetof(struct bp_site, at_peak),
    [BP_COLUMN_FREED_UNINVOKED] = offsetof(struct bp_site, freed_uninvoked),
    [BP_COLUMN_FREED_ELSEWHERE] = offsetof(struct bp_site, freed_elsewhere),
    [BP_COLUMN_REACHABLE] = offsetof(struct bp_site, reachable),
    [BP_COLUMN_RISES] = offsetof(struct bp_site, rises),
    [BP_COLUMN_PEAK_US] = offsetof(struct bp_site, peak_us),
};
