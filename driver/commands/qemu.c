// QEMU gets each file as /dev/fd/N, so no path has to survive its option syntax or a boot loader's command line.
#include "driver/commands/qemu.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "abi/emulator.h"
#include "base/buffer.h"
#include "driver/commands/boot-partition.h"
#include "driver/commands/serial-relay.h"
#include "driver/support/files.h"
#include "driver/support/terminal.h"

static const char emulator[] = "qemu-system-x86_64";
// Where Debian and Ubuntu, Arch, and Fedora put it.
static const char *const firmware_paths[] = {"/usr/share/ovmf/OVMF.fd", "/usr/share/edk2/x64/OVMF.4m.fd",
                                             "/usr/share/edk2/ovmf/OVMF_CODE.fd"};

enum { READ_END, WRITE_END, CANNOT_RUN = 127, LONGEST_COMMAND_LINE = 2000 };

typedef struct Launch {
    const BootRequest *request;
    Diagnostics *diagnostics;
    Arena *arena;
    StringList command;
    VECTOR(int) files;                     // Those that QEMU inherits.
    int input[2], output[2], exit_code[2]; // Pipes.
} Launch;

static void add(Launch *launch, const char *option, const char *value) {
    PUSH(launch->arena, &launch->command, option);
    if (value) PUSH(launch->arena, &launch->command, value);
}

// Gives the path by which QEMU can open it.
static const char *hand_over(Launch *launch, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        report_error(launch->diagnostics, "%s: %s", path, strerror(errno));
    else
        PUSH(launch->arena, &launch->files, file);
    return arena_format(launch->arena, "/dev/fd/%d", file);
}

// In the form that runtime/metal/kernel.c reads.
static const char *command_line(Launch *launch) {
    Buffer line = {.arena = launch->arena};
    FOR_EACH (argument, &launch->request->arguments) {
        const char *quote = !*argument || strchr(argument, ' ') ? "\"" : "";
        buffer_format(&line, "%s%s", argument_index ? " " : "", quote);
        for (; *argument; argument++) buffer_format(&line, "%s%c", strchr("\\\"", *argument) ? "\\" : "", *argument);
        buffer_print(&line, quote);
    }
    if (line.size > LONGEST_COMMAND_LINE)
        report_error(launch->diagnostics, "a kernel's arguments may take at most %d bytes", LONGEST_COMMAND_LINE);
    return buffer_text(&line);
}

static void add_firmware(Launch *launch) {
    for (size_t i = 0; i < COUNT_OF(firmware_paths); i++) {
        if (access(firmware_paths[i], R_OK) != 0) continue;
        add(launch, "-drive",
            arena_format(launch->arena, "if=pflash,format=raw,readonly=on,file=%s", firmware_paths[i]));
        return;
    }
    report_error(launch->diagnostics, "%s: there is no UEFI firmware here. On Debian, install the package ovmf",
                 firmware_paths[0]);
}

static void add_port(Launch *launch, int port, int file) {
    add(launch, "-chardev", arena_format(launch->arena, "file,id=port%d,append=on,path=/dev/fd/%d", port, file));
    add(launch, "-device", arena_format(launch->arena, "isa-debugcon,iobase=%d,chardev=port%d", port, port));
}

// A module's text is its file, and then the name that the kernel gives it. QEMU reads two commas as one.
static const char *list_modules(Launch *launch) {
    Buffer list = {.arena = launch->arena};
    FOR_EACH (module, &launch->request->modules) {
        buffer_format(&list, "%s%s ", module_index ? "," : "", hand_over(launch, module));
        for (const char *name = basename(module); *name; name++)
            buffer_format(&list, *name == ',' ? "%c," : "%c", *name);
    }
    return buffer_text(&list);
}

// QEMU's own loader has no modules for UEFI, so those need a disk. What the kernel writes to that is dropped.
static void add_kernel(Launch *launch) {
    const BootRequest *request = launch->request;
    FOR_EACH (module, &request->modules)
        if (!check_regular_file(module, INT32_MAX, launch->diagnostics)) return;
    if (request->platform == PLATFORM_UEFI && request->modules.count) {
        const char *folder =
            make_boot_partition(request->image, &request->modules, command_line(launch), launch->diagnostics);
        add(launch, "-drive",
            arena_format(launch->arena, "if=none,id=partition,format=raw,snapshot=on,file=fat:%s",
                         hand_over(launch, folder)));
        add(launch, "-device", "ide-hd,drive=partition,bootindex=0");
        return;
    }
    add(launch, "-kernel", hand_over(launch, request->image));
    add(launch, "-append", command_line(launch));
    if (request->modules.count) add(launch, "-initrd", list_modules(launch));
}

static void add_disks(Launch *launch) {
    FOR_EACH (disk, &launch->request->disks) {
        if (!check_regular_file(disk, SIZE_MAX, launch->diagnostics)) return;
        add(launch, "-drive",
            arena_format(launch->arena, "if=virtio,format=raw,readonly=%s,file=%s", access(disk, W_OK) ? "on" : "off",
                         hand_over(launch, disk)));
    }
}

// The kernel can reach nothing, and only this machine can reach the kernel.
static void add_network(Launch *launch) {
    const char *rule =
        arena_format(launch->arena, "127.0.0.1:%u-:%u", launch->request->host_port, launch->request->kernel_port);
    add(launch, "-netdev",
        arena_format(launch->arena, "user,id=network,restrict=on,hostfwd=udp:%s,hostfwd=tcp:%s", rule, rule));
    add(launch, "-device", "virtio-net-pci,netdev=network,romfile=");
}

static void add_debugger(Launch *launch) {
    const char *port = getenv("PENCIL_GDB_PORT");
    if (!port || !*port) port = "1234";
    add(launch, "-S", NULL);
    add(launch, "-gdb", arena_format(launch->arena, "tcp:127.0.0.1:%s", port));
    fprintf(stderr, "pencil: waiting for: gdb %s -ex 'target remote 127.0.0.1:%s'\n",
            shell_quoted(launch->arena, launch->request->image), port);
}

static void compose_command(Launch *launch) {
    const BootRequest *request = launch->request;
    add(launch, emulator, "-no-reboot");
    add(launch, "-m", "512");
    add(launch, "-display", "none");
    add(launch, "-nic", "none");
    add(launch, "-serial", "stdio");
    add(launch, "-device", arena_format(launch->arena, "isa-debug-exit,iobase=%d,iosize=4", EXIT_PORT));
    add_port(launch, START_PORT, launch->output[WRITE_END]);
    add_port(launch, EXIT_CODE_PORT, launch->exit_code[WRITE_END]);
    add_kernel(launch);
    add_disks(launch);
    if (request->host_port) add_network(launch);
    if (request->core_count) add(launch, "-smp", arena_format(launch->arena, "%u", request->core_count));
    if (request->cpu_level != CPU_BASELINE) add(launch, "-cpu", "max");
    if (request->platform == PLATFORM_UEFI) add_firmware(launch);
    const char *flags = getenv("PENCIL_QEMU_FLAGS");
    char *rest = arena_format(launch->arena, "%s", flags ? flags : "");
    for (const char *flag; (flag = strsep(&rest, " "));)
        if (*flag) add(launch, flag, NULL);
    if (request->waits_for_debugger && !launch->diagnostics->error) add_debugger(launch);
    add(launch, NULL, NULL);
}

// QEMU reads a terminal itself, and sees to its mode.
static _Noreturn void become_emulator(const Launch *launch) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (!isatty(STDIN_FILENO)) dup2(launch->input[READ_END], STDIN_FILENO);
    dup2(launch->output[WRITE_END], STDOUT_FILENO);
    fcntl(launch->output[WRITE_END], F_SETFD, 0);
    fcntl(launch->exit_code[WRITE_END], F_SETFD, 0);
    FOR_EACH (file, &launch->files) fcntl(file, F_SETFD, 0);
    execvp(emulator, (char *const *)launch->command.items);
    _exit(CANNOT_RUN);
}

static void close_file(int *file) {
    if (*file >= 0) close(*file);
    *file = -1;
}

static int run_emulator(Launch *launch) {
    pid_t child = fork();
    if (child == 0) become_emulator(launch);
    if (child < 0) {
        report_error(launch->diagnostics, "%s: %s", emulator, strerror(errno));
        return 1;
    }
    close_file(&launch->output[WRITE_END]);
    close_file(&launch->exit_code[WRITE_END]);
    if (!relay_serial_port(launch->output[READ_END], isatty(STDIN_FILENO) ? -1 : launch->input[WRITE_END]))
        kill(child, SIGTERM);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    uint8_t code;
    if (read(launch->exit_code[READ_END], &code, 1) == 1) return code;
    if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_RUN)
        report_error(launch->diagnostics, "%s: it cannot be run. On Debian, install the package qemu-system-x86",
                     emulator);
    else
        report_error(launch->diagnostics, "%s: it ended before the kernel gave an exit code", emulator);
    return 1;
}

int boot_in_qemu(const BootRequest *request, Diagnostics *diagnostics) {
    Launch launch = {request, diagnostics, diagnostics->arena, {0}, {0}, {-1, -1}, {-1, -1}, {-1, -1}};
    if (pipe2(launch.input, O_CLOEXEC) || pipe2(launch.output, O_CLOEXEC) || pipe2(launch.exit_code, O_CLOEXEC))
        report_error(diagnostics, "%s: %s", request->image, strerror(errno));
    compose_command(&launch);
    int code = diagnostics->error ? 1 : run_emulator(&launch);
    FOR_EACH (file, &launch.files) close(file);
    for (int end = READ_END; end <= WRITE_END; end++) {
        close_file(&launch.input[end]);
        close_file(&launch.output[end]);
        close_file(&launch.exit_code[end]);
    }
    return code;
}
