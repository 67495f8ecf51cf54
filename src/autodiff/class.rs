//! A class of a kernel's items on the device, and the launches of its derivatives.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::excerpt::{Port, Role, Slot, Traces};
use super::shadows::Shadows;
use crate::Result;
use crate::backend::{Device, Field, Launch, TILE};
use crate::math::{Dual, Real, Row, Traced};
use crate::ops::adjoint::accumulate::{Accumulate, Transposed};
use crate::ops::adjoint::generated::Generated;
use crate::ops::adjoint::program::{ABSENT, Draft, Program, RowOf};
use crate::ops::tables::Lists;

/// The most items in one launch. What they pass to shared rows waits in a field of this length, which launches reuse.
const MAX_CHUNK: usize = 1 << 18;

pub struct Class {
    /// Of its forward kernel and its reverse one.
    names: [&'static str; 2],
    traces: Traces,
    /// For each port of each group: how a program finds its row, and the range of its rows.
    ports: Vec<Vec<(RowOf, Range<u32>)>>,
    chunks: Vec<Chunk>,
    /// Fields that a later launch overwrites, each with the copy that is read in its place.
    pub snapshots: Vec<[Field; 2]>,
}

struct Chunk {
    items: Range<usize>,
    table: Field,
    /// For each group, if it is shared.
    transposed: Vec<Option<Transposed>>,
}

/// What items pass to the rows of a group that are not their own.
struct Terms {
    group: usize,
    /// Of the shadows.
    columns: Vec<(Field, usize)>,
    field: Field,
}

/// Which items have each row, from each port's row for each item.
pub fn transposed(device: &mut Device, ports: &[&[u32]]) -> Result<Transposed> {
    let (count, total) = (ports.len(), ports.len() * ports[0].len());
    let pairs =
        (0..total).into_par_iter().map(|entry| u64::from(ports[entry % count][entry / count]) << 32 | entry as u64);
    let mut pairs: Vec<_> = pairs.collect();
    pairs.par_sort_unstable();
    let row_of = |pair: u64| (pair >> 32) as u32;
    pairs.truncate(pairs.partition_point(|&pair| row_of(pair) != ABSENT));
    let starts = (0..pairs.len()).into_par_iter().filter(|&at| at == 0 || row_of(pairs[at - 1]) != row_of(pairs[at]));
    let (rows, mut offsets): (Vec<_>, Vec<_>) = starts.map(|at| ([row_of(pairs[at])], [at as u32])).unzip();
    offsets.push([pairs.len() as u32]);
    let entries = Lists {
        offsets: device.indices("transposed_offsets", offsets, [pairs.len() + 1])?,
        items: device.indices("transposed_entries", pairs.par_iter().map(|&pair| [pair as u32]).collect(), [total])?,
    };
    Ok(Transposed { ports: count, rows: device.indices("transposed_rows", rows, [ABSENT as usize])?, entries })
}

fn transposed_chunk(device: &mut Device, ports: &[Port], items: &Range<usize>) -> Result<Transposed> {
    transposed(device, &ports.iter().map(|port| &port.rows[items.clone()]).collect::<Vec<_>>())
}

impl Class {
    pub fn new(device: &mut Device, names: [&'static str; 2], traces: Traces) -> Result<Self> {
        let mut lists = Vec::<&[u32]>::new();
        let mut ports = Vec::new();
        for group in &traces.groups {
            ports.push(Vec::new());
            for Port { rows, .. } in &group.ports {
                let present = rows.par_iter().filter(|&&row| row != ABSENT);
                let range = present.clone().min().map_or(0, |&low| low)..present.max().map_or(0, |&high| high + 1);
                let row = match (rows.par_iter().any(|&row| row == ABSENT), range.end) {
                    (false, 1) if group.role != Role::Own => RowOf::First,
                    (is_optional, _) => {
                        let list = lists.iter().position(|list| list == rows).unwrap_or(lists.len());
                        lists.resize(lists.len().max(list + 1), rows);
                        if is_optional { RowOf::Optional(list as u32) } else { RowOf::Listed(list as u32) }
                    }
                };
                ports.last_mut().into_iter().for_each(|ports| ports.push((row, range.clone())));
            }
        }
        let (items, fitting) = (lists[0].len(), device.field_limit() as usize / size_of::<f64>() / traces.inputs.len());
        let size = (fitting / TILE * TILE).clamp(TILE, MAX_CHUNK);
        let mut chunks = Vec::new();
        for items in (0..items).step_by(size).map(|first| first..items.min(first + size)) {
            let mut rows = vec![0u32; lists.len() * items.len()];
            rows.par_chunks_mut(items.len())
                .zip(&lists)
                .for_each(|(to, list)| to.copy_from_slice(&list[items.clone()]));
            // `Excerpt` has checked each list against its own fields.
            let table = device.indices::<1>("item_rows", bytemuck::cast_vec(rows), [usize::MAX])?;
            let shared = traces.groups.iter().map(|it| (it.role == Role::Shared).then_some(&it.ports));
            let transposed = shared.map(|ports| ports.map(|it| transposed_chunk(device, it, &items)).transpose());
            chunks.push(Chunk { transposed: transposed.collect::<Result<_>>()?, table, items });
        }
        Ok(Self { names, traces, ports, chunks, snapshots: Vec::new() })
    }

    /// The inputs that any result needs.
    fn live_inputs(&self) -> impl Iterator<Item = Slot> {
        let Traces { trace, inputs, outputs, .. } = &self.traces;
        let needed = trace.needed_inputs(outputs.iter().map(|&(_, result)| result));
        needed.map(|number| inputs[number])
    }

    /// Each field of which one of some classes writes a number that this one reads.
    pub fn overwritten_by<'a>(&self, writers: impl Iterator<Item = &'a Self>) -> Vec<Field> {
        let written = writers.flat_map(|class| class.traces.outputs.iter().map(|&(slot, _)| (slot, class.rows(slot))));
        let written: Vec<_> = written.collect();
        let is_overwritten = |slot: &Slot| {
            let own = self.rows(*slot);
            let is_same = |it: &Slot| (it.field.id, it.column) == (slot.field.id, slot.column);
            written.iter().any(|(it, rows)| is_same(it) && rows.start < own.end && own.start < rows.end)
        };
        let mut fields: Vec<_> = self.live_inputs().filter(is_overwritten).map(|slot| slot.field).collect();
        fields.sort_by_key(|field| field.id);
        fields.dedup();
        fields
    }

    fn rows(&self, slot: Slot) -> &Range<u32> {
        &self.ports[slot.group][slot.port].1
    }

    fn row(&self, slot: Slot) -> RowOf {
        self.ports[slot.group][slot.port].0
    }

    fn role(&self, slot: Slot) -> Role {
        self.traces.groups[slot.group].role
    }

    fn activity(&self, shadows: &Shadows) -> Vec<bool> {
        let is_active = |slot: Slot| self.role(slot) != Role::Constant && shadows.is_active(slot.field, slot.column);
        self.traces.trace.activity(|number| is_active(self.traces.inputs[number]))
    }

    /// Activates the results that depend on something active.
    pub fn propagate(&self, device: &mut Device, shadows: &mut Shadows) -> Result<()> {
        let active = self.activity(shadows);
        let mut results = self.traces.outputs.iter().filter(|(_, result)| active[result.index()]);
        results.try_for_each(|(slot, _)| shadows.activate(device, slot.field, slot.column))
    }

    fn active_outputs(&self, shadows: &Shadows) -> Vec<(Slot, Traced)> {
        self.traces.outputs.iter().copied().filter(|(slot, _)| shadows.is_active(slot.field, slot.column)).collect()
    }

    fn primal(&self, draft: &mut Draft, slot: Slot) -> Traced {
        let snapshot = self.snapshots.iter().find(|[field, _]| field.id == slot.field.id);
        draft.load(snapshot.map_or(slot.field, |&[_, copy]| copy), self.row(slot), slot.column)
    }

    /// Room for the terms of these slots, in each group of one role.
    fn terms(&self, device: &mut Device, shadows: &Shadows, role: Role, slots: &[Slot]) -> Result<Vec<Terms>> {
        let mut all = Vec::new();
        for (group, ports) in self.ports.iter().enumerate().filter(|&(group, _)| self.traces.groups[group].role == role)
        {
            let own = slots.iter().filter(|slot| slot.group == group);
            let mut columns: Vec<_> = own.map(|slot| (shadows.of(slot.field), slot.column)).collect();
            columns.sort_by_key(|&(field, column)| (field.id, column));
            columns.dedup();
            if !columns.is_empty() {
                let row = Row::Numbers(ports.len() * columns.len());
                let field = device.zeros("terms", self.chunks[0].items.len(), row, device.widths.real)?;
                all.push(Terms { group, columns, field });
            }
        }
        Ok(all)
    }

    /// Adds to the shadow of a slot: at once if its row is the item's own, and else by way of the `terms`.
    fn add(&self, draft: &mut Draft, terms: &[Terms], slot: Slot, shadow: Field, term: Traced) {
        let Some(Terms { columns, field, .. }) = terms.iter().find(|it| it.group == slot.group) else {
            return draft.add(shadow, self.row(slot), slot.column, term);
        };
        let place = columns.iter().take_while(|&&column| column != (shadow, slot.column)).count();
        draft.store(*field, RowOf::Item, slot.port * columns.len() + place, term);
    }

    /// Sets the tangents of its results from those of its inputs.
    pub fn forward(&self, device: &mut Device, shadows: &Shadows) -> Result<Vec<Launch>> {
        let outputs = self.active_outputs(shadows);
        let slots: Vec<_> = outputs.iter().map(|&(slot, _)| slot).collect();
        let terms = self.terms(device, shadows, Role::Summed, &slots)?;
        let program = Program::trace(|draft| {
            let values = self.traces.trace.replay(|number| {
                let slot @ Slot { field, column, .. } = self.traces.inputs[number];
                let is_active = self.role(slot) != Role::Constant && shadows.is_active(field, column);
                let derivative =
                    if is_active { draft.load(shadows.of(field), self.row(slot), column) } else { Traced::ZERO };
                Dual { value: self.primal(draft, slot), derivative }
            });
            for (slot, result) in outputs {
                let (shadow, tangent) = (shadows.of(slot.field), values[result.index()].derivative);
                match self.role(slot) {
                    Role::Summed => self.add(draft, &terms, slot, shadow, tangent),
                    _ => draft.store(shadow, self.row(slot), slot.column, tangent),
                }
            }
        });
        self.launches(device, self.names[0], program, &terms)
    }

    /// Adds to the cotangents of its inputs. Those of the results that it overwrites are used up, and left as zero.
    pub fn reverse(&self, device: &mut Device, shadows: &Shadows) -> Result<Vec<Launch>> {
        let (Traces { trace, inputs, .. }, active) = (&self.traces, self.activity(shadows));
        let is_active = |slot: &Slot| shadows.is_active(slot.field, slot.column);
        let terms = self.terms(device, shadows, Role::Shared, &Vec::from_iter(self.live_inputs().filter(is_active)))?;
        let program = Program::trace(|draft| {
            let values = trace.replay(|number| self.primal(draft, inputs[number]));
            let seed = |(slot, result): (Slot, Traced)| {
                let read = if self.role(slot) == Role::Summed { Draft::load } else { Draft::take };
                (result, read(draft, shadows.of(slot.field), self.row(slot), slot.column))
            };
            let seeds: Vec<_> = self.active_outputs(shadows).into_iter().map(seed).collect();
            for (number, cotangent) in trace.pull_back(&values, &active, &seeds) {
                self.add(draft, &terms, inputs[number], shadows.of(inputs[number].field), cotangent);
            }
        });
        self.launches(device, self.names[1], program, &terms)
    }

    fn launches(
        &self,
        device: &mut Device,
        name: &'static str,
        program: Program,
        terms: &[Terms],
    ) -> Result<Vec<Launch>> {
        let (program, mut launches) = (Arc::new(program), Vec::new());
        for Chunk { items, table, transposed } in self.chunks.iter().filter(|_| !program.steps.is_empty()) {
            launches.extend(device.prepare(Generated {
                name,
                program: program.clone(),
                items: items.len(),
                table: Some(*table),
            })?);
            for &Terms { group, ref columns, field } in terms {
                let ports = &self.traces.groups[group].ports;
                let transposed = transposed[group].map_or_else(|| transposed_chunk(device, ports, items), Ok)?;
                launches.extend(device.prepare(Accumulate { terms: field, transposed, columns: columns.clone() })?);
            }
        }
        Ok(launches)
    }
}
