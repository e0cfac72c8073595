// The ELF entry point. The System V ABI gives it argc and argv on the stack, and the loader's exit function in rdx.
    .intel_syntax noprefix

.macro entry name, main, relocates
    .section .text.\name, "ax", @progbits
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    xor ebp, ebp
    .if \relocates
    call pencil_relocate
    xor edx, edx
    .endif
    lea rdi, [rip + \main]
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
    .size \name, . - \name
.endm

entry pencil_start, linux_main_with_glibc, 0
// The C library of a static file needs its own pointers from the start.
entry pencil_start_static, linux_main, 1

    .section .note.GNU-stack, "", @progbits
