//! The names that the C and POSIX libraries reserve. A compiler may know more of such a function
//! than its declaration says, so a counterexample may not take it for just any function.

/// Families whose members all start alike.
const STEMS: [&str; 8] = ["__", "_IO_", "_Zd", "_Zn", "mem", "stp", "str", "wcs"];

const NAMES: &str = "\
    abort abs access aligned_alloc atof atoi atol atoll bcmp bcopy bzero calloc chmod chown \
    clearerr closedir ctermid execl execle execlp execv execve execvp exit fclose fdopen feof \
    ferror fflush ffs ffsl ffsll fgetc fgetpos fgets fileno flockfile fls flsl flsll fopen fork fprintf fputc \
    fputs fread free fscanf fseek fseeko fsetpos fstat fstatvfs ftell ftello ftrylockfile \
    funlockfile fwrite getc getchar getenv getitimer getlogin_r getpwnam gets gettimeofday htonl \
    htons ilogb ilogbf ilogbl isascii isdigit labs lchown llabs lstat malloc mkdir mktime ntohl ntohs open opendir \
    pclose perror popen posix_memalign pread printf putc putchar puts pwrite qsort read readlink \
    realloc reallocarray reallocf realpath remove rename rewind rmdir scanf setbuf setitimer \
    setvbuf snprintf sprintf sscanf stat statvfs system times tmpfile toascii uname ungetc unlink \
    unsetenv utime utimes valloc vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf write";

pub(super) fn is_reserved(name: &[u8]) -> bool {
    let Ok(name) = str::from_utf8(name) else { return false };
    let name = name.trim_end_matches("_unlocked").trim_end_matches("64");
    STEMS.iter().any(|stem| name.len() > stem.len() && name.starts_with(stem))
        || NAMES.split_whitespace().any(|it| it == name)
}
