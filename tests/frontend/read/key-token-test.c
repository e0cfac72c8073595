#include "frontend/read/key-token.h"

#include <sha1.h>

#include "tests/support/unit.h"

TEST(the_standard_key_has_its_known_token) {
    static const uint8_t key[16] = {[8] = 4};
    assert_int_equal(public_key_token((Cursor){.bytes = key, .size = sizeof key}), 0xb77a5c561934e089U);
}

TEST(a_key_of_any_size_hashes_as_in_libmd) {
    uint64_t seed = 1;
    uint8_t key[600];
    for (size_t size = 0; size <= sizeof key; size++) {
        for (size_t i = 0; i < size; i++) key[i] = (uint8_t)random_bits(&seed);
        SHA1_CTX hash;
        uint8_t digest[SHA1_DIGEST_LENGTH];
        SHA1Init(&hash);
        SHA1Update(&hash, key, size);
        SHA1Final(digest, &hash);
        uint64_t expected = 0;
        for (int i = 1; i <= 8; i++) expected = expected << 8 | digest[SHA1_DIGEST_LENGTH - i];
        assert_int_equal(public_key_token((Cursor){.bytes = key, .size = size}), expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_standard_key_has_its_known_token),
        cmocka_unit_test(a_key_of_any_size_hashes_as_in_libmd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
