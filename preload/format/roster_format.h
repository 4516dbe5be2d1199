/* preload/format/roster_format.h: what processes tell `blockprof run` and `check`, through the pipe
 * named by BLOCKPROF_PROGRAMS. A pipe needs no disk space and has no size limit, so a run that can
 * leave no profile is still counted. Each entry is written whole, in one call. */
#pragma once
#include <limits.h>
#include <stdint.h>

enum bp_roster_news {
    BP_ROSTER_LAUNCHED,   /* the process is to become this program */
    BP_ROSTER_SETTLED,    /* it did and has the preload, or the exec failed */
    BP_ROSTER_USES_BLOCKS /* and `caveat` applies if no profile of it turns up */
};

struct bp_roster_entry {
    int32_t pid;
    uint8_t news, caveat;
    uint16_t path_size; /* of the program's absolute path, which follows with no end mark */
};

enum { BP_ROSTER_LONGEST_PATH = PIPE_BUF - sizeof(struct bp_roster_entry) };
