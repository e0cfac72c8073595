// Makes the machine's empty blocks, with their edges, loops and frequencies, and the order in which to allocate them.
#include "backend/codegen/machine.h"
#include "ir/weights.h"

static bool is_header(const Node *node, const Block *block) { return node->loop && node->loop->header == block; }

// In reverse postorder, so that a block which only cold ones lead to is cold too.
static void make_blocks(Machine *machine) {
    FOR_EACH (block, &machine->graph->order) {
        const Node *node = graph_node(machine->graph, block);
        MachineBlock *made = NEW(machine->arena, MachineBlock);
        *made = (MachineBlock){.block = block, .handler = block->handler, .is_handler_entry = node->is_handler_entry};
        bool is_reached_hot = block_index == 0;
        FOR_EACH (predecessor, &node->predecessors) {
            const MachineBlock *earlier = machine_block(machine, predecessor);
            is_reached_hot |= earlier && !earlier->is_cold;
        }
        made->is_cold = block_index && (block->is_cold || node->is_handler_entry || !is_reached_hot);
        machine->has_handlers |= node->is_handler_entry;
        machine->blocks[block->id] = made;
    }
    FOR_EACH (block, &machine->graph->order) {
        MachineBlock *made = machine_block(machine, block);
        FOR_EACH (successor, &block->successors)
            PUSH(machine->arena, &made->successors, machine_block(machine, successor));
        FOR_EACH (predecessor, &graph_node(machine->graph, block)->predecessors)
            PUSH(machine->arena, &made->predecessors, machine_block(machine, predecessor));
    }
}

typedef struct OpenLoop {
    const BlockList *blocks;
    uint32_t next;
    MachineLoop *loop;
} OpenLoop;

static MachineLoop *add_loop(Machine *machine, MachineBlock *header, MachineLoop *outer) {
    MachineLoop *loop = NEW(machine->arena, MachineLoop);
    *loop = (MachineLoop){.header = header, .outer = outer};
    if (outer) outer->has_inner_loop = true;
    PUSH(machine->arena, &machine->loops, loop);
    return loop;
}

static void append_to_order(Machine *machine, MachineBlock *block) {
    block->id = machine->order.count;
    PUSH(machine->arena, &machine->order, block);
}

// Reverse postorder, except that the blocks of a loop follow its header at once.
static void order_blocks(Machine *machine) {
    bool *is_placed = NEW_ARRAY(machine->arena, bool, machine->function->block_id_limit);
    VECTOR(OpenLoop) open = {0};
    PUSH(machine->arena, &open, (OpenLoop){.blocks = &machine->graph->order});
    while (open.count) {
        OpenLoop *top = &LAST(&open);
        if (top->next == top->blocks->count) {
            open.count--;
            continue;
        }
        const Block *block = top->blocks->items[top->next++];
        if (is_placed[block->id]) continue;
        is_placed[block->id] = true;
        MachineBlock *placed = machine_block(machine, block);
        placed->loop = top->loop;
        if (placed->is_cold) continue;
        append_to_order(machine, placed);
        const Node *node = graph_node(machine->graph, block);
        if (!is_header(node, block)) continue;
        placed->loop = add_loop(machine, placed, top->loop);
        PUSH(machine->arena, &open, (OpenLoop){&node->loop->blocks, 0, placed->loop});
    }
    FOR_EACH (block, &machine->graph->order)
        if (machine_block(machine, block)->is_cold) append_to_order(machine, machine_block(machine, block));
}

static void set_frequencies(const Machine *machine) {
    bool *is_cold = NEW_ARRAY(machine->arena, bool, machine->function->block_id_limit);
    FOR_EACH (block, &machine->order) is_cold[block->block->id] = block->is_cold;
    const double *weights = find_weights(machine->function, machine->graph, is_cold, machine->arena);
    FOR_EACH (block, &machine->order) block->frequency = weights[block->block->id];
}

void build_machine_blocks(Machine *machine) {
    machine->graph = graph_new(machine->function, machine->arena);
    graph_find_dominators(machine->graph);
    graph_find_loops(machine->graph);
    machine->blocks = NEW_ARRAY(machine->arena, MachineBlock *, machine->function->block_id_limit);
    make_blocks(machine);
    order_blocks(machine);
    set_frequencies(machine);
    FOR_EACH (block, &machine->function->blocks)
        if (machine_block(machine, block)) PUSH(machine->arena, &machine->layout, machine_block(machine, block));
}
