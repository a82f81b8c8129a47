//! One loop per carrier. A carrier possesses one ready Locus at a time, as the policy directs.

mod input;
mod policy;

use std::collections::VecDeque;
use std::sync::{Barrier, Condvar, Mutex, MutexGuard};

use fcb::{Event, Locus, Run};
use input::Input;
use policy::{Policy, ResidentFirst};

/// A Locus and the intents that it has taken from its inbox.
struct Holding {
    locus: Locus,
    queue: VecDeque<usize>,
}

struct Slot {
    /// None while a carrier possesses the Locus.
    holding: Option<Box<Holding>>,
    inbox: Vec<usize>,
    /// Ready or possessed.
    active: bool,
}

struct Board {
    policy: Box<dyn Policy>,
    slots: Vec<Slot>,
    /// None while a carrier is reading.
    input: Option<Box<Input>>,
    sleepers: usize,
    ended: bool,
}

struct Carriers {
    run: &'static Run,
    board: Mutex<Board>,
    changed: Condvar,
}

impl Holding {
    /// Serves the Locus until it has nothing to do (false) or the quantum is over (true).
    fn possess(&mut self, run: &Run, carrier: usize, until: i64) -> bool {
        while let Some(&number) = self.queue.front() {
            let closed = self.locus.is_closed();
            let completed = if closed {
                self.locus.cycle(run, carrier)
            } else {
                self.locus.serve(run, number, carrier)
            };
            if !closed || completed.is_none() {
                self.queue.pop_front();
            }
            if completed >= Some(until) {
                break;
            }
        }
        !self.queue.is_empty()
    }
}

impl Board {
    fn deliver(&mut self, id: usize, number: usize) {
        let slot = &mut self.slots[id];
        slot.inbox.push(number);
        if let (false, Some(holding)) = (slot.active, &slot.holding) {
            slot.active = true;
            self.policy.woken(id, holding.locus.residency());
        }
    }

    fn release(&mut self, id: usize, holding: Box<Holding>, expired: bool) {
        let slot = &mut self.slots[id];
        slot.active = expired || !slot.inbox.is_empty();
        if expired {
            self.policy.expired(id, holding.locus.residency());
        } else if slot.active {
            self.policy.woken(id, holding.locus.residency());
        }
        slot.holding = Some(holding);
    }
}

impl Carriers {
    fn lock(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap()
    }

    /// Reads the input, unless another carrier is doing so. An idle carrier waits for news.
    fn ingress<'a>(
        &'a self,
        mut board: MutexGuard<'a, Board>,
        idle: bool,
    ) -> MutexGuard<'a, Board> {
        if let Some(mut input) = board.input.take() {
            drop(board);
            let messages = input.messages(idle);
            board = self.lock();
            for message in messages {
                match self.run.receive(message) {
                    Event::Release(numbers) => {
                        numbers.for_each(|number| board.deliver(self.run.locus_of(number), number))
                    }
                    Event::End => board.ended = true,
                    Event::Nothing => {}
                }
            }
            board.input = Some(input);
            if board.sleepers > 0 {
                self.changed.notify_all();
            }
        } else if idle {
            board.sleepers += 1;
            board = self.changed.wait(board).unwrap();
            board.sleepers -= 1;
        }
        board
    }

    fn carry(&self, carrier: usize) {
        let mut board = self.lock();
        let quantum = board.policy.quantum();
        let mut next_poll = 0;
        loop {
            let mut now = fcb::now();
            if now >= next_poll {
                board = self.ingress(board, false);
                now = fcb::now();
                next_poll = now + quantum;
            }
            if let Some(id) = board.policy.next(carrier) {
                let slot = &mut board.slots[id];
                let mut holding = slot.holding.take().expect("a ready Locus is not possessed");
                holding.queue.extend(slot.inbox.drain(..));
                drop(board);
                let expired = holding.possess(self.run, carrier, now + quantum);
                board = self.lock();
                board.release(id, holding, expired);
            } else if board.ended {
                return;
            } else {
                board = self.ingress(board, true);
                next_poll = fcb::now() + quantum;
            }
        }
    }
}

fn main() -> std::io::Result<()> {
    let (run, count) = (Run::load(), fcb::carriers());
    let slot = |id| Slot {
        holding: Some(Box::new(Holding {
            locus: Locus::new(run, id),
            queue: VecDeque::with_capacity(4),
        })),
        inbox: Vec::with_capacity(4),
        active: false,
    };
    let carriers = &Carriers {
        run,
        board: Mutex::new(Board {
            policy: Box::new(ResidentFirst::new(count)),
            slots: (0..run.loci()).map(slot).collect(),
            input: Some(Box::new(Input::open())),
            sleepers: 0,
            ended: false,
        }),
        changed: Condvar::new(),
    };
    let started = &Barrier::new(count + 1);
    std::thread::scope(|scope| {
        for carrier in 0..count {
            scope.spawn(move || {
                started.wait();
                carriers.carry(carrier);
            });
        }
        started.wait();
        run.ready();
    });

    let mut board = carriers.lock();
    let holdings = board.slots.iter().flat_map(|slot| &slot.holding);
    run.finish(count, holdings.map(|holding| holding.locus.totals()))?;
    loop {
        board = carriers.ingress(board, true);
    }
}
