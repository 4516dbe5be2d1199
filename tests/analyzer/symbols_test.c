/* Names, lines and captures, and where they are found. */
#include "tests/analyzer/tour.h"

static void expect_lines(const json_t *report)
{
    expect_tour_line(report, "hot_spots.0.wrapper", "copy");
    expect_tour_line(report, "hot_spots.0.literal.location", "churn");
    cr_expect_str_eq(string_at(report, "hot_spots.0.literal.captures.0.name"), "i");
}

static void expect_offsets(const json_t *report, const char *note)
{
    cr_expect_null(json_object_get(json_at(report, "hot_spots.0.location"), "line"));
    expect_contains(string_at(report, "hot_spots.0.literal.name"), "block at tour+0x");
    const json_t *notes = json_at(report, "notes");
    cr_expect_str_eq(string_at(json_array_get(notes, json_array_size(notes) - 1), "kind"), note);
}

static void expect_lines_and_inlined_calls(const json_t *report)
{
    expect_lines(report);
    cr_expect_str_eq(string_at(report, "hot_spots.0.stack.1.function"), "run_inlined");
    cr_expect(json_is_true(json_at(report, "hot_spots.0.stack.1.inlined")));
    expect_tour_line(report, "hot_spots.0.stack.1", "inlined");
    expect_tour_line(report, "hot_spots.0.stack.2", "churn");
    expect_tour_line(report, "hot_spots.0.stack.3", "main");
}

Test(symbols, lines_and_inlined_calls_with_any_kind_of_dwarf)
{
    const char *const *flags =
        LIST("-O2 -gdwarf-5", "-O2 -gdwarf-4", "-O0 -g", "-O2 -g -gz", "-Os -g -fno-pie -no-pie",
             "-O2 -g -ffunction-sections -Wl,--gc-sections", "-O2 -g -Wl,--build-id=none");
    for (; *flags; flags++) {
        tour_build(*flags);
        expect_lines_and_inlined_calls(REPORT_JSON(TOUR_PRELOAD("churn")));
    }
}

/* Another unit comes first, so that the tour's part of each table does not start at 0. */
static void build_split_tour(const char *flag, const char *other_flag)
{
    scratch_write("first.c", "long first(long a) { return 3 * a; }\n");
    RUN_OK("clang", "-fblocks", "-O2", "-g", "-gsplit-dwarf", flag, other_flag, "-c", "first.c",
           source_path(TOUR_SOURCE));
    RUN_OK("clang", flag, "first.o", "tour.o", "-lBlocksRuntime", "-o", "tour");
}

static json_t *report_from_elsewhere(const char *profile)
{
    struct outcome outcome = command_succeed(
        (struct command){.argv = LIST((PATH_BLOCKPROF), "report", "-fjson", profile),
                         .folder = scratch_mkdir("elsewhere")});
    return parse_json(outcome.out);
}

Test(symbols, split_dwarf_with_an_absolute_or_a_relative_folder)
{
    for (const char *const *flag = LIST("-g", "-fdebug-compilation-dir=."); *flag; flag++) {
        build_split_tour("-g", *flag);
        expect_lines_and_inlined_calls(report_from_elsewhere(TOUR_PRELOAD("churn")));
    }
}

static const char *record_packaged_tour(const char *flag, const char *other_flag)
{
    require_tool("llvm-dwp");
    build_split_tour(flag, other_flag);
    RUN_OK("llvm-dwp", "first.dwo", "tour.dwo", "-o", "tour.dwp");
    return TOUR_PRELOAD("churn");
}

Test(symbols, a_package_tells_as_much_as_its_dwo_files)
{
    for (const char *const *flag =
             LIST("-gdwarf-5", "-gdwarf-4", "-Wl,--compress-debug-sections=zlib");
         *flag; flag++) {
        for (const char *const *other = LIST("-g", "-ffunction-sections"); *other; other++) {
            record_packaged_tour(*flag, *other);
            const char *profile = TOUR_PRELOAD(ALL_STOPS);
            json_t *from_dwo_files = report_from_elsewhere(profile);
            RUN_OK("rm", "first.dwo", "tour.dwo");
            cr_expect(json_equal(report_from_elsewhere(profile), from_dwo_files), "%s %s", *flag,
                      *other);
        }
    }
}

Test(symbols, a_damaged_package_leaves_the_lines)
{
    const char *profile = record_packaged_tour("-g", "-g");
    RUN_OK("rm", "tour.dwo");
    expect_lines_and_inlined_calls(report_from_elsewhere(profile));
    scratch_write("index", "a header that promises more than there is");
    RUN_OK("llvm-objcopy", "--remove-section=.debug_cu_index",
           "--add-section=.debug_cu_index=index", "tour.dwp");
    expect_tour_line(report_from_elsewhere(profile), "hot_spots.0.wrapper", "copy");
}

Test(symbols, dwarf_that_dwz_moved_to_a_shared_file)
{
    require_tool("dwz");
    tour_build("-O2 -gdwarf-4");
    RUN_OK("cp", "tour", "sibling");
    RUN_OK("dwz", "-m", "common.debug", "-r", "tour", "sibling");
    expect_lines_and_inlined_calls(report_from_elsewhere(TOUR_PRELOAD("churn")));
}

Test(symbols, captures_have_names_types_and_sizes)
{
    tour_build(NULL);
    const char *text = REPORT_TEXT("--sort", "bytes", "--top", "1", TOUR_RUN("churn", "large"));
    expect_contains(
        text, scratch_printf("block at tour.c:%d, in large", marked_line(TOUR_SOURCE, "large")));
    expect_contains(text, "int (^)(void), 4.0 KiB each");
    expect_contains(
        text, "3.9 KiB  request  struct request  <- 3.9 KiB of it is request.body (char[4000])");
    expect_contains(text, "8 B  total    __block long");
    expect_contains(text, "8 B  label    const char *");
    expect_contains(text, "8 B  inner    task");
}

Test(symbols, cxx_names_are_demangled_with_or_without_dwarf)
{
    for (const char *const *flags = LIST("-O2 -g", "-O2", "-O2 -gline-tables-only"); *flags;
         flags++) {
        program_build((struct program){"tests/analyzer/programs/owner.cpp", .flags = *flags});
        RUN_OK(PATH_BLOCKPROF, "run", "-o", "owner.json", "./owner");
        json_t *spot = json_at(REPORT_JSON("owner.json"), "hot_spots.0");
        cr_expect_str_eq(string_at(spot, "location.function"), "net::Session::start(int)");
        cr_expect_str_eq(string_at(spot, "literal.owner"), "net::Session::start");
        cr_expect_str_eq(string_at(spot, "literal.signature"),
                         "long (^)(const char *, double (*)[3])");
    }
}

Test(symbols, swift_names_go_through_swift_demangle_when_it_is_on_the_path)
{
    program_build((struct program){.source = "tests/analyzer/programs/foreign_names.c"});
    const char *profile = preload_one(LIST("./foreign_names"));
    RUN_OK("chmod", "+x",
           scratch_write(
               "bin/swift-demangle",
               "#!/bin/sh\n"
               "for word; do case $word in --*) ;; *) echo \"demangled $word\" ;; esac; done\n"));
    struct command report = {.argv = LIST(PATH_BLOCKPROF, "report", profile),
                             .env = LIST("PATH=bin")};
    expect_contains(command_succeed(report).out, "in demangled $s4main5greetyyF");
    report.env = LIST("PATH=/nonexistent");
    expect_contains(command_succeed(report).out, "in $s4main5greetyyF");
    expect_contains(command_succeed(report).out, "in hello::work");
}

Test(symbols, a_stripped_binary_gives_offsets_and_the_encoded_signature)
{
    tour_build("-Os -s");
    json_t *report = REPORT_JSON(TOUR_RUN("churn"));
    expect_offsets(report, "no-lines");
    cr_expect_str_eq(string_at(report, "hot_spots.0.literal.signature"), "int (^)(void)");
}

Test(symbols, a_rebuilt_binary_never_gives_lines)
{
    for (const char *const *link = LIST("", "-Wl,--build-id=none"); *link; link++) {
        tour_build(scratch_printf("-O2 -g %s", *link));
        const char *profile = TOUR_PRELOAD("churn");
        RUN_OK("cp", "-p", "tour", scratch_mkdir("original"));
        tour_build(scratch_printf("-O0 -g %s", *link));
        expect_offsets(REPORT_JSON(profile), "rebuilt");
        expect_lines(REPORT_JSON("--debug-dir", "original", profile));
    }
}

Test(symbols, separate_debug_files_are_found_by_link_and_checked)
{
    for (const char *const *link = LIST("", "-Wl,--build-id=none"); *link; link++) {
        tour_build(scratch_printf("-O0 -g %s", *link));
        RUN_OK("objcopy", "--only-keep-debug", "tour", "other.dbg");
        tour_build(scratch_printf("-O2 -g %s", *link));
        RUN_OK("objcopy", "--only-keep-debug", "tour", "split.dbg");
        RUN_OK("objcopy", "--strip-all", "--add-gnu-debuglink=split.dbg", "tour");
        const char *profile = TOUR_PRELOAD("churn");
        expect_lines(REPORT_JSON(profile));
        RUN_OK("mv", "other.dbg", "split.dbg");
        expect_offsets(REPORT_JSON(profile), "no-lines");
    }
}

/* Strips ./tour, and puts its debug file at the path that `pattern` makes of its build ID. */
static void move_debug_file(const char *pattern)
{
    tour_build("-O2 -g -Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567");
    g_autofree char *folder = g_path_get_dirname(pattern);
    scratch_mkdir(folder);
    RUN_OK("objcopy", "--only-keep-debug", "tour", pattern);
    RUN_OK("strip", "tour");
}

Test(symbols, a_debug_dir_improves_a_profile_that_was_saved_without_lines)
{
    move_debug_file("debug/.build-id/01/23456789abcdef0123456789abcdef01234567.debug");
    const char *profile = TOUR_RUN("churn", "dangling");
    RUN_OK("rm", "tour");
    RUN_OK(PATH_BLOCKPROF, "symbolize", "--debug-dir", "debug", "-o", profile, profile);
    expect_lines(REPORT_JSON(profile));
    cr_expect_eq(count_findings(REPORT_JSON(profile), "dangling-capture"), 1);
}

Test(symbols, debuginfod_is_used_only_when_asked_for)
{
    move_debug_file("server/buildid/0123456789abcdef0123456789abcdef01234567/debuginfo");
    const char *profile = TOUR_PRELOAD("churn");
    struct command report = {
        .argv = LIST(PATH_BLOCKPROF, "report", "-fjson", profile),
        .env = LIST(scratch_printf("DEBUGINFOD_URLS=file://%s", scratch_path("server")),
                    scratch_printf("DEBUGINFOD_CACHE_PATH=%s", scratch_path("cache"))),
    };
    expect_offsets(parse_json(command_succeed(report).out), "no-lines");
    report.argv = LIST(PATH_BLOCKPROF, "report", "-fjson", "--debuginfod", profile);
    struct outcome asked = command_run(report);
    if (strstr(asked.err, "cannot load"))
        skip_without("libdebuginfod");
    expect_lines(parse_json(asked.out));
}

Test(symbols, a_sysroot_stands_in_for_the_profiled_machine)
{
    tour_build(NULL);
    const char *profile = TOUR_PRELOAD("churn");
    RUN_OK("mv", "tour", scratch_mkdir(scratch_printf("root%s", scratch_folder())));
    expect_offsets(REPORT_JSON(profile), "missing");
    expect_lines(REPORT_JSON("--sysroot", "root", profile));
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "--sysroot", "nowhere", profile), "not a folder");
}

Test(symbols, a_symbolized_profile_reads_the_same_without_binary_or_source)
{
    program_build((struct program){
        .source = scratch_write("tour.c", scratch_read(source_path(TOUR_SOURCE)))});
    const char *raw = TOUR_PRELOAD(ALL_STOPS);
    const char *json = REPORT_TEXT("-fjson", raw), *text = REPORT_TEXT(raw);
    RUN_OK(PATH_BLOCKPROF, "symbolize", "-o", "whole.json", raw);
    RUN_OK("rm", "tour", "tour.c");
    expect_contains(text, "// @churn");
    cr_expect_str_eq(REPORT_TEXT("whole.json"), text);
    cr_expect_str_eq(REPORT_TEXT("-fjson", "whole.json"), json);
}

Test(symbols, source_lines_are_left_out_on_request_or_when_the_file_was_edited)
{
    program_build((struct program){
        .source = scratch_write("tour.c", scratch_read(source_path(TOUR_SOURCE)))});
    expect_lacks(REPORT_TEXT("--no-source", TOUR_RUN("churn")), "@churn");
    RUN_OK(PATH_BLOCKPROF, "run", "--no-source", "-o", "bare.json", "./tour", "churn");
    expect_lacks(scratch_read("bare.json"), "@churn");
    RUN_OK("touch", "-d", "+1 hour", "tour.c");
    expect_lacks(REPORT_TEXT(TOUR_RUN("churn")), "@churn");
}

Test(symbols, a_hot_spot_names_the_users_call_to_libdispatch_even_if_that_is_a_jump)
{
    static const char source[] = "tests/analyzer/programs/submit.c";
    for (const char *const *flags =
             LIST("-O0 -g", "-O2 -g", "-O2 -g -fno-plt", "-O2 -g -fcf-protection");
         *flags; flags++) {
        program_build((struct program){source, *flags, .runtime = RUNTIME_SWIFT});
        RUN_OK(PATH_BLOCKPROF, "run", "-o", "submit.json", "./submit");
        json_t *spot = json_at(REPORT_JSON("submit.json"), "hot_spots.0");
        cr_expect_eq(integer_at(spot, "wrapper.line"), marked_line(source, "async"), "%s", *flags);
        cr_expect_str_eq(string_at(spot, "through"), "dispatch_async");
        cr_expect_eq(integer_at(spot, "copies"), 1000);
        cr_expect_eq(integer_at(spot, "freed_elsewhere"), 1000);
    }
}

Test(symbols, a_tail_call_is_restored_across_libraries_and_never_guessed)
{
    static const char source[] = "tests/analyzer/programs/jumps.c";
    const char *library = program_build(
        (struct program){source, "-O2 -g -shared -fPIC -DLIBRARY", .name = "libjumps.so"});
    program_build((struct program){source, .flags = scratch_printf("-O2 -g '%s'", library)});
    RUN_OK(PATH_BLOCKPROF, "run", "-o", "jumps.json", "./jumps");
    json_t *report = REPORT_JSON("jumps.json");
    json_t *stack = json_at(only_finding(report, "stack-release"), "traces.0.stack");
    cr_expect_eq(integer_at(stack, "0.line"), marked_line(source, "second-jump"));
    cr_expect_eq(integer_at(stack, "1.line"), marked_line(source, "first-jump"));
    cr_expect_str_eq(string_at(stack, "2.function"), "main");
    cr_expect_eq(integer_at(only_finding(report, "over-release"), "location.line"),
                 marked_line(source, "either"));
}
