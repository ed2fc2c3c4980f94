//! Advice to Linux on its pages. Other systems get none.

pub const HUGE_PAGE: usize = 2 << 20;

pub enum Advice {
    HugePages,
    /// Has them cleared now, and not on first use.
    Populate,
}

#[cfg(target_os = "linux")]
pub fn advise(start: *mut u8, bytes: usize, advice: Advice) {
    let advice = match advice {
        Advice::HugePages => rustix::mm::Advice::LinuxHugepage,
        Advice::Populate => rustix::mm::Advice::LinuxPopulateWrite,
    };
    // SAFETY: neither changes the contents of memory.
    let _ = unsafe { rustix::mm::madvise(start.cast(), bytes, advice) };
}

#[cfg(not(target_os = "linux"))]
pub fn advise(_: *mut u8, _: usize, _: Advice) {}
