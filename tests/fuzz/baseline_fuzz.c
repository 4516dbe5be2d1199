/* Parses the input as a baseline. One that is accepted must recognize itself once written again. */
#include "analyzer/analysis/match/match.h"
#include "analyzer/gate/baseline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(const struct bp_trait_list *baseline)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bp_baseline_write(out, baseline);
    fclose(out);
    struct bp_trait_list again = {0};
    bool parsed = bp_baseline_parse(&again, text, &(struct bp_error){0});
    g_assert(parsed && again.count == baseline->count);
    g_auto(bp_partners) partners = bp_match(&again, baseline);
    for (size_t i = 0; i < again.count; i++)
        g_assert(partners.of_old[i] != BP_NONE && partners.of_new[i] != BP_NONE);
    bp_trait_list_clear(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    struct bp_trait_list baseline = {0};
    if (bp_baseline_parse(&baseline, text, &(struct bp_error){0}))
        check_round_trip(&baseline);
    bp_trait_list_clear(&baseline);
    return 0;
}
