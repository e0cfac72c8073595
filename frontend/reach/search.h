// One search for all that can run. reach.c drives it, through the three files whose functions are declared here.
#pragma once

#include "frontend/reach/reach-state.h"
#include "frontend/reflection/proof.h"
#include "frontend/reflection/reflection.h"
#include "frontend/reflection/requests.h"
#include "ir/subtypes.h"

typedef VECTOR(Selector *) SelectorList;

// A method that may run, though no code that is sure to be compiled calls it directly.
typedef struct Prospect {
    Method *method, *cause;
    Method *selector; // Null if it is reflection that may call it.
} Prospect;

typedef struct ProspectQueue {
    VECTOR(Prospect) all;
    uint32_t next;
} ProspectQueue;

static inline bool has_waiting(const ProspectQueue *queue) { return queue->next < queue->all.count; }

typedef struct Reach {
    Frontend *frontend;
    Program *program;
    Arena *arena;
    Arena scratch;
    Method *current;      // The method being scanned, or the marker being applied: the cause of what is reached.
    Subtypes constructed; // It watches the receivers of the selectors.
    Map selectors;        // A SelectorList, by the id of their receiver.
    SelectorList interface_selectors;
    TypeList castables;   // The constructed types that are an IDynamicInterfaceCastable, and may claim any interface.
    TypeList receivers;   // Room for those of one type.
    TypeList named;       // The types that reached code or data has in a `typeof`.
    TypeList initialized; // The types whose static constructors Intrinsics.RunStaticConstructor can run.
    Method *markers[MARKER_COUNT]; // Null until the marker is reached.
    VECTOR(Data *) pending_data;
    // These wait until the direct calls have all been followed, and the second until the first is empty too.
    ProspectQueue prospects, poor_prospects;
    MethodList promoted; // Scanned as rare, and now known to be called by usual code.
    bool has_own_prospects, has_profiled_methods;
    Reflection *reflection;
    Requests requests; // In an open program.
    uint32_t next_request;
    Demands demands; // Those of the latest proof, which live in its arena.
    Arena proof_arena;
    uint32_t next_proof; // How many methods are to be scanned before the proof is tried again.
    // What the code outside the class library does.
    bool has_open_types;       // It names one, such as List<>, or calls GetGenericTypeDefinition.
    bool relates_types;        // It asks for a base type, or whether one type is assignable to another.
    bool reads_traces;         // It asks for a stack trace.
    bool runs_any_constructor; // It calls RuntimeHelpers.RunClassConstructor.
} Reach;

// A program that opens is read again from the start, so the rest of this search would be wasted.
static inline bool must_stop(const Frontend *frontend) { return has_failed(frontend) || frontend->reach->opening; }
// Whether anything has been found since the first so many methods were scanned.
static inline bool has_more_to_follow(const Reach *reach, uint32_t scanned_count) {
    return reach->program->reached.count > scanned_count || reach->promoted.count || has_waiting(&reach->prospects) ||
           has_waiting(&reach->poor_prospects);
}

// follow.c: what follows from reaching one thing. `current` is the cause.
void reach_method(Reach *reach, Method *method);
// Unless something else reaches the method. A thunk cannot be late, but what it calls can.
void leave_late(Reach *reach, Method *method);
// Whether nothing more follows from reaching the method again.
bool is_settled(const Method *method);
void reach_selector(Reach *reach, Method *method, bool is_rare);
void take_prospect(Reach *reach, Prospect prospect);
// For a method that was compiled late while a profile was taken.
void reach_profiled_method(Reach *reach, Method *method);
void construct_type(Reach *reach, Type *type);
// For a type whose objects no `new` makes, but which the stubs may make at run time from its descriptor.
void construct_if_possible(Reach *reach, Type *type);
void name_type(Reach *reach, Type *type);
void reach_data(Reach *reach, Data *data);
void reach_initializer(Reach *reach, Type *type);

// scan.c: what a method or data mentions.
void scan_method(Reach *reach, Method *method);
// For a method that has been scanned as rare code. It gives the number of its instructions.
uint32_t scan_body(Reach *reach, Method *method);
void scan_data(Reach *reach);

// whole-program.c: what follows from the program as a whole.
// Opens the program, unless all that its reflection can ask for is known.
void try_proof(Reach *reach);
// Goes on until there is more to follow, or nothing changes.
void settle_program(Reach *reach);
// After this, nothing is loaded on demand. Types that only a signature mentions are left without their fields.
void finish_search(Reach *reach);
