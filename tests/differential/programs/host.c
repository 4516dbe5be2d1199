// Starts a generated program: one that it is linked with, or with -DPLUGIN=PATH one that it loads.
#include <dlfcn.h>
#include <stdio.h>

int run_program(void);

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0); // so that the output shows how far a crashed run came
#ifdef PLUGIN
    void *plugin = dlopen(PLUGIN, RTLD_NOW | PLUGIN_MODE);
    if (!plugin) {
        fprintf(stderr, "%s\n", dlerror());
        return 127;
    }
    int status = ((int (*)(void))dlsym(plugin, "run_program"))();
    dlclose(plugin);
    return status;
#else
    return run_program();
#endif
}
