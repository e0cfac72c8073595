// Names that glibc's headers give to functions which musl has under another.
    .intel_syntax noprefix

.macro other_name name, function
    .section .text.\name, "ax", @progbits
    .globl \name
    .type \name, @function
\name:
    jmp \function@PLT
    .size \name, . - \name
.endm

// Offsets in files have 64 bits under either name.
.irp function, alphasort, creat, fallocate, fcntl, fgetpos, fopen, freopen, fseeko, fsetpos, fstat, fstatat, fstatfs, \
    fstatvfs, ftello, ftruncate, getrlimit, glob, globfree, lockf, lseek, lstat, mkostemp, mkstemp, mmap, nftw, open, \
    openat, posix_fadvise, posix_fallocate, pread, preadv, prlimit, pwrite, pwritev, readdir, scandir, sendfile, \
    setrlimit, stat, statfs, statvfs, tmpfile, truncate
other_name \function\()64, \function
.endr

// Under these, glibc 2.38 also reads numbers that start with 0b.
.irp function, strtol, strtoul, strtoll, strtoull, strtoimax, strtoumax, sscanf, fscanf, scanf, vsscanf
other_name __isoc23_\function, \function
.endr

other_name __open_2, open
other_name __open64_2, open
other_name __openat_2, openat
other_name __openat64_2, openat
other_name __longjmp_chk, longjmp
other_name __sysconf, sysconf

    .section .note.GNU-stack, "", @progbits
