#include "analyzer/analysis/scope.h"

struct bp_scope bp_scope_of(const struct bp_profile *profile, int32_t process)
{
    if (process == BP_NONE)
        return (struct bp_scope){
            {0, profile->site_count}, {0, profile->leak_count}, {0, profile->misuse_count}};
    const struct bp_process *own = &profile->processes[process];
    return (struct bp_scope){{own->first_site, own->first_site + own->site_count},
                             {own->first_leak, own->first_leak + own->leak_count},
                             {own->first_misuse, own->first_misuse + own->misuse_count}};
}
