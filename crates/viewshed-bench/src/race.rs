//! Timing engines on the same questions.

use std::fmt::Debug;
use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// Engines take turns, so that a busy moment on the machine falls on all of them. The first turn
/// warms up and is not counted.
const TURNS: usize = 11;

pub type Engine<'a, Question, Answer> = &'a mut dyn FnMut(&Question) -> Result<Answer>;

/// The time of each call, in rising order.
pub struct Timings(Vec<Duration>);

impl Timings {
    pub fn median(&self) -> Duration {
        self.0[self.0.len() / 2]
    }

    pub fn p99(&self) -> Duration {
        self.0[self.0.len() * 99 / 100]
    }
}

/// Asks every engine every question once, and fails unless their answers are equal.
pub fn race<Question, Answer: PartialEq + Debug, const N: usize>(
    questions: &[Question],
    mut engines: [Engine<'_, Question, Answer>; N],
) -> Result<[Timings; N]> {
    ensure!(questions.len() >= TURNS, "too few questions to time");
    let mut timings = [(); N].map(|()| Vec::new());
    for (turn, questions) in questions.chunks(questions.len() / TURNS).enumerate() {
        let mut first_answers = Vec::with_capacity(questions.len());
        for (number, (engine, timings)) in engines.iter_mut().zip(&mut timings).enumerate() {
            for (place, question) in questions.iter().enumerate() {
                let (answer, took) = timed(|| engine(black_box(question)))?;
                timings.extend((turn > 0).then_some(took));
                match first_answers.get(place) {
                    None => first_answers.push(answer),
                    Some(first) => {
                        ensure!(answer == *first, "engine {number} says {answer:?}, not {first:?}");
                    }
                }
            }
        }
    }
    Ok(timings.map(|mut timings| {
        timings.sort_unstable();
        Timings(timings)
    }))
}

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    let outcome = black_box(work()?);
    Ok((outcome, start.elapsed()))
}

pub async fn timed_async<T>(work: impl Future<Output = Result<T>>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work.await?, start.elapsed()))
}

pub fn median_time(times: &[Duration]) -> Duration {
    Duration::from_secs_f64(median(times.iter().map(Duration::as_secs_f64)))
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[cfg(test)]
mod tests {
    use super::race;

    #[test]
    fn one_differing_answer_fails_the_race() {
        let questions: Vec<u32> = (0..100).collect();
        assert!(race(&questions, [&mut |&n| Ok(n), &mut |&n| Ok(n)]).is_ok());
        assert!(race(&questions, [&mut |&n| Ok(n), &mut |&n| Ok(n.min(98))]).is_err());
    }
}
