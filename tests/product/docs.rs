//! The manual says what the program does.

use std::path::PathBuf;

use crate::support::Folder;

fn pages() -> impl Iterator<Item = PathBuf> {
    let paths = ["docs", "."].into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    paths.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref()))
}

#[test]
fn the_examples_in_the_docs_print_what_they_show() {
    trycmd::TestCases::new().case("README.md").case("docs/*.md");
}

#[test]
fn the_models_in_the_docs_compile_and_their_tests_hold() {
    let mut models = 0;
    for page in pages() {
        for block in std::fs::read_to_string(&page).unwrap().split("```luck\n").skip(1) {
            Folder::new().with("model.luck", block.split("```").next().unwrap()).assert_says("check model.luck", 0, "");
            models += 1;
        }
    }
    assert!(models > 0);
}

#[test]
fn the_docs_list_every_game_and_their_links_lead_somewhere() {
    let library = std::fs::read_to_string("docs/games.md").unwrap();
    for game in lucksmith::games().unwrap().games {
        assert!(library.contains(&format!("`{}`", game.name)), "docs/games.md lacks {}", game.name);
    }
    let anchor = |heading: &str| {
        heading
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in
            text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name("").join(file) };
            let has_heading = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line.trim_start_matches('#')) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{page:?}: {link}");
        }
    }
}
