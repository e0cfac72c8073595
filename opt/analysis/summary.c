#include "opt/analysis/summary.h"

#include "ir/cold.h"

uint32_t instruction_size(const Instruction *instruction) {
    switch (instruction->op) {
    case OP_NOP:
    case OP_PHI:
    case OP_JUMP:
    case OP_RETURN:
    case OP_NARROW:
    case OP_KEEP_ALIVE:
    case OP_ORDER:
    case OP_UNREACHABLE: return 0;
    case OP_MOVE: return instruction->destination->storage == STORAGE_STRUCT ? 4 : 1;
    case OP_CLEAR:
    case OP_BRANCH:
    case OP_CHECK_BOUNDS: return 2;
    case OP_CHECK_INIT:
    case OP_CHECK_CAST:
    case OP_CHECK_UNBOX:
    case OP_CHECK_STORE:
    case OP_IS_INSTANCE: return 4;
    case OP_NEW:
    case OP_NEW_VECTOR: return 6;
    case OP_CALL:
    case OP_CALL_VIRTUAL:
    case OP_CALL_INDIRECT: return 2 + instruction->source_count;
    case OP_SWITCH: return 4 + instruction->block->successors.count;
    default: return 1;
    }
}

static void add_gain(uint8_t *total, uint32_t gain) {
    enum { GREATEST_GAIN = 60 };
    *total = (uint8_t)(*total + gain < GREATEST_GAIN ? *total + gain : GREATEST_GAIN);
}

static void note_use(ParameterGain *gain, const Instruction *instruction, Location *const *use) {
    switch (instruction->op) {
    case OP_BRANCH:
    case OP_DIV:
    case OP_UDIV:
    case OP_REM:
    case OP_UREM: add_gain(&gain->if_constant, 6); break;
    case OP_SWITCH: add_gain(&gain->if_constant, 4 * instruction->block->successors.count); break;
    case OP_CALL_INDIRECT:
        if (use == &instruction->sources[instruction->source_count - 1]) add_gain(&gain->if_constant, 20);
        break;
    case OP_CALL_VIRTUAL:
        if (use == instruction->sources) add_gain(&gain->if_type_known, 15);
        break;
    case OP_TYPE_OF:
    case OP_IS_INSTANCE:
    case OP_CHECK_CAST:
    case OP_CHECK_UNBOX: add_gain(&gain->if_type_known, 8); break;
    case OP_MOVE:
        if ((*use)->type && ((*use)->type->flags & TYPE_IS_DELEGATE) && instruction->sources[0]->base == *use)
            add_gain(&gain->if_type_known, 15);
        break;
    default: break;
    }
}

static void note_instruction(Summary *summary, Instruction *instruction, bool is_cold) {
    uint32_t size = instruction_size(instruction);
    summary->size += size;
    summary->needs_own_frame |= instruction->op == OP_STACK_ALLOCATE || instruction->is_tail_call;
    if (is_cold) {
        summary->cold_size += size;
        return;
    }
    summary->has_switch |= instruction->op == OP_SWITCH;
    summary->has_call |= (opcode_effects(instruction->op) & ANY_EFFECT) == ANY_EFFECT;
    const LocationList *parameters = &summary->body->parameters;
    FOR_EACH_USE (use, instruction) {
        if ((*use)->kind != LOCATION_PARAMETER) continue;
        for (uint32_t i = 0; i < parameters->count && i < SUMMARISED_PARAMETERS; i++)
            if (parameters->items[i] == *use) note_use(&summary->gains[i], instruction, use);
    }
}

Summary summarise(const Function *function, Arena *scratch) {
    Summary summary = {.body = function};
    const Graph *graph = graph_new(function, scratch);
    const bool *is_cold = find_cold_blocks(function, graph, scratch);
    FOR_EACH (slot, &function->slots) summary.frame_bytes += slot->size;
    FOR_EACH (block, &graph->order) {
        summary.has_handler |= block->handler != NULL;
        FOR_EACH (successor, &block->successors) summary.has_loop |= graph_node(graph, successor)->order <= block_index;
        FOR_EACH_INSTRUCTION (instruction, block) note_instruction(&summary, instruction, is_cold[block->id]);
    }
    return summary;
}
