# Installing pencil, and the files that carry it elsewhere: an archive, a Debian package and a NuGet package.

VERSION := $(shell sed -n 's/.*PENCIL_VERSION "\(.*\)"/\1/p' driver/version.h)
PREFIX ?= /usr/local

ARCHIVE := build/pencil-$(VERSION).tar.gz
DEBIAN_PACKAGE := build/pencil_$(VERSION)_amd64.deb
NUGET_PACKAGE := build/Pencil.Compiler.$(VERSION).nupkg

.PHONY: install uninstall dist

MANUALS := $(wildcard docs/*)
INSTALLED := build/pencil build/pencil.1 packaging/completion.bash $(NUGET_PACKAGE) README.md $(MANUALS)

define install_under
	$(call step,install,$(1))
	install -D -s build/pencil "$(1)/bin/pencil"
	install -D -m 644 build/pencil.1 "$(1)/share/man/man1/pencil.1"
	install -D -m 644 packaging/completion.bash "$(1)/share/bash-completion/completions/pencil"
	install -D -m 644 -t "$(1)/share/pencil" $(NUGET_PACKAGE) build/Pencil.Metal.dll build/Pencil.Metal.xml
	install -D -m 644 -t "$(1)/share/doc/pencil" README.md
	install -D -m 644 -t "$(1)/share/doc/pencil/docs" $(MANUALS)
endef

install: $(INSTALLED)
	$(call install_under,$(DESTDIR)$(PREFIX))

uninstall:
	$(call step,remove,pencil from $(DESTDIR)$(PREFIX))
	cd "$(DESTDIR)$(PREFIX)" && rm -rf bin/pencil share/man/man1/pencil.1 share/bash-completion/completions/pencil \
	    share/pencil share/doc/pencil

dist: $(ARCHIVE) $(DEBIAN_PACKAGE) $(NUGET_PACKAGE)

TREE := build/dist/pencil-$(VERSION)
$(TREE): $(INSTALLED)
	@rm -rf $@
	$(call install_under,$@)

$(ARCHIVE): $(TREE)
	$(call step,pack)
	tar --create --gzip --sort=name --owner=0 --group=0 --file $@ --directory $(<D) $(<F)

$(DEBIAN_PACKAGE): $(TREE) packaging/make-deb
	$(call step,pack)
	packaging/make-deb $(VERSION) $(TREE) $@

$(NUGET_PACKAGE): build/pencil packaging/make-nupkg $(wildcard packaging/Pencil.* driver/input/*.targets)
	$(call step,pack)
	packaging/make-nupkg $(VERSION) $@

# `sudo make install` may have left one that cannot be written.
build/pencil.1: packaging/make-manual build/pencil
	@rm -f $@
	$(call step,write)
	packaging/make-manual build/pencil >$@
