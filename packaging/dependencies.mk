# Only targets that call these two ever install anything. They build in a second make, which sees
# what has just been installed.
INSTALL_PACKAGES := packaging/install-packages

LIBDISPATCH_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/blockprof/libdispatch
ifeq ($(LIBDISPATCH_PREFIX),)
INSTALL_LIBDISPATCH := packaging/install-libdispatch '$(LIBDISPATCH_CACHE)'
ifneq ($(wildcard $(LIBDISPATCH_CACHE)/lib/libdispatch.so),)
export LIBDISPATCH_PREFIX := $(LIBDISPATCH_CACHE)
endif
endif

# Builds use every core, unless the caller chose a number of jobs.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
