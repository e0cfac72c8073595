# Installing pencil, and the files that carry it elsewhere: an archive, a Debian package and a NuGet package.

VERSION := $(shell sed -n 's/.*PENCIL_VERSION "\(.*\)"/\1/p' driver/version.h)
PREFIX ?= /usr/local

ARCHIVE := build/pencil-$(VERSION).tar.gz
DEBIAN_PACKAGE := build/pencil_$(VERSION)_amd64.deb
NUGET_PACKAGE := build/Pencil.Compiler.$(VERSION).nupkg

.PHONY: install uninstall dist

# The pencil that is shipped needs no library but glibc 2.27. Debian has no archive of Zydis, so that lies beside it.

SHIPPED_ARCHIVES := libjansson.a libxml2.a liblzma.a libmd.a libz.a
# Those of the code in it, and of the code that it links into programs.
NOTICED_PACKAGES := libjansson-dev libxml2-dev liblzma-dev libmd-dev zlib1g-dev libzydis-dev musl-dev libbrotli-dev \
    libgcc-s1
SHIPPED := build/shipped/pencil build/shipped/NOTICES
SHIPPED_OBJECTS := $(patsubst %.c,build/%.o,$(wildcard packaging/*.c))

# What `sudo make install` made, a later Make could not replace, unless it lies in a folder of the user's.
build/pencil: | build/shipped $(SHIPPED_OBJECTS)
build/shipped:
	@mkdir -p $@

# A name of the form `symbol@version` asks the linker for that version.
build/shipped/pencil.o: build/driver/main.o $(SHIPPED_OBJECTS) build/libpencil.a | build/shipped
	@rm -f $(@D)/imports.txt
	$(call step,link)
	$(LD) -r --strip-debug --wrap=__libc_start_main $^ $(call library_files,$(SHIPPED_ARCHIVES) libgcc.a) -o $@
	objcopy $(OLDER_NAMES) --redefine-sym fcntl64=fcntl $@
	tools/list-imports $@ $(GLIBC_FILES) > $(@D)/imports.txt
	objcopy $$(awk '{ print "--redefine-sym", $$1 "=" $$1 "@" $$2 }' $(@D)/imports.txt) $@

# Before 2.34 the functions of threads were in libpthread, and the loader must find them before it comes to libc.
build/shipped/pencil: build/shipped/pencil.o
	$(call step,link)
	$(CC) $(LDFLAGS) -s $< -Wl,--wrap=__libc_start_main,-z,relro,-z,now,-rpath,'$$ORIGIN/../lib/pencil:$$ORIGIN' \
	    -lZydis -lm -Wl,--no-as-needed -l:libpthread.so.0 -o $@
	install -m 644 $(call library_files,libZydis.so) $(@D)/$$(objdump -p $@ | grep -o 'libZydis.*')

build/shipped/NOTICES: packaging/make-notices packaging/rules.mk | build/shipped
	@rm -f $@
	$(call step,write)
	packaging/make-notices $(NOTICED_PACKAGES) >$@

MANUALS := $(wildcard docs/*)
INSTALLED := $(SHIPPED) build/pencil.1 packaging/completion.bash $(NUGET_PACKAGE) README.md $(MANUALS)

define install_under
	$(call step,install,$(1))
	install -D build/shipped/pencil "$(1)/bin/pencil"
	install -D -m 644 -t "$(1)/lib/pencil" build/shipped/libZydis.*
	install -D -m 644 build/pencil.1 "$(1)/share/man/man1/pencil.1"
	install -D -m 644 packaging/completion.bash "$(1)/share/bash-completion/completions/pencil"
	install -D -m 644 -t "$(1)/share/pencil" $(NUGET_PACKAGE) build/Pencil.Metal.dll build/Pencil.Metal.xml
	install -D -m 644 -t "$(1)/share/doc/pencil" README.md build/shipped/NOTICES
	install -D -m 644 -t "$(1)/share/doc/pencil/docs" $(MANUALS)
endef

install: $(INSTALLED)
	$(call install_under,$(DESTDIR)$(PREFIX))

uninstall:
	$(call step,remove,pencil from $(DESTDIR)$(PREFIX))
	cd "$(DESTDIR)$(PREFIX)" && rm -rf bin/pencil share/man/man1/pencil.1 share/bash-completion/completions/pencil \
	    lib/pencil share/pencil share/doc/pencil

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

$(NUGET_PACKAGE): $(SHIPPED) packaging/make-nupkg $(wildcard packaging/Pencil.* driver/input/*.targets)
	$(call step,pack)
	packaging/make-nupkg $(VERSION) $@

# `sudo make install` may have left one that cannot be written.
build/pencil.1: packaging/make-manual build/pencil
	@rm -f $@
	$(call step,write)
	packaging/make-manual build/pencil >$@
