//! Twelve months side by side.

use viewshed_agents::usage::report::UsageItem;
use viewshed_agents::usage::{Money, Month};

const MONTHS: i16 = 12;
/// Pixels.
const TALLEST: u32 = 170;

pub(super) struct Chart {
    pub bars: Vec<Bar>,
    pub first: Month,
    pub last: Month,
    pub now: Month,
    /// The month that is shown in detail, its totals, and the cost of the month before.
    pub month: Month,
    pub total: UsageItem,
    pub cost_before: Money,
    /// Where nothing had a price, the bars count messages.
    pub has_costs: bool,
}

pub(super) struct Bar {
    pub month: Month,
    pub used: UsageItem,
    pub height: u32,
}

impl Chart {
    /// The first and last of the twelve that hold `month`, counting back from `now`.
    pub fn around(month: Month, now: Month) -> (Month, Month) {
        let mut last = now;
        while last.plus(-MONTHS) >= month {
            last = last.plus(-MONTHS);
        }
        (last.plus(1 - MONTHS), last)
    }

    pub fn new(months: &[UsageItem], month: Month, now: Month) -> Self {
        let of = |month: Month| {
            let name = Some(month.to_string());
            months.iter().find(|item| item.name == name).cloned().unwrap_or_default()
        };
        let (first, last) = Self::around(month, now);
        let all: Vec<_> = (0..MONTHS).map(|n| (first.plus(n), of(first.plus(n)))).collect();
        let has_costs = all.iter().any(|(_, used)| used.cost > Money::ZERO);
        let most = all.iter().map(|(_, used)| size(used, has_costs)).max().unwrap_or_default();
        let bar = |(month, used): (Month, UsageItem)| {
            let size = size(&used, has_costs);
            let height = (size.percent_of(most) * TALLEST / 100).max(3);
            Bar { month, used, height: if size == Money::ZERO { 0 } else { height } }
        };
        let (bars, total) = (all.into_iter().map(bar).collect(), of(month));
        Self {
            bars,
            first,
            last,
            now,
            month,
            total,
            cost_before: of(month.plus(-1)).cost,
            has_costs,
        }
    }

    /// Of the chosen month, in percent.
    pub fn share(&self, item: &UsageItem) -> u32 {
        let whole = size(&self.total, self.has_costs);
        if whole == Money::ZERO { 0 } else { size(item, self.has_costs).percent_of(whole) }
    }

    pub fn is_empty(&self) -> bool {
        self.last == self.now && self.bars.iter().all(|bar| bar.height == 0)
    }
}

fn size(used: &UsageItem, by_cost: bool) -> Money {
    if by_cost { used.cost } else { Money::from_micros(used.messages) }
}
