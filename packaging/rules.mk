# Installing pencil, and the files that carry it elsewhere: an archive, a Debian package and a NuGet package.

VERSION := $(shell sed -n 's/.*PENCIL_VERSION "\(.*\)"/\1/p' driver/version.h)
PREFIX ?= /usr/local

ARCHIVE := build/pencil-$(VERSION).tar.gz
DEBIAN_PACKAGE := build/pencil_$(VERSION)_amd64.deb
NUGET_PACKAGE := build/Pencil.$(VERSION).nupkg

.PHONY: install uninstall dist

# What is installed, as it lies under a prefix.
TREE := build/dist/pencil-$(VERSION)
MANUALS := README.md $(wildcard docs/*)

$(TREE): build/pencil build/pencil.1 packaging/completion.bash $(NUGET_PACKAGE) $(MANUALS)
	@rm -rf $@
	install -D -s build/pencil $@/bin/pencil
	@install -D -m 644 build/pencil.1 $@/share/man/man1/pencil.1
	@install -D -m 644 packaging/completion.bash $@/share/bash-completion/completions/pencil
	@install -D -m 644 -t $@/share/pencil $(NUGET_PACKAGE) build/Pencil.Metal.dll build/Pencil.Metal.xml
	@install -D -m 644 -t $@/share/doc/pencil README.md
	@install -D -m 644 -t $@/share/doc/pencil/docs $(filter docs/%,$(MANUALS))

install: $(TREE)
	mkdir -p "$(DESTDIR)$(PREFIX)"
	cp -R --remove-destination $(TREE)/. "$(DESTDIR)$(PREFIX)"

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -rf bin/pencil share/man/man1/pencil.1 share/bash-completion/completions/pencil \
	    share/pencil share/doc/pencil

dist: $(ARCHIVE) $(DEBIAN_PACKAGE) $(NUGET_PACKAGE)

$(ARCHIVE): $(TREE)
	tar --create --gzip --sort=name --owner=0 --group=0 --file $@ --directory $(<D) $(<F)

$(DEBIAN_PACKAGE): $(TREE) packaging/make-deb
	packaging/make-deb $(VERSION) $(TREE) $@

NUGET_FILES := packaging/Pencil.targets driver/input/Pencil.Notes.targets build/Pencil.Metal.dll README.md
$(NUGET_PACKAGE): build/pencil packaging/Pencil.nuspec $(NUGET_FILES)
	install -D -s build/pencil build/dist/tools/pencil
	dotnet pack packaging/Pencil.nuspec --version $(VERSION) --output build -v:q

build/pencil.1: packaging/make-manual build/pencil
	packaging/make-manual build/pencil >$@
