# When the profile cannot be saved after the command has run, what was recorded is kept, and can be read.
. "$SCENARIO_TOOLS"
cat >program.c <<'END'
#include <Block.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int (^remove_folder)(void) = Block_copy(^{ return rmdir("results") * argc; });
    remove_folder();
    Block_release(remove_folder);
}
END
c -O0 program.c -o program

for verb in run check; do
    mkdir results
    TMPDIR=$PWD exits 2 $verb "$BLOCKPROF" $verb -o results/profile.json -- ./program
    kept=$(sed -n 's/.*is kept in //p' out)
    [[ $kept && $(fact "$kept" .totals.copies) == 1 ]] || fault "$verb lost the profile: $(cat out)"
done
finish
