# The runtime of an open program: the usual one, and the compiler built once more by the runtime's rules.

# What compiles one method. tests/frontend/on-demand-test.c gets the same.
ON_DEMAND_PARTS := base/% ir/% opt/% backend/codegen/% backend/x86/% \
    $(addprefix frontend/,settings.o read/% load/% import/% intrinsics/% interop/% bodies.o shared-instances.o)
# IR text and its verifier, the listings, and what decodes instructions for the unwind tables.
ON_DEMAND_LEFT_OUT := ir/text/% ir/verify.o backend/x86/list-% backend/x86/frame-states.o
ON_DEMAND_OBJECTS := $(filter-out $(ON_DEMAND_LEFT_OUT:%=build/%),$(filter $(ON_DEMAND_PARTS:%=build/%),$(OBJECTS)))

LATE_LINKING := descriptors linker piece runtime-object selector-slots shake trace-tables
LATE_DESCRIBING := $(addprefix backend/,link/layout.c formats/elf-file.c formats/elf-tables.c) \
    $(wildcard backend/debug/dwarf*.c)
# What reads files, or finds the SDK.
LATE_LEFT_OUT := $(addprefix frontend/read/,assembly-files.c framework.c mapped-files.c satellites.c)
LATE_SOURCES := $(filter-out late/linux/% late/metal/%,$(sort $(shell find late -name '*.[cS]')))
LATE_OBJECTS := $(patsubst %,build/carried/%.o,$(LATE_SOURCES) $(LATE_LINKING:%=backend/link/%.c) $(LATE_DESCRIBING) \
    $(addprefix frontend/reflection/,invokers.c rows.c) \
    $(filter-out $(LATE_LEFT_OUT),$(ON_DEMAND_OBJECTS:build/%.o=%.c)))
LATE_LINUX_OBJECTS := $(patsubst %,build/carried/%.o,$(wildcard late/linux/*.c))
LATE_METAL_OBJECTS := $(patsubst %,build/carried/%.o,$(wildcard late/metal/*.c))

# These are the C library, so the C compiler must not turn one of them into a call of itself.
$(LATE_METAL_OBJECTS): RUNTIME_FLAGS += -ffreestanding
$(LATE_OBJECTS) $(LATE_LINUX_OBJECTS) $(LATE_METAL_OBJECTS): build/carried/%.o: % late/rules.mk
	@mkdir -p $(@D)
	$(call step,compile)
	$(CC) $(LANGUAGE) $(WARNINGS) $(RUNTIME_FLAGS) -mno-direct-extern-access -DPER_THREAD= -MMD -MP -c $< -o $@

# Only the names that start with `pencil_` stay global, so that the compiler's and the runtime's do not meet. zlib's
# inflate goes in too, as a program must not need a library in order to run its own code.
build/late-compiler.o: $(LATE_OBJECTS) $(LATE_LINUX_OBJECTS)
build/late-compiler-metal.o: $(LATE_OBJECTS) $(LATE_METAL_OBJECTS)
build/late-compiler.o build/late-compiler-metal.o:
	$(call step,link)
	$(LD) -r --unique $^ $(call library_files,libz.a libgcc.a) -o $@
	objcopy --wildcard --keep-global-symbol='pencil_*' $(OLDER_NAMES) $@

build/open-runtime.o: build/runtime.o build/late-compiler.o
build/open-multiboot.o: build/runtime-multiboot.o build/late-compiler-metal.o
build/open-uefi.o: build/runtime-uefi.o build/late-compiler-metal.o
build/open-runtime.o build/open-multiboot.o build/open-uefi.o:
	$(call step,link)
	$(LD) -r --unique $^ -o $@

build/open-imports.txt: build/open-runtime.o tools/list-imports
	$(call step,list)
	tools/list-imports $< $(GLIBC_FILES) > $@

EMBEDDED += open_runtime open_imports open_multiboot_runtime open_uefi_runtime
build/embedded/open_multiboot_runtime.o: build/open-multiboot.o
build/embedded/open_uefi_runtime.o: build/open-uefi.o
build/embedded/open_runtime.o: build/open-runtime.o
build/embedded/open_imports.o: build/open-imports.txt

-include $(patsubst %.o,%.d,$(LATE_OBJECTS) $(LATE_LINUX_OBJECTS) $(LATE_METAL_OBJECTS))
