#include "tests/backend/codegen/random-arithmetic.h"

#include <string.h>

#include "tests/backend/small-program.h"

typedef struct Writer {
    Buffer *text;
    uint64_t state;
    bool has_v3, can_call;
    uint32_t variable_count; // Of each storage.
    uint32_t temporary_count, label_count;
} Writer;

static uint32_t below(Writer *writer, uint32_t limit) { return small_random(&writer->state, limit); }

// In a pattern, %i, %l, %f and %d are variables of the storages i4, i8, r4 and r8, and %1 to %3 are temporaries.
// Other letters are in this table.
static const char *choices_of(char letter) {
    static const char *const table[128] = {
        ['I'] = "%i|%i|%i|%i|%i|%k",
        ['L'] = "%l|%l|%l|%l|%l|%K",
        ['F'] = "%f|%f|%f|%f|0.0f|1.5f|-0.0f|3e+20f",
        ['D'] = "%d|%d|%d|%d|0.0|2.25|-0.0|1e+300|r8(0x7ff8000000000000)",
        ['k'] = "0|1|2|3|4|5|8|9|12|-1|31|63|127|128|255|-129|65535|2147483647|-2147483648",
        ['K'] =
            "0L|1L|3L|8L|-1L|255L|65535L|2147483648L|4294967295L|-2147483648L|-9223372036854775808L|81985529216486895L",
        ['c'] = "eq|ne|lt|le|gt|ge|ult|ule|ugt|uge",
        ['C'] = "%c %I, %I|%c %L, %L|%c %F, %F|%c %D, %D|%c %i, 0",
        ['b'] = "add|add|sub|mul|and|or|xor",
        ['B'] = "add|sub|mul|div",
        ['h'] = "shl|shr|ushr|rotate_left",
        ['q'] = "div|rem|udiv|urem",
        ['o'] = "add_checked|uadd_checked|mul_checked|umul_checked",
        ['u'] = "neg|not|byte_swap",
        ['U'] = "neg|abs|sqrt",
        ['e'] = "extend_i1|extend_u1|extend_i2|extend_u2",
        ['r'] = "floor|ceiling|truncate|round",
        ['p'] = "pop_count|leading_zeros|trailing_zeros",
        ['w'] = "i1|u1|i2|u2|i4|i4",
        ['s'] = "1|2|4|8|3|6|12|16|7",
        ['a'] = "0|1|8|24|120|200",
        ['z'] = "Size3|Size7|Size12|Size16|Size21|Size40|Size128|Size300",
    };
    return table[(int)letter];
}

// A float loses its NaN before its bits are looked at: the code may swap the sources of an addition.
static const char *const statements[] = {
    "%i = %I",
    "%l = %L",
    "%f = %F",
    "%d = %D",
    "%1 = %i\n%i = %i\n%i = %1",
    "%i = %b %I, %I",
    "%i = %b %I, %I",
    "%l = %b %L, %L",
    "%l = %b %L, %L",
    "%f = %B %F, %F",
    "%d = %B %D, %D",
    "%d = %B %D, %D",
    "%i = %h %I, %I",
    "%l = %h %L, %I",
    "%1 = and %i, %k\n%l = %h %L, %1",
    "%i = %u %I",
    "%l = %u %L",
    "%f = %U %F",
    "%d = %U %D",
    "%i = %e %I",
    "%1 = not %l\n%l = and %1, %L",
    "%1 = shl %i, 2\n%2 = add %I, %1\n%i = add %2, %k",
    "%1 = mul %l, %sL\n%2 = add %1, %L\n%l = sub %2, %K",
    "%l = mul_high %L, %L",
    "%l = umul_high %L, %L",
    "%1 = ushr %I, 1\n%2 = or %1, 1\n%i = %q %I, %2",
    "%1 = ushr %L, 7\n%2 = or %1, 2L\n%l = %q %L, %2",
    "%1 = ushr %L, 32\n%2 = and %L, 4095L\n%3 = add %2, 1L\n%l = %q %1, %3",
    "%1 = and %I, 32767\n%2 = and %I, 65535\n%i = %o %1, %2",
    "%1 = ushr %L, 1\n%2 = and %1, %L\n%3 = usub_checked %1, %2\n%l = sub_checked %3, 5L",
    "%l = extend_i4 %I",
    "%l = extend_u4 %I",
    "%i = narrow %L",
    "%f: r4 = int_to_float %I",
    "%d: r8 = int_to_float %L",
    "%f: r4 = int_to_float %L",
    "%i: i4 = float_to_int %D",
    "%l: i8 = float_to_int %F",
    "%f: r4 = float_to_float %D",
    "%d: r8 = float_to_float %F",
    "%f: r4 = bitcast %I",
    "%d: r8 = bitcast %L",
    "%1 = %f\n%2 = select eq %1, %1, %1, 7.0f\n%i: i4 = bitcast %2",
    "%i = compare %C",
    "%i = select %C, %I, %I",
    "%l = select %C, %L, %L",
    "%d = select %C, %D, %D",
    "%1 = %d\n%2 = %d\n%d = select %c %1, %2, %1, %2",
    "%1 = %f\n%2 = %f\n%f = select %c %1, %2, %2, %1",
    "%1 = and %I, %I\n%i = compare ne %1, 0",
    "%1 = compare %C\n%l = select eq %1, 0, %L, %L",
    "%1 = [m+%a]:%w\n%i = compare %c %1, %k",
    "%1 = [m+%a]:%w\n%2 = and %1, %k\n%i = compare eq %2, 0",
    "%1 = [m+%a]:%w\n%i = %b %1, %I",
    "%1 = [m+%a]:i8\n%l = %b %L, %1",
    "%1 = [m+%a]:r8\n%d = %B %D, %1",
    "[m+%a]:%w = %I",
    "[m+%a]:i8 = %L",
    "%1 = [m+24]:u2\n%2 = %b %1, %I\n[m+24]:u2 = %2",
    "%1 = [m+9]:i1\n%2 = %b %I, %1\n[m+9]:i1 = %2",
    "%1 = and %i, 15\n%i = [m+%1*%s+%a]:%w",
    "%1 = and %i, 15\n%i = [m+%1*12]:i4\n%2 = [m+%1*24+8]:i8\n[m+%1*12+4]:i4 = %I\n%l = %2",
    "%1 = ushr %L, 60\n%2 = narrow %1\n%i = [m+%2*%s]:%w",
    "%1 = and %l, 15L\n%2 = narrow %1\n[m+%2*%s+%a]:%w = %I",
    "%1 = and %l, 15L\n%2 = shl %1, 3\n%3 = add m, %2\n%l = [%3+%a]:i8",
    "%1 = and %i, 3\n$s[%1*8]:i8 = %L",
    "%l = $s+8:i8",
    "[m+%a]:%z = clear",
    "[m+1]:Size7 = [m+100]:Size7",
    "[m]:Size21 = [m+200]:Size21",
    "[m+40]:Size16 = [m+8]:Size16",
    "[m+3]:Size128 = [m+300]:Size128",
    "[m+300]:Size200 = [m]:Size200",
    "%1 = new Box\n%1.value = %l\n%l = %1.value",
    "call Log(%I)",
};

static const char *const v3_statements[] = {"%i = %p %I", "%l = %p %L",          "%d = %r %D",
                                            "%f = %r %F", "%d = fma %D, %D, %D", "%f = fma %F, %F, %F"};

static const char *const calls[] = {
    "%1: i4, %2: r8, %3: i8 = call Mixed(%D, m, %I, %F, %L, %D, %I, %L)\n%i = %1\n%d = %2\n%l = %3",
    "%1: i8, %2: i4, %3: i8 = call Many(%L, %I, %L, %I, %L, m, %I, %L)\n%l = %1\n%i = %2\n%l = %3",
    "call Many(%L, %I, %L, %I, %L, m, %I, %L)",
};

// NOLINTBEGIN(misc-no-recursion): choices and statements nest a few deep.

static void expand(Writer *writer, const char *pattern, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (pattern[i] != '%') {
            buffer_append(writer->text, &pattern[i], 1);
            continue;
        }
        char letter = pattern[++i];
        if (strchr("ilfd", letter)) {
            buffer_format(writer->text, "%c_%u", letter, below(writer, writer->variable_count));
        } else if (strchr("123", letter)) {
            buffer_format(writer->text, "x%u_%c", writer->temporary_count, letter);
        } else {
            const char *choice = choices_of(letter);
            uint32_t count = 1;
            for (const char *at = choice; *at; at++) count += *at == '|';
            for (uint32_t skip = below(writer, count); skip; skip--) choice = strchr(choice, '|') + 1;
            expand(writer, choice, strcspn(choice, "|"));
        }
    }
}

static void write_line(Writer *writer, const char *pattern) {
    writer->temporary_count++;
    expand(writer, pattern, strlen(pattern));
    buffer_print(writer->text, "\n");
}

static void write_statements(Writer *writer, uint32_t depth);

static void write_loop(Writer *writer, uint32_t depth) {
    uint32_t label = writer->label_count++;
    buffer_format(writer->text, "left%u = %u\njump loop%u\nloop%u:\n", label, 1 + below(writer, 3), label, label);
    write_statements(writer, depth);
    buffer_format(writer->text, "left%u = sub left%u, 1\nbranch gt left%u, 0 -> loop%u, after%u\nafter%u:\n", label,
                  label, label, label, label, label);
}

static void write_choice(Writer *writer, uint32_t depth, uint32_t arm_count) {
    uint32_t label = writer->label_count++;
    const char *head = arm_count == 2 ? "branch %C ->" : "%1 = and %i, 7\nswitch %1 ->";
    expand(writer, head, strlen(head));
    for (uint32_t arm = 0; arm < arm_count; arm++)
        buffer_format(writer->text, "%s arm%u_%u", arm ? "," : "", label, arm < 2 ? arm : below(writer, 3));
    for (uint32_t arm = 0; arm < 3; arm++) {
        buffer_format(writer->text, "\narm%u_%u:%s\n", label, arm, below(writer, 5) ? "" : " cold");
        if (below(writer, 4)) write_statements(writer, depth);
        buffer_format(writer->text, "jump after%u", label);
    }
    buffer_format(writer->text, "\nafter%u:\n", label);
}

static void write_statements(Writer *writer, uint32_t depth) {
    for (uint32_t count = 1 + below(writer, 10); count; count--) {
        uint32_t kind = below(writer, 40);
        writer->temporary_count++;
        if (depth && kind < 4)
            write_loop(writer, depth - 1);
        else if (depth && kind < 8)
            write_choice(writer, depth - 1, kind == 4 ? 3 + below(writer, 4) : 2);
        else if (writer->can_call && kind == 8)
            write_line(writer, calls[below(writer, COUNT_OF(calls))]);
        else if (writer->has_v3 && kind < 11)
            write_line(writer, v3_statements[below(writer, COUNT_OF(v3_statements))]);
        else
            write_line(writer, statements[below(writer, COUNT_OF(statements))]);
    }
}

// NOLINTEND(misc-no-recursion)

// Every variable starts from the parameters `a`, `b` and `n`, and most end up in `sum`.
static void write_function(Writer *writer, const char *head, const char *start, uint32_t depth, const char *end) {
    Buffer *text = writer->text;
    writer->variable_count = 1 + below(writer, 12);
    buffer_format(text, "function %s: before_ssa, no_inlining\nslot $s: Size40\n$s = clear\n", head);
    for (uint32_t i = 0; i < writer->variable_count; i++)
        buffer_format(
            text,
            "i_%u = add n, %u\nl_%u = rotate_left %c, %u\nf_%u: r4 = int_to_float i_%u\nd_%u: r8 = int_to_float l_%u\n",
            i, i, i, i % 2 ? 'a' : 'b', i, i, i, i, i);
    write_line(writer, start);
    write_statements(writer, depth);
    write_statements(writer, depth);
    buffer_print(text, "sum = 0L\n");
    for (uint32_t i = 0; i < writer->variable_count; i++) {
        write_line(writer, "%1 = extend_u4 %i\n%2 = xor %1, %l\n%3 = mul sum, 31L\nsum = add %2, %3");
        write_line(
            writer,
            "%1: r8 = float_to_float %f\n%2 = select eq %1, %1, %1, 1.0\n%3: i8 = bitcast %2\nsum = add sum, %3");
        write_line(writer, "%1 = %d\n%2 = select ne %1, %1, 1.0, %1\n%3: i8 = bitcast %2\nsum = xor sum, %3");
    }
    write_line(writer, end);
}

void write_random_arithmetic(Buffer *text, uint64_t seed, CpuLevel cpu_level) {
    static const uint32_t sizes[] = {3, 7, 12, 16, 21, 40, 128, 200, 300};
    Writer writer = {.text = text, .state = seed, .has_v3 = cpu_level == CPU_X86_64_V3};
    buffer_format(text, "program: cpu %s\nclass Box\nfield value: long\n", writer.has_v3 ? "v3" : "baseline");
    for (uint32_t i = 0; i < COUNT_OF(sizes); i++) buffer_format(text, "struct Size%u: size %u\n", sizes[i], sizes[i]);
    write_function(&writer, "Mixed(p: r8, m: byref, n: i4, q: r4, a: i8, r: r8, c: i4, b: i8) -> i4, r8, i8",
                   "%d = p\n%f = q\n%d = r\n%i = c", 0, "return %I, %D, sum");
    write_function(&writer, "Many(p: i8, c: i4, q: i8, e: i4, b: i8, m: byref, n: i4, a: i8) -> i8, i4, i8",
                   "%l = p\n%i = c\n%l = q\n%i = e", 1, "return sum, %I, %L");
    writer.can_call = true;
    write_function(&writer, "Main(m: byref, a: i8, b: i8, n: i4) -> i8", "%i = n", 3, "return sum");
}
