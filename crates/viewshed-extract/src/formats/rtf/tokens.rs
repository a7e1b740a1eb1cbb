//! RTF's groups, control words and bytes.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Open,
    Close,
    /// A control word or symbol, and its number.
    Control(&'a str, Option<i32>),
    /// A byte of text, in the font's encoding.
    Byte(u8),
}

pub(super) fn tokens(mut rest: &[u8]) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        loop {
            return Some(match *rest.split_off_first()? {
                b'{' => Token::Open,
                b'}' => Token::Close,
                b'\\' => control(&mut rest)?,
                b'\r' | b'\n' => continue,
                byte => Token::Byte(byte),
            });
        }
    })
}

fn control<'a>(rest: &mut &'a [u8]) -> Option<Token<'a>> {
    let letters = rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let name = rest.split_off(..letters.max(1))?;
    let text = |bytes| str::from_utf8(bytes).unwrap_or_default();
    match name {
        b"'" => {
            return Some(Token::Byte(
                u8::from_str_radix(text(rest.split_off(..2)?), 16).unwrap_or(b'?'),
            ));
        }
        [byte @ (b'\\' | b'{' | b'}')] => return Some(Token::Byte(*byte)),
        b"\r" | b"\n" => return Some(Token::Control("par", None)),
        _ if letters == 0 => return Some(Token::Control(text(name), None)),
        _ => {}
    }
    let sign = usize::from(rest.starts_with(b"-"));
    let digits = rest[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let number = text(rest.split_off(..if digits == 0 { 0 } else { sign + digits })?).parse().ok();
    *rest = rest.strip_prefix(b" ").unwrap_or(rest);
    if name == b"bin" {
        rest.split_off(..usize::try_from(number.unwrap_or(0)).ok()?)?;
    }
    Some(Token::Control(text(name), number))
}
