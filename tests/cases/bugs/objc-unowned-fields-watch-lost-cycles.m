// A live window points to two panels, by a weak and an unsafe_unretained property. Neither owns its
// panel, and each panel is in a cycle with its block.
// expect: retain-cycle=2
// flags: -fobjc-arc
// says: -\[Panel\(Events\) listenFor:times:\]
#include "tests/cases/objc/root.h"

@interface Panel : Root
@property (nonatomic, copy) int (^onEvent)(void);
@property (nonatomic) int events;
@end

@implementation Panel
@end

@implementation Panel (Events)
- (void)listenFor:(int)event times:(int)times {
    self.onEvent = ^{ return self.events += event * times; }; // here
}
@end

@interface Window : Root
@property (nonatomic, strong) Root *content;
@property (nonatomic, weak) Panel *focused;
@property (nonatomic, unsafe_unretained) Panel *hovered;
@end

@implementation Window
@end

Window *window;

static NOINLINE Panel *open_panel(void) {
    Panel *panel = [[Panel alloc] init];
    [panel listenFor:1 times:2];
    return panel;
}

static NOINLINE void open_window(void) {
    window = [[Window alloc] init];
    window.focused = open_panel();
    window.hovered = open_panel();
}

int main(void) {
    @autoreleasepool { open_window(); }
    puts("opened");
}
