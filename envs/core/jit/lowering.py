"""From a typed kernel to LLVM code, in far fewer instructions than Numba's. See `pipeline.py`.

Numba gives each variable and each use of an array a place on the stack, and spreads a named tuple
over as many arguments as it has words. LLVM then spends most of its time undoing that. Whatever
has no short form here is left to Numba.
"""

import hashlib
import operator
from collections import Counter
from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, funcdesc, imputils, ir, itanium_mangler, lowering, types
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.callconv import RETCODE_NONE, RETCODE_OK
from numba.cpython.builtins import do_minmax

from .inference import NUMBERS, is_arithmetic

WORD, INT32 = cgutils.intp_t, cgutils.int32_t
ZERO, ONE = WORD(0), WORD(1)
PAIR = ("pair_first", "pair_second")
POWERS = (operator.pow, operator.ipow)


def lower(state: Any) -> tuple[Any, Any]:
    """Add the kernel to the compiler's library. Return Numba's lowerer, and how to call it."""
    description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
        state.func_ir,
        state.typemap,
        state.return_type,
        state.calltypes,
        mangler=_short_name,
        inline=state.flags.forceinline,
        noalias=False,
        abi_tags=(),
    )
    kinds = description.argtypes
    description.argtypes = tuple(types.voidptr if _is_bundle(kind) else kind for kind in kinds)
    with state.targetctx.push_code_library(state.library):
        lowerer = _Lowerer(state.targetctx, state.library, description, state.func_ir)
        lowerer.lower()
    return lowerer, _caller(description, kinds, state.library, lowerer.can_fail())


def _short_name(name: str, kinds: Any, *, abi_tags: Any, uid: int) -> str:
    """Numba's names spell out every field of every record."""
    digest = hashlib.sha256(" ".join(kind.name for kind in kinds).encode()).hexdigest()[:16]
    return itanium_mangler.mangle(name, [], abi_tags=[digest], uid=uid)


def _is_bundle(kind: Any) -> bool:
    """A named tuple with arrays in it is kept in memory, and passed by its address."""
    is_named = isinstance(kind, types.BaseNamedTuple)
    return is_named and any(isinstance(item, types.Array) for item in kind)


def _address_of(builder: Any, bundle: Any) -> Any:
    if hasattr(bundle, "address"):
        return bundle.address
    with builder.goto_entry_block():
        address = builder.alloca(bundle.type)
    builder.store(bundle, address)
    return address


def _caller(description: Any, kinds: Any, library: Any, can_fail: bool) -> Any:
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        values = [
            builder.bitcast(_address_of(builder, value), cgutils.voidptr_t)
            if _is_bundle(kind)
            else value
            for kind, value in zip(kinds, values, strict=True)
        ]
        if can_fail or isinstance(description.restype, types.Optional):
            return imputils.user_function(description, ())(context, builder, signature, values)
        function = builder.module.globals.get(description.mangled_name)
        function = function or context.declare_function(builder.module, description)
        with builder.goto_entry_block():
            result = builder.alloca(function.args[0].type.pointee)
        words = context.get_arg_packer(description.argtypes).as_arguments(builder, values)
        builder.call(function, [result, function.args[1].type(None), *words])
        if description.restype == types.none:
            return context.get_dummy_value()
        value = context.get_returned_value(builder, description.restype, builder.load(result))
        return imputils.impl_ret_new_ref(context, builder, description.restype, value)

    call.signature, call.libs = kinds, (library,)  # type: ignore[attr-defined]
    return call


class _Lowerer(lowering.Lower):
    def init(self) -> None:
        self._assignments = Counter(
            assignment.target.name
            for block in self.blocks.values()
            for assignment in block.find_insts(ir.Assign)
        )
        self._values: dict[str, Any] = {}  # of the variables that are assigned once
        self._addresses: dict[str, Any] = {}  # of the bundles among them
        self._constants: dict[tuple[Any, int], Any] = {}

    def can_fail(self) -> bool:
        ends = (block.terminator for block in self.function.blocks)
        codes = (end.return_value for end in ends if isinstance(end, llvm.Ret))
        return any(code is not RETCODE_OK and code is not RETCODE_NONE for code in codes)

    def emit_environment_object(self) -> None:
        """Only a kernel that reaches into Python needs one."""

    def lower_function_body(self) -> Any:
        """Blocks go in an order in which each value is made before it is used."""
        self.blkmap = {
            label: self.function.append_basic_block(f"B{label}") for label in self.blocks
        }
        self.pyapi, entry = None, self.builder.block
        for label in compute_cfg_from_blocks(self.func_ir.blocks).topo_order():
            self.builder.position_at_end(self.blkmap[label])
            for statement in self.blocks[label].body:
                self.loc = statement.loc
                self._lower_statement(statement)
        for block in self.blkmap.values():
            if not block.is_terminated:
                llvm.IRBuilder(block).unreachable()
        if "numba_gil_ensure" in self.module.globals:
            super().emit_environment_object()
        return entry

    def _lower_statement(self, statement: Any) -> None:
        if not isinstance(statement, ir.Assign):
            return self.lower_inst(statement)
        name, source = statement.target.name, statement.value
        kind = self.typeof(name)
        if isinstance(source, ir.Arg) and _is_bundle(self.typeof(f"arg.{source.name}")):
            return self.storevar(self._bundle_argument(source, kind), name)
        if isinstance(source, ir.Const | ir.Global | ir.FreeVar):
            return self.storevar(self._constant(kind, source.value), name)
        return self.storevar(self.lower_assign(kind, statement), name)

    # Variables

    def storevar(self, value: Any, name: str, argidx: Any = None) -> None:
        if self._assignments[name] > 1:
            self.builder.store(value, self.getvar(name))
        elif _is_bundle(self.typeof(name)):
            self._addresses[name] = _address_of(self.builder, value)
        else:
            self._values[name] = value

    def loadvar(self, name: str) -> Any:
        if name in self._values:
            return self._values[name]
        if name in self._addresses:
            return self._load_bundle(self._addresses[name])
        return self.builder.load(self.getvar(name))

    def delvar(self, name: str) -> None:
        """There is no reference to give up."""

    def getvar(self, name: str) -> Any:
        if name not in self.varmap:
            assert self._assignments[name] != 1, f"{name} is used before it is assigned"
            kind = self.context.get_value_type(self.typeof(name))
            self.varmap[name] = cgutils.alloca_once(self.builder, kind)
        return self.varmap[name]

    def _load_bundle(self, address: Any) -> Any:
        bundle = self.builder.load(address)
        bundle.address = address
        return bundle

    def _bundle_argument(self, argument: Any, kind: Any) -> Any:
        given, pointer = self.typeof(f"arg.{argument.name}"), self.fnargs[argument.index]
        layout = self.context.get_value_type(given)
        address = self.builder.bitcast(pointer, layout.as_pointer())
        if self.fndesc.inline:
            bundle = self._load_bundle(address)
        elif all(isinstance(member, types.Array) for member in given):
            bundle = self.builder.load(address)  # a loop over rows is faster with its own copy
        else:
            pointer.add_attribute("noalias")
            pointer.attributes.dereferenceable = self.context.get_abi_sizeof(layout)
            bundle = self._load_bundle(address)
        return self.context.cast(self.builder, bundle, given, kind)

    def _constant(self, kind: Any, value: Any) -> Any:
        if not isinstance(kind, types.Array | types.BaseTuple):
            return self.context.get_constant_generic(self.builder, kind, value)
        key = kind, id(value)
        if key not in self._constants:
            with self.builder.goto_entry_block():
                self._constants[key] = self.context.get_constant_generic(self.builder, kind, value)
        return self._constants[key]

    def _cast(self, variable: Any, kind: Any) -> Any:
        value = self.loadvar(variable.name)
        return self.context.cast(self.builder, value, self.typeof(variable.name), kind)

    # Expressions

    def lower_expr(self, kind: Any, expr: Any) -> Any:
        value = None
        if expr.op == "getattr":
            value = self._field(kind, expr.value.name, expr.attr)
        elif expr.op == "call" and self._is_plain_range(expr):
            value = self._range(expr)
        elif expr.op == "getiter" and hasattr(self._values.get(expr.value.name), "ends"):
            value = self._start_counting(kind, *self._values[expr.value.name].ends)
        elif expr.op == "iternext" and hasattr(self._values.get(expr.value.name), "counter"):
            value = self._count_on(kind, *self._values[expr.value.name].counter)
        elif expr.op in PAIR:
            value = self.builder.extract_value(self.loadvar(expr.value.name), PAIR.index(expr.op))
        return super().lower_expr(kind, expr) if value is None else value

    def _field(self, kind: Any, name: str, field: str) -> Any:
        """A member of a bundle, or an array within a record."""
        owner, builder = self.typeof(name), self.builder
        if name in self._addresses and field in owner.fields:
            place = owner.fields.index(field)
            address = builder.gep(self._addresses[name], [INT32(0), INT32(place)], inbounds=True)
            return self.context.cast(builder, builder.load(address), owner[place], kind)
        if isinstance(owner, types.Record) and isinstance(kind, types.NestedArray):
            model = self.context.data_model_manager[kind]
            item = self.context.get_data_type(kind.dtype)
            data = cgutils.get_record_member(builder, self.loadvar(name), owner.offset(field), item)
            sizes = {
                "nitems": kind.nitems,
                "itemsize": self.context.get_abi_sizeof(item),
                "shape": kind.shape,
                "strides": kind.strides,
            }
            empty = model.get_value_type()([sizes.get(member) for member in model._fields])
            return builder.insert_value(empty, data, model.get_field_position("data"))
        return None

    def lower_binop(self, kind: Any, expr: Any, operation: Any) -> Any:
        """Numba looks for a special case for each constant operand, and only powers have one."""
        signature = self.fndesc.calltypes[expr]
        if operation in POWERS or not all(isinstance(item, NUMBERS) for item in signature.args):
            return super().lower_binop(kind, expr, operation)
        operands = [*map(self._cast, (expr.lhs, expr.rhs), signature.args)]
        value = self.context.get_function(operation, signature)(self.builder, operands)
        return self.context.cast(self.builder, value, signature.return_type, kind)

    def _lower_call_normal(self, function: Any, expr: Any, signature: Any) -> Any:
        if not is_arithmetic(function, signature.args):
            return super()._lower_call_normal(function, expr, signature)
        context, builder, kinds = self.context, self.builder, signature.args
        values = self.fold_call_args(function, signature, expr.args, expr.vararg, expr.kws)
        if function.typing_key is int:
            return context.cast(builder, values[0], kinds[0], signature.return_type)
        beats = operator.gt if function.typing_key is max else operator.lt
        return do_minmax(context, builder, kinds, values, beats)

    # Items of arrays

    def lower_getitem(self, kind: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        address = self._item_address(array, index, signature)
        if address is None:
            return super().lower_getitem(kind, expr, array, index, signature)
        item = signature.args[0].dtype
        value = self.context.unpack_value(self.builder, item, address)
        return self.context.cast(self.builder, value, item, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        is_number = isinstance(signature.args[2], types.Number | types.Boolean)
        address = self._item_address(array, index, signature) if is_number else None
        if address is None:
            return super().lower_setitem(array, index, value, signature)
        given, item = signature.args[2], signature.args[0].dtype
        number = self.context.cast(self.builder, self._cast(value, given), given, item)
        return self.context.pack_value(self.builder, item, number, address)

    def _item_address(self, array: Any, index: Any, signature: Any) -> Any:
        """Where one item of a contiguous array is; None for any other indexing."""
        builder, (kind, index_kind) = self.builder, signature.args[:2]
        is_tuple = isinstance(index_kind, types.BaseTuple)
        axes = [*index_kind] if is_tuple else [index_kind]
        is_contiguous = isinstance(kind, types.Array) and kind.layout == "C" and kind.aligned
        is_item = is_contiguous and len(axes) == kind.ndim > 0
        if not is_item or not all(isinstance(axis, types.Integer) for axis in axes):
            return None
        model = self.context.data_model_manager[kind]
        whole, given, offset = self._cast(array, kind), self._cast(index, index_kind), None
        for place, axis in enumerate(axes):
            at = builder.extract_value(given, place) if is_tuple else given
            at = self.context.cast(builder, at, axis, types.intp if axis.signed else types.uintp)
            length = builder.extract_value(whole, [model.get_field_position("shape"), place])
            if axis.signed:
                at = builder.select(builder.icmp_signed("<", at, ZERO), builder.add(at, length), at)
            offset = at if offset is None else builder.add(builder.mul(offset, length), at)
        return builder.gep(builder.extract_value(whole, model.get_field_position("data")), [offset])

    # Loops over a range with no step

    def _is_plain_range(self, call: Any) -> bool:
        is_range = getattr(self.typeof(call.func.name), "typing_key", None) is range
        is_of_words = self.fndesc.calltypes[call].return_type == types.RangeType(types.intp)
        return is_range and is_of_words and len(call.args) < 3 and not call.vararg

    def _range(self, call: Any) -> Any:
        start, stop = [ZERO, *(self._cast(end, types.intp) for end in call.args)][-2:]
        value = cgutils.make_anonymous_struct(self.builder, [start, stop, ONE])
        value.ends = start, stop
        return value

    def _start_counting(self, kind: Any, start: Any, stop: Any) -> Any:
        """Make Numba's own iterator, without the division that a step would need."""
        builder = self.builder
        count = builder.sub(stop, start)
        count = builder.select(builder.icmp_signed(">", count, ZERO), count, ZERO)
        at, left = (cgutils.alloca_once_value(builder, first) for first in (start, count))
        iterator = cgutils.make_anonymous_struct(builder, [at, stop, ONE, left])
        iterator.counter = at, left
        return iterator

    def _count_on(self, kind: Any, at: Any, left: Any) -> Any:
        builder = self.builder
        number, count = builder.load(at), builder.load(left)
        builder.store(builder.add(number, ONE, flags=["nsw"]), at)
        builder.store(builder.sub(count, ONE, flags=["nsw"]), left)
        return cgutils.make_anonymous_struct(
            builder, [number, builder.icmp_signed(">", count, ZERO)]
        )
