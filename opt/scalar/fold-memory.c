// fold-memory: interprets a function over abstract memory. A cell knows the value that it holds, which is a constant,
// or what some cell once held plus a constant. A write is deferred: it is realised, where it stood, only if something
// may see it before the next write to its bytes. Needs: SSA.
//   before:  a = [p]:u1; b = add a, 1; [p]:u1 = b           after:  a = [p]:u1
//            q = add p, 1; [q]:u1 = 5                               [p+1]:u1 = 5
//            c = [p]:u1; d = add c, 2; [p]:u1 = d                   d = add a, 3; [p]:u1 = d
//
// What may see a write: a call, a throw, an access that may alias, a volatile access, a loop and a return. So may
// another thread, once a reference has been stored, as that publishes the writes before it. No load moves, so a cell
// that refers to another keeps its value when that one changes.
#include "ir/graph.h"
#include "opt/analysis/alias.h"
#include "opt/scalar/scalar-passes.h"
#include "opt/scalar/simplify.h"

enum { MOST_CELLS = 24 };

typedef struct Write {
    Instruction *store;
    bool is_realised;
} Write;

typedef struct Contents {
    Location *value;   // Null if it is not known.
    Storage loaded_as; // A load with this storage gives the value unchanged. VOID if the value was stored.
} Contents;

typedef struct Cell {
    const Location *memory;
    Contents contents;
    Write *deferred; // Or null.
    Contents before; // What the memory holds if that write, made in this block, is never realised.
} Cell;

typedef VECTOR(Cell) CellList;

typedef struct Interpreter {
    Values values;
    Aliases aliases;
    const Graph *graph;
    CellList cells;
    CellList *outcomes; // By block id: the cells at its end.
    VECTOR(Write *) writes;
    bool has_changed;
} Interpreter;

// Decides that the cell's deferred write must stay.
static void realise(Cell *cell) {
    if (cell->deferred) cell->deferred->is_realised = true;
    cell->deferred = NULL;
}

static void drop_blank_cells(CellList *cells) {
    uint32_t count = 0;
    FOR_EACH (cell, cells)
        if (cell.deferred || cell.contents.value) cells->items[count++] = cell;
    cells->count = count;
}

static void add_cell(Interpreter *interpreter, Cell cell) {
    CellList *cells = &interpreter->cells;
    if (cells->count == MOST_CELLS) drop_blank_cells(cells);
    if (cells->count == MOST_CELLS) {
        realise(&cells->items[0]);
        cells->items[0].contents.value = NULL;
        drop_blank_cells(cells);
    }
    PUSH(interpreter->values.scratch, cells, cell);
}

static void realise_what_is_seen(Interpreter *interpreter, const Instruction *instruction) {
    for (uint32_t i = 0; i < interpreter->cells.count; i++) {
        Cell *cell = &interpreter->cells.items[i];
        if (cell->deferred && may_read(&interpreter->aliases, instruction, cell->memory)) realise(cell);
    }
}

static bool publishes(const Instruction *instruction) {
    const Location *stored = instruction_stored(instruction);
    if (!stored || stored->kind == LOCATION_SLOT || instruction->op != OP_MOVE) return false;
    if (stored->storage == STORAGE_STRUCT) return stored->type->reference_offsets.count > 0;
    return stored->storage == STORAGE_REF && !location_is_integer(instruction->sources[0], 0);
}

static void forget_what_is_written(Interpreter *interpreter, const Instruction *instruction) {
    bool is_release = publishes(instruction);
    for (uint32_t i = 0; i < interpreter->cells.count; i++) {
        Cell *cell = &interpreter->cells.items[i];
        if (is_release && cell->memory->kind != LOCATION_SLOT) realise(cell);
        if (may_write(&interpreter->aliases, instruction, cell->memory))
            cell->contents.value = cell->before.value = NULL;
    }
    drop_blank_cells(&interpreter->cells);
}

static Contents contents_of(const Interpreter *interpreter, const Location *memory) {
    FOR_EACH (cell, &interpreter->cells)
        if (cell.contents.value && same_bytes(cell.memory, memory)) return cell.contents;
    return (Contents){0};
}

static void interpret_load(Interpreter *interpreter, Instruction *load) {
    const Location *memory = load->sources[0];
    Contents known = contents_of(interpreter, memory);
    if (!known.value) {
        realise_what_is_seen(interpreter, load);
        add_cell(interpreter, (Cell){.memory = memory, .contents = {load->destination, memory->storage}});
        return;
    }
    Opcode op = known.loaded_as == memory->storage ? OP_MOVE : reload_opcode(memory->storage, known.value);
    interpreter->has_changed = become(&interpreter->values, load, op, known.value, NULL);
    simplify_instruction(&interpreter->values, load);
}

// A deferred write from another block stays in the list of writes, as another path may yet realise it.
static void overwrite(Interpreter *interpreter, const Instruction *store) {
    for (uint32_t i = 0; i < interpreter->cells.count; i++) {
        Cell *cell = &interpreter->cells.items[i];
        if (!cell->deferred || !covers_bytes(store->destination, cell->memory)) continue;
        cell->contents = cell->before;
        cell->deferred = NULL;
    }
}

static void interpret_store(Interpreter *interpreter, Instruction *store) {
    const Location *memory = store->destination;
    Location *value = memory->storage == STORAGE_STRUCT ? NULL : store->sources[0];
    if (!value) realise_what_is_seen(interpreter, store);
    if (!value || !same_value(contents_of(interpreter, memory).value, value)) overwrite(interpreter, store);
    Contents before = contents_of(interpreter, memory);
    if (value && same_value(before.value, value)) {
        instruction_unlink(store);
        interpreter->has_changed = true;
        return;
    }
    forget_what_is_written(interpreter, store);
    Write *write = NEW(interpreter->values.scratch, Write);
    write->store = store;
    PUSH(interpreter->values.scratch, &interpreter->writes, write);
    add_cell(interpreter, (Cell){memory, {value, STORAGE_VOID}, write, before});
}

// How many low bytes of its source a narrowing instruction looks at, or zero.
static uint32_t bytes_kept(const Instruction *instruction) {
    switch (instruction->op) {
    case OP_EXTEND_I1:
    case OP_EXTEND_U1: return 1;
    case OP_EXTEND_I2:
    case OP_EXTEND_U2: return 2;
    case OP_MOVE: {
        uint32_t size = storage_size(instruction->destination->storage);
        return size < sizeof(int32_t) ? size : 0;
    }
    default: return 0;
    }
}

// A narrow cell wraps at each step of a run of additions, which comes to the same as wrapping once.
static void merge_narrow_sums(Interpreter *interpreter, Instruction *instruction) {
    enum { LONGEST_CHAIN = 6 };
    uint32_t size = bytes_kept(instruction);
    if (!size) return;
    Location *origin = instruction->sources[0];
    uint32_t total = 0;
    uint32_t sum_count = 0;
    for (int step = 0; step < LONGEST_CHAIN; step++) {
        const Instruction *definition = value_definition(&interpreter->values, origin);
        if (definition && definition->op == OP_ADD && definition->sources[1]->kind == LOCATION_INTEGER) {
            total += (uint32_t)definition->sources[1]->integer;
            sum_count++;
        } else if (!definition || bytes_kept(definition) < size) {
            break;
        }
        origin = definition->sources[0];
    }
    if (sum_count < 2) return;
    int32_t addend = size == 1 ? (int8_t)total : (int16_t)total;
    if (addend) {
        Location *constant = new_integer(interpreter->values.function, STORAGE_I4, addend);
        origin = values_emit(&interpreter->values, instruction, OP_ADD, STORAGE_I4, origin, constant);
    }
    instruction->sources[0] = origin;
    interpreter->has_changed = true;
}

static void interpret(Interpreter *interpreter, Instruction *instruction) {
    Values *values = &interpreter->values;
    if (interpreter->has_changed) values_resolve_uses(values, instruction);
    if (interpreter->has_changed || instruction->op == OP_MOVE)
        interpreter->has_changed |= simplify_instruction(values, instruction);
    merge_narrow_sums(interpreter, instruction);
    uint32_t effects = instruction_effects(instruction);
    if (!(effects & IS_PINNED) && instruction_stored(instruction)) {
        interpret_store(interpreter, instruction);
    } else if (effects == (IS_GUARDED | READS_MEMORY) && instruction_is_load(instruction)) {
        interpret_load(interpreter, instruction);
    } else if (effects & ANY_EFFECT) {
        realise_what_is_seen(interpreter, instruction);
        if (effects & WRITES_MEMORY) forget_what_is_written(interpreter, instruction);
    }
    if (!instruction->block || !instruction_is_copy(instruction)) return;
    values_replace(values, instruction, instruction->sources[0]);
    interpreter->has_changed = true;
}

// Nothing is known of memory at the function's entry, a handler's entry or a loop's header.
static bool starts_afresh(const Graph *graph, const Block *block) {
    const Node *node = graph_node(graph, block);
    return node->is_handler_entry || !node->predecessors.count ||
           graph_node(graph, LAST(&node->predecessors))->order >= node->order;
}

static bool is_deferred(const CellList *cells, const Write *write) {
    FOR_EACH (cell, cells)
        if (cell.deferred == write) return true;
    return false;
}

// Where paths join, the deferred writes of each go on, and what was known of values is left to gvn.
static void enter_block(Interpreter *interpreter, const Block *block) {
    interpreter->cells.count = 0;
    if (starts_afresh(interpreter->graph, block)) return;
    const BlockList *predecessors = &graph_node(interpreter->graph, block)->predecessors;
    FOR_EACH (predecessor, predecessors) {
        FOR_EACH (cell, &interpreter->outcomes[predecessor->id]) {
            cell.before.value = NULL;
            if (predecessors->count > 1) cell.contents.value = NULL;
            if (cell.contents.value || (cell.deferred && !is_deferred(&interpreter->cells, cell.deferred)))
                add_cell(interpreter, cell);
        }
    }
}

static void leave_block(Interpreter *interpreter, const Block *block) {
    CellList *cells = &interpreter->cells;
    bool is_seen = !block->successors.count;
    FOR_EACH (successor, &block->successors) is_seen |= starts_afresh(interpreter->graph, successor);
    for (uint32_t i = 0; is_seen && i < cells->count; i++) {
        const Location *memory = cells->items[i].memory;
        bool ends_with_frame = block->last->op == OP_RETURN && memory->kind == LOCATION_SLOT;
        if (!ends_with_frame) realise(&cells->items[i]);
    }
    if (!block->successors.count || !cells->count) return;
    Cell *copy = arena_copy(interpreter->values.scratch, cells->items, cells->count * sizeof(Cell));
    interpreter->outcomes[block->id] = (CellList){copy, cells->count, cells->count};
}

static bool has_store(const Function *function) {
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction_stored(instruction)) return true;
    return false;
}

bool fold_memory(Function *function, const PassContext *context) {
    if (function->has_memory_operands || !has_store(function)) return false;
    Interpreter interpreter = {
        .values = values_new(function, context->scratch),
        .graph = graph_new(function, context->scratch),
        .outcomes = NEW_ARRAY(context->scratch, CellList, function->block_id_limit),
    };
    interpreter.aliases = aliases_new(&interpreter.values);
    FOR_EACH (block, &interpreter.graph->order) {
        enter_block(&interpreter, block);
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->op != OP_PHI) interpret(&interpreter, instruction);
        leave_block(&interpreter, block);
    }
    FOR_EACH (write, &interpreter.writes) {
        if (write->is_realised) continue;
        instruction_unlink(write->store);
        interpreter.has_changed = true;
    }
    if (interpreter.has_changed) values_resolve_phis(&interpreter.values);
    return interpreter.has_changed;
}
