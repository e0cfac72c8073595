// Adds counters to each method: one at its entry, two before each branch, and a call of the runtime before each call
// whose target is not known. No edge changes, since a branch's own condition picks its counter. They are plain statics,
// so they go along when a body is inlined, and the counts are those of the method wherever it runs.
#include "opt/profile/profile.h"

#include <string.h>

#include "abi/profile.h"
#include "opt/common/edit.h"

typedef struct Instrumenter {
    Program *program;
    Arena *scratch;
    Data *counters, *plan;
    Buffer lines;
    Method *count_target;
    bool *is_target; // By method id: a delegate or a pointer may lead to it.
} Instrumenter;

static Data *add_data(Program *program, const char *name, const Buffer *bytes) {
    Data *data = program_add_data(program, name, bytes ? (uint32_t)bytes->size + 1 : 0, sizeof(uint64_t));
    if (bytes) data->bytes = arena_copy(&program->arena, buffer_text(bytes), data->size);
    data->is_reached = true;
    return data;
}

static Method *add_runtime_function(Program *program, const char *symbol) {
    Method *method = program_add_method(program, program->object_type, symbol);
    method->flags = METHOD_IS_STATIC | METHOD_FRAMEWORK_FLAGS | METHOD_IS_REACHED;
    method->native_symbol = symbol;
    return method;
}

static int32_t take_counters(const Instrumenter *instrumenter, uint32_t size) {
    instrumenter->counters->size += size;
    return (int32_t)(instrumenter->counters->size - size);
}

static Location *emit(Function *function, Instruction *position, Opcode op, Storage storage, uint32_t count,
                      Location *const *sources) {
    Location *result = storage ? new_local(function, storage, NULL) : NULL;
    instruction_insert_before(position, instruction_new(function, op, result, count, sources));
    return result;
}

static void count_before(const Instrumenter *instrumenter, Function *function, Instruction *position, Location *index) {
    Location counter = {.kind = LOCATION_STATIC, .storage = STORAGE_I8, .data = instrumenter->counters, .index = index};
    counter.scale = index ? sizeof(uint64_t) : 0;
    counter.offset = take_counters(instrumenter, (index ? 2 : 1) * sizeof(uint64_t));
    Location *old = emit(function, position, OP_MOVE, STORAGE_I8, 1, (Location *[]){new_location(function, counter)});
    Location *sum =
        emit(function, position, OP_ADD, STORAGE_I8, 2, (Location *[]){old, new_integer(function, STORAGE_I8, 1)});
    instruction_insert_before(position, new_move(function, new_location(function, counter), sum));
}

static void count_branch(Instrumenter *instrumenter, Function *function, Instruction *branch) {
    Location *holds = emit(function, branch, OP_COMPARE, STORAGE_I4, 2, branch->sources);
    branch->previous->condition = branch->condition;
    count_before(instrumenter, function, branch, holds);
    buffer_format(&instrumenter->lines, "branch %u %s\n", branch->cil_offset, condition_name(branch->condition));
}

static void count_call(Instrumenter *instrumenter, Function *function, Instruction *call) {
    Location *target = call->sources[call->source_count - 1];
    if (call->op == OP_CALL_VIRTUAL) target = emit(function, call, OP_TYPE_OF, STORAGE_REF, 1, call->sources);
    int32_t offset = take_counters(instrumenter, sizeof(CallCounters));
    emit(function, call, OP_CALL, STORAGE_VOID, 2,
         (Location *[]){new_data_address(function, instrumenter->counters, offset), target});
    call->previous->method = instrumenter->count_target;
    buffer_format(&instrumenter->lines, "call %u\n", call->cil_offset);
}

static void note_targets(const Instrumenter *instrumenter, const Instruction *instruction) {
    for (uint32_t i = 0; i < instruction->source_count; i++)
        if (instruction->sources[i]->kind == LOCATION_FUNCTION)
            instrumenter->is_target[instruction->sources[i]->method->id] = true;
    if (instruction->op != OP_VIRTUAL_FUNCTION || !instruction->method->selector) return;
    FOR_EACH (target, &instruction->method->selector->targets) instrumenter->is_target[target.method->id] = true;
}

static void instrument_function(Instrumenter *instrumenter, Function *function) {
    Arena *scratch = instrumenter->scratch;
    buffer_format(&instrumenter->lines, "method %s\n",
                  name_in_profile(scratch, method_name(scratch, function->method)));
    count_before(instrumenter, function, function->blocks.items[0]->first, NULL);
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            note_targets(instrumenter, instruction);
            if (instruction->site) continue;
            if (instruction->op == OP_BRANCH) count_branch(instrumenter, function, instruction);
            if (instruction->op == OP_CALL_VIRTUAL || instruction->op == OP_CALL_INDIRECT)
                count_call(instrumenter, function, instruction);
        }
    }
}

static void point_at(const Instrumenter *instrumenter, size_t offset, DataPointer pointer) {
    pointer.offset = (uint32_t)offset;
    PUSH(&instrumenter->program->arena, &instrumenter->plan->pointers, pointer);
}

static void add_name(const Instrumenter *instrumenter, Data *names, Buffer *text, DataPointer target) {
    Arena *scratch = instrumenter->scratch;
    const char *name = target.type ? type_name(scratch, target.type) : method_name(scratch, target.method);
    name = name_in_profile(scratch, name);
    point_at(instrumenter, instrumenter->plan->size + offsetof(TargetName, address), target);
    point_at(instrumenter, instrumenter->plan->size + offsetof(TargetName, name),
             (DataPointer){.data = names, .addend = (int32_t)text->size});
    instrumenter->plan->size += sizeof(TargetName);
    buffer_append(text, name, strlen(name) + 1);
}

static void write_plan(const Instrumenter *instrumenter, const char *default_file) {
    Program *program = instrumenter->program;
    Data *plan = instrumenter->plan, *names = add_data(program, "profile names", NULL);
    Buffer text = {.arena = &program->arena};
    buffer_append(&text, default_file, strlen(default_file) + 1);
    point_at(instrumenter, offsetof(ProfilePlan, lines),
             (DataPointer){.data = add_data(program, "profile lines", &instrumenter->lines)});
    point_at(instrumenter, offsetof(ProfilePlan, counters), (DataPointer){.data = instrumenter->counters});
    point_at(instrumenter, offsetof(ProfilePlan, default_file), (DataPointer){.data = names});
    plan->size = sizeof(ProfilePlan);
    FOR_EACH (type, &program->constructed) add_name(instrumenter, names, &text, (DataPointer){.type = type});
    FOR_EACH (method, &program->reached)
        if (method->body && instrumenter->is_target[method->id])
            add_name(instrumenter, names, &text, (DataPointer){.method = method});
    names->bytes = text.bytes;
    names->size = (uint32_t)text.size;
    plan->bytes = arena_allocate(&program->arena, plan->size);
    uint64_t name_count = (plan->size - sizeof(ProfilePlan)) / sizeof(TargetName);
    memcpy(plan->bytes + offsetof(ProfilePlan, name_count), &name_count, sizeof name_count);
}

void instrument_program(Program *program, const char *default_file) {
    Arena scratch = {0};
    Instrumenter instrumenter = {.program = program, .scratch = &scratch, .lines = {.arena = &scratch}};
    instrumenter.counters = add_data(program, "profile counters", NULL);
    instrumenter.plan = add_data(program, "profile plan", NULL);
    instrumenter.count_target = add_runtime_function(program, COUNT_TARGET_SYMBOL);
    Method *start = add_runtime_function(program, START_PROFILE_SYMBOL);
    instrumenter.is_target = NEW_ARRAY(&scratch, bool, program->methods.count);
    FOR_EACH (data, &program->data)
        FOR_EACH (pointer, &data->pointers)
            if (pointer.method && data->is_reached) instrumenter.is_target[pointer.method->id] = true;
    FOR_EACH (method, &program->reached) {
        if (!method->body) continue;
        instrument_function(&instrumenter, method->body);
        if (!method->export_symbol || strcmp(method->export_symbol, "pencil_main") != 0) continue;
        Instruction *first = method->body->blocks.items[0]->first;
        emit(method->body, first, OP_CALL, STORAGE_VOID, 1,
             (Location *[]){new_data_address(method->body, instrumenter.plan, 0)});
        first->previous->method = start;
    }
    write_plan(&instrumenter, default_file);
    arena_free(&scratch);
}
