PAGE_FILES := $(wildcard analyzer/html/page/*)
PAGE_SCRIPTS := $(filter %.js,$(PAGE_FILES))
PAGE_MARKUP := $(filter %.css %.html,$(PAGE_FILES))
BEAUTIFY := js-beautify --end-with-newline

$(BUILD)/obj/blockprof/analyzer/html/page.o: $(PAGE_FILES)

.PHONY: format-page lint-page
# Debian's modules are here, and a Node.js from elsewhere does not look for them.
format-page lint-page: export NODE_PATH := /usr/share/nodejs

format-page:
	@clang-format -i $(PAGE_SCRIPTS)
	@for file in $(PAGE_MARKUP); do $(BEAUTIFY) --quiet --replace $$file || exit; done

lint-page:
	@clang-format --dry-run --Werror $(PAGE_SCRIPTS)
	@for file in $(PAGE_MARKUP); do $(BEAUTIFY) $$file | diff -u $$file - || exit; done
	@eslint --format unix $(PAGE_SCRIPTS)
	@tidy -quiet -errors --drop-empty-elements no $(filter %.html,$(PAGE_FILES))
