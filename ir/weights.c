// The method is Wu and Larus's. Each loop, innermost first, is weighed as if its header ran once. What comes back to
// the header then says how many rounds the loop makes.
#include "ir/weights.h"

#include "ir/cold.h"

static const double GUESSED_ROUNDS = 8, MOST_GUESSED_ROUNDS = 16;
static const double COLD_SHARE = 1.0 / 1024;
// Weights are summed, so the smallest must not vanish beside the largest.
static const double LEAST_WEIGHT = 1e-5, GREATEST_WEIGHT = 1e8;

typedef struct LoopFacts {
    uint32_t exit_count; // Of edges that are not cold.
    bool has_measured_exit;
    double rounds;
} LoopFacts;

typedef struct Weigher {
    const Graph *graph;
    const bool *is_cold;
    LoopFacts *loops; // By the id of the header.
    double *weights;
} Weigher;

uint16_t odds_from_counts(uint64_t first_count, uint64_t second_count) {
    enum { LEAST_TO_BE_SURE = 100 };
    double first = (double)first_count, total = first + (double)second_count;
    if (total == 0) return 0;
    if (total >= LEAST_TO_BE_SURE && (!first_count || !second_count)) return first_count ? ODDS_SCALE + 1 : 1;
    double share = first_count && second_count ? first / total : (first + 0.5) / (total + 1);
    uint32_t odds = (uint32_t)(share * ODDS_SCALE + 0.5);
    return (uint16_t)(1 + (odds < 1 ? 1 : odds >= ODDS_SCALE ? ODDS_SCALE - 1 : odds));
}

static bool is_exit(const Weigher *weigher, const Block *from, const Block *to) {
    const Loop *loop = graph_node(weigher->graph, from)->loop;
    return loop && !loop_contains(weigher->graph, loop, to);
}

static bool turns_cold(const Weigher *weigher, const Block *from, const Block *to) {
    return weigher->is_cold[to->id] && !weigher->is_cold[from->id];
}

static LoopFacts *facts_of(const Weigher *weigher, const Block *block) {
    return &weigher->loops[graph_node(weigher->graph, block)->loop->header->id];
}

// Zero for an edge that gets an equal part of what the others leave.
static double guessed_share(const Weigher *weigher, const Block *from, const Block *to) {
    if (turns_cold(weigher, from, to)) return COLD_SHARE / from->successors.count;
    return is_exit(weigher, from, to) ? 1 / (GUESSED_ROUNDS * facts_of(weigher, from)->exit_count) : 0;
}

// Gives what goes back to the header.
static double pass_weight_on(const Weigher *weigher, const Block *block, const Block *header) {
    double rest = 1, returned = 0;
    uint32_t plain_count = 0;
    FOR_EACH (successor, &block->successors) {
        double share = guessed_share(weigher, block, successor);
        rest -= share;
        plain_count += share == 0;
    }
    FOR_EACH (successor, &block->successors) {
        double share = guessed_share(weigher, block, successor);
        share = !plain_count ? share / (1 - rest) : share == 0 ? rest / plain_count : share;
        if (has_odds(block->last)) share = measured_share(block->last, successor_index);
        double weight = weigher->weights[block->id] * share;
        if (successor == header)
            returned += weight;
        else if (graph_node(weigher->graph, successor)->order > graph_node(weigher->graph, block)->order)
            weigher->weights[successor->id] += weight;
    }
    return returned;
}

static double weigh_region(const Weigher *weigher, const BlockList *blocks) {
    double *weights = weigher->weights, returned = 0;
    const Block *header = blocks->items[0];
    FOR_EACH (block, blocks) weights[block->id] = graph_node(weigher->graph, block)->is_handler_entry ? COLD_SHARE : 0;
    weights[header->id] = 1;
    FOR_EACH (block, blocks) {
        if (block != header && weigher->loops[block->id].rounds > 0)
            weights[block->id] *= weigher->loops[block->id].rounds;
        if (weights[block->id] > GREATEST_WEIGHT) weights[block->id] = GREATEST_WEIGHT;
        returned += pass_weight_on(weigher, block, header);
    }
    return returned;
}

double *find_weights(const Function *function, const Graph *graph, const bool *is_cold, Arena *arena) {
    Weigher weigher = {graph, is_cold, NEW_ARRAY(arena, LoopFacts, function->block_id_limit),
                       NEW_ARRAY(arena, double, function->block_id_limit)};
    FOR_EACH (block, &graph->order) {
        FOR_EACH (successor, &block->successors) {
            if (!is_exit(&weigher, block, successor) || turns_cold(&weigher, block, successor)) continue;
            facts_of(&weigher, block)->exit_count++;
            facts_of(&weigher, block)->has_measured_exit |= has_odds(block->last);
        }
    }
    FOR_EACH (loop, &graph->loops) {
        LoopFacts *facts = &weigher.loops[loop->header->id];
        double most = facts->has_measured_exit ? ODDS_SCALE : MOST_GUESSED_ROUNDS;
        double leaving = 1 - weigh_region(&weigher, &loop->blocks);
        facts->rounds = leaving * most > 1 ? 1 / leaving : most;
    }
    weigh_region(&weigher, &graph->order);
    FOR_EACH (block, &graph->order)
        if (weigher.weights[block->id] < LEAST_WEIGHT) weigher.weights[block->id] = LEAST_WEIGHT;
    return weigher.weights;
}

double *weigh_function(const Function *function, Arena *arena) {
    Graph *graph = graph_new(function, arena);
    graph_find_dominators(graph);
    graph_find_loops(graph);
    return find_weights(function, graph, find_cold_blocks(function, graph, arena), arena);
}
