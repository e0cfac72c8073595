// Collects what the passes say about the costs that stayed, and puts it in terms of the source.
#pragma once

#include <pthread.h>

#include "frontend/debug/source-text.h"
#include "opt/pipeline.h"

typedef struct PlacedRemark {
    Remark remark;
    // The user's own code nearest to the instruction, which may be in a method of the library that was inlined there.
    const Method *method;
    uint32_t cil_offset;
    SourcePlace place; // It has no line in code that the C# compiler has hidden, such as the tests of a pattern.
} PlacedRemark;

typedef VECTOR(PlacedRemark) PlacedRemarkList;

// It starts zeroed.
typedef struct Remarks {
    pthread_mutex_t lock; // Guards all below.
    Arena arena;
    PlacedRemarkList list;
} Remarks;

// For PipelineOptions.remark, with Remarks as the context.
void collect_remark(void *context, const Remark *remark);
// Once the passes are done: finds the places, sorts by them, and drops repeats.
void place_remarks(Remarks *remarks);
// The remark's sentence, with the inlined method of the library that it is about.
const char *remark_text(const PlacedRemark *remark, Arena *arena);
// On standard error, in the form of a compiler's messages.
void print_remarks(const PlacedRemarkList *list, Arena *scratch);
