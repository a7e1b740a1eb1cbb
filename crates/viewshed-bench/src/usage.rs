//! What a running process has used, as Linux's `/proc` tells it.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// The unit of the times in `stat`.
const TICK: Duration = Duration::from_millis(10);

/// User and system time, finer than a tick, of this process or its ended children.
pub fn cpu_of(who: UsageWho) -> Result<Duration> {
    let usage = getrusage(who)?;
    let micros = (usage.user_time() + usage.system_time()).num_microseconds();
    Ok(Duration::from_micros(micros.try_into()?))
}

#[derive(Clone, Copy, PartialEq)]
pub struct Process(pub u32);

impl Process {
    pub fn this() -> Self {
        Self(std::process::id())
    }

    pub fn title(self) -> Result<String> {
        self.read("cmdline")
    }

    pub fn parent(self) -> Result<Self> {
        Ok(Self(self.stat(4, 1)?))
    }

    /// User and system time, with that of the children that have ended.
    pub fn cpu(self) -> Result<Duration> {
        Ok(TICK * self.stat(14, 4)?)
    }

    /// As [`Self::cpu`], with the running children's too.
    pub fn family_cpu(self) -> Result<Duration> {
        let all = fs::read_dir("/proc")?.flatten();
        let all = all.filter_map(|entry| entry.file_name().to_str()?.parse().ok().map(Self));
        let children = all.filter(|process| process.parent().is_ok_and(|parent| parent == self));
        Ok(children.filter_map(|child| child.cpu().ok()).sum::<Duration>() + self.cpu()?)
    }

    /// Each running thread's time, to the nanosecond. None if the process has ended.
    pub fn cpu_by_thread(self) -> impl Iterator<Item = (PathBuf, Duration)> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.0)).into_iter().flatten();
        threads.flatten().filter_map(|thread| {
            let times = fs::read_to_string(thread.path().join("schedstat")).ok()?;
            Some((thread.path(), Duration::from_nanos(times.split(' ').next()?.parse().ok()?)))
        })
    }

    /// Bytes that it has sent towards a disk. Writes to a memory file system do not count.
    pub fn written(self) -> Result<u64> {
        let io = self.read("io")?;
        let bytes = io.lines().find_map(|line| line.strip_prefix("write_bytes: "));
        Ok(bytes.context("this kernel does not count writes")?.parse()?)
    }

    pub fn resident_mib(self) -> Result<f64> {
        self.memory_mib("VmRSS:")
    }

    pub fn peak_mib(self) -> Result<f64> {
        self.memory_mib("VmHWM:")
    }

    fn memory_mib(self, field: &str) -> Result<f64> {
        let status = self.read("status")?;
        let kib = status.split_whitespace().skip_while(|word| *word != field).nth(1);
        Ok(kib.context("the process has ended")?.parse::<f64>()? / 1024.0)
    }

    /// The sum of `count` fields from the `first`, which is numbered as in proc(5).
    fn stat(self, first: usize, count: usize) -> Result<u32> {
        let stat = self.read("stat")?;
        // The second field is the name, which may hold spaces.
        let (_, from_third) = stat.rsplit_once(") ").context("`stat` has no name")?;
        let fields = from_third.split(' ').skip(first - 3).take(count);
        Ok(fields.map(str::parse::<u32>).sum::<Result<_, _>>()?)
    }

    fn read(self, file: &str) -> Result<String> {
        let path = format!("/proc/{}/{file}", self.0);
        fs::read_to_string(&path).with_context(|| format!("reading {path}"))
    }
}
