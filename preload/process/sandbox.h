/* preload/process/sandbox.h: lowers bp_liberty before the process could be hurt by what we do. */
#pragma once

/* Call before anything is loaded or mapped for recording. */
void bp_sandbox_check_limits(void);
