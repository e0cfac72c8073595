// What the files of reachability share. What it finds out about a type is in the IR's TypeUse, for all to read.
#pragma once

#include "frontend/load/sources.h"

typedef struct ReachState {
    MethodList extra_roots; // Reached, and these types constructed, whether or not the program needs them.
    TypeList extra_types;
    bool is_speculating;    // What is reached from now on is there only because reflection might use it.
    const char *opening;    // Once something needs the late compiler: as in Findings. The search then ends.
    Map reported;           // The problems that the user has been told of.
    Map recursive_counts;   // By MethodDefinition: how many of its instances were reached through another of them.
    Map instance_counts;    // For instance-limits.c, by definition.
    uint64_t compiled_size; // Likewise.
    Map wishes;             // For reflected-code.c, by MethodDefinition.
    Map granted;            // Likewise, by type id.
    TypeList open_services, wanted_interfaces; // Likewise.
    uint32_t deep_instance_count;              // Of reached methods whose type arguments nest deeply.
} ReachState;

// How a method came to be reached.
typedef struct MethodChain {
    Method *reached_from;
    Method *called_by;     // The first to call it virtually.
    Method *cause;         // What was being scanned when it was reached: its caller, or what constructs its receiver.
    bool is_rare;          // Only rare code calls it so far, but it cannot be late.
    bool is_called_rarely; // As a selector: only rare code calls it so far.
    bool has_busy_loop;
    bool is_speculative; // Only reflection is expected to lead to it.
} MethodChain;

static inline MethodChain *method_chain(const Method *method) {
    MethodSource *source = method_source(method);
    if (!source->chain) source->chain = NEW(&method->owner->program->arena, MethodChain);
    return source->chain;
}
