//! Rewrites a shader in f64 for a GPU that lacks it, or is slow at it. Each f64 becomes the sum of two f32, which has
//! 47 bits and the range of f32. Buffers still hold f64, so the host sees no difference.
//!
//! It works on naga's form of the shader, where every expression has its type. Each operation becomes a call.

mod operations;

use std::collections::HashMap;
use std::num::NonZeroU32;

use naga::compact::{KeepUnused, compact};
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Arena, ArraySize, Block, Constant, Expression, Function, Handle, Literal, Module, Range};
use naga::{Scalar, Span, Statement, Type, TypeInner, UniqueArena, VectorSize};

use super::parse::parsed;
use operations::{Operation, Shape};

pub const ENABLE_F64: &str = "enable wgpu_f64; ";
const NOWHERE: Span = Span::UNDEFINED;

/// The same shader with no f64. The error is the compiler's report.
pub fn rewritten(source: &str, is_fused: bool) -> Result<String, String> {
    // A function must come before its callers, so a first reading only finds those that are needed.
    let (module, info) = parsed(source)?;
    let mut names = HashMap::new();
    let mut functions = format!("const PAIR_IS_FUSED = {is_fused};\n{}", wgsl!("backend/gpu/double_single"));
    for (function, info) in functions_of(&module).zip(infos_of(&module, &info)) {
        for (_, Operation { function, .. }) in operations_of(function, info, &module.types) {
            let name = format!("pair_operation{}", names.len());
            names.entry(function).or_insert_with_key(|function| {
                functions += &format!("fn {name}{function}\n");
                name
            });
        }
    }

    let (mut module, info) = parsed(&source.replacen(ENABLE_F64, &format!("{ENABLE_F64}{functions}"), 1))?;
    let by_name: HashMap<_, _> = module.functions.iter().filter_map(|(at, it)| Some((it.name.clone()?, at))).collect();
    let call = |(at, it): (_, Operation)| (at, (by_name[&names[&it.function]], it.arguments));
    let calls_of = |(function, info)| operations_of(function, info, &module.types).map(call).collect();
    let infos = infos_of(&module, &info);
    let calls: Vec<_> = functions_of(&module).zip(infos.iter().copied()).map(calls_of).collect();
    let Module { types, constants, global_expressions, global_variables, functions, entry_points, .. } = &mut module;
    let all = functions.iter_mut().map(|(_, it)| it).chain(entry_points.iter_mut().map(|it| &mut it.function));
    for ((function, calls), info) in all.zip(calls).zip(infos) {
        let (unpack, pack) = (by_name["pair_unpacked"], by_name["pair_packed"]);
        Rewriter { types, constants, global_expressions, info, calls, unpack, pack }.rewrite(function);
    }
    for (_, variable) in global_variables.iter_mut() {
        variable.ty = in_pairs(types, variable.ty, if is_buffer(variable.space) { Scalar::U32 } else { Scalar::F32 });
    }

    compact(&mut module, KeepUnused::No);
    let checked = Validator::new(ValidationFlags::all(), Capabilities::all() - Capabilities::FLOAT64).validate(&module);
    let info = checked.map_err(|error| format!("it has no form in double-single: {:?}", error.into_inner()))?;
    naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).map_err(|it| it.to_string())
}

fn functions_of(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.iter().map(|(_, it)| it).chain(module.entry_points.iter().map(|it| &it.function))
}

/// For each of [`functions_of`].
fn infos_of<'a>(module: &Module, info: &'a ModuleInfo) -> Vec<&'a FunctionInfo> {
    let of_entry_points = (0..module.entry_points.len()).map(|at| info.get_entry_point(at));
    module.functions.iter().map(|(at, _)| &info[at]).chain(of_entry_points).collect()
}

fn operations_of(
    function: &Function,
    info: &FunctionInfo,
    types: &UniqueArena<Type>,
) -> impl Iterator<Item = (Handle<Expression>, Operation)> {
    let shape_of = |at: Handle<Expression>| Shape::of(info[at].ty.inner_with(types));
    function.expressions.iter().filter_map(move |(at, it)| Some((at, Operation::of(it, &shape_of(at)?, shape_of)?)))
}

fn is_buffer(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Storage { .. } | AddressSpace::Uniform)
}

/// A type with two `words` in place of each f64.
fn in_pairs(types: &mut UniqueArena<Type>, ty: Handle<Type>, words: Scalar) -> Handle<Type> {
    let Type { name, mut inner } = types[ty].clone();
    let mut array_of = |inner, length: VectorSize| {
        let stride =
            if let TypeInner::Array { size: ArraySize::Constant(rows), .. } = inner { 8 * rows.get() } else { 8 };
        let item = types.insert(Type { name: None, inner }, NOWHERE);
        let size = ArraySize::Constant(NonZeroU32::MIN.saturating_add(length as u32 - 1));
        TypeInner::Array { base: item, size, stride }
    };
    let pair = TypeInner::Vector { size: VectorSize::Bi, scalar: words };
    match &mut inner {
        TypeInner::Scalar(Scalar::F64) => inner = pair,
        &mut TypeInner::Vector { size, scalar: Scalar::F64 } => inner = array_of(pair, size),
        &mut TypeInner::Matrix { columns, rows, scalar: Scalar::F64 } => {
            let column = array_of(pair, rows);
            inner = array_of(column, columns);
        }
        TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => *base = in_pairs(types, *base, words),
        TypeInner::Struct { members, .. } => members.iter_mut().for_each(|it| it.ty = in_pairs(types, it.ty, words)),
        _ => {}
    }
    types.insert(Type { name, inner }, NOWHERE)
}

/// A function and its arguments.
type Call = (Handle<Function>, Vec<Handle<Expression>>);

/// Rewrites one function.
struct Rewriter<'a> {
    types: &'a mut UniqueArena<Type>,
    constants: &'a mut Arena<Constant>,
    global_expressions: &'a mut Arena<Expression>,
    /// The types that its expressions had.
    info: &'a FunctionInfo,
    /// For each expression that becomes one.
    calls: HashMap<Handle<Expression>, Call>,
    unpack: Handle<Function>,
    pack: Handle<Function>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, function: &mut Function) {
        let Function { arguments, result, local_variables, expressions, named_expressions, body, .. } = function;
        for (at, expression) in expressions.iter_mut() {
            match expression {
                &mut Expression::Literal(Literal::F64(value)) => *expression = self.constant(value),
                &mut Expression::Splat { size, value } if self.type_of(at).scalar() == Some(Scalar::F64) => {
                    let vector = self.types.insert(Type { name: None, inner: self.type_of(at).clone() }, NOWHERE);
                    let ty = in_pairs(self.types, vector, Scalar::F32);
                    *expression = Expression::Compose { ty, components: vec![value; size as usize] };
                }
                Expression::ZeroValue(ty)
                | Expression::Compose { ty, .. }
                | Expression::WorkGroupUniformLoadResult { ty } => *ty = in_pairs(self.types, *ty, Scalar::F32),
                _ => {}
            }
        }
        let declared = arguments.iter_mut().map(|it| &mut it.ty).chain(result.iter_mut().map(|it| &mut it.ty));
        for ty in declared.chain(local_variables.iter_mut().map(|(_, it)| &mut it.ty)) {
            *ty = in_pairs(self.types, *ty, Scalar::F32);
        }
        self.rewrite_block(body, expressions);
        // A name would keep an expression whose branch is gone.
        named_expressions.clear();
    }

    fn type_of(&self, expression: Handle<Expression>) -> &TypeInner {
        self.info[expression].ty.inner_with(self.types)
    }

    fn constant(&mut self, value: f64) -> Expression {
        let inner = TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::F32 };
        let (ty, high) = (self.types.insert(Type { name: None, inner }, NOWHERE), value as f32);
        let parts = [high, (value - f64::from(high)) as f32].map(|part| Expression::Literal(Literal::F32(part)));
        let components = parts.map(|part| self.global_expressions.append(part, NOWHERE)).to_vec();
        let init = self.global_expressions.append(Expression::Compose { ty, components }, NOWHERE);
        Expression::Constant(self.constants.append(Constant { name: None, ty, init }, NOWHERE))
    }

    /// Whether a load or a store moves an f64 from or to a buffer.
    fn is_packed(&self, pointer: Handle<Expression>, value: Handle<Expression>) -> bool {
        *self.type_of(value) == TypeInner::Scalar(Scalar::F64)
            && self.type_of(pointer).pointer_space().is_some_and(is_buffer)
    }

    /// The value of a condition that is a constant.
    fn known(&self, condition: &Expression) -> Option<bool> {
        match *condition {
            Expression::Literal(Literal::Bool(value)) => Some(value),
            Expression::Constant(constant) => self.known(&self.global_expressions[self.constants[constant].init]),
            _ => None,
        }
    }

    fn rewrite_block(&mut self, block: &mut Block, expressions: &mut Arena<Expression>) {
        let emit = |at| Statement::Emit(Range::new_from_bounds(at, at));
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            // Drivers inline every call before they drop a dead branch, which takes them long at this size.
            if let Statement::If { condition, accept, reject } = &mut statement
                && let Some(is_taken) = self.known(&expressions[*condition])
            {
                statement = Statement::Block(std::mem::take(if is_taken { accept } else { reject }));
            }
            match &mut statement {
                Statement::Emit(range) => {
                    for at in range.clone() {
                        let call = match expressions[at] {
                            Expression::Load { pointer } if self.is_packed(pointer, at) => {
                                let words = expressions.append(Expression::Load { pointer }, span);
                                block.push(emit(words), span);
                                Some((self.unpack, vec![words]))
                            }
                            _ => self.calls.remove(&at),
                        };
                        let Some((function, arguments)) = call else {
                            block.push(emit(at), span);
                            continue;
                        };
                        expressions[at] = Expression::CallResult(function);
                        block.push(Statement::Call { function, arguments, result: Some(at) }, span);
                    }
                    continue;
                }
                Statement::Store { pointer, value } if self.is_packed(*pointer, *value) => {
                    let words = expressions.append(Expression::CallResult(self.pack), span);
                    let arguments = vec![std::mem::replace(value, words)];
                    block.push(Statement::Call { function: self.pack, arguments, result: Some(words) }, span);
                }
                Statement::Block(inner) => self.rewrite_block(inner, expressions),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    [first, second].into_iter().for_each(|inner| self.rewrite_block(inner, expressions));
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().for_each(|case| self.rewrite_block(&mut case.body, expressions));
                }
                _ => {}
            }
            block.push(statement, span);
        }
    }
}
