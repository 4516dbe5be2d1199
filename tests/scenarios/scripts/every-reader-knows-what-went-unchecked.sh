# A run that could not see leaks is known as such by the gate, the report and diff alike, from its saved
# profile too.
. "$SCENARIO_TOOLS"
needs jq

cat >program.c <<'END'
#include <Block.h>
#include <stdio.h>

void (^volatile slot)(void);

int main(int argc, char **argv) {
    for (int i = 0; i < 10; i++) {
        slot = Block_copy(^{ printf("%d\n", i); });
        if (argc == 1) Block_release(slot);
    }
    slot = 0;
}
END
c program.c -o program

exits 0 whole "$BLOCKPROF" run -q -o whole.json -- sh -c './program; ./program leak'
exits 2 "a lost profile" "$BLOCKPROF" run -q -o lost.json -- sh -c './program; ulimit -f 1; ./program leak'
mkdir sanitized
c -fsanitize=address program.c -o sanitized/program
exits 0 forwarded "$BLOCKPROF" run -q -o forwarded.json -- \
    sh -c './program; ASAN_OPTIONS=detect_leaks=0 sanitized/program leak'
exits 0 "little memory" "$BLOCKPROF" run -q -o confined.json -- sh -c './program; ulimit -v 30000; ./program leak'

[[ $(fact whole.json '[.processes[].unchecked[]] | length') == 0 ]] || fault "a whole run has unchecked kinds"
for run in lost forwarded confined; do
    exits 2 "$run, check" "$BLOCKPROF" check $run.json
    [[ $(fact $run.json '[.processes[] | select(.unchecked | index("leak"))] | length') == 1 ]] ||
        fault "$run: the report does not name one unchecked process"
    exits 2 "$run, diff" "$BLOCKPROF" diff --threshold 0 whole.json $run.json
    says 'unchecked'
    never 'fixed|[Ll]eaked.*-100'
done
exits 0 "only what was checked" "$BLOCKPROF" check --fail-on stack-escape --runtime host -- ./program leak
finish
