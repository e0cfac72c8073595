// See "JIT Compilation Interface" in gdb's manual, and tools/perf/Documentation/jit-interface.txt in Linux.
#include "late/linux/tools.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ir/program.h"
#include "late/debug-object.h"
#include "late/platform.h"

typedef struct DebugEntry {
    struct DebugEntry *next, *previous;
    const void *object;
    uint64_t size;
} DebugEntry;

typedef enum DebugAction { NO_ACTION, ADD_ENTRY, REMOVE_ENTRY } DebugAction;

typedef struct DebugList {
    uint32_t version;
    DebugAction action;
    DebugEntry *changed, *first;
} DebugList;

// gdb finds these two by their names, and stops in the second.
DebugList debug_list __asm__("__jit_debug_descriptor") = {.version = 1};
void stop_for_debugger(void) __asm__("__jit_debug_register_code");

__attribute__((noinline)) void stop_for_debugger(void) { __asm__ volatile("" : : : "memory"); }

static Arena arena;
static Map entries; // By the address of the code.

static bool is_being_debugged(void) {
    enum { BREAKPOINT = 0xcc };
    return *(const volatile uint8_t *)(uintptr_t)stop_for_debugger == BREAKPOINT;
}

static void tell_debugger(DebugAction action, DebugEntry *entry) {
    debug_list.action = action;
    debug_list.changed = entry;
    stop_for_debugger();
}

static void add_debug_entry(Arena *scratch, const Piece *code) {
    Buffer object = make_debug_object(scratch, code);
    DebugEntry *entry = malloc(sizeof *entry + object.size);
    if (!entry) return;
    *entry = (DebugEntry){debug_list.first, NULL, memcpy(entry + 1, object.bytes, object.size), object.size};
    if (entry->next) entry->next->previous = entry;
    debug_list.first = entry;
    map_put(&arena, &entries, (uintptr_t)code->address, entry);
    tell_debugger(ADD_ENTRY, entry);
}

void late_platform_retract(const void *code) {
    DebugEntry *entry = map_get(&entries, (uintptr_t)code);
    if (!entry) return;
    map_put(&arena, &entries, (uintptr_t)code, NULL);
    if (entry->next) entry->next->previous = entry->previous;
    *(entry->previous ? &entry->previous->next : &debug_list.first) = entry->next;
    tell_debugger(REMOVE_ENTRY, entry);
    free(entry);
}

// A set-user-id program has no settings.
static const char *setting(const char *name, const char *older_name) {
    const char *value = secure_getenv(name);
    return value ? value : secure_getenv(older_name);
}

bool wants_perf_map(void) {
    enum { MAP_AND_DUMP = 1, MAP_ALONE = 3 };
    const char *text = setting("DOTNET_PerfMapEnabled", "COMPlus_PerfMapEnabled");
    long kind = text ? strtol(text, NULL, 16) : 0;
    return kind == MAP_AND_DUMP || kind == MAP_ALONE;
}

// Anyone can foresee the name, so the file must be new. That also refuses a symbolic link.
static int open_perf_map(void) {
    const char *folder = setting("DOTNET_PerfMapJitDumpPath", "COMPlus_PerfMapJitDumpPath");
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/perf-%d.map", folder ? folder : "/tmp", getpid()) >= PATH_MAX) return -1;
    unlink(path); // An earlier process may have had this id.
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (file < 0) dprintf(STDERR_FILENO, "DOTNET_PerfMapEnabled: %s: %m\n", path);
    return file;
}

static void add_to_perf_map(Arena *scratch, const Piece *code) {
    static bool is_opened;
    static int file = -1;
    if (!is_opened && wants_perf_map()) file = open_perf_map();
    is_opened = true;
    if (file < 0) return;
    char *name = (char *)method_name(scratch, code->method);
    for (char *end = name; (end = strchr(end, '\n'));) *end = ' ';
    dprintf(file, "%lx %x %s\n", (uintptr_t)code->address, code->size, name);
}

void late_platform_announce(Arena *scratch, const Piece *code) {
    add_to_perf_map(scratch, code);
    // With -g, a debugger that attaches later or reads a core finds all that was compiled before.
    if (code->method->owner->program->debug_level != DEBUG_NONE || is_being_debugged()) add_debug_entry(scratch, code);
}
