/* preload/stacks/own_space.h: this process, as the unwinder reads it. Call exclusively. */
#pragma once
#include "preload/stacks/unwinder.h"

extern BP_HIDDEN struct bp_address_space bp_own_space;
