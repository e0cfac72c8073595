// The steps between managed and native code that C cannot express. See threads.h.
    .intel_syntax noprefix

.macro function name
    .section .text.\name, "ax", @progbits
    .p2align 4
    .type \name, @function
    .globl \name
    .hidden \name
\name:
.endm

// Pushes a Departure, with the registers as the caller has them.
function pencil_leave_managed
    lea rax, [rsp + 8]
    push rax
    push [rax - 8]
    push rbp
    push r14
    push r13
    push r12
    push rbx
    mov rdi, rsp
    call go_away
    add rsp, 56
    ret
    .size pencil_leave_managed, . - pencil_leave_managed

function pencil_enter_callback
    mov [rdi], r15
    push rdi
    call thread_for_callback
    mov r15, rax
    pop rdi
    mov rsi, rbp
    jmp begin_callback
    .size pencil_enter_callback, . - pencil_enter_callback

function pencil_leave_callback
    push rdi
    call end_callback
    pop rdi
    mov r15, [rdi]
    ret
    .size pencil_leave_callback, . - pencil_leave_callback

    .section .note.GNU-stack, "", @progbits
