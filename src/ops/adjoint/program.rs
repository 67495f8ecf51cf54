//! A traced calculation for one item, with its loads and stores, in the forms that the two backends run.

use std::collections::HashMap;
use std::fmt::Write;

use super::fields::number_in_wgsl;
use crate::backend::{Access, Field};
use crate::math::traced::{Node, Operation};
use crate::math::{Trace, Traced};

/// A row that an item lacks. It loads as zero, and takes no store.
pub const ABSENT: u32 = u32::MAX;

/// Which row of a field an item means.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RowOf {
    Item,
    First,
    /// That in this list of the launch's table.
    Listed(u32),
    /// Likewise, but it may be [`ABSENT`].
    Optional(u32),
}

/// One number of a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    /// Its index among the program's fields.
    pub field: u32,
    pub row: RowOf,
    pub column: u32,
}

/// A program while it is traced.
#[derive(Default)]
pub struct Draft {
    fields: Vec<Field>,
    /// By the number of the input.
    loads: Vec<Place>,
    stores: Vec<Place>,
    values: HashMap<Place, Traced>,
}

/// One instruction. Its operands are nodes of the trace at first, and then registers.
#[derive(Debug, Clone, Copy)]
pub enum Step {
    Load { to: u32, place: Place },
    Compute { to: u32, operation: Operation, from: [u32; 3] },
    Store { from: u32, place: Place },
}

pub struct Program {
    pub fields: Vec<(Field, Access)>,
    pub steps: Vec<Step>,
    /// What each register starts with. Those of constants are never written.
    pub registers: Vec<f64>,
    /// Defines `kernel(item)`.
    pub wgsl: String,
}

impl Draft {
    fn place(&mut self, field: Field, row: RowOf, column: usize) -> Place {
        let known = self.fields.iter().position(|it| it.id == field.id).unwrap_or(self.fields.len());
        self.fields.extend((known == self.fields.len()).then_some(field));
        Place { field: known as u32, row, column: column as u32 }
    }

    /// A number, as any earlier store has left it.
    pub fn load(&mut self, field: Field, row: RowOf, column: usize) -> Traced {
        let place = self.place(field, row, column);
        *self.values.entry(place).or_insert_with(|| {
            self.loads.push(place);
            Traced::input(self.loads.len() - 1)
        })
    }

    /// No other item may touch this number.
    pub fn store(&mut self, field: Field, row: RowOf, column: usize, value: Traced) {
        let place = self.place(field, row, column);
        self.stores.extend((!self.stores.contains(&place)).then_some(place));
        self.values.insert(place, value);
    }

    pub fn add(&mut self, field: Field, row: RowOf, column: usize, term: Traced) {
        let sum = self.load(field, row, column) + term;
        self.store(field, row, column, sum);
    }

    /// Loads a number, and leaves zero in its place.
    pub fn take(&mut self, field: Field, row: RowOf, column: usize) -> Traced {
        let value = self.load(field, row, column);
        self.store(field, row, column, Traced::default());
        value
    }

    /// The steps that the stores need. Loads come as late as they can and stores as early, to spare registers.
    fn schedule(&self, trace: &Trace) -> Vec<Step> {
        let needed = trace.needed_for(self.stores.iter().map(|place| self.values[place]));
        let mut unloaded = HashMap::new();
        for (index, node) in trace.nodes.iter().enumerate().filter(|&(index, _)| needed[index]) {
            if let Operation::Input(number) = node.operation {
                unloaded.insert(self.loads[number as usize], index as u32);
            }
        }
        let mut steps = Vec::new();
        let mut push = |step: Step| {
            let operands = step.operands().iter().map(|&node| trace.nodes[node as usize].operation);
            let read = operands.filter_map(|it| {
                if let Operation::Input(number) = it { Some(self.loads[number as usize]) } else { None }
            });
            // What a store overwrites may yet be needed.
            for place in read.chain(if let Step::Store { place, .. } = step { Some(place) } else { None }) {
                steps.extend(unloaded.remove(&place).map(|to| Step::Load { to, place }));
            }
            steps.push(step);
        };
        let mut waiting = vec![Vec::new(); trace.nodes.len()];
        for &place in &self.stores {
            let from = self.values[&place].index();
            waiting[from].push(Step::Store { from: from as u32, place });
        }
        for (index, &Node { operation, arguments }) in trace.nodes.iter().enumerate() {
            if needed[index] && !matches!(operation, Operation::Input(_) | Operation::Constant(_)) {
                push(Step::Compute { to: index as u32, operation, from: arguments.map(|it| it.index() as u32) });
                waiting[index].drain(..).for_each(&mut push);
            }
        }
        waiting.into_iter().flatten().for_each(push);
        steps
    }
}

impl Step {
    fn operands(&self) -> &[u32] {
        match self {
            Self::Load { .. } => &[],
            Self::Compute { from, .. } => from,
            Self::Store { from, .. } => std::slice::from_ref(from),
        }
    }
}

impl Program {
    pub fn trace(work: impl FnOnce(&mut Draft)) -> Self {
        let mut draft = Draft::default();
        let (trace, ()) = Trace::record(|| work(&mut draft));
        let (mut steps, mut fields) = (draft.schedule(&trace), Vec::<(Field, Access)>::new());
        for step in &mut steps {
            let (place, access) = match step {
                Step::Load { place, .. } => (place, Access::Read),
                Step::Store { place, .. } => (place, Access::Write),
                Step::Compute { .. } => continue,
            };
            let field = draft.fields[place.field as usize];
            let known = fields.iter().position(|(it, _)| it.id == field.id).unwrap_or(fields.len());
            match fields.get_mut(known) {
                Some((_, before)) if *before != access => *before = Access::Update,
                Some(_) => {}
                None => fields.push((field, access)),
            }
            place.field = known as u32;
        }
        let wgsl = in_wgsl(&trace, &steps);
        Self { registers: allocate_registers(&trace, &mut steps), fields, steps, wgsl }
    }
}

/// Puts registers in place of nodes, and gives what each starts with. One is used again once its value is dead.
fn allocate_registers(trace: &Trace, steps: &mut [Step]) -> Vec<f64> {
    let mut last_use = vec![0; trace.nodes.len()];
    for (time, step) in steps.iter().enumerate() {
        step.operands().iter().for_each(|&node| last_use[node as usize] = time);
    }
    let (mut starts, mut register_of, mut free) = (Vec::new(), vec![0; trace.nodes.len()], Vec::new());
    for (index, node) in trace.nodes.iter().enumerate() {
        if let Operation::Constant(bits) = node.operation {
            (register_of[index], last_use[index]) = (starts.len() as u32, usize::MAX);
            starts.push(f64::from_bits(bits));
        }
    }
    for (time, step) in steps.iter_mut().enumerate() {
        let (from, to) = match step {
            Step::Load { to, .. } => (&mut [][..], Some(to)),
            Step::Compute { to, from, .. } => (&mut from[..], Some(to)),
            Step::Store { from, .. } => (std::slice::from_mut(from), None),
        };
        for operand in from {
            let node = std::mem::replace(operand, register_of[*operand as usize]) as usize;
            if last_use[node] == time {
                last_use[node] = usize::MAX;
                free.push(*operand);
            }
        }
        if let Some(to) = to {
            register_of[*to as usize] = free.pop().unwrap_or_else(|| {
                starts.push(0.0);
                starts.len() as u32 - 1
            });
            *to = register_of[*to as usize];
        }
    }
    starts
}

fn in_wgsl(trace: &Trace, steps: &[Step]) -> String {
    let operand = |node: u32| match trace.nodes[node as usize].operation {
        Operation::Constant(bits) => format!("real({:e})", f64::from_bits(bits)),
        _ => format!("v{node}"),
    };
    let (mut text, mut lists) = ("fn kernel(item: u32) {\n".to_owned(), Vec::new());
    for &step in steps {
        let mut number = |Place { field, row, column }: Place| {
            if let RowOf::Listed(list) | RowOf::Optional(list) = row
                && !lists.contains(&list)
            {
                lists.push(list);
                _ = writeln!(text, "let row{list} = load_table({list}u * parameters.threads + item);");
            }
            let row = match row {
                RowOf::Item => "item".to_owned(),
                RowOf::First => "0u".to_owned(),
                RowOf::Listed(list) => format!("row{list}"),
                RowOf::Optional(list) => format!("any_row(row{list})"),
            };
            number_in_wgsl(field as usize, &row, column as usize)
        };
        let line = match step {
            Step::Load { to, place: place @ Place { row: RowOf::Optional(list), .. } } => {
                format!("let v{to} = select(real(0.0), real({}), row{list} != ABSENT);", number(place))
            }
            Step::Load { to, place } => format!("let v{to} = real({});", number(place)),
            Step::Compute { to, operation, from } => {
                format!("let v{to} = {};", expression(operation, from.map(operand)))
            }
            Step::Store { from, place } => {
                let store = format!("{} = f{}_element({});", number(place), place.field, operand(from));
                if let RowOf::Optional(list) = place.row {
                    format!("if row{list} != ABSENT {{ {store} }}")
                } else {
                    store
                }
            }
        };
        _ = writeln!(text, "{line}");
    }
    text + "}"
}

fn expression(operation: Operation, [a, b, c]: [String; 3]) -> String {
    match operation {
        Operation::Input(_) | Operation::Constant(_) => unreachable!("these are not computed"),
        Operation::Negate => format!("-{a}"),
        Operation::Root => format!("sqrt({a})"),
        Operation::Abs => format!("abs({a})"),
        Operation::Ln => format!("logarithm({a})"),
        Operation::Exp => format!("exponential({a})"),
        Operation::Tanh => format!("hyperbolic_tangent({a})"),
        Operation::Add => format!("{a} + {b}"),
        Operation::Subtract => format!("{a} - {b}"),
        Operation::Multiply => format!("{a} * {b}"),
        Operation::Divide => format!("{a} / {b}"),
        Operation::Min => format!("min({a}, {b})"),
        Operation::Max => format!("max({a}, {b})"),
        Operation::IfPositive => format!("select({c}, {b}, {a} > 0.0)"),
    }
}
