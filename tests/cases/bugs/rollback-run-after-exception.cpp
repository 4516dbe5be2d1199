// A transaction registers a stack block as its rollback, and the catch clause runs it after the exception has unwound that frame.
// expect: stack-escape
#include <cstdio>
#include <stdexcept>

#define NOINLINE __attribute__((noinline))

void (^rollback)();
static int balance = 100;

static NOINLINE void set_rollback(void (^undo)()) { rollback = undo; }

static NOINLINE void debit(int amount) {
    balance -= amount;
    if (balance < 0) throw std::runtime_error("overdrawn");
}

static NOINLINE void transfer(int amount) {
    set_rollback(^{ balance += amount; }); // here
    debit(amount);
    set_rollback(nullptr);
}

static NOINLINE void run_statement(int amount) {
    char statement[16384];
    std::snprintf(statement, sizeof statement, "transfer %d", amount);
    transfer(amount);
    std::puts(statement);
}

int main(int argc, char **) {
    try {
        run_statement(500 * argc);
    } catch (const std::exception &error) {
        rollback(); // here
        std::printf("%s; balance is %d\n", error.what(), balance);
    }
}
