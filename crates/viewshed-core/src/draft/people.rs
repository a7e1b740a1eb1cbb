use super::{Draft, tidy};
use crate::{Capability, Id, Person, Refusal, Role, Target};

impl Draft<'_> {
    /// A person who is not removed.
    pub fn person(&self, id: &str) -> Option<&Person> {
        self.person_or_removed(id).filter(|person| !person.removed)
    }

    pub fn person_or_removed(&self, id: &str) -> Option<&Person> {
        self.pending.people.get(id).or_else(|| self.index.person_or_removed(id))
    }

    /// The person that an email means: the directory's own record before a first admin's.
    pub fn person_by_email(&self, email: &str) -> Option<&Person> {
        let email = email.to_lowercase();
        let stored = self.index.people_with_email(&email).map(|person| &person.id);
        let holders =
            stored.chain(self.pending.emails.get(&email)).filter_map(|id| self.person(id));
        holders
            .filter(|person| person.email.to_lowercase() == email)
            .min_by_key(|person| (person.first_admin, &person.id))
    }

    /// Creates or replaces a person. The deleted units that they were in are never dropped.
    pub fn put_person(&mut self, mut person: Person) -> Result<(), Refusal> {
        tidy(&mut person.groups);
        tidy(&mut person.roles);
        person.roles.retain(|role| *role != Role::MEMBER);
        person.removed = false;
        person.check()?;
        if self.pending.removed_people.contains(&person.id) {
            // No removal would be recorded, so their memory and conversations would pass on.
            let detail = format!("person {:?} is removed and made anew in one go", person.id);
            return Err(Refusal::invalid(detail));
        }

        let blank = Person::new(person.id.clone(), "", "");
        let old = self.person_or_removed(&person.id).unwrap_or(&blank);
        self.check_email_change(old, &person)?;
        self.check_giving(person.roles.iter().filter(|role| !old.roles.contains(role)))?;
        for joined in person.units().filter(|unit| !is_in(old, unit)) {
            self.check_joining(&joined)?;
        }
        let mut former = old.former.clone();
        for left in old.units().filter(|unit| !is_in(&person, unit)) {
            if self.unit(&left).is_some() {
                self.check_leaving(&left)?;
            } else {
                former.push(left);
            }
        }
        person.former = former;
        if !person.first_admin {
            self.pending.emails.insert(person.email.to_lowercase(), person.id.clone());
        }
        self.pending.people.insert(person.id.clone(), person);
        Ok(())
    }

    /// Removes a person. Their name stays, for the deny rules that name them.
    pub fn remove_person(&mut self, id: &Id) {
        let Some(old) = self.person(id) else { return };
        let deleted_units = old.units().filter(|unit| self.unit(unit).is_none());
        let former = old.former.iter().cloned().chain(deleted_units).collect();
        let removed = Person { removed: true, former, ..Person::new(id.clone(), &old.name, "") };
        self.pending.removed_people.insert(id.clone());
        self.pending.people.insert(id.clone(), removed);
    }

    /// Records someone who was removed before they were known here, so that a deny can name them.
    pub fn put_removed_person(&mut self, id: Id, name: &str) -> Result<(), Refusal> {
        crate::check_line("name", name, crate::limits::NAME)?;
        if self.person_or_removed(&id).is_none() {
            self.pending
                .people
                .insert(id.clone(), Person { removed: true, ..Person::new(id, name, "") });
        }
        Ok(())
    }

    /// Records that `person` was in a deleted unit, whose denies then hide from them.
    pub fn add_former_member(&mut self, unit: &Target, person: &Id) -> Result<(), Refusal> {
        if self.unit_or_deleted(unit).is_none_or(|unit| !unit.deleted) {
            return Err(Refusal::invalid("only a deleted group or department has former members"));
        }
        let found = self.person_or_removed(person).cloned();
        let mut person = found.ok_or_else(|| Refusal::unknown_target("person", person))?;
        person.former.push(unit.clone());
        self.pending.people.insert(person.id.clone(), person);
        Ok(())
    }

    fn check_email_change(&self, old: &Person, new: &Person) -> Result<(), Refusal> {
        if old.email.to_lowercase() == new.email.to_lowercase()
            && old.first_admin == new.first_admin
        {
            return Ok(());
        }
        if !old.email.is_empty() {
            // Sign-in can match by email, so this decides who signs in as whom.
            self.holds.require(Capability::SettingsManage, "changing someone's email")?;
        }
        match self.person_by_email(&new.email) {
            Some(other) if other.id != new.id && !other.first_admin && !new.first_admin => {
                let detail =
                    format!("{:?} is already the email of person {:?}", new.email, other.id);
                Err(Refusal::conflict("email_taken", detail))
            }
            _ => Ok(()),
        }
    }

    fn check_joining(&self, target: &Target) -> Result<(), Refusal> {
        let unit =
            self.unit(target).ok_or_else(|| Refusal::unknown_target(target.noun(), target.id()))?;
        self.check_source(unit)?;
        self.check_giving(&unit.roles)
    }

    fn check_leaving(&self, target: &Target) -> Result<(), Refusal> {
        self.unit(target).map_or(Ok(()), |unit| self.check_source(unit))?;
        if self.index.is_denied_anywhere(target) {
            let action =
                format!("taking someone out of a {} that a deny rule names", target.noun());
            self.holds.require(Capability::VisibilityManage, &action)?;
        }
        Ok(())
    }
}

/// A draft keeps `groups` sorted.
fn is_in(person: &Person, unit: &Target) -> bool {
    match unit {
        Target::Department(id) => person.department.as_ref() == Some(id),
        Target::Group(id) => person.groups.binary_search(id).is_ok(),
        Target::Person(_) => false,
    }
}
