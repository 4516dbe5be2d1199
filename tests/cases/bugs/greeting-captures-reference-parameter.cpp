// A block captures a C++ reference, which is a pointer to the caller's local, and runs after that caller returned.
// expect: dangling-capture
#include <Block.h>
#include <cstdio>

#define NOINLINE __attribute__((noinline))

struct User { int id; char name[8192]; };
void (^pending)();

static NOINLINE void greet_later(const User &user) {
    pending = Block_copy(^{ std::printf("hello, user %d\n", user.id); }); // here
}

static NOINLINE void log_in(int id) {
    User user;
    user.id = id;
    std::snprintf(user.name, sizeof user.name, "user%d", id);
    greet_later(user);
    std::puts(user.name);
}

int main(int argc, char **) {
    log_in(argc);
    pending(); // here
    Block_release(pending);
}
