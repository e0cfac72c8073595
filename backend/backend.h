// Turns a closed program into an executable.
#pragma once

#include "backend/native/linked-code.h"
#include "ir/function.h"

typedef struct Layout Layout;
typedef struct MachineObserver MachineObserver;

typedef struct BackendOptions {
    uint32_t thread_count;
    bool strip;
    bool prefers_size;
    uint32_t late_level;             // The OptimizationLevel, for the late compiler.
    bool records_positions;          // Fills in Code.positions.
    const MachineObserver *observer; // Or null.
    // If set, it sees the pieces of the output once that has been written.
    void (*observe_layout)(void *context, const Layout *layout);
    void *layout_context;
} BackendOptions;

// The embedded runtime, parsed. It lives in the given arena. That of an open program has the late compiler in it.
Runtime *runtime_load(Arena *arena, Platform platform, bool is_open);
bool runtime_defines(const Runtime *runtime, const char *symbol);
// Null, or what to do about a library which that function needs, and which the output cannot have.
const char *runtime_lack(const Runtime *runtime, const char *symbol);
// Like linked_code_open, with the archives that pencil carries for such an output.
LinkedCode *linked_code_load(Arena *arena, LinkOptions options, Diagnostics *diagnostics);

// Makes the code that write_executable would, for the observer alone, of just the methods that `is_wanted` accepts.
// That gets the observer's context.
void show_code(Program *program, const Runtime *runtime, const BackendOptions *options,
               bool (*is_wanted)(void *context, Method *method));

// Appends a file for the program's platform to `output`, with only what the runtime's entry point can reach.
// Each body is in SSA, has no unreachable blocks and no critical edges, and has its blocks in layout order.
// Returns null, or a message in the program's arena.
const char *write_executable(Program *program, const Runtime *runtime, const BackendOptions *options, Buffer *output);
