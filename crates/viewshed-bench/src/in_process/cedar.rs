//! The same decision in Cedar: four policies, with each resource's rules as sets of entities.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use cedar_policy::{
    Authorizer, Context, Decision, Entities, Entity, EntityId, EntityTypeName, EntityUid,
    PolicySet, Request, RestrictedExpression,
};
use viewshed_core::{Id, Person, Resource, Rule, Target};

use crate::report::preparing;
use crate::workload::Workload;

const POLICIES: &str = "
    forbid (principal, action, resource) when { !principal.active || principal in resource.deny };
    permit (principal, action, resource) when { resource.org_wide };
    permit (principal, action, resource) when { resource.owner == principal };
    permit (principal, action, resource) when { principal in resource.allow };
";

pub struct Cedar {
    authorizer: Authorizer,
    policies: PolicySet,
    entities: Entities,
    types: Types,
    read: EntityUid,
}

struct Types {
    person: EntityTypeName,
    department: EntityTypeName,
    group: EntityTypeName,
    resource: EntityTypeName,
}

impl Cedar {
    pub fn load(workload: &Workload) -> Result<Self> {
        let _spinner = preparing("Loading Cedar's entities");
        let types = Types {
            person: "Person".parse()?,
            department: "Department".parse()?,
            group: "Group".parse()?,
            resource: "Resource".parse()?,
        };
        let units = (workload.departments.iter().chain(&workload.groups))
            .map(|unit| Ok(Entity::with_uid(types.target(&unit.target()))));
        let people = workload.people.iter().map(|person| types.person(person));
        let resources = workload.resources.iter().map(|resource| types.resource(resource));
        let entities = itertools::process_results(units.chain(people).chain(resources), |all| {
            Ok::<_, anyhow::Error>(Entities::from_entities(all, None)?)
        })??;
        let (policies, read) = (POLICIES.parse()?, r#"Action::"read""#.parse()?);
        Ok(Self { authorizer: Authorizer::new(), policies, entities, types, read })
    }

    /// Made ahead, so that Cedar is timed on deciding alone.
    pub fn request(&self, person: &Id, resource: &Id) -> Result<Request> {
        let (person, resource) =
            (uid(&self.types.person, person), uid(&self.types.resource, resource));
        Ok(Request::new(person, self.read.clone(), resource, Context::empty(), None)?)
    }

    pub fn allows(&self, request: &Request) -> Result<bool> {
        let response = self.authorizer.is_authorized(request, &self.policies, &self.entities);
        ensure!(response.diagnostics().errors().next().is_none(), "a Cedar policy failed");
        Ok(response.decision() == Decision::Allow)
    }
}

impl Types {
    fn target(&self, target: &Target) -> EntityUid {
        match target {
            Target::Person(id) => uid(&self.person, id),
            Target::Department(id) => uid(&self.department, id),
            Target::Group(id) => uid(&self.group, id),
        }
    }

    fn person(&self, person: &Person) -> Result<Entity> {
        let active = ("active".into(), RestrictedExpression::new_bool(person.is_active()));
        let parents = person.units().map(|unit| self.target(&unit)).collect();
        Ok(Entity::new(uid(&self.person, &person.id), HashMap::from([active]), parents)?)
    }

    fn resource(&self, resource: &Resource) -> Result<Entity> {
        let set = |rules: &[Rule]| {
            let targets = rules.iter().map(|rule| self.target(&rule.target));
            RestrictedExpression::new_set(targets.map(RestrictedExpression::new_entity_uid))
        };
        let owner = uid(&self.person, resource.owner.as_deref().unwrap_or_default());
        let attributes = HashMap::from([
            ("owner".into(), RestrictedExpression::new_entity_uid(owner)),
            ("org_wide".into(), RestrictedExpression::new_bool(resource.sharing.org_wide)),
            ("allow".into(), set(&resource.sharing.allow)),
            ("deny".into(), set(&resource.sharing.deny)),
        ]);
        Ok(Entity::new(uid(&self.resource, &resource.id), attributes, HashSet::new())?)
    }
}

fn uid(kind: &EntityTypeName, id: &str) -> EntityUid {
    EntityUid::from_type_name_and_id(kind.clone(), EntityId::new(id))
}
