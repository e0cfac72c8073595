#include <iconv.h>

#include "base/diagnostics.h"
#include "base/unicode.h"
#include "tests/support/unit.h"

TEST(converts_characters_of_every_length_both_ways) {
    static const char text[] = "aé€😀";
    static const uint16_t units[] = {'a', 0xe9, 0x20ac, 0xd83d, 0xde00};
    Arena arena = {0};
    Buffer wide = utf8_to_utf16(&arena, text, strlen(text));
    assert_int_equal(wide.size, sizeof units);
    assert_memory_equal(wide.bytes, units, sizeof units);
    Buffer narrow = utf16_to_utf8(&arena, units, sizeof units);
    assert_string_equal(buffer_text(&narrow), text);
    arena_free(&arena);
}

TEST(converts_random_characters_as_iconv_does) {
    enum { LENGTH = 2000 };
    static const uint32_t limits[] = {0x80, 0x800, 0xd800, 0x110000};
    uint64_t seed = 1;
    uint32_t codes[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        codes[i] = random_below(&seed, RANDOM_ITEM(&seed, limits));
        if (codes[i] >= 0xd800 && codes[i] < 0xe000) codes[i] += 0x800;
    }
    Arena arena = {0};
    Buffer forms[2];
    for (int i = 0; i < 2; i++) {
        char *input = (char *)codes;
        size_t left = sizeof codes, room = sizeof codes;
        forms[i] = (Buffer){.arena = &arena};
        char *output = (char *)buffer_extend(&forms[i], room);
        iconv_t converter = iconv_open(i ? "UTF-16LE" : "UTF-8", "UTF-32LE");
        assert_int_equal(iconv(converter, &input, &left, &output, &room), 0);
        iconv_close(converter);
        forms[i].size -= room;
    }
    for (int i = 0; i < 2; i++) {
        Buffer other = (i ? utf16_to_utf8 : utf8_to_utf16)(&arena, forms[i].bytes, forms[i].size);
        assert_int_equal(other.size, forms[!i].size);
        assert_memory_equal(other.bytes, forms[!i].bytes, other.size);
    }
    arena_free(&arena);
}

TEST(stops_where_the_input_is_malformed) {
    Arena arena = {0};
    assert_int_equal(utf8_to_utf16(&arena, "ab\xffz", 4).size, 4);
    assert_int_equal(utf16_to_utf8(&arena, (uint16_t[]){'a', 0xdc00, 'z'}, 6).size, 1);
    arena_free(&arena);
}

TEST(keeps_the_first_error_on_one_line) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    report_error(&diagnostics, "%s: missing", "two\nlines");
    report_error(&diagnostics, "later");
    assert_string_equal(diagnostics.error, "two?lines: missing");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(converts_characters_of_every_length_both_ways),
        cmocka_unit_test(converts_random_characters_as_iconv_does),
        cmocka_unit_test(stops_where_the_input_is_malformed),
        cmocka_unit_test(keeps_the_first_error_on_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
