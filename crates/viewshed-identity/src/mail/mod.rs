//! Sign-in links and invitations by mail. A link is made as it is sent, so none is ever stored.

mod dispatch;
pub mod invitations;
pub mod requests;
mod smtp;
pub mod switch;

pub(crate) use dispatch::{INVITATIONS, LINKS, may_receive, on_restore};
use ipnet::IpNet;
pub use smtp::Smtp;
use viewshed_kernel::Service;
use viewshed_kernel::inside::*;

use crate::Identity;

/// A node's way to send mail.
pub struct Mail {
    smtp: Smtp,
    wording: fn(&Letter) -> Words,
    limits: requests::Limits,
}

/// What a mail has to say. The portal has the words for it.
pub struct Letter<'a> {
    pub is_invitation: bool,
    pub locale: &'a str,
    pub name: &'a str,
    pub org: &'a str,
    pub link: &'a str,
    pub sign_in_page: String,
}

pub struct Words {
    pub subject: String,
    pub body: String,
}

impl Mail {
    /// `proxies` are believed when they say whom a request came from.
    pub fn new(smtp: Smtp, wording: fn(&Letter) -> Words, proxies: Vec<IpNet>) -> Self {
        Self { smtp, wording, limits: requests::Limits::new(proxies) }
    }

    /// Gives it to a node that has not started yet.
    pub fn install(self, service: &Service) {
        service.subject::<Identity>().mail.get_or_init(|| self);
    }

    fn of(service: &Service) -> Option<&Self> {
        service.subject::<Identity>().mail.get()
    }
}

/// A node without a mail server leaves the jobs to the others.
pub(crate) fn start(service: &Service) {
    if Mail::of(service).is_some() {
        service.spawn_until_stopped(requests::keep_forgetting(service.clone()));
    } else {
        [&LINKS, &INVITATIONS].into_iter().for_each(|kind| service.set_queue(kind, None));
    }
}
