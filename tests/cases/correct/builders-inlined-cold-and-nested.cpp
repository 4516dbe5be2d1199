// Live stack blocks are built by inlined functions, templates, lambdas, other blocks, catch clauses and unlikely branches.
// expect: clean
#include <Block.h>
#include <cstdio>
#include <stdexcept>

using value_t = int (^)();

static __attribute__((noinline)) int call(value_t value) { return value(); }

static __attribute__((noinline)) int evaluate(value_t value, int depth = 3) {
    if (depth > 0) return evaluate(value, depth - 1) + value();
    value_t copy = Block_copy(value);
    int result = copy();
    Block_release(copy);
    return result;
}

static inline __attribute__((always_inline)) int doubled(int x) { return evaluate(^{ return x * 2; }); }

template <typename Number> static int rounded(Number x) { return evaluate(^{ return int(x + 0.5); }); }

static __attribute__((noinline)) int first_caller(int x) { return doubled(x) + doubled(x + 1); }
static __attribute__((noinline)) int second_caller(int x) { return doubled(x) + rounded(x * 1.5) + rounded(x); }

static __attribute__((noinline)) int recovering(int x) {
    value_t outer = ^{ return x; };
    try {
        return call(^int { throw std::range_error(x ? "odd" : "even"); });
    } catch (const std::range_error &error) {
        int initial = error.what()[0];
        return evaluate(^{ return initial + outer(); });
    }
}

int main(int argc, char **) {
    auto lambda = [argc](int x) { return evaluate(^{ return x + argc; }); };
    int total = first_caller(argc) + second_caller(argc) + lambda(4) + recovering(argc);
    total += evaluate(^{ return evaluate(^{ return evaluate(^{ return argc; }); }); });
    if (__builtin_expect(argc == 1, 0)) total += evaluate(^{ return total % 7; });
    std::printf("%d\n", total);
}
