#include "ir/verify.h"

#include "tests/ir/modules.h"
#include "tests/support/unit.h"

// `body` may start with the function's attributes.
static Function *parse_body(const char *body) {
    Arena arena = {0};
    Program *program = module_from_text(arena_format(&arena,
                                                     "program: cpu baseline\n class C\n field f: int\n"
                                                     "function F(n: i4, w: i8, x: r8, c: C, a: int[])%s%s",
                                                     *body == ':' ? "" : "\n", body));
    arena_free(&arena);
    return find_method_named(program, "F")->body;
}

static void assert_verdict(Function *function, const char *expected) {
    const char *fault = verify_function(function, &function->arena);
    if (expected)
        assert_contains(fault, expected);
    else if (fault)
        fail_msg("%s", fault);
    module_free(function->program);
}

TEST(names_the_block_the_instruction_and_the_rule) {
    assert_verdict(parse_body("t1 = add n, w\n return"), "in entry, `t1 = add n, w`: the operands differ in storage");
}

TEST(refuses_what_breaks_a_rule) {
    static const char *const cases[][2] = {
        {"nop", "must end the block"},
        {"return\n return", "must end the block"},
        {"return\n empty:", "must not be empty"},
        {"jump entry", "the entry must have no predecessors"},
        {"branch eq n, 0 -> b\n b:\n return", "number of successors"},
        {"return n", "each of the function's results"},
        {"n = 1\n return", "a parameter is never assigned"},
        {"y = add n\n return", "add takes 2 sources"},
        {"add n, n\n return", "needs a destination"},
        {"y = check_null c\n return", "has no result"},
        {"y, z = add n, n\n return", "too many results"},
        {"y = rem x, x\n return", "an integer is expected"},
        {"y = abs n\n return", "a float is expected"},
        {"y = shl w, w\n return", "an i4 is expected"},
        {"y = new_vector int[], n\n return", "an i8, a ref or a byref is expected"},
        {"y: i4 = bitcast x\n return", "of one size"},
        {"y = floor x\n return", "needs x86-64-v3"},
        {"y = exchange i2 w, n\n return", "an atomic accesses"},
        {"y = add c.f, 1\n return", "only a move reads memory"},
        {"c.f = add n, 1\n return", "only move and clear write memory"},
        {"c.f = a[0]\n return", "only a struct moves"},
        {": memory_operands\n c.f = call G()\n return", "only move, clear and arithmetic"},
        {"c.f = clear\n return", "clear zeroes a struct"},
        {"a.length = 0\n return", "a length never changes"},
        {"y = c.f:i8\n return", "within that field"},
        {"y = a[n*2]\n return", "within `scale` bytes"},
        {"y = [n]:i4\n return", "a base must be"},
        {"y = a[x]\n return", "an index must be an integer"},
        {"call G(&c.f)\n return", "only ever the source of a move"},
        {"call G() !tail\n fence\n return", "a return must follow a tail call"},
        {"y = 1\n y = 2\n return", "assigned once"},
        {"y = add y, 1\n return", "must dominate"},
        {"switch n -> p, q\n p:\n y = 1\n jump q\n q:\n z = y\n return", "must dominate"},
        {"switch n -> p, q\n p:\n y = 1\n jump q\n q:\n z = phi entry: y, p: y\n return", "must dominate"},
        {"switch n -> p, q\n p:\n jump q\n q:\n z = phi p: 1\n return", "a source for each predecessor"},
        {"switch n -> q, q\n q:\n z = phi entry: 1, entry: 1\n return", "each predecessor once"},
        {"jump q\n q:\n z = phi entry: 1, q: 2\n return", "only predecessors"},
        {"jump q\n q:\n nop\n z = phi entry: 1\n return", "phis must come first"},
        {"handler h: cleanup -> q\n entry: try h\n return\n q:\n catch\n return", "the entry must have no handler"},
        {"handler h: cleanup -> q\n jump p\n p: try h\n return\n q:\n return", "must start with catch"},
        {"handler h: cleanup -> q\n jump p\n p: try h\n jump q\n q:\n catch\n return", "no ordinary predecessors"},
        {"handler h: cleanup -> q, then h\n jump p\n p: try h\n return\n q:\n catch\n return", "enclose itself"},
        {"handler h: cleanup -> q\n jump p\n p: try h\n y = 1\n throw c\n q:\n catch\n z = y\n return",
         "must dominate"},
        {"slot $s: int\n handler h: filter G($s) -> q\n jump p\n p: try h\n return\n q:\n catch\n return", "exposed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_verdict(parse_body(cases[i][0]), cases[i][1]);
}

TEST(accepts_what_the_rules_allow) {
    static const char *const bodies[] = {
        "y: byref = add c, w\n return",
        ": before_ssa\n y = add y, 1\n y = 2\n return",
        ": memory_operands\n c.f = add c.f, a[n]\n return",
        "jump p\n p:\n y = phi entry: 0, p: z\n z = phi entry: 1, p: y\n jump p",
        "return\n dead:\n y = add y, 1\n jump dead",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) assert_verdict(parse_body(bodies[i]), NULL);
}

static Instruction *first_of(const Function *function) { return function->blocks.items[0]->first; }

TEST(refuses_faults_that_text_cannot_express) {
    static const char body[] = "y = c.f\n z = c.f\n keep_alive z\n return";
    Function *function = parse_body(body);
    first_of(function)->next->sources[0] = first_of(function)->sources[0];
    assert_verdict(function, "must not share a memory Location");

    function = parse_body(body);
    first_of(function)->sources[0] = NULL;
    assert_verdict(function, "`y = ?`: an operand is missing");

    function = parse_body(body);
    first_of(function)->next->destination->id = first_of(function)->destination->id;
    assert_verdict(function, "must share one Location");

    function = parse_body(body);
    instruction_unlink(first_of(function)->next);
    assert_verdict(function, "a local that is read must be assigned");

    function = parse_body(body);
    first_of(function)->next->previous = NULL;
    assert_verdict(function, "links are broken");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_the_block_the_instruction_and_the_rule),
        cmocka_unit_test(refuses_what_breaks_a_rule),
        cmocka_unit_test(accepts_what_the_rules_allow),
        cmocka_unit_test(refuses_faults_that_text_cannot_express),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
