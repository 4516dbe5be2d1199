#include "tests/preload/recording.h"
#include <signal.h>

#define OWN_HEADERS " -I" SOURCE_ROOT "/runtime/include"

Test(guards, change_no_register_and_no_byte_of_the_stack)
{
    struct recording run = RECORD(build("transparency", "-O2 -w" OWN_HEADERS));
    cr_expect_str_eq(run.outcome.out, "1000 calls, 0 changes\n");
    cr_expect_eq(column_sum(run.process, BP_SITE_INVOKE, BP_COLUMN_COUNT), 400);
    cr_expect_eq(column_sum(run.process, BP_SITE_COPY, BP_COLUMN_INVOCATIONS), 400);
    cr_expect_str_eq(string_at(run.process, "misuses.0.kind"), "use-after-release");
    cr_expect_gt(json_array_size(json_at(run.process, "times")), 0);
}

Test(guards, fit_any_function_and_a_block_without_one_is_named)
{
    const char *program = build("function_shapes", "-O2 -g -w -rdynamic" OWN_HEADERS);
    struct profiled run = run_preloaded((struct command){.argv = LIST(program)});
    cr_expect_str_eq(run.outcome.out, RUN_OK(program).out);
    const char *text = RUN_OK(PATH_BLOCKPROF, "report", run.profiles).out;
    expect_contains(text, "20 of stack and global blocks");
    expect_contains(text, "has unguarded blocks");
    expect_contains(text, "function_shapes.c:1");
}

static struct recording run_odd_runtime(const char *prologue)
{
    const char *program =
        program_build((struct program){.source = "tests/preload/programs/odd_runtime.c",
                                       .flags = scratch_printf("-O2 '-DPROLOGUE=\"%s\"'", prologue),
                                       .runtime = RUNTIME_NONE});
    struct recording run =
        record((struct command){.argv = LIST(program), .env = LIST("BLOCKPROF_RUNTIME=host")});
    cr_expect_str_eq(run.outcome.out, "1\n", "after %s", prologue);
    return run;
}

Test(detours, move_each_kind_of_first_instruction)
{
    const char *const *prologues =
        is_testing("aarch64")
            ? LIST("adrp x1, stored; ldr x1, [x1, :lo12:stored]",
                   "adr x1, 1f; ldr w1, [x1]; b 2f; 1: .word 42; 2:",
                   "cbnz x0, 1f; udf #0; 1: mov x1, #42", "tbz x0, #0, 1f; udf #0; 1: mov x1, #42",
                   "cbz x0, 1f; b 2f; 1: udf #0; 2: mov x1, #42", "b 1f; udf #0; 1: mov x1, #42",
                   "hint #34; mov x1, #42", "hint #25; mov x1, #42; hint #29",
                   "hint #27; mov x1, #42; hint #31")
            : LIST("mov stored(%rip), %rax", "test %edi, %edi; jne 1f; ud2; 1: mov $42, %eax",
                   "nop; jmp 1f; .skip 200, 0xcc; 1: mov $42, %eax",
                   "push %rax; call answer; pop %rcx", "push %rax; call *through(%rip); pop %rcx",
                   "endbr64; mov $42, %eax");
    for (; *prologues; prologues++) {
        struct recording run = run_odd_runtime(*prologues);
        cr_expect_eq(column_sum(run.process, BP_SITE_COPY, BP_COLUMN_COUNT), 1, "%s", *prologues);
    }
}

Test(detours, refuse_a_function_that_loops_into_its_start)
{
    struct recording run = run_odd_runtime(
        is_testing("aarch64") ? "1: eor x0, x0, #1; tbnz x0, #0, 1b; mov x1, #42"
                              : "xor %eax, %eax; 1: inc %eax; cmp $42, %eax; jne 1b");
    cr_expect(has_caveat(run.process, "own-runtime"));
}

Test(guards, can_be_turned_off)
{
    struct recording run = record((struct command){
        .argv = LIST(build("events", NULL), "churn", "5"), .env = LIST("BLOCKPROF_GUARDS=0")});
    cr_expect(has_caveat(run.process, "no-guards"));
    cr_expect(json_is_false(json_at(run.profile, "literals.0.guarded")));
    cr_expect_eq(column_sum(run.process, BP_SITE_COPY, BP_COLUMN_COUNT), 5);
    cr_expect_eq(column_sum(run.process, BP_SITE_COPY, BP_COLUMN_INVOCATIONS), 0);
}

static struct recording expect_one_misuse(const char *scenario, const char *kind)
{
    struct recording run = RECORD(build("misuses", NULL), scenario, "1000000");
    cr_assert_eq(json_array_size(json_at(run.process, "misuses")), 1);
    cr_expect_str_eq(string_at(run.process, "misuses.0.kind"), kind);
    cr_expect_eq(integer_at(run.process, "misuses.0.count"), 1000000);
    cr_expect_neq(integer_at(run.process, "misuses.0.literal"), BP_NONE);
    return run;
}

Test(misuses, a_million_calls_of_a_dead_block_are_one_entry)
{
    struct recording run = expect_one_misuse("escape", "stack-escape");
    cr_expect_str_eq(string_at(run.process, "misuses.0.evidence"), "below-stack");
    cr_expect_neq(integer_at(run.process, "misuses.0.ended"), BP_NONE);
}

Test(misuses, our_frames_do_not_overwrite_a_dead_block_just_below_the_stack)
{
    cr_expect_str_eq(expect_one_misuse("underfoot", "stack-escape").outcome.out, "1000001000000\n");
}

Test(misuses, a_late_call_names_the_copy_and_the_release_and_not_the_blocks_inside)
{
    struct recording run = expect_one_misuse("late_call", "use-after-release");
    cr_expect_eq(integer_at(run.process, "misuses.0.copy_site"), 0);
    cr_expect_eq(integer_at(run.process, "misuses.0.release_site"),
                 integer_at(run.process, "sites.0.8"));
}

Test(misuses, late_releases_leave_the_counts_right)
{
    struct recording run = expect_one_misuse("late_release", "over-release");
    cr_expect_eq(column_sum(run.process, BP_SITE_COPY, BP_COLUMN_FREED), 1);
}

Test(misuses, a_crash_through_a_live_structure_is_not_called_an_escape)
{
    const char *flags[] = {"-O0", "-O2"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        struct recording run = RECORD(build("misuses", flags[i]), "bad_pointer", "1");
        cr_expect_eq(run.outcome.signal, SIGSEGV);
        cr_expect_eq(json_array_size(json_at(run.process, "misuses")), 0);
    }
}
