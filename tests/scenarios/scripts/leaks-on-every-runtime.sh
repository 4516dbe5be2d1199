# `leaks` finds a server's lost blocks and what holds the rest, whichever runtime it has. Two verdicts show which
# path grew, and hold no value from its memory. Each signal that asks it to end gets a verdict.
. "$SCENARIO_TOOLS"
needs jq

cat >server.c <<'END'
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct session { struct session *next; void (^on_close)(void); };
struct session *open_sessions;
void (^volatile slot)(void);

static __attribute__((noinline)) void accept_client(void) {
    char *buffer = malloc(1 << 20);
    snprintf(buffer, 100, "password-%d", 1234 * 1000);
    struct session *session = malloc(sizeof *session);
    *session = (struct session){open_sessions, Block_copy(^{ free(buffer); })};
    open_sessions = session;
}

static __attribute__((noinline)) void wipe_stack(void) {
    volatile char bytes[16384];
    for (unsigned i = 0; i < sizeof bytes; i++) bytes[i] = 0;
}

int main(void) {
    for (int i = 0; i < 12; i++) slot = Block_copy(^{ printf("%d\n", i); });
    slot = 0;
    for (int round = 1;; round++) {
        for (int i = 0; i < 5; i++) accept_client();
        wipe_stack();
        FILE *ready = fopen(round == 1 ? "pid" : "grown", "w");
        fprintf(ready, "%d\n", getpid());
        fclose(ready);
        while (unlink("more")) usleep(10000);
    }
}
END
start() { rm -f pid grown; "$@" >/dev/null 2>&1 & await pid; }
lost() { [[ $(fact "$1" '[.findings[] | select(.kind == "leak") | .count] | add') == 12 ]] || fault "$2: not 12 leaked"; }

ours=${PRELOAD%/*}
for way in -lBlocksRuntime "-L$ours -Wl,-rpath,$ours" "$ours/libBlocksRuntime.a -s" -static '-no-pie -fno-pie'; do
    # shellcheck disable=SC2086
    c server.c $way -o server
    start ./server
    exits 1 "$way" "$BLOCKPROF" leaks -o before.json $!
    lost before.json "$way"
    touch more
    await grown
    exits 1 "$way, later" "$BLOCKPROF" leaks -o after.json $!
    kill $!
done

says 'open_sessions -> struct session'
retained=$(fact after.json '.reachable[0].retained_bytes')
((retained >= 9 << 20 && retained < 11 << 20)) || fault "ten buffers of 1 MiB weigh $retained"
exits 0 diff "$BLOCKPROF" diff before.json after.json
says '5 to 10 blocks: open_sessions -> '
! grep -q 1234000 after.json || fault "the profile holds the program's data"

set -m # or the server would ignore SIGINT
for signal in TERM INT HUP; do
    start env LD_PRELOAD="$PRELOAD" BLOCKPROF_OUTPUT=$signal.json ./server
    kill -$signal $!
    wait $! 2>/dev/null
    [[ $? == $((128 + $(kill -l $signal))) ]] || fault "it did not die of SIG$signal"
    lost $signal.json SIG$signal
done

sleep 30 &
exits 2 "no Blocks" "$BLOCKPROF" leaks $!
says 'does not use Blocks'
kill $!
wait $! 2>/dev/null
exits 2 "no process" "$BLOCKPROF" leaks $!
says "no process $! is running"
finish
