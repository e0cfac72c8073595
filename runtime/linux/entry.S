// The ELF entry point. The System V ABI gives it argc and argv on the stack, and the loader's exit function in rdx.
    .intel_syntax noprefix
    .section .text.pencil_start, "ax", @progbits
    .globl pencil_start
    .hidden pencil_start
    .type pencil_start, @function
pencil_start:
    xor ebp, ebp
    lea rdi, [rip + linux_main]
    mov rsi, [rsp]
    mov r9, rdx
    lea rdx, [rsp + 8]
    xor ecx, ecx // No constructors or destructors.
    xor r8d, r8d
    and rsp, -16
    push rax
    push rsp // The seventh argument is the end of the stack.
    call [rip + __libc_start_main@GOTPCREL]
    ud2
    .size pencil_start, . - pencil_start

    .section .note.GNU-stack, "", @progbits
