// A function releases what it only borrowed, through a local that is named like a class's member.
#include "handler.h"

class Pair {
    handler_t done[2];

public:
    explicit Pair(handler_t handler) {
        done[0] = Block_copy(handler);
        done[1] = Block_copy(done[0]);
    }
    ~Pair() {
        for (handler_t each : done) Block_release(each);
    }
    handler_t first() const { return done[0]; }
};

int finish(handler_t done) {
    done();
    Block_release(done); // suspect
    return puts("finished");
}

int main(int argc, char **) {
    {
        Pair pair(PRINTING(argc));
        finish(pair.first());
    }
    return puts("done") < 0;
}
