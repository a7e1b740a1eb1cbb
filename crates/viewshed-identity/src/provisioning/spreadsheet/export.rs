use itertools::Itertools;
use viewshed_core::{Capability, Source, Target};
use viewshed_kernel::csv_export::{BOM, row};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result};

use super::columns::Column;
use crate::provisioning::names;

/// Everyone, by name, as a file that imports again unchanged. So `groups` holds only the groups
/// that a spreadsheet can edit.
pub fn export(caller: &Caller) -> Result<String> {
    caller.require(Capability::DirectoryManage, "exporting people")?;
    let index = caller.index();
    let mut file = BOM.to_owned() + &row(Column::EXPORTED.map(Column::heading));
    for person in index.people().sorted(None).filter(|one| !names::is_stood_for(&index, one)) {
        let department = person.department.clone().map(Target::Department);
        let department = department.and_then(|unit| index.name_of(&unit)).unwrap_or_default();
        let groups = (person.groups.iter())
            .filter_map(|id| index.unit(&Target::Group(id.clone())))
            .filter(|group| group.source == Source::Local)
            .map(|group| &group.name)
            .sorted()
            .join("; ");
        let (email, name) = (person.email.as_str(), &person.name);
        let end = person.ends_at.map(|end| end.to_string()).unwrap_or_default();
        file += &row([email, name, department, &groups, &person.locale, &person.timezone, &end]);
    }
    Ok(file)
}
