// Before 2.34, glibc had the functions of threads, dlopen and shm_open in libraries of their own. An executable imports
// them weakly and does not name those libraries, which later systems would load for nothing. On an older system this
// loads them, and binds what the loader has left null.
#include "runtime/exceptions/traces.h"
#include "runtime/linux/process.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

// libc's own way to load a library. Every release before 2.34 has both, and no later one does.
void *open_library(const char *name, int mode) __asm__("__libc_dlopen_mode")
    __attribute__((weak, visibility("default")));
void *find_symbol(void *library, const char *name) __asm__("__libc_dlsym") __attribute__((weak, visibility("default")));

enum { AS_DLOPEN_DOES = INT32_MIN, CANNOT_LOAD = 127 };

typedef struct Imports {
    uintptr_t base;
    const Elf64_Rela *relocations;
    size_t size;
    const Elf64_Sym *symbols;
    const char *names;
} Imports;

// The first program header describes the headers themselves. The loader has added the base to the dynamic section.
static Imports find_imports(void) {
    const Elf64_Phdr *header = (const Elf64_Phdr *)getauxval(AT_PHDR);
    Imports imports = {.base = (uintptr_t)header - header->p_vaddr};
    while (header->p_type != PT_DYNAMIC) header++;
    for (const Elf64_Dyn *entry = (const Elf64_Dyn *)(imports.base + header->p_vaddr); entry->d_tag; entry++) {
        if (entry->d_tag == DT_RELA) imports.relocations = (const Elf64_Rela *)entry->d_un.d_ptr;
        if (entry->d_tag == DT_RELASZ) imports.size = entry->d_un.d_val;
        if (entry->d_tag == DT_SYMTAB) imports.symbols = (const Elf64_Sym *)entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRTAB) imports.names = (const char *)entry->d_un.d_ptr;
    }
    return imports;
}

static void bind_library(const Imports *imports, const char *name) {
    void *library = open_library(name, RTLD_NOW | RTLD_GLOBAL | AS_DLOPEN_DOES);
    if (!library) {
        write_error(name);
        write_error(" cannot be loaded.\n");
        _exit(CANNOT_LOAD);
    }
    for (size_t i = 0; i < imports->size / sizeof *imports->relocations; i++) {
        const Elf64_Rela *relocation = &imports->relocations[i];
        const Elf64_Sym *symbol = &imports->symbols[ELF64_R_SYM(relocation->r_info)];
        void **pointer = (void **)(imports->base + relocation->r_offset);
        if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && !*pointer)
            *pointer = find_symbol(library, imports->names + symbol->st_name);
    }
}

int linux_main_with_glibc(int argument_count, char **arguments) {
    if (open_library) {
        Imports imports = find_imports();
        protect_relocated(PROT_READ | PROT_WRITE);
        bind_library(&imports, "libpthread.so.0");
        bind_library(&imports, "libdl.so.2");
        bind_library(&imports, "librt.so.1");
    }
    return linux_main(argument_count, arguments);
}
