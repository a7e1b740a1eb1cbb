//! PDF. hayro runs each page's drawing instructions, and [`layout`] reads what they draw.

mod backdrop;
mod canvas;
mod fields;
mod letters;

use std::borrow::Cow;

use hayro::hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, TransformExt, interpret,
};
use hayro::hayro_syntax::content::TypedIter;
use hayro::hayro_syntax::object::{Array, Dict, Stream};
use hayro::hayro_syntax::page::Page;
use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use hayro::kurbo::Rect;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};

use crate::formats::ocr::Session;
use crate::model::Document;
use crate::{Refusal, layout};
use canvas::Canvas;
use letters::Letters;

const MAX_PAGE_BYTES: usize = 256 << 20;
const OCR_DPI: f32 = 300.0;
/// A poster is recognised at a lower resolution.
const MAX_OCR_PIXELS: f32 = 20e6;
const MAX_OCR_SIDE: f32 = 16_000.0;

pub(super) fn read(
    file: Vec<u8>,
    ocr: Option<&Session>,
    out: &mut Document,
) -> Result<(), Refusal> {
    let pdf = open(file)?;
    let (cache, mut letters) = (InterpreterCache::new(), Letters::default());
    let (mut pages, mut damaged) = (Vec::new(), 0);
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        let (content, is_whole) = content(page)?;
        damaged += usize::from(!is_whole);
        let (mut read, share) = draw(page, &content, &cache, &mut letters)?;
        if share != Share::All || !is_whole {
            let recognised = ocr
                .filter(|it| it.has_time())
                .and_then(|it| it.recognise(&render(page)).ok()?.pop());
            let is_read = match recognised {
                // The picture holds no more words, and the page's own are exact.
                Some(found) if share == Share::Doubtful && found.length() <= 2 * read.length() => {
                    true
                }
                Some(found) if !found.is_empty() => {
                    read = found;
                    true
                }
                _ => false,
            };
            if !(is_read && is_whole) {
                out.unread_page(number);
            }
        }
        pages.push(read);
    }
    if damaged == pages.len() && pages.iter().all(layout::Page::is_empty) {
        return Err(Refusal::unreadable("it is damaged, and none of its pages can be opened"));
    }
    // hayro passes over pages that are missing from a damaged file.
    let listed = catalog(&pdf).and_then(|it| it.get::<Dict>("Pages")?.get::<u16>("Count"));
    (pages.len() + 1..=listed.map_or(0, usize::from)).for_each(|number| out.unread_page(number));
    layout::write(pages, out);
    Ok(())
}

fn open(file: Vec<u8>) -> Result<Pdf, Refusal> {
    let has_end = file.windows(5).rev().any(|it| it == b"%%EOF");
    let pdf = Pdf::new(file).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => Refusal::PasswordProtected,
        LoadPdfError::Decryption(_) => {
            Refusal::unreadable("it is encrypted in a way that is not read")
        }
        LoadPdfError::Invalid => Refusal::unreadable("it is damaged, or is not a PDF"),
    })?;
    if !has_end && catalog(&pdf).is_none_or(|it| it.get::<Dict>("Pages").is_none()) {
        return Err(Refusal::unreadable("it is damaged, and breaks off"));
    }
    // Its only page would ask for another viewer.
    if catalog(&pdf).and_then(|it| it.get::<bool>("NeedsRendering")) == Some(true) {
        return Err(Refusal::unreadable("it is a dynamic XFA form, so print it to a PDF first"));
    }
    Ok(pdf)
}

fn catalog(pdf: &Pdf) -> Option<Dict<'_>> {
    pdf.xref().get(pdf.xref().root_id())
}

/// A page's instructions, and whether all could be unpacked. hayro would pass over a damaged
/// stream in silence, and keep every page's until the end.
fn content(page: &Page) -> Result<(Vec<u8>, bool), Refusal> {
    let streams: Vec<_> = match page.raw().get::<Array>("Contents") {
        Some(array) => {
            let found = array.filter_iter::<Stream>().map(Some);
            found.chain(std::iter::repeat(None)).take(array.raw_iter().count()).collect()
        }
        None if page.raw().contains_key("Contents") => vec![page.raw().get::<Stream>("Contents")],
        None => Vec::new(),
    };
    let (mut content, mut is_whole) = (Vec::new(), true);
    for stream in streams {
        let data: Option<Cow<[u8]>> = stream.and_then(|it| it.decoded().ok());
        is_whole &= data.is_some();
        let data = data.unwrap_or_default();
        if content.len() + data.len() > MAX_PAGE_BYTES {
            return Err(Refusal::unreadable(format!(
                "a page unpacks to over {} MiB",
                MAX_PAGE_BYTES >> 20
            )));
        }
        content.extend_from_slice(&data);
        content.push(b'\n');
    }
    Ok((content, is_whole))
}

/// How much of what a page says is in its text.
#[derive(Clone, Copy, PartialEq)]
enum Share {
    All,
    Doubtful,
    Part,
}

fn draw<'a>(
    page: &Page<'a>,
    content: &[u8],
    cache: &InterpreterCache<'a>,
    letters: &mut Letters,
) -> Result<(layout::Page, Share), Refusal> {
    let (width, height) = page.render_dimensions();
    let area = Rect::new(0.0, 0.0, width.into(), height.into());
    let transform = page.initial_transform(true).to_kurbo();
    let mut context =
        Context::new(transform, area, cache, page.xref(), InterpreterSettings::default());
    let mut canvas = Canvas::new(area, letters);
    interpret(TypedIter::new(content), page.resources(), &mut context, &mut canvas);
    let (mut drawing, ink) = canvas.finish()?;
    fields::draw(page, transform, &mut drawing);
    let read = layout::Page::new(drawing);
    let is_read = !ink.is_garbled
        && (read.has_body() || !(ink.is_picture || (ink.has_marks && read.is_empty())));
    let share = match is_read {
        false => Share::Part,
        true if ink.may_be_stamped => Share::Doubtful,
        true => Share::All,
    };
    Ok((read, share))
}

/// The page in shades of grey, as a PGM file.
fn render(page: &Page) -> Vec<u8> {
    let (width, height) = page.render_dimensions();
    let scale = (OCR_DPI / 72.0)
        .min((MAX_OCR_PIXELS / (width * height)).sqrt())
        .min(MAX_OCR_SIDE / width.max(height));
    let settings = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
    let pixmap = hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings::default(),
        &RenderSettings::default(),
        &settings,
    );
    let mut file = format!("P5\n{} {}\n255\n", pixmap.width(), pixmap.height()).into_bytes();
    let grey = |[red, green, blue]: [u32; 3]| ((77 * red + 150 * green + 29 * blue) >> 8) as u8;
    file.extend(pixmap.data().iter().map(|it| grey([it.r, it.g, it.b].map(u32::from))));
    file
}

/// A string outside a page's content, such as a field's value.
fn text_string(bytes: &[u8]) -> String {
    /// PDFDocEncoding, from 0x80. The rest of it is Latin-1.
    const UPPER: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{FFFD}€";
    if encoding_rs::Encoding::for_bom(bytes).is_some() {
        return encoding_rs::UTF_8.decode(bytes).0.into_owned();
    }
    let upper = |byte: u8| UPPER.chars().nth(byte.checked_sub(0x80)?.into());
    bytes.iter().map(|&byte| upper(byte).unwrap_or(byte.into())).collect()
}
