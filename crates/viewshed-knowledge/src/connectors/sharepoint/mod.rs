//! SharePoint, through Microsoft Graph.

pub(super) mod address;
pub(super) mod delta;
pub(super) mod grantees;
pub(super) mod graph;
