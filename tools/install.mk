# Installing and packaging. The program holds its Lua library, so it needs nothing from the checkout.

PACKAGE := anim-runtime
PREFIX ?= /usr/local
BINDIR = $(PREFIX)/bin
DATADIR = $(PREFIX)/share
DOCDIR = $(DATADIR)/doc/$(PACKAGE)
MAN_PAGE = $(DATADIR)/man/man1/runtime.1
COMPLETION = $(DATADIR)/bash-completion/completions/runtime
PACKAGE_DATA = $(DATADIR)/$(PACKAGE)

.PHONY: install uninstall dist deb test-install test-fresh

$(BUILD)/runtime.1: $(BUILD)/runtime
	@$< describe-commands man >$@

$(BUILD)/runtime.bash: $(BUILD)/runtime
	@$< describe-commands bash >$@

# $(call install_tree,FOLDER,PATHS) copies the files under PATHS, with their paths, to FOLDER.
install_tree = find $(wildcard $(2)) -type f ! -name '*.bake' ! -name '*.partial' -exec sh -c 'for file; do install -D -m 644 "$$file" "$$0/$$file" || exit; done' "$(DESTDIR)$(1)" {} +

install: $(BUILD)/runtime $(BUILD)/runtime.1 $(BUILD)/runtime.bash
	install -D -m 755 $(BUILD)/runtime "$(DESTDIR)$(BINDIR)/runtime"
	install -D -m 644 $(BUILD)/runtime.1 "$(DESTDIR)$(MAN_PAGE)"
	install -D -m 644 $(BUILD)/runtime.bash "$(DESTDIR)$(COMPLETION)"
	@$(call install_tree,$(DOCDIR),README.md LICENSE docs)
	@$(call install_tree,$(PACKAGE_DATA),lua/types config scripts)

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/runtime" "$(DESTDIR)$(MAN_PAGE)" "$(DESTDIR)$(COMPLETION)"
	rm -rf "$(DESTDIR)$(DOCDIR)" "$(DESTDIR)$(PACKAGE_DATA)"

# The source as last committed.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(PACKAGE)-$(VERSION)/ -o $(BUILD)/$(PACKAGE)-$(VERSION).tar.gz HEAD

deb:
	@$(SETUP) build deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) $(PARALLEL) -s install PREFIX=/usr DESTDIR=$(abspath $(BUILD)/deb/root)
	@CC="$(CC)" tools/make-deb $(PACKAGE) $(VERSION) $(BUILD)/deb $(BUILD)

test-install: $(BUILD)/runtime
	@$(SETUP) deb
	$(RUN_TESTS) tests/install

# Needs root, the network and some minutes. SUITE and MIRROR choose the Debian.
test-fresh:
	@$(SETUP) fresh
	tools/test-fresh $(BUILD)/fresh
