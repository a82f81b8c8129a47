//! What the Rust rows share: the transition, the boundary law and the row protocol.

mod locus;
mod wire;

pub use locus::Locus;
pub use wire::{Event, Run, MESSAGE_BYTES};

/// CLOCK_MONOTONIC in nanoseconds. `Instant` hides that clock's origin.
#[inline]
pub fn now() -> i64 {
    extern "C" {
        fn clock_gettime(clock: i32, time: *mut [i64; 2]) -> i32;
    }
    const CLOCK_MONOTONIC: i32 = 1;
    let mut time = [0; 2];
    // SAFETY: on 64-bit Linux a timespec is two 64-bit integers.
    unsafe { clock_gettime(CLOCK_MONOTONIC, &mut time) };
    time[0] * 1_000_000_000 + time[1]
}

pub fn carriers() -> usize {
    let given = std::env::var("FCB_CARRIERS").expect("FCB_CARRIERS is set");
    given.parse().expect("FCB_CARRIERS is a number")
}
