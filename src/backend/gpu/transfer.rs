//! Moves fields across the bus. The host keeps rows whole, and the device keeps tiles of rows column by column.

use std::ops::Range;

use rayon::prelude::*;

use super::context::Context;
use super::mailbox::{Mailboxes, Span};
use crate::Result;
use crate::backend::{Element, Field, Storage, TILE, Values};

/// The most bytes on their way at once, so that a large field is never held three times.
const TRIP: usize = 32 << 20;
/// A write of up to this many bytes joins the next submission, which is quicker than one of its own.
const SMALL_WRITE: usize = 1 << 16;

/// The bytes of a tile on the host and on the device, and how many tiles make a trip.
fn tiling(field: Field) -> [usize; 3] {
    let on_device = TILE * field.words() * field.element.word_bytes();
    [TILE * field.row_bytes() as usize, on_device, TRIP / on_device]
}

/// Takes rows from the host's layout to the device's, or back.
fn rearrange(field: Field, from: &[u8], to: &mut [u8], is_to_device: bool) {
    fn each_tile<const SIZE: usize>(from: &[u8], to: &mut [u8], rows: usize, columns: usize) {
        let (from, to) = (from.as_chunks::<SIZE>().0, to.as_chunks_mut::<SIZE>().0);
        let tiles = from.par_chunks(rows * columns).zip(to.par_chunks_mut(rows * columns));
        tiles.with_min_len(32).for_each(|(from, to)| {
            for (row, values) in from.chunks(columns).enumerate() {
                values.iter().enumerate().for_each(|(column, value)| to[column * rows + row] = *value);
            }
        });
    }
    let ([on_host, on_device, _], words) = (tiling(field), field.words());
    let ([from_tile, to_tile], [rows, columns]) =
        if is_to_device { ([on_host, on_device], [TILE, words]) } else { ([on_device, on_host], [words, TILE]) };
    match (field.storage, field.element) {
        (Storage::Quads, _) => {
            let pairs = from.chunks(from_tile / TILE).zip(to.chunks_mut(to_tile / TILE));
            pairs.for_each(|(from, to)| to[..on_host / TILE].copy_from_slice(&from[..on_host / TILE]));
        }
        (Storage::Rows, _) | (_, Element::F16) => to[..from.len()].copy_from_slice(from),
        (Storage::Tiles, Element::F32 | Element::U32) => each_tile::<4>(from, to, rows, columns),
        (Storage::Tiles, Element::F64 | Element::I64) => each_tile::<8>(from, to, rows, columns),
    }
}

pub fn upload(
    context: &Context,
    mailboxes: &mut Mailboxes,
    buffer: &wgpu::Buffer,
    field: Field,
    values: &Values,
) -> Result<()> {
    let ([on_host, on_device, per_trip], bytes) = (tiling(field), values.bytes());
    let into_tiles = |rows: &[u8], tiles: &mut [u8]| {
        tiles[rows.len() / on_host * on_device..].fill(0);
        rearrange(field, rows, tiles, true);
    };
    if bytes.len() <= SMALL_WRITE {
        let mut tiles = vec![0; bytes.len().div_ceil(on_host) * on_device];
        into_tiles(bytes, &mut tiles);
        context.guarded(|| context.queue.write_buffer(buffer, 0, &tiles));
        return context.check();
    }
    for (start, rows) in (0..).step_by(per_trip * on_device).zip(bytes.chunks(per_trip * on_host)) {
        let length = rows.len().div_ceil(on_host) * on_device;
        let mut mailbox = mailboxes.take(context, length);
        into_tiles(rows, mailbox.open(context)?);
        mailbox.deliver(context, &[(buffer, start..start + length)])?;
        mailboxes.keep(mailbox);
    }
    Ok(())
}

/// It fetches the whole tiles that hold the rows. Small requests share one round trip.
pub fn download(
    context: &Context,
    mailboxes: &mut Mailboxes,
    buffers: &[wgpu::Buffer],
    requests: &[(Field, Range<usize>)],
) -> Result<Vec<Values>> {
    let tiles_of = |rows: &Range<usize>| rows.start / TILE..rows.end.div_ceil(TILE);
    let whole_tiles =
        |(field, rows): &(Field, _)| Values::zeros(field.element, tiles_of(rows).len() * TILE * field.row.width());
    let mut all: Vec<_> = requests.iter().map(whole_tiles).collect();
    let mut pieces: Vec<(Field, Span, &mut [u8])> = Vec::new();
    for ((field, rows), values) in requests.iter().zip(&mut all) {
        let ([on_host, on_device, per_trip], buffer) = (tiling(*field), &buffers[field.id]);
        for (tile, target) in tiles_of(rows).step_by(per_trip).zip(values.bytes_mut().chunks_mut(per_trip * on_host)) {
            pieces.push((*field, (buffer, tile * on_device..(tile + target.len() / on_host) * on_device), target));
        }
    }
    while !pieces.is_empty() {
        let mut length = 0;
        let fits = |(_, (_, bytes), _): &&(_, Span, _)| {
            (length + bytes.len() <= TRIP).then(|| length += bytes.len()).is_some()
        };
        let spans: Vec<_> = pieces.iter().take_while(fits).map(|(_, span, _)| span.clone()).collect();
        let mut mailbox = mailboxes.take(context, length);
        mailbox.fetch(context, &spans)?;
        let mut rest = &*mailbox.open(context)?;
        for (field, (_, bytes), target) in pieces.drain(..spans.len()) {
            rearrange(field, rest.split_off(..bytes.len()).expect("the pieces fit"), target, false);
        }
        mailboxes.keep(mailbox);
    }
    for (values, (field, rows)) in all.iter_mut().zip(requests) {
        values.keep(rows.start % TILE * field.row.width(), rows.len() * field.row.width());
    }
    Ok(all)
}
