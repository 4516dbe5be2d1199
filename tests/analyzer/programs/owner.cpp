// An object that owns a block that captures the object's own shared_ptr.
// A marker must stay on the line of its statement.
// clang-format off
#include <Block.h>
#include <memory>

namespace net {
struct Session : std::enable_shared_from_this<Session> {
    long (^on_data)(const char *, double (*)[3]) = nullptr;
    long received = 0;

    __attribute__((noinline)) void start(int step)
    {
        std::shared_ptr<Session> self = shared_from_this();
        on_data = Block_copy(^(const char *, double (*)[3]) { return self->received += step; }); // @owner
    }
};
} // namespace net

static __attribute__((noinline)) void serve(int step)
{
    auto session = std::make_shared<net::Session>();
    session->start(step);
    session->on_data("", nullptr);
}

int main(int argc, char **)
{
    serve(argc);
    return 0;
}
