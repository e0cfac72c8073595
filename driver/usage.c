#include "driver/usage.h"

#include <stdio.h>
#include <string.h>

#include "driver/support/terminal.h"
#include "ir/target.h"

const CommandInfo command_table[COMMAND_COUNT] = {
    [COMMAND_BUILD] = {"build", "[INPUT] [flags]", "Compile a program into a native executable",
                       "pencil build\n"
                       "pencil build hello.cs\n"
                       "pencil build app.dll -Os --strip -o app\n"
                       "pencil build kernel.cs --target uefi -o BOOTX64.EFI\n"},
    [COMMAND_RUN] = {"run", "[INPUT] [flags] [-- ARGS]", "Compile a program if it has changed, and run it",
                     "pencil run -- one two\n"
                     "pencil run hello.cs\n"
                     "pencil run kernel.cs --target multiboot\n"
                     "pencil run hello.cs -O0 --gdb\n"},
    [COMMAND_IR] = {"ir", "[INPUT] [flags]", "Show methods at any stage, from CIL to machine code",
                    "pencil ir hello.cs --method Account.Deposit --after asm\n"
                    "pencil ir hello.cs --method Deposit --after all --diff\n"
                    "pencil ir hello.cs --method Deposit --against '-Os --cpu baseline'\n"
                    "pencil ir hello.cs --format html -o page.html\n"},
    [COMMAND_WHY] = {"why", "[INPUT] PATTERN [flags]", "Show the shortest chain of calls that keeps a method or type",
                     "pencil why hello.cs System.Decimal\n"
                     "pencil why app.csproj --late\n"},
    [COMMAND_SIZE] = {"size", "[INPUT] [flags]", "Break the executable down by assembly, namespace and type",
                      "pencil size -Os --strip\n"
                      "pencil size --against earlier.json\n"
                      "pencil size hello.cs --format html -o treemap.html\n"},
    [COMMAND_OPT] = {"opt", "FILE.ir [flags]", "Run passes on IR text",
                     "pencil opt deposit.ir --passes forward,gvn --diff\n"},
    [COMMAND_PASSES] = {"passes", "", "List the passes", "pencil passes\n"},
    [COMMAND_HELP] = {"help", "[COMMAND]", "Show a command's flags and examples",
                      "pencil run hello.cs\n"
                      "pencil build app.dll -o app\n"
                      "pencil help build\n"},
    [COMMAND_VERSION] = {"version", "", "Print pencil's version", "pencil --version\n"},
};

enum {
    BUILD = 1 << COMMAND_BUILD,
    RUN = 1 << COMMAND_RUN,
    IR = 1 << COMMAND_IR,
    WHY = 1 << COMMAND_WHY,
    SIZE = 1 << COMMAND_SIZE,
    OPT = 1 << COMMAND_OPT,
    COMPILING = (1 << COMMAND_OPT) - 1,
    ALL = (1 << COMMAND_COUNT) - 1,
};

const FlagInfo flag_table[] = {
    {'o', BUILD, "-o", "FILE", "Where to write (default: the program's name, in this folder)"},
    {'o', IR | SIZE | OPT, "-o", "FILE", "Where to write (default: standard output)"},
    {FLAG_METHOD, IR, "--method", "PATTERN", "Methods whose C# name contains PATTERN (default: INPUT's own)"},
    {FLAG_AFTER, IR, "--after", "STAGE", "cil, import, a pass, regalloc, asm or all (default: the last pass)"},
    {FLAG_PASSES, OPT, "--passes", "PASS,...", "The passes to run, in order"},
    {FLAG_DIFF, IR | OPT, "--diff", NULL, "Show only what each pass changed"},
    {FLAG_AGAINST, IR, "--against", "'FLAGS'", "Show what these further flags change in each method"},
    {FLAG_AGAINST, SIZE, "--against", "FILE", "Show what has changed since this report of --format json"},
    {FLAG_WEIGHTS, IR | OPT, "--weights", NULL, "Show how often each block runs, as measured or estimated"},
    {FLAG_FORMAT, IR | OPT, "--format", "text|dot|html", "Text (default), a graph for Graphviz, or a page"},
    {FLAG_FORMAT, SIZE, "--format", "text|json|html", "The largest parts (default), all of them, or a treemap"},
    {FLAG_LATE, WHY, "--late", NULL, "In place of PATTERN: show what makes the program carry the late compiler"},
    {FLAG_GDB, RUN, "--gdb", NULL, "Run the program in gdb, or make QEMU wait for gdb"},
    {FLAG_MODULE, RUN, "--module", "FILE", "Load a file with the kernel, for Boot.Modules; may repeat"},
    {FLAG_DISK, RUN, "--disk", "FILE", "Give the kernel a raw image as a virtio disk; may repeat"},
    {FLAG_CORES, RUN, "--cores", "N", "The cores of the kernel's machine (default: 1)"},
    {FLAG_FORWARD, RUN, "--forward", "PORT[:PORT]", "Give the kernel a virtio network, and this port of 127.0.0.1"},
    {'O', COMPILING | OPT, "-O", "0|2|s", "Do not optimise, optimise for speed (default), or for size"},
    {'g', COMPILING, "-g", NULL, "Write debug information, and lines in stack traces"},
    {FLAG_STRIP, COMPILING, "--strip", NULL, "Leave out the symbol table"},
    {FLAG_INVARIANT, COMPILING, "--invariant", NULL, "Leave out cultures, so that the program needs no ICU"},
    {FLAG_TARGET, COMPILING, "--target", "TARGET", "A Linux program (default), or a kernel"},
    {FLAG_CPU, COMPILING, "--cpu", "baseline|x86-64-v3|native", "The least processor (default: x86-64-v3 on Linux)"},
    {FLAG_INSTRUMENT, COMPILING, "--instrument", NULL, "Make a program that adds to NAME.profile at its end"},
    {FLAG_PROFILE, COMPILING, "--profile", "FILE", "Optimise for what such a program has counted; may repeat"},
    {FLAG_EMIT, COMPILING & ~RUN, "--emit", "exe|obj|shared", "An executable (default), or a library for C"},
    {FLAG_STATIC, COMPILING, "--static", NULL, "Put the C library in the file, so that it needs no other"},
    {FLAG_RUNTIME, COMPILING, "--runtime", "linux-x64|linux-musl-x64", "As for dotnet; musl means --static; also -r"},
    {FLAG_LINK, COMPILING, "--link", "FILE", "An ELF object or a .a archive, for DllImport to call; may repeat"},
    {FLAG_BIND, COMPILING, "--bind", "LIBRARY", "Bind only this library's DllImports to linked files; may repeat"},
    {'c', COMPILING, "--configuration", "NAME", "MSBuild's (default: Release, or Debug with -g -O0); also -c"},
    {'p', COMPILING, "--property", "NAME=VALUE", "A property for MSBuild; may repeat; also -p"},
    {'r', COMPILING, "-r", "FILE|DIR", "An assembly that INPUT needs, or a folder of them; may repeat"},
    {FLAG_KEEP, COMPILING, "--keep", "FILE", "An rd.xml or ILLink descriptor, for reflection; may repeat"},
    {FLAG_CARRY, COMPILING, "--carry", "NAME", "One more assembly for an open program to carry, or all; may repeat"},
    {FLAG_OPEN, COMPILING, "--open", NULL, "Carry the late compiler, even if the program does not need it"},
    {FLAG_CLOSED, COMPILING, "--closed", NULL, "Carry no late compiler, and warn of whatever would need it"},
    {FLAG_FRAMEWORK, COMPILING, "--framework", "DIR", "The folder of System.Private.CoreLib.dll"},
    {FLAG_STRICT, COMPILING, "--strict", NULL, "Fail if the program reaches something unsupported"},
    {FLAG_DEPFILE, BUILD, "--depfile", "FILE", "Write a Make rule that lists the files that were read"},
    {FLAG_MSBUILD, BUILD, "--msbuild", "NOTES", "For the NuGet package: take settings from MSBuild, and report to it"},
    {'j', COMPILING, "-j", "N", "The number of threads (default: one for each processor)"},
    {FLAG_REMARKS, BUILD | RUN | IR, "--remarks", NULL, "Say why calls, checks and allocations stayed"},
    {FLAG_STATS, COMPILING, "--stats", NULL, "Report times, counts and sizes"},
    {FLAG_DISABLE, COMPILING, "--disable", "PASS", "Skip an optional pass; may repeat"},
    {FLAG_BISECT, COMPILING, "--bisect", "N", "Stop optimising after N steps, to find a wrong one"},
    {FLAG_COMPILE_LATE, COMPILING, "--compile-late", "half|all", "Leave methods to the late compiler, to test it"},
    {FLAG_VERIFY, COMPILING | OPT, "--verify", NULL, "Check the IR after every pass that changes it"},
    {FLAG_VERIFY_TEXT, COMPILING, "--verify-text", NULL, "Check that the IR prints and parses back after every pass"},
    {'h', ALL, "--help", NULL, "Show this help"},
    {0},
};

const char *list_targets(Arena *arena, const char *separator, const char *last_separator) {
    Buffer text = {.arena = arena};
    for (uint32_t i = 0; platform_name(i); i++) {
        if (i) buffer_print(&text, platform_name(i + 1) ? separator : last_separator);
        buffer_print(&text, platform_name(i));
    }
    return buffer_text(&text);
}

const char *flag_value(const FlagInfo *flag, Arena *arena) {
    if (flag->code == FLAG_TARGET) return list_targets(arena, "|", "|");
    return flag->value ? flag->value : "";
}

enum { SUMMARY_COLUMN = 35 };

static void print_heading(const char *heading) {
    const Palette *palette = palette_for(stdout);
    printf("\n%s%s:%s\n", palette->bold, heading, palette->plain);
}

static void print_row(const char *name, const char *separator, const char *rest, const char *summary) {
    const Palette *palette = palette_for(stdout);
    int width = SUMMARY_COLUMN - (int)(strlen(name) + strlen(separator) + 2);
    printf("  %s%s%s%s%-*s%s\n", palette->cyan, name, palette->plain, separator, width, rest, summary);
}

static void print_commands(void) {
    print_heading("Commands");
    for (const CommandInfo *command = command_table; command < command_table + COMMAND_COUNT; command++)
        print_row(command->name, " ", command->operands, command->summary);
}

static void print_flags(Command command) {
    Arena arena = {0};
    print_heading("Flags");
    for (const FlagInfo *flag = flag_table; flag->code; flag++)
        if (command_takes(command, flag))
            print_row(flag->name, flag->code == 'O' ? "" : " ", flag_value(flag, &arena), flag->summary);
    arena_free(&arena);
}

void print_help(Command command) {
    const CommandInfo *info = &command_table[command];
    bool is_general = command == COMMAND_HELP;
    printf("%s.\n", is_general ? "pencil compiles .NET programs into native x86-64 executables" : info->summary);
    print_heading("Usage");
    printf("  pencil %s %s\n", is_general ? "COMMAND" : info->name, is_general ? "..." : info->operands);
    if (is_general) print_commands();
    if (is_general || command_compiles(command))
        puts("\nINPUT is a .cs file, a project or its folder, an assembly, or a tool's .nupkg. The default is this "
             "folder.");
    if (!is_general) print_flags(command);
    print_heading("Examples");
    for (const char *line = info->examples; *line; line = strchr(line, '\n') + 1)
        printf("  %.*s\n", (int)strcspn(line, "\n"), line);
    if (is_general) puts("\npencil exits with 0 on success, 1 on bad input and 2 on bad usage.");
}
