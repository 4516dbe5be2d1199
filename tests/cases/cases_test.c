/* Builds each program, runs it under the preload, and judges the report by the program's header. */
#include "tests/cases/case_header.h"
#include "tests/cases/case_list.h"
#include "tests/cases/case_wording.h"
#include "tests/support/support.h"

#define USUAL_SETTINGS "-O0 -g", "-O2 -g"
#define PROTECTED                                                                                  \
    (is_testing("aarch64") ? "-O2 -g -mbranch-protection=standard" : "-O2 -g -fcf-protection")
/* These change the code that the guards decode and patch. */
#define CODE_SETTINGS USUAL_SETTINGS, "-Os -s", "-O2 -g -fno-pie -no-pie", PROTECTED

struct trial {
    const char *label; /* starts every message */
    const char *file_name;
    struct case_header header;
    const char *argv[3];
    struct outcome outcome;
    const json_t *report;
};

static const char *compile(const struct case_build *build, const struct case_header *header,
                           const char *name, const char *flags)
{
    const char *quiet = is_swift_source(build->path) ? "-suppress-warnings" : "-w";
    return program_build((struct program){
        .source = build->path,
        .flags = scratch_printf("%s %s %s %s", quiet, build->flags, header->flags, flags),
        .runtime = header->needs_dispatch ? RUNTIME_SWIFT : RUNTIME_DEBIAN,
        .name = name,
    });
}

static struct trial run_trial(const struct case_build *build)
{
    struct trial trial = {.header = case_header_read(build->path)};
    trial.file_name = strrchr(build->path, '/') + 1;
    trial.label = scratch_printf("%s [%s]", trial.file_name, build->flags);
    cr_assert(*trial.header.expect, "%s: the header has no expect line", trial.label);
    trial.argv[0] = compile(build, &trial.header, NULL, "");
    if (trial.header.has_plugin)
        trial.argv[1] = compile(build, &trial.header, "plugin.so", "-DPLUGIN -shared -fPIC");
    struct profiled profiled = run_preloaded((struct command){.argv = trial.argv});
    cr_assert(*scratch_list(profiled.profiles), "%s: no profile; status %d\n%s", trial.label,
              profiled.outcome.status, profiled.outcome.err);
    trial.outcome = profiled.outcome;
    trial.report = report_json(profiled.profiles);
    if (strstr(build->flags, "-g"))
        expect_case_wording(trial.label, &trial.header, profiled.profiles);
    return trial;
}

static bool is_marked_line(const struct trial *trial, const json_t *location)
{
    const char *file = json_string_value(json_object_get(location, "file"));
    return file && g_str_has_suffix(file, trial->file_name) &&
           case_marks_line(&trial->header, json_integer_value(json_object_get(location, "line")));
}

static void expect_marked_line(const struct trial *trial)
{
    const json_t *findings = json_at(trial->report, "findings");
    bool named = false;
    for (size_t i = 0; i < json_array_size(findings) && !named; i++) {
        const json_t *finding = json_array_get(findings, i);
        named = strstr(trial->header.expect, string_at(finding, "kind")) &&
                is_marked_line(trial, json_at(finding, "location"));
    }
    cr_expect(named, "%s: no finding's location is a line marked `// here`", trial->label);
}

static void expect_finding(const struct trial *trial, const char *kind, const char *count)
{
    const char *found = list_findings(trial->report);
    /* Beside a cycle, `leak` stands for every lost block, in the cycle or beneath it. */
    bool with_cycles = strcmp(kind, "leak") == 0 && strstr(trial->header.expect, "retain-cycle");
    json_int_t sum = count_findings(trial->report, kind) +
                     (with_cycles ? count_findings(trial->report, "retain-cycle") : 0);
    bool matches = count ? sum == g_ascii_strtoll(count, NULL, 10)
                         : strstr(found, scratch_printf(" %s=", kind)) != NULL;
    if (trial->header.needs_types && !strstr(trial->label, "-g"))
        return;
    cr_assert(matches, "%s: expected %s, found%s", trial->label, trial->header.expect, found);
}

static void expect_undisturbed(const struct trial *trial, struct outcome alone)
{
    expect_same_behaviour(trial->label, "under the profiler", alone, trial->outcome);
}

static bool raises_alarm(const struct trial *trial)
{
    const json_t *findings = json_at(trial->report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (!trial->header.allows_warnings ||
            strcmp(string_at(json_array_get(findings, i), "severity"), "error") == 0)
            return true;
    return false;
}

static void expect_undisturbed_and_clean(const struct trial *trial, struct outcome alone)
{
    expect_undisturbed(trial, alone);
    cr_expect(!raises_alarm(trial), "%s: false alarm:%s", trial->label,
              list_findings(trial->report));
    json_int_t copies = integer_at(trial->report, "totals.copies");
    cr_expect(trial->header.copies < 0 || copies == trial->header.copies,
              "%s: %lld copies, not %ld", trial->label, copies, trial->header.copies);
}

static void judge_correct_program(const struct case_build *build)
{
    struct trial trial = run_trial(build);
    struct command program = {.argv = trial.argv};
    struct outcome plain = command_run(program);
    expect_undisturbed_and_clean(&trial, plain);
    if (is_objc_source(build->path)) /* which only its own runtime can run */
        RUN_OK(PATH_BLOCKPROF, "check", "--", trial.argv[0]);
    else if (trial.header.runs_on_our_runtime)
        expect_same_behaviour(trial.label, "on our runtime", plain, run_on_our_runtime(program));
}

ParameterizedTestParameters(bugs, are_found_at_the_marked_line)
{
    return case_list("bugs", LIST(CODE_SETTINGS));
}

ParameterizedTest(struct case_build *build, bugs, are_found_at_the_marked_line)
{
    struct trial trial = run_trial(build);
    g_auto(GStrv) expected = g_strsplit(trial.header.expect, " ", -1);
    for (char **word = expected; *word; word++) {
        g_auto(GStrv) kind_and_count = g_strsplit(*word, "=", 2);
        expect_finding(&trial, kind_and_count[0], kind_and_count[1]);
    }
    if (strstr(build->flags, "-g"))
        expect_marked_line(&trial);
    if (trial.header.is_unharmed || case_only_leaks(&trial.header)) {
        struct outcome plain = command_run((struct command){.argv = trial.argv});
        /* With these settings the bug may be fatal, and then there is no behaviour to keep. */
        if (!plain.signal)
            expect_undisturbed(&trial, plain);
    }
}

ParameterizedTestParameters(correct, programs_raise_no_alarm)
{
    return case_list("correct", LIST(CODE_SETTINGS));
}

ParameterizedTest(struct case_build *build, correct, programs_raise_no_alarm)
{
    judge_correct_program(build);
}

ParameterizedTestParameters(hosts, are_undisturbed_and_counted_exactly)
{
    return case_list("hosts", LIST(USUAL_SETTINGS));
}

ParameterizedTest(struct case_build *build, hosts, are_undisturbed_and_counted_exactly)
{
    judge_correct_program(build);
}

ParameterizedTestParameters(runtime, is_right_alone_and_under_the_profiler)
{
    return case_list("runtime", LIST(USUAL_SETTINGS));
}

ParameterizedTest(struct case_build *build, runtime, is_right_alone_and_under_the_profiler)
{
    struct trial trial = run_trial(build);
    struct outcome alone = run_on_our_runtime((struct command){.argv = trial.argv});
    cr_assert(alone.status == 0, "%s: on our runtime, status %d\n%s", trial.label, alone.status,
              alone.err);
    expect_undisturbed_and_clean(&trial, alone);
}
