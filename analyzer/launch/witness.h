/* analyzer/launch/witness.h: tells a signal sent to our process group from one sent to us alone.
 * The two look the same to the receiver, so an idle child in the group is asked if it got one too.
 */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

struct bp_witness {
    pid_t pid; /* not positive if it could not be started; it then sees nothing */
    int line;
};

/* The signals to ask about must be blocked. `command` is the end of our own argv. */
struct bp_witness bp_witness_start(char *const *command);

/* Call once for each signal that we take. */
bool bp_witness_also_got(const struct bp_witness *witness, int signal);
void bp_witness_end(const struct bp_witness *witness);
