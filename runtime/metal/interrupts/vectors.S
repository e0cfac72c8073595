// The entries of the interrupt table. Each arrives on one of the core's own stacks, makes an InterruptState there, and
// goes on wherever place_interrupt has moved that.
    .intel_syntax noprefix

    .set FLOATING_POINT_SIZE, 832
    .set SAVED_RAX, FLOATING_POINT_SIZE + 2 * 8
    .set SAVED_RBP, SAVED_RAX + 6 * 8
    .set SAVED_RIP, SAVED_RAX + 17 * 8
    .set X87_SSE_AND_AVX, 7

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
\name:
.endm

    .section .text.interrupt_entries, "ax", @progbits

// Each entry is a call of five bytes, so its return address tells the vector.
function interrupt_entries
    .rept 256
    call 1f
    .endr

// The processor pushes five words, or six with an error code.
1:  test spl, 8
    jnz save_state
    push [rsp]
    mov qword ptr [rsp + 8], 0
    .size interrupt_entries, . - interrupt_entries

function save_state
    .irp register, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx, rax
    push \register
    .endr
    mov rax, [rsp + 15 * 8]
    lea rcx, [rip + interrupt_entries + 5]
    sub rax, rcx
    xor edx, edx
    mov ecx, 5
    div ecx
    mov [rsp + 15 * 8], rax
    mov rax, cr2
    push rax

    cld
    sub rsp, FLOATING_POINT_SIZE + 8
    cmp byte ptr [rip + saves_avx], 0
    jne 2f
    fxsave64 [rsp]
    jmp 3f
2:  lea rdi, [rsp + 512]
    mov ecx, 8
    xor eax, eax
    rep stosq
    mov eax, X87_SSE_AND_AVX
    xsave64 [rsp]
3:  fninit
    ldmxcsr [rip + default_sse_control]
    mov rdi, rsp
    call place_interrupt

// A debugger then sees a call from the interrupted code. The two words are where it looks for the caller of a function
// that has not made its frame.
    mov rsp, rax
    mov rbx, rax
    push [rdx + 8]
    push [rdx]
    push [rbx + SAVED_RIP]
    mov rbp, [rbx + SAVED_RBP]
    .size save_state, . - save_state

function interrupt
    push rbp
    mov rbp, rsp
    mov rdi, rbx
    call handle_interrupt
    mov rdi, rbx
    .size interrupt, . - interrupt

function restore_state
    cli
    mov rsp, rdi
    cmp byte ptr [rip + saves_avx], 0
    jne 4f
    fxrstor64 [rsp]
    jmp 5f
4:  mov eax, X87_SSE_AND_AVX
    xor edx, edx
    xrstor64 [rsp]
5:  add rsp, SAVED_RAX
    .irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
    pop \register
    .endr
    add rsp, 16
    iretq
    .size restore_state, . - restore_state

default_sse_control:
    .long 0x1f80

    .section .note.GNU-stack, "", @progbits
