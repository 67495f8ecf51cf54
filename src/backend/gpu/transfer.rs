//! Moves fields across the bus. The host keeps rows whole, and the device keeps tiles of rows column by column.

use std::ops::Range;

use rayon::prelude::*;
use wgpu::BufferUsages as Usage;

use super::context::Context;
use crate::Result;
use crate::backend::{Element, Field, Row, TILE, Values};

/// The most bytes staged at once, so that a large field is never held three times.
const STAGING: usize = 32 << 20;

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
        _ if matches!(field.row, Row::Together(_)) => to[..from.len()].copy_from_slice(from),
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
        context.queue.write_buffer(buffer, (index * piece) as u64, &tiled);
        if rows.len() == piece {
            let submission = context.submit(context.encoder())?;
            context.wait_for(Some(submission))?;
        }
    }
    context.check()
}

/// Small requests share one round trip.
pub fn download(
    context: &Context,
    buffers: &[wgpu::Buffer],
    requests: &[(Field, Range<usize>)],
) -> Result<Vec<Values>> {
    let tiles_of = |(field, rows): &(Field, Range<usize>)| {
        rows.start / TILE * tile_bytes(*field)..rows.end.div_ceil(TILE) * tile_bytes(*field)
    };
    let mut tiled: Vec<Vec<u8>> = requests.iter().map(|request| Vec::with_capacity(tiles_of(request).len())).collect();
    let size = requests.iter().map(|request| tiles_of(request).len()).sum::<usize>().min(STAGING);
    let mut pieces = (requests.iter().map(tiles_of).enumerate())
        .flat_map(|(request, bytes)| {
            bytes.clone().step_by(STAGING).map(move |at| (request, at..bytes.end.min(at + STAGING)))
        })
        .peekable();
    let staging = context.buffer("staging", size as u64, Usage::MAP_READ | Usage::COPY_DST)?;
    while pieces.peek().is_some() {
        let (mut encoder, mut staged, mut used) = (context.encoder(), Vec::new(), 0);
        while let Some((request, bytes)) = pieces.next_if(|(_, bytes)| used + bytes.len() <= size) {
            let buffer = &buffers[requests[request].0.id];
            encoder.copy_buffer_to_buffer(buffer, bytes.start as u64, &staging, used as u64, bytes.len() as u64);
            staged.push((request, used..used + bytes.len()));
            used += bytes.len();
        }
        context.fetch(encoder, &staging, |bytes| {
            staged.into_iter().for_each(|(request, at)| tiled[request].extend_from_slice(&bytes[at]));
        })?;
    }

    let untile = |((field, rows), tiled): (&(Field, Range<usize>), Vec<u8>)| {
        let mut plain = vec![0; tiled.len()];
        transpose(*field, &tiled, &mut plain, field.words());
        let mut values = Values::zeros(field.element, rows.len() * field.row.width());
        let (skipped, wanted) = (rows.start % TILE * field.row_bytes() as usize, values.bytes().len());
        values.bytes_mut().copy_from_slice(&plain[skipped..][..wanted]);
        values
    };
    Ok(requests.iter().zip(tiled).map(untile).collect())
}
