// Makes the machine's empty blocks, with their edges, loops and frequencies, and the order in which to allocate them.
#include "backend/codegen/machine.h"

static const double ITERATIONS_PER_LOOP = 8;
static const double COLD_SHARE = 1.0 / 1024;
// Frequencies are summed, so the smallest must not vanish beside the largest.
static const double LEAST_FREQUENCY = 1e-5;
static const double GREATEST_FREQUENCY = 1e6;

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

// The outermost loop that the edge leaves, or null.
static const MachineLoop *loop_left(const Machine *machine, const MachineBlock *from, const MachineBlock *to) {
    const MachineLoop *left = NULL;
    for (const MachineLoop *loop = from->loop; loop; loop = loop->outer) {
        if (loop_contains(machine->graph, graph_node(machine->graph, loop->header->block)->loop, to->block)) break;
        left = loop;
    }
    return left;
}

static void pass_frequency_on(const Machine *machine, const MachineBlock *block) {
    uint32_t likely_count = 0;
    FOR_EACH (successor, &block->successors)
        likely_count += successor->is_cold == block->is_cold && !loop_left(machine, block, successor);
    FOR_EACH (successor, &block->successors) {
        if (successor->id <= block->id) continue;
        const MachineLoop *left = loop_left(machine, block, successor);
        double share = block->frequency / (likely_count ? likely_count : 1);
        if (left && share > left->header->frequency / ITERATIONS_PER_LOOP)
            share = left->header->frequency / ITERATIONS_PER_LOOP;
        successor->frequency += successor->is_cold == block->is_cold ? share : share * COLD_SHARE;
    }
}

static void estimate_frequencies(const Machine *machine) {
    machine->order.items[0]->frequency = 1;
    FOR_EACH (block, &machine->order) {
        if (block->is_handler_entry) block->frequency = COLD_SHARE;
        // The exits of a loop each count in full, but together they cannot run more often than what came before.
        const Block *dominator = graph_node(machine->graph, block->block)->dominator;
        if (dominator && block->predecessors.count > 1) {
            const MachineBlock *above = machine_block(machine, dominator);
            const MachineLoop *left = loop_left(machine, above, block);
            double limit = left ? left->header->frequency / ITERATIONS_PER_LOOP : above->frequency;
            if (block->frequency > limit) block->frequency = limit;
        }
        if (block->loop && block->loop->header == block) block->frequency *= ITERATIONS_PER_LOOP;
        if (block->frequency < LEAST_FREQUENCY) block->frequency = LEAST_FREQUENCY;
        if (block->frequency > GREATEST_FREQUENCY) block->frequency = GREATEST_FREQUENCY;
        pass_frequency_on(machine, block);
    }
}

void build_machine_blocks(Machine *machine) {
    machine->graph = graph_new(machine->function, machine->arena);
    graph_find_dominators(machine->graph);
    graph_find_loops(machine->graph);
    machine->blocks = NEW_ARRAY(machine->arena, MachineBlock *, machine->function->block_id_limit);
    make_blocks(machine);
    order_blocks(machine);
    estimate_frequencies(machine);
    FOR_EACH (block, &machine->function->blocks)
        if (machine_block(machine, block)) PUSH(machine->arena, &machine->layout, machine_block(machine, block));
}
