#include "preload/format/schema.h"

const char *const bp_site_kind_names[] = {BP_SITE_KINDS(BP_NAME) NULL};
const char *const bp_ending_names[] = {BP_ENDINGS(BP_NAME) NULL};
const char *const bp_caveat_names[] = {BP_CAVEATS(BP_NAME) NULL};
const char *const bp_misuse_kind_names[] = {BP_MISUSE_KINDS(BP_NAME) NULL};
const char *const bp_use_names[] = {BP_USES(BP_NAME) NULL};
const char *const bp_evidence_names[] = {BP_EVIDENCE(BP_NAME) NULL};
const char *const bp_role_names[] = {BP_ROLES(BP_NAME) NULL};
const char *const bp_capture_kind_names[] = {BP_CAPTURE_KINDS(BP_NAME) NULL};
const char *const bp_step_kind_names[] = {BP_STEP_KINDS(BP_NAME) NULL};
const char *const bp_time_kind_names[] = {BP_TIME_KINDS(BP_NAME) NULL};
static const char *const fates[] = {BP_FATES(BP_NAME) NULL};
static const char *const symbol_levels[] = {BP_SYMBOL_LEVELS(BP_NAME) NULL};
static const char *const word_kinds[] = {BP_WORD_KINDS(BP_NAME) NULL};

/* clang-format off */
#define NAMED(label, path, how, ...) \
    {.name = (label), .offset = offsetof(union bp_entry, path), .kind = BP_FIELD_##how, __VA_ARGS__}
#define FIELD(entry, member, how, ...) NAMED(#member, entry.member, how, __VA_ARGS__)
#define REFERENCE(entry, member, type, ...) \
    FIELD(entry, member, REFERENCE, .target = BP_ENTRY_##type, __VA_ARGS__)
#define LIST(label, type, ...) NAMED(label, document, LIST, .target = BP_ENTRY_##type, __VA_ARGS__)
#define STORED(array, length) .items = offsetof(union bp_entry, array), \
    .count = offsetof(union bp_entry, length), .item_size = sizeof *((union bp_entry *)0)->array
#define ARRAY(entry, member, length, type, ...) \
    LIST(#member, type, STORED(entry.member, entry.length), __VA_ARGS__)
#define SHAPE(type, noun, form, ...) \
    [BP_ENTRY_##type] = {noun, BP_FORM_##form, (const struct bp_field[]){__VA_ARGS__, {0}}, \
        sizeof (const struct bp_field[]){__VA_ARGS__} / sizeof(struct bp_field)}
#define REQUIRED .rules = BP_REQUIRED
#define SPARSE .rules = BP_SPARSE
#define NOT_NONE .rules = (BP_REQUIRED | BP_NOT_NONE)

#define HOP(label, path) NAMED(label, path, REFERENCE, SPARSE, .target = BP_ENTRY_STACK)
/* NOLINTBEGIN(bugprone-macro-parentheses): `entry` is part of a member's name */
#define TRAIL_FIELDS(entry)                            \
    HOP("queued_from", entry.queued_from.stacks[0]),   \
    HOP("queued_from_2", entry.queued_from.stacks[1]), \
    HOP("queued_from_3", entry.queued_from.stacks[2]), \
    HOP("queued_from_4", entry.queued_from.stacks[3])
/* NOLINTEND(bugprone-macro-parentheses) */
_Static_assert(BP_MOST_HOPS == 4, "each hop has a field");

#define LEAK_FIELDS                                            \
    FIELD(leak, roots, COUNT),                                 \
    FIELD(leak, holder_bytes, NUMBER),                         \
    FIELD(leak, retained_bytes, COUNT),                        \
    ARRAY(leak, members, member_count, MEMBER, REQUIRED),      \
    ARRAY(leak, cycle, cycle_length, CYCLE_STEP),              \
    ARRAY(leak, path, path_length, PATH_STEP)
#define STEP_FIELDS                                                \
    FIELD(step, kind, WORD, SPARSE, .words = bp_step_kind_names),  \
    REFERENCE(step, site, SITE),                                   \
    REFERENCE(step, frame, FRAME),                                 \
    FIELD(step, size, NUMBER),                                     \
    FIELD(step, offset, NUMBER),                                   \
    FIELD(step, entry, NUMBER, SPARSE),                            \
    FIELD(step, repeats, NUMBER, SPARSE),                          \
    FIELD(step, type, TEXT),                                       \
    FIELD(step, field, TEXT),                                      \
    NAMED("text", step.is_text, FLAG, SPARSE)

const struct bp_field bp_document_field = NAMED("", document, CHILD, .target = BP_ENTRY_DOCUMENT);

/* A row's columns are only ever added at its end. */
const struct bp_entry_shape bp_schema[BP_ENTRY_TYPE_COUNT] = {
    SHAPE(DOCUMENT, "profile", OBJECT,
        FIELD(document, format, TEXT, REQUIRED),
        FIELD(document, version, NUMBER, REQUIRED),
        LIST("modules", MODULE, REQUIRED),
        LIST("frames", FRAME, REQUIRED),
        LIST("stacks", STACK, REQUIRED),
        LIST("literals", LITERAL, REQUIRED),
        LIST("processes", PROCESS, REQUIRED),
        NAMED("symbols", document.has_symbols, CHILD, SPARSE, .target = BP_ENTRY_SYMBOLS)),
    SHAPE(MODULE, "module", OBJECT,
        FIELD(module, path, TEXT, .rules = BP_REQUIRED | BP_EXACT),
        NAMED("path_hex", module.path, BYTES),
        FIELD(module, build_id, TEXT),
        FIELD(module, size, NUMBER),
        FIELD(module, mtime, INTEGER),
        FIELD(module, symbols, WORD, .words = symbol_levels)),
    SHAPE(FRAME, "frame", ROW,
        REFERENCE(frame, module, MODULE, REQUIRED),
        FIELD(frame, address, INTEGER, REQUIRED)),
    SHAPE(STACK, "stack", ROW,
        NAMED("parent", parent_stack, REFERENCE, REQUIRED, .target = BP_ENTRY_STACK),
        LIST("frames", STACK_FRAME)),
    SHAPE(STACK_FRAME, "frame", VALUE,
        NAMED("", stack_frame, REFERENCE, NOT_NONE, .target = BP_ENTRY_FRAME)),
    SHAPE(LITERAL, "literal", OBJECT,
        REFERENCE(literal, invoke, FRAME, REQUIRED),
        REFERENCE(literal, builder, FRAME),
        FIELD(literal, size, NUMBER),
        FIELD(literal, flags, INTEGER),
        FIELD(literal, signature, TEXT),
        FIELD(literal, guarded, FLAG),
        NAMED("type", literal.declared_type, TEXT),
        NAMED("captures", literal.described, LIST, SPARSE, .target = BP_ENTRY_CAPTURE,
              STORED(literal.captures, literal.capture_count))),
    SHAPE(CAPTURE, "capture", OBJECT,
        FIELD(capture, name, TEXT, REQUIRED),
        FIELD(capture, type, TEXT, REQUIRED),
        FIELD(capture, kind, WORD, .words = bp_capture_kind_names),
        FIELD(capture, offset, NUMBER),
        FIELD(capture, size, NUMBER),
        FIELD(capture, cell_size, NUMBER, SPARSE),
        FIELD(capture, bulk_name, TEXT),
        FIELD(capture, bulk_type, TEXT),
        FIELD(capture, bulk_size, NUMBER, SPARSE)),
    SHAPE(PROCESS, "process", OBJECT,
        FIELD(process, pid, NUMBER),
        FIELD(process, ppid, NUMBER),
        FIELD(process, name, TEXT, REQUIRED),
        REFERENCE(process, executable, MODULE),
        FIELD(process, started_us, NUMBER),
        FIELD(process, duration_us, NUMBER),
        FIELD(process, ending, WORD, REQUIRED, .words = bp_ending_names),
        FIELD(process, status, NUMBER),
        FIELD(process, verdict, FLAG, REQUIRED),
        FIELD(process, caveats, WORD_SET, REQUIRED, .words = bp_caveat_names),
        FIELD(process, dropped, COUNT, REQUIRED),
        FIELD(process, guarded, COUNT),
        FIELD(process, unguarded, COUNT),
        FIELD(process, peak_blocks, COUNT),
        FIELD(process, peak_bytes, COUNT),
        FIELD(process, peak_us, NUMBER),
        FIELD(process, hidden_pointers, NUMBER, SPARSE),
        FIELD(process, swift, FLAG, SPARSE),
        ARRAY(process, threads, thread_count, THREAD),
        ARRAY(process, argv, argc, ARGUMENT),
        ARRAY(process, timeline, sample_count, SAMPLE),
        LIST("sites", SITE, REQUIRED),
        LIST("misuses", MISUSE, REQUIRED),
        LIST("leaks", LEAK, REQUIRED),
        LIST("holdings", HOLDING),
        LIST("times", TIME)),
    SHAPE(ARGUMENT, "argument", VALUE, NAMED("", text, TEXT, REQUIRED)),
    SHAPE(SAMPLE, "sample", ROW,
        FIELD(sample, us, NUMBER, REQUIRED),
        FIELD(sample, blocks, COUNT, REQUIRED),
        FIELD(sample, bytes, COUNT, REQUIRED)),
    SHAPE(SITE, "site", ROW,
        FIELD(site, kind, CODE, REQUIRED, .words = bp_site_kind_names),
        REFERENCE(site, stack, STACK, REQUIRED),
        REFERENCE(site, literal, LITERAL, REQUIRED),
        REFERENCE(site, parent, SITE, REQUIRED),
        FIELD(site, count, OBJECTS, REQUIRED),
        FIELD(site, size, COUNT),
        FIELD(site, freed, OBJECTS),
        FIELD(site, peak, OBJECTS),
        REFERENCE(site, last_release, SITE, .rules = BP_FORWARD),
        FIELD(site, invocations, COUNT),
        FIELD(site, freed_at_once, OBJECTS),
        FIELD(site, at_peak, OBJECTS),
        FIELD(site, freed_uninvoked, OBJECTS),
        FIELD(site, freed_elsewhere, OBJECTS),
        FIELD(site, reachable, OBJECTS),
        FIELD(site, rises, COUNT),
        FIELD(site, peak_us, NUMBER),
        FIELD(site, uninvoked, OBJECTS),
        TRAIL_FIELDS(site)),
    SHAPE(TIME, "time", ROW,
        REFERENCE(time, site, SITE, NOT_NONE),
        FIELD(time, kind, CODE, REQUIRED, .words = bp_time_kind_names),
        FIELD(time, count, COUNT, REQUIRED),
        FIELD(time, total_ns, NUMBER, REQUIRED),
        FIELD(time, samples, COUNT, REQUIRED),
        REFERENCE(time, behind, SITE)),
    SHAPE(MISUSE, "misuse", OBJECT,
        FIELD(misuse, kind, WORD, REQUIRED, .words = bp_misuse_kind_names),
        FIELD(misuse, use, WORD, REQUIRED, .words = bp_use_names),
        FIELD(misuse, count, COUNT, REQUIRED),
        REFERENCE(misuse, stack, STACK),
        REFERENCE(misuse, literal, LITERAL),
        FIELD(misuse, cell, FLAG),
        REFERENCE(misuse, copy_site, SITE),
        REFERENCE(misuse, release_site, SITE),
        REFERENCE(misuse, ended, FRAME),
        FIELD(misuse, evidence, WORD, .words = bp_evidence_names),
        FIELD(misuse, crashed, FLAG),
        FIELD(misuse, offset, NUMBER),
        FIELD(misuse, word, WORD, SPARSE, .words = word_kinds),
        FIELD(misuse, pointer, TEXT),
        TRAIL_FIELDS(misuse)),
    SHAPE(THREAD, "thread", VALUE,
        NAMED("", thread_stack, REFERENCE, NOT_NONE, .target = BP_ENTRY_STACK)),
    SHAPE(LEAK, "leak", OBJECT, LEAK_FIELDS),
    SHAPE(HOLDING, "holding", OBJECT,
        FIELD(leak, fate, WORD, REQUIRED, .words = fates),
        NAMED("sole", leak.is_sole, FLAG, SPARSE),
        LEAK_FIELDS),
    SHAPE(MEMBER, "member", OBJECT,
        REFERENCE(member, site, SITE, NOT_NONE),
        FIELD(member, role, WORD, REQUIRED, .words = bp_role_names),
        FIELD(member, count, OBJECTS, REQUIRED),
        FIELD(member, references, COUNT),
        ARRAY(member, ledger, ledger_count, LEDGER)),
    SHAPE(LEDGER, "line", ROW,
        REFERENCE(ledger, site, SITE, REQUIRED),
        FIELD(ledger, count, COUNT, REQUIRED)),
    SHAPE(CYCLE_STEP, "step", OBJECT, STEP_FIELDS),
    SHAPE(PATH_STEP, "step", OBJECT, STEP_FIELDS),
    SHAPE(SYMBOLS, "symbols", OBJECT,
        LIST("strings", STRING, REQUIRED),
        LIST("places", PLACE, REQUIRED)),
    SHAPE(STRING, "string", VALUE, NAMED("", text, TEXT, REQUIRED)),
    SHAPE(PLACE, "place", ROW,
        REFERENCE(place, frame, FRAME, NOT_NONE),
        REFERENCE(place, symbol, STRING, REQUIRED),
        REFERENCE(place, function, STRING, REQUIRED),
        REFERENCE(place, file, STRING, REQUIRED),
        FIELD(place, line, NUMBER, REQUIRED),
        REFERENCE(place, source, STRING, REQUIRED),
        FIELD(place, traits, NUMBER)),
};
/* clang-format on */
