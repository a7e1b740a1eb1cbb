//! Hidden equals missing, byte for byte, on every route of the OpenAPI document.

mod agents;
mod apps;
mod audit;
mod home;
mod knowledge;
mod provisioning;
mod recall;
mod sso;
mod versions;
mod visibility;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{App, COMPANY, Client, Reply};

/// Bo is denied, Cy matches no rule, and Max holds every `<type>.manage`.
const OUTSIDERS: [&str; 3] = ["bo", "cy", "max"];
/// The key that the tests act with is audited for asking, whatever it is answered.
const CHANGES: &str = "audit_entries WHERE action <> 'act_as.used'";

/// How one operation, such as `GET /v1/resources/{id}`, is held to the promise.
pub enum Case {
    /// It takes an id that can be hidden.
    Probed(Probe),
    /// It takes none. What its answers leave out is held by the test of the two worlds.
    TakesNoHiddenId(&'static str),
    /// Its caller is not a person; the named test probes it.
    ProbedBy(&'static str, #[expect(dead_code, reason = "it is for the reader")] &'static str),
}

/// A request that works for Ana. `$ID` stands for the id in its URL and body.
pub struct Probe {
    operation: &'static str,
    id: String,
    url: String,
    body: String,
    status: u16,
}

/// The URL is the operation's path with its first parameter as `$ID`, unless [`Probe::url`] says
/// otherwise.
pub fn probe(operation: &'static str, id: &str) -> Probe {
    let path = operation.split_once(' ').unwrap().1;
    let url = match (path.split_once('{'), path.split_once('}')) {
        (Some((before, _)), Some((_, after))) => format!("{before}$ID{after}"),
        _ => path.into(),
    };
    Probe { operation, id: id.into(), url, body: String::new(), status: 404 }
}

impl Probe {
    pub fn url(self, url: impl Into<String>) -> Self {
        Self { url: url.into(), ..self }
    }

    pub fn body(self, body: impl ToString) -> Self {
        Self { body: body.to_string(), ..self }
    }

    /// For a batch or search, which leaves a hidden id out instead of answering 404.
    pub fn answers(self, status: u16) -> Self {
        Self { status, ..self }
    }

    async fn send(&self, client: &Client, id: &str) -> Reply {
        let method = self.operation.split_once(' ').unwrap().0;
        client.send(method, &self.url.replace("$ID", id), self.body.replace("$ID", id)).await
    }
}

impl From<Probe> for Case {
    fn from(probe: Probe) -> Self {
        Self::Probed(probe)
    }
}

/// A resource of Ana's that is hidden from every outsider.
pub async fn hidden_resource(app: &App, kind: &str) -> String {
    let id = app.person("ana").create(kind, "Secret plan").await;
    let (allow, deny) = (json!([{"department": "sales"}]), json!([{"group": "contractors"}]));
    app.person("ana").share(&id, "restricted", allow, deny).await.expect(200);
    id
}

async fn all_cases(app: &App) -> Vec<Case> {
    let subjects = [
        visibility::cases(app).await,
        versions::cases(app).await,
        knowledge::cases(app).await,
        agents::cases(app).await,
        apps::cases(app).await,
        home::cases(app).await,
        provisioning::cases(app).await,
        recall::cases(app).await,
        sso::cases(app).await,
        audit::cases(app).await,
    ];
    subjects.into_iter().flatten().collect()
}

fn documented_operations(document: &Value) -> BTreeSet<String> {
    let paths = document["paths"].as_object().unwrap().iter();
    let operations = paths.flat_map(|(path, item)| {
        item.as_object().unwrap().keys().map(move |method| (method, path))
    });
    operations.map(|(method, path)| format!("{} {path}", method.to_uppercase())).collect()
}

#[tokio::test]
async fn hidden_equals_missing_on_every_route() {
    let app = App::start_with(&["--allow-egress", "127.0.0.0/8"]).await;
    let cases = all_cases(&app).await;
    let operation = |case: &Case| match case {
        Case::Probed(Probe { operation, .. })
        | Case::TakesNoHiddenId(operation)
        | Case::ProbedBy(operation, _) => operation.to_string(),
    };
    let covered: BTreeSet<String> = cases.iter().map(operation).collect();
    let documented =
        documented_operations(&app.server.anonymous().get("/openapi.json").await.expect(200));
    let differing: Vec<_> = documented.symmetric_difference(&covered).collect();
    assert!(
        differing.is_empty(),
        "give each route a case under tests/it/hidden, and no other: {differing:#?}"
    );

    // The same ids exist in another organisation, where this Ana owns nothing.
    let other = app.store.create_org("other").await;
    app.server.bearer(&other.key).send("POST", "/v1/import", COMPANY).await.expect(200);
    let outsiders =
        OUTSIDERS.map(|id| app.person(id)).into_iter().chain([app.server.person(&other, "ana")]);

    let probes: Vec<_> = cases
        .iter()
        .filter_map(|case| if let Case::Probed(probe) = case { Some(probe) } else { None })
        .collect();
    let audit_entries = app.store.count_rows(CHANGES).await;
    for outsider in outsiders {
        for probe in &probes {
            let (hidden, missing) =
                (probe.send(&outsider, &probe.id).await, probe.send(&outsider, "no_such_id").await);
            assert_eq!(hidden.wire(), missing.wire(), "{}", probe.operation);
            assert_eq!(hidden.status, probe.status, "{}: {hidden:?}", probe.operation);
            if probe.status == 404 {
                hidden.not_found();
            }
        }
    }
    assert_eq!(
        app.store.count_rows(CHANGES).await,
        audit_entries,
        "a refused request changed something"
    );

    // A probe that fails for Ana too would prove nothing. Deletions go last, innermost first.
    let (deletions, others): (Vec<_>, Vec<_>) =
        probes.iter().partition(|probe| probe.operation.starts_with("DELETE"));
    let ana = app.person("ana");
    for probe in others.into_iter().chain(deletions.into_iter().rev()) {
        let probe: &Probe = probe;
        let (missing, own) =
            (probe.send(&ana, "no_such_id").await, probe.send(&ana, &probe.id).await);
        assert_ne!(own.wire(), missing.wire(), "{} does not reach its target", probe.operation);
    }
}

#[tokio::test]
async fn every_route_wants_a_credential_first() {
    let app = App::start().await;
    let document = app.server.anonymous().get("/openapi.json").await.expect(200);
    let refusal = app.server.anonymous().get("/v1/me").await;
    refusal.refused(401, "unauthenticated");
    for operation in
        documented_operations(&document).iter().filter(|operation| operation.contains(" /v1/"))
    {
        let (method, path) = operation.split_once(' ').unwrap();
        let url = format!("{}?limit=0", path.replace(['{', '}'], ""));
        assert_eq!(
            app.server.bearer("wrong").send(method, &url, "").await.wire(),
            refusal.wire(),
            "{operation}"
        );
    }
}
