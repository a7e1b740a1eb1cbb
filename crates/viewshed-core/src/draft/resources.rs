use super::Draft;
use crate::sharing::absent_from;
use crate::{Choice, Id, LibraryState, Refusal, Resource, ResourceType, Target};

impl Draft<'_> {
    pub fn resource(&self, id: &str) -> Option<Resource> {
        match self.pending.resources.get(id) {
            Some(pending) => pending.as_deref().cloned(),
            None => self.index.resource(id).map(|stored| stored.to_record()),
        }
    }

    /// Creates or replaces a resource, with no access check. A deny may name someone or something
    /// deleted, so that an export can be imported.
    pub fn put_resource(&mut self, mut resource: Resource) -> Result<(), Refusal> {
        Resource::check_words(Some(&resource.name), Some(&resource.description))?;
        if resource.sharing.org_wide {
            resource.sharing.allow.clear();
        }
        if resource.kind == ResourceType::KnowledgeBase && resource.id.as_str() == "me" {
            return Err(Refusal::invalid("the id \"me\" is the address of a person's own memory"));
        }
        let old = self.resource(&resource.id);
        resource.sharing.check_size(old.as_ref().map(|old| &old.sharing))?;
        if let Some(old) = old.as_ref().filter(|old| old.kind != resource.kind) {
            return Err(Refusal::invalid(format!(
                "resource {:?} is of type {}, which cannot change",
                old.id, old.kind
            )));
        }
        self.check_new_targets(old.as_ref(), &resource)?;
        self.pending.resources.insert(resource.id.clone(), Some(Box::new(resource)));
        Ok(())
    }

    /// Deletes a resource, with no access check.
    pub fn delete_resource(&mut self, id: &Id) {
        self.pending.resources.insert(id.clone(), None);
        self.pending.deleted_resources.insert(id.clone());
    }

    /// Puts a stored resource that `person` can see on their shelf or takes it off. Only a
    /// departure from the default is kept.
    pub fn shelve(&mut self, person: &Id, resource: &Id, choice: Choice) -> Result<(), Refusal> {
        let stored = self.index.resource(resource);
        let default =
            stored.and_then(|stored| self.index.library_state_given(person, stored, None));
        let Some(default) = default else {
            return Err(Refusal::unprocessable(
                "not_shelvable",
                "a knowledge base is never in the library",
            ));
        };
        let owns =
            stored.and_then(|stored| stored.owner()).is_some_and(|owner| owner.id == *person);
        let kept = match choice {
            Choice::Removed if owns => {
                let detail = "what you own stays on your shelf; delete it instead";
                return Err(Refusal::unprocessable("own_resource", detail));
            }
            Choice::Added if default == LibraryState::Shelf => {
                // Only an earlier removal is cleared: an earlier addition outlives the push.
                stored
                    .and_then(|stored| self.index.choice(person, stored))
                    .filter(|&old| old == choice)
            }
            choice => Some(choice),
        };
        self.pending.choices.insert((person.clone(), resource.clone()), kept);
        Ok(())
    }

    fn check_new_targets(&self, old: Option<&Resource>, new: &Resource) -> Result<(), Refusal> {
        let unknown = |target: &Target| Err(Refusal::unknown_target(target.noun(), target.id()));
        let (old_allow, old_deny) =
            old.map_or((&[][..], &[][..]), |old| (&old.sharing.allow, &old.sharing.deny));
        let new_owner = new.owner.clone().filter(|_| old.is_none_or(|old| old.owner != new.owner));
        let new_owner = new_owner.map(Target::Person);
        let mut granted = new_owner.iter().chain(absent_from(old_allow, &new.sharing.allow));
        if let Some(target) = granted.find(|target| !self.exists(target)) {
            return unknown(target);
        }
        let ever_existed = |target: &Target| match target {
            Target::Person(id) => self.person_or_removed(id).is_some(),
            unit => self.unit_or_deleted(unit).is_some(),
        };
        absent_from(old_deny, &new.sharing.deny)
            .find(|target| !ever_existed(target))
            .map_or(Ok(()), unknown)
    }
}
