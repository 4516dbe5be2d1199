/* The classes that a block's `isa` points at. An object runtime may fill them in. A program that is
 * not position-independent has its own copies, so the library must not bind to these directly. */
#include "runtime/abi.h"

void *_NSConcreteStackBlock[32];
void *_NSConcreteGlobalBlock[32];
void *_NSConcreteMallocBlock[32];
void *_NSConcreteAutoBlock[32];
void *_NSConcreteFinalizingBlock[32];
void *_NSConcreteWeakBlockVariable[32];
