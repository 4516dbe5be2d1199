#include "analyzer/image/arch/registers.h"

#include <string.h>

const struct bp_thread_format *bp_thread_format_of(unsigned elf_number)
{
    static const struct bp_thread_format *const formats[] = {&bp_x86_64_threads,
                                                             &bp_aarch64_threads};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i]->machine->elf_number == elf_number)
            return formats[i];
    return NULL;
}

void bp_thread_add_registers(struct bp_outside_thread *thread, unsigned type, const void *set,
                             size_t size)
{
    const struct bp_thread_format *format = thread->format;
    size_t general_size = format->register_words * sizeof *thread->registers;
    if (type == NT_PRSTATUS && size >= general_size) {
        memcpy(thread->registers, set, general_size);
        thread->pointer = format->pointer_note ? 0 : thread->registers[format->pointer_register];
    } else if (type == NT_FPREGSET && size >= format->vectors_offset + format->vectors_size) {
        memcpy(thread->vectors, (const char *)set + format->vectors_offset, format->vectors_size);
    } else if (type && type == format->pointer_note && size >= sizeof thread->pointer) {
        memcpy(&thread->pointer, set, sizeof thread->pointer);
    }
}

struct bp_image_thread bp_thread_of(const struct bp_outside_thread *thread)
{
    struct bp_image_thread known = {.id = thread->id,
                                    .pointer = thread->pointer,
                                    .is_asleep = thread->format->stopped_call(thread).number >= 0};
    memcpy(known.vectors, thread->vectors, sizeof known.vectors);
    return known;
}

bool bp_waits_for_events(const struct bp_outside_thread *thread)
{
    long call = thread->format->stopped_call(thread).number;
    for (size_t i = 0; i < G_N_ELEMENTS(thread->format->event_calls); i++)
        if (call >= 0 && call == thread->format->event_calls[i])
            return true;
    return false;
}
