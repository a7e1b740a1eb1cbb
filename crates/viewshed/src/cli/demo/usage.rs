//! Eight months of made-up use of two models, and the budgets that Finance has set.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use viewshed_agents::models;
use viewshed_agents::usage::budgets::{self, BudgetInput};
use viewshed_agents::usage::ledger::{self, MadeUp};
use viewshed_agents::usage::report::{self, By, UsageFilter, Whose};
use viewshed_agents::usage::{Money, Month};
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Paging, parse_json};

const MONTHS: i16 = 8;
/// Each model's name and price, and its messages in the first month for each step of keenness.
const MODELS: [(&str, [&str; 2], u32); 2] =
    [("Large model (made up)", ["15", "75"], 3), ("Small model (made up)", ["0.8", "4"], 4)];
/// Who asks which agent, and how keenly.
const HABITS: [(&str, &str, u32); 12] = [
    ("maya", "quote-builder", 3),
    ("maya", "objection-coach", 1),
    ("diego", "renewal-coach", 4),
    ("linh", "objection-coach", 2),
    ("jonas", "release-notes", 3),
    ("kofi", "it-helpdesk", 3),
    ("grace", "support-triage", 2),
    ("thao", "support-triage", 3),
    ("yusuf", "contract-review", 2),
    ("elena", "expense-checker", 2),
    ("noor", "handbook-guide", 1),
    ("alex", "it-helpdesk", 1),
];
/// Each department, and how much of its budget is gone, in percent.
const BUDGETS: [(&str, i64); 2] = [("sales", 55), ("support", 85)];

pub async fn make_up(operator: &Operator, script_url: &str) -> Result<()> {
    let (admin, now) = (operator.clone().acting_as("alex")?, Timestamp::now());
    let this_month = Month::of(now);
    for (name, [input, output], pace) in MODELS {
        let model = json!({"name": name, "url": script_url, "model": "script",
            "price": {"input": input, "output": output}, "allow": [{"group": "managers"}],
            "deny": [{"group": "contractors"}]});
        let model = models::create(&admin, parse_json(model.to_string().as_bytes())?).await?;
        let mut messages = Vec::new();
        for age in 0..MONTHS {
            let month = this_month.plus(-age);
            let length: Duration = month.end().min(now).since(month.start());
            let growth = [5, 9, 8, 6, 7, 4, 3, 2][age as usize];
            for (person, agent, keenness) in HABITS {
                let count = pace * keenness * growth / 2;
                for n in 0..count {
                    let size = i64::from(8 + (n * 7 + keenness) % 23);
                    messages.push(MadeUp {
                        person: Id::new(person)?,
                        agent: Id::new(agent)?,
                        at: month.start() + length * n / count,
                        tokens: (size * 2_917, size * 173),
                    });
                }
            }
        }
        ledger::make_up(operator, &model.id, &messages).await?;
    }
    let filter = UsageFilter::months(By::Department, this_month, this_month);
    for item in report::list(&admin, Whose::Everyones, &filter, &Paging::default()).await?.items {
        for (id, percent) in BUDGETS.into_iter().filter(|(id, _)| item.id.as_deref() == Some(id)) {
            let whole = item.cost.micros() * 100 / percent / 1_000_000;
            let monthly = Money::from_micros(whole * 1_000_000);
            budgets::set(&admin, id, BudgetInput { monthly, each_person: None }).await?;
        }
    }
    Ok(())
}
