/* Exports, read back by the tools that they are for. */
#include "tests/analyzer/views_support.h"

#include <pprof.pb-c.h>
#include <zlib.h>

/* 600 copies of 40 bytes, 300 of 128, and 100 of 40 that leak. */
static void record_shop(const char *flags)
{
    build_view_program("shop", flags);
    PROFILE_AS("profile.json", "./shop", "600", "300", "100");
}

static void record_hostile_names(void)
{
    build_view_program("hostile_names", NULL);
    PROFILE_AS("profile.json", "./hostile_names");
}

static const char *pprof(const char *view, const char *sample_type)
{
    require_tool("go");
    OUTPUT_OF("export", "--format", "pprof", "-o", "profile.pb.gz", "profile.json");
    const char *home = scratch_folder();
    struct outcome outcome = command_succeed((struct command){
        .argv = LIST("go", "tool", "pprof", view, "-nodefraction=0",
                     strstr(sample_type, "bytes") ? "-unit=B" : "-unit=minimum",
                     scratch_printf("-sample_index=%s", sample_type), "profile.pb.gz"),
        .env = LIST(scratch_printf("HOME=%s", home), scratch_printf("PPROF_TMPDIR=%s", home)),
        .limit_s = 300,
    });
    expect_text(outcome.err, "");
    return outcome.out;
}

Test(export, pprof_totals_equal_ours)
{
    PROFILE_AS("profile.json",
               program_build((struct program){.source = "examples/photo-server.c"}));
    json_t *totals = json_at(report_json(scratch_path("profile.json")), "totals");
    for (const char *const *type =
             LIST("copies", "bytes", "live_blocks", "live_bytes", "leaked_blocks", "leaked_bytes");
         *type; type++)
        expect_contains(pprof("-top", *type),
                        scratch_printf("100%% of %lld%s total", integer_at(totals, *type),
                                       strstr(*type, "bytes") ? "B" : ""));
    const char *raw = pprof("-raw", "copies");
    expect_contains(raw, "wait/microseconds run/microseconds");
    expect_contains(pprof("-top", "run"), "handle_request");
    expect_contains(raw, "photo-server.c:47");
    expect_contains(raw, "in handle_request] program:[photo-server]");
}

Test(export, pprof_of_a_stripped_program_needs_no_binary)
{
    record_shop("-O0 -s");
    RUN_OK("rm", "shop");
    const char *top = pprof("-top", "copies");
    expect_contains(top, "of 1000 total");
    expect_contains(top, "shop+0x");
}

#define expect_ids_in_order(profile, list)                                                         \
    do {                                                                                           \
        cr_expect_gt((profile)->n_##list, 1);                                                      \
        for (size_t i_ = 0; i_ < (profile)->n_##list; i_++)                                        \
            cr_expect_eq((profile)->list[i_]->id, i_ + 1, #list " are out of order");              \
    } while (0)

/* Parca refuses any other order. */
Test(export, ids_in_the_protobuf_run_from_one)
{
    static uint8_t bytes[1 << 20];
    OUTPUT_OF("export", "--format", "pprof", "-o", "profile.pb.gz",
              SOURCE_ROOT "/tests/analyzer/fixtures/0.1.0/suite.json");
    gzFile file = gzopen(scratch_path("profile.pb.gz"), "r");
    Pprof__Profile *profile =
        pprof__profile__unpack(NULL, gzfread(bytes, 1, sizeof bytes, file), bytes);
    gzclose(file);
    cr_assert(profile);
    expect_ids_in_order(profile, mappings);
    expect_ids_in_order(profile, locations);
    expect_ids_in_order(profile, functions);
    pprof__profile__free_unpacked(profile, NULL);
}

Test(export, folded_stacks_are_weighted_by_copies_unless_asked)
{
    record_shop(NULL);
    const char *copies = OUTPUT_OF("export", "--format", "folded", "profile.json");
    expect_contains(copies, ";main;repeat;browse 600\n");
    expect_contains(copies, ";main;repeat;order 300\n");
    expect_contains(OUTPUT_OF("export", "-f", "folded", "--weight", "bytes", "profile.json"),
                    ";order 38400\n");
    const char *leaked = OUTPUT_OF("export", "-f", "folded", "--weight", "leaked", "profile.json");
    expect_contains(leaked, ";refund 4000\n");
    expect_lacks(leaked, "browse");
}

Test(export, folded_stacks_with_the_same_names_are_one_line)
{
    record_shop(NULL);
    build_view_program("shop", "-O0 -g -fcf-protection");
    PROFILE_AS("rebuilt.json", "./shop", "1", "0", "0");
    expect_contains(OUTPUT_OF("export", "-f", "folded", "profile.json", "rebuilt.json"),
                    ";browse 601\n");
}

Test(export, a_semicolon_in_a_name_does_not_split_a_frame)
{
    program_build((struct program){.source = VIEW_PROGRAMS "shop.c", .flags = "-s", .name = "a;b"});
    PROFILE_AS("profile.json", "./a;b", "1", "0", "0");
    const char *folded = OUTPUT_OF("export", "-f", "folded", "profile.json");
    expect_contains(folded, ";a:b+0x");
    expect_lacks(folded, "a;b");
}

static json_t *read_csv(const char *grouping)
{
    require_tool("python3");
    OUTPUT_OF("export", "-f", "csv", "--group", grouping, "-o", "spots.csv", "profile.json");
    return parse_json(RUN_OK("python3", "-c",
                             "import csv, json; print(json.dumps(list(csv.DictReader("
                             "open('spots.csv', newline=''), strict=True))))")
                          .out);
}

Test(export, csv_has_a_row_for_each_hot_spot)
{
    record_shop(NULL);
    json_t *rows = read_csv("stack");
    cr_assert_eq(json_array_size(rows), 3);
    expect_text(string_at(rows, "1.function"), "order");
    expect_text(string_at(rows, "1.bytes"), "38400");
    expect_text(string_at(rows, "1.invocations"), "300");
    expect_text(string_at(rows, "2.leaked_blocks"), "100");
    expect_text(string_at(rows, "2.stack_count"), "1");
    expect_contains(string_at(rows, "0.stack"), "main;repeat;browse");
}

Test(export, csv_leaves_empty_what_was_not_counted)
{
    build_view_program("shop", NULL);
    PROFILE_AS("profile.json", "--no-guards", "./shop", "5", "0", "0");
    expect_text(string_at(read_csv("site"), "0.invocations"), "");
}

Test(export, csv_keeps_quotes_and_commas_in_their_cell)
{
    record_hostile_names();
    json_t *rows = read_csv("site");
    expect_contains(string_at(rows, "0.block"), "=cmd|'a';\"b\" `c`");
    expect_text(string_at(rows, "0.copies"), "10");
}

Test(export, no_csv_cell_starts_a_formula)
{
    for (const char *const *name = LIST("=1+1", "+x", "-x", "@SUM(A1)", " =x"); *name; name++) {
        PROFILE_AS("profile.json",
                   program_build((struct program){
                       .source = VIEW_PROGRAMS "shop.c", .flags = "-s", .name = *name}),
                   "1", "0", "0");
        const char *cell = string_at(read_csv("site"), "0.function");
        cr_expect(g_str_has_prefix(cell, scratch_printf("'%s+0x", *name)), "%s", cell);
    }
}

Test(export, mistakes_are_named_and_the_profile_is_spared)
{
    record_shop(NULL);
    EXPECT_REFUSAL("--format", "export", "profile.json");
    EXPECT_REFUSAL("needs a profile", "export", "-f", "csv");
    EXPECT_REFUSAL("--weight", "export", "-f", "csv", "--weight", "bytes", "profile.json");
    EXPECT_REFUSAL("absent.json", "export", "-f", "csv", "absent.json");
    EXPECT_REFUSAL("No space", "export", "-f", "pprof", "-o", "/dev/full", "profile.json");
    EXPECT_REFUSAL("would replace", "export", "-f", "csv", "-o", "profile.json", "profile.json");
}
