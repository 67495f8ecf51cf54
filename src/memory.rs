//! Refuses work that memory cannot hold, before the system kills the process for it or a GPU fails halfway.

use crate::{Error, Result};

/// In bytes, swap included.
pub(crate) fn free() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let ceiling = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(ceiling) + system.free_swap()
}

/// Fails if `what` needs more than is free on the host.
pub(crate) fn ensure_room(what: &str, bytes: u64) -> Result<()> {
    ensure_room_on("the host", free(), what, bytes)
}

/// Likewise, but asking the system takes too long for small amounts.
pub(crate) fn ensure_room_if_large(what: &str, bytes: u64) -> Result<()> {
    if bytes > 1 << 26 { ensure_room(what, bytes) } else { Ok(()) }
}

/// Fails if `what` needs more than is `free` on `place`.
pub(crate) fn ensure_room_on(place: &str, free: u64, what: &str, bytes: u64) -> Result<()> {
    if bytes > free {
        let (needed, free) = (bytes as f64 / 1e9, free as f64 / 1e9);
        return Err(Error::Device(format!(
            "too little memory: {what} needs about {needed:.1} GB on {place}, and {free:.1} GB is free"
        )));
    }
    Ok(())
}
