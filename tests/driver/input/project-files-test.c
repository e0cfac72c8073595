// Which projects pencil can follow without MSBuild, and the paths that it finds in them.
#include "driver/input/project-files.h"

#include <stdlib.h>

#include "driver/input/cache.h"
#include "driver/support/files.h"
#include "tests/support/unit.h"

#define PROPERTIES(text) "<PropertyGroup>" text "</PropertyGroup>"
#define ITEM(include) "<ItemGroup><Compile Include=\"" include "\" /></ItemGroup>"

typedef struct Case {
    const char *body;
    const char *path; // From the folder above the project's. Null if the project is unpredictable.
} Case;

static const Case cases[] = {
    {ITEM("..\\shared\\**\\*.cs"), "shared"},
    {PROPERTIES("<Root>$(MSBuildThisFileDirectory)../a%20b/</Root>") ITEM("x.cs; $(ROOT)c/*.cs"), "a b/c"},
    {PROPERTIES("<Key>$(MSBuildProjectDirectory)/../key.snk</Key><Url>https://a/$(B)?c.d</Url>"), "key.snk"},
    {PROPERTIES("<A Condition=\"!Exists( '../flag' )\">$([MSBuild]::Add(1, 2))</A>"), "flag"},
    {"<Target Name='T'><Error Condition=\"Exists('../stop')\" /></Target>", "stop"},
    {ITEM("$(SolutionDir)*.cs"), NULL},
    {ITEM("$([MSBuild]::NormalizePath('..', '*.cs'))"), NULL},
    {PROPERTIES("<A>1</A><A Condition='c'>2</A>") ITEM("../$(A)/*.cs"), NULL},
    {PROPERTIES("<A>dev</A>") "<Import Project='../$(A).props' />" PROPERTIES("<A>live</A>"), NULL},
    {PROPERTIES("<Key>$(Unknown)key.snk</Key>"), NULL},
    {PROPERTIES("<A Condition=\"Exists('$(Unknown)')\" />"), NULL},
    {PROPERTIES("<A>$([System.DateTime]::Now)</A>"), NULL},
    {PROPERTIES("<A>$( [System.IO.File]::ReadAllText('v') )</A>"), NULL},
    {PROPERTIES("<A>$([MSBuild]::GetPathOfFileAbove('v'))</A>"), NULL},
    {PROPERTIES("<A>$(</A><B>$()</B><C>@(((</C><PostBuildEvent />"), NULL},
    {"<Import Project='*.props' />", NULL},
    {"<Sdk Name='Some.Package' Version='1' />", NULL},
    {"<Target Name='T'><Copy /></Target>", NULL},
};

static bool has(const StringList *paths, const char *wanted) {
    FOR_EACH (path, paths)
        if (strcmp(path, wanted) == 0) return true;
    return false;
}

TEST(finds_each_path_or_gives_up) {
    Arena arena = {0};
    char root[] = "/tmp/pencil-project-XXXXXX";
    assert_non_null(mkdtemp(root));
    Diagnostics diagnostics = {.arena = &arena};
    assert_true(make_folder(arena_format(&arena, "%s/app", root), &diagnostics));
    const char *project = arena_format(&arena, "%s/app/app.csproj", root);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer text = {.arena = &arena};
        buffer_format(&text, "<Project Sdk='Microsoft.NET.Sdk'>%s</Project>", cases[i].body);
        write_whole_file(project, &text, &diagnostics);
        ProjectFiles files = {.stamp = &(Stamp){.arena = &arena},
                              .variables = &(VariableNames){.list = {.arena = &arena}}};
        read_project_files(&files, project, &diagnostics);
        assert_null(diagnostics.error);
        StringList paths = {0};
        find_named_paths(&files, &paths, &paths);
        if (files.is_unpredictable != !cases[i].path) fail_msg("the verdict is wrong for %s", cases[i].body);
        if (cases[i].path && !has(&paths, arena_format(&arena, "%s/%s", root, cases[i].path)))
            fail_msg("%s was not found in %s", cases[i].path, cases[i].body);
    }
    remove_folder(root);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_each_path_or_gives_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
