use super::{Draft, tidy};
use crate::{Capability, Id, Past, Person, Refusal, Role, Target, Unit};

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

    /// Creates or replaces a person. The deleted units that they were in are never dropped, and an
    /// address that a leaver gave up brings the leaver's denies.
    pub fn put_person(&mut self, mut person: Person) -> Result<(), Refusal> {
        tidy(&mut person.groups);
        tidy(&mut person.roles);
        person.roles.retain(|role| *role != Role::MEMBER);
        person.removed = false;
        person.check_all_but_email()?;
        if self.pending.removed_people.contains(&person.id) {
            // No removal would be recorded, so their memory and conversations would pass on.
            let detail = format!("person {:?} is removed and made anew in one go", person.id);
            return Err(Refusal::invalid(detail));
        }

        let blank = Person::new(person.id.clone(), "", "");
        let old = self.person_or_removed(&person.id).unwrap_or(&blank);
        let moves = old.email.is_empty() || old.email.to_lowercase() != person.email.to_lowercase();
        if moves {
            // A stored address is not judged again, so that a faulty one blocks no suspension.
            Person::check_email(&person.email)?;
            self.check_return(&person)?;
        }
        if moves || old.first_admin != person.first_admin {
            self.check_email_change(old, &person)?;
        }
        self.check_rights_change(old, &person)?;

        person.former = self.deleted_units_of(old);
        let addresses = old.former_addresses().to_vec();
        person.past = (!addresses.is_empty()).then(|| Past { addresses, units: Vec::new() }.into());
        if moves {
            let is_leaver = !old.is_active() || !person.is_active();
            if is_leaver && !old.email.is_empty() {
                self.give_up_address(&mut person, &old.email);
            }
            self.succeed(&mut person);
            person.past.take_if(|past| past.addresses.is_empty());
        }
        tidy(&mut person.former);
        if !person.first_admin {
            self.pending.emails.insert(person.email.to_lowercase(), person.id.clone());
        }
        self.keep_person(person);
        Ok(())
    }

    /// Removes a person. Their name and a hash of their address stay, for the denies that hid
    /// something from them.
    pub fn remove_person(&mut self, id: &Id) -> Result<(), Refusal> {
        let Some(old) = self.person(id) else { return Ok(()) };
        self.holds.require_each(self.given_to(old), &format!("removing {}", old.name))?;
        let (addresses, units) = (old.former_addresses().to_vec(), old.units().collect());
        let mut removed = Person {
            removed: true,
            former: self.deleted_units_of(old),
            past: Some(Past { addresses, units }.into()),
            ..Person::new(id.clone(), &old.name, "")
        };
        self.give_up_address(&mut removed, &old.email);
        self.pending.removed_people.insert(id.clone());
        self.keep_person(removed);
        Ok(())
    }

    /// Records someone who was removed before they were known here, so that a deny can name them.
    pub fn put_removed_person(&mut self, id: Id, name: &str) -> Result<(), Refusal> {
        crate::check_line("name", name, crate::limits::NAME)?;
        if self.person_or_removed(&id).is_none() {
            let past = Some(Box::default());
            self.keep_person(Person { removed: true, past, ..Person::new(id, name, "") });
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
        self.keep_person(person);
        Ok(())
    }

    pub(super) fn keep_person(&mut self, person: Person) {
        self.pending.former_addresses.add(&person);
        self.pending.people.insert(person.id.clone(), person);
    }

    fn check_email_change(&self, old: &Person, new: &Person) -> Result<(), Refusal> {
        if !old.email.is_empty() {
            // Sign-in can match by email, so this decides who signs in as whom.
            self.holds.require(Capability::SettingsManage, "changing someone's email")?;
        }
        match self.person_by_email(&new.email) {
            Some(other) if other.id != new.id && !other.first_admin && !new.first_admin => {
                let detail = format!("{:?} is already the email of {}", new.email, other.name);
                Err(Refusal::conflict("email_taken", detail))
            }
            _ => Ok(()),
        }
    }

    /// Coming back outside a unit that a deny names is a way of leaving it.
    fn check_return(&self, person: &Person) -> Result<(), Refusal> {
        let units = self.inheritance(&person.email).units;
        let left = units.iter().find(|unit| !is_in(person, unit)).and_then(|unit| self.unit(unit));
        left.map_or(Ok(()), |Unit { name, .. }| {
            let action = format!("adding this address again outside {name}, which a deny names,");
            self.holds.require(Capability::VisibilityManage, &action)
        })
    }

    /// Nobody hands out or takes away a capability that they lack, or lifts a deny unentitled.
    fn check_rights_change(&self, old: &Person, new: &Person) -> Result<(), Refusal> {
        self.check_roles_change(&old.roles, &new.roles)?;
        for joined in new.units().filter(|unit| !is_in(old, unit)) {
            let unit = self.unit(&joined);
            let unit = unit.ok_or_else(|| Refusal::unknown_target(joined.noun(), joined.id()))?;
            self.check_source(unit)?;
            self.check_roles_change(&[], &unit.roles)?;
        }
        for left in old.units().filter(|unit| !is_in(new, unit)) {
            let Some(unit) = self.unit(&left) else { continue };
            self.check_source(unit)?;
            self.check_roles_change(&unit.roles, &[])?;
            if self.index.is_denied_anywhere(&left) {
                let action =
                    format!("taking someone out of a {} that a deny rule names", left.noun());
                self.holds.require(Capability::VisibilityManage, &action)?;
            }
        }
        if (old.suspended, old.disabled) != (new.suspended, new.disabled) {
            let verb = if new.is_active() { "reinstating" } else { "suspending" };
            self.holds.require_each(self.given_to(old), &format!("{verb} {}", new.name))?;
        }
        if old.ends_at != new.ends_at {
            let action = format!("changing the end date of {}", new.name);
            self.holds.require_each(self.given_to(old), &action)?;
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
