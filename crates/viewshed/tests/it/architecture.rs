//! The claims of ARCHITECTURE.md that the compiler does not hold by itself.

use std::collections::BTreeSet;
use std::fs;

const CRATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

const DOORS: &[&str] = &["portal", "api", "protocols"];
/// Each may use those after it.
const SUBJECTS: &[&str] = &["agents", "knowledge", "identity", "catalogue"];
const LEAVES: &[&str] = &["store", "search", "extract", "embed", "egress"];

/// What a crate needs to be built, its tests and optional features aside.
fn dependencies(folder: &str) -> BTreeSet<String> {
    let manifest = fs::read_to_string(format!("{CRATES}/{folder}/Cargo.toml")).unwrap();
    let lines = manifest.split_once("[dependencies]\n").unwrap().1.lines();
    let lines = lines.take_while(|line| !line.starts_with('['));
    let needed = lines.filter(|line| !line.contains("optional = true"));
    needed.map(|line| line.split(['.', ' ']).next().unwrap().into()).collect()
}

fn allowed(room: &str) -> Vec<&'static str> {
    let below = match room {
        "viewshed" => {
            [DOORS, &["door"], SUBJECTS, &["kernel", "extract", "embed", "egress"]].concat()
        }
        "door" => vec!["identity", "kernel"],
        "kernel" => vec!["store", "egress"],
        "embed" => vec!["egress"],
        "core" => return Vec::new(),
        _ if DOORS.contains(&room) => [&["door"], SUBJECTS, &["extract"]].concat(),
        _ if LEAVES.contains(&room) => Vec::new(),
        _ => {
            let place = SUBJECTS.iter().position(|subject| *subject == room);
            let place = place.unwrap_or_else(|| panic!("give {room} its place here"));
            [&SUBJECTS[place + 1..], &["kernel"], LEAVES].concat()
        }
    };
    [below, vec!["core"]].concat()
}

#[test]
fn imports_run_only_downward() {
    let folders = fs::read_dir(CRATES).unwrap().map(|entry| entry.unwrap().file_name());
    for folder in
        folders.map(|name| name.into_string().unwrap()).filter(|it| it != "viewshed-bench")
    {
        let room = folder.trim_start_matches("viewshed-");
        for needed in dependencies(&folder) {
            if let Some(other) = needed.strip_prefix("viewshed-") {
                assert!(allowed(room).contains(&other), "{room} may not use {other}");
            }
            assert!(needed != "sqlx" || room == "store", "{room} may not use sqlx");
            assert!(needed != "tokio" || room != "core", "the core has no async");
        }
    }
}

/// The source files that hold any of `needles`.
fn files_with(needles: &[&str]) -> Vec<String> {
    let files = walkdir::WalkDir::new(CRATES).sort_by_file_name().into_iter().map(Result::unwrap);
    let paths = files.map(|file| file.path().strip_prefix(CRATES).unwrap().display().to_string());
    let sources = paths.filter(|path| path.contains("/src/") && path.ends_with(".rs"));
    let sources = sources.filter(|path| !path.starts_with("viewshed-bench/"));
    let holds_one = |path: &String| {
        let source = fs::read_to_string(format!("{CRATES}/{path}")).unwrap();
        needles.iter().any(|needle| source.contains(needle))
    };
    sources.filter(holds_one).collect()
}

#[test]
fn no_door_is_handed_the_methods_that_reach_data() {
    let mut users = files_with(&["inside::", "::inside", "Inside", "Writes", "Identify"]);
    users.retain(|path| {
        [DOORS, &["door"]]
            .concat()
            .iter()
            .any(|door| path.starts_with(&format!("viewshed-{door}/")))
    });
    assert_eq!(users, [""; 0]);
}

#[test]
fn only_commands_jobs_and_sign_in_make_an_operator_or_act_as_someone() {
    let mut makers = files_with(&["Operator::of(", "Operator::command(", ".acting_as("]);
    makers.retain(|path| {
        !path.starts_with("viewshed/src/cli/") && !path.starts_with("viewshed-kernel/")
    });
    let expected = [
        // As the person of a delivery that has been checked.
        "viewshed-agents/src/runs/calls/knowledge.rs",
        // As whoever has just proved who they are.
        "viewshed-identity/src/credentials/links.rs",
        "viewshed-identity/src/credentials/sessions.rs",
        // To look for the address that was typed on the sign-in page.
        "viewshed-identity/src/mail/requests.rs",
        // As whoever their identity provider vouches for.
        "viewshed-identity/src/sso/access_tokens.rs",
        "viewshed-identity/src/sso/flow.rs",
    ];
    assert_eq!(makers, expected);
}

#[test]
fn a_crate_that_builds_no_unit_tests_has_none() {
    for path in files_with(&["#[test]", "#[tokio::test"]) {
        let folder = path.split('/').next().unwrap();
        let manifest = fs::read_to_string(format!("{CRATES}/{folder}/Cargo.toml")).unwrap();
        assert!(!manifest.contains("\ntest = false"), "the tests in {path} never run");
    }
}
