//! What names are made of.

use rand::prelude::*;

use super::pick;

pub const TOPICS: [&str; 24] = [
    "audit",
    "billing",
    "budget",
    "campaign",
    "contract",
    "customer",
    "expense",
    "forecast",
    "hiring",
    "hợp đồng",
    "incident",
    "inventory",
    "invoice",
    "onboarding",
    "payroll",
    "pricing",
    "privacy",
    "procurement",
    "release",
    "renewal",
    "roadmap",
    "security",
    "support",
    "travel",
];
const SCOPES: [&str; 12] = [
    "Annual",
    "Draft",
    "Européen",
    "Global",
    "Internal",
    "Legacy",
    "Monthly",
    "Partner",
    "Quarterly",
    "Regional",
    "Team",
    "Weekly",
];
const FORMS: [&str; 10] = [
    "analyst",
    "assistant",
    "checklist",
    "digest",
    "guide",
    "helper",
    "notes",
    "planner",
    "review",
    "summary",
];
const SYLLABLES: [&str; 16] = [
    "ba", "de", "fi", "go", "ha", "ji", "ko", "lu", "ma", "ne", "pi", "ro", "sa", "tu", "vi", "zo",
];

pub fn resource_name(rng: &mut StdRng) -> String {
    let (scope, topic, form) = (pick(&SCOPES, rng), pick(&TOPICS, rng), pick(&FORMS, rng));
    format!("{scope} {topic} {form} {}", rng.random_range(1..1000))
}

pub fn description(rng: &mut StdRng) -> String {
    format!(
        "Answers questions about {} and {} for the team.",
        pick(&TOPICS, rng),
        pick(&TOPICS, rng)
    )
}

pub fn person_name(rng: &mut StdRng) -> String {
    let mut word = |syllables| {
        let word: String = (0..syllables).map(|_| *pick(&SYLLABLES, rng)).collect();
        word[..1].to_uppercase() + &word[1..]
    };
    format!("{} {}", word(3), word(4))
}

/// ASCII with nothing to escape, from about 70,000 made-up words, of which the short are common.
pub fn sentence(words: usize, rng: &mut StdRng) -> String {
    let mut sentence = String::from("The");
    for _ in 1..words {
        sentence.push(' ');
        for _ in 0..rng.random_range(1..=4) {
            sentence += *pick(&SYLLABLES, rng);
        }
    }
    sentence + "."
}
