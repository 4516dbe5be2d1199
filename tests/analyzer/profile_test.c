/* Reading profiles: as people save them, damaged, oversized, and against the schema. */
#include "tests/analyzer/tour.h"

#include <signal.h>

#define edited(filter) with_jq(filter, TOUR_FIXTURE)

/* Objects may gain members, and rows of numbers may gain columns. */
static bool has_all_of(json_t *new, json_t *old)
{
    bool has_all = json_typeof(new) == json_typeof(old);
    const char *key;
    json_t *value;
    json_object_foreach(old, key, value) has_all =
        has_all && json_object_get(new, key) && has_all_of(json_object_get(new, key), value);
    has_all &= json_is_integer(json_array_get(old, 0))
                   ? json_array_size(new) >= json_array_size(old)
                   : json_array_size(new) == json_array_size(old);
    for (size_t i = 0; i < json_array_size(old); i++)
        has_all = has_all && has_all_of(json_array_get(new, i), json_array_get(old, i));
    return has_all && (json_is_object(old) || json_is_array(old) || json_equal(new, old));
}

Test(profile, the_version_1_fixture_is_read_whole)
{
    json_t *report = REPORT_JSON(TOUR_FIXTURE);
    cr_expect_eq(integer_at(report, "totals.copies"), 112);
    cr_expect_eq(integer_at(report, "totals.cell_moves"), 2);
    cr_expect_eq(json_array_size(json_at(report, "findings")), 7);
    cr_expect_eq(count_findings(report, "leak"), 6);
    cr_expect_eq(count_findings(report, "stack-escape"), 1001);
    json_t *rewritten = parse_json(RUN_OK(PATH_BLOCKPROF, "symbolize", TOUR_FIXTURE).out);
    json_t *original = parse_json(scratch_read(TOUR_FIXTURE));
    for (const char *const *part = LIST("frames", "stacks", "literals", "processes", "symbols");
         *part; part++)
        cr_expect(has_all_of(json_at(rewritten, *part), json_at(original, *part)), "%s changed",
                  *part);
}

Test(profile, the_version_1_state_file_is_read_whole)
{
    json_t *report = REPORT_JSON(STATE_FIXTURE), *expected = REPORT_JSON(TOUR_FIXTURE);
    for (const char *const *total = LIST("copies", "bytes", "releases", "invocations",
                                         "leaked_bytes", "reachable_blocks", "peak_bytes");
         *total; total++)
        cr_expect_eq(integer_at(json_at(report, "totals"), *total),
                     integer_at(json_at(expected, "totals"), *total), "%s", *total);
    for (const char *const *kind = LIST("leak", "retain-cycle", "stack-escape", "over-release",
                                        "use-after-release", "stack-release");
         *kind; kind++)
        cr_expect_eq(count_findings(report, *kind), count_findings(expected, *kind), "%s", *kind);
}

Test(profile, reads_the_same_as_tools_and_editors_save_it)
{
    require_tool("jq");
    const char *expected = REPORT_TEXT("-fjson", TOUR_FIXTURE);
    g_autoptr(GString) text =
        g_string_new(RUN_OK("jq", "--sort-keys", "--tab", ".", TOUR_FIXTURE).out);
    g_string_replace(text, "\n", "\r\n", 0);
    cr_assert(g_string_replace(text, "\"count\": 1000,", "\"count\": 1e3,", 0));
    g_string_prepend(text, "\xef\xbb\xbf");
    cr_expect_str_eq(REPORT_TEXT("-fjson", scratch_write("saved.json", text->str)), expected);
    cr_expect_str_eq(REPORT_TEXT("-fjson", edited(".later = 1 | .frames[0] += [7]")), expected);
    cr_expect_str_eq(RUN_OK("sh", "-c", "cat \"$1\" | \"$0\" report -fjson /dev/stdin",
                            PATH_BLOCKPROF, TOUR_FIXTURE)
                         .out,
                     expected);
}

Test(profile, each_kind_of_damage_is_named)
{
    static const char *const damage[][2] = {
        {".format = \"other\"", "not a blockprof profile"},
        {".version = 2", "upgrade blockprof"},
        {".version = \"1\"", "no valid version"},
        {"del(.processes)", "processes is missing"},
        {".modules = {}", "modules is not a list"},
        {".modules[0].build_id = \"../x\"", "modules[0].build_id is not hexadecimal"},
        {".frames[1] = [0]", "frames[1].address is missing"},
        {".frames[0][0] = 99", "frames[0].module refers to module 99"},
        {".stacks[0][0] = 0", "stacks[0].parent refers to stack 0"},
        {".stacks[1][1] = -1", "stacks[1].frames[0] refers to no frame"},
        {".stacks[0] += [range(3000) | 0]", "limit of 2048 frames"},
        {".stacks[1][1] = 4294967296", "stacks[1].frames[0] is 4294967296"},
        {".frames[0][1] = -1", "frames[0].address is -1"},
        {".frames[2] = 7", "frames[2] is not a list"},
        {".modules = [[1]]", "modules[0] is not an object"},
        {".modules[0].path_hex = \"2f7\"", "path_hex is not hexadecimal"},
        {".processes[0].caveats = [\"odd\"]", "caveats has the unknown word 'odd'"},
        {".processes[0].argv = [[1]]", "argv[0] is a list"},
        {".processes[0].sites[0][8] = 9999", "sites[0].last_release refers to site 9999"},
        {".symbols = []", "symbols is not an object"},
        {".literals[0] = 5", "literals[0] is not an object"},
        {".processes[0].verdict = \"yes\"", "verdict is not true or false"},
        {".processes[0].ending = \"fine\"", "unknown word 'fine'"},
        {"del(.processes[0].leaks)", "processes[0].leaks is missing"},
        {".processes[0].sites[0][0] = 6", "sites[0].kind is 6"},
        {".processes[0].sites[0][3] = 0", "sites[0].parent refers to site 0"},
        {".processes[0].sites[0][4] = -5", "sites[0].count is -5"},
        {".processes[0].sites[0][4] = 1.5", "not a whole number"},
        {".processes[0].sites[0][4] = 1e300", "not a whole number"},
        {".processes[0].sites[0][4] = 1e18", "too large"},
        {".processes[0].sites[0][6] = 1000", "frees more objects than it made"},
        {".processes[0].leaks[0].members = []", "members is empty"},
        {".processes[0].leaks[0].members[0].site = 1", "neither a copy nor a cell move"},
        {".symbols.places[0][2] = 100000", "symbols.places[0].function refers to string 100000"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(damage); i++) {
        struct outcome outcome = RUN(PATH_BLOCKPROF, "report", TOUR_FIXTURE, edited(damage[i][0]));
        expect_refusal(outcome, damage[i][1]);
        expect_contains(outcome.err, "edited.json: ");
    }
}

Test(profile, tables_of_numbers_are_told_from_what_looks_like_them)
{
    const char *expected = REPORT_TEXT("-fjson", TOUR_FIXTURE);
    static const char *const harmless[] = {
        "{before: [[], [[1, 2]], {a: []}, [[[3]], []]]} + .",
        "{before: \"[] [[1]] \\\\\\\" [[2]] \\\\\", \"[]\": []} + .",
        ".frames[0] += [[[7]], \"later\"]",
        ".frames[0] += [7, -8]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        cr_expect_str_eq(REPORT_TEXT("-fjson", edited(harmless[i])), expected, "%s", harmless[i]);
}

static struct outcome report_on(const char *text)
{
    return RUN(PATH_BLOCKPROF, "report", scratch_write("input.json", text));
}

Test(profile, what_is_no_profile_is_named)
{
    g_autofree char *brackets = g_strnfill(100000, '[');
    expect_refusal(report_on(""), "input.json: the file is empty");
    expect_refusal(report_on(scratch_printf("%.1000s", scratch_read(TOUR_FIXTURE))), "truncated");
    expect_refusal(report_on("\177ELF"), "not a blockprof profile");
    expect_refusal(report_on("{\"format\": 1, \"format\": 2}"), "duplicate object key");
    expect_refusal(report_on("{\"a\": [[1,\n2]], \"b\": [[3], [4,]]}"), "line 2, column 20");
    expect_refusal(report_on("{\"a\": [[01]]}"), "invalid JSON");
    expect_refusal(report_on("{\"a\": [[1 2]]}"), "invalid JSON");
    expect_refusal(report_on("{\"version\": 99999999999999999999}"), "too big integer");
    expect_refusal(report_on(scratch_printf("{\"a\":%s", brackets)),
                   "nested deeper than the limit");
    expect_refusal(report_on(REPORT_TEXT("-fjson", TOUR_FIXTURE)), "a report, not a profile");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "absent.json"), "cannot read absent.json");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", scratch_mkdir("empty")), "holds no profiles");
    RUN_OK("sh", "-c", "head -c 30M /dev/zero | tr '\\0' '{' > crowded.json");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "crowded.json"), "too many values");
    RUN_OK("truncate", "-s", "100G", "huge.json");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "huge.json"), "larger than the limit of 512");
}

Test(profile, a_folder_gives_each_of_its_profiles_once)
{
    const char *fixture = scratch_read(TOUR_FIXTURE);
    scratch_write("all/a.json", fixture);
    scratch_write("all/a.json.state", "superseded");
    scratch_write("all/no-extension", fixture);
    scratch_write("all/b.json.partial", scratch_printf("%.100s", fixture));
    scratch_write("all/notes.txt", "unrelated");
    RUN_OK(PATH_BLOCKPROF, "report", "-o", "all/report.json", "all");
    RUN_OK(PATH_BLOCKPROF, "diff", "-o", "all/diff.json", "all", "all");
    RUN_OK(PATH_BLOCKPROF, "check", "--write-baseline", "all/known.json", "all");
    cr_expect_eq(integer_at(REPORT_JSON("all", "all/a.json"), "totals.processes"), 2);
    scratch_write("all/c.json", "");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "all"), "all/c.json: the file is empty");
}

Test(profile, a_state_file_is_read_while_its_process_runs_and_after_it_is_killed)
{
    tour_build(NULL);
    struct running running;
    pid_t pid =
        tour_start_waiting(LIST("./tour", "leak", "wait"),
                           LIST("LD_PRELOAD=" PATH_PRELOAD, "BLOCKPROF_OUTPUT=p.json"), &running);
    cr_expect_str_eq(string_at(REPORT_JSON("p.json"), "processes.0.ending"), "running");
    kill(pid, SIGKILL);
    command_finish(running);
    json_t *report = REPORT_JSON("p.json");
    cr_expect_str_eq(string_at(report, "processes.0.ending"), "unknown");
    cr_expect_eq(integer_at(report, "totals.live_blocks"), 6);
    cr_expect_eq(json_array_size(json_at(report, "findings")), 0);
    cr_expect_str_eq(string_at(report, "notes.0.kind"), "no-verdict");
    RUN_OK("truncate", "-s", "100", "p.json.state");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "p.json.state"), "p.json.state: ");
}

static int validate(const char *profile)
{
    require_tool("jsonschema");
    return RUN("jsonschema", "-i", profile, SOURCE_ROOT "/docs/profile.schema.json").status;
}

Test(profile, real_profiles_fit_the_schema)
{
    tour_build(NULL);
    cr_expect_eq(validate(TOUR_PRELOAD(ALL_STOPS)), 0);
    cr_expect_eq(validate(TOUR_RUN(ALL_STOPS)), 0);
    cr_expect_eq(validate(TOUR_FIXTURE), 0);
    cr_expect_neq(validate(edited(".processes[0].sites[0][4] = -5")), 0);
}
