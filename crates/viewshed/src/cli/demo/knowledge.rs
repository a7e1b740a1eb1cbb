//! What the demo's knowledge bases and memories hold.

use anyhow::Result;
use viewshed_kernel::Operator;
use viewshed_kernel::inside::*;
use viewshed_knowledge::statements::NewStatement;
use viewshed_knowledge::{MEMORY, documents, statements};

/// Each document's base, name and text.
const DOCUMENTS: [(&str, &str, &str); 8] = [
    ("handbook", "Handbook.md", include_str!("documents/handbook.md")),
    ("handbook", "Sổ tay nhân viên.md", include_str!("documents/handbook-vi.md")),
    ("handbook", "员工手册.md", include_str!("documents/handbook-zh.md")),
    ("price-list", "List prices.csv", include_str!("documents/prices.csv")),
    ("price-list", "Discount rules.md", include_str!("documents/discounts.md")),
    ("runbooks", "Route planner.md", include_str!("documents/runbook.md")),
    ("help-articles", "Common questions.md", include_str!("documents/help.md")),
    ("salary-bands", "Salary bands.csv", include_str!("documents/salaries.csv")),
];

const MEMORIES: [(&str, &str); 2] = [
    ("maya", "I like a quote as a short table, with the total first."),
    ("linh", "Khách hàng của tôi chủ yếu ở Thành phố Hồ Chí Minh."),
];

pub async fn load(operator: &Operator) -> Result<()> {
    for (base, name, text) in DOCUMENTS {
        documents::command::load(operator, base, None, name, text.into()).await?;
    }
    for (person, text) in MEMORIES {
        let statement = NewStatement { text: text.into(), ..NewStatement::default() };
        statements::add(&operator.clone().acting_as(person)?, MEMORY, statement).await?;
    }
    Ok(())
}
