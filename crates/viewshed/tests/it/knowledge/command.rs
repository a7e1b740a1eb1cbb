use std::fs;

use super::{each, found, shared_base};
use crate::support::App;

#[tokio::test]
async fn a_folder_is_added_beside_a_running_server() {
    let app = App::start().await;
    let (base, folder) = (shared_base(&app).await, app.store.path("files"));
    fs::create_dir_all(format!("{folder}/hr")).unwrap();
    for name in ["a.txt", "hr/a.txt", "setup.exe", ".hidden.txt", "hr/~$open.docx"] {
        fs::write(format!("{folder}/{name}"), format!("words of {name}")).unwrap();
    }
    let add = ["knowledge", "add", "--org", "acme", &base, &folder];
    for _ in 0..2 {
        let summary = app.store.run(&add).await;
        assert_eq!(summary["added"], 2);
        let refused = summary["refused"].as_array().unwrap();
        assert_eq!(each(refused, "name"), ["setup.exe"]);
        assert_eq!(each(refused, "code"), ["unsupported_format"]);
    }
    let bo = app.person("bo");
    assert_eq!(found(&bo, "words").await, ["words of a.txt", "words of hr/a.txt"]);
    let documents = bo.all(&format!("/v1/knowledge/{base}/documents")).await;
    assert_eq!(each(&documents, "name"), ["a.txt", "hr/a.txt"]);

    let subfolder = format!("{folder}/hr");
    assert!(app.store.fail(&[&add[..], &[&subfolder]].concat()).await.contains("two files"));
    let into_memory = ["knowledge", "add", "--org", "acme", "me", &folder];
    assert!(app.store.fail(&into_memory).await.contains("no knowledge base"));
}
