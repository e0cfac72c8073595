// carry-loads: keeps a field or a static that a loop both reads and writes in a variable as well, so that no round
// waits for the store of the one before. The stores stay, for whatever else may look. Needs: SSA, shape-loops,
// hoist. Leaves the function for ssa.
//   before:  way:  jump loop                       after:  way:  kept = this.at; jump loop
//            loop: at = this.at                            loop: at = kept
//                  next = add at, 1                              next = add at, 1
//                  this.at = next                                this.at = next; kept = next
#include "opt/loops/invariants.h"
#include "opt/loops/loop-passes.h"

enum { MOST_CARRIED = 4, MOST_LOOP_BLOCKS = 400 };

static bool is_access_of(const Location *access, const Location *memory) {
    return access && location_is_memory(access) && !access->is_volatile && access->storage == memory->storage &&
           same_bytes(access, memory);
}

static bool is_written_only_whole(const Invariants *invariants, const Location *memory) {
    bool is_written = false;
    FOR_EACH (writer, &invariants->writers) {
        bool is_whole = writer->op == OP_MOVE && is_access_of(writer->destination, memory);
        if (!is_whole && may_write(invariants->aliases, writer, memory)) return false;
        is_written |= is_whole;
    }
    return is_written;
}

static bool can_carry(const Invariants *invariants, const Instruction *load) {
    const Location *memory = load->sources[0];
    if ((memory->kind != LOCATION_FIELD && memory->kind != LOCATION_STATIC) || memory->is_volatile) return false;
    if (memory->base && !is_invariant(invariants, memory->base)) return false;
    return can_always_read(invariants, memory) && is_written_only_whole(invariants, memory);
}

static void carry(const Invariants *invariants, const Location *memory) {
    Function *function = invariants->loops->function;
    Location *kept = new_local(function, storage_widened(memory->storage), memory->type);
    instruction_insert_before(invariants->shape.preheader->last,
                              new_move(function, kept, new_location(function, *memory)));
    FOR_EACH (block, &invariants->shape.loop->blocks) {
        FOR_EACH_INSTRUCTION (move, block) {
            if (move->op != OP_MOVE) continue;
            if (is_access_of(move->sources[0], memory)) move->sources[0] = kept;
            if (!is_access_of(move->destination, memory)) continue;
            Opcode op = reload_opcode(memory->storage, move->sources[0]);
            instruction_insert_after(move, instruction_new(function, op, kept, 1, move->sources));
        }
    }
    function->is_ssa = false;
}

// Unlike loop_shape, this accepts a loop with many ways back, as an interpreter's has.
static Block *sole_way_in(const Loops *loops, const Loop *loop) {
    const Node *header = graph_node(loops->graph, loop->header);
    if (header->is_handler_entry || loops->is_cold[loop->header->id] || loop->blocks.count > MOST_LOOP_BLOCKS)
        return NULL;
    FOR_EACH (block, &loop->blocks)
        if (graph_node(loops->graph, block)->is_handler_entry) return NULL;
    FOR_EACH (predecessor, &header->predecessors)
        if (loop_contains(loops->graph, loop, predecessor) != (predecessor_index > 0)) return NULL;
    return header->predecessors.items[0]->last->op == OP_JUMP ? header->predecessors.items[0] : NULL;
}

static bool carry_in_loop(const Invariants *invariants) {
    uint32_t count = 0;
    FOR_EACH (block, &invariants->shape.loop->blocks) {
        FOR_EACH_INSTRUCTION (load, block) {
            if (count == MOST_CARRIED || !instruction_is_load(load) || !can_carry(invariants, load)) continue;
            carry(invariants, load->sources[0]);
            count++;
        }
    }
    return count > 0;
}

bool carry_loads(Function *function, const PassContext *context) {
    Loops loops;
    if (context->level == OPTIMIZE_SIZE || !loops_find(&loops, function, context->scratch)) return false;
    Aliases aliases = aliases_new(&loops.values);
    const Relations *relations = relations_new(&loops.values, loops.graph);
    bool has_changed = false;
    // Outer loops first, as one variable then serves those inside.
    for (uint32_t i = loops.graph->loops.count; i-- > 0;) {
        const Loop *loop = loops.graph->loops.items[i];
        Shape shape = {loop, sole_way_in(&loops, loop), NULL};
        if (!shape.preheader) continue;
        Invariants invariants = invariants_new(&loops, &aliases, relations, shape);
        if (invariants.knows_writers && !invariants.has_call) has_changed |= carry_in_loop(&invariants);
    }
    return has_changed;
}
