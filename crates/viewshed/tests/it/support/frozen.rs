use std::process::Command;
use std::time::Duration;

/// A stopped process, which goes on when this is dropped.
pub struct Frozen(String);

impl Frozen {
    pub fn process(id: impl ToString) -> Self {
        let frozen = Self(id.to_string());
        assert!(frozen.signal("STOP"));
        // On a busy machine some threads run on for a moment.
        let threads =
            || std::fs::read_dir(format!("/proc/{}/task", frozen.0)).into_iter().flatten();
        let states =
            || threads().flat_map(|thread| std::fs::read_to_string(thread?.path().join("status")));
        while states().any(|state| !state.contains("(stopped)")) {
            std::thread::sleep(Duration::from_millis(5));
        }
        frozen
    }

    fn signal(&self, name: &str) -> bool {
        Command::new("sh").args(["-c", "kill -$0 $1", name, &self.0]).status().unwrap().success()
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        self.signal("CONT");
    }
}
