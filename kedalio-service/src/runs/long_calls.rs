//! Decides a long call on a copy of its team, so that no lock, commit or other call waits for it.

use kedalio_core::{Ruling, RunId, ToolCall};
use serde_json::Value;

use super::Runs;
use crate::clock::now;
use crate::{Caller, Error, Result};

/// Less than this takes about a millisecond at worst.
const SHORT_BYTES_MAX: usize = 8 * 1024;
/// The inputs that rules analyse. What a file is to hold costs nothing, however long it is.
const ANALYSED: [&str; 4] = ["command", "paths", "input", "patch"];
/// How often a request is prepared again because its team has changed meanwhile.
const TRIES_MAX: usize = 5;

pub(super) fn is_long<'a>(inputs: impl IntoIterator<Item = &'a Value>) -> bool {
    let fields = inputs.into_iter().filter_map(Value::as_object).flatten();
    let long = fields.filter_map(|(name, value)| Some((name, value.as_str()?.len())));
    long.filter(|(name, _)| ANALYSED.contains(&name.as_str()))
        .map(|(_, bytes)| bytes)
        .sum::<usize>()
        > SHORT_BYTES_MAX
}

impl Runs {
    pub(super) async fn long_call(
        &self,
        caller: &Caller,
        run: &RunId,
        call: ToolCall,
    ) -> Result<Ruling> {
        for _ in 0..TRIES_MAX {
            let copy = self.cache.read_as(caller, run, |team, actor| {
                team.may_act_as(&actor, run)?;
                Ok(team.clone())
            });
            let (before, id, asked) = (copy.await?, run.clone(), call.clone());
            let decided = self.aside(move || {
                let mut after = before.clone();
                after.call(now(), &id, asked).map(|decided| (decided, before, after))
            });
            let ((ruling, events), before, after) = decided.await??;
            if events.is_empty() {
                return Ok(ruling);
            }
            let committed = self.cache.act_as(caller, run, move |locked, _| {
                locked.apply(|team, _| {
                    if *team != before {
                        return Ok((false, Vec::new()));
                    }
                    *team = after;
                    Ok((true, events))
                })
            });
            if committed.await? {
                return Ok(ruling);
            }
        }
        // A team that never rests must still get its answer.
        self.cache
            .act_as(caller, run, |team, run| team.apply(|team, now| team.call(now, run, call)))
            .await
    }

    /// Does long work on a thread of its own, when its turn has come.
    pub(super) async fn aside<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let turn = self.long_calls.clone().lock_owned().await;
        let done = tokio::task::spawn_blocking(move || (work(), turn).0);
        done.await.map_err(|_| Error::Interrupted)
    }
}

#[cfg(test)]
mod tests {
    use kedalio_core::{Call, Verdict};

    use super::*;
    use crate::testing::Installation;

    #[tokio::test]
    async fn a_long_call_that_waits_its_turn_holds_up_no_other_and_loses_no_change() {
        let setup = Installation::new().await;
        let (runs, owner, lead) = (setup.service.runs(), &setup.owner, setup.start_team().await);
        let call = |id, line: &str| runs.call(owner, &lead, ToolCall::new(id, Call::bash(line)));
        let (turn, line) = (runs.long_calls.lock().await, "make;".repeat(SHORT_BYTES_MAX));
        let (long, short) = tokio::join!(call("long", &line), async {
            let ruling = call("short", "make").await;
            drop(turn);
            ruling
        });
        let (long, short) = (long.unwrap(), short.unwrap());
        assert_eq!([long.verdict, short.verdict], [Verdict::Ask; 2]);
        assert_eq!(
            [&short, &long].map(|it| it.request.as_ref().unwrap().to_string().pop()),
            [Some('1'), Some('2')]
        );
        assert_eq!(call("long", &line).await.unwrap(), long);
    }
}
