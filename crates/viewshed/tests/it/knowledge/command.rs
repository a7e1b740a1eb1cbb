use std::fs;

use serde_json::json;

use super::{each, found, shared_base, upload};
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

#[tokio::test]
async fn a_sync_removes_only_what_has_left_its_own_folder() {
    let app = App::start().await;
    let (ana, base) = (app.person("ana"), shared_base(&app).await);
    let [folder, other, moved] = ["files", "other", "moved"].map(|name| app.store.path(name));
    let write = |folder: &str, name: &str, text: &str| {
        fs::create_dir_all(folder).unwrap();
        fs::write(format!("{folder}/{name}.txt"), text).unwrap();
    };
    let names =
        async || each(&ana.all(&format!("/v1/knowledge/{base}/documents")).await, "name").join(" ");
    let sync = ["knowledge", "add", "--org", "acme", "--sync", &base];
    let counts = async |folder: &str| {
        let summary = app.store.run(&[&sync[..], &[folder]].concat()).await;
        json!([summary["added"], summary["unchanged"], summary["removed"]])
    };
    upload(&ana, &base, "own.txt", "words").await;
    for name in ["changed", "emptied", "gone", "own", "same", "taken"] {
        write(&folder, name, "words");
    }
    write(&other, "other", "words");
    assert_eq!(counts(&folder).await, json!([5, 1, 0]));
    assert_eq!(counts(&other).await, json!([1, 0, 0]));

    upload(&ana, &base, "taken.txt", "her own words").await;
    write(&folder, "changed", "new words");
    write(&folder, "emptied", "");
    for name in ["gone", "own", "taken"] {
        fs::remove_file(format!("{folder}/{name}.txt")).unwrap();
    }
    assert_eq!(counts(&folder).await, json!([1, 1, 1]));
    let kept = "changed.txt emptied.txt other.txt own.txt same.txt taken.txt";
    assert_eq!(names().await, kept);

    fs::rename(&folder, &moved).unwrap();
    let fail = async || app.store.fail(&[&sync[..], &[folder.as_str()]].concat()).await;
    assert!(fail().await.contains("cannot read"));
    fs::create_dir(&folder).unwrap();
    assert!(fail().await.contains("no file was added or removed"));
    fs::write(format!("{folder}/Thumbs.db"), "").unwrap();
    assert!(fail().await.contains("no file was added or removed"));
    assert_eq!(names().await, kept);

    assert_eq!(counts(&moved).await, json!([0, 2, 0]));
    fs::remove_file(format!("{moved}/same.txt")).unwrap();
    assert_eq!(counts(&moved).await, json!([0, 1, 1]));
}
