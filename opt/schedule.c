#include "opt/schedule.h"

#include "opt/loops/loop-passes.h"
#include "opt/preinit/preinit.h"
#include "opt/program/program-passes.h"
#include "opt/scalar/scalar-passes.h"

// An optional pass does not run at -O0, and can be disabled.
enum { REQUIRED = false, OPTIONAL = true };

// clang-format off
const Pass passes[PASS_COUNT] = {
    [PASS_DEAD_BLOCKS] = {
        {"dead-blocks", "removes blocks that the entry cannot reach", REQUIRED},
        .run = remove_dead_blocks, .makes = NO_DEAD_BLOCKS},
    [PASS_FORWARD] = {
        {"forward", "replaces temporaries that are used once by their sources", OPTIONAL},
        .run = forward_early},
    [PASS_PARK_LOCALS] = {
        {"park-locals", "keeps most long-lived locals of a huge method in the frame", REQUIRED},
        .run = park_locals, .needs = NO_DEAD_BLOCKS},
    [PASS_SSA] = {
        {"ssa", "assigns each local once, and places phis", REQUIRED},
        .run = build_ssa, .needs = NO_DEAD_BLOCKS, .makes = SSA_FORM},
    [PASS_FOLD] = {
        {"fold", "propagates constants and copies, and simplifies arithmetic, addresses and branches", REQUIRED},
        .run = fold, .needs = SSA_FORM, .breaks = GRAPH_PROPERTIES},
    [PASS_SIMPLIFY_PHIS] = {
        {"simplify-phis", "removes phis that merge one value or are dead", OPTIONAL},
        .run = simplify_phis, .needs = SSA_FORM},
    [PASS_DEAD_CODE] = {
        {"dead-code", "removes unused results, and objects and slots that are only written", REQUIRED},
        .run = remove_dead_code, .needs = SSA_FORM},
    [PASS_MERGE_BLOCKS] = {
        {"merge-blocks", "joins straight-line blocks, and drops empty blocks and idle handlers", OPTIONAL},
        .run = merge_blocks, .needs = SSA_FORM, .breaks = GRAPH_PROPERTIES},
    [PASS_PREINIT] = {
        {"preinit", "runs static constructors at build time", OPTIONAL},
        .run = preinitialize, .needs = OPEN_PROGRAM},
    [PASS_DEVIRTUALISE] = {
        {"devirtualise", "makes virtual and delegate calls direct", OPTIONAL},
        .run = devirtualise, .needs = SSA_FORM | CLOSED_PROGRAM, .breaks = GRAPH_PROPERTIES},
    [PASS_INLINE] = {
        {"inline", "replaces calls by the bodies of their callees", OPTIONAL},
        .run = inline_calls, .needs = SSA_FORM | CLOSED_PROGRAM, .breaks = SSA_FORM | GRAPH_PROPERTIES,
        .opens_up = true},
    [PASS_UNROLL] = {
        {"unroll", "replaces a loop of a few rounds by copies of its body", OPTIONAL},
        .run = unroll_loops, .needs = SSA_FORM | NO_MEMORY_OPERANDS, .breaks = SSA_FORM | GRAPH_PROPERTIES,
        .opens_up = true},
    [PASS_ESCAPE] = {
        {"escape", "keeps objects that go nowhere else off the heap", OPTIONAL},
        .run = keep_objects_in_frame, .needs = SSA_FORM | NO_MEMORY_OPERANDS, .opens_up = true},
    [PASS_SCALAR_REPLACE] = {
        {"scalar-replace", "turns structs and other slots into variables", OPTIONAL},
        .run = replace_scalars, .needs = NO_MEMORY_OPERANDS, .breaks = SSA_FORM, .opens_up = true},
    [PASS_GVN] = {
        {"gvn", "removes repeated expressions, loads, checks and tests", OPTIONAL},
        .run = number_values, .needs = SSA_FORM | NO_MEMORY_OPERANDS, .breaks = GRAPH_PROPERTIES},
    [PASS_THREAD_JUMPS] = {
        {"thread-jumps", "leads an edge past a branch whose outcome it decides", OPTIONAL},
        .run = thread_jumps, .needs = SSA_FORM, .breaks = SSA_FORM | GRAPH_PROPERTIES, .opens_up = true},
    [PASS_FOLD_MEMORY] = {
        {"fold-memory", "merges runs of sets and adds on memory into one write", OPTIONAL},
        .run = fold_memory, .needs = SSA_FORM | NO_MEMORY_OPERANDS},
    [PASS_RANGES] = {
        {"ranges", "removes the checks that the order of integers decides", OPTIONAL},
        .run = use_ranges, .needs = SSA_FORM | NO_MEMORY_OPERANDS, .breaks = GRAPH_PROPERTIES},
    [PASS_IF_CONVERT] = {
        {"if-convert", "turns short branches into selects", OPTIONAL},
        .run = convert_ifs, .needs = SSA_FORM | NO_MEMORY_OPERANDS, .breaks = GRAPH_PROPERTIES},
    [PASS_SHAPE_LOOPS] = {
        {"shape-loops", "gives each loop one way in and one way back", OPTIONAL},
        .run = shape_loops, .needs = SSA_FORM | NO_MEMORY_OPERANDS, .makes = SHAPED_LOOPS,
        .breaks = SPLIT_EDGES | ORDERED_BLOCKS},
    [PASS_HOIST] = {
        {"hoist", "moves what does not change out of loops", OPTIONAL},
        .run = hoist_invariants, .needs = SSA_FORM | NO_MEMORY_OPERANDS | SHAPED_LOOPS},
    [PASS_VERSION_LOOPS] = {
        {"version-loops", "tests a loop's checks once, before a copy without them", OPTIONAL},
        .run = version_loops, .needs = SSA_FORM | NO_MEMORY_OPERANDS | SHAPED_LOOPS,
        .breaks = SSA_FORM | SPLIT_EDGES | ORDERED_BLOCKS},
    [PASS_VECTORISE] = {
        {"vectorise", "runs several rounds of a loop at once", OPTIONAL},
        .run = vectorise_loops, .needs = SSA_FORM | NO_MEMORY_OPERANDS | SHAPED_LOOPS,
        .breaks = SSA_FORM | SPLIT_EDGES | ORDERED_BLOCKS},
    [PASS_CARRY_LOADS] = {
        {"carry-loads", "keeps a field that a loop reads and writes in a variable too", OPTIONAL},
        .run = carry_loads, .needs = SSA_FORM | NO_MEMORY_OPERANDS | SHAPED_LOOPS, .breaks = SSA_FORM},
    [PASS_REDUCE_STRENGTH] = {
        {"reduce-strength", "turns what a loop computes from its counter into a counter", OPTIONAL},
        .run = reduce_strength, .needs = SSA_FORM | NO_MEMORY_OPERANDS | SHAPED_LOOPS},
    [PASS_DIVIDE] = {
        {"divide", "turns division by a constant into multiplication", OPTIONAL},
        .run = divide_by_constants, .needs = SSA_FORM},
    [PASS_SINK_CLEARS] = {
        {"sink-clears", "zeroes a struct only on the path that uses it", OPTIONAL},
        .run = sink_clears, .needs = NO_DEAD_BLOCKS},
    [PASS_SKIP_BARRIERS] = {
        {"skip-barriers", "marks the stores that need no write barrier", OPTIONAL},
        .run = skip_barriers, .needs = SSA_FORM},
    [PASS_FORWARD_LATE] = {
        {"forward-late", "makes loads and stores into operands of x86 instructions", OPTIONAL},
        .run = forward_late, .needs = SSA_FORM, .breaks = NO_MEMORY_OPERANDS},
    [PASS_SPLIT_EDGES] = {
        {"split-edges", "gives each critical edge a block", REQUIRED},
        .run = split_edges, .needs = SSA_FORM, .makes = SPLIT_EDGES, .breaks = ORDERED_BLOCKS},
    [PASS_ORDER] = {
        {"order", "lays out blocks, with loops in one piece and cold blocks last", REQUIRED},
        .run = order_blocks, .needs = NO_DEAD_BLOCKS, .makes = ORDERED_BLOCKS},
    [PASS_MERGE_FUNCTIONS] = {
        {"merge-functions", "leaves one body for methods of equal structure", OPTIONAL},
        .run = merge_functions, .needs = CLOSED_PROGRAM, .runs_last = true},
};
// clang-format on

// On each method as it is imported.
const Stage early_stage = STAGE("early", 0, 1, PASS_DEAD_BLOCKS, PASS_FORWARD, PASS_PARK_LOCALS, PASS_SSA, PASS_FOLD,
                                PASS_SIMPLIFY_PHIS, PASS_DEAD_CODE, PASS_MERGE_BLOCKS);

// On each method as it is reached. A `static readonly` field that has become a constant may decide branches.
const Stage reached_stage =
    STAGE("reached", OPEN_PROGRAM, 1, PASS_PREINIT, PASS_FOLD, PASS_SIMPLIFY_PHIS, PASS_DEAD_CODE, PASS_MERGE_BLOCKS);

// Callees first. What the main stage and the closing stage leave is what callers inline.
const Stage main_stage =
    STAGE("main", CLOSED_PROGRAM, 4, PASS_DEVIRTUALISE, PASS_INLINE, PASS_FOLD, PASS_DEAD_CODE, PASS_MERGE_BLOCKS,
          PASS_UNROLL, PASS_FOLD, PASS_ESCAPE, PASS_SCALAR_REPLACE, PASS_FOLD, PASS_SIMPLIFY_PHIS, PASS_GVN, PASS_FOLD,
          PASS_DEAD_CODE, PASS_MERGE_BLOCKS, PASS_THREAD_JUMPS);
const Stage closing_stage = STAGE("closing", 0, 1, PASS_FOLD, PASS_FOLD_MEMORY, PASS_DEAD_CODE, PASS_MERGE_BLOCKS);

// Once nothing more will be inlined.
const Stage lowering_stage =
    STAGE("lowering", 0, 1, PASS_RANGES, PASS_IF_CONVERT, PASS_SHAPE_LOOPS, PASS_HOIST, PASS_VERSION_LOOPS,
          PASS_VECTORISE, PASS_CARRY_LOADS, PASS_REDUCE_STRENGTH, PASS_DIVIDE, PASS_FOLD, PASS_GVN, PASS_FOLD_MEMORY,
          PASS_DEAD_CODE, PASS_MERGE_BLOCKS);
const Stage final_stage = STAGE("final", 0, 1, PASS_PARK_LOCALS, PASS_SINK_CLEARS, PASS_SKIP_BARRIERS,
                                PASS_FORWARD_LATE, PASS_DEAD_CODE, PASS_SPLIT_EDGES, PASS_ORDER);
const Stage merging_stage = STAGE("merging", CLOSED_PROGRAM, 1, PASS_MERGE_FUNCTIONS);
// In place of the lowering stage and the final stage, at -O0.
const Stage unoptimised_stage = STAGE("unoptimised", 0, 1, PASS_SPLIT_EDGES, PASS_ORDER);

#define ROUTE(...) \
    (const Stage *const[]) { __VA_ARGS__, NULL }

const Stage *const *const routes[] = {
    ROUTE(&early_stage, &reached_stage, &main_stage, &closing_stage, &lowering_stage, &final_stage, &merging_stage),
    ROUTE(&early_stage, &reached_stage, &unoptimised_stage),
    ROUTE(&early_stage, &main_stage, &closing_stage, &lowering_stage, &final_stage),
    ROUTE(&early_stage, &unoptimised_stage),
    NULL,
};
