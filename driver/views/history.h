// Records the states that some methods go through on their way from CIL to machine code.
#pragma once

#include <pthread.h>

#include "backend/x86/list-machine.h"
#include "driver/options.h"
#include "driver/reports/remark-list.h"
#include "driver/support/pattern.h"
#include "driver/views/lineage.h"

// A method after a pass or one of the stages that `--after` names.
typedef struct Stage {
    const char *name;
    const Listing *listing;
    const Listing *before; // Null for the first stage in its form. The same as `listing` if the pass changed nothing.
} Stage;

typedef VECTOR(Stage) StageList;

// Only one thread at a time works on a method, so this needs no lock.
typedef struct History {
    Method *method;
    const char *name;
    Match match;
    bool shows_weights;
    const char *note; // What is unusual about the method's fate, as a sentence. Or null.
    StageList stages;
    uint64_t fingerprint; // Of the function, when it was last listed.
    Function *copy; // Of the function after the last run of the pass that the options name, if no stages are kept.
    PlacedRemarkList remarks;
    Arena arena;
    LastingNames names;
    Origins origins;
    const struct History *counterpart; // The same method in the build that --against describes, or null.
    // The rest is for the page alone.
    MethodList callers; // In the whole program, before anything is inlined.
    uint32_t code_size_in_bytes;
    Lineage lineage;
} History;

typedef VECTOR(History *) HistoryList;

// It starts zeroed but for its options. With no pattern in them, it wants the input's own methods.
typedef struct Recorder {
    const Options *options;
    bool wants_every_method;
    pthread_mutex_t lock; // Guards all below.
    Arena arena, scratch;
    Map by_method;
    HistoryList histories;
} Recorder;

// Whether the options ask for one state of the IR as text, which is printed from functions and not from listings.
bool shows_plain_ir(const Options *options);
bool shows_stage(const Options *options, const char *name);
bool is_machine_stage(const char *name);

// Null if the method is not wanted.
History *history_of(Recorder *recorder, Method *method);
// For PipelineOptions, with a recorder as the context.
bool is_recorded(void *context, Method *method);
void record_pass(void *context, const Function *function, const char *pass);
MachineObserver machine_recorder(Recorder *recorder);
// Once the program has been reached, and before it is optimised.
void record_callers(Recorder *recorder, const Program *program);
// Puts the CIL first. It loads types, so it comes after the compilation's last phase.
void record_cil(History *history);
void recorder_free(Recorder *recorder);

// The last with that name or, if the name is null, the last of the IR. Null if there is none.
const Stage *last_stage(const History *history, const char *name);
// The stages to show, in order: all of them, those with the name that the options give, or the last of the IR.
StageList chosen_stages(const History *history, const Options *options, Arena *arena);
