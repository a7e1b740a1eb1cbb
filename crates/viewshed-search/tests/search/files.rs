use std::fs;
use std::path::{Path, PathBuf};

use viewshed_search::{Error, Passage, PassageIndex};

use crate::{fill, keys};

fn files(directory: &Path) -> Vec<PathBuf> {
    fs::read_dir(directory.join("segments")).unwrap().map(|file| file.unwrap().path()).collect()
}

#[test]
fn only_committed_changes_last() {
    let directory = tempfile::tempdir().unwrap();
    let index = PassageIndex::open(directory.path()).unwrap();
    assert_eq!(index.checkpoint(), None);
    fill(&index, &["kept"]);
    let mut abandoned = index.batch();
    abandoned.remove_item("0");
    abandoned.add(&Passage::new(7, "kb", "7", "abandoned")).unwrap();
    drop(abandoned);
    index.batch().commit("second").unwrap();
    assert!(matches!(PassageIndex::open(directory.path()), Err(Error::InUse)));
    assert!(matches!(PassageIndex::recreate(directory.path()), Err(Error::InUse)));
    index.close().unwrap();

    let index = PassageIndex::open(directory.path()).unwrap();
    assert_eq!(index.checkpoint().as_deref(), Some("second"));
    assert_eq!(keys(&index, "kept abandoned"), [0]);
}

#[test]
fn damage_is_reported_and_recreating_clears_it() {
    let harms: [fn(&Path); 3] = [
        |file| fs::remove_file(file).unwrap(),
        |file| fs::write(file, "").unwrap(),
        |file| {
            let mut bytes = fs::read(file).unwrap();
            bytes[0] ^= 1;
            fs::write(file, bytes).unwrap();
        },
    ];
    for harm in harms {
        for ending in [".idx", ".term", ".fast", ".managed.json"] {
            let directory = tempfile::tempdir().unwrap();
            let index = PassageIndex::open(directory.path()).unwrap();
            fill(&index, &["some words"]);
            index.close().unwrap();
            let all = files(directory.path());
            harm(all.iter().find(|file| file.to_str().unwrap().ends_with(ending)).unwrap());

            let opened = PassageIndex::open(directory.path());
            assert!(matches!(opened, Err(Error::Damaged(_))), "{ending}");
            assert_eq!(PassageIndex::recreate(directory.path()).unwrap().checkpoint(), None);
        }
    }
}

#[test]
fn an_index_of_another_format_is_not_called_damaged() {
    for (old, new) in [(r#""payload": ""#, r#""payload": "0"#), (r#""length""#, r#""size""#)] {
        let directory = tempfile::tempdir().unwrap();
        let index = PassageIndex::open(directory.path()).unwrap();
        fill(&index, &["some words"]);
        index.close().unwrap();
        let meta = directory.path().join("segments/meta.json");
        fs::write(&meta, fs::read_to_string(&meta).unwrap().replace(old, new)).unwrap();
        assert!(matches!(PassageIndex::open(directory.path()), Err(Error::OtherFormat)), "{old}");
    }
}

#[test]
fn erasing_takes_removed_words_off_the_disk() {
    let directory = tempfile::tempdir().unwrap();
    let index = PassageIndex::open(directory.path()).unwrap();
    fill(&index, &["qqqqqqqqqq", "kept"]);
    // Old files must go too, which shows in the total size.
    let dictionary_bytes = || -> u64 {
        let all = files(directory.path());
        let dictionaries = all.iter().filter(|file| file.extension().is_some_and(|e| e == "term"));
        dictionaries.map(|file| file.metadata().unwrap().len()).sum()
    };
    let before = dictionary_bytes();
    let mut batch = index.batch();
    batch.remove_item("0");
    batch.commit("removed").unwrap();
    assert_eq!(dictionary_bytes(), before);

    index.erase_removed().unwrap();
    assert!(dictionary_bytes() < before);
    assert_eq!(keys(&index, "qqqqqqqqqq kept"), [1]);

    let on_disk = tantivy::Index::open_in_dir(directory.path().join("segments")).unwrap();
    let word = tantivy::Term::from_field_text;
    let terms = on_disk.schema().get_field("terms").unwrap();
    let searcher = on_disk.reader().unwrap().searcher();
    assert_eq!(searcher.doc_freq(&word(terms, "qqqqqqqqqq")).unwrap(), 0);
    assert_eq!(searcher.doc_freq(&word(terms, "kept")).unwrap(), 1);
}
