//! However a table is shaped and saved, each value stands under its own header in each passage.

use std::collections::BTreeSet;
use std::fmt;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use viewshed_extract::{MAX_PASSAGE_CHARS, extract};

use super::build::{docx, paragraph, xlsx};

const TITLE: &str = "Depot survey";

#[derive(Clone)]
struct Cell {
    row: usize,
    column: usize,
    rows: usize,
    columns: usize,
    text: String,
}

struct Table {
    /// Each column's whole name.
    names: Vec<String>,
    /// The first row below the title and the header.
    body: usize,
    /// For each place, the cell that covers it.
    places: Vec<Vec<Cell>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Shape {
    Plain,
    Gap,
    Wide,
    Tall,
    Block,
}

impl Table {
    /// A group of two or more columns has a name above theirs.
    fn new(groups: &[usize], has_title: bool, of_words: bool, rows: &[(bool, Vec<Shape>)]) -> Self {
        let width = 1 + groups.iter().sum::<usize>();
        let (top, levels) = (usize::from(has_title), 1 + usize::from(width > 1 + groups.len()));
        let (body, height) = (top + levels, top + levels + rows.len());
        let mut places = vec![vec![None; width]; height];
        let mut put = |row: usize, column: usize, rows: usize, columns: usize, text: String| {
            let area =
                (row..row + rows).flat_map(|r| (column..column + columns).map(move |c| (r, c)));
            let cell = Cell { row, column, rows, columns, text };
            if area.clone().all(|(r, c)| r < height && c < width && places[r][c].is_none()) {
                area.for_each(|(r, c)| places[r][c] = Some(cell.clone()));
            }
        };
        if has_title {
            put(0, 0, 1, width, TITLE.to_owned());
        }
        let mut names = Vec::new();
        for &size in [1].iter().chain(groups) {
            let name = format!("Measured {}", letters(names.len()));
            put(top, names.len(), if size == 1 { levels } else { 1 }, size, name.clone());
            if size == 1 {
                names.push(name);
                continue;
            }
            for part in &["low", "mid", "high"][..size] {
                put(top + 1, names.len(), 1, 1, (*part).to_owned());
                names.push(format!("{name} {part}"));
            }
        }
        for (row, (is_empty, shapes)) in (body..).zip(rows) {
            for (column, &shape) in shapes.iter().cycle().take(width).enumerate() {
                let number = 10_000 + 100 * row + column;
                let text = if of_words || column == 0 {
                    format!("v{}", letters(number))
                } else {
                    number.to_string()
                };
                let (rows, columns) = match shape {
                    Shape::Wide if column > 0 => (1, 2),
                    Shape::Block if column > 0 => (2, 2),
                    Shape::Tall => (3, 1),
                    _ => (1, 1),
                };
                if !is_empty && (shape != Shape::Gap || column == 0) {
                    put(row, column, rows, columns, text);
                }
                put(row, column, 1, 1, String::new());
            }
        }
        let places = places.into_iter().map(|row| row.into_iter().flatten().collect()).collect();
        Self { names, body, places }
    }

    /// Writes each place, with whether its cell starts in that row and in that column.
    fn rows(&self, place: impl Fn(&Cell, bool, bool) -> String) -> Vec<Vec<String>> {
        let row = |(row, cells): (usize, &Vec<Cell>)| {
            let cells = cells.iter().enumerate();
            cells.map(|(column, it)| place(it, it.row == row, it.column == column)).collect()
        };
        self.places.iter().enumerate().map(row).collect()
    }

    fn csv(&self) -> Vec<u8> {
        let rows = self
            .rows(|cell, top, left| if top && left { cell.text.clone() } else { String::new() });
        rows.iter().map(|row| row.join(",") + "\r\n").collect::<String>().into()
    }

    fn html(&self) -> Vec<u8> {
        let rows = self.rows(|Cell { rows, columns, text, .. }, top, left| match top && left {
            true => format!("<td rowspan={rows} colspan={columns}>{text}"),
            false => String::new(),
        });
        format!("<table>{}</table>", wrapped("tr", &rows)).into()
    }

    fn docx(&self) -> Vec<u8> {
        let rows = self.rows(|cell, top, left| {
            let (merge, text) =
                if top { ("restart", cell.text.as_str()) } else { ("continue", "") };
            let merge =
                if cell.rows > 1 { format!("<w:vMerge w:val='{merge}'/>") } else { String::new() };
            let span = format!("<w:gridSpan w:val='{}'/>", cell.columns);
            let xml = format!("<w:tc><w:tcPr>{span}{merge}</w:tcPr>{}</w:tc>", paragraph("", text));
            if left { xml } else { String::new() }
        });
        docx(&format!("<w:tbl>{}</w:tbl>", wrapped("w:tr", &rows)), &[])
    }

    fn xlsx(&self) -> Vec<u8> {
        let address =
            |row: usize, column: usize| format!("{}{}", letters(column).to_uppercase(), row + 1);
        let cells =
            self.rows(|Cell { row, column, text, .. }, top, left| match address(*row, *column) {
                _ if !(top && left) || text.is_empty() => String::new(),
                at if text.parse::<u32>().is_ok() => format!("<c r='{at}'><v>{text}</v></c>"),
                at => format!("<c r='{at}' t='inlineStr'><is><t>{text}</t></is></c>"),
            });
        let merges = self.rows(|&Cell { row, column, rows, columns, .. }, top, left| {
            let (first, last) =
                (address(row, column), address(row + rows - 1, column + columns - 1));
            if top && left && first != last {
                format!("<mergeCell ref='{first}:{last}'/>")
            } else {
                String::new()
            }
        });
        let (cells, merges) = (wrapped("row", &cells), merges.concat().concat());
        xlsx(&format!("<sheetData>{cells}</sheetData><mergeCells>{merges}</mergeCells>"), "")
    }

    /// Each value, with each header that it stands under.
    fn facts(&self, has_spans: bool) -> BTreeSet<(String, String)> {
        let places = self.places[self.body..].iter().flat_map(|row| row.iter().enumerate());
        (places.filter(|(column, cell)| {
            !cell.text.is_empty() && (has_spans || cell.column == *column)
        }))
        .map(|(column, cell)| (cell.text.clone(), self.names[column].clone()))
        .collect()
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&String::from_utf8_lossy(&self.csv()))
    }
}

fn wrapped(tag: &str, rows: &[Vec<String>]) -> String {
    rows.iter().map(|row| format!("<{tag}>{}</{tag}>", row.concat())).collect()
}

/// a, b, … z, aa
fn letters(number: usize) -> String {
    let last = char::from(b'a' + (number % 26) as u8);
    if number < 26 { last.to_string() } else { format!("{}{last}", letters(number / 26 - 1)) }
}

fn facts_read(name: &str, file: Vec<u8>) -> BTreeSet<(String, String)> {
    let mut facts = BTreeSet::new();
    for passage in extract(name, file).unwrap().passages {
        assert!(passage.text.chars().count() <= MAX_PASSAGE_CHARS);
        for block in passage.text.split("\n\n").filter(|&block| block != TITLE) {
            let mut lines = block.lines().map(|line| line.split(" | ").collect::<Vec<_>>());
            let header = lines.next().unwrap();
            for cells in lines {
                assert_eq!(cells.len(), header.len(), "{name}: {block}");
                let filled = cells.into_iter().zip(&header).filter(|(value, _)| !value.is_empty());
                facts.extend(filled.map(|(value, name)| (value.to_owned(), (*name).to_owned())));
            }
        }
    }
    facts
}

fn tables() -> impl Strategy<Value = Table> {
    use Shape::*;
    let shape = prop_oneof![12 => Just(Plain), 3 => Just(Gap), 1 => Just(Wide), 1 => Just(Tall), 1 => Just(Block)];
    let row = (prop::bool::weighted(0.05), prop::collection::vec(shape, 7));
    let groups = prop_oneof![
        4 => prop::collection::vec(1..=3_usize, 2..5),
        2 => prop::collection::vec(Just(1), 2..6),
        // Too wide for one passage's header.
        1 => prop::collection::vec(1..=3_usize, 30..33),
    ];
    (groups, any::<(bool, bool)>(), prop::collection::vec(row, 0..70)).prop_map(
        |(groups, (has_title, of_words), mut rows)| {
            rows.truncate(if groups.len() < 30 { 70 } else { 12 });
            rows.push((false, vec![Plain]));
            Table::new(&groups, has_title, of_words, &rows)
        },
    )
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_value_stays_under_its_own_header(table in tables()) {
        let files = [("a.xlsx", table.xlsx()), ("a.docx", table.docx()), ("a.html", table.html()), ("a.csv", table.csv())];
        for (name, file) in files {
            let (read, expected) = (facts_read(name, file), table.facts(name != "a.csv"));
            let wrong: Vec<_> = read.symmetric_difference(&expected).take(4).collect();
            prop_assert!(wrong.is_empty(), "{name}: {wrong:?}");
        }
    }
}

#[test]
fn headers_of_rows_are_not_joined_to_those_of_columns() {
    let page = "<table><tr><th>Year<th>Half<th>Shop<th>Sales<tr><th rowspan=3>2026<th rowspan=3>First\
        <tr><td>Hue<td>$4<tr><td>Oslo<td>$5</table>";
    let expected =
        ": Year | Half | Shop | Sales\n2026 | First | Hue | $4\n2026 | First | Oslo | $5";
    assert_eq!(crate::read("a.html", page), [expected]);
}
