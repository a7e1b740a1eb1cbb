//! The recorded ratios as bars, each with a tick at its target.

use std::io::Write;

use anyhow::Result;

use crate::report::{Ratio, Target};

const WIDTH: f64 = 860.0;
const BAR_START: f64 = 420.0;
const BAR_SPAN: f64 = 320.0;
const ROW: f64 = 24.0;
const STYLE: &str = "text{font:13px system-ui,sans-serif;fill:#1f2328}.heading{font-weight:600}\
    .met{fill:#2f7d6d}.missed{fill:#c2571a}line{stroke:#1f2328;stroke-width:2}";

struct Panel {
    heading: &'static str,
    /// The target's value, if it is of this panel's kind.
    bound: fn(Target) -> Option<f64>,
    /// Where a ratio lies along a bar, from 0 to 1.
    scale: fn(f64) -> f64,
}

const PANELS: [Panel; 2] = [
    Panel {
        heading: "Times the peer's speed (logarithmic; the tick is the target)",
        bound: |target| if let Target::Speedup(least) = target { Some(least) } else { None },
        scale: |ratio| ratio.log10() / 4.0,
    },
    Panel {
        heading: "Share of requests a second over HTTP",
        bound: |target| if let Target::Share(least) = target { Some(least) } else { None },
        scale: |ratio| ratio,
    },
];

pub fn draw(ratios: &[Ratio], mut out: impl Write) -> Result<()> {
    let (mut shapes, mut y) = (Vec::new(), 0.0);
    for Panel { heading, bound, scale } in PANELS {
        y += ROW * 1.5;
        shapes.push(format!(r#"<text class="heading" x="16" y="{y}">{heading}</text>"#));
        let length = |ratio| (scale(ratio).clamp(0.0, 1.0) * BAR_SPAN).round();
        for Ratio { measure, value, target } in ratios {
            let Some(bound) = bound(*target) else { continue };
            y += ROW;
            let class = if target.is_met_by(*value) { "met" } else { "missed" };
            let (width, tick) = (length(*value), BAR_START + length(bound));
            let (top, label_x) = (y - 12.0, tick.max(BAR_START + width) + 8.0);
            shapes.extend([
                format!(r#"<text x="16" y="{y}">{}</text>"#, measure.replace('`', "")),
                format!(
                    r#"<rect class="{class}" x="{BAR_START}" y="{top}" width="{width}" height="15"/>"#
                ),
                format!(r#"<line x1="{tick}" x2="{tick}" y1="{}" y2="{}"/>"#, top - 3.0, y + 6.0),
                format!(r#"<text x="{label_x}" y="{y}">{}, {class}</text>"#, target.show(*value)),
            ]);
        }
    }
    let height = y + ROW;
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img">
<title>Viewshed's measured ratios and their targets</title>
<style>{STYLE}</style>
<rect width="100%" height="100%" fill="#fff"/>
{}
</svg>"##,
        shapes.join("\n")
    )?;
    Ok(())
}
