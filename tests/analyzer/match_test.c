/* Which findings of two builds are the same. `diff` and `check --baseline` must agree. */
#include "analyzer/analysis/match/match.h"
#include "analyzer/base/array.h"
#include "tests/analyzer/check_support.h"
#include "tests/analyzer/views_support.h"

/* Two leaks through one helper, one on its own line, and a block like it that does not leak. */
static const char original[] = "#include <Block.h>\n"
                               "#define FRAME __attribute__((noinline))\n"
                               "typedef void (^task)(void);\n"
                               "task volatile slot;\n"
                               "volatile long sink;\n"
                               "FRAME void keep(task work) {\n"
                               "    slot = Block_copy(work);\n"
                               "    slot = 0;\n"
                               "}\n"
                               "FRAME void first(int i) {\n"
                               "    keep(^{ sink = i; });\n"
                               "}\n"
                               "FRAME void second(long a, long b) {\n"
                               "    keep(^{ sink = a * b; });\n"
                               "}\n"
                               "/* functions */\n"
                               "FRAME void direct(long size) {\n"
                               "    /* before */\n"
                               "    slot = Block_copy(^{ sink += size; });\n"
                               "    slot = 0; /* lost */\n"
                               "}\n"
                               "FRAME void sound(long size) {\n"
                               "    slot = Block_copy(^{ sink += size; });\n"
                               "    Block_release(slot); /* freed */\n"
                               "}\n"
                               "int main(int argc, char **argv) {\n"
                               "    for (int i = 0; i < 5 * argc; i++) first(i);\n"
                               "    second(argc, 2);\n"
                               "    direct(argc);\n"
                               "    sound(argc);\n"
                               "    slot = 0;\n"
                               "}\n";

#define FIX_DIRECT "slot = 0; /* lost */", "Block_release(slot);"
#define MOVE_LINES "typedef", "\n\nlong padding(long x) { return x * x + 7; }\ntypedef"

struct version {
    const char *edits[9]; /* pairs of a part and its replacement */
    const char *flags, *file;
};

static void record(const char *folder, struct version version)
{
    const char *text = original;
    for (const char *const *edit = version.edits; *edit; edit += 2)
        text = with_replaced(text, edit[0], edit[1]);
    const char *source = scratch_printf("%s/%s", folder, version.file ? version.file : "app.c");
    const char *program = program_build((struct program){scratch_write(source, text), version.flags,
                                                         .name = scratch_printf("%s/app", folder)});
    PROFILE_AS(scratch_printf("%s.json", folder), program);
}

/* `expected` lists the changes other than "unchanged". */
static void expect_changes(const char *old, const char *new, const char *expected, int line)
{
    json_t *findings = json_at(parse_json(OUTPUT_OF("diff", "-fjson", old, new)), "findings");
    g_autoptr(GString) changes = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const char *change = string_at(json_array_get(findings, i), "change");
        if (strcmp(change, "unchanged") != 0)
            g_string_append_printf(changes, "%s%s", changes->len ? " " : "", change);
    }
    cr_expect_gt(json_array_size(findings), 0);
    cr_expect_str_eq(changes->str, expected, "line %d: from %s: \"%s\"", line, old, changes->str);
    CHECK(0, "--write-baseline", "known.json", old);
    int status = RUN(PATH_BLOCKPROF, "check", "--baseline", "known.json", new).status;
    cr_expect_eq(status, strstr(expected, "appeared") != NULL,
                 "line %d: the baseline of %s gave %d", line, old, status);
}

#define OLD(...) record("old", (struct version){__VA_ARGS__})
#define CHANGES(expected, ...)                                                                     \
    (record("new", (struct version){__VA_ARGS__}),                                                 \
     expect_changes("old.json", "new.json", expected, __LINE__))
#define SAME(...) (CHANGES("", __VA_ARGS__), expect_changes("new.json", "old.json", "", __LINE__))

Test(match, a_rename_changes_nothing)
{
    OLD(.flags = "-O2 -g");
    SAME(.edits = {"keep", "remember"});
    SAME(.edits = {"first", "start"});
    SAME(.edits = {"direct", "plain", MOVE_LINES});
    SAME(.edits = {"keep", "q_keep", "first", "q_first", "second", "q_second", "direct",
                   "q_direct"});
    SAME(.edits = {"slot", "cell", "sink", "total", "size", "bytes"});
    SAME(.file = "server.c");
}

Test(match, an_edit_or_a_move_changes_nothing)
{
    OLD(.flags = "-O2 -g");
    SAME(.edits = {MOVE_LINES, " = ", "="});
    SAME(.edits = {"sink += size", "sink -= 2 * size", "a * b", "a + b"});
    SAME(.edits = {"keep(^{ sink = i; })", "long j = i * sink; keep(^{ sink = i + j; })"});
    SAME(.edits = {"slot = Block_copy(work);", "task copy = Block_copy(work);\nslot = copy;"});
    SAME(.edits = {
             "FRAME void direct(long size) {",
             "FRAME void inner(long size);\nFRAME void direct(long size) { inner(size); sink++; }\n"
             "FRAME void inner(long size) {"});
}

Test(match, other_flags_change_nothing)
{
    OLD(.flags = "-O2 -g");
    for (const char *const *flags = LIST("-O0 -g", "-O2", "-O0", "-O2 -s", "-O0 -s"); *flags;
         flags++)
        SAME(.edits = {MOVE_LINES}, .flags = *flags);
}

Test(match, a_rename_without_debug_information_changes_nothing)
{
    OLD(.flags = "-O2");
    SAME(.edits = {"keep", "remember"}, .flags = "-O2");
    SAME(.edits = {"direct", "plain", "first", "start", "keep", "remember"}, .flags = "-O2");
}

Test(match, a_line_that_was_inlined_many_times_is_one_finding_even_when_stripped)
{
#define INLINED                                                                                    \
    "FRAME void direct", "static inline __attribute__((always_inline)) void direct",               \
        "    direct(argc);", "direct(argc); direct(sink); direct(argc + 1);"
    OLD(.edits = {INLINED});
    SAME(.edits = {INLINED}, .flags = "-O2 -s");
    SAME(.edits = {INLINED}, .flags = "-O2");
    CHANGES("grew", .edits = {INLINED, "direct(sink);", "direct(sink); direct(sink);"},
            .flags = "-O2 -s");
}

Test(match, a_copy_that_strip_made_is_the_same_under_any_name)
{
    OLD(.flags = "-O2 -g");
    RUN_OK("strip", "-o", "small", "old/app");
    PROFILE_AS("new.json", "./small");
    json_t *diff = parse_json(OUTPUT_OF("diff", "-fjson", "old.json", "new.json"));
    cr_expect_eq(integer_at(diff, "changed_hot_spots"), 0);
    cr_expect_eq(json_array_size(json_at(diff, "findings")), 2);
    expect_text(string_at(diff, "findings.0.change"), "unchanged");
}

Test(match, a_leak_that_is_fixed_is_not_its_look_alike)
{
    for (const char *const *flags = LIST("-O2 -g", "-O2"); *flags; flags++) {
        OLD(.flags = *flags);
        CHANGES("fixed", .edits = {FIX_DIRECT}, .flags = *flags);
        CHANGES("appeared fixed",
                .edits = {FIX_DIRECT, "Block_release(slot); /* freed */", "slot = 0;"},
                .flags = *flags);
    }
    OLD(.flags = "-O2 -g");
    CHANGES("appeared fixed",
            .edits = {FIX_DIRECT, "/* before */", "slot = Block_copy(^{ sink -= size; });"});
    CHANGES("appeared fixed",
            .edits = {
                "    direct(argc);", "other(argc);", "/* functions */",
                "FRAME void other(long n) {\n slot = Block_copy(^{ sink += n; });\n slot = 0;\n}"});
}

Test(match, another_literal_through_a_known_line_is_new)
{
#define THIRD "/* functions */", "FRAME void third(int k) {\n keep(^{ sink ^= k; });\n}"
    OLD(.flags = "-O2 -g");
    CHANGES("appeared", .edits = {THIRD, "sound(argc);", "third(argc);"});
    CHANGES("appeared", .edits = {THIRD, "first(i);", "third(i);"});
    CHANGES("appeared", .edits = {THIRD, "sound(argc);", "third(argc);"}, .flags = "-O2 -s");
    CHANGES("shrank", .edits = {"    second(argc, 2);", ""});
}

Test(match, two_leaks_of_one_stripped_build_are_told_apart_by_address)
{
    OLD(.edits = {"Block_release(slot); /* freed */", "slot = 0;",
                  "    direct(argc);\n    sound(argc);", "(argc > 1 ? sound : direct)(argc);",
                  "5 * argc", "5 * !!argc"},
        .flags = "-O2 -s");
    PROFILE_AS("new.json", "old/app", "other");
    const char *text = OUTPUT_OF("diff", "old.json", "new.json");
    expect_contains(text, "appeared  error[leak]");
    expect_contains(text, "fixed     error[leak]");
}

/* Entries are separated by spaces, and have a letter for each trait, or a dot for an unknown one:
 * the kind, three for the line, four for the literal, then module, shape, offset, build, address,
 * the literal's address, and whether it is in the program. */
static struct bp_trait_list entries_of(const char *text)
{
    struct bp_trait_list list = {0};
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (size_t i = 0; words[i]; i++) {
        struct bp_traits *entry = BP_APPEND(list.entries, list.count);
        entry->item = i;
        for (size_t trait = 0; words[i][trait]; trait++) {
            char letter = words[i][trait];
            if (letter != '.')
                entry->values[trait] = trait ? g_strdup_printf("%d", letter)
                                             : g_strdup(letter == 'L' ? "leak" : "over-release");
        }
    }
    return list;
}

Test(match, each_rule_finds_the_closest_partner_and_no_other)
{
    static const struct {
        const char *what, *old, *new;
        int32_t partner;
    } cases[] = {
        {"one build, one literal, two lines", "L.......ms..1p L.......ms..2p", "Lfgs....ms..2p", 1},
        {"one build, another line", "L.......ms..1p L.......ms..2q", "Lfgs....ms..3q", 1},
        {"equal text, two programs", "Lfgsfot.ms Lfgsfot.ns", "Lfgsfot.ns", 1},
        {"one literal, two lines, a new capture", "Lfhsfot.ms Lfgsfot.ms", "Lfgsfot.mS", 1},
        {"a new line and a new capture", "Lfgsfot.ms", "LfhSfot.mS", 0},
        {"a literal moved to another function", "Lfgsfot.ms", "LfgsFOt.ms", 0},
        {"a wrong release of any literal", "Rfgsfot.ms", "RfgsfOT.mS", 0},
        {"a leak of another literal", "Lfgsfot.ms", "LfgsfOT.mS", BP_NONE},
        {"an unknown literal", "Lfgs....m", "Lfgsfot.ms", 0},
        {"another kind", "Rfgsfot.ms", "Lfgsfot.ms", BP_NONE},
        {"no source text", "Lfg.fo..ms", "Lfgsfot.mS", 0},
        {"no source text, another file", "Lfg.fo..ms", "LFgsFot.ms", BP_NONE},
        {"no debug information", "L.g..o..ms", "Lfgsfot.mS", 0},
        {"a stripped program with a new name", "L.......ms....p", "Lfgsfot.Ms....p", 0},
        {"another stripped library", "L.......ms", "Lfgsfot.Ms", BP_NONE},
        {"a spot that was rewritten", ".fgsfot.ms", ".fgSfoT.mS", 0},
        {"a leak that was rewritten", "Lfgsfot.ms", "LfgSfoT.mS", BP_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(bp_trait_list) old = entries_of(cases[i].old), new = entries_of(cases[i].new);
        g_auto(bp_partners) partners = bp_match(&old, &new);
        cr_expect_eq(partners.of_new[0], cases[i].partner, "%s", cases[i].what);
    }
}
