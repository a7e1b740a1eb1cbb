//! Writes an Office formula on one line, as in `x=(-b±√(b^2-4ac))/(2a)`.

use crate::formats::xml::Element;

pub(in crate::formats) fn linear(element: &Element) -> String {
    let part = |name| element.child(name).map(linear).unwrap_or_default();
    let all = |name, between: &str| element.all(name).map(linear).collect::<Vec<_>>().join(between);
    let sign = |name, default| {
        let properties = element.children().find(|child| child.name().ends_with("Pr"));
        properties.and_then(|it| it.child(name)?.attribute("val")).unwrap_or(default)
    };
    let shifted = |sign, name| match part(name) {
        text if text.is_empty() => text,
        text => format!("{sign}{}", grouped(&text)),
    };
    let scripts = || shifted("_", "sub") + &shifted("^", "sup");
    match element.name() {
        "t" => element.text(),
        "del" => String::new(),
        "oMathPara" => all("oMath", "; "),
        "f" if sign("type", "") == "noBar" => format!("{} choose {}", part("num"), part("den")),
        "f" => format!("{}/{}", grouped(&part("num")), grouped(&part("den"))),
        "sSup" | "sSub" | "sSubSup" => part("e") + &scripts(),
        "sPre" => format!("{} {}", scripts(), part("e")),
        "rad" if part("deg").is_empty() => format!("√{}", grouped(&part("e"))),
        "rad" => format!("{}^(1/{})", grouped(&part("e")), grouped(&part("deg"))),
        "d" => [sign("begChr", "("), &all("e", sign("sepChr", "|")), sign("endChr", ")")].concat(),
        "nary" => format!("{}{} {}", sign("chr", "∫"), scripts(), part("e")),
        "func" => format!("{} {}", part("fName"), part("e")),
        "limLow" => part("e") + &shifted("_", "lim"),
        "limUpp" => part("e") + &shifted("^", "lim"),
        "acc" => part("e") + sign("chr", "\u{302}"),
        "bar" => grouped(&part("e")) + "\u{305}",
        "m" => format!("[{}]", all("mr", "; ")),
        "mr" => all("e", ", "),
        "eqArr" => all("e", "; "),
        _ => in_sequence(element),
    }
}

fn in_sequence(element: &Element) -> String {
    let (mut line, mut is_open_ended) = (String::new(), false);
    for child in element.children().filter(|child| !child.name().ends_with("Pr")) {
        let (text, is_fraction) = (linear(child), child.name() == "f");
        let touches = line.ends_with(char::is_alphanumeric) && is_fraction;
        if touches || (is_open_ended && text.starts_with(|c: char| c.is_alphanumeric() || c == '('))
        {
            line.push(' ');
        }
        line.push_str(&text);
        is_open_ended = child.name() != "r";
    }
    line
}

/// In brackets, unless it is one number, one letter, or in brackets already.
fn grouped(text: &str) -> String {
    let inner = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let is_one = text.chars().count() == 1
        || text.chars().all(|c| c.is_ascii_digit() || c == '.')
        || inner.is_some_and(|inner| !inner.contains(['(', ')']));
    if is_one { text.to_owned() } else { format!("({text})") }
}
