//! The public playground: the real decision, on a made-up company that is in no store.

use askama::Template;
use axum::Router;
use axum::routing::get;
use serde::Deserialize;
use viewshed_catalogue::sharing::Explained;
use viewshed_core::{
    Capabilities, Change, Id, Index, Level, Person, Refusal, Resource, ResourceType, Role, Saver,
    SharingSave, Timestamp, Unit, UnitKind, Wanted,
};
use viewshed_door::Service;
use viewshed_door::extract::Json;
use viewshed_door::problem::ApiError;

use super::{Visit, render};

/// Id, name and department.
const PEOPLE: [(&str, &str, &str); 6] = [
    ("maya", "Maya", "sales"),
    ("linh", "Linh", "sales"),
    ("tom", "Tom", "sales"),
    ("jonas", "Jonas", "engineering"),
    ("alex", "Alex", "it"),
    ("sam", "Sam", "sales"),
];

pub fn routes() -> Router<Service> {
    Router::new().route("/playground", get(async |page| render(&Lesson { page })).post(answer))
}

#[derive(Template)]
#[template(path = "lesson.html")]
struct Lesson {
    page: Visit,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    person: Id,
    exists: bool,
    level: Level,
    allow: Vec<Wanted>,
    deny: Vec<Wanted>,
}

async fn answer(Json(case): Json<Case>) -> Result<Json<Explained>, ApiError> {
    let Case { person, exists, level, allow, deny } = case;
    let (index, owner, now) = (company()?, Id::new("maya")?, Timestamp::now());
    let mut agent =
        Resource::new(Id::new("quotes")?, ResourceType::Agent, "Quotes", Some(owner.clone()), now);
    if !exists {
        let step = index.decide(&person, &agent.id);
        return Ok(Json(Explained { visible: step.is_visible(), step, rules: Vec::new() }));
    }
    let save = SharingSave { version: 0, level, allow, deny };
    save.check_shape()?;
    agent.sharing =
        save.proposed(&agent, &Saver { person: &owner, holds: Capabilities::all(), now });
    Ok(Json(Explained::new(&index, &person, &agent)))
}

fn company() -> Result<Index, Refusal> {
    let contractors = Id::new("contractors")?;
    let mut changes = vec![
        Change::Unit(Unit::new(UnitKind::Department, Id::new("sales")?, "Sales")),
        Change::Unit(Unit::new(UnitKind::Group, contractors.clone(), "Contractors")),
    ];
    for (id, name, department) in PEOPLE {
        changes.push(Change::Person(Person {
            department: Some(Id::new(department)?),
            groups: Vec::from_iter((id == "tom").then(|| contractors.clone())),
            roles: Vec::from_iter((id == "alex").then_some(Role::ADMIN)),
            suspended: id == "sam",
            ..Person::new(Id::new(id)?, name, format!("{id}@example.com"))
        }));
    }
    let mut index = Index::default();
    index.apply(changes);
    Ok(index)
}
