/* The steps of a cycle, or of a path from a root, with the names that they have been given. */
#include "analyzer/analysis/evidence.h"
#include "analyzer/analysis/swift_cycle.h"
#include "analyzer/base/array.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/leaks.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>

static const struct bp_capture *capture_at(const struct bp_profile *profile, int32_t literal,
                                           int64_t offset)
{
    for (size_t i = 0; literal != BP_NONE && i < profile->literals[literal].capture_count; i++) {
        const struct bp_capture *capture = &profile->literals[literal].captures[i];
        if (offset >= capture->offset && offset - capture->offset < capture->size)
            return capture;
    }
    return NULL;
}

static void describe_block(struct bp_profile *profile, const struct bp_step *step,
                           struct bp_link *link)
{
    const struct bp_site *site = &profile->sites[step->site];
    link->kind = BP_OBJECT_BLOCK;
    link->literal = site->literal;
    link->name = bp_literal_name(profile, site->literal);
    link->place = bp_stack_place(profile, site->stack);
    link->capture = capture_at(profile, site->literal, step->offset);
    if (!link->capture)
        link->edge = bp_profile_format(profile, "captures, at offset %" PRId64, step->offset);
    else if (link->capture->kind == BP_CAPTURE_CELL)
        link->edge = "captures";
    else
        link->edge = bp_profile_format(profile, "captures '%s' (%s)", link->capture->name,
                                       link->capture->type);
}

static const char *name_root(struct bp_profile *profile, const struct bp_step *step)
{
    static const char *const names[BP_STEP_KIND_COUNT] = {
        [BP_STEP_GLOBAL] = "a global variable",
        [BP_STEP_FRAME] = "a variable",
        [BP_STEP_REGISTER] = "a register",
        [BP_STEP_THREAD_LOCAL] = "a thread-local variable",
        [BP_STEP_MAPPING] = "memory that the program mapped",
        [BP_STEP_KERNEL] = "the kernel (a pipe, a timer or an epoll entry)",
        [BP_STEP_DESTROYED] = "a global variable, until the destructors ran",
        [BP_STEP_GAP] = "...",
    };
    const char *name = step->field ? step->field : names[step->kind];
    const struct bp_frame *frame = step->frame == BP_NONE ? NULL : &profile->frames[step->frame];
    const struct bp_place *place = frame ? &frame->places[frame->place_count - 1] : NULL;
    const struct bp_module *module = place ? bp_place_module(profile, place) : NULL;
    if (place && step->kind != BP_STEP_GLOBAL)
        return bp_profile_format(profile, "%s in %s", name, place->name);
    return module && (!step->field || module->system)
               ? bp_profile_format(profile, "%s in %s", name, module->name)
               : name;
}

static void describe_memory(struct bp_profile *profile, const struct bp_step *step,
                            struct bp_link *link)
{
    static const enum bp_object_kind kinds[BP_STEP_KIND_COUNT] = {
        [BP_STEP_HEAP] = BP_OBJECT_MALLOC,
        [BP_STEP_DISPATCH] = BP_OBJECT_DISPATCH,
        [BP_STEP_OBJECT] = BP_OBJECT_INSTANCE,
        [BP_STEP_COLLECTION] = BP_OBJECT_INSTANCE,
        [BP_STEP_LIBRARY_OBJECT] = BP_OBJECT_LIBRARYS,
        [BP_STEP_CAPTURES] = BP_OBJECT_MALLOC};
    link->kind = kinds[step->kind];
    link->name = step->type
                     ? step->type
                     : bp_profile_format(profile, "%s of malloc memory", bp_bytes(step->size).text);
    link->field = link->kind == BP_OBJECT_LIBRARYS ? NULL : step->field;
    link->edge = link->field ? link->field
                 : link->kind != BP_OBJECT_MALLOC
                     ? "keeps"
                     : bp_profile_format(profile, "holds, at offset %" PRId64, step->offset);
    link->repeats = step->repeats;
}

/* `holder` is the link before, or NULL. */
static struct bp_link describe_step(struct bp_profile *profile, const struct bp_step *step,
                                    const struct bp_link *holder)
{
    struct bp_link link = {.literal = BP_NONE, .size = step->size};
    if (step->site != BP_NONE && profile->sites[step->site].kind == BP_SITE_CELL_MOVE) {
        link.kind = BP_OBJECT_CELL;
        link.name = holder && holder->capture
                        ? bp_profile_format(profile, "__block variable '%s'", holder->capture->name)
                        : "__block variable";
        link.edge = "holds";
    } else if (step->site != BP_NONE) {
        describe_block(profile, step, &link);
    } else if (bp_step_is_root(step)) {
        link.kind = BP_OBJECT_ROOT;
        link.name = name_root(profile, step);
        link.edge = "holds";
    } else {
        describe_memory(profile, step, &link);
    }
    return link;
}

/* What a library's object keeps for itself, on the way to a block, is part of it. */
static bool is_inside(const struct bp_step *step, const struct bp_link *holder)
{
    if (!holder || step->site != BP_NONE)
        return false;
    if (holder->kind == BP_OBJECT_LIBRARYS)
        return step->kind != BP_STEP_OBJECT;
    return holder->kind == BP_OBJECT_DISPATCH && !step->type &&
           (step->kind == BP_STEP_DISPATCH || !holder->field);
}

/* Swift's user sees objects, collections and closures. A library's object stands for all that is
 * inside it, and a closure for its block and its context. */
static bool is_unseen_in_swift(const struct bp_step *step, const struct bp_link *holder)
{
    bool is_in_library =
        holder && (holder->kind == BP_OBJECT_LIBRARYS || holder->kind == BP_OBJECT_DISPATCH);
    if (step->kind == BP_STEP_OBJECT || bp_step_is_root(step) ||
        (step->kind == BP_STEP_HEAP && step->type))
        return false;
    return is_in_library || !step->type;
}

/* A closure is written inside a method of the class whose `self` it captures. */
static bool captures_self(const struct bp_link *closure, const struct bp_link *next)
{
    g_autofree char *class = g_strndup(next->name, strcspn(next->name, "<"));
    g_autofree char *within = g_strconcat(" ", class, ".", NULL);
    return next->kind != BP_OBJECT_CLOSURE && strstr(closure->name, within);
}

static void add_closure(struct bp_profile *profile, struct bp_links *links,
                        const struct bp_place *closure)
{
    if (links->count && links->items[links->count - 1].kind == BP_OBJECT_LIBRARYS)
        links->items[links->count - 1].edge = "runs";
    *BP_APPEND(links->items, links->count) = (struct bp_link){
        .kind = BP_OBJECT_CLOSURE,
        .name = closure->function ? closure->function
                                  : bp_profile_format(profile, "closure at %s", closure->name),
        .edge = "captures",
        .literal = BP_NONE,
        .place = closure};
}

static struct bp_links describe_steps(struct bp_profile *profile, const struct bp_step *steps,
                                      size_t count, size_t first, bool is_swift)
{
    struct bp_links links = {0};
    for (size_t i = 0; i < count; i++) {
        const struct bp_step *step = &steps[(first + i) % count];
        const struct bp_link *holder = links.count ? &links.items[links.count - 1] : NULL;
        bool is_unseen = is_swift ? is_unseen_in_swift(step, holder) : is_inside(step, holder);
        struct bp_link link = describe_step(profile, step, holder);
        if (step->kind == BP_STEP_DISPATCH && !step->type)
            link.name = "dispatch_source_t";
        if (!is_unseen)
            *BP_APPEND(links.items, links.count) = link;
        if (is_swift && bp_step_closure(profile, step))
            add_closure(profile, &links, bp_step_closure(profile, step));
    }
    for (size_t i = 0; i < links.count; i++) {
        if (links.items[i].kind == BP_OBJECT_CLOSURE &&
            captures_self(&links.items[i], &links.items[(i + 1) % links.count]))
            links.items[i].edge = BP_CAPTURES_SELF;
    }
    return links;
}

static int32_t literal_of(const struct bp_profile *profile, const struct bp_step *step)
{
    return step->site == BP_NONE ? BP_NONE : profile->sites[step->site].literal;
}

static void draft_cycle(struct bp_profile *profile, struct bp_finding *finding,
                        const struct bp_leak *leak)
{
    /* Where the scan entered the cycle depends on addresses; the source order does not. */
    size_t first = 0;
    for (size_t i = 1; i < leak->cycle_length; i++) {
        if (bp_literal_compare(profile, literal_of(profile, &leak->cycle[i]),
                               literal_of(profile, &leak->cycle[first])) < 0)
            first = i;
    }
    struct bp_swift_cycle swift = bp_read_swift_cycle(profile, leak);
    struct bp_links cycle = describe_steps(profile, leak->cycle, leak->cycle_length,
                                           swift.is_users ? swift.owner : first, swift.is_users);
    if (!finding->cycle.count || cycle.count < finding->cycle.count) {
        g_free(finding->cycle.items);
        finding->cycle = cycle;
    } else {
        g_free(cycle.items);
    }
}

/* "struct session.on_close". Any index is written [*] if `is_general`. */
static void append_link(GString *text, const struct bp_link *link, bool is_general)
{
    g_autofree char *label =
        link->capture
            ? g_strdup_printf("%s, as '%s'", link->name, link->capture->name)
            : g_strconcat(link->name, link->field, link->repeats ? " (a chain)" : "", NULL);
    for (const char *at = label; *at; at++) {
        size_t digits = is_general && *at == '[' ? strspn(at + 1, "0123456789") : 0;
        g_string_append_c(text, *at);
        if (digits && at[digits + 1] == ']') {
            g_string_append_c(text, '*');
            at += digits;
        }
    }
}

static const char *path_text(struct bp_profile *profile, const struct bp_links *links,
                             const char *end, bool is_general)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < links->count; i++) {
        append_link(text, &links->items[i], is_general);
        g_string_append(text, BP_PATH_ARROW);
    }
    return bp_profile_text(profile, g_string_append(text, end)->str);
}

static void draft_path(struct bp_profile *profile, struct bp_finding *finding,
                       const struct bp_leak *leak)
{
    struct bp_links links =
        describe_steps(profile, leak->path, leak->path_length, 0, finding->is_swift);
    const struct bp_site *site = bp_leak_site(profile, leak);
    const char *end = site->kind == BP_SITE_CELL_MOVE ? "__block variable"
                      : finding->is_swift             ? "closure"
                                                      : "block";
    for (size_t i = 0; i < links.count; i++) {
        if (links.items[i].kind == BP_OBJECT_DISPATCH && !links.items[i].field)
            finding->keeper = links.items[i].name;
    }
    if (leak->fate != BP_FATE_REACHABLE && links.count &&
        (links.items->kind == BP_OBJECT_INSTANCE || links.items->kind == BP_OBJECT_LIBRARYS))
        finding->holder = links.items->name;
    if (leak->fate == BP_FATE_REACHABLE ||
        ((finding->keeper || finding->holder) && !finding->is_swift))
        *BP_APPEND(finding->paths, finding->path_count) = (struct bp_path){
            path_text(profile, &links, end, false), path_text(profile, &links, end, true),
            leak->roots, leak->retained_bytes};
    g_free(links.items);
}

void bp_draft_steps(struct bp_profile *profile, struct bp_finding *finding,
                    const struct bp_leak *leak)
{
    finding->retained_bytes += leak->retained_bytes;
    if (leak->cycle_length)
        draft_cycle(profile, finding, leak);
    if (leak->path_length &&
        (leak->fate != BP_FATE_REACHABLE || finding->kind == BP_FINDING_REACHABLE))
        draft_path(profile, finding, leak);
}
