//! A chart as the table that it plots, so that each value keeps its series and its category.

use std::collections::BTreeMap;

use super::numbers::Formats;
use crate::formats::xml::Element;

/// Its title if it has one, the names of its series, and a row for each category.
pub(super) fn rows(part: &Element) -> Vec<Vec<String>> {
    let Some(chart) = part.child("chart") else { return Vec::new() };
    let is_1904 = part.child("date1904").is_some_and(|it| super::mend::is_on(it, "val"));
    let plots = || chart.all("plotArea").flat_map(Element::children);
    let series: Vec<_> = plots().flat_map(|plot| plot.all("ser")).collect();
    let mut header = vec!["Category".to_owned()];
    let mut values: BTreeMap<(usize, String), Vec<String>> = BTreeMap::new();
    for (column, one) in series.iter().enumerate() {
        let data = |names: [&str; 2]| names.into_iter().find_map(|name| one.child(name));
        header.push(one.child("tx").map_or_else(|| format!("Series {}", column + 1), words));
        let categories = data(["cat", "xVal"]).map(|it| levels(it, is_1904)).unwrap_or_default();
        for (index, value) in
            data(["val", "yVal"]).into_iter().flat_map(|it| levels(it, is_1904)).flatten()
        {
            // An outer category is written only at the first of its points.
            let names = categories.iter().enumerate().rev().filter_map(|(depth, level)| {
                level.range(if depth == 0 { index } else { 0 }..=index).next_back()
            });
            let category = names.map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(" ");
            let row = values.entry((index, category)).or_default();
            row.resize(column, String::new());
            row.push(value);
        }
    }
    let titles = [chart].into_iter().chain(plots()).filter_map(|it| it.child("title")).map(words);
    let title = titles.filter(|title| !title.is_empty()).collect::<Vec<_>>().join("; ");
    let rows = values.into_iter().map(|((_, category), row)| [vec![category], row].concat());
    [vec![title], header].into_iter().chain(rows).collect()
}

/// Each level's points by their index, innermost first.
fn levels(data: &Element, is_1904: bool) -> Vec<BTreeMap<usize, String>> {
    let level = |cache: &Element| {
        let code = cache.child("formatCode").map(Element::text);
        let format = Formats::of_code(code.as_deref().unwrap_or_default(), is_1904);
        let is_numbers = cache.name().starts_with("num");
        let shown = |text: String| match text.parse() {
            Ok(number) if is_numbers => format.number(number, 0),
            _ => text,
        };
        let point = |point: &Element| Some((point.number("idx")?, shown(point.child("v")?.text())));
        cache.all("pt").filter_map(point).collect()
    };
    data.descendants().filter(|it| it.child("pt").is_some()).map(level).collect()
}

fn words(element: &Element) -> String {
    let piece = |it: &Element| match it.name() {
        "t" => it.text(),
        "v" => it.text() + " ",
        "p" | "br" => " ".to_owned(),
        _ => String::new(),
    };
    element.descendants().map(piece).collect::<String>().trim().to_owned()
}
