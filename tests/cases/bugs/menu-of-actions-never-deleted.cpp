// A menu made with new is never deleted, losing its map, the vectors in it and the six blocks in those.
// expect: leak=6
#include <Block.h>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#define NOINLINE __attribute__((noinline))

using action_t = void (^)();

class Menu {
    std::map<std::string, std::vector<action_t>> actions;

public:
    ~Menu() {
        for (auto &entry : actions)
            for (action_t action : entry.second) Block_release(action);
    }
    NOINLINE void add(const std::string &item, action_t action) {
        actions[item].push_back(Block_copy(action)); // here
    }
    NOINLINE void choose(const std::string &item) {
        for (action_t action : actions[item]) action();
    }
};

static NOINLINE void show_context_menu() {
    Menu *menu = new Menu;
    for (std::string item : {"cut", "copy", "paste"})
        for (int pane = 0; pane < 2; pane++)
            menu->add(item, ^{ std::printf("%s in pane %d\n", item.c_str(), pane); }); // here
    menu->choose("copy");
}

int main() {
    show_context_menu();
    std::puts("menu closed");
}
