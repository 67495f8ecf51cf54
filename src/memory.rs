//! Refuses work that the host's memory cannot hold, before the system kills the process for it.

use crate::{Error, Result};

/// In bytes, swap included.
pub(crate) fn free() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let ceiling = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    system.available_memory().min(ceiling) + system.free_swap()
}

/// Fails if `what` needs more than is free.
pub(crate) fn ensure_room(what: &str, bytes: u64) -> Result<()> {
    let free = free();
    if bytes > free {
        let (needed, free) = (bytes as f64 / 1e9, free as f64 / 1e9);
        return Err(Error::Device(format!(
            "too little memory: {what} needs about {needed:.1} GB, and {free:.1} GB is free"
        )));
    }
    Ok(())
}
