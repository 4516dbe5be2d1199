#include "preload/stacks/unwinder.h"
#include "preload/arch/readable.h"
#include "preload/host/symbols.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <libunwind.h>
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
    int32_t table[][2];
};
enum { UNSIGNED_4 = 0x03, SIGNED_4_FROM_HEADER = 0x3b };

struct step {
    const struct bp_registers *registers;
    bool (*read)(uintptr_t address, uintptr_t *word);
    bool in_tables, found_table;
};

static unw_addr_space_t space;
static __typeof__(unw_init_remote) *init_remote;
static __typeof__(unw_step) *step_cursor;
static __typeof__(unw_get_reg) *get_register;
static int (*search_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                           void *);

static int find_function(unw_addr_space_t in, unw_word_t pc, unw_proc_info_t *function,
                         int needs_rules, void *argument)
{
    struct step *step = argument;
    struct dl_find_object module;
    if (_dl_find_object((void *)pc, &module) != 0 || !module.dlfo_eh_frame)
        return -UNW_ENOINFO;
    const struct table_header *header = module.dlfo_eh_frame;
    if (header->count_encoding != UNSIGNED_4 || header->table_encoding != SIGNED_4_FROM_HEADER)
        return -UNW_ENOINFO;
    unw_dyn_info_t table = {
        .start_ip = (uintptr_t)module.dlfo_map_start,
        .end_ip = (uintptr_t)module.dlfo_map_end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = (uintptr_t)header,
                  .table_data = (uintptr_t)header->table,
                  .table_len = header->count * sizeof *header->table / sizeof(unw_word_t)},
    };
    step->in_tables = true;
    int result = search_table(in, pc, &table, function, needs_rules, argument);
    step->in_tables = false;
    step->found_table = result == 0;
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

static int read_memory(unw_addr_space_t in, unw_word_t address, unw_word_t *word, int write,
                       void *argument)
{
    (void)in;
    const struct step *step = argument;
    struct dl_find_object module;
    if (write)
        return -UNW_EINVAL;
    if (!step->in_tables) {
        /* Without a table libunwind guesses, and would follow any pointer to do it. */
        if (!step->found_table)
            return -UNW_EINVAL;
        if (step->read && step->read(address, word))
            return 0;
        if (_dl_find_object((void *)address, &module) != 0 &&
            !bp_is_readable(address, sizeof *word))
            return -UNW_EINVAL;
    }
    *word = bp_word_at(address);
    return 0;
}

static int read_register(unw_addr_space_t in, unw_regnum_t number, unw_word_t *word, int write,
                         void *argument)
{
    (void)in;
    if (write || number < 0 || number >= BP_REGISTER_COUNT)
        return -UNW_EBADREG;
    *word = ((const struct step *)argument)->registers->value[number];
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
                                        .access_reg = read_register};
    /* A program that links to the same library needs its pipe. */
    void *shared = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
    void *library = shared ? shared : dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
    __typeof__(unw_create_addr_space) *create = dlsym(library, NAME_OF(unw_create_addr_space));
    __typeof__(unw_set_caching_policy) *set_caching =
        dlsym(library, NAME_OF(unw_set_caching_policy));
    init_remote = dlsym(library, NAME_OF(unw_init_remote));
    step_cursor = dlsym(library, NAME_OF(unw_step));
    get_register = dlsym(library, NAME_OF(unw_get_reg));
    search_table = dlsym(library, NAME_OF(UNW_OBJ(dwarf_search_unwind_table)));
    if (!create || !set_caching || !init_remote || !step_cursor || !get_register || !search_table)
        return false;
    unw_addr_space_t new_space = create(&accessors, 0);
    if (!new_space)
        return false;
    int first = free_descriptor_from(0), second = free_descriptor_from(first + 1);
    set_caching(new_space, UNW_CACHE_NONE);
    if (!shared)
        close_pipe(first, second);
    bp_store(space, new_space);
    return true;
}

bool bp_unwinder_is_loaded(void)
{
    return bp_load(space) != NULL;
}

struct bp_range bp_function_at(uintptr_t pc)
{
    unw_proc_info_t function = {0};
    if (!space || find_function(space, pc, &function, false, &(struct step){0}) != 0)
        return (struct bp_range){0};
    return (struct bp_range){function.start_ip, function.end_ip};
}

enum bp_unwound bp_unwinder_step(struct bp_registers *registers,
                                 bool (*read)(uintptr_t address, uintptr_t *word))
{
    struct bp_registers callee = *registers;
    struct step step = {.registers = &callee, .read = read};
    unw_cursor_t cursor;
    if (!space || init_remote(&cursor, space, &step) != 0)
        return BP_UNWOUND_NO_TABLE;
    int result = step_cursor(&cursor);
    if (result < 0 || !step.found_table)
        return BP_UNWOUND_NO_TABLE;
    for (int number = 0; number < BP_REGISTER_COUNT; number++)
        if (get_register(&cursor, number, &registers->value[number]) != 0)
            registers->value[number] = 0;
    return result && registers->value[BP_REGISTER_PC] ? BP_UNWOUND_CALLER : BP_UNWOUND_OUTERMOST;
}

void bp_unwinder_return_past(struct bp_registers *registers, bool (*is_passed)(uintptr_t pc))
{
    struct bp_registers walked = *registers;
    for (uintptr_t pc; bp_is_in_libc(pc = walked.value[BP_REGISTER_PC]) || is_passed(pc);) {
        uintptr_t sp = walked.value[BP_REGISTER_SP];
        /* Beyond a signal's frame, every register matters. */
        if (bp_unwinder_step(&walked, NULL) != BP_UNWOUND_CALLER ||
            walked.value[BP_REGISTER_SP] <= sp ||
            bp_word_at(walked.value[BP_REGISTER_SP] - sizeof sp) != walked.value[BP_REGISTER_PC]--)
            break;
        if (is_passed(pc))
            *registers = walked;
    }
    for (unsigned i = 0; i < BP_REGISTER_PC; i++)
        if (i != BP_REGISTER_SP && !(BP_CALLEE_SAVED >> i & 1))
            registers->value[i] = 0;
}
