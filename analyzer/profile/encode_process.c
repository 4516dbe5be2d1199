/* The counterpart of decode_process.c. */
#include "analyzer/profile/encode.h"
#include "analyzer/profile/fields.h"

struct numbering {
    const struct bp_process *process;
    const int32_t *stack_rows;
};

static int site_row(const struct numbering *rows, int32_t site)
{
    return site == BP_NONE ? BP_NONE : site - (int)rows->process->first_site;
}

static int stack_row(const struct numbering *rows, int32_t stack)
{
    return stack == BP_NONE ? BP_NONE : rows->stack_rows[stack];
}

static json_t *encode_site(const struct numbering *rows, const struct bp_site *site)
{
    int64_t columns[BP_SITE_COLUMN_COUNT] = {
        [BP_COLUMN_KIND] = site->kind,
        [BP_COLUMN_STACK] = stack_row(rows, site->stack),
        [BP_COLUMN_LITERAL] = site->literal,
        [BP_COLUMN_PARENT] = site_row(rows, site->parent),
        [BP_COLUMN_LAST_RELEASE] = site_row(rows, site->last_release),
    };
    size_t length = BP_COLUMN_COUNT + 1;
    for (size_t i = 0; i < BP_SITE_COLUMN_COUNT; i++) {
        if (bp_site_number_offsets[i])
            columns[i] = G_STRUCT_MEMBER(int64_t, site, bp_site_number_offsets[i]);
        if (columns[i] != (i == BP_COLUMN_LAST_RELEASE ? BP_NONE : 0))
            length = MAX(length, i + 1);
    }
    json_t *row = json_array();
    for (size_t i = 0; i < length; i++)
        json_array_append_new(row, json_integer(columns[i]));
    return row;
}

static json_t *encode_misuse(const struct numbering *rows, const struct bp_misuse *misuse)
{
    /* clang-format off */
    return json_pack("{ss ss sI si si sb si si si ss sb sI ss* ss*}",
        "kind", bp_misuse_kind_names[misuse->kind],
        "use", bp_use_names[misuse->use],
        "count", BP_INT(misuse->count),
        "stack", stack_row(rows, misuse->stack),
        "literal", misuse->literal,
        "cell", misuse->cell,
        "copy_site", site_row(rows, misuse->copy_site),
        "release_site", site_row(rows, misuse->release_site),
        "ended", misuse->ended,
        "evidence", bp_evidence_names[misuse->evidence],
        "crashed", misuse->crashed,
        "offset", BP_INT(misuse->offset),
        "word", misuse->word == BP_WORD_UNKNOWN ? NULL : bp_word_kind_names[misuse->word],
        "pointer", misuse->pointer);
    /* clang-format on */
}

static json_t *encode_member(const struct numbering *rows, const struct bp_leak_member *member)
{
    json_t *ledger = json_array();
    for (size_t i = 0; i < member->ledger_count; i++)
        json_array_append_new(ledger, json_pack("[iI]", site_row(rows, member->ledger[i].site),
                                                BP_INT(member->ledger[i].count)));
    return json_pack("{si ss sI sI so}", "site", site_row(rows, member->site), "role",
                     bp_role_names[member->role], "count", BP_INT(member->count), "references",
                     BP_INT(member->references), "ledger", ledger);
}

static json_t *encode_leak(const struct numbering *rows, const struct bp_leak *leak)
{
    json_t *members = json_array(), *cycle = json_array();
    for (size_t i = 0; i < leak->member_count; i++)
        json_array_append_new(members, encode_member(rows, &leak->members[i]));
    for (size_t i = 0; i < leak->cycle_length; i++) {
        const struct bp_cycle_link *link = &leak->cycle[i];
        json_array_append_new(cycle,
                              json_pack("{si sI sI}", "site", site_row(rows, link->site), "size",
                                        BP_INT(link->size), "offset", BP_INT(link->offset)));
    }
    return json_pack("{sI sI so so}", "roots", BP_INT(leak->roots), "holder_bytes",
                     BP_INT(leak->holder_bytes), "members", members, "cycle", cycle);
}

json_t *bp_encode_process_facts(const struct bp_process *process)
{
    json_t *argv = json_array(), *caveats = json_array(), *timeline = json_array();
    for (size_t i = 0; i < process->argc; i++)
        json_array_append_new(argv, json_string(process->argv[i]));
    for (enum bp_caveat caveat = 0; caveat < BP_CAVEAT_COUNT; caveat++) {
        if (bp_process_has(process, caveat))
            json_array_append_new(caveats, json_string(bp_caveat_names[caveat]));
    }
    for (size_t i = 0; i < process->sample_count; i++) {
        const struct bp_sample *sample = &process->timeline[i];
        json_array_append_new(timeline, json_pack("[III]", BP_INT(sample->us),
                                                  BP_INT(sample->blocks), BP_INT(sample->bytes)));
    }
    json_t *entry = json_pack("{ss so ss sb so}", "name", process->name, "argv", argv, "ending",
                              bp_ending_names[process->ending], "verdict", process->verdict,
                              "caveats", caveats);
    for (const struct bp_number_field *field = bp_process_numbers; field->name; field++)
        json_object_set_new(entry, field->name,
                            json_integer(G_STRUCT_MEMBER(int64_t, process, field->offset)));
    json_object_set_new(entry, "timeline", timeline);
    return entry;
}

json_t *bp_encode_process(const struct bp_profile *profile, const struct bp_process *process,
                          const int32_t *stack_rows)
{
    struct numbering rows = {process, stack_rows};
    json_t *sites = json_array(), *misuses = json_array(), *leaks = json_array();
    for (size_t i = 0; i < process->site_count; i++)
        json_array_append_new(sites, encode_site(&rows, &profile->sites[process->first_site + i]));
    for (size_t i = 0; i < process->misuse_count; i++)
        json_array_append_new(misuses,
                              encode_misuse(&rows, &profile->misuses[process->first_misuse + i]));
    for (size_t i = 0; i < process->leak_count; i++)
        json_array_append_new(leaks, encode_leak(&rows, &profile->leaks[process->first_leak + i]));
    json_t *entry = bp_encode_process_facts(process);
    json_object_update_new(entry, json_pack("{si so so so}", "executable", process->executable,
                                            "sites", sites, "misuses", misuses, "leaks", leaks));
    return entry;
}
