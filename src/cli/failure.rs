//! Turns the two failures that Rust and wgpu would crash on into a message and a status.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::{panic, process};

/// The system's allocator, which exits with status 1 where Rust would abort. Large blocks get huge pages.
pub struct ExitWhenFull;

/// Asks for a large block in pages of 2 MiB. Touching it in those of 4 KiB takes longer than most work on it.
#[cfg(target_os = "linux")]
fn in_huge_pages(block: *mut u8, size: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    if size >= 2 * HUGE_PAGE {
        // SAFETY: this advice changes no contents, so the whole pages around the block may take it. Failure does no harm.
        unsafe {
            let lead = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(lead).cast(), lead + size, libc::MADV_HUGEPAGE);
        }
    }
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn or_exit(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        _ = io::stderr()
            .write_all(b"error: too little memory: use a smaller mesh or a narrower `numerics.precision`\n");
        process::exit(1);
    }
    #[cfg(target_os = "linux")]
    in_huge_pages(block, size);
    block
}

// SAFETY: every call goes to the system's allocator unchanged, and the way out neither allocates nor unwinds.
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        or_exit(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// wgpu panics if a device is lost during a wait. The library catches that and returns an error, which says it better.
pub fn silence_lost_device() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.payload_as_str().is_some_and(|text| text.starts_with("Error in Device::poll")) {
            report(info);
        }
    }));
}
