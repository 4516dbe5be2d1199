#include "preload/host/survey.h"
#include "preload/base/liberty.h"
#include "preload/format/block_signature.h"
#include "preload/host/file_symbols.h"
#include "preload/host/modules.h"
#include "preload/host/symbols.h"
#include "runtime/abi.h"
#include <errno.h>
#include <string.h>

#define ENTRY_NAME(name) #name,
static const char *const entry_names[] = {BP_RUNTIME_ENTRIES(ENTRY_NAME)};
static const char *const class_names[] = {[BP_CLASS_STACK] = "_NSConcreteStackBlock",
                                          [BP_CLASS_GLOBAL] = "_NSConcreteGlobalBlock",
                                          [BP_CLASS_HEAP] = "_NSConcreteMallocBlock"};
static const char *const message_senders[] = {"objc_msgSend", "objc_msg_lookup"};

static bool imports_blocks(const struct link_map *module)
{
    return bp_module_imports(module, class_names[BP_CLASS_STACK]) ||
           bp_module_imports(module, class_names[BP_CLASS_GLOBAL]) ||
           bp_module_imports(module, entry_names[BP_ENTRY_Block_copy]);
}

static size_t count_basic_entries(const struct bp_survey *survey)
{
    size_t count = 0;
    for (size_t i = 0; i < BP_BASIC_ENTRIES; i++)
        count += survey->entries[i].start != 0;
    return count;
}

static void read_exports(struct bp_survey *survey)
{
    for (size_t i = 0; i < BP_LENGTH(entry_names); i++)
        survey->entries[i] = bp_symbol_in(survey->link_map, entry_names[i]);
    for (size_t i = 0; i < BP_LENGTH(class_names); i++)
        survey->classes[i] = bp_symbol_in(survey->link_map, class_names[i]).start;
    for (size_t i = 0; count_basic_entries(survey) && i < BP_LENGTH(message_senders); i++)
        survey->is_objective_c |= bp_symbol_in(survey->link_map, message_senders[i]).start ||
                                  bp_module_imports(survey->link_map, message_senders[i]);
}

static void note_file_symbol(const char *name, struct bp_range extent, void *argument)
{
    struct bp_survey *survey = argument;
    if (name[0] == '_' && name[1] == 'B') {
        for (size_t i = 0; i < BP_LENGTH(entry_names); i++)
            if (strcmp(name, entry_names[i]) == 0)
                survey->entries[i] = extent;
    } else if (name[0] == '_' && name[1] == 'N') {
        for (size_t i = 0; i < BP_LENGTH(class_names); i++)
            if (strcmp(name, class_names[i]) == 0)
                survey->classes[i] = extent.start;
    } else if (name[0] == 's') {
        survey->has_swift |= strcmp(name, BP_SWIFT_MARK) == 0;
    } else if (name[0] == 'o') {
        for (size_t i = 0; i < BP_LENGTH(message_senders); i++)
            survey->is_objective_c |= strcmp(name, message_senders[i]) == 0;
    }
}

static bool is_signature(const struct bp_loaded_module *module, uintptr_t text)
{
    enum { FIRST_PART = 256 };
    struct bp_range room = bp_within(&module->extent, text) ? bp_segment_around(module, text, PF_R)
                                                            : (struct bp_range){0};
    size_t size = room.end - text < FIRST_PART ? room.end - text : FIRST_PART;
    return room.start &&
           bp_is_block_signature((const char *)text, strnlen((const char *)text, size));
}

static bool holds_descriptor(const struct bp_loaded_module *module, struct bp_range data)
{
    enum { SIZE = 1, SIGNATURE = 2, SIGNATURE_AFTER_HELPERS = 4, LARGEST_BLOCK = 1 << 20 };
    const uintptr_t *word = (const void *)bp_round_up(data.start, sizeof *word);
    for (; (uintptr_t)(word + SIGNATURE + 1) <= data.end; word++)
        if (word[SIZE] - sizeof(struct Block_layout) < LARGEST_BLOCK && !word[0] &&
            (is_signature(module, word[SIGNATURE]) ||
             ((uintptr_t)(word + SIGNATURE_AFTER_HELPERS + 1) <= data.end &&
              is_signature(module, word[SIGNATURE_AFTER_HELPERS]))))
            return true;
    return false;
}

static bool has_literals(const struct bp_loaded_module *module)
{
    for (size_t i = 0; i < module->segment_count; i++)
        if (holds_descriptor(module, bp_segment_addresses(module, i)))
            return true;
    return false;
}

static void look_inside(struct bp_survey *survey)
{
    struct bp_loaded_module module;
    bp_module_describe(survey->link_map, &module);
    bool exports_all = count_basic_entries(survey) == BP_BASIC_ENTRIES;
    /* An executable at a fixed address holds a copy of each class that it imports. */
    bool exports_class = survey->classes[BP_CLASS_STACK] || survey->classes[BP_CLASS_GLOBAL];
    bool has_symbols = !exports_all && bp_may_do_anything() &&
                       bp_each_file_symbol(&module, note_file_symbol, survey);
    survey->has_runtime = count_basic_entries(survey) != 0;
    if (exports_all)
        survey->is_interposed = survey->link_map != _r_debug.r_map && !has_literals(&module);
    else if (survey->has_runtime)
        survey->hides_runtime = !has_symbols;
    else
        survey->hides_runtime = !exports_class && has_literals(&module);
}

bool bp_survey_module(const struct link_map *link_map, struct bp_survey *survey)
{
    *survey = (struct bp_survey){.link_map = link_map};
    if (link_map == bp_own_link_map() || bp_comes_with_libc(link_map))
        return false;
    int host_errno = errno;
    bool imports = imports_blocks(link_map);
    read_exports(survey);
    if (!imports)
        look_inside(survey);
    errno = host_errno;
    return imports || survey->has_runtime || survey->hides_runtime ||
           survey->classes[BP_CLASS_STACK] || survey->classes[BP_CLASS_GLOBAL];
}
