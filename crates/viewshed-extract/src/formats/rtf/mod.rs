//! RTF.

mod formula;
mod tokens;

use std::collections::HashMap;

use encoding_rs::Encoding;

use crate::Refusal;
use crate::model::story::{Layout, Paragraph, Story};
use crate::model::{BULLET, Document, Margins, Role, Script, Typeface};
use tokens::{Token, tokens};

const MAX_DEPTH: usize = 200;

/// Where a group's text goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Target {
    #[default]
    Text,
    Label,
    Fonts,
    Styles,
    /// A shape's properties, among which its text stands.
    Shape,
    Nowhere,
}

#[derive(Debug, Clone, Copy)]
enum Aside {
    Note,
    TextBox,
    Margin,
}

#[derive(Debug, Clone, Copy, Default)]
struct Look {
    font: Option<i32>,
    is_bold: bool,
    is_struck: bool,
    is_hidden: bool,
    is_deleted: bool,
    script: Script,
}

/// What a group inherits, and what ends with it.
#[derive(Debug, Clone, Copy, Default)]
struct State {
    target: Target,
    look: Look,
    paragraph: Paragraph,
    style: i32,
    /// How many characters stand in for each Unicode one.
    stand_ins: Option<usize>,
}

#[derive(Default)]
struct Font {
    encoding: Option<&'static Encoding>,
    name: String,
}

#[derive(Default)]
struct Reader {
    state: State,
    groups: Vec<State>,
    story: Story,
    /// The stories that an aside interrupts, each with the depth at which it goes on.
    outer: Vec<(usize, Aside, Story)>,
    margins: Margins,
    encoding: Option<&'static Encoding>,
    default_font: i32,
    fonts: HashMap<i32, Font>,
    style_names: HashMap<i32, String>,
    notes: usize,
    bytes: Vec<u8>,
    units: Vec<u16>,
    to_skip: usize,
    /// The next control word may be skipped with its group, if it is not known.
    is_optional: bool,
}

pub(super) fn read(file: &[u8], out: &mut Document) -> Result<(), Refusal> {
    let mut reader = Reader::default();
    let mut tokens = tokens(file).skip_while(|token| *token != Token::Open);
    while let Some(mut token) = tokens.next() {
        if let Token::Control("moMath", _) = token {
            let Some(formula) = formula::read(&mut tokens, MAX_DEPTH) else { break };
            reader.write(&formula);
            (token, reader.is_optional) = (Token::Close, false);
        }
        reader.token(token);
        if reader.groups.len() > MAX_DEPTH {
            return Err(Refusal::too_deep(MAX_DEPTH));
        }
        if reader.groups.is_empty() {
            reader.margins.write(reader.story.finish(), out);
            return Ok(());
        }
    }
    Err(Refusal::damaged("it breaks off"))
}

impl Reader {
    fn token(&mut self, token: Token) {
        match token {
            Token::Byte(_) | Token::Control(..) if self.state.target == Target::Nowhere => {}
            Token::Byte(_) if self.to_skip > 0 => self.to_skip -= 1,
            Token::Byte(byte) => {
                self.flush_units();
                self.bytes.push(byte);
            }
            Token::Control("u", Some(unit)) => {
                self.flush_bytes();
                self.units.push(unit as u16);
                self.to_skip = self.state.stand_ins.unwrap_or(1);
            }
            Token::Control("uc", count) => {
                self.state.stand_ins = count.map(|it| it.max(0) as usize)
            }
            _ => {
                self.flush_bytes();
                self.flush_units();
                self.to_skip = 0;
                match token {
                    Token::Control(name, number) => self.control(name, number),
                    Token::Open => self.groups.push(self.state),
                    _ => self.close(),
                }
            }
        }
    }

    fn close(&mut self) {
        self.state = self.groups.pop().unwrap_or_default();
        while let Some((_, aside, outer)) = self.outer.pop_if(|it| it.0 > self.groups.len()) {
            let flow = std::mem::replace(&mut self.story, outer).finish();
            match aside {
                Aside::Margin => self.margins.add(&flow),
                Aside::TextBox => self.story.asides.text_box(flow),
                Aside::Note => {
                    self.notes += 1;
                    let mark = self.story.asides.note(&self.notes.to_string(), &flow);
                    self.story.line.push(&mark);
                }
            }
        }
    }

    fn control(&mut self, name: &str, number: Option<i32>) {
        let is_optional = std::mem::replace(&mut self.is_optional, name == "*");
        match name {
            "fonttbl" => self.state.target = Target::Fonts,
            "stylesheet" => self.state.target = Target::Styles,
            "listtext" | "pntext" => (self.state.target, self.story.label) = (Target::Label, None),
            "moMathPara" => {}
            "shpinst" | "do" => self.state.target = Target::Shape,
            "footnote" => self.start(Aside::Note),
            "shptxt" | "dptxbxtext" => self.start(Aside::TextBox),
            "header" | "headerr" | "headerf" | "footer" | "footerr" | "footerf" => {
                self.start(Aside::Margin)
            }
            "colortbl" | "info" | "pict" | "fldinst" | "annotation" | "nonesttables"
            | "shprslt" | "sp" | "xe" | "tc" | "headerl" | "footerl" | "listtable" | "revtbl"
            | "objdata" | "mmathPict" | "moMathParaPr" => {
                self.state.target = Target::Nowhere;
            }
            _ if is_optional => self.state.target = Target::Nowhere,
            "par" | "sect" | "page" | "nestrow" | "cell" | "row"
                if self.state.target != Target::Text => {}
            "par" | "sect" | "page" | "nestrow" => self.story.end_paragraph(self.paragraph()),
            "cell" => self.story.end_cell(self.paragraph()),
            "row" => self.story.end_row(),
            _ => match character(name) {
                Some(text) => self.write(text),
                None => self.set(name, number),
            },
        }
    }

    fn set(&mut self, name: &str, number: Option<i32>) {
        let (is_on, number) = (number != Some(0), number.unwrap_or(0));
        let State { look, paragraph, style, target, .. } = &mut self.state;
        let layout = &mut self.story.layout;
        match name {
            "ansicpg" => self.encoding = code_page(number),
            "mac" => self.encoding = Some(encoding_rs::MACINTOSH),
            "deff" => self.default_font = number,
            "fcharset" if *target == Target::Fonts => {
                self.fonts.entry(look.font.unwrap_or(0)).or_default().encoding =
                    character_set(number);
            }
            "plain" => *look = Look::default(),
            "f" => look.font = Some(number),
            "b" => look.is_bold = is_on,
            "strike" | "striked" => look.is_struck = is_on,
            "v" => look.is_hidden = is_on,
            "deleted" | "mvf" => look.is_deleted = is_on,
            "super" if is_on => look.script = Script::Super,
            "sub" if is_on => look.script = Script::Sub,
            "super" | "sub" | "nosupersub" => look.script = Script::Normal,
            "pard" => (*paragraph, *style) = (Paragraph::default(), 0),
            "s" => *style = number,
            "intbl" => paragraph.in_table = true,
            "outlinelevel" => paragraph.level = (0..9).contains(&number).then(|| number as u8 + 1),
            "ilvl" => paragraph.depth = number.clamp(0, 8) as usize,
            "trowd" => *layout = Layout::default(),
            "trleft" => layout.left = number,
            "trhdr" => layout.is_header = true,
            "clmrg" => layout.next.joins_left = true,
            "clvmrg" => layout.next.joins_above = true,
            "cellx" => {
                layout.next.right = number;
                layout.shapes.push(std::mem::take(&mut layout.next));
            }
            _ => {}
        }
    }

    fn paragraph(&self) -> Paragraph {
        let name = || self.style_names.get(&self.state.style)?.split(';').next();
        let level = self.state.paragraph.level.or_else(|| Role::level_of_style(name()?));
        Paragraph { level, ..self.state.paragraph }
    }

    fn start(&mut self, aside: Aside) {
        if !self.is_shown() {
            self.state.target = Target::Nowhere;
            return;
        }
        self.outer.push((self.groups.len(), aside, std::mem::take(&mut self.story)));
        self.state = State { stand_ins: self.state.stand_ins, ..State::default() };
    }

    fn font(&self) -> Option<&Font> {
        self.fonts.get(&self.state.look.font.unwrap_or(self.default_font))
    }

    fn flush_bytes(&mut self) {
        if !self.bytes.is_empty() {
            let encoding = self.font().and_then(|font| font.encoding).or(self.encoding);
            let bytes = std::mem::take(&mut self.bytes);
            self.write(
                &encoding
                    .unwrap_or(encoding_rs::WINDOWS_1252)
                    .decode_without_bom_handling(&bytes)
                    .0,
            );
        }
    }

    fn flush_units(&mut self) {
        if !self.units.is_empty() {
            let units = std::mem::take(&mut self.units);
            self.write(&String::from_utf16_lossy(&units));
        }
    }

    fn is_shown(&self) -> bool {
        let look = self.state.look;
        !(look.is_struck || look.is_hidden || look.is_deleted)
    }

    fn write(&mut self, text: &str) {
        let State { look, style, target, .. } = self.state;
        let font_name = self.font().map_or("", |font| font.name.trim());
        match target {
            Target::Fonts => self.fonts.entry(look.font.unwrap_or(0)).or_default().name += text,
            Target::Styles => *self.style_names.entry(style).or_default() += text,
            Target::Label if font_name.starts_with("Wingdings") => {
                self.story.label = Some(BULLET.to_owned());
            }
            Target::Label => *self.story.label.get_or_insert_default() += text,
            Target::Text if self.is_shown() => {
                let text = Typeface::named(font_name.strip_suffix(';')).show(text);
                self.story.line.push_run(look.script, look.is_bold, &text);
            }
            _ => {}
        }
    }
}

fn character(name: &str) -> Option<&'static str> {
    Some(match name {
        "line" => "\n",
        "tab" | "~" | "emspace" | "enspace" | "qmspace" => " ",
        "nestcell" => "; ",
        "_" => "-",
        "emdash" => "—",
        "endash" => "–",
        "bullet" => "•",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        _ => return None,
    })
}

fn character_set(number: i32) -> Option<&'static Encoding> {
    code_page(match number {
        2 => 1252,
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}

fn code_page(number: i32) -> Option<&'static Encoding> {
    match number {
        932 => Some(encoding_rs::SHIFT_JIS),
        936 => Some(encoding_rs::GBK),
        950 => Some(encoding_rs::BIG5),
        10000 => Some(encoding_rs::MACINTOSH),
        65001 => Some(encoding_rs::UTF_8),
        _ => Encoding::for_label(format!("windows-{number}").as_bytes()),
    }
}
