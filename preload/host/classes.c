#include "preload/host/classes.h"

enum { MOST_CLASSES = 192 };

static struct {
    uintptr_t address; /* 0 once it is unloaded */
    enum bp_class kind;
} classes[MOST_CLASSES];
static size_t class_count;

static void *stand_in[32];
void *bp_heap_class = stand_in;
uint64_t bp_class_filter;

enum bp_class bp_class_find(uintptr_t word)
{
    for (size_t i = 0; word && i < bp_load(class_count); i++)
        if (bp_load(classes[i].address) == word)
            return classes[i].kind;
    return BP_CLASS_NONE;
}

static void choose_heap_class(void)
{
    size_t i = 0;
    while (i < class_count && !(classes[i].address && classes[i].kind == BP_CLASS_HEAP))
        i++;
    bp_poke(bp_heap_class, i < class_count ? (void *)classes[i].address : stand_in);
}

void bp_class_add(uintptr_t address, enum bp_class kind)
{
    size_t i = 0;
    while (i < class_count && classes[i].address)
        i++;
    if (!address || i == MOST_CLASSES)
        return;
    classes[i].kind = kind;
    bp_store(classes[i].address, address);
    bp_store(class_count, class_count + (i == class_count));
    bp_poke(bp_class_filter, bp_class_filter | UINT64_C(1) << (address / 32 % 64));
    choose_heap_class();
}

void bp_classes_each(void (*visit)(uintptr_t address, void *), void *argument)
{
    for (size_t i = 0; i < class_count; i++)
        if (classes[i].address)
            visit(classes[i].address, argument);
}

void bp_classes_forget(struct bp_range unloaded)
{
    for (size_t i = 0; i < class_count; i++)
        if (bp_within(&unloaded, classes[i].address))
            bp_store(classes[i].address, 0);
    choose_heap_class();
}
