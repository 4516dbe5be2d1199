/* preload/process/sandbox.h: lowers bp_liberty before the process could be hurt by what we do. */
#pragma once
#include <stdbool.h>

/* Call once the settings are read. */
void bp_sandbox_check_tools(void);

/* Call before anything is loaded or mapped for recording. If not, the launcher is told why. */
bool bp_sandbox_has_room(void);
