//! The derivatives of communication between ranks. Tangents travel as the values do. Cotangents travel back, and add.

use super::class::transposed;
use super::shadows::Shadows;
use crate::Result;
use crate::backend::{Communication, Device, Field, Incoming, Launch, Outgoing};
use crate::ops::adjoint::accumulate::Accumulate;
use crate::ops::adjoint::generated::Generated;

fn of_all(shadows: &Shadows, fields: &[Field]) -> Vec<Field> {
    fields.iter().map(|&field| shadows.of(field)).collect()
}

pub fn forward(device: &mut Device, communication: &Communication, shadows: &Shadows) -> Vec<Launch> {
    let mut of_tangents = communication.clone();
    match &mut of_tangents {
        Communication::Send { fields, .. } | Communication::Receive { fields, .. } => *fields = of_all(shadows, fields),
        Communication::Total { own, total, .. } => (*own, *total) = (shadows.of(*own), shadows.of(*total)),
    }
    Vec::from_iter(device.communication(of_tangents))
}

/// An all-reduce must be one of sums.
pub fn reverse(device: &mut Device, communication: &Communication, shadows: &Shadows) -> Result<Vec<Launch>> {
    let mut launches = Vec::new();
    match communication {
        Communication::Receive { fields, messages } => {
            let (fields, mut ends) = (of_all(shadows, fields), vec![0; fields.len()]);
            let back = |message: &Incoming| {
                let ranges =
                    ends.iter_mut().zip(&message.rows).map(|(end, rows)| std::mem::replace(end, *end + rows)..*end);
                Outgoing { rank: message.rank, rows: ranges.collect() }
            };
            let messages = messages.iter().map(back).collect();
            launches.extend(device.communication(Communication::Send { fields: fields.clone(), messages }));
            launches.extend(device.prepare_each(fields.len(), |index| Generated::clear(fields[index]))?);
        }
        Communication::Send { fields, messages } => {
            let (mut arrived, mut additions) = (Vec::new(), Vec::new());
            for (index, shadow) in of_all(shadows, fields).into_iter().enumerate() {
                let rows: Vec<_> =
                    messages.iter().flat_map(|it| it.rows[index].clone()).map(|row| row as u32).collect();
                let terms = device.zeros("halo", rows.len(), shadow.row, shadow.element)?.untiled();
                arrived.push(terms);
                additions.extend(add_rows(device, terms, &rows, shadow)?);
            }
            let back = |message: &Outgoing| Incoming {
                rank: message.rank,
                rows: message.rows.iter().map(|it| it.len()).collect(),
            };
            let messages = messages.iter().map(back).collect();
            launches.extend(device.communication(Communication::Receive { fields: arrived, messages }));
            launches.extend(additions);
        }
        &Communication::Total { own, total, summed } => {
            let (own, total) = (shadows.of(own), shadows.of(total));
            let sum = device.zeros_like("totals", total)?;
            launches.extend(device.communication(Communication::Total { own: total, total: sum, summed }));
            launches.extend(device.prepare(Generated::clear(total))?);
            launches.extend(add_rows(device, sum, &[0], own)?);
        }
    }
    Ok(launches)
}

/// Adds each row of `terms` to one of these `rows` of `sums`.
fn add_rows(device: &mut Device, terms: Field, rows: &[u32], sums: Field) -> Result<Option<Launch>> {
    let (transposed, columns) = (transposed(device, &[rows])?, (0..sums.row.width()).map(|it| (sums, it)).collect());
    device.prepare(Accumulate { terms, transposed, columns })
}
