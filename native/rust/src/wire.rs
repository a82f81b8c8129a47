//! The schedule reader, the conversation with the harness, and the result writer.

use std::env::var_os;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::Mutex;

use crate::now;

const VERSION: i64 = 1;
pub const MESSAGE_BYTES: usize = 24;

/// Locus, holder, generation, arg, rounds, move.
pub(crate) type Intent = [i64; 6];
/// Arg, rounds, move.
pub(crate) type Step = [i64; 3];

/// What a message leaves for the row to do.
pub enum Event {
    Nothing,
    Release(Range<usize>),
    End,
}

pub struct Run {
    pub(crate) sample_every: i64,
    t0: AtomicI64,
    deadline: AtomicI64,
    specs: Vec<[i64; 3]>,
    tick_ends: Vec<[i64; 1]>,
    intents: Vec<Intent>,
    steps: Vec<Step>,
    received: Vec<AtomicI64>,
    samples: Vec<AtomicI64>,
    capacity: usize,
    /// Those kept, and the number dropped.
    closed_samples: Mutex<(Vec<[i64; 5]>, i64)>,
}

fn row<const N: usize>(input: &mut impl Read) -> [i64; N] {
    std::array::from_fn(|_| {
        let mut word = [0; 8];
        input.read_exact(&mut word).expect("whole words");
        i64::from_le_bytes(word)
    })
}

fn table<const N: usize>(input: &mut impl Read, rows: i64) -> Vec<[i64; N]> {
    (0..rows).map(|_| row(input)).collect()
}

/// Written once, so that the window does not pay for the page faults.
fn touched(words: i64) -> Vec<AtomicI64> {
    let cells: Vec<_> = (0..words).map(|_| AtomicI64::new(0)).collect();
    cells.iter().for_each(|cell| cell.store(0, Relaxed));
    cells
}

impl Run {
    pub fn load() -> &'static Self {
        let path = var_os("FCB_SCHEDULE").expect("FCB_SCHEDULE is set");
        let input = &mut BufReader::new(File::open(path).expect("the schedule opens"));
        let [_, version, loci, ticks, intents, steps, sample_every, capacity] = row(input);
        assert_eq!(version, VERSION, "the schedule's version");
        Box::leak(Box::new(Self {
            sample_every,
            t0: AtomicI64::new(0),
            deadline: AtomicI64::new(0),
            specs: table(input, loci),
            tick_ends: table(input, ticks),
            intents: table(input, intents),
            steps: table(input, steps),
            received: touched(ticks),
            samples: touched(3 * intents),
            capacity: capacity as usize,
            closed_samples: Mutex::new((Vec::with_capacity(capacity as usize), 0)),
        }))
    }

    pub fn loci(&self) -> usize {
        self.specs.len()
    }

    pub fn locus_of(&self, number: usize) -> usize {
        self.intents[number][0] as usize
    }

    #[inline]
    pub fn t0(&self) -> i64 {
        self.t0.load(Relaxed)
    }

    #[inline]
    pub fn deadline(&self) -> i64 {
        self.deadline.load(Relaxed)
    }

    #[inline]
    pub(crate) fn intent(&self, number: usize) -> Intent {
        self.intents[number]
    }

    pub(crate) fn script(&self, locus: usize) -> &[Step] {
        let [start, length, _] = self.specs[locus];
        &self.steps[start as usize..][..length as usize]
    }

    #[inline]
    pub(crate) fn keep_sample(&self, number: usize, sample: [i64; 3]) {
        for (cell, word) in self.samples[3 * number..].iter().zip(sample) {
            cell.store(word, Relaxed);
        }
    }

    pub(crate) fn keep_closed_sample(&self, sample: [i64; 5]) {
        let (kept, dropped) = &mut *self.closed_samples.lock().unwrap();
        if kept.len() < self.capacity {
            kept.push(sample);
        } else {
            *dropped += 1;
        }
    }

    pub fn ready(&self) {
        println!("READY {VERSION}");
    }

    /// Answers PING and ARM, and stamps a TICK's receipt.
    pub fn receive(&self, mut message: &[u8]) -> Event {
        match row(&mut message) {
            [1, _, _] => println!("CLOCK {}", now()),
            [2, t0, deadline] => {
                self.t0.store(t0, Relaxed);
                self.deadline.store(deadline, Relaxed);
            }
            [3, tick, _] => {
                let tick = tick as usize;
                self.received[tick].store(now(), Relaxed);
                let end = |tick: usize| self.tick_ends[tick][0] as usize;
                return Event::Release(tick.checked_sub(1).map_or(0, end)..end(tick));
            }
            _ => return Event::End,
        }
        Event::Nothing
    }

    /// Writes the result from each Locus's totals, and says DONE.
    pub fn finish(
        &self,
        entities: usize,
        totals: impl Iterator<Item = Vec<i64>>,
    ) -> io::Result<()> {
        let path = var_os("FCB_RESULT").expect("FCB_RESULT is set");
        let mut out = BufWriter::new(File::create(path)?);
        let (kept, dropped) = &*self.closed_samples.lock().unwrap();
        let stamped = self.received.iter().chain(&self.samples);
        out.write_all(b"FCBRESLT")?;
        [VERSION, entities as i64, kept.len() as i64, *dropped]
            .into_iter()
            .chain(totals.flatten())
            .chain(stamped.map(|cell| cell.load(Relaxed)))
            .chain(kept.iter().flatten().copied())
            .try_for_each(|word| out.write_all(&word.to_le_bytes()))?;
        out.flush()?;
        println!("DONE");
        Ok(())
    }
}
