//! Where a source's text may go. Nobody can tell which of a model's words came from where, so what
//! it writes is judged by all that it has read.

/// What text is about to be sent to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlet {
    /// A model, or a webhook agent's server.
    Server,
    /// A connected app, in a call's arguments.
    App,
    /// A person's own MCP client.
    Client,
}

/// Something that was read, as it stands to the outlet in question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A knowledge base.
    Base {
        /// Its outlets name this one, and its owner can see this one.
        names_outlet: bool,
        /// Its text may go only to those that it names.
        only: bool,
    },
    /// The outlet's own tools, results and errors.
    Outlet,
    /// A skill, or the description of another app's tools.
    Instructions {
        /// The outlet's owner could read them anyway.
        outlet_owner_sees: bool,
    },
    /// Memory, or another app's result or error.
    Other,
}

/// From the freest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    /// Nothing that was read stands in the way.
    Goes,
    /// Only if the person approves this very text.
    Asks,
    /// Not even if they would.
    Refused,
}

/// The strictest answer that any of `read` gives.
pub fn flow(read: impl IntoIterator<Item = Origin>, to: Outlet) -> Flow {
    let answer = |origin| match (origin, to) {
        (Origin::Base { names_outlet: true, .. }, Outlet::Server | Outlet::App) => Flow::Goes,
        (Origin::Base { only: true, .. }, _) => Flow::Refused,
        (_, Outlet::Server | Outlet::Client) => Flow::Goes,
        (Origin::Outlet | Origin::Instructions { outlet_owner_sees: true }, _) => Flow::Goes,
        (Origin::Base { .. } | Origin::Instructions { .. } | Origin::Other, _) => Flow::Asks,
    };
    read.into_iter().map(answer).max().unwrap_or(Flow::Goes)
}

#[cfg(test)]
mod tests {
    use super::Flow::{Asks, Goes, Refused};
    use super::*;

    #[test]
    fn each_origin_has_its_row_and_the_strictest_wins() {
        let base = |names_outlet, only| Origin::Base { names_outlet, only };
        let rows = [
            (base(true, false), [Goes, Goes, Goes]),
            (base(true, true), [Goes, Goes, Refused]),
            (base(false, false), [Goes, Asks, Goes]),
            (base(false, true), [Refused, Refused, Refused]),
            (Origin::Outlet, [Goes, Goes, Goes]),
            (Origin::Instructions { outlet_owner_sees: true }, [Goes, Goes, Goes]),
            (Origin::Instructions { outlet_owner_sees: false }, [Goes, Asks, Goes]),
            (Origin::Other, [Goes, Asks, Goes]),
        ];
        for (column, to) in [Outlet::Server, Outlet::App, Outlet::Client].into_iter().enumerate() {
            assert_eq!(flow([], to), Goes);
            for (first, answers) in rows {
                assert_eq!(flow([first], to), answers[column], "{first:?} to {to:?}");
                for (second, others) in rows {
                    assert_eq!(flow([first, second], to), answers[column].max(others[column]));
                }
            }
        }
    }
}
