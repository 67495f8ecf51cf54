//! Line charts, as SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

const SIZE: (u32, u32) = (560, 360);
/// Okabe and Ito's, which stay apart for the colour-blind.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
const MAX_POINTS: usize = 3000;

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    /// Rising downwards, as Cp is drawn.
    Inverted,
    Logarithmic,
}

pub struct Curve {
    pub name: String,
    /// Each is one line, or one dot if it has one point.
    pub pieces: Vec<Vec<(f64, f64)>>,
    /// It bounds the others, and is drawn in black with its points ringed.
    pub is_limit: bool,
}

pub struct Chart {
    pub x: String,
    pub y: String,
    pub scale: Scale,
    pub curves: Vec<Curve>,
}

impl Curve {
    pub fn line(name: impl Into<String>, points: impl Iterator<Item = (f64, f64)>) -> Self {
        Self::in_pieces(name, vec![points.collect()])
    }

    pub fn in_pieces(name: impl Into<String>, pieces: Vec<Vec<(f64, f64)>>) -> Self {
        Self { name: name.into(), pieces, is_limit: false }
    }
}

impl Scale {
    fn height(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Inverted => -value,
            Self::Logarithmic => value.log10(),
        }
    }

    fn label(self, height: f64) -> String {
        match self {
            Self::Logarithmic if (height - height.round()).abs() < 1e-6 => format!("1e{}", height.round() + 0.0),
            Self::Logarithmic => format!("{:.1e}", 10f64.powf(height)),
            _ => short(self.height(height)),
        }
    }
}

/// To six digits, with no idle zeros.
pub fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e7).contains(&rounded.abs()) {
        format!("{}", rounded + 0.0)
    } else {
        format!("{rounded:e}")
    }
}

/// One picture, with two charts to a row.
pub fn svg(charts: &[Chart]) -> String {
    let (columns, rows) = (charts.len().clamp(1, 2), charts.len().div_ceil(2).max(1));
    let mut text = String::new();
    let page = SVGBackend::with_string(&mut text, (SIZE.0 * columns as u32, SIZE.1 * rows as u32)).into_drawing_area();
    let panels = page.split_evenly((rows, columns));
    let drawn =
        page.fill(&WHITE).and_then(|()| charts.iter().zip(&panels).try_for_each(|(chart, panel)| chart.draw(panel)));
    drawn.and_then(|()| page.present()).expect("a string can be written to");
    drop((panels, page));
    text
}

/// With a margin, and never so narrow that its ticks would be alike.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let margin = (0.04 * (high - low)).max(1e-4 * high.abs());
    if low > high {
        0.0..1.0
    } else if margin < 1e-100 {
        -1.0..1.0
    } else {
        low - margin..high + margin
    }
}

/// Rounding leaves a tick at zero a little off it.
fn snapped(value: f64, span: &Range<f64>) -> f64 {
    if value.abs() < 1e-9 * (span.end - span.start) { 0.0 } else { value }
}

/// Where a legend hides the fewest points.
fn emptiest_corner(points: &[(f64, f64)], x: &Range<f64>, y: &Range<f64>) -> SeriesLabelPosition {
    use SeriesLabelPosition::{LowerLeft, LowerRight, UpperLeft, UpperRight};
    let is_near = |value: f64, end: f64, span: &Range<f64>| (value - end).abs() < 0.3 * (span.end - span.start);
    let corners = [
        (UpperRight, x.end, y.end),
        (UpperLeft, x.start, y.end),
        (LowerRight, x.end, y.start),
        (LowerLeft, x.start, y.start),
    ];
    let hidden = |&(_, across, up): &(_, f64, f64)| {
        points.iter().filter(|it| is_near(it.0, across, x) && is_near(it.1, up, y)).count()
    };
    corners.into_iter().min_by_key(hidden).map_or(UpperRight, |corner| corner.0)
}

impl Chart {
    fn draw(&self, panel: &DrawingArea<SVGBackend, Shift>) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let place = |piece: &Vec<(f64, f64)>| {
            // The last point stays, however the others are thinned.
            let thinned =
                piece.iter().rev().step_by(piece.len() / MAX_POINTS + 1).map(|&(x, y)| (x, self.scale.height(y)));
            thinned.filter(|(x, y)| x.abs() < 1e100 && y.abs() < 1e100).collect::<Vec<_>>()
        };
        let curves: Vec<Vec<_>> = self.curves.iter().map(|curve| curve.pieces.iter().map(place).collect()).collect();
        let points = || curves.iter().flatten().flatten();
        let (x, y) = (span(points().map(|point| point.0)), span(points().map(|point| point.1)));
        let mut builder = ChartBuilder::on(panel);
        builder.margin(14).margin_right(24).x_label_area_size(44).y_label_area_size(78);
        let mut chart = builder.build_cartesian_2d(x.clone(), y.clone())?;
        (chart.configure_mesh().x_desc(&self.x).y_desc(&self.y).label_style(("sans-serif", 15)))
            .x_labels(7)
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1))
            .x_label_formatter(&|&value| short(snapped(value, &x)))
            .y_label_formatter(&|&height| self.scale.label(snapped(height, &y)))
            .draw()?;
        for ((curve, pieces), colour) in self.curves.iter().zip(&curves).zip(COLOURS.into_iter().cycle()) {
            let colour = if curve.is_limit { BLACK } else { colour };
            let rings = pieces.iter().flatten().filter(|_| curve.is_limit);
            chart.draw_series(rings.map(|&point| Circle::new(point, 6, colour.stroke_width(2))))?;
            let dots = pieces.iter().filter(|piece| piece.len() <= 30).flatten();
            chart.draw_series(dots.map(|&point| Circle::new(point, 2, colour.filled())))?;
            let lines = pieces
                .iter()
                .filter(|piece| piece.len() > 1)
                .map(|piece| PathElement::new(piece.clone(), colour.stroke_width(2)));
            let key = move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2));
            chart.draw_series(lines)?.label(curve.name.replace(char::is_control, " ")).legend(key);
        }
        if curves.len() > 1 && self.curves.iter().filter(|curve| !curve.is_limit).count() <= COLOURS.len() {
            let mut legend = chart.configure_series_labels();
            legend
                .position(emptiest_corner(&points().copied().collect::<Vec<_>>(), &x, &y))
                .label_font(("sans-serif", 15))
                .background_style(WHITE.mix(0.8))
                .draw()?;
        }
        Ok(())
    }
}
