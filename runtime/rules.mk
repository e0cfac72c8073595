# The runtime, which pencil links into each program. It follows abi/thread.h, not CFLAGS, and has a section for each
# function and variable so that pencil can leave out those that a program does not reach.

RUNTIME_FLAGS := -O2 -march=x86-64 -fPIE -fvisibility=hidden -ffixed-r15 -fno-omit-frame-pointer -mno-red-zone \
    -ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables -fno-stack-protector -fcf-protection=none \
    -fno-plt -fno-strict-aliasing -U_FORTIFY_SOURCE
RUNTIME_SOURCES := $(filter-out runtime/metal/% runtime/c-library/% runtime/linux/lazy/stubs.S,\
    $(sort $(shell find runtime -name '*.[cS]')))
# The stack protector reads its canary from the C library's thread, which a kernel lacks. So the core is built twice.
RUNTIME_OBJECTS := $(RUNTIME_SOURCES:%=build/hardened/%.o)
KERNEL_CORE_OBJECTS := $(patsubst %,build/%.o,$(filter-out runtime/linux/%,$(RUNTIME_SOURCES)))
both_objects = $(1:%=build/runtime/%.c.o) $(1:%=build/hardened/runtime/%.c.o)

LAZY_STUBS := build/runtime/linux/lazy/stubs.S.o
library_files = $(foreach name,$1,$$($(CC) -print-file-name=$(name)))
GLIBC_FILES := $(call library_files,libm.so.6 libc.so.6 libpthread.so.0 libdl.so.2 librt.so.1)
# From 2.38, glibc's headers give these functions new names, under which they also read binary numbers.
OLDER_NAMES := $(foreach name,strtol strtoul strtoll strtoull,--redefine-sym __isoc23_$(name)=$(name)) \
    --redefine-sym __isoc23_sscanf=__isoc99_sscanf

build/runtime-without-stubs.o: $(RUNTIME_OBJECTS)
build/runtime.o: build/runtime-without-stubs.o $(LAZY_STUBS)
build/runtime-without-stubs.o build/runtime.o:
	$(call step,link)
	$(LD) -r --unique $^ -o $@
	objcopy $(OLDER_NAMES) $@

$(LAZY_STUBS): build/runtime-lazy-imports.txt
build/runtime-lazy-imports.txt: build/runtime-without-stubs.o tools/list-lazy-imports
	$(call step,list)
	tools/list-lazy-imports $< $(call library_files,libz.so.1 libcrypto.so.3 libssl.so.3 libgssapi_krb5.so.2) > $@

# Programs spend little time in these, and nearly all have them or ask ICU through them. So they are built small.
SMALL_SOURCES := processor relocate start exceptions/faults exceptions/traces \
    $(addprefix collector/,budgets collector finalizers handles heap heap-stress large-objects marking-team) \
    $(addprefix collector/,mortal-objects stack-roots strays) \
    $(addprefix linux/,charsets control-groups kernel-text marking-helpers memory memory-limits older-glibc process) \
    $(addprefix linux/,relocate-image system/errors) \
    $(addprefix linux/icu/,calendars load-icu locale-data locales number-formats time-zones)
$(call both_objects,$(SMALL_SOURCES)): RUNTIME_FLAGS += -Os
# The C compiler's own `rep stosb` is several times slower than memset on some processors.
$(call both_objects,collector/large-objects): RUNTIME_FLAGS += -fno-builtin
$(RUNTIME_OBJECTS) $(KERNEL_CORE_OBJECTS): runtime/rules.mk

$(RUNTIME_OBJECTS): build/hardened/%.o: %
	@mkdir -p $(@D)
	$(call step,compile)
	$(CC) $(LANGUAGE) $(WARNINGS) $(RUNTIME_FLAGS) -fstack-protector-strong -MMD -MP -c $< -o $@

$(KERNEL_CORE_OBJECTS) $(LAZY_STUBS): build/%.o: %
	@mkdir -p $(@D)
	$(call step,compile)
	$(CC) $(LANGUAGE) $(WARNINGS) $(RUNTIME_FLAGS) -MMD -MP -c $< -o $@

build/runtime-imports.txt: build/runtime.o tools/list-imports
	$(call step,list)
	tools/list-imports $< $(GLIBC_FILES) > $@

EMBEDDED += runtime imports
build/embedded/runtime.o: build/runtime.o
build/embedded/imports.o: build/runtime-imports.txt

-include $(RUNTIME_OBJECTS:.o=.d) $(KERNEL_CORE_OBJECTS:.o=.d)
