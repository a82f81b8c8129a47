//! Which ready Locus a carrier possesses next, and for how long.

use std::collections::VecDeque;

/// The seam at which another policy can be linked in. The carriers call it under one lock, and
/// offer a Locus again only after `next` has returned it.
pub trait Policy: Send {
    /// How long a carrier may keep one Locus, in nanoseconds. A transition is never cut short.
    fn quantum(&self) -> i64;
    /// An idle Locus has been given an intent.
    fn woken(&mut self, locus: usize, residency: usize);
    /// A Locus has used up its quantum and still has work.
    fn expired(&mut self, locus: usize, residency: usize);
    /// None only if no Locus is ready anywhere.
    fn next(&mut self, carrier: usize) -> Option<usize>;
}

const QUANTUM: i64 = 100_000;
/// Woken Loci go first, but no more than this many in a row while an expired one waits.
const MOST_OVERTAKES: u32 = 16;

#[derive(Clone, Default)]
struct Queues {
    woken: VecDeque<usize>,
    expired: VecDeque<usize>,
    overtakes: u32,
}

/// Prefers Loci resident on the carrier, and takes another carrier's rather than sit idle.
pub struct ResidentFirst {
    carriers: Vec<Queues>,
}

impl ResidentFirst {
    pub fn new(carriers: usize) -> Self {
        Self {
            carriers: vec![Queues::default(); carriers],
        }
    }

    fn home(&mut self, locus: usize, residency: usize) -> &mut Queues {
        let carriers = self.carriers.len();
        &mut self.carriers[(locus + residency) % carriers]
    }

    fn nearest(
        &mut self,
        carrier: usize,
        take: impl Fn(&mut Queues) -> Option<usize>,
    ) -> Option<usize> {
        let (before, from) = self.carriers.split_at_mut(carrier);
        from.iter_mut().chain(before).find_map(take)
    }
}

impl Policy for ResidentFirst {
    fn quantum(&self) -> i64 {
        QUANTUM
    }

    fn woken(&mut self, locus: usize, residency: usize) {
        self.home(locus, residency).woken.push_back(locus);
    }

    fn expired(&mut self, locus: usize, residency: usize) {
        self.home(locus, residency).expired.push_back(locus);
    }

    fn next(&mut self, carrier: usize) -> Option<usize> {
        if self.carriers[carrier].overtakes < MOST_OVERTAKES {
            if let Some(locus) = self.nearest(carrier, |queues| queues.woken.pop_front()) {
                let own = &mut self.carriers[carrier];
                own.overtakes += u32::from(!own.expired.is_empty());
                return Some(locus);
            }
        }
        self.carriers[carrier].overtakes = 0;
        self.nearest(carrier, |queues| queues.expired.pop_front())
            .or_else(|| self.nearest(carrier, |queues| queues.woken.pop_front()))
    }
}
