//! Moves fields across the bus. The host keeps rows whole, and the device keeps tiles of rows column by column.

use std::collections::VecDeque;
use std::ops::Range;

use rayon::prelude::*;
use wgpu::BufferUsages as Usage;

use super::context::{Context, Fetch};
use crate::Result;
use crate::backend::{Element, Field, TILE, Take, Values};

/// The most bytes staged at once, so that a large field is never held three times.
pub const STAGING: usize = 32 << 20;

fn tile_bytes(field: Field) -> usize {
    TILE * field.row_bytes() as usize
}

/// Transposes each whole tile, which has `rows` rows in `from`.
fn transpose(field: Field, from: &[u8], to: &mut [u8], rows: usize) {
    fn each_tile<const SIZE: usize>(from: &[u8], to: &mut [u8], rows: usize, columns: usize) {
        let (from, to) = (from.as_chunks::<SIZE>().0, to.as_chunks_mut::<SIZE>().0);
        let tiles = from.par_chunks(rows * columns).zip(to.par_chunks_mut(rows * columns));
        tiles.with_min_len(256).for_each(|(from, to)| {
            for (row, values) in from.chunks(columns).enumerate() {
                values.iter().enumerate().for_each(|(column, value)| to[column * rows + row] = *value);
            }
        });
    }
    let columns = TILE * field.words() / rows;
    match field.element {
        _ if !field.is_tiled => to[..from.len()].copy_from_slice(from),
        Element::F16 => to.copy_from_slice(from),
        Element::F32 | Element::U32 => each_tile::<4>(from, to, rows, columns),
        Element::F64 | Element::I64 => each_tile::<8>(from, to, rows, columns),
    }
}

pub fn upload(context: &Context, buffer: &wgpu::Buffer, field: Field, values: &Values) -> Result<()> {
    let piece = STAGING.next_multiple_of(tile_bytes(field));
    let mut tiled = Vec::new();
    for (index, rows) in values.bytes().chunks(piece).enumerate() {
        tiled.resize(rows.len().next_multiple_of(tile_bytes(field)), 0);
        transpose(field, rows, &mut tiled, TILE);
        context.guarded(|| context.queue.write_buffer(buffer, (index * piece) as u64, &tiled));
        context.staged.set(context.staged.get() + tiled.len());
        if context.staged.get() >= STAGING {
            let submission = context.submit(context.encoder())?;
            context.wait_for(Some(submission))?;
        }
    }
    context.check()
}

/// The pieces go straight into the queue's staging memory.
pub fn fill(context: &Context, buffer: &wgpu::Buffer, pieces: &[&[u8]]) -> Result<()> {
    let size = wgpu::BufferSize::new(pieces.iter().map(|piece| piece.len() as u64).sum());
    context.guarded(|| {
        let mut staged = size.and_then(|size| context.queue.write_buffer_with(buffer, 0, size))?;
        pieces.iter().fold(0, |start, piece| {
            staged.slice(start..start + piece.len()).copy_from_slice(piece);
            start + piece.len()
        });
        Some(())
    });
    context.check()
}

fn tiles_of((_, rows): &(Field, Range<usize>)) -> Range<usize> {
    rows.start / TILE..rows.end.div_ceil(TILE)
}

pub fn download(
    context: &Context,
    buffers: &[wgpu::Buffer],
    staging: &mut Option<wgpu::Buffer>,
    requests: &[(Field, Range<usize>)],
) -> Result<Vec<Values>> {
    let whole_tiles = |it: &(Field, _)| Values::zeros(it.0.element, tiles_of(it).len() * TILE * it.0.row.width());
    let mut all: Vec<_> = requests.iter().map(whole_tiles).collect();
    Lending::start(context, buffers, staging, requests)?.finish(context, &mut |index, start, tiles| {
        let (field, first_tile) = (requests[index].0, tiles_of(&requests[index]).start);
        let rows = &mut all[index].bytes_mut()[start - first_tile * tile_bytes(field)..][..tiles.len()];
        transpose(field, tiles, rows, field.words());
    })?;
    for (values, (field, rows)) in all.iter_mut().zip(requests) {
        values.keep(rows.start % TILE * field.row.width(), rows.len() * field.row.width());
    }
    Ok(all)
}

/// The whole tiles that hold some rows, on their way to the host. Small requests share one round trip.
pub struct Lending {
    staging: wgpu::Buffer,
    /// Each request's buffer.
    buffers: Vec<wgpu::Buffer>,
    /// What has yet to be lent: the index of a request, and some bytes of its buffer.
    pieces: VecDeque<(usize, Range<usize>)>,
    /// The trip under way, and how many of the pieces it brings.
    trip: Option<(Fetch, usize)>,
}

impl Lending {
    /// `staging` is kept from call to call, since making it takes longer than most.
    pub fn start(
        context: &Context,
        buffers: &[wgpu::Buffer],
        staging: &mut Option<wgpu::Buffer>,
        requests: &[(Field, Range<usize>)],
    ) -> Result<Self> {
        let mut pieces = VecDeque::new();
        for (index, request) in requests.iter().enumerate() {
            let (tiles, bytes) = (tiles_of(request), tile_bytes(request.0));
            let starts = tiles.clone().step_by(STAGING / bytes);
            pieces.extend(starts.map(|tile| (index, tile * bytes..tiles.end.min(tile + STAGING / bytes) * bytes)));
        }
        let size = pieces.iter().map(|(_, bytes)| bytes.len()).sum::<usize>().next_power_of_two().min(STAGING);
        let staging = match staging {
            Some(kept) if kept.size() >= size as u64 => kept,
            _ => staging.insert(context.buffer("staging", size as u64, Usage::MAP_READ | Usage::COPY_DST)?),
        };
        let buffers = requests.iter().map(|(field, _)| buffers[field.id].clone()).collect();
        let lending = Self { staging: staging.clone(), buffers, pieces, trip: None };
        Ok(Self { trip: lending.next_trip(context)?, ..lending })
    }

    fn next_trip(&self, context: &Context) -> Result<Option<(Fetch, usize)>> {
        let (mut encoder, mut count, mut used) = (context.encoder(), 0, 0);
        for (index, bytes) in &self.pieces {
            let length = bytes.len() as u64;
            if used + length > self.staging.size() {
                break;
            }
            encoder.copy_buffer_to_buffer(&self.buffers[*index], bytes.start as u64, &self.staging, used, length);
            (count, used) = (count + 1, used + length);
        }
        (count > 0).then(|| Ok((context.start_fetch(encoder, &self.staging)?, count))).transpose()
    }

    pub fn finish(mut self, context: &Context, take: &mut Take) -> Result<()> {
        while let Some((fetch, count)) = self.trip.take() {
            context.finish_fetch(fetch, |mut rest| {
                for (index, bytes) in self.pieces.drain(..count) {
                    take(index, bytes.start, rest.split_off(..bytes.len()).expect("the pieces fit"));
                }
            })?;
            self.trip = self.next_trip(context)?;
        }
        Ok(())
    }
}
