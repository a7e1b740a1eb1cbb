//! The body, a note or a text box, for formats that mark only where paragraphs, cells and rows end.

use super::{Asides, BULLET, Flow, FlowCell, Inline, Role};

/// Edges that are closer than this, in twentieths of a point, are the same edge.
const EDGE_TOLERANCE: i32 = 30;

/// One cell of a row, as the row's definition has it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Shape {
    pub right: i32,
    pub joins_left: bool,
    pub joins_above: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Layout {
    pub left: i32,
    pub is_header: bool,
    pub shapes: Vec<Shape>,
    /// What is known of the cell whose edge comes next.
    pub next: Shape,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Paragraph {
    pub in_table: bool,
    pub level: Option<u8>,
    pub depth: usize,
}

#[derive(Default)]
pub(crate) struct Story {
    pub line: Inline,
    /// The list label of the open paragraph.
    pub label: Option<String>,
    pub asides: Asides,
    pub layout: Layout,
    flow: Flow,
    cell: Flow,
    cells: Vec<Flow>,
    rows: Vec<(Layout, Vec<Flow>)>,
}

impl Story {
    pub fn end_paragraph(&mut self, paragraph: Paragraph) {
        let label = self.label.take().filter(|label| !label.trim().is_empty()).map(|label| {
            let is_number = label.contains(char::is_alphanumeric) && label.trim() != "o";
            (paragraph.depth, if is_number { label } else { BULLET.to_owned() })
        });
        let role = Role { level: paragraph.level, item: label, is_bold: self.line.is_bold() };
        if paragraph.in_table {
            return self.cell.push(role, self.line.take());
        }
        self.end_table();
        self.flow.push(role, self.line.take());
        self.asides.settle(&mut self.flow);
    }

    pub fn end_cell(&mut self, paragraph: Paragraph) {
        self.end_paragraph(Paragraph { in_table: true, ..paragraph });
        self.cells.push(std::mem::take(&mut self.cell));
    }

    pub fn end_row(&mut self) {
        let cells = std::mem::take(&mut self.cells);
        let shapes = self.layout.shapes.iter().take(cells.len()).copied().collect();
        self.rows.push((Layout { shapes, ..self.layout }, cells));
    }

    pub fn finish(mut self) -> Flow {
        self.end_paragraph(Paragraph::default());
        self.cells.into_iter().chain([self.cell]).for_each(|stray| self.flow.append(stray));
        self.flow
    }

    /// A row knows only its cells' edges, so the columns are those of all rows together.
    fn end_table(&mut self) {
        let mut edges: Vec<_> = (self.rows.iter().map(|(layout, _)| layout))
            .flat_map(|it| it.shapes.iter().map(|shape| shape.right).chain([it.left]))
            .collect();
        edges.sort_unstable();
        edges.dedup_by(|edge, kept| edge.saturating_sub(*kept) <= EDGE_TOLERANCE);
        let column_at = |edge: i32| edges.partition_point(|&it| it <= edge).saturating_sub(1);
        let row = |(layout, flows): (Layout, Vec<Flow>)| {
            let (mut cells, mut column) = (Vec::<FlowCell>::new(), column_at(layout.left));
            for (at, flow) in flows.into_iter().enumerate() {
                let shape = layout.shapes.get(at).copied().unwrap_or_default();
                let columns = column_at(shape.right).saturating_sub(column).max(1);
                let (continues, is_header) = (shape.joins_above, layout.is_header);
                match cells.last_mut().filter(|_| shape.joins_left) {
                    Some(left) => left.columns += columns,
                    None => cells.push(FlowCell {
                        flow,
                        column,
                        columns,
                        rows: 1,
                        continues,
                        is_header,
                    }),
                }
                column += columns;
            }
            cells
        };
        self.flow.table(self.rows.drain(..).map(row).collect());
    }
}
