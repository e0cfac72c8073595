#include "frontend/import/builder.h"

#include "base/unicode.h"
#include "frontend/import/calls.h"
#include "frontend/import/importer.h"
#include "frontend/load/recovery.h"
#include "ir/evaluate.h"

void start_block(Builder *builder, Block *block) {
    builder->block = block;
    builder->has_ended = block == NULL;
}

Block *new_block(Builder *builder) {
    return builder->has_ended ? NULL : function_add_block(builder->function, builder->block->handler);
}

Location *temporary(Builder *builder, Storage storage, Type *type) {
    return new_local(builder->function, storage_widened(storage), storage == STORAGE_REF ? type : NULL);
}

Location *integer(Builder *builder, Storage storage, int64_t value) {
    return new_integer(builder->function, storage, value);
}

static void append(Builder *builder, Instruction *instruction) {
    instruction->cil_offset = builder->cil_offset;
    if (!builder->has_ended) block_append(builder->block, instruction);
}

// A struct on the stack stays where it was loaded from until something could change it there.
static void copy_borrowed(Builder *builder) {
    Function *function = builder->function;
    for (uint32_t i = 0; i < builder->stack.count; i++) {
        Value *value = &builder->stack.items[i];
        if (!value->is_borrowed) continue;
        Slot *slot = new_slot(function, value->type, value->type->size, value->type->alignment);
        Location *copy = new_slot_access(function, slot, 0, STORAGE_STRUCT, value->type);
        append(builder,
               instruction_new(function, OP_MOVE, copy, 1, (Location *[]){new_location(function, *value->memory)}));
        value->memory = new_location(function, *copy);
        value->is_borrowed = false;
    }
    builder->has_borrowed = false;
}

Instruction *emit(Builder *builder, Opcode op, Location *destination, uint32_t source_count, Location *const *sources) {
    uint32_t effects = opcode_effects(op);
    bool may_write = (effects & (WRITES_MEMORY | ENDS_BLOCK)) || (destination && location_is_memory(destination));
    if (builder->has_borrowed && may_write) copy_borrowed(builder);
    Instruction *instruction = instruction_new(builder->function, op, destination, source_count, sources);
    append(builder, instruction);
    if (effects & ENDS_BLOCK) builder->has_ended = true;
    return instruction;
}

Location *emit_copy(Builder *builder, Location *source, Type *type) {
    return EMIT(builder, OP_MOVE, temporary(builder, source->storage, type), source)->destination;
}

static bool is_number(const Location *location) {
    return location->kind == LOCATION_INTEGER || location->kind == LOCATION_FLOAT;
}

Location *emit_operation(Builder *builder, Opcode op, Storage result, Location *a, Location *b) {
    int64_t bits = 0;
    if (is_number(a) && (!b || is_number(b)) &&
        evaluate(op, result, a->storage, (int64_t[]){a->integer, b ? b->integer : 0, 0}, &bits)) {
        LocationKind kind = storage_is_float(result) ? LOCATION_FLOAT : LOCATION_INTEGER;
        return new_location(builder->function, (Location){.kind = kind, .storage = result, .integer = bits});
    }
    return emit(builder, op, temporary(builder, result, NULL), b ? 2 : 1, (Location *[]){a, b})->destination;
}

Location *emit_offset(Builder *builder, Location *address, int64_t offset) {
    if (offset == 0 && address->storage != STORAGE_REF) return address;
    if (address->kind == LOCATION_SLOT_ADDRESS && offset > 0 && address->offset + offset < address->slot->size)
        return new_slot_address(builder->function, address->slot, (int32_t)(address->offset + offset));
    Storage storage = address->storage == STORAGE_I8 ? STORAGE_I8 : STORAGE_BYREF;
    return emit_operation(builder, OP_ADD, storage, address, integer(builder, STORAGE_I8, offset));
}

static bool is_fixed_address(const Location *location) {
    return location_is_constant(location) && !is_number(location);
}

bool condition_is_known(Condition condition, const Location *a, const Location *b, bool *holds) {
    if (is_number(a) && is_number(b)) {
        *holds = evaluate_condition(condition, a->storage, a->integer, b->integer);
        return true;
    }
    bool are_types = a->kind == LOCATION_TYPE && b->kind == LOCATION_TYPE;
    bool has_null =
        (is_fixed_address(a) && location_is_integer(b, 0)) || (is_fixed_address(b) && location_is_integer(a, 0));
    if ((condition != CONDITION_EQ && condition != CONDITION_NE) || !(are_types || has_null)) return false;
    *holds = (are_types && a->handle == b->handle) == (condition == CONDITION_EQ);
    return true;
}

Location *emit_compare(Builder *builder, Condition condition, Location *a, Location *b) {
    bool holds = false;
    if (condition_is_known(condition, a, b, &holds)) return integer(builder, STORAGE_I4, holds);
    Instruction *compare = EMIT(builder, OP_COMPARE, temporary(builder, STORAGE_I4, NULL), a, b);
    compare->condition = condition;
    return compare->destination;
}

Location *emit_select(Builder *builder, Condition condition, Location *a, Location *b, Location *yes, Location *no) {
    bool holds = false;
    if (condition_is_known(condition, a, b, &holds)) return holds ? yes : no;
    Instruction *select = EMIT(builder, OP_SELECT, temporary(builder, yes->storage, NULL), a, b, yes, no);
    select->condition = condition;
    return select->destination;
}

void emit_null_check(Builder *builder, Location *address) {
    if (!is_fixed_address(address) && address != builder->this_object) EMIT(builder, OP_CHECK_NULL, NULL, address);
}

void emit_jump(Builder *builder, Block *target) {
    if (builder->has_ended) return;
    emit(builder, OP_JUMP, NULL, 0, NULL);
    PUSH(&builder->function->arena, &builder->block->successors, target);
}

void emit_branch(Builder *builder, Condition condition, Location *a, Location *b, Block *yes, Block *no) {
    if (builder->has_ended) return;
    EMIT(builder, OP_BRANCH, NULL, a, b)->condition = condition;
    PUSH(&builder->function->arena, &builder->block->successors, yes);
    PUSH(&builder->function->arena, &builder->block->successors, no);
}

Data *string_of(Frontend *frontend, const char *text) {
    Buffer units = utf8_to_utf16(frontend->arena, text, strlen(text));
    return program_string(frontend->program, buffer_text(&units), (uint32_t)(units.size / 2));
}

static void push_text(Builder *builder, const char *text) {
    push_scalar(builder, new_data_address(builder->function, string_of(builder->frontend, text), 0));
}

static void throw_load_failure(Builder *builder, const LoadFailure *failure) {
    push_scalar(builder, integer(builder, STORAGE_I4, failure->kind));
    push_text(builder, failure->name);
    push_text(builder, failure->message);
    call_known(builder, "Pencil.LoadFailures", "Throw", 3, NULL);
}

void abandon(Builder *builder, const Problem *problem) {
    Frontend *frontend = builder->frontend;
    if (lacks_assembly(problem)) method_source(builder->method)->lacks_assembly = true;
    if (problem->failure && !builder->has_ended) throw_load_failure(builder, problem->failure);
    Buffer text = utf8_to_utf16(builder->scratch, problem->message, strlen(problem->message));
    Data *message = program_string(frontend->program, buffer_text(&text), (uint32_t)(text.size / 2));
    map_put(frontend->arena, &frontend->importer->problems, message->id, (void *)problem);
    EMIT(builder, OP_UNSUPPORTED, NULL, new_data_address(builder->function, message, 0));
}

void reject(Builder *builder, const char *fault) {
    if (builder->has_ended) return;
    const MethodDefinition *definition = method_definition(builder->method);
    const Assembly *assembly = definition ? definition->owner->assembly : builder->frontend->input;
    report_error(builder->frontend->diagnostics, "%s: the CIL of %s is not valid at offset 0x%x: %s", assembly->path,
                 method_name(builder->scratch, builder->method), builder->cil_offset, fault);
    builder->has_ended = true;
}

bool is_usable(Builder *builder, const Problem *problem) {
    if (problem) abandon(builder, problem);
    return !problem;
}
