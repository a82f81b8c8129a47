//! One Tokio task per Locus, fed through a channel. The ingress is a task on the same workers.

use std::io;
use std::os::fd::AsFd;

use fcb::{Event, Locus, Run, MESSAGE_BYTES};
use tokio::io::{AsyncReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, oneshot};
use tokio::task::coop::consume_budget;

async fn entity(
    run: &'static Run,
    id: usize,
    mut inbox: mpsc::UnboundedReceiver<usize>,
    started: oneshot::Sender<()>,
) -> Locus {
    let mut locus = Locus::new(run, id);
    drop(started);
    while let Some(number) = inbox.recv().await {
        if locus.is_closed() {
            // Pure computation spends no budget, so the loop offers to yield explicitly.
            while locus.cycle(run, id).is_some() {
                consume_budget().await;
            }
        } else {
            locus.serve(run, number, id);
        }
    }
    locus
}

async fn ingress(run: &'static Run) -> io::Result<()> {
    let (mut inboxes, mut entities) = (Vec::new(), Vec::new());
    for id in 0..run.loci() {
        let (sender, receiver) = mpsc::unbounded_channel();
        let (started, running) = oneshot::channel();
        inboxes.push(sender);
        entities.push(tokio::spawn(entity(run, id, receiver, started)));
        let _ = running.await;
    }
    let stdin = io::stdin().as_fd().try_clone_to_owned()?;
    let mut input = BufReader::new(pipe::Receiver::from_owned_fd(stdin)?);
    run.ready();

    let mut message = [0; MESSAGE_BYTES];
    while input.read_exact(&mut message).await.is_ok() {
        match run.receive(&message) {
            Event::Release(numbers) => numbers.for_each(|number| {
                let inbox = &inboxes[run.locus_of(number)];
                inbox.send(number).expect("the entity is running");
            }),
            Event::End => {
                inboxes.clear();
                let mut totals = Vec::new();
                for entity in entities.drain(..) {
                    totals.push(entity.await?.totals());
                }
                run.finish(run.loci(), totals.into_iter())?;
            }
            Event::Nothing => {}
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(fcb::carriers())
        .enable_io()
        .build()?;
    runtime.block_on(runtime.spawn(ingress(Run::load())))?
}
