//! The one clock: `Timestamp::now`, and waits that are measured by it.
//!
//! A debug build's runs ahead by the seconds in the file that `VIEWSHED_TEST_CLOCK` names, so that
//! a test can move it instead of waiting. A release build has none of that.

use std::time::Duration;

/// Waits until the clock has moved on by `span`.
pub async fn sleep(span: Duration) {
    #[cfg(debug_assertions)]
    if movable::FILE.is_some() {
        return movable::sleep(span).await;
    }
    tokio::time::sleep(span).await;
}

/// Takes in a test's latest move.
pub(crate) fn follow() {
    #[cfg(debug_assertions)]
    movable::follow();
}

#[cfg(debug_assertions)]
mod movable {
    use std::ffi::OsString;
    use std::sync::LazyLock;
    use std::time::Duration;

    use viewshed_core::Timestamp;

    const LOOK_EVERY: Duration = Duration::from_millis(100);

    pub static FILE: LazyLock<Option<OsString>> =
        LazyLock::new(|| std::env::var_os("VIEWSHED_TEST_CLOCK"));

    pub fn follow() {
        let text = FILE.as_ref().and_then(|file| std::fs::read_to_string(file).ok());
        if let Some(seconds) = text.and_then(|text| text.parse().ok()) {
            Timestamp::run_ahead(Duration::from_secs(seconds));
        }
    }

    pub async fn sleep(span: Duration) {
        let end = Timestamp::now() + span;
        while Timestamp::now() < end {
            tokio::time::sleep(end.since(Timestamp::now()).min(LOOK_EVERY)).await;
            follow();
        }
    }
}
