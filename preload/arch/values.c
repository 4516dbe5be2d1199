#include "preload/arch/values.h"

struct bp_value bp_value_load(const struct bp_values *values, struct bp_value address)
{
    const size_t most = BP_LENGTH(values->stores);
    if (address.constant && bp_module_holds(values->module, address.constant, PF_R) &&
        bp_module_holds(values->module, address.constant + sizeof(uintptr_t) - 1, PF_R))
        return (struct bp_value){.constant = bp_word_at(address.constant)};
    for (size_t age = 1; address.slot.base && age <= most && age <= values->store_count; age++) {
        const struct bp_value *store = &values->stores[(values->store_count - age) % most];
        if (store->slot.base == address.slot.base && store->slot.offset == address.slot.offset)
            return (struct bp_value){.constant = store->constant};
    }
    return (struct bp_value){0};
}

void bp_value_store(struct bp_values *values, struct bp_value address, struct bp_value value,
                    uintptr_t pc)
{
    if (!address.slot.base || !value.constant)
        return;
    values->stores[values->store_count++ % BP_LENGTH(values->stores)] =
        (struct bp_value){value.constant, address.slot};
    if (values->visitor->store)
        values->visitor->store(address.slot, value.constant, pc, values->visitor->argument);
}

void bp_visit_constant(const struct bp_values *values, struct bp_value value, uintptr_t pc)
{
    if (value.constant && values->visitor->constant)
        values->visitor->constant(value.constant, pc, values->visitor->argument);
}

void bp_visit_address(const struct bp_values *values, struct bp_value value)
{
    if (value.slot.base && value.slot.base < BP_SLOT_ELSEWHERE && values->visitor->address)
        values->visitor->address(value.slot, values->visitor->argument);
}
