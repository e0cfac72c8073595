// gvn (global value numbering): walks down the dominator tree and removes what was already computed, loaded, stored,
// checked or tested. Needs: SSA.
//   before:  check_bounds i, n             after:  check_bounds i, n
//            this.x = move a                       this.x = move a
//            b = move this.x                       return a
//            branch ult i, n: yes, no
//     yes:   return b
//
// One table holds what is available, and forgets it on the way back up. Floats are equal only if their bits are.
// An earlier access serves a load if no instruction on any path between them may write those bytes. The search for one
// is bounded, and gives up at a handler, whose edges stand for any point of a block.
#include "ir/graph.h"
#include "opt/analysis/alias.h"
#include "opt/scalar/scalar-passes.h"
#include "opt/scalar/simplify.h"

// The ways in which two values can be ordered. LESS and GREATER compare integers as signed numbers, and BELOW and ABOVE
// as unsigned ones, so -1 is LESS_ABOVE 1.
typedef enum Ordering {
    EQUAL = 1 << 0,
    LESS_BELOW = 1 << 1,
    LESS_ABOVE = 1 << 2,
    GREATER_BELOW = 1 << 3,
    GREATER_ABOVE = 1 << 4,
    UNORDERED = 1 << 5,
    LESS = LESS_BELOW | LESS_ABOVE,
    GREATER = GREATER_BELOW | GREATER_ABOVE,
    BELOW = LESS_BELOW | GREATER_BELOW,
    ABOVE = LESS_ABOVE | GREATER_ABOVE,
} Ordering;

// A point in a block: after so many of the instructions in it that write memory.
typedef struct Point {
    const Block *block;
    uint32_t writer_count;
} Point;

typedef enum EntryKind { ENTRY_EXPRESSION, ENTRY_MEMORY, ENTRY_RELATION } EntryKind;

typedef struct Entry {
    EntryKind kind;
    uint64_t hash;
    struct Entry *next;
    union {
        const Instruction *instruction;
        struct {
            const Location *memory;
            Location *value;
            Point point;
            bool is_loaded;
        };
        struct {
            const Location *left, *right;
            uint32_t orderings; // Those that are still possible.
        };
    };
} Entry;

// Takes back an entry, or a change to a variable's fact, on leaving the part of the tree that `block` dominates.
typedef struct Undo {
    const Block *block;
    Entry *entry;
    const Location *variable;
    Fact fact;
} Undo;

typedef struct Numberer {
    Values values;
    Aliases aliases;
    Arena *scratch;
    Graph *graph;
    Entry **buckets;
    uint32_t bucket_mask;
    VECTOR(Undo) undos;
    InstructionList *writers;   // By block id.
    Map allocations;            // The Point of each allocation, by the id of its result.
    uint32_t *searches, search; // By block id: the search that last came by.
    BlockList pending;
    Point here;
    bool has_changed, has_cut_edge;
} Numberer;

static Entry *add_entry(Numberer *numberer, Entry contents) {
    Entry **bucket = &numberer->buckets[contents.hash & numberer->bucket_mask];
    contents.next = *bucket;
    *bucket = arena_copy(numberer->scratch, &contents, sizeof contents);
    PUSH(numberer->scratch, &numberer->undos, (Undo){.block = numberer->here.block, .entry = *bucket});
    return *bucket;
}

// Steps through the entries that may match, the latest first.
static Entry *next_entry(const Numberer *numberer, const Entry *previous, EntryKind kind, uint64_t hash) {
    Entry *entry = previous ? previous->next : numberer->buckets[hash & numberer->bucket_mask];
    while (entry && (entry->hash != hash || entry->kind != kind)) entry = entry->next;
    return entry;
}

static Fact *change_fact(Numberer *numberer, const Location *variable) {
    Fact *fact = &value_entry(&numberer->values, variable)->fact;
    PUSH(numberer->scratch, &numberer->undos, (Undo){numberer->here.block, NULL, variable, *fact});
    return fact;
}

static void undo_until(Numberer *numberer, const Block *block) {
    while (numberer->undos.count && !block_dominates(numberer->graph, LAST(&numberer->undos).block, block)) {
        Undo undo = POP(&numberer->undos);
        if (undo.entry) numberer->buckets[undo.entry->hash & numberer->bucket_mask] = undo.entry->next;
        if (undo.variable) value_entry(&numberer->values, undo.variable)->fact = undo.fact;
    }
}

// Relations.

static uint32_t orderings_of(Condition condition, bool of_floats) {
    static const uint8_t integers[CONDITION_COUNT] = {
        [CONDITION_EQ] = EQUAL,          [CONDITION_NE] = LESS | GREATER, [CONDITION_LT] = LESS,
        [CONDITION_LE] = LESS | EQUAL,   [CONDITION_GT] = GREATER,        [CONDITION_GE] = GREATER | EQUAL,
        [CONDITION_ULT] = BELOW,         [CONDITION_ULE] = BELOW | EQUAL, [CONDITION_UGT] = ABOVE,
        [CONDITION_UGE] = ABOVE | EQUAL,
    };
    if (!of_floats) return integers[condition];
    if (condition == CONDITION_NE) return LESS | GREATER | UNORDERED;
    // A condition with a U is the negation of an ordered one.
    return condition < CONDITION_ULT
               ? integers[condition]
               : (EQUAL | LESS | GREATER | UNORDERED) & ~integers[condition_negated(condition, true)];
}

static uint32_t swapped_orderings(uint32_t orderings) {
    return (orderings & (EQUAL | UNORDERED)) | (orderings & LESS_BELOW ? GREATER_ABOVE : 0) |
           (orderings & GREATER_ABOVE ? LESS_BELOW : 0) | (orderings & LESS_ABOVE ? GREATER_BELOW : 0) |
           (orderings & GREATER_BELOW ? LESS_ABOVE : 0);
}

static uint32_t possible_orderings(const Numberer *numberer, const Location *a, const Location *b) {
    uint64_t hash = value_hash(a) + value_hash(b);
    for (const Entry *entry = NULL; (entry = next_entry(numberer, entry, ENTRY_RELATION, hash));) {
        if (same_value(entry->left, a) && same_value(entry->right, b)) return entry->orderings;
        if (same_value(entry->left, b) && same_value(entry->right, a)) return swapped_orderings(entry->orderings);
    }
    return EQUAL | LESS | GREATER | (storage_is_float(a->storage) ? UNORDERED : 0);
}

static Answer recall_condition(const Numberer *numberer, Condition condition, const Location *a, const Location *b) {
    uint32_t possible = possible_orderings(numberer, a, b);
    uint32_t holding = orderings_of(condition, storage_is_float(a->storage));
    return !(possible & ~holding) ? ANSWER_YES : !(possible & holding) ? ANSWER_NO : ANSWER_UNKNOWN;
}

static void learn_type(Numberer *numberer, const Location *object, Type *type, bool is_exact) {
    if (!location_is_variable(object)) return;
    Fact known = value_type(&numberer->values, object);
    bool says_more = is_exact || !known.type || type_is_assignable(type, known.type) ||
                     (known.type->kind == TYPE_INTERFACE && type->kind != TYPE_INTERFACE);
    if (known.is_exact || !says_more) return;
    Fact *fact = change_fact(numberer, object);
    fact->type = type;
    fact->is_exact = is_exact;
}

static void learn_not_null(Numberer *numberer, const Location *value) {
    if (location_is_variable(value)) change_fact(numberer, value)->is_not_null = true;
}

static void learn_condition(Numberer *numberer, Condition condition, const Location *a, Location *b) {
    bool of_floats = storage_is_float(a->storage);
    uint32_t orderings = possible_orderings(numberer, a, b) & orderings_of(condition, of_floats);
    // If b is not negative, a number that is below b as unsigned is also less than b as signed.
    if (!of_floats && !(orderings & ABOVE) && value_range(&numberer->values, b).low >= 0) orderings &= ~GREATER_BELOW;
    add_entry(numberer,
              (Entry){ENTRY_RELATION, value_hash(a) + value_hash(b), .left = a, .right = b, .orderings = orderings});
    if (of_floats || !location_is_variable(a) || !location_is_constant(b)) return;
    const Instruction *definition = value_definition(&numberer->values, a);
    if (condition == CONDITION_EQ && (b->kind == LOCATION_INTEGER || b->kind == LOCATION_TYPE)) {
        change_fact(numberer, a)->constant = b;
        if (b->kind == LOCATION_TYPE && definition && definition->op == OP_TYPE_OF)
            learn_type(numberer, definition->sources[0], b->handle, true);
    } else if (condition == CONDITION_NE && location_is_integer(b, 0)) {
        learn_not_null(numberer, a);
        if (!definition || definition->op != OP_IS_INSTANCE) return;
        change_fact(numberer, a)->constant = new_integer(numberer->values.function, STORAGE_I4, 1);
        learn_not_null(numberer, definition->sources[0]);
        learn_type(numberer, definition->sources[0], definition->type, false);
    }
}

static void learn_from_edge(Numberer *numberer, const Block *block) {
    const Node *node = graph_node(numberer->graph, block);
    if (node->predecessors.count != 1 || node->is_handler_entry) return;
    const Block *from = node->predecessors.items[0];
    const Instruction *branch = from->last;
    if (branch->op != OP_BRANCH || from->successors.items[0] == from->successors.items[1]) return;
    Condition opposite = condition_negated(branch->condition, storage_is_float(branch->sources[0]->storage));
    learn_condition(numberer, from->successors.items[0] == block ? branch->condition : opposite, branch->sources[0],
                    branch->sources[1]);
}

// Memory.

static bool range_may_write(const Numberer *numberer, const Block *block, uint32_t first, uint32_t end,
                            const Location *memory, int *budget) {
    for (uint32_t i = end; i-- > first;) {
        const Instruction *writer = numberer->writers[block->id].items[i];
        if (--*budget < 0 || (writer->block && may_write(&numberer->aliases, writer, memory))) return true;
    }
    return false;
}

// `since` dominates the current point.
static bool is_unchanged(Numberer *numberer, const Location *memory, Point since) {
    enum { SEARCH_BUDGET = 300 };
    int budget = SEARCH_BUDGET;
    const Block *block = numberer->here.block;
    uint32_t end = numberer->here.writer_count;
    numberer->search++;
    numberer->pending.count = 0;
    for (;;) {
        const Node *node = graph_node(numberer->graph, block);
        if (range_may_write(numberer, block, block == since.block ? since.writer_count : 0, end, memory, &budget))
            return false;
        if (block != since.block) {
            budget -= (int)node->predecessors.count;
            if (node->is_handler_entry || budget < 0) return false;
            FOR_EACH (predecessor, &node->predecessors) {
                if (numberer->searches[predecessor->id] == numberer->search) continue;
                numberer->searches[predecessor->id] = numberer->search;
                PUSH(numberer->scratch, &numberer->pending, predecessor);
            }
        }
        if (!numberer->pending.count) return true;
        block = POP(&numberer->pending);
        end = numberer->writers[block->id].count;
    }
}

static uint64_t address_hash(const Location *memory) {
    uint64_t start = memory->base ? value_hash(memory->base) : (uint64_t)memory->integer;
    return hash_combine(hash_combine(start, value_hash(memory->index)), (uint64_t)memory->offset);
}

static void remember_memory(Numberer *numberer, const Location *memory, Location *value, bool is_loaded) {
    add_entry(numberer, (Entry){ENTRY_MEMORY, address_hash(memory), .memory = memory, .value = value,
                                .point = numberer->here, .is_loaded = is_loaded});
}

// What the memory holds now, or null. `is_ready` is set if that value is just what a load would give, with no
// extension.
static Location *recall_memory(Numberer *numberer, const Location *memory, bool *is_ready) {
    uint64_t hash = address_hash(memory);
    for (const Entry *entry = NULL; (entry = next_entry(numberer, entry, ENTRY_MEMORY, hash));) {
        if (!same_bytes(entry->memory, memory)) continue;
        *is_ready = entry->is_loaded && entry->memory->storage == memory->storage;
        return is_unchanged(numberer, memory, entry->point) ? entry->value : NULL;
    }
    if (!memory->base || memory->base->kind != LOCATION_LOCAL) return NULL;
    const Point *allocated_at = map_get(&numberer->allocations, memory->base->id);
    bool is_array = value_defined_by(&numberer->values, memory->base, OP_NEW_VECTOR);
    bool starts_as_zero =
        is_array ? memory->kind == LOCATION_ELEMENT : !memory->index && memory->offset >= OBJECT_DATA_OFFSET;
    // The index may have had other values since the allocation, so a store through any index counts as a change.
    Location anywhere = *memory;
    anywhere.scale = 0;
    if (!allocated_at || !starts_as_zero || !is_unchanged(numberer, &anywhere, *allocated_at)) return NULL;
    *is_ready = true;
    return new_zero(numberer->values.function, memory->storage);
}

static void number_load(Numberer *numberer, Instruction *load) {
    const Location *memory = load->sources[0];
    bool is_ready = false;
    Location *value = recall_memory(numberer, memory, &is_ready);
    if (!value) {
        remember_memory(numberer, memory, load->destination, true);
        return;
    }
    remember_memory(numberer, memory, value, is_ready); // So that the next search is short.
    become(&numberer->values, load, is_ready ? OP_MOVE : reload_opcode(memory->storage, value), value, NULL);
    simplify_instruction(&numberer->values, load);
    numberer->has_changed = true;
}

static void step_past_writer(Numberer *numberer, const Instruction *instruction) {
    const InstructionList *writers = &numberer->writers[numberer->here.block->id];
    uint32_t *count = &numberer->here.writer_count;
    if (*count < writers->count && writers->items[*count] == instruction) ++*count;
}

static void number_store(Numberer *numberer, Instruction *store) {
    bool is_ready = false;
    if (same_value(recall_memory(numberer, store->destination, &is_ready), store->sources[0])) {
        become_nop(&numberer->values, store);
        return;
    }
    step_past_writer(numberer, store);
    remember_memory(numberer, store->destination, store->sources[0], false);
}

// Expressions.

static bool has_condition(Opcode op) { return op == OP_COMPARE || op == OP_SELECT; }

static uint64_t expression_hash(const Instruction *instruction) {
    bool commutes = opcode_effects(instruction->op) & COMMUTES;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        const Location *source = instruction->sources[i];
        uint64_t part = location_is_value(source) ? value_hash(source) : address_hash(source);
        hash = commutes ? hash + part : hash_combine(hash, part);
    }
    return hash_combine(hash_combine(hash, instruction->op), (uintptr_t)instruction->type);
}

static bool same_operand(const Location *a, const Location *b) {
    return location_is_value(a) ? same_value(a, b)
                                : location_equals(a, b) && a->field == b->field && a->scale == b->scale;
}

static bool same_expression(const Instruction *a, const Instruction *b) {
    if (a->op != b->op || a->type != b->type || a->method != b->method || a->source_count != b->source_count)
        return false;
    if (has_condition(a->op) && a->condition != b->condition) return false;
    if (a->destination && a->destination->storage != b->destination->storage &&
        !(storage_is_word(a->destination->storage) && storage_is_word(b->destination->storage)))
        return false;
    // Which NaN comes out depends on the order of the sources.
    if ((opcode_effects(a->op) & COMMUTES) && !storage_is_float(a->sources[0]->storage) &&
        same_value(a->sources[0], b->sources[1]) && same_value(a->sources[1], b->sources[0]))
        return true;
    for (uint32_t i = 0; i < a->source_count; i++)
        if (!same_operand(a->sources[i], b->sources[i])) return false;
    return true;
}

// Whether running the instruction again, with the same sources, can add nothing.
static bool is_repeatable(const Instruction *instruction) {
    if (instruction->op == OP_CHECK_INIT) return true;
    if (instruction->op == OP_NOP || instruction->extra_result_count || instruction_is_copy(instruction)) return false;
    if (instruction->op == OP_CALL && (!instruction->destination || instruction->is_tail_call)) return false;
    return !(instruction_effects(instruction) & (READS_MEMORY | WRITES_MEMORY | ENDS_BLOCK | IS_UNIQUE | IS_PINNED));
}

static void number_expression(Numberer *numberer, Instruction *instruction) {
    uint64_t hash = expression_hash(instruction);
    for (const Entry *entry = NULL; (entry = next_entry(numberer, entry, ENTRY_EXPRESSION, hash));) {
        if (!same_expression(entry->instruction, instruction)) continue;
        Location *earlier = entry->instruction->destination;
        become(&numberer->values, instruction, earlier ? OP_MOVE : OP_NOP, earlier, NULL);
        return;
    }
    add_entry(numberer, (Entry){ENTRY_EXPRESSION, hash, .instruction = instruction});
    if (instruction->op == OP_CHECK_CAST) learn_type(numberer, instruction->sources[0], instruction->type, false);
}

static void number_check(Numberer *numberer, Instruction *check, Condition condition, Location *second) {
    if (recall_condition(numberer, condition, check->sources[0], second) == ANSWER_YES) {
        become_nop(&numberer->values, check);
    } else {
        learn_condition(numberer, condition, check->sources[0], second);
    }
}

// A check of a constant index serves for the lower ones too.
static void number_bounds_check(Numberer *numberer, Instruction *check) {
    const Location *index = check->sources[0];
    Location *length = check->sources[1];
    if (index->kind == LOCATION_INTEGER && (uint64_t)index->integer < INT32_MAX && location_is_variable(length)) {
        if (index->integer < value_entry(&numberer->values, length)->fact.least_unsigned) {
            become_nop(&numberer->values, check);
            return;
        }
        change_fact(numberer, length)->least_unsigned = (uint32_t)index->integer + 1;
    }
    number_check(numberer, check, CONDITION_ULT, length);
}

static void number_test(Numberer *numberer, Instruction *test) {
    Answer answer = recall_condition(numberer, test->condition, test->sources[0], test->sources[1]);
    if (answer == ANSWER_UNKNOWN) return;
    if (test->op == OP_COMPARE) become_integer(&numberer->values, test, answer == ANSWER_YES);
    if (test->op == OP_SELECT) become_value(&numberer->values, test, test->sources[answer == ANSWER_YES ? 2 : 3]);
    if (test->op != OP_BRANCH) return;
    block_keep_successor(numberer->values.function, test->block, test->block->successors.items[answer == ANSWER_NO]);
    numberer->has_changed = numberer->has_cut_edge = true;
}

// Returns whether nothing is left for number_expression.
static bool number_by_kind(Numberer *numberer, Instruction *instruction) {
    Location *const *sources = instruction->sources;
    switch (instruction->op) {
    case OP_CHECK_NULL: learn_not_null(numberer, sources[0]); return true;
    case OP_CHECK_DIVISOR:
        number_check(numberer, instruction, CONDITION_NE, new_zero(numberer->values.function, sources[0]->storage));
        return true;
    case OP_CHECK_BOUNDS: number_bounds_check(numberer, instruction); return true;
    case OP_CHECK_OVERFLOW: number_check(numberer, instruction, instruction->condition, sources[1]); return true;
    case OP_COMPARE:
    case OP_SELECT:
    case OP_BRANCH: number_test(numberer, instruction); return false;
    case OP_NEW:
    case OP_NEW_VECTOR:
        map_put(numberer->scratch, &numberer->allocations, instruction->destination->id,
                arena_copy(numberer->scratch, &numberer->here, sizeof numberer->here));
        return true;
    case OP_MOVE: {
        uint32_t effects = instruction_effects(instruction);
        if ((effects & IS_PINNED) || instruction->destination->storage == STORAGE_STRUCT) return true;
        if (effects & WRITES_MEMORY) number_store(numberer, instruction);
        if (effects & READS_MEMORY) number_load(numberer, instruction);
        return false;
    }
    default: return false;
    }
}

static void number_instruction(Numberer *numberer, Instruction *instruction) {
    Values *values = &numberer->values;
    FOR_EACH_USE (use, instruction) {
        *use = value_resolve(values, *use);
        Location *constant = location_is_variable(*use) ? value_entry(values, *use)->fact.constant : NULL;
        if (!constant || (instruction->previous && instruction->previous->is_tail_call)) continue;
        *use = constant;
        numberer->has_changed = true;
    }
    numberer->has_changed |= simplify_instruction(values, instruction);
    if (!number_by_kind(numberer, instruction) && is_repeatable(instruction)) number_expression(numberer, instruction);
    step_past_writer(numberer, instruction);
    if (instruction_is_copy(instruction)) {
        values_replace(values, instruction, instruction->sources[0]);
    } else if (instruction->op == OP_NOP) {
        instruction_unlink(instruction);
    }
    numberer->has_changed |= !instruction->block;
}

static void number_block(Numberer *numberer, Block *block) {
    undo_until(numberer, block);
    numberer->here = (Point){block, 0};
    learn_from_edge(numberer, block);
    FOR_EACH_INSTRUCTION (instruction, block)
        if (instruction->op != OP_PHI) number_instruction(numberer, instruction);
    Block *taken = decide_successor(&numberer->values, block->last);
    if (!taken) return;
    block_keep_successor(numberer->values.function, block, taken);
    numberer->has_changed = numberer->has_cut_edge = true;
}

bool number_values(Function *function, const PassContext *context) {
    if (function->has_memory_operands) return false;
    Arena *scratch = context->scratch;
    Numberer numberer = {
        .values = values_new(function, scratch),
        .scratch = scratch,
        .graph = graph_new(function, scratch),
        .writers = NEW_ARRAY(scratch, InstructionList, function->block_id_limit),
        .searches = NEW_ARRAY(scratch, uint32_t, function->block_id_limit),
    };
    numberer.aliases = aliases_new(&numberer.values);
    graph_find_dominators(numberer.graph);
    Block **preorder = NEW_ARRAY(scratch, Block *, numberer.graph->order.count);
    uint32_t instruction_count = 0;
    FOR_EACH (block, &numberer.graph->order) {
        preorder[graph_node(numberer.graph, block)->tree_first] = block;
        FOR_EACH_INSTRUCTION (instruction, block) {
            instruction_count++;
            if (instruction_effects(instruction) & WRITES_MEMORY)
                PUSH(scratch, &numberer.writers[block->id], instruction);
        }
    }
    while (numberer.bucket_mask < instruction_count) numberer.bucket_mask = numberer.bucket_mask * 2 + 1;
    numberer.buckets = NEW_ARRAY(scratch, Entry *, numberer.bucket_mask + 1);
    for (uint32_t i = 0; i < numberer.graph->order.count; i++) number_block(&numberer, preorder[i]);
    if (numberer.has_cut_edge) remove_unreachable_blocks(function, scratch);
    values_resolve_phis(&numberer.values);
    return numberer.has_changed;
}
