// See kernel-thread.h.
    .intel_syntax noprefix
    .section .text.switch_stacks, "ax", @progbits
    .globl switch_stacks
    .hidden switch_stacks
    .type switch_stacks, @function
switch_stacks:
    .irp register, rbp, rbx, r12, r13, r14, r15
    push \register
    .endr
    mov [rdi], rsp
    mov rsp, rsi
    .irp register, r15, r14, r13, r12, rbx, rbp
    pop \register
    .endr
    ret
    .size switch_stacks, . - switch_stacks

    .section .note.GNU-stack, "", @progbits
