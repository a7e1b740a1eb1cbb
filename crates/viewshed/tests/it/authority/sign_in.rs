use crate::agents::rig::text;
use crate::support::{App, Reply};

fn cookie(reply: &Reply, name: &str) -> String {
    let set = reply.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
    let found = set.filter_map(|line| line.split(';').next()).find(|pair| pair.starts_with(name));
    found.unwrap_or_else(|| panic!("no {name}: {reply:?}")).into()
}

#[tokio::test]
async fn a_browser_that_loses_its_session_on_the_way_gets_it_again_and_no_other_does() {
    let app = App::start().await;
    let link = text(&app.store.run(&["sign-in-link", "--org", "acme", "bo"]).await["url"]);
    let (token, anonymous) = (link.split_once('?').unwrap().1, app.server.anonymous());
    let page = format!("/sign-in/link?{token}");
    let press = async |cookie: &str| {
        let form = anonymous.with_header("content-type", "application/x-www-form-urlencoded");
        let nonce = cookie.split_once('=').unwrap().1;
        form.send("POST", "/sign-in/link", format!("{token}&nonce={nonce}")).await
    };
    let own = cookie(&anonymous.get(&page).await, "viewshed_arrival");
    let scanners = cookie(&anonymous.get(&page).await, "viewshed_arrival");

    let (first, second) = tokio::join!(press(&own), press(&own));
    let session = cookie(&first, "viewshed_session");
    assert_eq!(cookie(&second, "viewshed_session"), session);
    assert_eq!(anonymous.with_header("cookie", &own).get(&page).await.status, 200);
    for other in [scanners.as_str(), "none="] {
        assert_eq!(press(other).await.status, 401);
        assert_eq!(anonymous.with_header("cookie", other).get(&page).await.status, 401);
    }

    let suspend = |flag| serde_json::json!({"suspended": flag});
    for flag in [true, false] {
        app.admin().patch("/v1/people/bo", suspend(flag)).await.expect(200);
    }
    assert_eq!(press(&own).await.status, 401);
}
