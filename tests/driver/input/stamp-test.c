// Random changes to a tree of files, each of which a stamp must notice.
#include "driver/input/stamp.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/input/cache.h"
#include "driver/support/files.h"
#include "tests/support/unit.h"

enum { ROUNDS = 60 };

typedef enum Change { REWRITE, REWRITE_AS_OLD, REPLACE, REMOVE, ADD, ADD_FOLDER, RELINK, CHANGE_COUNT } Change;

static const char *const folders[] = {"tree", "tree/a", "tree/a/obj", "tree/.b"};

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void plant(Arena *arena, const char *root) {
    remove_folder(arena_format(arena, "%s/tree", root));
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = arena_format(arena, "%s/%s", root, folders[i]);
        assert_int_equal(mkdir(folder, 0700), 0);
        put(arena_format(arena, "%s/file", folder), "one");
        assert_int_equal(symlink("file", arena_format(arena, "%s/link", folder)), 0);
        assert_int_equal(symlink(".", arena_format(arena, "%s/loop", folder)), 0);
    }
}

// No change alters the size of a file.
static void make_change(Arena *arena, const char *root, uint64_t *seed) {
    const char *folder = arena_format(arena, "%s/%s", root, RANDOM_ITEM(seed, folders));
    const char *file = arena_format(arena, "%s/file", folder);
    const char *other = arena_format(arena, "%s/other", folder);
    struct stat before;
    assert_int_equal(stat(file, &before), 0);
    Change change = random_below(seed, CHANGE_COUNT);
    if (change == REWRITE || change == REWRITE_AS_OLD) put(file, "two");
    if (change == REWRITE_AS_OLD) utimensat(AT_FDCWD, file, (struct timespec[]){before.st_atim, before.st_mtim}, 0);
    if (change == REPLACE || change == ADD) put(other, "one");
    if (change == REPLACE) rename(other, file);
    if (change == REMOVE) unlink(file);
    if (change == ADD_FOLDER) mkdir(other, 0700);
    if (change == RELINK && symlink("/dev/null", other) == 0) rename(other, arena_format(arena, "%s/link", folder));
}

static Verdict check(Arena *arena, const char *path) {
    Stamp stamp = stamp_new(arena, path, "settings");
    return stamp_check(&stamp);
}

TEST(notices_each_change_during_the_work_or_at_once_after_it) {
    Arena arena = {0};
    char root[] = "/tmp/pencil-stamp-XXXXXX";
    assert_non_null(mkdtemp(root));
    const char *path = arena_format(&arena, "%s/stamp", root);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round;
        bool is_during = round % 2;
        plant(&arena, root);
        Stamp stamp = stamp_new(&arena, path, "settings");
        stamp_start(&stamp);
        if (is_during) make_change(&arena, root, &seed);
        stamp_add_tree(&stamp, arena_format(&arena, "%s/tree", root));
        stamp_write(&stamp, &(Diagnostics){.arena = &arena});
        if (!is_during) {
            assert_int_equal(check(&arena, path), STAMP_HOLDS);
            make_change(&arena, root, &seed);
        }
        assert_int_not_equal(check(&arena, path), STAMP_HOLDS);
    }
    remove_folder(root);
    arena_free(&arena);
}

TEST(a_file_that_is_cut_short_never_holds) {
    Arena arena = {0};
    char root[] = "/tmp/pencil-stamp-XXXXXX";
    assert_non_null(mkdtemp(root));
    const char *path = arena_format(&arena, "%s/stamp", root);
    Stamp stamp = stamp_new(&arena, path, "settings");
    stamp_start(&stamp);
    stamp_add(&stamp, ON_FILE, arena_format(&arena, "%s/absent", root));
    stamp_write(&stamp, &(Diagnostics){.arena = &arena});
    assert_int_equal(check(&arena, path), STAMP_HOLDS);
    struct stat file;
    assert_int_equal(stat(path, &file), 0);
    for (off_t size = file.st_size; size--;) {
        assert_int_equal(truncate(path, size), 0);
        assert_int_equal(check(&arena, path), STAMP_NEEDS_CLEAN_BUILD);
    }
    remove_folder(root);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(notices_each_change_during_the_work_or_at_once_after_it),
        cmocka_unit_test(a_file_that_is_cut_short_never_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
