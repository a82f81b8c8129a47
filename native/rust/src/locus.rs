//! The transition and the boundary law.

use crate::now;
use crate::wire::{Intent, Run, Step};

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Admitted = 1,
    NotPossessed,
    StaleGeneration,
}

enum Attempt {
    Late,
    Inflight,
    Resolved(Outcome, i64, i64),
}

#[derive(Clone, Copy, Default)]
struct State {
    generation: u32,
    residency: u32,
    transition: u32,
    digest: u32,
    words: [u32; 8],
}

#[derive(Default)]
pub struct Locus {
    id: usize,
    state: State,
    script: &'static [Step],
    position: usize,
    until_sample: i64,
    /// By outcome: admitted, not possessed, stale generation.
    resolved: [i64; 3],
    moves: i64,
    unserved: i64,
    largest_gap: i64,
    last_progress: i64,
    /// Count, entity, t_begin, t_complete.
    inflight: [i64; 4],
}

fn mix(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x045D_9F3B);
    x ^ (x >> 16)
}

fn work(arg: u32, rounds: i64) -> u32 {
    (0..rounds).fold(arg, |w, _| mix(w.wrapping_add(0x9E37_79B9)))
}

impl State {
    #[inline]
    fn apply(&mut self, [_, holder, generation, arg, rounds, moves]: Intent) -> Outcome {
        if holder != i64::from(self.residency) {
            return Outcome::NotPossessed;
        }
        if generation != i64::from(self.generation) {
            return Outcome::StaleGeneration;
        }
        let mut words = self.words;
        let word = &mut words[self.transition as usize % 8];
        *word = word.wrapping_add(work(arg as u32, rounds) ^ self.transition);
        let folded = mix(word.wrapping_add(self.generation));
        self.digest = self.digest.wrapping_add(folded);
        self.transition = self.transition.wrapping_add(1);
        if moves != 0 {
            self.generation = self.generation.wrapping_add(1);
            self.residency = (self.residency + 1) % 4;
        }
        self.words = words;
        Outcome::Admitted
    }
}

impl Locus {
    pub fn new(run: &'static Run, id: usize) -> Self {
        let words = std::array::from_fn(|j| mix((8 * id + j + 1) as u32));
        Self {
            id,
            state: State {
                words,
                ..State::default()
            },
            script: run.script(id),
            ..Self::default()
        }
    }

    pub fn is_closed(&self) -> bool {
        !self.script.is_empty()
    }

    pub fn residency(&self) -> usize {
        self.state.residency as usize
    }

    /// The clock never goes back, so an entity that has met the deadline finds every later intent
    /// late.
    #[inline]
    fn attempt(&mut self, run: &Run, intent: Intent, entity: usize) -> Attempt {
        let begin = now();
        if begin > run.deadline() {
            return Attempt::Late;
        }
        // The fences tie the work to the span between the clock reads.
        let before = *fence(&mut self.state);
        let outcome = self.state.apply(intent);
        fence(&mut self.state);
        let complete = now();
        if complete > run.deadline() {
            self.state = before;
            self.inflight = [self.inflight[0] + 1, entity as i64, begin, complete];
            return Attempt::Inflight;
        }
        self.resolved[outcome as usize - 1] += 1;
        if outcome == Outcome::Admitted {
            self.moves += intent[5];
        }
        Attempt::Resolved(outcome, begin, complete)
    }

    /// One open-loop intent. Returns its completion time, unless the deadline stopped it.
    #[inline]
    pub fn serve(&mut self, run: &Run, number: usize, entity: usize) -> Option<i64> {
        match self.attempt(run, run.intent(number), entity) {
            Attempt::Late => self.unserved += 1,
            Attempt::Inflight => {}
            Attempt::Resolved(outcome, begin, complete) => {
                run.keep_sample(number, [outcome as i64, begin, complete]);
                return Some(complete);
            }
        }
        None
    }

    /// One closed-loop transition. Returns its completion time, unless the deadline stopped it.
    #[inline]
    pub fn cycle(&mut self, run: &Run, entity: usize) -> Option<i64> {
        let [arg, rounds, moves] = self.script[self.position];
        let (holder, generation) = (self.state.residency.into(), self.state.generation.into());
        let id = self.id as i64;
        let own = [id, holder, generation, arg, rounds, moves];
        let (begin, complete) = match self.attempt(run, own, entity) {
            Attempt::Resolved(_, begin, complete) => (begin, complete),
            _ => return None,
        };
        let ready = std::mem::replace(&mut self.last_progress, complete);
        if ready != 0 {
            self.largest_gap = self.largest_gap.max(complete - ready);
        }
        if self.until_sample == 0 {
            self.until_sample = run.sample_every;
            run.keep_closed_sample([id, self.resolved[0] - 1, ready, begin, complete]);
        }
        self.until_sample -= 1;
        self.position += 1;
        if self.position == self.script.len() {
            self.position = 0;
        }
        Some(complete)
    }

    /// The Locus's row of the result.
    pub fn totals(&self) -> Vec<i64> {
        let s = &self.state;
        let handle = [s.generation, s.residency, s.transition, s.digest];
        let (gap, progress) = (self.largest_gap, self.last_progress);
        (handle.into_iter().chain(s.words).map(i64::from))
            .chain(self.resolved)
            .chain([self.moves, self.unserved, gap, progress])
            .chain(self.inflight)
            .collect()
    }
}

/// Makes the compiler assume that the state is read and written here. It emits no instruction.
#[inline]
fn fence(state: &mut State) -> &State {
    // SAFETY: the assembly is a comment.
    unsafe { std::arch::asm!("/* {0} */", in(reg) state as *mut State, options(nostack)) };
    state
}
