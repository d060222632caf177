//! A look at a mailbox of 50,000 messages against one of 50, on a real Dovecot. The aim is at most
//! 1.5 times. Needs `scripts/install-dovecot`.

use std::time::{Duration, Instant, SystemTime};

use chrono::TimeDelta;
use kedalio_core::Timestamp;
use kedalio_core::assignment::MailFilter;
use kedalio_mail::testing::{Dovecot, message};
use kedalio_mail::{Cursor, look};

const SIZES: [usize; 2] = [50, 50_000];
const ROUNDS: usize = 41;
const SENDER: &str = "alerts@example.com";

fn now() -> Timestamp {
    SystemTime::now().into()
}

struct Watch {
    dovecot: Dovecot,
    cursor: Option<Cursor>,
}

impl Watch {
    fn with_old_mail(count: usize) -> Self {
        let dovecot = Dovecot::start();
        let mail = Vec::from_iter((0..count).map(|_| message(SENDER, "Old", "The disk was full.")));
        for batch in mail.chunks(1000) {
            dovecot.deliver_all("INBOX", now() - TimeDelta::days(30), batch);
        }
        // As in a mailbox that a mail program has opened.
        dovecot.imap(&["SELECT INBOX", "STORE 1:* +FLAGS.SILENT (\\Seen)"]);
        Self { dovecot, cursor: None }
    }

    /// Delivers `new` messages, and times the whole look that finds them, from connecting on.
    async fn time_look(&mut self, new: usize) -> Duration {
        for _ in 0..new {
            let alert = message(SENDER, "New", "The disk is full.");
            self.dovecot.deliver(&self.dovecot.dns().sign("example.com", &alert));
        }
        let from = vec![SENDER.to_owned()];
        let filter = MailFilter { mailbox: "work".into(), folder: None, from, subject: None };
        let (mailbox, start) = (self.dovecot.mailbox(), Instant::now());
        let look = look(&mailbox, Dovecot::PASSWORD, &filter, self.cursor.as_ref(), now()).await;
        let (elapsed, look) = (start.elapsed(), look.expect("the look succeeds"));
        assert_eq!(look.events.len(), new);
        self.cursor = Some(look.cursor);
        elapsed
    }
}

fn report(name: &str, [small, large]: [Duration; 2]) {
    let ratio = large.as_secs_f64() / small.as_secs_f64();
    println!("{name:<20} {small:>10.1?} {large:>10.1?} {ratio:>6.2}");
}

#[tokio::main]
async fn main() {
    let mut watches = SIZES.map(Watch::with_old_mail);
    println!("{:<20} {:>10} {:>10} {:>6}", "Messages", SIZES[0], SIZES[1], "Ratio");
    report("The first look, once", [watches[0].time_look(0).await, watches[1].time_look(0).await]);
    for (name, new) in [("Nothing new", 0), ("One new message", 1)] {
        let mut times = [Vec::new(), Vec::new()];
        // In turns, so that a change in the machine's load falls on both.
        for _ in 0..ROUNDS {
            for (watch, times) in watches.iter_mut().zip(&mut times) {
                times.push(watch.time_look(new).await);
            }
        }
        report(name, times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1));
    }
}
