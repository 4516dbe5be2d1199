/* analyzer/gate/request.h: the command line of `check` or `leaks`, and the files that it names.
 * All of it is read and checked first, so that a mistake does not cost a whole run of the suite. */
#pragma once
#include "analyzer/gate/baseline.h"
#include "analyzer/gate/gather.h"
#include "analyzer/gate/suppressions.h"

enum bp_check_output {
    BP_CHECK_PROFILE,
    BP_CHECK_JUNIT,
    BP_CHECK_SARIF,
    BP_CHECK_NEW_BASELINE,
    BP_CHECK_NEW_SUPPRESSIONS,
    BP_CHECK_OUTPUT_COUNT
};

struct bp_check_request {
    struct bp_arguments arguments;
    struct bp_gather_options gather;
    struct bp_policy policy;
    struct bp_words fail_on, suppression_paths;
    struct bp_suppressions suppressions;
    const char *baseline_path; /* may be NULL */
    struct bp_trait_list baseline;
    const char *outputs[BP_CHECK_OUTPUT_COUNT]; /* paths, "-" or NULL */
    bool github;
    char *source_root;
};

/* The request must be cleared even after a failure. */
bool bp_read_check_request(struct bp_check_request *request, bool is_scan, int argc, char **argv,
                           struct bp_error *err);
void bp_check_request_clear(struct bp_check_request *request);

/* How many outputs go to standard output. */
size_t bp_count_piped_outputs(const struct bp_check_request *request);
