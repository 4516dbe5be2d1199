# Only targets that call these ever install anything. They build in a second make, which sees
# what has just been installed.
INSTALL_PACKAGES := packaging/install-packages

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/blockprof
LIBDISPATCH_CACHE := $(CACHE)/libdispatch
ifeq ($(LIBDISPATCH_PREFIX),)
INSTALL_LIBDISPATCH := packaging/install-libdispatch '$(LIBDISPATCH_CACHE)'
ifneq ($(wildcard $(LIBDISPATCH_CACHE)/lib/libdispatch.so),)
export LIBDISPATCH_PREFIX := $(LIBDISPATCH_CACHE)
endif
endif

ifeq ($(OLDEST_GLIBC),)
INSTALL_OLDEST_GLIBC := packaging/install-oldest-glibc '$(CACHE)/glibc-2.34'
export OLDEST_GLIBC := $(wildcard $(CACHE)/glibc-2.34/*/sysroot/lib64)
endif

# Builds use every core, unless the caller chose a number of jobs.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
