//! `SelectionDAG`, as far as it shows where a lowering puts values by hand.
//!
//! A node knows only which parts and which places it is made from.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::hash::Hash;
use std::ops::Range;

use super::locations::type_of;
use super::names::register_of;
use super::{Arg, Eval, Extent, Found, Item, Session, Value, is_a};
use crate::cxx::eval::{Halt, Run};
use crate::cxx::library::FunctionId;
use crate::span::{Span, Spanned, name};
use crate::target::RegisterId;
use crate::types::{Direction, ValueType};

pub(crate) const FIRST_VIRTUAL: i64 = 1 << 31;
const USUAL_NODES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HandPlace {
    Register(RegisterId),
    Stack { offset: i64, size: u64 },
    Unknown(Span),
}

/// What a node is to a `va_arg` that walks one pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VaRead {
    /// The address of the `va_list`.
    List,
    /// The pointer that it holds, plus so many bytes.
    Cursor(i64),
    /// What is loaded from there.
    Slot,
    /// What is loaded through a pointer in the slot.
    Pointee,
}

#[derive(Clone, Debug, Default)]
struct Node {
    opcode: Option<&'static str>,
    ty: Option<ValueType>,
    constant: Option<i64>,
    /// How far above the stack pointer it points.
    address: Option<i64>,
    /// How far into a fixed object it points.
    shift: i64,
    va_read: Option<VaRead>,
    /// The incoming places that it is read from or points to, and the code that says so.
    places: SmallVec<[(HandPlace, Span); 2]>,
    /// The outgoing parts that it holds.
    parts: SmallVec<[u32; 2]>,
}

#[derive(Debug, Default)]
pub(crate) struct Dag {
    nodes: Vec<Node>,
    /// What each virtual register is live in from.
    virtuals: Vec<Option<RegisterId>>,
    fixed_objects: Vec<HandPlace>,
    /// The registers that the callee stores into its fixed objects, with the bytes that each fills.
    homed: Vec<(Range<i64>, RegisterId, Span)>,
    /// Where each outgoing part was put.
    pub sent: Vec<(u32, HandPlace, Span)>,
    /// The function of each store, and whether it may be repeated or skipped.
    pub stores: Vec<(Option<FunctionId>, bool)>,
    pub first_live_in: Option<Span>,
    /// What each store to a `va_list` writes, if that is certain.
    pub va_list_writes: Vec<Spanned<Option<VaRead>>>,
    /// The mask of the call, which the lowering may go on editing.
    pub mask: Option<Spanned<Value>>,
    /// The caller has set aside the stack for its arguments.
    pub is_framed: bool,
    /// The first function that moved a value.
    pub mover: Option<FunctionId>,
}

impl Dag {
    fn add(&mut self, node: Node) -> Value {
        if self.nodes.is_empty() {
            self.nodes.reserve(USUAL_NODES);
        }
        self.nodes.push(node);
        Item::Node(Some(self.nodes.len() as u32 - 1)).into()
    }

    pub(crate) fn add_operation(&mut self, opcode: &'static str) -> Value {
        self.add(Node { opcode: Some(opcode), ..Node::default() })
    }

    pub(crate) fn add_va_arg(&mut self, ty: ValueType) -> Value {
        self.add(Node { opcode: Some("VAARG"), ty: Some(ty), ..Node::default() })
    }

    pub(crate) fn va_read(&self, value: Value) -> Option<VaRead> {
        self.node(value)?.va_read
    }

    pub(crate) fn add_part(&mut self, number: u32, ty: ValueType) -> Value {
        self.add(Node {
            opcode: Some("LOAD"),
            ty: Some(ty),
            parts: [number].into_iter().collect(),
            ..Node::default()
        })
    }

    fn node(&self, value: Value) -> Option<&Node> {
        if let Value::Host(Item::Node(Some(index))) = value { self.nodes.get(index as usize) } else { None }
    }

    /// The start of a byval object may come in registers, which the callee then stores there.
    pub(crate) fn with_homed(&self, places: Vec<(HandPlace, Span)>) -> Vec<(HandPlace, Span)> {
        let [(HandPlace::Stack { offset, size }, span)] = places[..] else { return places };
        let end = offset.wrapping_add(size as i64);
        let own = self.homed.iter().filter(|it| (offset..end).contains(&it.0.start));
        let start = own.clone().map(|it| it.0.end).fold(offset, i64::max);
        let rest =
            (start < end).then(|| (HandPlace::Stack { offset: start, size: end.abs_diff(start) }, span));
        own.map(|it| (HandPlace::Register(it.1), it.2)).chain(rest).collect()
    }

    /// Where an incoming value comes from.
    pub(crate) fn places(&self, value: Value) -> Vec<(HandPlace, Span)> {
        match value.cause() {
            Some(cause) => vec![(HandPlace::Unknown(cause), cause)],
            None => self.node(value).map_or_else(Vec::new, |node| node.places.to_vec()),
        }
    }
}

pub(crate) fn is_instance(dag: &Dag, node: Option<u32>, class: &str) -> Option<bool> {
    let opcode = node.map_or(Some(""), |index| dag.nodes[index as usize].opcode)?;
    Some(class.strip_suffix("SDNode")?.eq_ignore_ascii_case(opcode))
}

pub(crate) fn node_method(run: &mut Eval, index: Option<u32>, name: &str, arguments: &[Arg]) -> Found {
    let own = Value::from(Item::Node(index));
    let (opcode, ty, constant) =
        run.host.session.dag.node(own).map_or((None, None, None), |it| (it.opcode, it.ty, it.constant));
    Ok(match name {
        "getNode" => Some(index.map_or(Value::Null, |_| own)),
        "getValue" if arguments.first().and_then(|it| it.value.number()) == Some(0) => Some(own),
        "getOperand" if opcode == Some("VAARG") => {
            let is_list = arguments.first().and_then(|it| it.value.number()) == Some(1);
            Some(
                run.host
                    .session
                    .dag
                    .add(Node { va_read: is_list.then_some(VaRead::List), ..Node::default() }),
            )
        }
        "getValue" | "getOperand" if opcode != Some("Constant") => {
            Some(run.host.session.dag.add(Node::default()))
        }
        "getValueType" | "getSimpleValueType" => ty.map(Value::from),
        "getValueSizeInBits" => ty.map(|ty| Value::size(ty.bits())),
        "getOpcode" => opcode.map(|opcode| Value::Symbol(opcode.into())),
        "isUndef" => Some(false.into()),
        "getZExtValue" | "getSExtValue" => constant.map(Value::int),
        "getGlobal" => run.host.session.callee,
        _ => None,
    })
}

/// Once every part has a location, what follows only carries that out.
fn start_moving(run: &mut Eval) -> Run<()> {
    let function = run.own_function();
    let session = &mut *run.host.session;
    session.dag.mover = session.dag.mover.or(function);
    let is_done = session.complete_state().is_some() && !session.has_copies(&run.host.state.locations);
    if is_done && session.extent != Extent::End { Err(Halt::Finished) } else { Ok(()) }
}

pub(crate) fn method(run: &mut Eval, receiver: Value, name: &str, arguments: &[Arg]) -> Found {
    if run.host.session.parts.is_none() {
        return Ok(None);
    }
    let moves = matches!(
        name,
        "addLiveIn"
            | "createVirtualRegister"
            | "CreateFixedObject"
            | "getCopyFromReg"
            | "getCopyToReg"
            | "getStore"
            | "getTruncStore"
            | "getCALLSEQ_START"
            | "handleAssignments"
    );
    // A caller knows the size of its frame only once it has chosen how to pass its arguments.
    let is_framed = name == "getCALLSEQ_START" && run.host.state.direction == Direction::Arguments;
    run.host.session.dag.is_framed |= is_framed;
    if is_framed && run.host.session.wants_only_the_choice() {
        return Err(Halt::Finished);
    }
    if moves {
        start_moving(run)?;
    }
    let (site, value) = (run.site, |index: usize| arguments.get(index).map_or(Value::Void, |it| it.value));
    let register =
        |index| value(index).number().and_then(|number| register_of(run.host.state.target, number));
    Ok(Some(match name {
        "addLiveIn" | "createVirtualRegister" => {
            let physical = register(0);
            run.host.session.moves.live_ins.extend(physical.map(|value| Spanned { value, span: site }));
            let dag = &mut run.host.session.dag;
            dag.first_live_in = dag.first_live_in.or((name == "addLiveIn").then_some(site));
            match value(1)
                .number()
                .and_then(|number| dag.virtuals.get_mut(usize::try_from(number - FIRST_VIRTUAL).ok()?))
            {
                Some(known) => *known = physical,
                None => dag.virtuals.push(physical),
            }
            Value::unsigned((FIRST_VIRTUAL as usize + dag.virtuals.len() - 1) as u32)
        }
        "handleAssignments" => true.into(),
        "getRegisterMask" => {
            let mask = Spanned { value: value(0), span: site };
            run.host.session.dag.mask = run.be_certain().is_ok().then_some(mask);
            run.host.session.dag.add(Node::default())
        }
        "CreateFixedObject" => {
            let known = value(0)
                .number()
                .zip(value(1).number())
                .map(|(size, offset)| HandPlace::Stack { offset, size: size as u64 });
            let objects = &mut run.host.session.dag.fixed_objects;
            objects.push(known.unwrap_or(HandPlace::Unknown(value(1).cause().unwrap_or(site))));
            Value::int(-(objects.len() as i64))
        }
        "getCALLSEQ_END"
            if run.host.session.extent != Extent::End
                && !run.host.session.dag.sent.is_empty()
                && run.be_certain().is_ok() =>
        {
            return Err(Halt::Finished);
        }
        _ if name.starts_with("get")
            && (moves || receiver.object().is_some_and(|it| is_a(run, it, name!("SelectionDAG")))) =>
        {
            let node = make_node(run, name, arguments);
            if moves && run.host.session.has_chosen_by_hand() {
                return Err(Halt::Finished);
            }
            run.host.session.dag.add(node)
        }
        _ => return Ok(None),
    }))
}

fn make_node(run: &mut Eval, name: &str, arguments: &[Arg]) -> Node {
    let (site, target, function) = (run.site, run.host.state.target, run.own_function());
    let uncertainty =
        run.be_certain().err().map(|halt| if let Halt::NeedsValue(cause) = halt { cause } else { site });
    let value = |index: usize| arguments.get(index).map_or(Value::Void, |it| it.value);
    let mut listed = SmallVec::<[Value; 8]>::new();
    for argument in arguments {
        match argument.value {
            Value::List(list) => listed.extend_from_slice(&run.heap.list(list).items),
            single => listed.push(single),
        }
    }
    let Session { dag, moves, .. } = &mut *run.host.session;
    let node = |value| dag.node(value).cloned().unwrap_or_default();
    let ty = listed.iter().find_map(|&it| type_of(it));
    let unknown = |value: Value| HandPlace::Unknown(value.cause().unwrap_or(site));
    let plain = Node { ty, ..Node::default() };
    let (sent, place) = match name {
        "getConstant" | "getSignedConstant" | "getTargetConstant" | "getIntPtrConstant" => {
            return Node { opcode: Some("Constant"), constant: value(0).number(), ..plain };
        }
        "getFrameIndex" => {
            let object =
                value(0).number().and_then(|index| dag.fixed_objects.get(usize::try_from(-1 - index).ok()?));
            let place = object.copied().or(value(0).cause().map(HandPlace::Unknown));
            return Node {
                opcode: Some("FrameIndex"),
                places: place.map(|it| (it, site)).into_iter().collect(),
                ..plain
            };
        }
        // The only register that a lowering reads without making it live is the stack pointer.
        "getRegister" => {
            moves.stack_pointer =
                moves.stack_pointer.or(value(0).number().and_then(|it| register_of(target, it)));
            return Node { address: Some(0), ..plain };
        }
        "getCopyFromReg" => {
            dag.first_live_in = dag.first_live_in.or(Some(site));
            let Some(index) =
                value(2).number().map_or(Some(usize::MAX), |it| usize::try_from(it - FIRST_VIRTUAL).ok())
            else {
                moves.stack_pointer =
                    moves.stack_pointer.or(value(2).number().and_then(|it| register_of(target, it)));
                return Node { address: Some(0), ..plain };
            };
            let place =
                dag.virtuals.get(index).copied().flatten().map_or(unknown(value(2)), HandPlace::Register);
            return Node { places: [(place, site)].into_iter().collect(), ..plain };
        }
        "getCopyToReg" => {
            let register = value(2).number().and_then(|number| register_of(target, number));
            let is_other = uncertainty.is_none() && dag.node(value(3)).is_some_and(|it| it.parts.is_empty());
            moves
                .other_copies
                .extend(register.filter(|_| is_other).map(|value| Spanned { value, span: site }));
            (node(value(3)), register.map_or(unknown(value(2)), HandPlace::Register))
        }
        "getStore" | "getTruncStore" => {
            let (stored, target_node) = (node(value(2)), node(value(3)));
            let address = target_node.address;
            let size = ty.or(stored.ty).map_or(1, ValueType::store_size);
            let is_list = node(value(3)).va_read == Some(VaRead::List);
            let written = Spanned { value: stored.va_read.filter(|_| uncertainty.is_none()), span: site };
            dag.va_list_writes.extend(is_list.then_some(written));
            if let (&[(HandPlace::Register(register), span)], &[(HandPlace::Stack { offset, .. }, _)], None) =
                (&stored.places[..], &target_node.places[..], uncertainty)
            {
                let start = offset.wrapping_add(target_node.shift);
                dag.homed.push((start..start.wrapping_add(size as i64), register, span));
            }
            dag.stores.push((function, uncertainty.is_some()));
            (stored, address.map_or(unknown(value(3)), |offset| HandPlace::Stack { offset, size }))
        }
        "getLoad" | "getExtLoad" => {
            let address = node(value(if name == "getLoad" { 3 } else { 4 }));
            let size = listed.iter().rev().find_map(|&it| type_of(it)).map(|it| it.store_size() as i64);
            if let (&[(HandPlace::Stack { offset, .. }, _)], Some(size)) = (&address.places[..], size) {
                let start = offset.wrapping_add(address.shift);
                moves.loads.push(Spanned { value: start..start.wrapping_add(size), span: site });
            }
            let va_read = match address.va_read {
                Some(VaRead::List) => Some(VaRead::Cursor(0)),
                Some(VaRead::Cursor(_)) => Some(VaRead::Slot),
                Some(VaRead::Slot) => Some(VaRead::Pointee),
                _ => None,
            };
            return Node { va_read, ..combine(dag, name, &listed, plain) };
        }
        "getCALLSEQ_START" | "getCALLSEQ_END" | "getTokenFactor" | "getMemcpy" => return plain,
        _ => return combine(dag, name, &listed, plain),
    };
    let place = uncertainty.map_or(place, HandPlace::Unknown);
    dag.sent.extend(sent.parts.iter().map(|&part| (part, place, site)));
    Node::default()
}

fn distinct<'a, T: Copy + Eq + Hash + 'a>(lists: impl Iterator<Item = &'a [T]>) -> SmallVec<[T; 2]> {
    let (mut items, mut seen) = (SmallVec::new(), FxHashSet::default());
    lists.for_each(|list| items.extend_from_slice(list));
    if items.len() > 1 {
        items.retain(|item| seen.insert(*item));
    }
    items
}

/// Any other node is made from all its operands.
fn combine(dag: &Dag, name: &str, values: &[Value], plain: Node) -> Node {
    let operands = values.iter().filter_map(|&value| dag.node(value));
    let is_sum = matches!(name, "getMemBasePlusOffset" | "getObjectPtrOffset")
        || values
            .first()
            .and_then(|it| it.symbol())
            .is_some_and(|opcode| matches!(&*opcode, "ADD" | "PTRADD"));
    let distance = operands.clone().find_map(|it| it.constant).or(values.iter().find_map(|it| it.number()));
    let address = operands.clone().find_map(|it| it.address).zip(distance).filter(|_| is_sum);
    let added = distance.filter(|_| is_sum);
    let va_read = operands.clone().find_map(|it| it.va_read).and_then(|read| match read {
        VaRead::Cursor(bytes) => Some(VaRead::Cursor(bytes.wrapping_add(added?))),
        VaRead::List => None,
        value => Some(value),
    });
    Node {
        va_read,
        shift: operands.clone().map(|it| it.shift).chain(added).fold(0, i64::wrapping_add),
        ty: plain.ty.or(operands.clone().next().and_then(|it| it.ty)),
        address: address.map(|(base, distance)| base.wrapping_add(distance)),
        places: distinct(operands.clone().map(|it| &it.places[..])),
        parts: distinct(operands.clone().map(|it| &it.parts[..])),
        ..plain
    }
}
