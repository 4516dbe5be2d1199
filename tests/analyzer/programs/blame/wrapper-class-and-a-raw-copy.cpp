// A class balances its references through vectors and copies, and a raw copy is forgotten.
#include "handler.h"

#include <vector>

class Callback {
    handler_t block;

public:
    explicit Callback(handler_t handler) : block(Block_copy(handler)) {}
    Callback(const Callback &other) : block(Block_copy(other.block)) {}
    ~Callback() { Block_release(block); }
    handler_t get() const { return block; }
};

void call_from_c(handler_t handler) {
    handler_t raw = Block_copy(handler); // likeliest
    raw();
}

int main(int argc, char **) {
    std::vector<Callback> callbacks;
    Callback first(PRINTING(argc));
    for (int i = 0; i < 5; i++) callbacks.push_back(first);
    call_from_c(callbacks[2].get());
}
