/* tests/cases/objc/root.h: a root class for the Objective-C cases. libobjc2 comes without one. */
#pragma once
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

#ifdef __OBJFW_RUNTIME_ABI__
#import <ObjFW/ObjFW.h>
#define Root OFObject
#else
#include <objc/runtime.h>
void *_Block_copy(const void *);
BOOL objc_create_block_classes_as_subclasses_of(Class);
#if !__has_feature(objc_arc)
#include <objc/objc-arc.h>
#endif

__attribute__((objc_root_class)) @interface Root { Class isa; }
@end

@implementation Root
+ (void)load { objc_create_block_classes_as_subclasses_of(self); }
+ (instancetype)alloc { return class_createInstance(self, 0); }
- (instancetype)init { return self; }
- (void)_ARCCompliantRetainRelease {}
- (void)dealloc { object_dispose(self); }
#if __has_feature(objc_arc)
- (id)copy { return (__bridge_transfer id)_Block_copy((__bridge void *)self); } // only blocks are sent this
#else
- (id)copy { return _Block_copy(self); }
- (instancetype)retain { return objc_retain(self); }
- (void)release { objc_release(self); }
#endif
@end
#endif
