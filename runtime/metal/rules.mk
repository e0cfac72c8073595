# The runtime for each kind of kernel: the same core as on Linux, over a platform that needs no library.

# A kernel has no unwind tables, so gdb finds a function's frame only if its first two instructions make it.
PLAIN_PROLOGUES := -fno-shrink-wrap -fno-schedule-insns2
$(KERNEL_CORE_OBJECTS): RUNTIME_FLAGS += $(PLAIN_PROLOGUES) -fno-align-functions -fno-align-jumps
$(addprefix build/runtime/,console.c.o exceptions/exceptions.c.o exceptions/frames.c.o collector/sorting.c.o \
    collector/marking.c.o): RUNTIME_FLAGS += -Os
$(KERNEL_CORE_OBJECTS): runtime/metal/rules.mk

# The last flag keeps the compiler from turning memset's own loop into a call of memset.
METAL_FLAGS := $(RUNTIME_FLAGS) $(PLAIN_PROLOGUES) -ffreestanding -fno-tree-loop-distribute-patterns
objects_in = $(patsubst %,build/%.o,$(wildcard $(1:=/*.c) $(1:=/*.S)))
METAL_FOLDERS := runtime/metal $(addprefix runtime/metal/,devices interrupts math memory processor threads)
METAL_OBJECTS := $(call objects_in,$(METAL_FOLDERS) runtime/metal/multiboot runtime/metal/uefi)

# All is built small, but for what programs spend their time in.
FAST_METAL_OBJECTS := $(call objects_in,runtime/metal/math) build/runtime/metal/memory/strings.c.o
$(filter-out $(FAST_METAL_OBJECTS),$(METAL_OBJECTS)): METAL_FLAGS += -Os
$(METAL_OBJECTS): build/%.o: % runtime/metal/rules.mk
	@mkdir -p $(@D)
	$(call step,compile)
	$(CC) $(LANGUAGE) $(WARNINGS) $(METAL_FLAGS) -MMD -MP -c $< -o $@

build/runtime-multiboot.o: $(call objects_in,runtime/metal/multiboot)
build/runtime-uefi.o: $(call objects_in,runtime/metal/uefi)
build/runtime-multiboot.o build/runtime-uefi.o: \
    $(filter-out %/marking-team.c.o %/heap-stress.c.o,$(KERNEL_CORE_OBJECTS)) $(call objects_in,$(METAL_FOLDERS))
	$(call step,link)
	$(LD) -r --unique $^ -o $@

# The assembly that kernels reference, with its documentation for editors.

METAL_SOURCES := $(sort $(shell find runtime/metal/Pencil.Metal -name '*.cs'))

build/Pencil.Metal.dll: $(METAL_SOURCES) tools/csc
	@mkdir -p $(@D)
	$(call step,csc)
	tools/csc -target:library -nullable:enable -warnaserror -doc:$(@:.dll=.xml) -out:$@ $(METAL_SOURCES)

EMBEDDED += multiboot_runtime uefi_runtime metal_assembly
build/embedded/multiboot_runtime.o: build/runtime-multiboot.o
build/embedded/uefi_runtime.o: build/runtime-uefi.o
build/embedded/metal_assembly.o: build/Pencil.Metal.dll

build/examples/kernels/%.dll: examples/kernels/%.cs build/Pencil.Metal.dll
	@mkdir -p $(@D)
	$(call step,csc)
	tools/csc -nullable:enable -warnaserror -r:build/Pencil.Metal.dll -out:$@ $<

-include $(METAL_OBJECTS:.o=.d)
