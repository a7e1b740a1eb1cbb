//! What runs cost while they wait for approval.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;
use tokio::time::sleep;

use crate::Bench;
use crate::report::{rounded, time};
use crate::served::app::App;
use crate::served::node::Database;
use crate::served::room::{Room, fill};

/// Time for closed streams to be noticed, and audit entries to be sealed.
const SETTLING: Duration = Duration::from_secs(2);
const IDLE: Duration = Duration::from_secs(4);

/// A server that has nothing to do.
struct AtRest {
    /// Apart from those that serve a connection.
    tasks: f64,
    mib: f64,
    cpu_a_second: Duration,
    cpu_at_start: Duration,
    cpu_at_end: Duration,
}

impl AtRest {
    async fn of(room: &Room<'_>) -> Result<Self> {
        let server = &room.server;
        server.seal(&room.admin).await?;
        sleep(SETTLING).await;
        let cpu_at_start = server.process().cpu()?;
        sleep(IDLE).await;
        let cpu_at_end = server.process().cpu()?;
        let [tasks, connections] =
            server.gauges(["viewshed_tasks", "viewshed_connections"]).await?;
        Ok(Self {
            tasks: tasks - connections,
            mib: server.resident_mib()?,
            cpu_a_second: (cpu_at_end - cpu_at_start).div_f64(IDLE.as_secs_f64()),
            cpu_at_start,
            cpu_at_end,
        })
    }
}

/// Fails unless no call is made while they wait, and each then makes one and gets its whole reply.
pub async fn run(
    bench: &Bench,
    database: Database,
    room: &Room<'_>,
    app: &App,
    runs: usize,
) -> Result<()> {
    room.set_policy("ask").await?;
    app.take_calls();
    let before = AtRest::of(room).await?;
    let approvals = fill(runs, async |run| {
        let mut seat = room.seat(run % room.people()).await?;
        room.put_question(&seat).await?;
        seat.until("approval.requested", "approval_id").await
    })
    .await?;
    let waiting = AtRest::of(room).await?;
    ensure!(app.take_calls() == 0, "a call was made without approval");

    fill(runs, async |run| {
        let mut seat = room.seat_at(run % room.people(), String::new()).await?;
        let path = format!("/v1/approvals/{}/decision", approvals[run]);
        room.server.post(room.caller(seat.person), &path, &json!({"approve": true})).await?;
        let reply = seat.until("message.created", "message_id").await?;
        room.check_reply(seat.person, &reply).await
    })
    .await?;
    let ending = room.server.process().cpu()? - waiting.cpu_at_end;
    ensure!(app.take_calls() == runs, "each approval did not lead to one call");

    let report = &bench.report;
    let title = format!("Runs that wait for approval, {database}");
    report.table(&title, &["Measure", "None waiting", &format!("{runs} waiting"), "For each"]);
    let each = |total: f64| total / runs as f64;
    let tasks = [before.tasks, waiting.tasks].map(|tasks| tasks.to_string());
    let added = format!("{:.3}", each(waiting.tasks - before.tasks));
    report.row(&["The server's tasks, connections aside", &tasks[0], &tasks[1], &added]);
    let mib = [before.mib, waiting.mib].map(|mib| format!("{mib:.1} MiB"));
    let added = format!("{} KiB", rounded(each((waiting.mib - before.mib).max(0.0) * 1024.0)));
    report.row(&["Its memory", &mib[0], &mib[1], &added]);
    report.row(&[
        "Its CPU in a second",
        &time(before.cpu_a_second),
        &time(waiting.cpu_a_second),
        "",
    ]);
    let beginning = waiting.cpu_at_start - before.cpu_at_end;
    for (measure, cpu) in
        [("Its CPU until the wait", beginning), ("… and from the approval", ending)]
    {
        report.row(&[measure, "", "", &time(cpu.div_f64(runs as f64))]);
    }
    Ok(())
}
