//! `--help` is the reference for commands and flags.

use crate::support::Store;

#[tokio::test]
async fn every_flag_of_every_command_has_its_meaning_and_every_variable_is_named() {
    let (store, mut commands, mut all) = (Store::at(None), vec![Vec::new()], String::new());
    while let Some(command) = commands.pop() {
        let words: Vec<&str> = command.iter().map(String::as_str).chain(["--help"]).collect();
        let help = store.text(&words).await;
        let lines: Vec<&str> = help.lines().collect();
        for pair in lines.windows(2).filter(|pair| pair[0].starts_with("      --")) {
            let meaning = pair[1].trim();
            assert!(meaning.starts_with(char::is_alphabetic), "{command:?} {}", pair[0]);
        }
        let listed = lines.iter().skip_while(|line| **line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next());
        let below = |name: &str| [command.clone(), vec![name.to_owned()]].concat();
        commands.extend(names.filter(|name| *name != "help").map(below));
        all += &help;
    }
    for said in ["VIEWSHED_MASTER_KEY", "VIEWSHED_EMBEDDING_KEY", "HF_ENDPOINT", "--checkpoint"] {
        assert!(all.contains(said), "{said}");
    }
}
