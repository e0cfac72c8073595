// Stands in for each function that the runtime takes from zlib, OpenSSL or GSSAPI, so that a program loads a library
// only when it first calls it. None of those functions takes a float.
    .intel_syntax noprefix

// The cell is a LazyImport of binding.c. backend/native/system-libraries.c knows a stub by the name of its section.
.macro lazy_import name, library
    .section .data.\name, "aw", @progbits
    .p2align 3
.Lcell_\name:
    .quad bind_and_call, \library
    .asciz "\name"

    .section .text.lazy.\library\().\name, "ax", @progbits
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    lea r11, [rip + .Lcell_\name]
    jmp [r11]
    .size \name, . - \name
.endm

    .section .text.bind_and_call, "ax", @progbits
    .type bind_and_call, @function
bind_and_call:
    .irp register, rax, rdi, rsi, rdx, rcx, r8, r9
    push \register
    .endr
    mov rdi, r11
    call bind_lazy_import
    mov r11, rax
    .irp register, r9, r8, rcx, rdx, rsi, rdi, rax
    pop \register
    .endr
    jmp r11
    .size bind_and_call, . - bind_and_call

#include "build/runtime-lazy-imports.txt"

    .section .note.GNU-stack, "", @progbits
