//! The one shape of every list.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use compact_str::CompactString;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use viewshed_core::limits::rows_within;
use viewshed_core::{Id, Person, Timestamp};
use viewshed_store::Newest;

use crate::input::check_limit;
use crate::{Error, Result};

const DEFAULT_LIMIT: u32 = 50;
const MAX_ITEMS: u32 = 200;
/// About how much JSON one part of a large page makes.
pub const PART_BYTES: usize = 2 << 20;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// Items a page; 50 by default.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<u32>,
    /// The `next_cursor` of the page before. Not together with `page`.
    pub cursor: Option<String>,
    /// A page's number, from 1.
    #[param(minimum = 1, maximum = 4294967295_u32, format = Int64)]
    pub page: Option<u32>,
    /// See [`Paging::in_parts`].
    #[serde(skip)]
    pub may_end_early: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Exact, and counted after filtering.
    pub total: usize,
    pub next_cursor: Option<String>,
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self { items: Vec::new(), total: 0, next_cursor: None }
    }
}

impl<R> Page<R> {
    /// The same page, with `items` made from its own.
    pub fn with_items<T>(&self, items: Vec<T>) -> Page<T> {
        Page { items, total: self.total, next_cursor: self.next_cursor.clone() }
    }
}

/// A person, resource or the like, as it is mentioned elsewhere.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Named {
    pub id: Id,
    #[schema(value_type = String)]
    pub name: CompactString,
}

impl Named {
    pub fn new(id: &Id, name: &str) -> Self {
        Self { id: id.clone(), name: name.into() }
    }
}

impl From<&Person> for Named {
    fn from(person: &Person) -> Self {
        Self::new(&person.id, &person.name)
    }
}

/// Checked paging. `K` is the list's sort key, and all that its cursors hold.
pub struct Window<K> {
    pub limit: usize,
    pub skip: usize,
    pub after: Option<K>,
    pub may_end_early: bool,
}

impl Paging {
    pub fn first(limit: u32) -> Self {
        Self { limit: Some(limit), ..Self::default() }
    }

    /// Lets a list of large items answer with only the first part of the page.
    pub fn in_parts(self) -> Self {
        Self { may_end_early: true, ..self }
    }

    /// What is left of the page after `part`, if anything.
    pub fn after_part<T>(&self, part: &Page<T>) -> Option<Self> {
        let left = self.limit.unwrap_or(DEFAULT_LIMIT).saturating_sub(part.items.len() as u32);
        let cursor = part.next_cursor.clone().filter(|_| left > 0)?;
        Some(Self { cursor: Some(cursor), ..Self::first(left).in_parts() })
    }

    /// The faults that show without knowing the list.
    pub fn check(&self) -> Result<()> {
        check_limit(self.limit, MAX_ITEMS)?;
        match (&self.cursor, self.page) {
            (_, Some(0)) => Err(Error::invalid("page counts from 1")),
            (Some(_), Some(_)) => Err(Error::invalid("give either cursor or page, not both")),
            _ => Ok(()),
        }
    }

    pub fn window<K: DeserializeOwned>(&self) -> Result<Window<K>> {
        self.check()?;
        let decode = |cursor: &String| {
            let json = BASE64_URL_SAFE_NO_PAD.decode(cursor).ok();
            json.and_then(|json| serde_json::from_slice(&json).ok()).ok_or_else(foreign_cursor)
        };
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT) as usize;
        let skip = (self.page.unwrap_or(1) as usize - 1).saturating_mul(limit);
        let after = self.cursor.as_ref().map(decode).transpose()?;
        Ok(Window { limit, skip, after, may_end_early: self.may_end_early })
    }
}

pub fn foreign_cursor() -> Error {
    Error::invalid("the cursor is not from this list")
}

fn cursor_after(key: &impl Serialize) -> Option<String> {
    serde_json::to_vec(key).ok().map(|json| BASE64_URL_SAFE_NO_PAD.encode(json))
}

impl Window<(Timestamp, Id)> {
    /// The rows to fetch for [`Window::page`].
    pub fn newest(&self) -> Newest<'_> {
        Newest { after: self.after.as_ref(), skip: self.skip, limit: self.limit + 1 }
    }
}

impl<K: Serialize> Window<K> {
    /// Narrows the window to one part, if the page may come in parts. `sizes` are those of the
    /// page's items, in bytes.
    pub fn fit(&mut self, sizes: impl IntoIterator<Item = usize>) {
        if self.may_end_early {
            self.limit = rows_within(PART_BYTES, sizes.into_iter().take(self.limit));
        }
    }

    /// Cuts the page from `sorted`, which starts just past `self.after`.
    pub fn cut<R, T>(
        &self,
        total: usize,
        sorted: impl Iterator<Item = R>,
        key: impl Fn(&R) -> K,
        view: impl FnMut(R) -> T,
    ) -> Page<T> {
        if self.skip >= total {
            return Page { total, ..Page::default() };
        }
        let mut rows = Vec::with_capacity(self.limit + 1);
        rows.extend(sorted.skip(self.skip).take(self.limit + 1));
        self.page(total, rows, key, view)
    }

    /// Sorts, counts and pages a short list that is all in memory. `Reverse` a key for newest first.
    pub fn of_all<R, T>(
        &self,
        mut all: Vec<R>,
        key: impl Fn(&R) -> K,
        view: impl FnMut(R) -> T,
    ) -> Page<T>
    where
        K: Ord,
    {
        let total = all.len();
        all.retain(|row| self.after.as_ref().is_none_or(|after| key(row) > *after));
        all.sort_by_cached_key(&key);
        self.cut(total, all.into_iter(), key, view)
    }

    /// The page from rows fetched with `LIMIT limit + 1 OFFSET skip`; the extra one shows that
    /// more follow.
    pub fn page<R, T>(
        &self,
        total: usize,
        mut rows: Vec<R>,
        key: impl Fn(&R) -> K,
        view: impl FnMut(R) -> T,
    ) -> Page<T> {
        let more_follow = rows.len() > self.limit;
        rows.truncate(self.limit);
        let next_cursor =
            rows.last().filter(|_| more_follow).and_then(|last| cursor_after(&key(last)));
        Page { items: rows.into_iter().map(view).collect(), total, next_cursor }
    }
}
