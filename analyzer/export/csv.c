#include "analyzer/export/export.h"
#include "analyzer/export/name_path.h"

#include <inttypes.h>

/* clang-format off */
#define COUNT_COLUMNS(X)                                                                        \
    X(copies) X(nested_copies) X(cell_moves) X(bytes) X(retains) X(freed_elsewhere)             \
    X(at_peak_blocks) X(at_peak_bytes) X(live_blocks) X(live_bytes)
/* clang-format on */
#define HEADING(member) #member ","
#define VALUE(member) counts->member,

/* A spreadsheet runs a cell that starts like a formula, quoted or not, unless ' comes first. */
static void put_text(FILE *out, const char *text)
{
    const char *rest = text ? text : "";
    char first = rest[strspn(rest, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    for (const char *quote; (quote = strchr(rest, '"')); rest = quote + 1)
        fprintf(out, "%.*s\"\"", (int)(quote - rest), rest);
    fputs(rest, out);
    fputs("\",", out);
}

/* What is not known is left empty, where 0 would mislead. */
static void put_number(FILE *out, int64_t number, bool known)
{
    if (known)
        fprintf(out, "%" PRId64, number);
    fputc(',', out);
}

static void put_stack(FILE *out, const struct bp_profile *profile, const struct bp_hot_spot *spot)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) folded = g_string_new(NULL);
    size_t count = bp_name_path(profile, spot->stack, bp_spot_trail(spot), names);
    bp_fold_names(folded, (const char **)names->pdata, count);
    put_text(out, folded->str);
}

/* These come last, so each starts with its comma. */
static void put_times(FILE *out, const struct bp_times *times)
{
    if (times->samples)
        fprintf(out, ",%.3f,%.3f,%" PRId64, times->p50_us, times->p99_us, times->total_us);
    else
        fputs(",,,", out);
}

static void put_row(FILE *out, const struct bp_analysis *analysis, const struct bp_hot_spot *spot)
{
    const struct bp_profile *profile = analysis->profile;
    const struct bp_place *place = spot->place ? spot->place : &(const struct bp_place){0};
    const struct bp_literal *literal = spot->literal == BP_NONE ? &(const struct bp_literal){0}
                                                                : &profile->literals[spot->literal];
    const struct bp_counts *counts = &spot->counts;
    put_text(out, place->name);
    put_text(out, place->file);
    put_number(out, place->line, place->line);
    put_text(out, literal->name);
    put_text(out, literal->type);
    put_number(out, literal->size, literal->size);
    const int64_t values[] = {COUNT_COLUMNS(VALUE)};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        put_number(out, values[i], true);
    put_number(out, counts->leaked_blocks, analysis->verdict_count);
    put_number(out, counts->leaked_bytes, analysis->verdict_count);
    put_number(out, counts->invocations, counts->guarded_copies == counts->copies);
    put_number(out, spot->peak_blocks, true);
    put_stack(out, profile, spot);
    fprintf(out, "%" PRId64, spot->stack_count);
    put_times(out, &spot->times[BP_TIME_WAIT]);
    put_times(out, &spot->times[BP_TIME_RUN]);
    fputs("\r\n", out);
}

void bp_export_csv(FILE *out, const struct bp_analysis *analysis)
{
    fputs("function,file,line,block,type,block_size,", out);
    fputs(COUNT_COLUMNS(HEADING), out);
    fputs("leaked_blocks,leaked_bytes,invocations,peak_blocks,stack,stack_count,", out);
    fputs("wait_p50_us,wait_p99_us,wait_total_us,run_p50_us,run_p99_us,run_total_us\r\n", out);
    for (size_t i = 0; i < analysis->hot_spots.count; i++)
        put_row(out, analysis, &analysis->hot_spots.items[i]);
}
