// What the compiler knows of EventSource. corlib-stubs/Library/EventSources.cs has the rest.
#include "frontend/intrinsics/intrinsics.h"
#include "frontend/load/definitions.h"
#include "frontend/settings.h"

#define TRACING "System.Diagnostics.Tracing"
#define EVENT_SOURCE TRACING ".EventSource"

static bool is_turned_off(const Frontend *frontend) {
    return is_switch_set(frontend, EVENT_SOURCE ".IsSupported", "false");
}

// If nothing can listen, what a program would log need not be compiled.
static bool is_enabled(Builder *builder, Method *method, int detail) {
    (void)detail;
    // The virtual machine's own events go through EventPipe, which pencil does not have.
    const Type *source = peek(builder, method->parameters.count - 1)->parts[0]->type;
    bool is_native = source && type_is_known(source, TRACING, "NativeRuntimeEventSource");
    bool may_be = builder->frontend->program->is_open && !is_turned_off(builder->frontend) && !is_native;
    return !may_be && fold_call(builder, method, false);
}

// The sources of a closed program know nothing of themselves.
static bool open_program(Builder *builder, Method *method, int detail) {
    (void)detail;
    Frontend *frontend = builder->frontend;
    if (frontend->program->is_open || is_turned_off(frontend)) return false;
    abandon(builder, new_late_problem(frontend, method_name(builder->scratch, method)));
    return true;
}

const Intrinsic event_source_intrinsics[] = {
    {EVENT_SOURCE, "IsEnabled", ANY_COUNT, is_enabled, 0},
    {EVENT_SOURCE, "get_Name", 0, open_program, 0},
    {EVENT_SOURCE, "get_Guid", 0, open_program, 0},
    {EVENT_SOURCE, "get_Settings", 0, open_program, 0},
    {EVENT_SOURCE, "get_ConstructionException", 0, open_program, 0},
    {EVENT_SOURCE, "get_CurrentThreadActivityId", 0, open_program, 0},
    {EVENT_SOURCE, "GetTrait", 1, open_program, 0},
    {EVENT_SOURCE, "GetSources", 0, open_program, 0},
    {EVENT_SOURCE, "GenerateManifest", ANY_COUNT, open_program, 0},
    {EVENT_SOURCE, "SendCommand", 3, open_program, 0},
    {TRACING ".EventListener", ".ctor", 0, open_program, 0},
    {0},
};
