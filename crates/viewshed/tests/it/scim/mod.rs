//! SCIM, in the forms that Entra ID and Okta document.

mod entra;
mod extensions;
mod filters;
mod lifecycle;
mod okta;
mod refusals;
mod sizes;
mod user_types;

use serde_json::{Value, json};

use crate::support::{App, Client, Reply};

const USER: &str = "urn:ietf:params:scim:schemas:core:2.0:User";
const GROUP: &str = "urn:ietf:params:scim:schemas:core:2.0:Group";
const ENTERPRISE: &str = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User";

/// An identity provider. Paths are below `/scim/v2`.
struct Provider(Client);

impl Provider {
    fn of(app: &App) -> Self {
        Self(app.key().with_header("content-type", "application/scim+json; charset=utf-8"))
    }

    async fn send(&self, method: &str, path: &str, body: Value) -> Reply {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.0.send(method, &format!("/scim/v2{path}"), body).await
    }

    async fn get(&self, path: &str) -> Value {
        self.send("GET", path, Value::Null).await.expect(200)
    }

    async fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, Value::Null).await
    }

    async fn patch(&self, path: &str, operations: Value) -> Reply {
        let schemas = ["urn:ietf:params:scim:api:messages:2.0:PatchOp"];
        self.send("PATCH", path, json!({"schemas": schemas, "Operations": operations})).await
    }

    async fn create(&self, endpoint: &str, document: Value) -> String {
        self.send("POST", endpoint, document).await.expect(201)["id"].as_str().unwrap().into()
    }

    async fn user(&self, name: &str) -> String {
        self.create("/Users", user(name)).await
    }

    async fn group(&self, name: &str, members: &[&str]) -> String {
        let members: Vec<_> = members.iter().map(|id| json!({"value": id})).collect();
        let group = json!({"schemas": [GROUP], "displayName": name, "members": members});
        self.create("/Groups", group).await
    }

    async fn members(&self, group: &str) -> Vec<String> {
        sorted(&self.get(&format!("/Groups/{group}")).await["members"], "value")
    }

    async fn filter(&self, endpoint: &str, filter: &str) -> Reply {
        let filter: String = url::form_urlencoded::byte_serialize(filter.as_bytes()).collect();
        self.send("GET", &format!("{endpoint}?filter={filter}"), Value::Null).await
    }

    /// The ids that a filter finds.
    async fn find(&self, endpoint: &str, filter: &str) -> Vec<String> {
        let list = self.filter(endpoint, filter).await.expect(200);
        let ids = sorted(&list["Resources"], "id");
        assert_eq!(list["totalResults"], ids.len(), "{filter}");
        ids
    }
}

fn user(name: &str) -> Value {
    let (user_name, external_id) = (format!("{name}@example.com"), format!("ext-{name}"));
    json!({"schemas": [USER], "userName": user_name, "externalId": external_id, "active": true})
}

fn with(mut document: Value, name: &str, value: Value) -> Value {
    document[name] = value;
    document
}

fn sorted(list: &Value, field: &str) -> Vec<String> {
    let items = list.as_array().into_iter().flatten();
    let mut texts: Vec<String> = items.map(|item| item[field].as_str().unwrap().into()).collect();
    texts.sort();
    texts
}

/// The person as Viewshed's own API has them.
async fn person(app: &App, id: &str) -> Value {
    app.admin().get(&format!("/v1/people/{id}")).await.expect(200)
}

/// An org-wide prompt that is hidden from `target`.
async fn hidden_from(app: &App, target: Value) -> &'static str {
    let plan = json!({"kind": "resource", "id": "plan", "type": "prompt", "name": "Plan",
        "org_wide": true, "deny": [target]});
    app.import_records(json!([plan])).await;
    "plan"
}

/// The error's `detail`, once its status and `scimType` are the expected ones.
#[track_caller]
fn fault(reply: &Reply, status: u16, scim_type: &str) -> String {
    let error = reply.expect(status);
    assert_eq!(reply.header("content-type"), "application/scim+json");
    assert_eq!(error["schemas"][0], "urn:ietf:params:scim:api:messages:2.0:Error");
    assert_eq!(error["status"], status.to_string());
    assert_eq!(error["scimType"].as_str().unwrap_or_default(), scim_type, "{error}");
    error["detail"].as_str().unwrap().into()
}
