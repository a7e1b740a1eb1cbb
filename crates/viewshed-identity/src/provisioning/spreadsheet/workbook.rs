//! The rows of an .xlsx workbook. They are streamed, where a workbook library would hold a whole
//! sheet, and so let a small file take gigabytes.

use std::collections::BTreeMap;
use std::io::Read;

use foldhash::HashMap;
use viewshed_core::Refusal;
use viewshed_kernel::zipped;
use viewshed_kernel::zipped::Archive;

use super::cells::UNCALCULATED;
use super::faults::at;
use super::sheet::{self, MAX_COLUMNS, MAX_ROW_BYTES, MAX_ROWS, Record, Sheet};
use super::xml::{Element, NOUN, Part, damaged};

const MAX_UNPACKED_BYTES: u64 = 512 << 20;
/// As much as an uploaded CSV file holds. A cell counts each time that it repeats.
const MAX_TEXT_BYTES: usize = 32 << 20;
const MAX_SHEETS: usize = 200;
const MAX_LINKS: usize = 2_000;
const MAX_LINK_BYTES: usize = 2_000;
const MAX_MERGES: usize = 100_000;

/// Reads the one visible sheet that has a header with an email column.
pub(super) fn read(file: &[u8]) -> Result<Sheet, Refusal> {
    let mut book = Package::open(file)?;
    let root = book.links("")?.into_iter().find(|link| link.kind == "officeDocument");
    let root = root.map(|link| link.target).filter(|path| path.ends_with(".xml"));
    let root = root.ok_or_else(not_a_workbook)?;
    let links = book.links(&root)?;
    let texts = match links.iter().find(|link| link.kind == "sharedStrings") {
        Some(link) => Texts::read(book.part(&link.target)?)?,
        None => Texts::default(),
    };
    let (mut found, mut ignored_sheets) = (None::<(String, _, _)>, Vec::new());
    for (name, path) in book.visible_sheets(&root, &links)? {
        let top = Rows::new(book.part(&path)?, &texts, Merges::default());
        match (sheet::find_header(top)?, &found) {
            (None, _) => ignored_sheets.push(name),
            (Some(header), None) => found = Some((name, path, header)),
            (Some(_), Some((first, ..))) => {
                return Err(Refusal::invalid(format!(
                    "the sheets {first:?} and {name:?} both list people; hide or delete one, and import each by itself"
                )));
            }
        }
    }
    let (_, path, header) = found.ok_or_else(sheet::no_header)?;
    let properties = book.part(&root)?.find("workbookPr")?;
    let system = properties.and_then(|it| it.attribute("date1904"));
    let counts_from_1904 = matches!(system.as_deref(), Some("1" | "true"));
    let merges = merges(book.part(&path)?, header.record.number)?;
    let rows = Rows::new(book.part(&path)?, &texts, merges);
    Ok(Sheet { ignored_sheets, counts_from_1904, ..sheet::read(header, rows, None)? })
}

fn not_a_workbook() -> Refusal {
    Refusal::invalid("this is not an .xlsx workbook; save it as one, or as CSV UTF-8")
}

fn too_much(what: impl std::fmt::Display) -> Refusal {
    Refusal::too_large(format!("the workbook has over {what}"))
}

fn too_much_text() -> Refusal {
    too_much(format!("{} MiB of text", MAX_TEXT_BYTES >> 20))
}

struct Package<'a> {
    archive: Archive<'a>,
    /// What is left to unpack. A sheet is opened three times.
    room: u64,
}

/// From one part to another.
struct Link {
    id: String,
    kind: String,
    target: String,
}

impl<'a> Package<'a> {
    fn open(file: &'a [u8]) -> Result<Self, Refusal> {
        let archive = zipped::open(NOUN, file)?;
        if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES.into()) {
            return Err(Self::too_large());
        }
        archive.index_for_name("_rels/.rels").ok_or_else(not_a_workbook)?;
        Ok(Self { archive, room: 3 * MAX_UNPACKED_BYTES })
    }

    fn too_large() -> Refusal {
        too_much(format!("{} MiB, unpacked", MAX_UNPACKED_BYTES >> 20))
    }

    fn part<'p>(&'p mut self, path: &str) -> Result<Part<impl Read + use<'a, 'p>>, Refusal> {
        let entry = self.archive.by_name(path).map_err(|why| zipped::unreadable(NOUN, why))?;
        let size = entry.size();
        self.room = self.room.checked_sub(size).ok_or_else(Self::too_large)?;
        // One more byte, so that the reader reaches the end, where it compares the checksum.
        Ok(Part::new(entry.take(size + 1)))
    }

    fn links(&mut self, from: &str) -> Result<Vec<Link>, Refusal> {
        let (folder, name) = from.split_at(from.rfind('/').map_or(0, |slash| slash + 1));
        let mut part = self.part(&format!("{folder}_rels/{name}.rels"))?;
        let mut links = Vec::new();
        while let Some(link) = part.find("Relationship")? {
            let [id, kind, target] =
                ["Id", "Type", "Target"].map(|name| link.attribute(name).unwrap_or_default());
            if links.len() == MAX_LINKS || id.len() + kind.len() + target.len() > MAX_LINK_BYTES {
                return Err(too_much(format!(
                    "{MAX_LINKS} parts, or a part with an overlong name"
                )));
            }
            let kind = kind.rsplit('/').next().unwrap_or_default().into();
            let target = target.strip_prefix('/').map_or(format!("{folder}{target}"), String::from);
            links.push(Link { id, kind, target });
        }
        Ok(links)
    }

    /// Their names and paths.
    fn visible_sheets(
        &mut self,
        root: &str,
        links: &[Link],
    ) -> Result<Vec<(String, String)>, Refusal> {
        let (mut part, mut sheets) = (self.part(root)?, Vec::new());
        part.find("workbook")?.ok_or_else(not_a_workbook)?;
        for _ in 0..=MAX_SHEETS {
            let Some(sheet) = part.find("sheet")? else { return Ok(sheets) };
            let id = sheet.attribute("id").unwrap_or_default();
            let link = links.iter().find(|link| link.id == id).ok_or_else(damaged)?;
            if sheet.attribute("state").is_none_or(|state| state == "visible") {
                let name = sheet.attribute("name").unwrap_or_default();
                sheets.push((name.chars().take(100).collect(), link.target.clone()));
            }
        }
        Err(too_much(format!("{MAX_SHEETS} sheets")))
    }
}

/// The texts that cells refer to by number, end to end.
#[derive(Default)]
struct Texts {
    all: String,
    ends: Vec<u32>,
}

impl Texts {
    fn read(mut part: Part<impl Read>) -> Result<Self, Refusal> {
        let mut texts = Self::default();
        while let Some(item) = part.find("si")? {
            texts.all += &content(&mut part, &item)?.unwrap_or_default();
            texts.ends.push(texts.all.len() as u32);
            if texts.all.len() + 4 * texts.ends.len() > MAX_TEXT_BYTES {
                return Err(too_much_text());
            }
        }
        Ok(texts)
    }

    fn get(&self, number: &str) -> Option<&str> {
        let number: usize = number.trim().parse().ok()?;
        let end = *self.ends.get(number)?;
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.all.get(start as usize..end as usize)
    }
}

/// What a cell or a shared text holds. None for a formula that was saved without its result.
fn content(part: &mut Part<impl Read>, holder: &Element) -> Result<Option<String>, Refusal> {
    let (mut text, mut has_formula) = (String::new(), false);
    while let Some(inner) = part.next_in(holder)? {
        match inner.name() {
            "t" | "v" => part.read_text(&inner, &mut text)?,
            "f" => has_formula = true,
            // A guide to the pronunciation of Japanese.
            "rPh" => part.read_text(&inner, &mut String::new())?,
            _ => {}
        }
    }
    // Only a result of the type `str` can be empty.
    let is_missing =
        has_formula && text.is_empty() && holder.attribute("t").is_none_or(|t| t != "str");
    Ok((!is_missing).then(|| text.replace("_x000D_", "\r")))
}

/// The row and the place of `C7`: 7 and 2.
fn position(reference: &str) -> Option<(u64, usize)> {
    let (letters, digits) = reference.split_at(reference.find(|c: char| !c.is_ascii_uppercase())?);
    let column =
        letters.bytes().take(4).fold(0, |sum, letter| sum * 26 + usize::from(letter - b'@'));
    Some((digits.parse().ok()?, column.checked_sub(1)?))
}

/// By the position of a merged cell's top, the last row that it spans.
type Merges = HashMap<(u64, usize), u64>;

fn merges(mut part: Part<impl Read>, header_row: u64) -> Result<Merges, Refusal> {
    let mut merges = Merges::default();
    while let Some(merge) = part.find("mergeCell")? {
        let range = merge.attribute("ref").unwrap_or_default();
        let Some((from, to)) = range.split_once(':') else { continue };
        let (top, (last_row, _)) = position(from).zip(position(to)).ok_or_else(damaged)?;
        if header_row < top.0 && top.0 < last_row {
            merges.insert(top, last_row);
        }
        if merges.len() > MAX_MERGES {
            return Err(too_much(format!("{MAX_MERGES} merged cells")));
        }
    }
    Ok(merges)
}

struct Rows<'a, R> {
    part: Part<R>,
    texts: &'a Texts,
    merges: Merges,
    /// By place, the last row and the text of the merged cells that reach down to here.
    spanning: BTreeMap<usize, (u64, String)>,
    number: u64,
    text_bytes: usize,
}

impl<'a, R: Read> Rows<'a, R> {
    fn new(part: Part<R>, texts: &'a Texts, merges: Merges) -> Self {
        Self { part, texts, merges, spanning: BTreeMap::new(), number: 0, text_bytes: 0 }
    }

    fn read_row(&mut self) -> Result<Option<Record>, Refusal> {
        let Some(row) = self.part.find("row")? else { return Ok(None) };
        let number = row.attribute("r").and_then(|r| r.parse().ok()).unwrap_or(self.number + 1);
        if number > MAX_ROWS {
            return Err(sheet::too_long());
        }
        if number <= std::mem::replace(&mut self.number, number) {
            return Err(damaged());
        }
        let mut cells = self.read_cells(&row).map_err(|why| at(number, why))?;
        if !cells.is_empty() {
            self.spanning.retain(|_, (last_row, _)| number <= *last_row);
            cells.extend(self.spanning.iter().map(|(place, (_, text))| (*place, text.clone())));
        }
        for (place, text) in &cells {
            self.text_bytes += text.len() + 1;
            if let Some(&last_row) = self.merges.get(&(number, *place)) {
                self.spanning.insert(*place, (last_row, text.clone()));
            }
        }
        if self.text_bytes > MAX_TEXT_BYTES {
            return Err(too_much_text());
        }
        let length = cells.last_key_value().map_or(0, |(place, _)| place + 1);
        Ok(Some(Record { number, length, cells: cells.into_iter().collect() }))
    }

    fn read_cells(&mut self, row: &Element) -> Result<BTreeMap<usize, String>, Refusal> {
        let (mut cells, mut next_place, mut bytes) = (BTreeMap::new(), 0, 0);
        while let Some(cell) = self.part.next_in(row)? {
            if cell.name() != "c" {
                continue;
            }
            let place =
                cell.attribute("r").and_then(|r| position(&r)).map_or(next_place, |at| at.1);
            if place >= MAX_COLUMNS {
                return Err(sheet::too_wide());
            }
            next_place = place + 1;
            let text = match (content(&mut self.part, &cell)?, cell.attribute("t").as_deref()) {
                (None, _) => UNCALCULATED.into(),
                (Some(text), _) if text.is_empty() => continue,
                (Some(number), Some("s")) => self.texts.get(&number).ok_or_else(damaged)?.into(),
                (Some(flag), Some("b")) => if flag == "0" { "FALSE" } else { "TRUE" }.into(),
                // Excel writes 1.1 as 1.1000000000000001.
                (Some(digits), None | Some("n")) => {
                    digits.parse().map_or(digits, |n: f64| n.to_string())
                }
                (Some(text), _) => text,
            };
            bytes += text.len();
            if bytes > MAX_ROW_BYTES {
                return Err(Refusal::too_large(format!("it is over {} MiB", MAX_ROW_BYTES >> 20)));
            }
            cells.insert(place, text);
        }
        Ok(cells)
    }
}

impl<R: Read> Iterator for Rows<'_, R> {
    type Item = Result<Record, Refusal>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_row().transpose()
    }
}
