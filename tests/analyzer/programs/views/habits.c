/* Ways to use blocks that earn advice, and near misses that must not. Usage: habits NAME COUNT */
#include <Block.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void (^task)(void);

struct frame {
    int id;
    char pixels[4096];
};

volatile long sink;
task slot, kept[1 << 16];

static void large(int i)
{
    struct frame frame = {.id = i};
    task work = Block_copy(^{
      sink += frame.id;
    });
    if (slot)
        Block_release(slot);
    (slot = work)();
}

static void uninvoked(int i)
{
    task work = Block_copy(^{
      sink += i;
    });
    Block_release(work);
}

static void half_invoked(int i)
{
    task work = Block_copy(^{
      sink += i;
    });
    if (slot)
        Block_release(slot);
    slot = work;
    if (i % 2)
        work();
}

static void waiting(int i)
{
    kept[i] = Block_copy(^{
      sink += i;
    });
}

static void at_once(int i)
{
    task work = Block_copy(^{
      sink += i;
    });
    work();
    Block_release(work);
}

static void setter(int i)
{
    if (slot)
        Block_release(slot);
    slot = Block_copy(^{
      sink += i;
    });
    slot();
}

static void drain(void)
{
    slot();
    Block_release(slot);
    slot = NULL;
}

static void queued(int i)
{
    slot = Block_copy(^{
      sink += i;
    });
    drain();
}

static void retained(int i)
{
    if (!slot)
        slot = Block_copy(^{
          sink += i;
        });
    task borrowed = Block_copy(slot);
    borrowed();
    Block_release(borrowed);
}

static void growing(int i)
{
    (kept[i] = Block_copy(^{
       sink += i;
     }))();
    usleep(1000);
}

static void levels_off(int i)
{
    task *entry = &kept[i % 150];
    if (*entry)
        Block_release(*entry);
    (*entry = Block_copy(^{
       sink += i;
     }))();
    usleep(1000);
}

int main(int argc, char **argv)
{
#define HABIT(function)                                                                            \
    {                                                                                              \
#function, function                                                                        \
    }
    static const struct {
        const char *name;
        void (*step)(int);
    } habits[] = {HABIT(large),   HABIT(uninvoked), HABIT(half_invoked), HABIT(waiting),
                  HABIT(at_once), HABIT(setter),    HABIT(queued),       HABIT(retained),
                  HABIT(growing), HABIT(levels_off)};
    for (size_t habit = 0; argc == 3 && habit < sizeof habits / sizeof *habits; habit++) {
        if (strcmp(habits[habit].name, argv[1]) != 0)
            continue;
        for (int i = 0; i < atoi(argv[2]); i++)
            habits[habit].step(i);
        return 0;
    }
    return 2;
}
