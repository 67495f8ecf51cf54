//! `stations.csv`: the flow from hub to casing, averaged over the pitch, on planes and at the ends of the blade rows.

use super::means::{MeanFlow, StationMeans};
use super::patches::{MachineFlow, Patch, PatchFlow};
use super::station::{Ends, Station};
use crate::Result;
use crate::case::Condition;
use crate::math::{Vec3, bounds};
use crate::mesh::interface::bands::{Unrolled, band_edges, whole_layers};
use crate::output::table::{Cell, Table};
use crate::problem::span::{Span, meridional_mean};
use crate::problem::stations::MachineAxes;

/// A surface that is narrower than this, in lengths of the mesh, has no span.
const NO_SPAN: f64 = 1e-6;

pub struct Band {
    /// Of its middle, from 0 at the hub to 1 at the casing.
    pub span: f64,
    /// In the meridional plane.
    place: Vec3,
    pub means: StationMeans,
}

pub struct Profile {
    pub name: String,
    pub bands: Vec<Band>,
    pub whole: StationMeans,
}

#[derive(Default)]
pub struct Profiles {
    pub stations: Vec<Profile>,
    /// The entries and exits.
    pub ends: Vec<Profile>,
}

impl Profiles {
    /// There is none unless the case has stations.
    pub fn table(&self) -> Option<Table> {
        self.stations.first()?;
        let names = MeanFlow::default().named().map(|(name, _)| name);
        let plain = ["station", "span", "radius", "position", "area", "mass_flow"].into_iter().chain(names);
        let mut table = Table::new(plain.map(str::to_owned).chain(names.map(|name| format!("mixed_out_{name}"))));
        for profile in self.stations.iter().chain(&self.ends) {
            for &Band { span, place, means } in &profile.bands {
                let mut row = vec![Cell::from(&profile.name[..])];
                row.extend([span, place.y, place.x, means.area, means.mass_flow].map(Cell::from));
                row.extend(
                    [means.mean, means.mixed_out].into_iter().flat_map(MeanFlow::named).map(|it| Cell::from(it.1)),
                );
                table.rows.push(row);
            }
        }
        Some(table)
    }
}

impl MachineFlow<'_> {
    /// At the case's stations. It is collective.
    pub fn station_profiles(self) -> Result<Vec<Profile>> {
        let (problem, stations) = (self.problem, &self.problem.case.output.stations);
        let place = |is_wanted| Some(meridional_mean(&problem.conditions, problem.axis(), is_wanted)?[0].x);
        let ports = place(Condition::is_inlet).zip(place(Condition::is_outlet));
        let sense = if ports.is_some_and(|(inlet, outlet)| outlet < inlet) { -1.0 } else { 1.0 };
        let mut profiles = Vec::new();
        for station in stations {
            profiles.extend(self.profile(station.name.clone(), &self.on_plane(station.position, sense)?));
        }
        Ok(profiles)
    }

    /// At the entry and the exit of the machine, and of each row if there are several, named as in the summary.
    fn end_profiles(self) -> Vec<Profile> {
        let problem = self.problem;
        let rows = problem.rows.iter().filter(|_| problem.rows.len() > 1);
        let of_rows = rows.map(|row| (format!("rows.{}", row.name), Ends::of_row(problem, row, self.surface)));
        let both = |(name, ends): (String, Ends)| {
            [("inlet", ends.entries, -1.0), ("outlet", ends.exits, 1.0)]
                .map(|(end, sides, sense)| self.profile(format!("{name}.{end}"), &self.on_boundaries(&sides, sense)))
        };
        let of_machine = ("turbomachinery".to_owned(), Ends::of_machine(problem));
        [of_machine].into_iter().chain(of_rows).flat_map(both).flatten().collect()
    }

    /// It is collective.
    pub fn profiles(self) -> Result<Profiles> {
        Ok(Profiles { stations: self.station_profiles()?, ends: self.end_profiles() })
    }

    /// Its areas and flows are for the passage at the machine's exit, as the summary's are.
    fn profile(self, name: String, patches: &[Patch]) -> Option<Profile> {
        let (problem, ends) = (self.problem, Ends::of_machine(self.problem));
        let passages = ends.passages_at_exit(problem);
        let inlet = Station::new(problem, self.surface, &ends.entries, -1.0, 1.0);
        let [hub, casing] = self.hub_and_casing(patches)?;
        let chord = casing - hub;
        let flat = |corner: &Vec3| Vec3 { z: 0.0, ..*corner };
        let span = |corner: &Vec3| (flat(corner) - hub).dot(chord) / chord.dot(chord);
        let unrolled = |(index, patch): (usize, &Patch)| {
            let radius = |corner: &Vec3| if problem.axis().is_some() { corner.y } else { 1.0 };
            let corners = match &patch.corners[..] {
                _ if chord == Vec3::ZERO => rectangle(0.0, 1.0),
                [from, to] => rectangle(span(from), span(to)),
                corners => corners.iter().map(|it| Vec3::new(span(it), it.z, radius(it))).collect(),
            };
            Unrolled::new(index, corners)
        };
        let unrolled: Vec<_> = patches.iter().enumerate().map(unrolled).collect();
        let edges = whole_layers(&band_edges(unrolled.iter()), &unrolled);
        let middle = |band: usize| 0.5 * (edges[band] + edges[band + 1]);
        let mut found = vec![(Vec::new(), Vec3::ZERO); edges.len() - 1];
        for (band, piece) in unrolled.iter().flat_map(|it| it.pieces(&edges)) {
            let Patch { flow, corners } = &patches[piece.face];
            let (area, centre) =
                (flow.area * piece.fraction / passages, corners.iter().map(flat).sum::<Vec3>() / corners.len() as f64);
            let shift = if chord == Vec3::ZERO { chord } else { chord * (middle(band) - span(&centre)) };
            found[band].0.push(PatchFlow { area, ..*flow });
            found[band].1 += (centre + shift) * area;
        }
        let (mut bands, mut all) = (Vec::new(), Vec::new());
        for (band, (flows, moment)) in found.into_iter().enumerate().filter(|(_, it)| !it.0.is_empty()) {
            let means = StationMeans::new(problem, std::slice::from_ref(&flows), inlet);
            bands.push(Band { span: middle(band), place: moment / means.area, means });
            all.push(flows);
        }
        Some(Profile { name, bands, whole: StationMeans::new(problem, &all, inlet) })
    }

    /// The two ends of some patches in the meridional plane. They are one point in a 2D blade row.
    fn hub_and_casing(self, patches: &[Patch]) -> Option<[Vec3; 2]> {
        let (problem, mesh) = (self.problem, &self.problem.mesh);
        let points = patches.iter().flat_map(|it| &it.corners).map(|&corner| Vec3 { z: 0.0, ..corner });
        let farthest = |from: Vec3| points.clone().max_by(|a, b| (*a - from).length().total_cmp(&(*b - from).length()));
        let first = farthest(points.clone().next()?)?;
        let second = farthest(first)?;
        let [low, high] = bounds(mesh.face_centres[mesh.interior_faces..].iter().copied());
        let chord = second - first;
        if (mesh.dimension == 2 && !mesh.is_revolved()) || chord.length() <= NO_SPAN * (high - low).length() {
            return Some([first; 2]);
        }
        // Where the flow is radial, only the walls tell the hub's side.
        let rise = match self.axes {
            MachineAxes::Annulus(axis) if chord.x.abs() > chord.y.abs() => {
                let along =
                    |span: Span| span.place_of(first + chord * 0.75)[1] - span.place_of(first + chord * 0.25)[1];
                Span::new(&problem.conditions, axis)
                    .map(Span::bridged)
                    .map(along)
                    .filter(|it| it.is_finite())
                    .unwrap_or(chord.x)
            }
            _ => chord.y,
        };
        Some(if rise < 0.0 { [second, first] } else { [first, second] })
    }
}

/// What an edge of a 2D mesh unrolls to, between two spans.
fn rectangle(from: f64, to: f64) -> Vec<Vec3> {
    [[from, 0.0, 1.0], [to, 0.0, 1.0], [to, 1.0, 1.0], [from, 1.0, 1.0]].map(Vec3::from).into()
}
