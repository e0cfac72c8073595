#include "opt/program/structure.h"

#include <string.h>

#include "ir/opcode-signature.h"
#include "opt/common/edit.h"

typedef struct Writer {
    Structure structure;
    Arena *scratch;
    uint32_t *variable_numbers; // By id, from 1, in the order of appearance.
    uint32_t variable_count;
    uint32_t *block_numbers;  // By id: the place in the layout.
    bool *is_handler_written; // By the id of its entry.
    const InlineSite *site;   // Of the last instruction that may throw.
    Map scope_numbers;        // By inline site: a uint32 from 1, for each site that has declared a slot.
    const Method *method;
} Writer;

static void put(Writer *writer, uint32_t word) { PUSH(writer->scratch, &writer->structure.words, word); }

static void put_trace(Writer *writer, uint32_t word) { PUSH(writer->scratch, &writer->structure.traces, word); }

static void put_trace_text(Writer *writer, const char *text) {
    size_t length = text ? strlen(text) : 0;
    put_trace(writer, (uint32_t)length);
    for (size_t start = 0; start < length; start += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, text + start, length - start < sizeof word ? length - start : sizeof word);
        put_trace(writer, word);
    }
}

static void put_trace_name(Writer *writer, const Method *method) {
    // In an open program, a StackFrame tells apart methods that traces show alike, or hide.
    const Speller *speller = method->owner ? method->owner->program->speller : NULL;
    if (speller && method->trace_type) {
        put_trace(writer, speller->spell_method(method).assembly);
        put_trace(writer, speller->spell_method(method).number);
    }
    if (method->flags & METHOD_IS_HIDDEN) return;
    put_trace_text(writer, method->trace_type);
    put_trace_text(writer, method->trace_name);
}

static void put_site(Writer *writer, const InlineSite *site) {
    if (site == writer->site) return;
    writer->site = site;
    put_trace(writer, UINT32_MAX);
    put_trace(writer, writer->structure.words.count);
    for (; site; site = site->caller) put_trace_name(writer, site->method);
}

static void put_callee(Writer *writer, Method *callee) {
    put(writer, callee->body ? UINT32_MAX : callee->id);
    if (callee->body) PUSH(writer->scratch, &writer->structure.callees, callee);
}

static void put_value(Writer *writer, const Location *value) {
    put(writer, value ? 1 + value->kind + (value->storage << 8) : 0);
    if (!value) return;
    if (location_is_variable(value)) {
        if (!writer->variable_numbers[value->id]) writer->variable_numbers[value->id] = ++writer->variable_count;
        put(writer, writer->variable_numbers[value->id]);
        return;
    }
    put(writer, (uint32_t)value->offset);
    // A number, or the one Type, Method or Data that it names.
    uint64_t bits = (uint64_t)value->integer;
    if (value->kind == LOCATION_SLOT || value->kind == LOCATION_SLOT_ADDRESS) bits = value->slot->id;
    if (value->base) bits = 0;
    put(writer, (uint32_t)bits);
    put(writer, (uint32_t)(bits >> 32));
}

static void put_struct(Writer *writer, const Type *type) {
    put(writer, type->size);
    put(writer, type->flags & TYPE_IS_BYREF_LIKE);
    put(writer, type->reference_offsets.count);
    FOR_EACH (offset, &type->reference_offsets) put(writer, offset);
}

static void put_operand(Writer *writer, const Location *operand) {
    put_value(writer, operand);
    if (!operand || location_is_value(operand)) return;
    put(writer, operand->is_volatile);
    put_value(writer, operand->base);
    put_value(writer, operand->index);
    if (operand->index) put(writer, operand->scale);
    if (operand->storage == STORAGE_STRUCT) put_struct(writer, operand->type);
}

// How long a slot keeps its objects alive depends on which instructions came from the method that declared it.
static void put_scopes(Writer *writer, const InlineSite *site) {
    if (!writer->scope_numbers.count) return;
    for (; site; site = site->caller) {
        const uint32_t *number = map_get(&writer->scope_numbers, (uintptr_t)site);
        if (number) put(writer, *number);
    }
    put(writer, 0);
}

static void put_slot(Writer *writer, const Slot *slot) {
    put(writer, slot->size);
    put(writer, slot->alignment << 1 | slot->is_exposed);
    put(writer, slot->type ? slot->type->storage : STORAGE_COUNT);
    if (slot->type && slot->type->storage == STORAGE_STRUCT) put_struct(writer, slot->type);
    const uint32_t *number = slot->site ? map_get(&writer->scope_numbers, (uintptr_t)slot->site) : NULL;
    if (slot->site && !number) {
        number = arena_copy(writer->scratch, &(uint32_t){slot->id + 1}, sizeof *number);
        map_put(writer->scratch, &writer->scope_numbers, (uintptr_t)slot->site, (void *)number);
    }
    put(writer, number ? *number : 0);
}

static void put_instruction(Writer *writer, const Instruction *instruction) {
    Detail detail = opcode_signature(instruction->op)->detail;
    put(writer, instruction->op);
    put_scopes(writer, instruction->site);
    put(writer, instruction->access << 2 | instruction->is_tail_call << 1 | instruction->skips_barrier);
    put(writer, instruction->source_count);
    put(writer, instruction->extra_result_count);
    put_operand(writer, instruction->destination);
    for (uint32_t i = 0; i < instruction->extra_result_count; i++) put_value(writer, instruction->extra_results[i]);
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        put_operand(writer, instruction->sources[i]);
        if (instruction->op == OP_PHI) put(writer, writer->block_numbers[instruction->incoming[i]->id]);
    }
    if (detail == DETAIL_CONDITION) put(writer, instruction->condition);
    if (detail == DETAIL_TYPE) put(writer, instruction->type->id);
    if (instruction->op == OP_CALL)
        put_callee(writer, instruction->method);
    else if (detail == DETAIL_METHOD)
        put(writer, instruction->method->id);
    if (!(instruction_effects(instruction) & MAY_THROW)) return;
    put_site(writer, instruction->site);
    if (instruction->op == OP_CALL && instruction->method->body) return;
    writer->structure.may_be_traced = true;
    // A throw here would give Exception.Source, even in a method that traces hide.
    put_trace_text(writer, (instruction->site ? instruction->site->method : writer->method)->trace_assembly);
}

static void put_handlers(Writer *writer, const Handler *handler) {
    for (; handler; handler = handler->outer) {
        put(writer, writer->block_numbers[handler->entry->id]);
        if (writer->is_handler_written[handler->entry->id]) return;
        writer->is_handler_written[handler->entry->id] = true;
        put(writer, handler->kind);
        put(writer, handler->caught ? handler->caught->id : UINT32_MAX);
        put(writer, handler->shared ? handler->shared->id : UINT32_MAX);
        if (handler->filter) put_callee(writer, handler->filter);
    }
    put(writer, UINT32_MAX);
}

static void put_head(Writer *writer, const Function *function) {
    const uint32_t for_passes = METHOD_IS_STATIC | METHOD_NO_INLINING | METHOD_AGGRESSIVE_INLINING | METHOD_IS_MEASURED;
    put(writer, function->method->flags & ~(for_passes | METHOD_IS_HIDDEN));
    put_trace_name(writer, function->method);
    put(writer, function->parameters.count);
    FOR_EACH (parameter, &function->parameters) put_value(writer, parameter);
    put(writer, function->result_count);
    for (uint32_t i = 0; i < function->result_count; i++) put(writer, function->results[i]);
    put(writer, function->slots.count);
    FOR_EACH (slot, &function->slots) put_slot(writer, slot);
}

Structure structure_of(const Function *function, Arena *scratch) {
    Writer writer = {
        .scratch = scratch,
        .method = function->method,
        .variable_numbers = NEW_ARRAY(scratch, uint32_t, function->variable_count),
        .block_numbers = NEW_ARRAY(scratch, uint32_t, function->block_id_limit),
        .is_handler_written = NEW_ARRAY(scratch, bool, function->block_id_limit),
    };
    FOR_EACH (block, &function->blocks) writer.block_numbers[block->id] = block_index;
    put_head(&writer, function);
    FOR_EACH (block, &function->blocks) {
        put_handlers(&writer, block->handler);
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->op != OP_NOP) put_instruction(&writer, instruction);
        put(&writer, block->successors.count << 1 | block->is_cold);
        FOR_EACH (successor, &block->successors) put(&writer, writer.block_numbers[successor->id]);
    }
    return writer.structure;
}
