//! A list of launches, readied for differentiation about whatever its inputs hold.

use super::class::Class;
use super::exchange;
use super::shadows::Shadows;
use super::wiring::{Tables, classes_of};
use crate::Result;
use crate::backend::{Communication, Device, Field, Launch};
use crate::ops::copy_rows::CopyRows;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// J v: from the tangents of the inputs to those of the results.
    Forward,
    /// Jᵀ w: from the cotangents of the results, which it leaves as zero, to those of the inputs, which it adds to.
    Reverse,
}

enum Stage {
    Class(Box<Class>),
    Communication(Communication),
}

pub struct Linearisation {
    stages: Vec<Stage>,
    /// The launches themselves, with copies of what they overwrite. It must run after each change to their inputs.
    pub record: Vec<Launch>,
}

pub struct Derivative {
    pub launches: Vec<Launch>,
    shadows: Shadows,
}

impl Derivative {
    /// The field that holds the tangent or the cotangent of an input or a result.
    pub fn shadow(&self, field: Field) -> Field {
        self.shadows.of(field)
    }
}

impl Linearisation {
    /// It needs an open sync point, at which it reads the kernels' tables.
    pub fn new(device: &mut Device, launches: &[Launch]) -> Result<Self> {
        let (mut tables, mut stages, mut places) = (Tables::default(), Vec::new(), Vec::new());
        for (place, &launch) in launches.iter().enumerate() {
            match device.work_of(launch).cloned().map_err(Clone::clone) {
                Ok(kernel) => {
                    let (names, classes) = classes_of(&*kernel, device, &mut tables)?;
                    for traces in classes {
                        stages.push(Stage::Class(Box::new(Class::new(device, names, traces)?)));
                    }
                }
                Err(communication) => stages.push(Stage::Communication(communication)),
            }
            places.resize(stages.len(), place);
        }

        let mut copies = vec![Vec::new(); launches.len()];
        for (index, &place) in places.iter().enumerate() {
            let Stage::Class(class) = &stages[index] else { continue };
            let later = stages[index..]
                .iter()
                .filter_map(|it| if let Stage::Class(class) = it { Some(&**class) } else { None });
            let mut snapshots = Vec::new();
            for field in class.overwritten_by(later) {
                let copy = device.zeros_like("snapshot", field)?;
                copies[place].extend(device.prepare(CopyRows::plain(field, copy, 0))?);
                snapshots.push([field, copy]);
            }
            if let Stage::Class(class) = &mut stages[index] {
                class.snapshots = snapshots;
            }
        }
        let record = copies.into_iter().zip(launches).flat_map(|(copies, &launch)| copies.into_iter().chain([launch]));
        Ok(Self { stages, record: record.collect() })
    }

    /// By all the columns of some `inputs`. The `results` get shadows even if they do not depend on those.
    pub fn derivative(
        &self,
        device: &mut Device,
        mode: Mode,
        inputs: &[Field],
        results: &[Field],
    ) -> Result<Derivative> {
        let mut shadows = Shadows::default();
        shadows.activate_all(device, inputs)?;
        for stage in &self.stages {
            match stage {
                Stage::Class(class) => class.propagate(device, &mut shadows)?,
                // A rank cannot tell what is active on the others.
                Stage::Communication(it) => shadows.activate_all(device, &it.fields().concat())?,
            }
        }
        shadows.activate_all(device, results)?;
        let of_stage = |stage: &Stage| match (stage, mode) {
            (Stage::Class(class), Mode::Forward) => class.forward(device, &shadows),
            (Stage::Class(class), Mode::Reverse) => class.reverse(device, &shadows),
            (Stage::Communication(it), Mode::Forward) => Ok(exchange::forward(device, it, &shadows)),
            (Stage::Communication(it), Mode::Reverse) => exchange::reverse(device, it, &shadows),
        };
        let mut launches = self.stages.iter().map(of_stage).collect::<Result<Vec<_>>>()?;
        if mode == Mode::Reverse {
            launches.reverse();
        }
        Ok(Derivative { launches: launches.concat(), shadows })
    }
}
