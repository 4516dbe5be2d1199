/* The search that stands in for _dl_find_object on glibc 2.34. */
#include "preload/base/liberty.h"
#include "preload/host/placement.h"
#include "preload/host/symbols.h"
#include "tests/support/support.h"

#include <dlfcn.h>
#include <pthread.h>

enum { PLUGINS = 4, ROUNDS = 3000 };

struct bp_liberty bp_liberty;

static int expect_found(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD && segment->p_type != PT_GNU_EH_FRAME)
            continue;
        struct bp_placement found = bp_placement_search(start + segment->p_memsz - 1);
        cr_assert(found.link_map, "segment %zu of %s", i, module->dlpi_name);
        cr_expect_str_eq(found.link_map->l_name, module->dlpi_name);
        if (segment->p_type == PT_GNU_EH_FRAME)
            cr_expect_eq(bp_placement_unwind_table(&found), start, "%s", module->dlpi_name);
    }
    return 0;
}

Test(placement, agrees_with_the_loader)
{
    int on_the_stack = dl_iterate_phdr(expect_found, NULL);
    cr_expect_null(bp_placement_search((uintptr_t)&on_the_stack).link_map);
    cr_expect_null(bp_placement_search(0).link_map);
}

static const char *plugins[PLUGINS];
static pthread_rwlock_t in_use[PLUGINS];
static uintptr_t functions[PLUGINS];
static bool is_done;

static void *load(size_t i)
{
    void *handle = dlopen(plugins[i], RTLD_NOW);
    functions[i] = (uintptr_t)dlsym(handle, "function");
    return handle;
}

/* Always the oldest, so that those which stay lie beyond it in the loader's list. */
static void *reload_plugins(void *argument)
{
    void **handles = argument;
    for (size_t round = 0; round < ROUNDS; round++) {
        size_t i = round % PLUGINS;
        pthread_rwlock_wrlock(&in_use[i]);
        dlclose(handles[i]);
        handles[i] = load(i);
        pthread_rwlock_unlock(&in_use[i]);
    }
    bp_store(is_done, true);
    return NULL;
}

Test(placement, misses_no_module_while_another_thread_unloads_others)
{
    const char *source = scratch_write("plugin.c", "void function(void) {}");
    void *handles[PLUGINS];
    bp_note_first_modules();
    for (size_t i = 0; i < PLUGINS; i++) {
        plugins[i] = program_build((struct program){source, "-shared -fPIC", RUNTIME_NONE,
                                                    .name = scratch_printf("plugin%zu.so", i)});
        pthread_rwlock_init(&in_use[i], NULL);
        handles[i] = load(i);
    }
    pthread_t reloader;
    pthread_create(&reloader, NULL, reload_plugins, handles);
    size_t misses = 0;
    for (size_t i = 0; !bp_load(is_done); i = (i + 1) % PLUGINS) {
        if (pthread_rwlock_tryrdlock(&in_use[i]) != 0)
            continue;
        const struct link_map *found = bp_placement_search(functions[i]).link_map;
        misses += found != handles[i];
        pthread_rwlock_unlock(&in_use[i]);
    }
    pthread_join(reloader, NULL);
    cr_expect_eq(misses, 0, "%zu misses", misses);
}
