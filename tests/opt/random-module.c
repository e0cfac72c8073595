// The functions are not in SSA, have irreducible loops and handlers, and use so few variables, constants and places
// that values often meet and accesses often alias.
#include "tests/opt/random-module.h"

#include <string.h>

#include "base/map.h"

typedef struct Writer {
    Buffer *text;
    uint64_t state;
    uint32_t function, block_count, temporary_count;
} Writer;

static uint32_t below(Writer *writer, uint32_t limit) {
    writer->state = hash_combine(writer->state, 0x632be59bd9b4e019U);
    return (uint32_t)(writer->state >> 33) % limit;
}

// What %letter stands for in a pattern. Besides these, %T and %U are two new temporaries, %1 and %2 the same two
// again, and %C is a call.
static const char *choices_of(char letter) {
    static const char *const table[128] = {
        ['v'] = "v0|v1|v2|v3",
        ['w'] = "w0|w1",
        ['k'] = "0|0|1|1|2|3|-1|7|8|10|31|32|255|-128|65535|2147483647|-2147483648",
        ['K'] = "0L|1L|-1L|2L|7L|10L|255L|4294967295L|4294967296L|-9223372036854775808L|1000000007L|-3L",
        ['x'] = "v0|v1|v2|v3|v0|v1|n|%k|%k",
        ['y'] = "w0|w1|%K",
        ['o'] = "o|o|q",
        ['s'] = "$s|$t",
        ['c'] = "eq|ne|eq|ne|lt|le|gt|ge|ult|ule|ugt|uge",
        ['e'] = "eq|ne",
        ['b'] = "add|add|sub|mul|and|or|xor",
        ['h'] = "shl|shr|ushr|rotate_left",
        ['d'] = "div|rem|udiv|urem",
        ['u'] = "neg|not|extend_i1|extend_u1|extend_i2|extend_u2",
        ['m'] =
            "%o.first|%o.first|%o.second|%o.small|%o.pair:i4|%o.pair+4:i2|@total|%s.x|%s.y|%s.y:u2|$i|[ptr]:i4|[ptr]:"
            "i4|[ptr+1]:u1|[r]:i4",
        ['l'] = "$l:i4|$l+4:i4|$l+2:i2|$l+4:u2|$l+5:i1|$l+7:u1",
        ['a'] = "&%o.first|&%o.second|&@total|&$i|&$s|r",
        ['p'] = "%s|%s|%o.pair",
    };
    return table[(int)letter];
}

static const char *const statements[] = {
    "%v = %x",
    "%v = %k",
    "%l = %x\n%w = $l",
    "$l = %y\n%v = %l",
    "%l = %x\n%T: i8 = $l\n$l = %1\n%v = %l",
    "%v = %b %x, %x",
    "%v = %b %v, %k",
    "%v = %h %x, %x",
    "%v = %u %x",
    "%v = compare %c %x, %x",
    "%v = compare %c %y, %y",
    "%v = select %c %x, %x, %x, %x",
    "%v = add_checked %x, %x",
    "check_overflow %c %x, %x",
    "check_bounds %x, %x",
    "%T = %x\n%U = %x\ncheck_divisor %2\ncheck_quotient %1, %2\n%v = %d %1, %2",
    "%T = %y\n%U = %K\ncheck_divisor %2\ncheck_quotient %1, %2\n%w = %d %1, %2",
    "%w = extend_i4 %x",
    "%w = extend_u4 %x",
    "%v = narrow %y",
    "%w = %b %y, %y",
    "%w = %h %y, %x",
    "%v = %m",
    "%v = %m",
    "%v = %m",
    "%m = %x",
    "%m = %x",
    "%m = %x",
    "%T = o.first\n%U = %b %1, %x\no.first = %2",
    "%T = q.small\n%U = %b %1, %x\nq.small = %2",
    "%T = %m\n%v = %b %x, %1",
    "%T = and %x, 3\n%U = a.length\ncheck_bounds %1, %2\n%v = a[%1]",
    "%T = and %x, 3\n%U = a.length\ncheck_bounds %1, %2\na[%1] = %x",
    "%T = %x\n%U = a.length\ncheck_bounds %1, %2\nptr = &a[%1]",
    "%T = rem %x, 8\n%v = compare %e %1, 0",
    "ptr = %a",
    "%p = %p",
    "%p = clear",
    "q = new Cell",
    "q = o",
    "check_null p\nq = p",
    "%v = compare %e q, %o",
    "%v = compare %e p, null",
    "call Log(%x)",
    "%C",
    "%C",
};

// NOLINTNEXTLINE(misc-no-recursion): choices nest two deep.
static void expand(Writer *writer, const char *pattern, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (pattern[i] != '%') {
            buffer_append(writer->text, &pattern[i], 1);
            continue;
        }
        char letter = pattern[++i];
        if (letter == 'T') writer->temporary_count += 2;
        if (strchr("TU12", letter)) {
            buffer_format(writer->text, "x%u", writer->temporary_count + (letter == 'U' || letter == '2'));
            continue;
        }
        if (letter == 'C') {
            const char *call = writer->function ? "(%o, p, a, ptr, %x)" : "call Log(%x)";
            if (writer->function) buffer_format(writer->text, "v%u = ", below(writer, 4));
            if (writer->function) buffer_format(writer->text, "call F%u", below(writer, writer->function));
            expand(writer, call, strlen(call));
            continue;
        }
        const char *choice = choices_of(letter);
        uint32_t count = 1;
        for (const char *at = choice; *at; at++) count += *at == '|';
        for (uint32_t skip = below(writer, count); skip; skip--) choice = strchr(choice, '|') + 1;
        expand(writer, choice, strcspn(choice, "|"));
    }
}

static void write_pattern(Writer *writer, const char *pattern) { expand(writer, pattern, strlen(pattern)); }

static void write_statements(Writer *writer, uint32_t most) {
    for (uint32_t count = below(writer, most + 1); count; count--) {
        write_pattern(writer, statements[below(writer, COUNT_OF(statements))]);
        buffer_print(writer->text, "\n");
    }
}

// An edge that goes back passes a block that burns fuel.
static void write_target(Writer *writer, uint32_t from, const char *before) {
    bool goes_back = below(writer, 6) == 0;
    uint32_t ahead = from + 1 + below(writer, 3);
    if (goes_back) {
        buffer_format(writer->text, "%sagain%u", before, below(writer, from + 1));
    } else {
        buffer_format(writer->text, "%sblock%u", before, ahead < writer->block_count ? ahead : writer->block_count);
    }
}

static void write_block(Writer *writer, uint32_t index, const char *guard) {
    buffer_format(writer->text, "again%u:\nfuel = sub fuel, 1\nbranch gt fuel, 0 -> block%u, block%u\n", index, index,
                  writer->block_count);
    buffer_format(writer->text, "block%u:%s\n", index, guard);
    write_statements(writer, below(writer, 3) ? 5 : 0);
    uint32_t choice = below(writer, 20);
    uint32_t target_count = choice == 0 ? 0 : choice == 1 ? 4 : choice < 8 ? 1 : 2;
    static const char *const ends[] = {"throw o", "jump", "branch %c %v, %x ->", "", "switch %x ->"};
    write_pattern(writer, ends[target_count]);
    for (uint32_t i = 0; i < target_count; i++) write_target(writer, index, i ? ", " : " ");
    buffer_print(writer->text, "\n");
}

static void write_function(Writer *writer, const char *name) {
    static const char *const guards[] = {"", " try outer", " try inner", " try tidy"};
    Buffer *text = writer->text;
    uint32_t guard_count = below(writer, 2) ? COUNT_OF(guards) : 1;
    writer->block_count = 1 + below(writer, writer->function * 4 + 3);
    buffer_format(text, "function %s(o: Cell, p: Cell, a: int[], r: byref, n: i4) -> i4: before_ssa%s\n", name,
                  below(writer, 2) ? ", aggressive_inlining" : "");
    write_pattern(
        writer, "slot $s: Pair\nslot $t: Pair\nslot $i: int\nslot $l: long\n"
                "handler outer: catch object -> caught\nhandler inner: catch object -> nested, then outer\n"
                "handler tidy: cleanup -> tidying, then outer\n"
                "entry:\nv0 = n\nv1 = %k\nv2 = o.first\nv3 = %k\nw0 = %K\nw1 = extend_i4 n\nfuel = 5\nq = o\nptr = r\n"
                "$s = clear\n$t = o.pair\n$i = n\n$l = w1\njump block0\n");
    uint32_t guard = 0;
    for (uint32_t index = 0; index < writer->block_count; index++) {
        if (below(writer, 2)) guard = below(writer, guard_count);
        write_block(writer, index, guards[guard]);
    }
    buffer_format(text, "block%u:\n", writer->block_count);
    write_pattern(writer, "%T = %m\ncall Log(%v, %v, %w, %1)\nreturn %v\ncaught:\ncatch\n");
    write_statements(writer, 2);
    buffer_format(text, "jump again%u\nnested: try outer\ncatch\n", below(writer, writer->block_count));
    write_statements(writer, 2);
    buffer_format(text, "jump again%u\ntidying: try outer\nerror, token = catch\n", below(writer, writer->block_count));
    write_statements(writer, 1);
    buffer_print(text, "resume error, token\n");
}

void write_random_module(Buffer *text, uint64_t seed) {
    Writer writer = {.text = text, .state = seed};
    buffer_print(text, "struct Pair\nfield x: int\nfield y: short\n"
                       "class Cell\nfield first: int\nfield second: int\nfield small: byte\nfield pair: Pair\n"
                       "field total: int, static\n");
    static const char *const names[] = {"F0", "F1", "Main"};
    for (; writer.function < COUNT_OF(names); writer.function++) write_function(&writer, names[writer.function]);
}
