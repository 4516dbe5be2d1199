// Registers retain, release and destructInstance callbacks with _Block_use_RR2, as an object system does, and prints every call.
// expect: clean
// copies: 3
// needs: dispatch
#include <Block.h>
#include <stdio.h>

struct object { int references; };
typedef struct object *__attribute__((NSObject)) object_ref;

struct callbacks {
    size_t size;
    void (*retain)(const void *), (*release)(const void *), (*destruct_instance)(const void *);
};
void _Block_use_RR2(const struct callbacks *);
_Bool _Block_tryRetain(const void *), _Block_isDeallocating(const void *);

static void retain(const void *object) { printf("retain to %d\n", ++((struct object *)object)->references); }
static void release(const void *object) { printf("release to %d\n", --((struct object *)object)->references); }

static void destruct_instance(const void *block) {
    printf("deallocating %d, revived %d\n", _Block_isDeallocating(block), _Block_tryRetain(block));
}

int main(void) {
    _Block_use_RR2(&(struct callbacks){sizeof(struct callbacks), retain, release, destruct_instance});
    static struct object model = {1};
    object_ref captured = &model;
    for (int i = 0; i < 3; i++) {
        int (^references)(void) = Block_copy(^{ return captured->references; });
        if (_Block_tryRetain(references)) Block_release(references);
        printf("block sees %d\n", references());
        Block_release(references);
    }
    return model.references != 1;
}
