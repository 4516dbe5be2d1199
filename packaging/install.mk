# install, uninstall, dist, deb and bundle. Libraries and headers go in folders named blockprof, which
# no loader or compiler searches, so the system's libBlocksRuntime and Block.h are never shadowed.
PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)

MANUAL := $(BUILD)/share/blockprof.1
PKG_CONFIG_FILE := $(BUILD)/share/blockprof-runtime.pc
DOCUMENTS := $(wildcard README.md CHANGELOG.md)

INSTALLED_FILES := bin/blockprof lib/pkgconfig/blockprof-runtime.pc share/man/man1/blockprof.1 \
	share/bash-completion/completions/blockprof
INSTALLED_FOLDERS := lib/blockprof include/blockprof share/doc/blockprof

all: $(MANUAL) $(PKG_CONFIG_FILE)

$(MANUAL): packaging/make-manual packaging/blockprof.1.in $(BUILD)/bin/blockprof
	@mkdir -p $(@D)
	packaging/make-manual $(BUILD)/bin/blockprof >$@

$(PKG_CONFIG_FILE): packaging/blockprof-runtime.pc.in Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

.PHONY: install uninstall dist deb bundle
install: all
	install -D -m 755 -t '$(ROOT)/bin' $(BUILD)/bin/blockprof
	install -D -m 644 -t '$(ROOT)/lib/blockprof' \
		$(addprefix $(BUILD)/lib/,$(filter-out libBlocksRuntime.so,$(LIBRARIES)))
	ln -sf libBlocksRuntime.so.0 '$(ROOT)/lib/blockprof/libBlocksRuntime.so'
	install -D -m 644 -t '$(ROOT)/include/blockprof' $(RUNTIME_HEADERS)/*.h
	install -D -m 644 -t '$(ROOT)/lib/pkgconfig' $(PKG_CONFIG_FILE)
	install -D -m 644 -t '$(ROOT)/share/man/man1' $(MANUAL)
	install -D -m 644 packaging/completion.bash '$(ROOT)/share/bash-completion/completions/blockprof'
	for file in $(DOCUMENTS) $$(find docs -type f); do \
		install -D -m 644 $$file '$(ROOT)/share/doc/blockprof/'$$file || exit; done

uninstall:
	rm -f $(foreach file,$(INSTALLED_FILES),'$(ROOT)/$(file)')
	rm -rf $(foreach folder,$(INSTALLED_FOLDERS),'$(ROOT)/$(folder)')

# Where `make dist`, `make deb` and `make bundle` leave their files.
DIST ?= $(BUILD)

dist:
	@mkdir -p '$(DIST)'
	git archive --prefix=blockprof-$(VERSION)/ -o '$(DIST)/blockprof-$(VERSION).tar.gz' HEAD

# An empty library that is linked to what the preload opens, so that tools can see those too.
OPENED := $(BUILD)/obj/opened-by-preload.so
$(OPENED): preload/build.mk
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -x c /dev/null -Wl,--no-as-needed $(PRELOAD_OPENS) -o $@

deb bundle: $(OPENED)

deb: all
	@mkdir -p '$(DIST)'
	rm -rf '$(DIST)/deb-root'
	$(MAKE) -s install DESTDIR='$(DIST)/deb-root' PREFIX=/usr
	packaging/make-deb '$(DIST)/deb-root' $(OPENED) $(VERSION) '$(DIST)'
	rm -rf '$(DIST)/deb-root'

# The oldest glibc that the bundle must run on.
BUNDLE_GLIBC ?= 2.34
BUNDLE := blockprof-$(VERSION)-$(PRELOAD_ARCH)
BUNDLE_ROOT = $(DIST)/bundle-root

bundle: all
	rm -rf '$(BUNDLE_ROOT)' '$(DIST)/$(BUNDLE).tar.gz'
	umask 022 && $(MAKE) -s install DESTDIR='$(BUNDLE_ROOT)' PREFIX=/$(BUNDLE)
	packaging/make-bundle '$(BUNDLE_ROOT)/$(BUNDLE)' $(OPENED) "$$($(CC) -print-file-name=libiberty.a)"
	packaging/check-glibc $(BUNDLE_GLIBC) '$(BUNDLE_ROOT)/$(BUNDLE)'
	tar -C '$(BUNDLE_ROOT)' --owner=0 --group=0 --sort=name -czf '$(DIST)/$(BUNDLE).tar.gz' $(BUNDLE)
	rm -rf '$(BUNDLE_ROOT)'
