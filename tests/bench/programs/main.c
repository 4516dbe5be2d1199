#include "tests/bench/programs/workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern struct workload __start_workloads[], __stop_workloads[];

int main(int argc, char **argv)
{
    for (struct workload *one = __start_workloads; argc == 3 && one < __stop_workloads; one++) {
        if (strcmp(one->name, argv[1]) == 0) {
            printf("checksum %ld\n", one->run(atol(argv[2])));
            return 0;
        }
    }
    fprintf(stderr, "usage: %s WORKLOAD COUNT\n", argv[0]);
    return 2;
}
