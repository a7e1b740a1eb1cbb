//! Walks a page without recursion, since unclosed tags can nest very deep.

use htmd::node::Node;

pub(super) enum Step<'a> {
    Enter(Node<'a>),
    Leave(Node<'a>),
}

impl Step<'_> {
    /// Every node that is entered is left, whether or not the walk `descends` into it.
    pub fn next(self, descends: bool) -> Option<Self> {
        match self {
            Self::Enter(node) => {
                Some(node.first_child().filter(|_| descends).map_or(Self::Leave(node), Self::Enter))
            }
            Self::Leave(node) => {
                node.next_sibling().map(Self::Enter).or_else(|| node.parent().map(Self::Leave))
            }
        }
    }
}

pub(super) fn children<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    std::iter::successors(node.first_child(), Node::next_sibling)
}

pub(super) fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut open = vec![children(&root)];
    std::iter::from_fn(move || {
        loop {
            if let Some(next) = open.last_mut()?.next() {
                open.push(children(&next));
                return Some(next);
            }
            open.pop();
        }
    })
}

pub(super) fn text_of(node: &Node) -> String {
    descendants(node.clone()).filter_map(|it| it.text().map(|text| text.to_string())).collect()
}

/// Whether a table arranges a page, and holds no rows of data.
pub(super) fn is_for_layout(table: &Node) -> bool {
    let rows = || {
        children(table).flat_map(|group| children(&group)).filter(|it| it.tag_name() == Some("tr"))
    };
    let cells = |row: &Node<'_>| children(row).filter(|it| it.tag_name().is_some()).count();
    let has_header = rows().flat_map(|row| children(&row)).any(|it| it.tag_name() == Some("th"));
    let is_structure =
        |it: Node| matches!(it.tag_name(), Some("table" | "h1" | "h2" | "h3" | "pre"));
    let is_long = |cell: Node| text_of(&cell).split_whitespace().nth(200).is_some();
    // A table of data has several rows as wide as its first, whatever one cell may hold.
    let is_regular = rows().next().map(|first| cells(&first)).is_some_and(|width| {
        width > 1 && rows().take(3).filter(|row| cells(row) == width).count() == 3
    });
    !has_header
        && !is_regular
        && (rows().all(|row| cells(&row) < 2)
            || descendants(table.clone()).any(is_structure)
            || rows().flat_map(|row| children(&row)).any(is_long))
}
