//! The MPI ranks of a run, and their collective operations: broadcast, reduction and gather.
//!
//! All are built on point-to-point messages. So sums have a fixed order and the same bits everywhere, and a rank that
//! fails can wake any other that waits for it.

mod collation;
mod outcome;
mod parcel;
#[cfg_attr(not(feature = "mpi"), path = "no_transport.rs")]
mod transport;

use std::sync::{Arc, Mutex, MutexGuard};
use std::{fmt, fs, thread};

use bytemuck::Pod;
pub(crate) use collation::{Array, Collation, Numbering};
use outcome::Link;
pub(crate) use parcel::Parcel;
use transport::MpiTransport;
use xxhash_rust::xxh3::xxh3_64;

use crate::{InputError, Result};

/// This process among those of an MPI job. The default is a process by itself.
///
/// A problem that is [spread](crate::solver::Problem::spread) over ranks makes every call on it, on its solver and on
/// its results a collective one: all ranks make it, in the same order, within [`together`](Self::together).
#[derive(Clone)]
pub struct Ranks {
    link: Option<Arc<Mutex<Link>>>,
    rank: usize,
    count: usize,
    /// Its place among the ranks of its node, and their number.
    on_node: [usize; 2],
    /// The ranks that may run on just the same cores, itself included.
    on_same_cores: usize,
    is_loopback: bool,
}

impl Default for Ranks {
    fn default() -> Self {
        Self::ALONE
    }
}

impl fmt::Debug for Ranks {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "rank {} of {}", self.rank, self.count)
    }
}

impl Ranks {
    pub(crate) const ALONE: Self =
        Self { link: None, rank: 0, count: 1, on_node: [0, 1], on_same_cores: 1, is_loopback: false };

    /// All processes of the job. It starts MPI unless the caller has, and fails without the Cargo feature `mpi`.
    ///
    /// The first call is collective. Later ones give the same link, until [`leave`](Self::leave).
    pub fn world() -> Result<Self> {
        // MPI allows one thread in at a time, which only a single lock can ensure.
        static WORLD: Mutex<Option<Ranks>> = Mutex::new(None);
        let mut world = WORLD.lock().expect("a panic ends the job");
        match world.as_ref().filter(|ranks| ranks.link().is_some_and(|link| link.is_open())) {
            Some(ranks) => Ok(ranks.clone()),
            None => Ok(world.insert(Self::join()?).clone()),
        }
    }

    fn join() -> Result<Self> {
        let transport = MpiTransport::open()?;
        let [rank, count] = transport.place();
        let ranks = Self { link: Some(Arc::new(Mutex::new(Link::new(transport, count)))), rank, count, ..Self::ALONE };
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let cores = status.lines().find(|line| line.starts_with("Cpus_allowed:")).unwrap_or_default();
        let node = sysinfo::System::host_name().unwrap_or_default();
        let own = [&node[..], cores].map(|text| xxh3_64(text.as_bytes()));
        let all = ranks.gather(vec![own])?;
        let on_node = [&all[..rank], &all].map(|ranks| ranks.iter().filter(|other| other[0] == own[0]).count());
        Ok(Self { on_node, on_same_cores: all.iter().filter(|&&other| other == own).count(), ..ranks })
    }

    /// Ends MPI, if [`world`](Self::world) started it. Later calls that need other ranks fail.
    pub fn leave(&self) {
        self.link().into_iter().for_each(|mut link| link.close());
    }

    /// Counted from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether this is rank 0, which writes the results.
    pub fn is_first(&self) -> bool {
        self.rank == 0
    }

    /// Its place among the ranks of its node, counted from 0.
    pub fn rank_on_node(&self) -> usize {
        self.on_node[0]
    }

    pub(crate) fn count_on_node(&self) -> usize {
        self.on_node[1]
    }

    /// The cores that it may run on, divided by the ranks that may run on the same ones.
    pub fn cores(&self) -> usize {
        (thread::available_parallelism().map_or(1, usize::from) / self.on_same_cores).max(1)
    }

    /// Whether it holds on any rank.
    pub fn any(&self, holds: bool) -> Result<bool> {
        Ok(self.first(holds.then_some(0u8))?.is_some())
    }

    fn link(&self) -> Option<MutexGuard<'_, Link>> {
        self.link.as_ref().map(|link| link.lock().expect("a panic ends the job"))
    }

    /// Sends without waiting. Messages between two ranks keep their order.
    pub(crate) fn send_bytes(&self, to: usize, bytes: impl Into<Parcel>) -> Result<()> {
        self.link().expect("there is another rank").send(to, bytes.into())
    }

    /// Receives a message whose length is known, with no copy.
    pub(crate) fn receive_exactly(&self, from: usize, bytes: &mut [u8]) -> Result<()> {
        self.link().expect("there is another rank").receive_exactly(from, bytes)
    }

    pub(crate) fn receive_bytes(&self, from: usize) -> Result<Vec<u8>> {
        self.link().expect("there is another rank").receive(from)
    }

    /// Waits until what was sent has left. Most networks move a long message only while its sender is in MPI, so a rank
    /// that went back to work before then would hold up the receiver.
    pub(crate) fn flush(&self) -> Result<()> {
        self.link().into_iter().try_for_each(|mut link| link.flush())
    }

    pub(crate) fn send<T: Pod>(&self, to: usize, values: &[T]) -> Result<()> {
        self.send_bytes(to, bytemuck::cast_slice(values).to_vec())
    }

    pub(crate) fn receive<T: Pod>(&self, from: usize) -> Result<Vec<T>> {
        self.receive_bytes(from).map(|bytes| bytemuck::pod_collect_to_vec(&bytes))
    }

    pub(crate) fn others(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.rank).chain(self.rank + 1..self.count)
    }

    /// The ranks that it may have a halo from: the others, or itself in a loopback.
    pub(crate) fn peers(&self) -> impl Iterator<Item = usize> + use<> {
        self.others().chain(self.is_loopback.then_some(self.rank))
    }

    pub(crate) fn has_peers(&self) -> bool {
        self.peers().next().is_some()
    }

    /// Does `work` on a single rank that sends halos to itself through MPI, and then ends MPI.
    pub(crate) fn loopback<T>(work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let refusal = |help| Err(InputError::new("a loopback needs MPI and a single rank").with_help(help).into());
        if !cfg!(feature = "mpi") {
            return refusal("build faceflux with `cargo build --release --features mpi`");
        }
        let world = Self { is_loopback: true, ..Self::world()? };
        if world.count > 1 {
            return refusal("start one process");
        }
        let outcome = work(&world);
        // A failure may have left a halo on its way, which MPI would wait for. No halo is empty.
        world.send_bytes(0, Vec::new())?;
        while !world.receive_bytes(0)?.is_empty() {}
        world.leave();
        outcome
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.is_loopback
    }

    /// This rank's children in a binomial tree whose root is rank 0, nearest first.
    fn children(&self) -> impl DoubleEndedIterator<Item = usize> {
        let levels = self.rank.trailing_zeros().min(self.count.next_power_of_two().ilog2());
        (0..levels).map(|level| self.rank + (1 << level)).filter(|&child| child < self.count)
    }

    fn parent(&self) -> Option<usize> {
        self.rank.checked_sub(1).map(|before| before & self.rank)
    }

    /// Gives rank 0's values to every rank.
    pub(crate) fn broadcast<T: Pod>(&self, own: Vec<T>) -> Result<Vec<T>> {
        let values = self.parent().map_or(Ok(own), |parent| self.receive(parent))?;
        self.children().rev().try_for_each(|child| self.send(child, &values))?;
        self.flush().map(|()| values)
    }

    /// What `work` gives on rank 0, which alone does it.
    pub(crate) fn by_first<T: Pod>(&self, work: impl FnOnce() -> Result<Vec<T>>) -> Result<Vec<T>> {
        self.broadcast(if self.is_first() { work()? } else { Vec::new() })
    }

    /// An all-reduce of the values of all ranks. `join` gets those of the lower ranks first.
    pub(crate) fn fold<T: Pod>(&self, mut own: Vec<T>, join: impl Fn(&mut Vec<T>, Vec<T>)) -> Result<Vec<T>> {
        for child in self.children() {
            join(&mut own, self.receive(child)?);
        }
        self.parent().into_iter().try_for_each(|parent| self.send(parent, &own))?;
        self.broadcast(own)
    }

    /// Joins equally many values from each rank, place by place.
    pub(crate) fn fold_each<T: Pod>(&self, own: Vec<T>, join: impl Fn(T, T) -> T) -> Result<Vec<T>> {
        self.fold(own, |own, other| own.iter_mut().zip(other).for_each(|(a, b)| *a = join(*a, b)))
    }

    pub(crate) fn fold_one<T: Pod>(&self, own: T, join: impl Fn(T, T) -> T) -> Result<T> {
        Ok(self.fold_each(vec![own], join)?[0])
    }

    pub(crate) fn sum<T: Pod + std::ops::Add<Output = T>>(&self, own: T) -> Result<T> {
        self.fold_one(own, |a, b| a + b)
    }

    /// An all-gather: the values of all ranks end to end, in the order of the ranks.
    pub(crate) fn gather<T: Pod>(&self, own: Vec<T>) -> Result<Vec<T>> {
        self.fold(own, Vec::extend)
    }

    /// The value of the lowest rank that has one.
    pub(crate) fn first<T: Pod>(&self, own: Option<T>) -> Result<Option<T>> {
        Ok(self.fold(Vec::from_iter(own), |own, other| own.extend(other.first().filter(|_| own.is_empty())))?.pop())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rank_is_the_child_of_its_parent_and_of_no_other() {
        for count in 1..70 {
            let ranks: Vec<_> = (0..count).map(|rank| Ranks { rank, count, ..Ranks::ALONE }).collect();
            let mut found: Vec<_> = ranks.iter().flat_map(|it| it.children().map(|child| (child, it.rank))).collect();
            found.sort_unstable();
            assert_eq!(found, ranks.iter().filter_map(|it| Some((it.rank, it.parent()?))).collect::<Vec<_>>());
        }
    }
}
