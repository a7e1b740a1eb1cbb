//! The groups and departments that cells name.

use foldhash::HashMap;
use viewshed_core::{Draft, Id, Refusal, Source, Unit, UnitKind, fold};

use crate::provisioning::names;

const GROUP_SEPARATORS: [char; 2] = [';', '|'];
/// What people and programs write for "nothing". No group or department is made of one.
const PLACEHOLDERS: [&str; 8] = ["-", "--", "–", "—", "n/a", "none", "null", "nan"];

/// The groups, or the departments, by name.
pub(super) struct Units {
    kind: UnitKind,
    by_name: HashMap<String, Vec<Unit>>,
    /// Each name, by its [`outline`].
    by_outline: HashMap<String, String>,
    /// The most group separators within one name.
    most_separators: usize,
    pub made: Vec<String>,
}

impl Units {
    pub fn of(draft: &Draft, kind: UnitKind) -> Self {
        let mut by_name: HashMap<String, Vec<Unit>> = HashMap::default();
        for unit in draft.stored().units(kind).sorted(None) {
            by_name.entry(names::key(&unit.name)).or_default().push(unit.clone());
        }
        let separators = by_name.keys().map(|name| name.matches(GROUP_SEPARATORS).count());
        let most_separators = separators.max().unwrap_or(0);
        let all = by_name.values().flatten();
        let by_outline = all.map(|unit| (outline(&unit.name), unit.name.clone())).collect();
        Self { kind, by_name, by_outline, most_separators, made: Vec::new() }
    }

    /// The names in a cell. A group that has a separator in its own name stays whole.
    pub fn split<'a>(&self, mut cell: &'a str) -> Vec<&'a str> {
        let mut found = Vec::new();
        while !cell.is_empty() {
            let ends = cell.match_indices(GROUP_SEPARATORS).map(|(end, _)| end).chain([cell.len()]);
            let ends: Vec<usize> = ends.take(self.most_separators + 1).collect();
            let known = ends[1..].iter().rfind(|&&end| self.knows(&cell[..end]));
            let end = *known.unwrap_or(&ends[0]);
            found.extend(Some(cell[..end].trim()).filter(|name| !name.is_empty()));
            cell = cell.get(end + 1..).unwrap_or_default();
        }
        found
    }

    fn knows(&self, name: &str) -> bool {
        self.by_name.contains_key(&names::key(name))
    }

    /// What a name means for someone who is in `current`, which is sorted, made if it is new.
    pub fn find(
        &mut self,
        draft: &mut Draft,
        name: &str,
        current: &[Id],
    ) -> Result<Vec<Id>, Refusal> {
        let Some(named) = self.by_name.get(&names::key(name)) else {
            return Ok(vec![self.make(draft, name)?]);
        };
        let has_local = named.iter().any(|unit| unit.source == Source::Local);
        let meant = named.iter().filter(|unit| !has_local || unit.source == Source::Local);
        let (kept, others): (Vec<_>, Vec<_>) =
            meant.map(|unit| unit.id.clone()).partition(|id| current.binary_search(id).is_ok());
        match (kept.len(), others.len()) {
            (1.., _) => Ok(kept),
            (0, 1) => Ok(others),
            _ => Err(Refusal::invalid(format!(
                "several {}s are called {name:?}; rename all but one of them first",
                named[0].target().noun()
            ))),
        }
    }

    fn make(&mut self, draft: &mut Draft, name: &str) -> Result<Id, Refusal> {
        let is_group = self.kind == UnitKind::Group;
        if PLACEHOLDERS.contains(&names::key(name).as_str()) {
            return Err(Refusal::invalid(format!("{name:?} is no name; leave the cell empty")));
        }
        // As one new group, it would keep the person out of the group that a deny names.
        if is_group && name.split(',').any(|part| self.knows(part)) {
            return Err(Refusal::invalid(format!("separate the groups in {name:?} with ; or |")));
        }
        if let Some(near) = self.by_outline.get(&outline(name)) {
            return Err(Refusal::invalid(format!(
                "{name:?} is nearly {near:?}; spell them alike or, if they differ, create it first"
            )));
        }
        let unit = Unit::new(self.kind, Id::random(if is_group { "grp" } else { "dep" }), name);
        draft.put_unit(unit.clone())?;
        self.made.push(name.into());
        self.by_outline.insert(outline(name), name.into());
        self.by_name.insert(names::key(name), vec![unit.clone()]);
        Ok(unit.id)
    }
}

/// A name without the accents, spaces and punctuation that a slip of the hand changes. A second
/// unit made by such a slip would escape the denies that name the first.
fn outline(name: &str) -> String {
    fold(name).chars().filter(|letter| !" .,_-–—'’".contains(*letter)).collect()
}
