//! Who may see, edit and share what: Viewshed's model, decision and index, with no I/O.
//!
//! Feed an [`Index`] the [`Change`]s of one organisation, then ask it. A check walks one
//! resource's rules, and a list is set arithmetic with an exact total.
//!
//! ```
//! use viewshed_core::*;
//!
//! # fn main() -> Result<(), Refusal> {
//! let (sales, contractors) = (Id::new("sales")?, Id::new("contractors")?);
//! let now = Timestamp::now();
//!
//! let mut ana = Person::new(Id::new("ana")?, "Ana", "ana@example.com");
//! ana.department = Some(sales.clone());
//! let mut bo = Person::new(Id::new("bo")?, "Bo", "bo@example.com");
//! bo.department = Some(sales.clone());
//! bo.groups = vec![contractors.clone()];
//!
//! let mut quotes = Resource::new(Id::new("quotes")?, ResourceType::Agent, "Quotes", None, now);
//! quotes.sharing.allow.push(Rule::new(Target::Department(sales), None, now));
//! quotes.sharing.deny.push(Rule::new(Target::Group(contractors), None, now));
//!
//! let mut index = Index::default();
//! index.apply([Change::Person(ana), Change::Person(bo), Change::Resource(quotes)]);
//!
//! assert_eq!(index.decide("ana", "quotes"), Step::Allow);
//! assert_eq!(index.decide("bo", "quotes"), Step::Deny);
//! assert!(!index.access("ana", "quotes").write);
//! assert_eq!(index.visible("ana", None).total(), 1);
//! assert_eq!(index.visible("bo", None).total(), 0);
//! # Ok(())
//! # }
//! ```
//!
//! The index takes changes as given. To have them checked first, and to get their consequences
//! (a deleted group's denies stay in force, a leaver's resources lose their owner), make them
//! through a [`Draft`].

mod access;
mod capability;
mod decision;
mod draft;
mod flow;
mod id;
mod index;
mod library;
pub mod limits;
mod model;
mod preferences;
mod refusal;
mod sharing;
mod text;
mod time;

pub use access::Access;
pub use capability::{Capabilities, Capability};
pub use decision::Step;
pub use draft::{Draft, Inheritance, Pending};
pub use flow::{Flow, Origin, Outlet, flow};
pub use id::Id;
pub use index::{
    Batch, Explanation, Index, Lacking, Listed, Loss, Marking, NameKey, NewRoster, PrincipalSet,
    ResourceRef, ResourceSet, RosterTexts, Seen, Sort, SortKey,
};
pub use library::{Choice, LibraryState};
pub use model::*;
pub use refusal::{Refusal, RefusalKind};
pub use sharing::{Saver, SharingSave, Wanted, given, merge_rules};
pub use text::{check_line, check_text, fold};
pub use time::Timestamp;
