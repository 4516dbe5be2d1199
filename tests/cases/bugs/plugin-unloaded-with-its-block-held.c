// A plugin keeps a heap block in one of its globals and is unloaded without releasing it.
// expect: leak=1
// plugin: yes
#include <Block.h>
#include <dlfcn.h>
#include <stdio.h>

#ifdef PLUGIN
int (^scale)(int);

int plugin_start(int factor) {
    scale = Block_copy(^(int x) { return x * factor; }); // here
    return scale(7);
}
#else
static __attribute__((noinline)) void try_plugin(const char *path) {
    void *plugin = dlopen(path, RTLD_NOW);
    int (*start)(int) = (int (*)(int))dlsym(plugin, "plugin_start");
    printf("plugin answers %d\n", start(6));
    dlclose(plugin);
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    try_plugin(argv[1]);
    puts("plugin unloaded");
    return 0;
}
#endif
