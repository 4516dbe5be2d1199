// A library loaded with dlopen hands its host a stack block, which the host calls after the plugin's entry point has returned.
// expect: stack-escape
// plugin: yes
#include <dlfcn.h>
#include <stdio.h>

typedef int (^codec_t)(int);

#ifdef PLUGIN
void plugin_register(void (*add_codec)(codec_t), int key) {
    add_codec(^(int byte) { return byte ^ key; }); // here
}
#else
static codec_t codec;

static void add_codec(codec_t added) { codec = added; }

static __attribute__((noinline)) void load(const char *name) {
    char path[8192];
    snprintf(path, sizeof path, "%s", name);
    void *plugin = dlopen(path, RTLD_NOW);
    void (*entry)(void (*)(codec_t), int) = dlsym(plugin, "plugin_register");
    entry(add_codec, 0x20);
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    load(argv[1]);
    int encoded = codec('a'); // here
    printf("encoded %c\n", encoded);
    return 0;
}
#endif
