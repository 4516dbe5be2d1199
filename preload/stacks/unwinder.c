#include "preload/stacks/unwinder.h"
#include "preload/arch/code.h"
#include "preload/arch/readable.h"
#include "preload/common/libraries.h"
#include "preload/host/placement.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <libunwind.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define QUOTED(name) #name
#define NAME_OF(macro) QUOTED(macro)
#define LIBRARY "libunwind-" NAME_OF(UNW_TARGET) ".so.8"

/* .eh_frame_hdr as every linker writes it: two 32-bit fields, then a sorted table. */
struct table_header {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
};
enum { UNSIGNED_4 = 0x03, SIGNED_4_FROM_HEADER = 0x3b };

struct step {
    const struct bp_registers *registers;
    bool (*read)(uintptr_t address, uintptr_t *word);
    bool in_tables, found_table;
    struct bp_range module; /* most of what a step reads is in there */
    struct bp_range rules;  /* the function's own, once they are found */
};

static unw_addr_space_t remote;
static __typeof__(unw_init_remote) *init_remote;
static __typeof__(unw_step) *step_cursor;
static __typeof__(unw_get_reg) *get_register;
static __typeof__(unw_get_save_loc) *find_saved;
static int (*search_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                           void *);

/* libunwind would search the table itself, but by four calls for each number that it reads. An
 * entry is one word, whose first half is its function's distance from the header. */
static uintptr_t entry_for(uintptr_t first, size_t count, intptr_t distance)
{
    for (; count > 1; count -= count / 2) {
        uintptr_t middle = first + count / 2 * sizeof first;
        if ((int32_t)bp_word_at(middle) <= distance)
            first = middle;
    }
    return first;
}

static int find_function(unw_addr_space_t in, unw_word_t pc, unw_proc_info_t *function,
                         int needs_rules, void *argument)
{
    struct step *step = argument;
    struct bp_placement module = bp_placement_of(pc);
    uintptr_t start = bp_placement_unwind_table(&module);
    const struct table_header *header = (const void *)start;
    step->module = module.extent;
    if (!header || header->count_encoding != UNSIGNED_4 ||
        header->table_encoding != SIGNED_4_FROM_HEADER)
        return -UNW_ENOINFO;
    unw_dyn_info_t table = {
        .start_ip = module.extent.start,
        .end_ip = module.extent.end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = start,
                  .table_data =
                      entry_for(start + sizeof *header, header->count, (intptr_t)(pc - start)),
                  .table_len = header->count != 0},
    };
    step->in_tables = true;
    int result = search_table(in, pc, &table, function, needs_rules, argument);
    step->in_tables = false;
    step->found_table = result == 0;
    /* In every version, libunwind's record starts with the common rules' range, then this one. */
    if (step->found_table && needs_rules && function->unwind_info)
        step->rules = ((const struct bp_range *)function->unwind_info)[1];
    return result;
}

static void release_function(unw_addr_space_t in, unw_proc_info_t *function, void *argument)
{
    (void)in, (void)function, (void)argument;
}

static int no_dynamic_tables(unw_addr_space_t in, unw_word_t *list, void *argument)
{
    (void)in, (void)argument;
    *list = 0;
    return -UNW_ENOINFO;
}

/* libunwind 1.8 asks without looking whether it may, when it guesses at an aarch64 frame. */
static int no_name(unw_addr_space_t in, unw_word_t pc, char *name, size_t size, unw_word_t *offset,
                   void *argument)
{
    (void)in, (void)pc, (void)argument;
    *offset = 0;
    memset(name, 0, size);
    return -UNW_ENOINFO;
}

static bool read_word(const struct step *step, uintptr_t address, uintptr_t *word)
{
    if (!step->in_tables && step->read && step->read(address, word))
        return true;
    if (!step->in_tables && !bp_within(&step->module, address) &&
        !bp_is_readable(address, sizeof *word))
        return false;
    *word = bp_without_unknown_rules(bp_word_at(address), address, step->rules);
    return true;
}

static int read_memory(unw_addr_space_t in, unw_word_t address, unw_word_t *word, int write,
                       void *argument)
{
    (void)in;
    const struct step *step = argument;
    /* It may first look for the code that ends a signal's handler, which we have ruled out. */
    if (!write && !step->in_tables && !step->found_table &&
        address == step->registers->value[BP_REGISTER_PC]) {
        *word = 0;
        return 0;
    }
    /* Without a table libunwind guesses, and would follow any pointer to do it. */
    if (write || (!step->in_tables && !step->found_table))
        return -UNW_EINVAL;
    return read_word(step, address, word) ? 0 : -UNW_EINVAL;
}

static int read_register(unw_addr_space_t in, unw_regnum_t number, unw_word_t *word, int write,
                         void *argument)
{
    (void)in;
    if (write || number < 0 || number >= bp_own_machine.register_count)
        return -UNW_EBADREG;
    *word = ((const struct step *)argument)
                ->registers->value[bp_register_index(&bp_own_machine, (unsigned)number)];
    return 0;
}

static bool is_pipe(int descriptor, struct stat *status)
{
    return fstat(descriptor, status) == 0 && S_ISFIFO(status->st_mode);
}

static int free_descriptor_from(int least)
{
    while (fcntl(least, F_GETFD) >= 0)
        least++;
    return least;
}

/* libunwind's set-up opens a pipe, which only its local address space would use. */
static void close_pipe(int first, int second)
{
    struct stat one, other;
    if (is_pipe(first, &one) && is_pipe(second, &other) && one.st_ino == other.st_ino) {
        close(first);
        close(second);
    }
}

bool bp_unwinder_load(void)
{
    static unw_accessors_t accessors = {.find_proc_info = find_function,
                                        .put_unwind_info = release_function,
                                        .get_dyn_info_list_addr = no_dynamic_tables,
                                        .access_mem = read_memory,
                                        .access_reg = read_register,
                                        .get_proc_name = no_name};
    /* A program that links to the same library needs its pipe. */
    void *shared = bp_library_open(LIBRARY, RTLD_NOLOAD);
    void *library = shared ? shared : bp_library_open(LIBRARY, 0);
    if (!library)
        return false;
    __typeof__(unw_create_addr_space) *create = dlsym(library, NAME_OF(unw_create_addr_space));
    __typeof__(unw_set_caching_policy) *set_caching =
        dlsym(library, NAME_OF(unw_set_caching_policy));
    init_remote = dlsym(library, NAME_OF(unw_init_remote));
    step_cursor = dlsym(library, NAME_OF(unw_step));
    get_register = dlsym(library, NAME_OF(unw_get_reg));
    find_saved = dlsym(library, NAME_OF(unw_get_save_loc));
    search_table = dlsym(library, NAME_OF(UNW_OBJ(dwarf_search_unwind_table)));
    if (!create || !set_caching || !init_remote || !step_cursor || !get_register || !find_saved ||
        !search_table)
        return false;
    unw_addr_space_t new_space = create(&accessors, 0);
    if (!new_space)
        return false;
    int first = free_descriptor_from(0), second = free_descriptor_from(first + 1);
    set_caching(new_space, UNW_CACHE_NONE);
    if (!shared)
        close_pipe(first, second);
    bp_store(remote, new_space);
    return true;
}

bool bp_unwinder_is_loaded(void)
{
    return bp_load(remote) != NULL;
}

struct bp_range bp_function_at(uintptr_t pc)
{
    unw_proc_info_t function = {0};
    if (!bp_unwinder_is_loaded() ||
        find_function(remote, pc, &function, false, &(struct step){0}) != 0)
        return (struct bp_range){0};
    return (struct bp_range){function.start_ip, function.end_ip};
}

static uintptr_t read_or_zero(void *step, uintptr_t address)
{
    uintptr_t word;
    return read_word(step, address, &word) ? word : 0;
}

/* libunwind 1.8 takes any frame pointer of zero for the end of the stack, and clears the return
 * address. It still knows where that is kept. */
static uintptr_t saved_link(unw_cursor_t *cursor, struct step *step)
{
    unw_save_loc_t place;
    uintptr_t link = 0;
    if (find_saved(cursor, (int)bp_own_machine.return_address, &place) != 0)
        return 0;
    if (place.type == UNW_SLT_REG)
        read_register(remote, place.u.regnum, &link, false, step);
    return place.type == UNW_SLT_MEMORY ? read_or_zero(step, place.u.addr) : link;
}

enum bp_unwound bp_unwinder_step(struct bp_registers *registers,
                                 bool (*read)(uintptr_t address, uintptr_t *word))
{
    const struct bp_machine *machine = &bp_own_machine;
    struct bp_registers callee = *registers;
    struct step step = {.registers = &callee, .read = read};
    unw_cursor_t cursor;
    if (bp_leave_signal_frame(machine, registers, read_or_zero, &step))
        return BP_UNWOUND_CALLER;
    if (!bp_unwinder_is_loaded() || init_remote(&cursor, remote, &step) != 0)
        return BP_UNWOUND_NO_TABLE;
    if (step_cursor(&cursor) < 0 || !step.found_table)
        return BP_UNWOUND_NO_TABLE;
    for (unsigned number = 0; number < machine->register_count; number++) {
        uintptr_t *value = &registers->value[bp_register_index(machine, number)];
        if (get_register(&cursor, (int)number, value) != 0)
            *value = 0;
    }
    uintptr_t *link = &registers->value[bp_register_index(machine, machine->return_address)];
    if (!*link && machine->has_link_register)
        *link = saved_link(&cursor, &step);
    uintptr_t pc = registers->value[BP_REGISTER_PC] = *link;
    registers->is_at_call = machine->has_link_register ||
                            read_or_zero(&step, registers->value[BP_REGISTER_SP] - sizeof pc) == pc;
    return pc ? BP_UNWOUND_CALLER : BP_UNWOUND_OUTERMOST;
}

bool bp_unwinder_step_to_caller(struct bp_registers *registers)
{
    struct bp_registers callee = *registers;
    if (bp_unwinder_step(registers, NULL) != BP_UNWOUND_CALLER)
        return false;
    registers->value[BP_REGISTER_PC] = bp_without_signature(registers->value[BP_REGISTER_PC]);
    return bp_registers_settle(&bp_own_machine, &callee, registers);
}
