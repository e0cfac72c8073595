// See late/processor.h.
    .intel_syntax noprefix

.macro function name
    .section .text.\name, "ax", @progbits
    .p2align 4
    .type \name, @function
    .globl \name
    .hidden \name
\name:
.endm

    .set CELL_QUICK_CODE, 16
    .set CELL_CALLS_LEFT, 24
    .set IMAGE_CPU_LEVEL, 60

function pencil_late_call
    lea rax, [rip + late_compile_cell]
    jmp ask_and_jump
    .size pencil_late_call, . - pencil_late_call

function pencil_late_call_dynamic
    mov rax, [r11 + 8]
    jmp ask_and_jump
    .size pencil_late_call_dynamic, . - pencil_late_call_dynamic

// Threads may lose counts, which only puts off the second compilation.
function late_count_call
    sub qword ptr [r11 + CELL_CALLS_LEFT], 1
    jl pencil_late_call
    jmp [r11 + CELL_QUICK_CODE]
    .size late_count_call, . - late_count_call

// This is pair_table_find, with the key that late_find_target takes.
function pencil_late_dispatch
    mov r10d, [rdi]
    imul eax, r11d, 0x61c88647
    add eax, r10d
    imul eax, eax, 0x2c1b3c6d
    shr eax, 4
    shl r10, 32
    or r11, r10
    mov r10, [rip + late_targets]
1:  and eax, [r10]
    cmp r11, [r10 + rax + 16]
    jne 2f
    jmp [r10 + rax + 24]
2:  add eax, 16
    cmp qword ptr [r10 + rax], 0
    jne 1b
    lea rax, [rip + late_find_target]
    jmp ask_and_jump
    .size pencil_late_dispatch, . - pencil_late_dispatch

// Calls rax with r11. The collector reads this frame and its caller's conservatively, so the arguments stay alive.
function ask_and_jump
    push rbp
    mov rbp, rsp
.irp register, rdi, rsi, rdx, rcx, r8, r9
    push \register
.endr
    sub rsp, 8 * 32
    mov rdi, r11
    cmp dword ptr [rip + pencil_image + IMAGE_CPU_LEVEL], 0
    je 1f
.irp i, 0, 1, 2, 3, 4, 5, 6, 7
    vmovups [rsp + \i * 32], ymm\i
.endr
    vzeroupper
    call rax
    // To load upper halves that are zero would slow the C library's next SSE instructions.
    vmovups xmm8, [rsp + 16]
.irp i, 1, 2, 3, 4, 5, 6, 7
    vpor xmm8, xmm8, [rsp + \i * 32 + 16]
.endr
    vptest xmm8, xmm8
    jz 2f
.irp i, 0, 1, 2, 3, 4, 5, 6, 7
    vmovups ymm\i, [rsp + \i * 32]
.endr
    jmp 3f
1:
.irp i, 0, 1, 2, 3, 4, 5, 6, 7
    movups [rsp + \i * 32], xmm\i
.endr
    call rax
2:
.irp i, 0, 1, 2, 3, 4, 5, 6, 7
    movups xmm\i, [rsp + \i * 32]
.endr
3:  add rsp, 8 * 32
.irp register, r9, r8, rcx, rdx, rsi, rdi
    pop \register
.endr
    pop rbp
    jmp rax
    .size ask_and_jump, . - ask_and_jump

function call_on_stack
    push rbp
    mov rbp, rsp
    mov rsp, rdx
    mov rax, rdi
    mov rdi, rsi
    call rax
    leave
    ret
    .size call_on_stack, . - call_on_stack

    .section .note.GNU-stack, "", @progbits
