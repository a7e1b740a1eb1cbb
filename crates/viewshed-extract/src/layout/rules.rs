//! The straight lines on a page, and the grids that they make.

use hayro::kurbo::Rect;

/// Lines this close, in points, touch.
pub(super) const TOUCH: f64 = 2.5;

/// More than this many in one direction are a drawing, and crossing them all would be slow.
const MAX_RULES: usize = 3_000;

#[derive(Debug, Clone, Copy)]
pub(super) struct Rule {
    pub at: f64,
    pub from: f64,
    pub to: f64,
}

impl Rule {
    fn covers(&self, along: f64) -> bool {
        (self.from - TOUCH..=self.to + TOUCH).contains(&along)
    }
}

/// Each direction is sorted by `at`.
#[derive(Debug, Default)]
pub(super) struct Rules {
    pub level: Vec<Rule>,
    pub upright: Vec<Rule>,
}

impl Rules {
    pub fn new(lines: impl Iterator<Item = Rect>) -> Self {
        let (mut level, mut upright) = (Vec::new(), Vec::new());
        for line in lines {
            if line.width() >= line.height() {
                level.push(Rule { at: line.center().y, from: line.x0, to: line.x1 });
            } else {
                upright.push(Rule { at: line.center().x, from: line.y0, to: line.y1 });
            }
        }
        Self { level: join(level), upright: join(upright) }
    }

    pub fn level_between(&self, top: f64, bottom: f64) -> &[Rule] {
        between(&self.level, top, bottom)
    }

    /// Whether an upright rule crosses the level line at `y` between `left` and `right`.
    pub fn parts(&self, left: f64, right: f64, y: f64) -> bool {
        between(&self.upright, left, right).iter().any(|it| (it.from..it.to).contains(&y))
    }

    /// Whether a level rule crosses the upright line at `x` between `top` and `bottom`.
    pub fn divides(&self, top: f64, bottom: f64, x: f64) -> bool {
        self.level_between(top, bottom).iter().any(|it| (it.from..it.to).contains(&x))
    }

    /// The sets of rules that touch one another.
    pub fn grids(&self) -> Vec<Self> {
        let mut is_taken = (vec![false; self.level.len()], vec![false; self.upright.len()]);
        let mut grids = Vec::new();
        for (start, &rule) in self.level.iter().enumerate() {
            if std::mem::replace(&mut is_taken.0[start], true) {
                continue;
            }
            let mut grid = Self { level: vec![rule], upright: Vec::new() };
            let mut followed = (0, 0);
            while followed.0 < grid.level.len() {
                take_crossing(
                    &grid.level[followed.0..],
                    &self.upright,
                    &mut is_taken.1,
                    &mut grid.upright,
                );
                followed.0 = grid.level.len();
                take_crossing(
                    &grid.upright[followed.1..],
                    &self.level,
                    &mut is_taken.0,
                    &mut grid.level,
                );
                followed.1 = grid.upright.len();
            }
            if grid.level.len() >= 2 && !grid.upright.is_empty() {
                grid.level.sort_by(|a, b| a.at.total_cmp(&b.at));
                grid.upright.sort_by(|a, b| a.at.total_cmp(&b.at));
                grids.push(grid);
            }
        }
        grids
    }
}

fn take_crossing(rules: &[Rule], others: &[Rule], is_taken: &mut [bool], taken: &mut Vec<Rule>) {
    for (other, is_taken) in others.iter().zip(is_taken).filter(|it| !*it.1) {
        if rules.iter().any(|rule| rule.covers(other.at) && other.covers(rule.at)) {
            *is_taken = true;
            taken.push(*other);
        }
    }
}

fn between(rules: &[Rule], from: f64, to: f64) -> &[Rule] {
    let rest = &rules[rules.partition_point(|it| it.at < from)..];
    &rest[..rest.partition_point(|it| it.at <= to)]
}

/// Borders are often drawn a cell at a time.
fn join(mut pieces: Vec<Rule>) -> Vec<Rule> {
    pieces.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut rules: Vec<Rule> = Vec::new();
    let mut rest = pieces.as_mut_slice();
    while let Some(&Rule { at, .. }) = rest.first() {
        let (line, after) = rest.split_at_mut(rest.partition_point(|it| it.at <= at + 1.0).max(1));
        line.sort_by(|a, b| a.from.total_cmp(&b.from));
        for piece in &*line {
            match rules.last_mut() {
                Some(last) if last.at == at && piece.from <= last.to + TOUCH => {
                    last.to = last.to.max(piece.to);
                }
                _ => rules.push(Rule { at, ..*piece }),
            }
        }
        rest = after;
    }
    rules.retain(|it| it.to - it.from > TOUCH);
    if rules.len() > MAX_RULES { Vec::new() } else { rules }
}
