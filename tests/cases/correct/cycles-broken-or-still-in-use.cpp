// One cycle is avoided with weak_ptr, one is broken by the block's last run, and one is still reachable from a singleton at exit.
// expect: clean
#include <Block.h>
#include <cstdio>
#include <memory>
#include <string>
#include <unordered_map>

using callback_t = void (^)();

struct Widget {
    callback_t on_click = nullptr;
    int clicks = 0;
    ~Widget() { Block_release(on_click); }
};

static std::unordered_map<std::string, std::shared_ptr<Widget>> &windows() {
    static auto *never_destroyed = new std::unordered_map<std::string, std::shared_ptr<Widget>>;
    return *never_destroyed;
}

static void click_dialog() {
    auto dialog = std::make_shared<Widget>();
    std::weak_ptr<Widget> weak = dialog;
    dialog->on_click = Block_copy(^{ std::printf("dialog %d\n", ++weak.lock()->clicks); });
    dialog->on_click();
}

static void count_down(int from) {
    __block int left = from;
    __block callback_t tick;
    tick = Block_copy(^{
        std::printf("%d\n", left);
        if (--left > 0) tick();
    });
    tick();
    Block_release(tick);
}

static void open_main_window() {
    auto window = std::make_shared<Widget>();
    window->on_click = Block_copy(^{ std::printf("window %d\n", ++window->clicks); });
    windows()["main"] = window;
}

int main() {
    click_dialog();
    count_down(3);
    open_main_window();
    windows()["main"]->on_click();
}
