//! How much one import may change. Its changes wait in memory until all of them are checked.

use viewshed_core::{Id, Person, Refusal, Resource};

/// For a file and its changes together; or, if that is more, this many times the file.
const LEAST_BYTES: usize = 128 << 20;
const TIMES_THE_FILE: usize = 3;

/// What a changed record takes on its way to the store, apart from its text and its lists.
pub(crate) const RECORD_BYTES: usize = 960;
const RULE_BYTES: usize = 144;
const ID_BYTES: usize = 72;

pub(crate) struct Allowance {
    left: usize,
}

impl Allowance {
    pub const UNLIMITED: Self = Self { left: usize::MAX };

    pub fn for_request(file_bytes: usize) -> Self {
        Self { left: LEAST_BYTES.max(TIMES_THE_FILE * file_bytes) - file_bytes }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.left = self.left.checked_sub(bytes).ok_or_else(|| {
            Refusal::too_large(
                "by this line the import changes more than one request may; \
                 send it in smaller parts, or use the command `viewshed import`",
            )
        })?;
        Ok(())
    }
}

pub(crate) fn of_ids(ids: &[Id]) -> usize {
    ids.iter().map(|id| ID_BYTES + id.len()).sum()
}

pub(crate) fn of_person(person: &Person) -> usize {
    let lists = of_ids(&person.groups) + of_ids(&person.roles);
    let former: usize = person.former.iter().map(|unit| ID_BYTES + unit.id().len()).sum();
    // The draft also finds them by id and by email.
    RECORD_BYTES + 2 * (person.id.len() + person.email.len()) + person.name.len() + lists + former
}

pub(crate) fn of_resource(resource: &Resource) -> usize {
    let rules = resource.sharing.allow.iter().chain(&resource.sharing.deny);
    let rules = rules.map(|rule| {
        RULE_BYTES + rule.target.id().len() + rule.created_by.as_ref().map_or(0, |id| id.len())
    });
    let text = 2 * resource.id.len() + resource.name.len() + resource.description.len();
    RECORD_BYTES + text + rules.sum::<usize>()
}
