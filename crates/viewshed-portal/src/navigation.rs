//! The sidebar's sections and their tabs. The use cases check access; this only decides what to
//! offer.

use viewshed_core::Capabilities;
use viewshed_core::Capability::{
    self, AuditRead, DirectoryManage, SettingsManage, UsageRead, VisibilityManage,
};

pub struct Section {
    /// Its name is the message `nav-KEY`, and a tab's is `tab-KEY`.
    pub key: &'static str,
    pub icon: &'static str,
    pub href: &'static str,
    /// Any one of these opens it; none means that it is for everyone.
    needs: &'static [Capability],
    tabs: &'static [(&'static str, &'static str)],
}

pub struct Tab {
    pub key: &'static str,
    pub href: &'static str,
    pub current: bool,
}

const fn plain(key: &'static str, icon: &'static str, href: &'static str) -> Section {
    Section { key, icon, href, needs: &[], tabs: &[] }
}

static SECTIONS: [Section; 8] = [
    plain("library", "library", "/library"),
    plain("chat", "chat", "/chat"),
    plain("knowledge", "knowledge_base", "/knowledge"),
    Section {
        tabs: &[
            ("preferences", "/settings"),
            ("tokens", "/settings/tokens"),
            ("mcp", "/settings/mcp"),
            ("grants", "/settings/grants"),
            ("connections", "/settings/connections"),
            ("memory", "/settings/memory"),
            ("usage", "/settings/usage"),
        ],
        ..plain("settings", "settings", "/settings")
    },
    Section {
        needs: &[DirectoryManage],
        tabs: &[
            ("people", "/directory"),
            ("groups", "/directory/groups"),
            ("departments", "/directory/departments"),
            ("roles", "/directory/roles"),
            ("import", "/directory/import"),
        ],
        ..plain("directory", "group", "/directory")
    },
    Section {
        needs: &[VisibilityManage, AuditRead],
        tabs: &[
            ("inventory", "/review"),
            ("person", "/review/person"),
            ("standing", "/review/standing"),
            ("past", "/review/past"),
            ("leavers", "/review/leavers"),
            ("audit", "/review/audit"),
        ],
        ..plain("review", "shield", "/review")
    },
    Section { needs: &[UsageRead], ..plain("usage", "usage", "/usage") },
    Section {
        needs: &[SettingsManage],
        tabs: &[
            ("checklist", "/system"),
            ("sign-in", "/system/sign-in"),
            ("invitations", "/system/invitations"),
            ("provisioning", "/system/provisioning"),
            ("keys", "/system/keys"),
            ("retention", "/system/retention"),
            ("models", "/system/models"),
            ("budgets", "/system/budgets"),
        ],
        ..plain("system", "system", "/system")
    },
];

fn is_under(path: &str, href: &str) -> bool {
    path.strip_prefix(href).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Section {
    /// What no other section claims belongs to the library.
    pub fn of(path: &str) -> &'static Self {
        let path = if is_under(path, "/passages") { "/knowledge" } else { path };
        SECTIONS.iter().find(|section| is_under(path, section.href)).unwrap_or(&SECTIONS[0])
    }

    pub fn open_to(holds: Capabilities) -> impl Iterator<Item = &'static Self> {
        SECTIONS.iter().filter(move |section| section.is_open_to(holds))
    }

    pub fn is_open_to(&self, holds: Capabilities) -> bool {
        !self.is_administration() || self.needs.iter().any(|needed| holds.has(*needed))
    }

    pub fn is_administration(&self) -> bool {
        !self.needs.is_empty()
    }

    pub fn tabs(&self, path: &str, holds: Capabilities) -> Vec<Tab> {
        let current = self.tabs.iter().rfind(|(_, href)| is_under(path, href));
        (self.tabs.iter())
            .filter(|(key, _)| !matches!(*key, "audit" | "past") || holds.has(AuditRead))
            .filter(|(key, _)| *key != "standing" || holds.has(VisibilityManage))
            .map(|tab @ &(key, href)| Tab { key, href, current: Some(tab) == current })
            .collect()
    }
}
