#include "opt/scalar/constants.h"

#include "ir/evaluate.h"

typedef enum Level { LEVEL_UNSEEN, LEVEL_CONSTANT, LEVEL_VARYING } Level;

typedef struct Guess {
    Level level;
    int64_t integer;
} Guess;

typedef struct Cell {
    Guess guess;
    InstructionList readers;
} Cell;

typedef struct Propagator {
    Arena *scratch;
    Cell *cells;      // By variable id.
    bool *is_entered; // By block id.
    Map taken_edges;
    InstructionList pending;
} Propagator;

static const Guess varying = {LEVEL_VARYING, 0};

static uint64_t edge_key(const Block *from, const Block *to) { return (uint64_t)from->id << 32 | to->id; }

static Guess guess_of(const Propagator *propagator, const Location *operand) {
    if (operand->kind == LOCATION_INTEGER) return (Guess){LEVEL_CONSTANT, operand->integer};
    return operand->kind == LOCATION_LOCAL ? propagator->cells[operand->id].guess : varying;
}

static Guess meet(Guess a, Guess b) {
    if (a.level == LEVEL_UNSEEN || b.level == LEVEL_UNSEEN) return a.level == LEVEL_UNSEEN ? b : a;
    return a.level == b.level && a.integer == b.integer ? a : varying;
}

static void enter(Propagator *propagator, Block *block) {
    bool is_new = !propagator->is_entered[block->id];
    propagator->is_entered[block->id] = true;
    FOR_EACH_INSTRUCTION (instruction, block) {
        if (!is_new && instruction->op != OP_PHI) break;
        PUSH(propagator->scratch, &propagator->pending, instruction);
    }
}

static void take_edge(Propagator *propagator, const Block *from, Block *to) {
    if (map_get(&propagator->taken_edges, edge_key(from, to))) return;
    map_put(propagator->scratch, &propagator->taken_edges, edge_key(from, to), to);
    enter(propagator, to);
}

static Guess guess_phi(const Propagator *propagator, const Instruction *phi) {
    Guess guess = {0};
    for (uint32_t i = 0; i < phi->source_count && guess.level != LEVEL_VARYING; i++)
        if (map_get(&propagator->taken_edges, edge_key(phi->incoming[i], phi->block)))
            guess = meet(guess, guess_of(propagator, phi->sources[i]));
    return guess;
}

// A branch's result is whether its condition holds, and a switch's result is the number that it tests.
static Guess guess_result(const Propagator *propagator, const Instruction *instruction) {
    if (instruction->op == OP_PHI) return guess_phi(propagator, instruction);
    if (opcode_source_count(instruction->op) < 1 || instruction->source_count > 2) return varying;
    int64_t sources[2] = {0};
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        Guess source = guess_of(propagator, instruction->sources[i]);
        if (source.level != LEVEL_CONSTANT) return source;
        sources[i] = source.integer;
    }
    Storage from = instruction->sources[0]->storage;
    Guess guess = {LEVEL_CONSTANT, sources[0]};
    if (instruction->op == OP_MOVE || instruction->op == OP_SWITCH) return guess;
    if (instruction->op == OP_COMPARE || instruction->op == OP_BRANCH)
        return (Guess){LEVEL_CONSTANT, evaluate_condition(instruction->condition, from, sources[0], sources[1])};
    const Location *result = instruction->destination;
    bool is_integer = result && !storage_is_float(result->storage);
    return is_integer && evaluate(instruction->op, result->storage, from, sources, &guess.integer) ? guess : varying;
}

static void follow_edges(Propagator *propagator, const Block *block, Guess guess) {
    for (const Handler *handler = block->handler; handler; handler = handler->outer) enter(propagator, handler->entry);
    if (guess.level == LEVEL_VARYING) {
        FOR_EACH (successor, &block->successors) take_edge(propagator, block, successor);
    } else if (guess.level == LEVEL_CONSTANT && block->successors.count) {
        uint64_t number = (uint64_t)guess.integer;
        uint64_t chosen = block->last->op == OP_BRANCH           ? !number
                          : number < block->successors.count - 1 ? number + 1
                                                                 : 0;
        take_edge(propagator, block, block->successors.items[chosen]);
    }
}

static void visit(Propagator *propagator, Instruction *instruction) {
    if (!propagator->is_entered[instruction->block->id]) return;
    Guess guess = guess_result(propagator, instruction);
    if (!instruction->next) follow_edges(propagator, instruction->block, guess);
    FOR_EACH_RESULT (result, instruction) {
        Cell *cell = &propagator->cells[(*result)->id];
        Guess lowered = meet(cell->guess, guess);
        if (lowered.level == cell->guess.level) continue;
        cell->guess = lowered;
        FOR_EACH (reader, &cell->readers) PUSH(propagator->scratch, &propagator->pending, reader);
    }
}

bool replace_constant_phis(Values *values) {
    Function *function = values->function;
    Propagator propagator = {
        .scratch = values->scratch,
        .cells = NEW_ARRAY(values->scratch, Cell, function->variable_count),
        .is_entered = NEW_ARRAY(values->scratch, bool, function->block_id_limit),
    };
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            FOR_EACH_USE (use, instruction)
                if ((*use)->kind == LOCATION_LOCAL)
                    PUSH(values->scratch, &propagator.cells[(*use)->id].readers, instruction);
    enter(&propagator, function->blocks.items[0]);
    FOR_EACH (instruction, &propagator.pending) visit(&propagator, instruction);
    bool has_changed = false;
    FOR_EACH (block, &function->blocks) {
        for (Instruction *phi = block->first; phi->op == OP_PHI; phi = phi->next) {
            Guess guess = guess_of(&propagator, phi->destination);
            if (guess.level != LEVEL_CONSTANT) continue;
            values_replace(values, phi, new_integer(function, phi->destination->storage, guess.integer));
            has_changed = true;
        }
    }
    return has_changed;
}
