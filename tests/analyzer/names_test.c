/* Signatures, function names and figures as people read them. */
#include "analyzer/base/text.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/symbols/signature.h"
#include "tests/support/support.h"

Test(names, signatures_read_as_c)
{
    static const char *const cases[][2] = {
        {"v8@?0", "void (^)(void)"},
        {"i24@?0r*8^^v16", "int (^)(const char *, void **)"},
        {"*16@?0Q8", "char *(^)(unsigned long)"},
        {"{point=dd}24@?0^{node=^{node}i}8(cell=if)16",
         "struct point (^)(struct node *, union cell)"},
        {"^[4i]16@?0^?8", "int (*(^)(void (*)()))[4]"},
        {"B24@?0@?8@\"NSString\"16", "bool (^)(block, id)"},
        {"v16@?0{shared_ptr<Job>=^{Job}{count=^v}}8", "void (^)(shared_ptr<Job>)"},
        {"jd16@?0{?=b3b5}8", "_Complex double (^)(struct {...})"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *in_c = bp_signature_in_c(cases[i][0]);
        cr_expect_str_eq(in_c, cases[i][1]);
    }
}

Test(names, what_is_no_signature_gives_null)
{
    g_autofree char *pointers = g_strnfill(5000, '^');
    for (const char *const *bad =
             LIST("", "v8", "v8@?0{open=i", "v8@?0[3i", "\xff", "v8@\"", pointers);
         *bad; bad++)
        cr_expect_null(bp_signature_in_c(*bad), "%.20s", *bad);
}

Test(names, block_functions_are_named_after_their_owner)
{
    static const char *const cases[][2] = {
        {"__main_block_invoke", "block in main"},
        {"__handle_request_block_invoke_12", "block in handle_request"},
        {"__serve_block_invoke.7", "block in serve"},
        {"___ZN5Queue4pushEi_block_invoke_2", "block in Queue::push(int)"},
        {"on_exit_block_invoke", "block in on_exit"},
        {"_dispatch_block_invoke_direct", "_dispatch_block_invoke_direct"},
        {"my_block_invoker", "my_block_invoker"},
        {"__libc_start_main@@GLIBC_2.34", "__libc_start_main"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = bp_demangle(cases[i][0]);
        cr_expect_str_eq(name, cases[i][1]);
    }
}

static void expect_phrase(struct bp_phrase phrase, const char *expected)
{
    cr_expect_str_eq(phrase.text, expected);
}

Test(names, figures)
{
    expect_phrase(bp_number(-123456), "-123,456");
    expect_phrase(bp_number(INT64_MAX), "9,223,372,036,854,775,807");
    expect_phrase(bp_bytes(1023), "1023 B");
    expect_phrase(bp_bytes((1 << 20) - 1), "1.0 MiB");
    expect_phrase(bp_counted(1, "copy"), "1 copy");
    expect_phrase(bp_counted(1000, "copy"), "1,000 copies");
    expect_phrase(bp_counted(0, "process"), "0 processes");
}
