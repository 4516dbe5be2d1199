/* preload/hooks/objfw_methods.h: leads the -copy, -retain and -release of ObjFW's blocks to the
 * hooks. Its compiler may have put the runtime's own functions inside them, where no detour sees
 * the call. */
#pragma once
#include <link.h>
#include <stdbool.h>

/* Call exclusively, before the module's constructors. Returns false if the module is ObjFW and one
 * of those methods could not be found. */
bool bp_objfw_redirect_methods(const struct link_map *link_map);
