# Assembly as people write it: no types or sizes, pointers in read-only data, and a number as a symbol.
    .intel_syntax noprefix
    .globl keep_r15_busy, read_table, wait_in_red_zone, answer
    .set answer, 42
    .text
# Calls its first argument while r15 and rbp hold numbers, and adds them to the result.
keep_r15_busy:
    push r15
    push rbp
    push rax
    mov r15d, 1000
    mov ebp, 20000
    mov rax, rdi
    mov edi, esi
    call rax
    add eax, r15d
    add eax, ebp
    pop rcx
    pop rbp
    pop r15
    ret

# Sets flags[0], and spins until another thread sets flags[1]. Meanwhile r15, rbp and the red zone hold what no runtime
# expects. Gives the sum of the red zone, after a call of malloc and free.
wait_in_red_zone:
    push r15
    push rbp
    push rbx
    mov r15, -1
    mov rbp, -1
    mov rcx, -16
1:  mov qword ptr [rsp + 8 * rcx], 3
    inc rcx
    jnz 1b
    mov dword ptr [rdi], 1
2:  cmp dword ptr [rdi + 4], 0
    je 2b
    xor ebx, ebx
    mov rcx, -16
3:  add rbx, [rsp + 8 * rcx]
    inc rcx
    jnz 3b
    mov edi, 100000
    call malloc
    mov rdi, rax
    call free
    mov eax, ebx
    pop rbx
    pop rbp
    pop r15
    ret

read_table:
    mov rax, [rip + table]
    mov eax, [rax]
    ret

    .section .rodata
table:
    .quad number
number:
    .long answer
    .section .note.GNU-stack, "", @progbits
