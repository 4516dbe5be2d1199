/* Loads the plugin at $PLUGIN, and outlives it. */
#include "scenarios.h"

#include <dlfcn.h>

static void *load_plugin(void)
{
    void *plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
    CHECK(plugin);
    return plugin;
}

static void unload_plugin(void *plugin)
{
    dlclose(plugin);
    CHECK(!dlopen(getenv("PLUGIN"), RTLD_NOW | RTLD_NOLOAD));
}

static void *throw_and_unload(void *unused)
{
    void *plugin = load_plugin();
    CHECK(((int (*)(void))dlsym(plugin, "leaked_by_a_throw"))() == 0);
    unload_plugin(plugin);
    return unused;
}

SCENARIO(thread_exits_after_unloading)
{
    for (int i = 0; i < 20; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, throw_and_unload, NULL);
        pthread_join(thread, NULL);
    }
}

SCENARIO(block_is_released_after_unloading)
{
    void *plugin = load_plugin();
    void *block = ((void *(*)(long))dlsym(plugin, "copy_plain_block"))(1);
    void (*release)(const void *) = dlsym(plugin, "_Block_release");
    unload_plugin(plugin);
    release(block);
}
