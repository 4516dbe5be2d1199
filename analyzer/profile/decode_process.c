/* A process's entry: who it was, its sites, its misuses and its leaks. */
#include "analyzer/base/array.h"
#include "analyzer/profile/decode.h"
#include "analyzer/profile/fields.h"

static struct bp_value column(const struct bp_value *row, enum bp_site_column index)
{
    struct bp_value value = bp_item(row, index);
    value.name = bp_site_column_names[index];
    return value;
}

static void read_site_numbers(struct bp_reader *reader, const struct bp_value *row,
                              struct bp_site *site)
{
    site->size = bp_read_count(reader, column(row, BP_COLUMN_SIZE), 1);
    site->peak_us = bp_read_number(reader, column(row, BP_COLUMN_PEAK_US));
    site->invocations = bp_read_count(reader, column(row, BP_COLUMN_INVOCATIONS), 1);
    for (size_t i = 0; i < MIN(json_array_size(row->json), BP_SITE_COLUMN_COUNT); i++) {
        size_t offset = bp_site_number_offsets[i];
        if (offset && i != BP_COLUMN_SIZE && i != BP_COLUMN_PEAK_US && i != BP_COLUMN_INVOCATIONS)
            G_STRUCT_MEMBER(int64_t, site, offset) =
                bp_read_count(reader, column(row, i), site->size);
    }
    if (site->freed > site->count)
        bp_reject(reader, *row, "frees more objects than it made");
}

static void read_site(struct bp_reader *reader, const struct bp_value *row, void *owner)
{
    struct bp_profile *profile = reader->profile;
    const struct bp_process *process = owner;
    int32_t index = (int32_t)profile->site_count;
    struct bp_site site = {.process = (int32_t)(process - profile->processes)};
    site.kind = bp_read_integer(reader, column(row, BP_COLUMN_KIND), 0, BP_SITE_KIND_COUNT - 1);
    site.stack = bp_read_reference(reader, column(row, BP_COLUMN_STACK), &reader->stacks);
    site.literal = bp_read_reference(reader, column(row, BP_COLUMN_LITERAL), &reader->literals);
    struct bp_table earlier_sites = {"site", reader->sites.indexes, row->index};
    site.parent = bp_read_reference(reader, column(row, BP_COLUMN_PARENT), &earlier_sites);
    site.root = site.parent == BP_NONE ? index : profile->sites[site.parent].root;
    site.last_release =
        bp_read_reference(reader, column(row, BP_COLUMN_LAST_RELEASE), &reader->sites);
    read_site_numbers(reader, row, &site);
    *BP_APPEND(profile->sites, profile->site_count) = site;
}

static void read_sites(struct bp_reader *reader, struct bp_value rows, struct bp_process *process)
{
    process->first_site = reader->profile->site_count;
    process->site_count = reader->sites.count = bp_read_length(reader, rows);
    reader->sites.indexes = g_renew(int32_t, reader->sites.indexes, process->site_count);
    for (size_t i = 0; i < process->site_count; i++)
        reader->sites.indexes[i] = (int32_t)(process->first_site + i);
    bp_read_each(reader, rows, BP_COLUMN_COUNT + 1, read_site, process);
}

static void read_misuse(struct bp_reader *reader, const struct bp_value *entry, void *owner)
{
    struct bp_profile *profile = reader->profile;
    struct bp_process *process = owner;
    struct bp_misuse *misuse = BP_APPEND(profile->misuses, profile->misuse_count);
    process->misuse_count++;
    misuse->process = (int32_t)(process - profile->processes);
    misuse->kind =
        bp_read_word(reader, bp_required(reader, bp_member(entry, "kind")), bp_misuse_kind_names);
    misuse->use = bp_read_word(reader, bp_required(reader, bp_member(entry, "use")), bp_use_names);
    misuse->count = bp_read_count(reader, bp_required(reader, bp_member(entry, "count")), 1);
    misuse->stack = bp_read_reference(reader, bp_member(entry, "stack"), &reader->stacks);
    misuse->literal = bp_read_reference(reader, bp_member(entry, "literal"), &reader->literals);
    misuse->cell = bp_read_flag(reader, bp_member(entry, "cell"));
    misuse->copy_site = bp_read_reference(reader, bp_member(entry, "copy_site"), &reader->sites);
    misuse->release_site =
        bp_read_reference(reader, bp_member(entry, "release_site"), &reader->sites);
    misuse->ended = bp_read_reference(reader, bp_member(entry, "ended"), &reader->frames);
    misuse->evidence = bp_read_word(reader, bp_member(entry, "evidence"), bp_evidence_names);
    misuse->crashed = bp_read_flag(reader, bp_member(entry, "crashed"));
    misuse->offset = bp_read_number(reader, bp_member(entry, "offset"));
    misuse->word = bp_read_word(reader, bp_member(entry, "word"), bp_word_kind_names);
    misuse->pointer = bp_read_text(reader, bp_member(entry, "pointer"));
}

static void read_ledger_entry(struct bp_reader *reader, const struct bp_value *row, void *owner)
{
    struct bp_leak_member *member = owner;
    struct bp_ledger_entry *entry = BP_APPEND(member->ledger, member->ledger_count);
    entry->site = bp_read_reference(reader, bp_item(row, 0), &reader->sites);
    entry->count = bp_read_count(reader, bp_item(row, 1), 1);
}

static void read_leak_member(struct bp_reader *reader, const struct bp_value *entry, void *owner)
{
    struct bp_leak *leak = owner;
    struct bp_leak_member *member = BP_APPEND(leak->members, leak->member_count);
    member->site = bp_read_index(reader, bp_member(entry, "site"), &reader->sites);
    if (reader->failed)
        return;
    const struct bp_site *site = &reader->profile->sites[member->site];
    if (!bp_site_allocates(site))
        bp_reject(reader, bp_member(entry, "site"), "is neither a copy nor a cell move");
    member->role =
        bp_read_word(reader, bp_required(reader, bp_member(entry, "role")), bp_role_names);
    member->count =
        bp_read_count(reader, bp_required(reader, bp_member(entry, "count")), site->size);
    member->references = bp_read_count(reader, bp_member(entry, "references"), 1);
    if (bp_member(entry, "ledger").json)
        bp_read_each(reader, bp_member(entry, "ledger"), 2, read_ledger_entry, member);
}

static void read_cycle_link(struct bp_reader *reader, const struct bp_value *entry, void *owner)
{
    struct bp_leak *leak = owner;
    struct bp_cycle_link *link = BP_APPEND(leak->cycle, leak->cycle_length);
    link->site = bp_read_reference(reader, bp_member(entry, "site"), &reader->sites);
    link->size = bp_read_number(reader, bp_member(entry, "size"));
    link->offset = bp_read_number(reader, bp_member(entry, "offset"));
}

static void read_leak(struct bp_reader *reader, const struct bp_value *entry, void *owner)
{
    struct bp_profile *profile = reader->profile;
    struct bp_process *process = owner;
    struct bp_leak *leak = BP_APPEND(profile->leaks, profile->leak_count);
    process->leak_count++;
    leak->process = (int32_t)(process - profile->processes);
    leak->roots = bp_read_count(reader, bp_member(entry, "roots"), 1);
    leak->holder_bytes = bp_read_number(reader, bp_member(entry, "holder_bytes"));
    bp_read_each(reader, bp_member(entry, "members"), BP_OBJECTS, read_leak_member, leak);
    if (!leak->member_count)
        bp_reject(reader, bp_member(entry, "members"), "is empty");
    if (bp_member(entry, "cycle").json)
        bp_read_each(reader, bp_member(entry, "cycle"), BP_OBJECTS, read_cycle_link, leak);
}

static void read_sample(struct bp_reader *reader, const struct bp_value *row, void *owner)
{
    struct bp_process *process = owner;
    struct bp_sample *sample = BP_APPEND(process->timeline, process->sample_count);
    sample->us = bp_read_number(reader, bp_item(row, 0));
    sample->blocks = bp_read_count(reader, bp_item(row, 1), 1);
    sample->bytes = bp_read_count(reader, bp_item(row, 2), 1);
}

static void read_identity(struct bp_reader *reader, const struct bp_value *entry,
                          struct bp_process *process)
{
    process->origin = reader->origin;
    process->symbolized = reader->has_symbols;
    process->name = bp_read_text(reader, bp_required(reader, bp_member(entry, "name")));
    process->executable =
        bp_read_reference(reader, bp_member(entry, "executable"), &reader->modules);
    struct bp_value argv = bp_member(entry, "argv");
    for (size_t i = 0, count = argv.json ? bp_read_length(reader, argv) : 0; i < count; i++)
        *BP_APPEND(process->argv, process->argc) =
            bp_read_text(reader, bp_required(reader, bp_item(&argv, i)));
    for (const struct bp_number_field *field = bp_process_numbers; field->name; field++) {
        struct bp_value value = bp_member(entry, field->name);
        G_STRUCT_MEMBER(int64_t, process, field->offset) =
            field->adds_up ? bp_read_count(reader, value, 1) : bp_read_number(reader, value);
    }
}

static void read_outcome(struct bp_reader *reader, const struct bp_value *entry,
                         struct bp_process *process)
{
    process->ending =
        bp_read_word(reader, bp_required(reader, bp_member(entry, "ending")), bp_ending_names);
    process->verdict = bp_read_flag(reader, bp_required(reader, bp_member(entry, "verdict")));
    struct bp_value caveats = bp_member(entry, "caveats");
    for (size_t i = 0, count = bp_read_length(reader, caveats); i < count; i++)
        process->caveats |=
            1U << bp_read_word(reader, bp_required(reader, bp_item(&caveats, i)), bp_caveat_names);
    bp_required(reader, bp_member(entry, "dropped"));
}

void bp_decode_process(struct bp_reader *reader, const struct bp_value *entry,
                       G_GNUC_UNUSED void *context)
{
    struct bp_profile *profile = reader->profile;
    struct bp_process *process = BP_APPEND(profile->processes, profile->process_count);
    read_identity(reader, entry, process);
    read_outcome(reader, entry, process);
    if (bp_member(entry, "timeline").json)
        bp_read_each(reader, bp_member(entry, "timeline"), 3, read_sample, process);
    read_sites(reader, bp_member(entry, "sites"), process);
    process->first_misuse = profile->misuse_count;
    bp_read_each(reader, bp_member(entry, "misuses"), BP_OBJECTS, read_misuse, process);
    process->first_leak = profile->leak_count;
    bp_read_each(reader, bp_member(entry, "leaks"), BP_OBJECTS, read_leak, process);
}
