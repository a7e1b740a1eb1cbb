#![cfg(test)]

mod field;
mod mail;
mod markup;
mod ocr;
mod office;
mod pdf;
#[cfg(unix)]
mod process;
mod text;

/// Each passage as `location: text`.
fn read(name: &str, file: impl Into<Vec<u8>>) -> Vec<String> {
    let passages = viewshed_extract::extract(name, file.into()).unwrap().passages.into_iter();
    passages.map(|it| format!("{}: {}", it.location.unwrap_or_default(), it.text)).collect()
}

fn refusal(name: &str, file: impl Into<Vec<u8>>) -> &'static str {
    viewshed_extract::extract(name, file.into()).unwrap_err().code()
}
