/* analyzer/analysis/counts.h: what a set of sites adds up to. */
#pragma once
#include "analyzer/profile/profile.h"

struct bp_counts {         /* all zero is the sum of no sites */
    int64_t copies;        /* stack to heap, nested ones included */
    int64_t nested_copies; /* those made by another block's copy helper */
    int64_t cell_moves;
    int64_t bytes;      /* of the copies and the cells */
    int64_t cell_bytes; /* the cells' part of that */
    int64_t retains, releases, global_copies;
    int64_t invocations;       /* of the heap copies */
    int64_t stack_invocations; /* of stack and global blocks */
    int64_t guarded_copies;    /* copies whose invocations were counted */
    int64_t freed, freed_at_once, freed_uninvoked, freed_elsewhere; /* blocks */
    int64_t live_blocks, live_cells, live_bytes;                    /* when the profile ends */
    int64_t reachable_blocks, reachable_bytes;
    int64_t leaked_blocks, leaked_cells, leaked_bytes;
    int64_t at_peak_blocks, at_peak_bytes; /* alive when their process reached its peak */
    int64_t wait_us, run_us; /* without nested copies, which wait and run inside the outer block */
    int64_t started;         /* the blocks whose waits those are */
    int64_t wait_samples, run_samples;
};

/* `leaked` is how many of the site's objects were lost: see `leaked_by_site` in the analysis. */
void bp_counts_add_site(struct bp_counts *counts, const struct bp_profile *profile,
                        const struct bp_site *site, int64_t leaked);
