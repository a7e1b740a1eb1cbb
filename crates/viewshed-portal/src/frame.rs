//! The parts that many pages share. Each is a template of its own, so it is compiled only once.

use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use askama::Template;

use super::navigation::{Section, Tab};
use super::page::PAGE_SIZE;
use super::strings::Message;
use super::{Page, Visit};

/// The people between whom the demo lets its visitor switch: an id and a name each. Pages only
/// list them; the route that switches is the demo's own.
#[derive(Clone, Copy)]
pub struct Cast(pub &'static [(&'static str, &'static str)]);

static CAST: OnceLock<Cast> = OnceLock::new();

impl Cast {
    pub fn show(self) {
        CAST.get_or_init(|| self);
    }
}

#[derive(Template)]
#[template(path = "cast.html")]
struct CastList<'a> {
    page: &'a Visit,
    cast: Cast,
    current: &'a str,
}

#[derive(Template)]
#[template(path = "head.html")]
struct Head<'a> {
    page: &'a Visit,
}

#[derive(Template)]
#[template(path = "sidebar.html")]
struct Sidebar<'a> {
    page: &'a Page,
    current: &'a Section,
    cast: Option<String>,
}

#[derive(Template)]
#[template(path = "pager.html")]
struct Pager<'a> {
    page: &'a Page,
    first: usize,
    last: usize,
    total: usize,
    previous: Option<String>,
    next: Option<String>,
}

impl Visit {
    pub fn head(&self) -> String {
        Head { page: self }.to_string()
    }

    pub(super) fn cast_list(&self, current: &str) -> Option<String> {
        Some(CastList { page: self, cast: *CAST.get()?, current }.to_string())
    }
}

impl Page {
    pub fn sidebar(&self, current: &Section) -> String {
        Sidebar { page: self, current, cast: self.cast_list(&self.person.id) }.to_string()
    }

    /// Nothing, if the whole list is on this page.
    pub fn pager(&self, total: &usize) -> String {
        let (number, total) = (self.page_number(), *total);
        let pages = total.div_ceil(PAGE_SIZE).max(1);
        self.pages.fetch_max(pages, Ordering::Relaxed);
        if number == 1 && pages == 1 {
            return String::new();
        }
        let link = |number| self.link_with("page", number);
        let pager = Pager {
            page: self,
            first: (number - 1) * PAGE_SIZE + 1,
            last: total.min(number * PAGE_SIZE),
            total,
            previous: (number > 1).then(|| link(pages.min(number - 1))),
            next: (number < pages).then(|| link(number + 1)),
        };
        pager.to_string()
    }

    /// The address of the last page, if the one that was drawn lies past the end of its lists.
    pub(super) fn last_page_instead(&self) -> Option<String> {
        let pages = self.pages.load(Ordering::Relaxed);
        (1..self.page_number()).contains(&pages).then(|| self.link_with("page", pages))
    }

    pub fn section(&self) -> &'static Section {
        Section::of(&self.path)
    }

    pub fn tabs(&self) -> Vec<Tab> {
        self.section().tabs(&self.path, self.person.capabilities)
    }

    pub fn tab_title(&self) -> Message {
        match self.tabs().iter().find(|tab| tab.current) {
            Some(tab) => self.of("tab", tab.key),
            None => self.of("nav", self.section().key),
        }
    }

    fn sections(&self) -> impl Iterator<Item = &'static Section> {
        Section::open_to(self.person.capabilities)
    }

    fn administers(&self) -> bool {
        self.sections().any(Section::is_administration)
    }
}
