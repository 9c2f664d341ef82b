// The MySQL driver allocates for every row and text cell, which the system allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_purge_delay`, which the bindings do not name.
const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;

fn main() -> std::process::ExitCode {
    // By default freed batches go back to the system after 10 ms, only to be faulted in again.
    // SAFETY: no other thread exists yet.
    unsafe { libmimalloc_sys::mi_option_set_default(PURGE_DELAY, 1000) };
    daylake::cli::main()
}
