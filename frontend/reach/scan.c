// Goes through the instructions of a body and the pointers of data, and follows what they mention.
#include "frontend/reach/search.h"

#include "frontend/bodies.h"
#include "frontend/load/definitions.h"
#include "frontend/load/recovery.h"
#include "frontend/load/trace-names.h"
#include "frontend/reach/instance-limits.h"
#include "frontend/reach/open-program.h"
#include "frontend/reach/problems.h"
#include "frontend/reach/reflected-code.h"
#include "frontend/reach/usual-code.h"
#include "frontend/shared-instances.h"

static void scan_location(Reach *reach, const Location *location, bool is_rare) {
    if (!location) return;
    if (location->kind == LOCATION_FUNCTION) (is_rare ? leave_late : reach_method)(reach, location->method);
    if (location->kind == LOCATION_TYPE) name_type(reach, location->handle);
    if (location->kind == LOCATION_DATA || location->kind == LOCATION_STATIC) reach_data(reach, location->data);
    scan_location(reach, location->base, is_rare);
}

static void note_type_query(Reach *reach, const Method *callee) {
    static const char *const relations[] = {"IsAssignableFrom", "IsAssignableTo", "IsSubclassOf", "get_BaseType"};
    if ((reach->current->flags & METHOD_IS_FRAMEWORK) || !type_is_known(callee->owner, "System", "Type")) return;
    reach->has_open_types |= !strcmp(callee->name, "GetGenericTypeDefinition");
    for (size_t i = 0; i < COUNT_OF(relations); i++) reach->relates_types |= !strcmp(callee->name, relations[i]);
}

static void note_own_call(Reach *reach, const Method *callee) {
    if (reach->current->flags & METHOD_IS_FRAMEWORK) return;
    reach->reads_traces |= gives_a_trace(callee);
    reach->runs_any_constructor |=
        (callee->flags & METHOD_IS_FRAMEWORK) && !strcmp(callee->name, "RunClassConstructor");
}

static void expect_reflection(Reach *reach, const Instruction *call) {
    MethodList methods = find_reflected_methods(reach->frontend, call, &reach->scratch);
    FOR_EACH (method, &methods) PUSH(reach->arena, &reach->prospects.all, (Prospect){method, reach->current, NULL});
}

static void scan_direct_call(Reach *reach, Instruction *call, BlockUse use) {
    Frontend *frontend = reach->frontend;
    if (is_settled(call->method)) return;
    // The program's own code and the loops of other code get instances that are made for them.
    const MethodDefinition *caller = method_definition(reach->current);
    bool is_pressing = use == BLOCK_IS_IN_LOOP || (caller && caller->owner->assembly == frontend->input);
    Method *shared =
        use && !is_pressing && prefers_sharing(frontend, call->method) ? shared_instance(frontend, call->method) : NULL;
    if (shared) call->method = shared;
    bool is_late =
        !use || (!method_source(call->method)->is_shared && leaves_callee_late(frontend, call->method, is_pressing));
    (is_late ? leave_late : reach_method)(reach, call->method);
}

static void scan_instruction(Reach *reach, Instruction *instruction, BlockUse use) {
    for (uint32_t i = 0; i < instruction->source_count; i++) scan_location(reach, instruction->sources[i], !use);
    scan_location(reach, instruction->destination, !use);
    if (instruction->op == OP_CALL || instruction->op == OP_CALL_VIRTUAL) {
        note_type_query(reach, instruction->method);
        note_own_call(reach, instruction->method);
        if (use && has_limits(reach->program)) expect_reflection(reach, instruction);
    }
    switch (instruction->op) {
    case OP_CALL: scan_direct_call(reach, instruction, use); break;
    case OP_CALL_VIRTUAL:
    case OP_VIRTUAL_FUNCTION: reach_selector(reach, instruction->method, !use); break;
    case OP_NEW:
    case OP_NEW_VECTOR:
        type_lay_out(instruction->type);
        if (use) construct_type(reach, instruction->type);
        break;
    case OP_CHECK_INIT: reach_initializer(reach, instruction->type); break;
    case OP_UNSUPPORTED: report_problem(reach->frontend, reach->current, instruction->sources[0]->data); break;
    default:
        if (instruction->type) type_lay_out(instruction->type);
    }
}

uint32_t scan_body(Reach *reach, Method *method) {
    const Function *body = method->body;
    reach->current = method;
    bool is_limited = has_limits(reach->program);
    bool has_rare_parts = is_limited || (reach->program->is_open && (method->flags & METHOD_IS_FRAMEWORK));
    const uint8_t *uses = has_rare_parts ? find_block_uses(&reach->scratch, body, is_limited) : NULL;
    method_chain(method)->has_busy_loop = uses && has_busy_loop(body, uses);
    uint32_t count = 0;
    FOR_EACH (block, &body->blocks) {
        BlockUse use = method_chain(method)->is_rare ? BLOCK_IS_RARE : uses ? uses[block->id] : BLOCK_IS_USUAL;
        FOR_EACH_INSTRUCTION (instruction, block) {
            scan_instruction(reach, instruction, use);
            count++;
        }
        for (const Handler *handler = block->handler; handler; handler = handler->outer) {
            if (handler->filter) (is_limited ? leave_late : reach_method)(reach, handler->filter);
            if (handler->caught) type_lay_out(handler->caught);
        }
    }
    arena_reset(&reach->scratch);
    return count;
}

void scan_method(Reach *reach, Method *method) {
    Frontend *frontend = reach->frontend;
    reach->current = method;
    name_for_traces(frontend, method);
    Marker marker = marker_of(frontend, method);
    // The late compiler does what the other markers ask for. These few spare it the commonest requests.
    if (marker && (!reach->program->is_open || marker <= MAY_MAKE_OBJECTS)) reach->markers[marker] = method;
    Function *body = load_body(frontend, method);
    // As on .NET, a fault in a method that may never run shows only if it does.
    if (has_failed(frontend) && method_chain(method)->is_speculative && can_be_late(method)) {
        recover(frontend);
        method->flags |= METHOD_IS_LATE;
    }
    if (!body) return;
    if (frontend->options.preinitialize)
        frontend->options.preinitialize(frontend->options.context, body, &reach->scratch);
    count_compiled(frontend, scan_body(reach, method));
}

void scan_data(Reach *reach) {
    while (reach->pending_data.count) {
        const Data *data = POP(&reach->pending_data);
        if (data->type) construct_type(reach, data->type);
        FOR_EACH (pointer, &data->pointers) {
            if (pointer.data) reach_data(reach, pointer.data);
            if (pointer.method) reach_method(reach, pointer.method);
            bool is_typeof = data->field || (data->type && pointer.offset);
            if (pointer.type && is_typeof) name_type(reach, pointer.type);
            if (pointer.type && !is_typeof) type_lay_out(pointer.type);
        }
    }
}
