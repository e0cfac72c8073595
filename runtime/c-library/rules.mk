# What pencil links with a user's objects, and into a static file. backend/native/built-in-archives.c says when.

# Debian's musl-dev has it here.
MUSL_ARCHIVE ?= /usr/lib/x86_64-linux-musl/libc.a

# Each source is a member of an archive, and is linked only if something names one of its symbols.
SUPPORT_FLAGS := -O2 -march=x86-64 -fPIE -ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables \
    -fno-stack-protector -fcf-protection=none -fno-builtin -fno-tree-loop-distribute-patterns -U_FORTIFY_SOURCE
support_objects = $(patsubst %,build/%.o,$(sort $(wildcard runtime/c-library/*.c runtime/c-library/$1/*.[cS])))
SUPPORT_OBJECTS := $(sort $(call support_objects,shared) $(call support_objects,static))

$(SUPPORT_OBJECTS): build/%.o: % runtime/c-library/rules.mk
	@mkdir -p $(@D)
	$(call step,compile)
	$(CC) $(LANGUAGE) $(WARNINGS) $(SUPPORT_FLAGS) -MMD -MP -c $< -o $@

build/runtime/c-library/static/error-texts.c.o: build/error-texts.txt
build/error-texts.txt: build/tools/list-error-texts.o
	$(call step,list)
	$(CC) $(CFLAGS) $(LDFLAGS) $< -o $(<:.o=)
	$(<:.o=) > $@

build/shared-support.a: $(call support_objects,shared)
build/static-support.a: $(call support_objects,static)
build/shared-support.a build/static-support.a:
	@rm -f $@
	$(call step,archive)
	$(AR) qcS $@ $^

# `$(call gather,ARCHIVES,PATTERN)` makes an archive of the members of others whose names do not match.
define gather
	$(call step,archive)
	rm -rf $@ $@.members && mkdir $@.members
	for archive in $1; do $(AR) x --output $@.members $$archive || exit 1; done
	$(AR) qcSD $@ $$(ls $@.members/* | grep -Ev '$2' | LC_ALL=C sort)
	rm -r $@.members
endef

# Decimal floating point is most of libgcc, and split stacks need the help of a linker.
build/compiler-support.a: runtime/c-library/rules.mk
	$(call gather,$(call library_files,libgcc.a),bid|_[sdt]d|morestack)
build/unwinder.a: runtime/c-library/rules.mk
	$(call gather,$(call library_files,libgcc_eh.a),emutls)
build/zlib.a: runtime/c-library/rules.mk
	$(call gather,$(call library_files,libz.a),^$$)
build/brotli.a: runtime/c-library/rules.mk
	$(call gather,$(call library_files,libbrotlienc.a libbrotlidec.a libbrotlicommon.a),^$$)

build/all-imports.txt: tools/list-imports
	$(call step,list)
	tools/list-imports --all $(GLIBC_FILES) > $@

EMBEDDED += shared_support static_support compiler_support unwinder musl zlib brotli all_imports
build/embedded/shared_support.o: build/shared-support.a
build/embedded/static_support.o: build/static-support.a
build/embedded/compiler_support.o: build/compiler-support.a
build/embedded/unwinder.o: build/unwinder.a
build/embedded/musl.o: $(MUSL_ARCHIVE)
build/embedded/zlib.o: build/zlib.a
build/embedded/brotli.o: build/brotli.a
build/embedded/all_imports.o: build/all-imports.txt

-include $(SUPPORT_OBJECTS:.o=.d)
