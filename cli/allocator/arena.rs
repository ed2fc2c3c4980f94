//! The first memory of a command that soon ends. Blocks of all sizes lie side by side, where mimalloc keeps pages for
//! each size, and that takes about 7% off a check.
//!
//! A freed block serves only its own size, on the thread that freed it. What that wastes is bounded by `BYTES`.

use std::alloc::Layout;
use std::cell::Cell;
use std::mem::MaybeUninit;

use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::pages::{Advice, HUGE_PAGE, advise};

/// Room for the check of any one of LLVM's backends. Only the pages in use cost memory.
const BYTES: usize = 96 << 20;
/// The alignment of every block.
const ALIGN: usize = 16;
const MAX_BLOCK: usize = 4 << 20;
/// Sizes are rounded up to a multiple of `ALIGN` as far as this, and above it to a quarter of a power of two.
const MAX_SMALL: usize = 1024;
const CLASSES: usize = class_of(MAX_BLOCK).0 + 1;
/// What a thread claims at a time.
const CHUNK: usize = 64 << 10;

/// How long before it is needed a huge page is asked for.
const AHEAD: usize = HUGE_PAGE / 4;

#[repr(align(16))]
struct Region(#[expect(dead_code, reason = "it is reached by pointers")] MaybeUninit<[u8; BYTES]>);

static mut REGION: Region = Region(MaybeUninit::uninit());
static CLAIMED: AtomicUsize = AtomicUsize::new(0);

/// What one thread gives out.
struct Stock {
    /// The offsets of what is left of its chunk.
    chunk: Cell<(usize, usize)>,
    /// For each class the last block that was freed, which holds the address of the one before.
    freed: [Cell<*mut u8>; CLASSES],
}

thread_local! {
    static STOCK: Stock = const { Stock { chunk: Cell::new((0, 0)), freed: [const { Cell::new(null_mut()) }; CLASSES] } };
}

/// With the size of the blocks of that class.
#[inline]
const fn class_of(size: usize) -> (usize, usize) {
    if size <= MAX_SMALL {
        return (size.div_ceil(ALIGN), size.next_multiple_of(ALIGN));
    }
    let power = (size - 1).ilog2();
    let quarters = ((size - 1) >> (power - 2)) + 1;
    (MAX_SMALL / ALIGN + 4 * (power - MAX_SMALL.ilog2()) as usize + quarters - 4, quarters << (power - 2))
}

#[inline]
fn at(offset: usize) -> *mut u8 {
    (&raw mut REGION).cast::<u8>().wrapping_add(offset)
}

#[inline]
pub fn holds(block: *mut u8) -> bool {
    (at(0)..at(BYTES)).contains(&block)
}

/// `None` if it has no room for such a block.
#[inline]
pub fn take(layout: Layout) -> Option<*mut u8> {
    let (class, size) =
        (layout.align() <= ALIGN && layout.size() <= MAX_BLOCK).then(|| class_of(layout.size()))?;
    STOCK.with(|stock| {
        let (freed, (start, end)) = (stock.freed[class].get(), stock.chunk.get());
        if !freed.is_null() {
            // SAFETY: `give_back` has written it, and nothing else has had the block since.
            stock.freed[class].set(unsafe { freed.cast::<*mut u8>().read() });
            Some(freed)
        } else if size <= end - start {
            stock.chunk.set((start + size, end));
            Some(at(start))
        } else {
            stock.take_fresh(size)
        }
    })
}

/// # Safety
///
/// `take` has given the block for this layout, and it is not used again.
#[inline]
pub unsafe fn give_back(block: *mut u8, layout: Layout) {
    // SAFETY: every block has the room and the alignment of a pointer.
    STOCK.with(|stock| unsafe {
        block.cast::<*mut u8>().write(stock.freed[class_of(layout.size()).0].replace(block))
    });
}

impl Stock {
    #[inline(never)]
    fn take_fresh(&self, size: usize) -> Option<*mut u8> {
        if size > CHUNK / 8 {
            return claim(size).map(at);
        }
        let start = claim(CHUNK)?;
        self.chunk.set((start + size, start + CHUNK));
        Some(at(start))
    }
}

/// The offset of so many bytes that no thread has had.
fn claim(size: usize) -> Option<usize> {
    let grown = |claimed: usize| Some(claimed + size).filter(|&end| end <= BYTES);
    let start = CLAIMED.fetch_update(Relaxed, Relaxed, grown).ok()?;
    // Two threads that come to a new huge page together would each have one cleared, so it is asked for early.
    let next = next_huge_page(start + AHEAD);
    if next < BYTES.min(start + AHEAD + size) {
        advise(at(next), 1, Advice::Populate);
    }
    Some(start)
}

/// No thread gets more than it already has.
pub fn close() {
    CLAIMED.store(BYTES, Relaxed);
}

pub fn take_huge_pages() {
    // What lies before it has small pages already.
    let first = next_huge_page(CLAIMED.load(Relaxed)).min(BYTES);
    CLAIMED.fetch_max(first, Relaxed);
    advise(at(first), BYTES - first, Advice::HugePages);
}

fn next_huge_page(offset: usize) -> usize {
    offset + at(offset).align_offset(HUGE_PAGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_has_one_size_which_fits_all_of_its_blocks() {
        let mut sizes = [None; CLASSES];
        for size in 1..=MAX_BLOCK {
            let (class, room) = class_of(size);
            assert!(room >= size && room % ALIGN == 0 && room < size + ALIGN.max(size / 4 + 1), "{size}");
            assert_eq!(*sizes[class].get_or_insert(room), room, "{size}");
        }
    }

    /// They outgrow the arena, and are grown and freed on other threads than made them.
    #[test]
    fn blocks_keep_their_contents() {
        let make = |seed: u64| {
            let mut random = fastrand::Rng::with_seed(seed);
            let block = |index: usize| vec![index as u8; random.usize(1..1 << (1 + index % 20))];
            (0..600).map(block).collect::<Vec<_>>()
        };
        let grow = |(index, mut block): (usize, Vec<u8>)| {
            block.extend_from_within(..);
            (index % 3 > 0).then_some((index, block))
        };
        let made = (0..4).map(|seed| std::thread::spawn(move || make(seed))).collect::<Vec<_>>();
        let grown =
            made.into_iter().flat_map(|it| it.join().unwrap().into_iter().enumerate().filter_map(grow));
        let grown = grown.collect::<Vec<_>>();
        assert!(grown.iter().any(|it| holds(it.1.as_ptr().cast_mut())));
        assert!(grown.iter().any(|it| !holds(it.1.as_ptr().cast_mut())));
        assert!(grown.iter().all(|(index, block)| *block == vec![*index as u8; block.len()]));
    }
}
