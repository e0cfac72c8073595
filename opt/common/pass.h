// What every pass is given, and what it must give back. Only opt/pipeline.c calls a pass.
#pragma once

#include "ir/function.h"

typedef enum OptimizationLevel { OPTIMIZE_NONE, OPTIMIZE_SPEED, OPTIMIZE_SIZE } OptimizationLevel;

// Why something that costs time is still in a function.
typedef struct Remark {
    const Method *method;   // The function's own. For a static constructor that runs at run time, that constructor.
    const InlineSite *site; // With `cil_offset`, as in an Instruction.
    uint32_t cil_offset;
    const char *pass;
    const char *text; // In source terms. It and `site` last only for the call.
} Remark;

typedef struct PassInfo {
    const char *name;
    const char *summary;
    bool is_optional;
} PassInfo;

typedef struct World World; // See opt/program/world.h.

typedef struct PassContext {
    Arena *scratch;
    OptimizationLevel level;
    World *world;                   // Null unless the program is closed.
    Method *const *representatives; // For merge-functions alone. See opt/program/equal-functions.h.
    const char *pass;               // The name of the pass that is running.
    void (*remark)(void *context, const Remark *remark);
    void *remark_context;
} PassContext;

// Returns whether it changed the function. No pass leaves a block that the entry cannot reach.
typedef bool PassFunction(Function *function, const PassContext *context);

// Makes a remark for each thing that its pass has left in a finished function. It changes nothing.
typedef void PassExplainer(Function *function, const PassContext *context);
