// Under ARC a __block variable is strong, and only alarms that ring clear theirs. The others stay in a cycle; the
// variable should be __weak.
// expect: retain-cycle
// flags: -fobjc-arc
// says: \bAlarm\b
// says: onRing
// says: __weak
// never: _i_[A-Z]|malloc memory
#include "tests/cases/objc/root.h"

static int freed;

@interface Alarm : Root
@property (nonatomic, copy) void (^onRing)(void);
@end

@implementation Alarm
- (void)dealloc { freed++; }
@end

static NOINLINE void arm(int rings) {
    Alarm *alarm = [[Alarm alloc] init];
    __block Alarm *held = alarm;
    alarm.onRing = ^{ held = 0; }; // here
    if (rings)
        alarm.onRing();
}

int main(void) {
    for (int i = 0; i < 10; i++) @autoreleasepool { arm(i % 2); }
    printf("freed %d of 10\n", freed);
}
