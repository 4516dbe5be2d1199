# A signal that only blockprof gets is passed on, before and after one that went to the whole group.
. "$SCENARIO_TOOLS"

cat >server.c <<'END'
#include <signal.h>
#include <stdio.h>

int main(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGRTMIN), sigaddset(&set, SIGRTMIN + 1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    puts("ready"), fflush(stdout);
    int count = 0;
    for (; sigwaitinfo(&set, NULL) == SIGRTMIN;) {
        char name[16];
        sprintf(name, "got%d", ++count);
        FILE *note = fopen(name, "w");
        fputs("yes", note), fclose(note);
    }
    return count;
}
END
c server.c -o server

set -m
"$BLOCKPROF" run -q -o profile.json -- ./server >ready 2>/dev/null &
await ready
count=0
for target in $! -$! $! -$!; do
    kill -RTMIN -- "$target"
    await got$((++count))
done
kill -RTMIN+1 $!
wait $!
status=$?
[[ $status == 4 ]] || fault "four signals came $status times"
finish
