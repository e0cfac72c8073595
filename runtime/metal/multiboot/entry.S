// The entry of a Multiboot kernel: 32-bit code, with the loader's information in ebx, no stack and no paging.
// It maps the first 4 GB in place, enters long mode, and calls multiboot_main.
    .intel_syntax noprefix

    .set PRESENT_AND_WRITABLE, 3
    .set LARGE_PAGE, 0x80
    .set CR0_PAGING_AND_MONITOR, 0x80000002
    .set CR0_EMULATION, 4
    .set CR4_WIDE_ADDRESSES_AND_SSE, 0x620
    .set EXTENDED_FEATURES, 0xc0000080
    .set LONG_MODE, 0x100
    .set CODE_SEGMENT, 8
    .set DATA_SEGMENT, 16

// Intel's syntax cannot subtract a symbol of another section.
.macro locate register, symbol
    .att_syntax
    lea \symbol - .Lhere(%ebp), %\register
    .intel_syntax noprefix
.endm

    .section .bss.boot_memory, "aw", @nobits
    .balign 4096
boot_tables: // The top table, one below it, and four of large pages.
    .skip 6 * 4096
    .skip 16384
boot_stack_end:

    .section .data.boot_segments, "aw", @progbits
    .balign 8
boot_segments:
    .quad 0, 0x00af9b000000ffff, 0x00cf93000000ffff

    .section .text.pencil_start, "ax", @progbits
    .globl pencil_start
    .hidden pencil_start
    .type pencil_start, @function
    .code32
pencil_start:
    cld
    // Only a call tells where this code is. It borrows the first word of the information as its stack.
    mov ecx, [ebx]
    lea esp, [ebx + 4]
    call .Lhere
.Lhere:
    pop ebp
    mov [ebx], ecx
    mov esi, ebx
    locate esp, boot_stack_end

    mov eax, 0x80000001
    cpuid
    bt edx, 29
    jnc .Lrefuse

    locate edi, boot_tables
    lea eax, [edi + 4096 + PRESENT_AND_WRITABLE]
    mov [edi], eax
    .irp index, 0, 1, 2, 3
    add eax, 4096
    mov [edi + 4096 + 8 * \index], eax
    .endr
    mov eax, LARGE_PAGE | PRESENT_AND_WRITABLE
    lea ecx, [edi + 2 * 4096]
1:  mov [ecx], eax
    add ecx, 8
    add eax, 2 << 20
    jnc 1b

    mov cr3, edi
    mov eax, CR4_WIDE_ADDRESSES_AND_SSE
    mov cr4, eax
    mov ecx, EXTENDED_FEATURES
    rdmsr
    or eax, LONG_MODE
    wrmsr
    mov eax, cr0
    and eax, ~CR0_EMULATION
    or eax, CR0_PAGING_AND_MONITOR
    mov cr0, eax

    locate eax, boot_segments
    push eax
    push (3 * 8 - 1) << 16
    lgdt [esp + 2]
    locate eax, .Llong_mode
    push CODE_SEGMENT
    push eax
    retf

// Says why on the text screen and the serial port, and exits as a panic does.
.Lrefuse:
    locate esi, .Lrefusal
    mov edi, 0xb8000
2:  mov edx, 0x3fd
3:  in al, dx
    test al, 0x20
    jz 3b
    lodsb
    mov dl, 0xf8
    out dx, al
    cmp al, '\n'
    je 4f
    mov ah, 7
    stosw
    jmp 2b
4:  mov al, 134
    out 0xf8, al
    out 0xf4, al
5:  hlt
    jmp 5b
.Lrefusal:
    .ascii "panic: This processor has no 64-bit mode.\n"

    .code64
.Llong_mode:
    mov eax, DATA_SEGMENT
    .irp segment, ds, es, fs, gs, ss
    mov \segment, eax
    .endr
    lea rsp, [rip + boot_stack_end]
    xor ebp, ebp
    mov edi, esi
    call multiboot_main
    ud2
    .size pencil_start, . - pencil_start

    .section .note.GNU-stack, "", @progbits
