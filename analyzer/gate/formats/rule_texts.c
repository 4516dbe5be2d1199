#include "analyzer/gate/formats/rule_texts.h"

const struct bp_rule_text bp_rule_texts[BP_FINDING_KIND_COUNT] = {
    [BP_FINDING_STACK_ESCAPE] =
        {"A stack block is used after its frame ended.",
         "A block literal lives in its function's frame until it is copied, and later calls "
         "overwrite that memory.",
         "Store the result of Block_copy before the function returns, and release it after its "
         "last use."},
    [BP_FINDING_USE_AFTER_RELEASE] =
        {"A block is invoked or copied after its last release.",
         "The code that used it held no reference of its own, so the block had been freed.",
         "Take a reference with Block_copy while the block is in use, or release it later."},
    [BP_FINDING_OVER_RELEASE] =
        {"A block is released after its last release.",
         "It has more releases than copies. The release that finds it gone is often not the extra "
         "one.",
         "Remove the extra Block_release, or add the Block_copy that it should balance."},
    [BP_FINDING_RETAIN_CYCLE] =
        {"Leaked blocks hold themselves or each other.",
         "Each is kept alive by a capture, a __block variable or an object in the cycle, and "
         "nothing outside reaches them.",
         "Release one reference of the cycle when the work is done, or capture a weak one."},
    [BP_FINDING_LEAK] =
        {"Nothing reaches these heap blocks.",
         "A reference was taken and never given back, so they and their captures are never freed.",
         "Balance the Block_copy with a Block_release before the last pointer is dropped."},
    [BP_FINDING_ABANDONED] =
        {"Only a library's tables reach a handler and the owner that it holds.",
         "The program has let go of both, so it can no longer end the source or channel.",
         "Cancel or close it before its owner is dropped, or capture the owner weakly."},
    [BP_FINDING_POSSIBLE_LEAK] =
        {"Nothing visible reaches these blocks, but they may have an owner.",
         "A function that is still running, or the kernel, may hold a pointer that cannot be seen.",
         "Release them, unless they are meant to last."},
    [BP_FINDING_DANGLING_CAPTURE] =
        {"A captured pointer aims at a frame that has ended.",
         "Copying a block copies the pointer, and not the local variable that it points to.",
         "Capture the value, make the variable __block, or move it to the heap."},
    [BP_FINDING_STACK_RELEASE] =
        {"Block_release is called on a stack block.",
         "That does nothing, so the heap copy that was meant is probably leaked.",
         "Keep the result of Block_copy, and release that."},
    [BP_FINDING_REACHABLE] =
        {"These heap blocks are still held.",
         "The program can reach them, so they are not leaked, but it did not release them.",
         "Release them when their owner is done, or suppress those that are meant to last."},
};
