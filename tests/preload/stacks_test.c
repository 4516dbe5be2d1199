#include "tests/preload/recording.h"

/* As the program prints it: innermost first. */
static void append_stack(GString *text, const json_t *profile, json_int_t stack, size_t skipped)
{
    while (stack != BP_NONE) {
        const json_t *entry = json_array_get(json_at(profile, "stacks"), (size_t)stack);
        for (size_t i = json_array_size(entry) - 1; i > 0; i--) {
            size_t index = (size_t)json_integer_value(json_array_get(entry, i));
            const json_t *frame = json_array_get(json_at(profile, "frames"), index);
            if (skipped)
                skipped--;
            else if (json_integer_value(json_array_get(frame, 0)) != BP_NONE)
                g_string_append_printf(text, "%llx ", json_integer_value(json_array_get(frame, 1)));
        }
        stack = json_integer_value(json_array_get(entry, 0));
    }
}

static void add_count(GHashTable *counts, const char *stack, json_int_t count)
{
    gssize sum = (gssize)GPOINTER_TO_SIZE(g_hash_table_lookup(counts, stack)) + count;
    g_hash_table_insert(counts, g_strdup(stack), GSIZE_TO_POINTER(sum));
}

static void expect_same_stacks_as_libunwind(const char *flags)
{
    struct recording run = RECORD(build("stack_shapes", scratch_printf("%s -lunwind", flags)));
    g_autoptr(GHashTable) difference = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit(run.outcome.out, "\n", -1);
    for (char **line = lines; **line; line++)
        add_count(difference, *line, -1);
    cr_assert_gt(g_hash_table_size(difference), 50);

    const json_t *sites = json_at(run.process, "sites");
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *site = json_array_get(sites, i);
        g_autoptr(GString) stack = g_string_new("");
        append_stack(stack, run.profile, column_of(site, BP_COLUMN_STACK), 1);
        if (column_of(site, BP_COLUMN_KIND) == BP_SITE_COPY)
            add_count(difference, stack->str, column_of(site, BP_COLUMN_COUNT));
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, difference);
    for (void *stack, *count; g_hash_table_iter_next(&each, &stack, &count);)
        cr_expect_null(count, "%zd more in the profile: %s", (gssize)count, (char *)stack);
}

Test(stacks, match_libunwind_unoptimised)
{
    expect_same_stacks_as_libunwind("-O0");
}

Test(stacks, match_libunwind_without_frame_pointers)
{
    expect_same_stacks_as_libunwind("-O2 -fomit-frame-pointer");
}

Test(stacks, keep_the_innermost_frames_of_a_very_deep_one)
{
    struct recording run = RECORD(build("events", NULL), "deep", "3000");
    g_autoptr(GString) stack = g_string_new("");
    append_stack(stack, run.profile, integer_at(run.process, "sites.0.1"), 0);
    g_auto(GStrv) frames = g_strsplit(g_strstrip(stack->str), " ", -1);
    cr_expect_eq(g_strv_length(frames), 1024);
    cr_expect_str_eq(frames[1022], frames[1023], "the outermost frames kept are the recursion's");
}

Test(stacks, of_releases_are_whole_at_first_and_then_keep_four_frames)
{
    struct recording run = RECORD(build("events", NULL), "ledger", "100000");
    const json_t *ledger = json_at(run.process, "leaks.0.members.0.ledger");
    cr_expect_eq(integer_at(ledger, "1.1"), 8192);
    cr_expect_eq(integer_at(ledger, "2.1"), 100000 - 8192);
    g_autoptr(GString) early = g_string_new(""), late = g_string_new("");
    const json_t *sites = json_at(run.process, "sites");
    for (size_t line = 1; line <= 2; line++) {
        const json_t *site =
            json_array_get(sites, (size_t)integer_at(json_array_get(ledger, line), "0"));
        append_stack(line == 1 ? early : late, run.profile, column_of(site, BP_COLUMN_STACK), 0);
    }
    cr_expect(early->len > late->len && g_str_has_prefix(early->str, late->str));
    g_auto(GStrv) frames = g_strsplit(g_strstrip(late->str), " ", -1);
    cr_expect_eq(g_strv_length(frames), 4);
}
