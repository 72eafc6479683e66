"""Vector primitives for kernels. Each has a plain NumPy body, used when the JIT is off, and an LLVM one.

Bitsets are padded to whole vectors of `VECTOR_WORDS` words. LLVM lowers the vectors to whatever the processor has.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from patternmine.numeric.bitsets import VECTOR_WORDS
from patternmine.runtime.jit import Function

BLOCK_BYTES = 64

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, VECTOR_WORDS)
_BLOCK = ir.VectorType(ir.IntType(8), BLOCK_BYTES)


def compiled_as(generate: Callable[..., Any], returns: Any) -> Callable[[Function], Function]:
    """Compile calls as `generate(builder, ...)`, which gets each array as a pointer and each number as 64 bits."""

    def register(function: Function) -> Function:
        def typer(*arguments: Any) -> Any:
            return returns

        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else context.cast(builder, value, kind, types.float64 if isinstance(kind, types.Float) else types.int64)
                for kind, value in zip(signature.args, arguments, strict=True)
            ]
            return generate(builder, *values) or context.get_dummy_value()

        typer.__wrapped__ = function  # type: ignore[attr-defined]
        type_callable(function)(lambda context: typer)
        lower_builtin(function, types.VarArg(types.Any))(lower)
        return function

    return register


def pointer(builder: Any, data: Any, index: Any, kind: Any = _VECTOR) -> Any:
    return builder.bitcast(builder.gep(data, [index]), kind.as_pointer())


def _load(builder: Any, data: Any, start: Any, word: Any) -> Any:
    return builder.load(pointer(builder, data, builder.add(start, word)), align=8)


def _call(builder: Any, name: str, returns: Any, vector: Any) -> Any:
    declared = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(returns, [_VECTOR]), f"llvm.{name}.v{VECTOR_WORDS}i64"
    )
    return builder.call(declared, [vector])


def _intersect(builder: Any, bits: Any, left: Any, right: Any, target: Any, words: Any) -> Any:
    total = cgutils.alloca_once_value(builder, _VECTOR(None))
    with cgutils.for_range_slice(builder, _WORD(0), words, _WORD(VECTOR_WORDS)) as (word, _):
        both = builder.and_(_load(builder, bits, left, word), _load(builder, bits, right, word))
        builder.store(both, pointer(builder, bits, builder.add(target, word)), align=8)
        builder.store(builder.add(builder.load(total), _call(builder, "ctpop", _VECTOR, both)), total)
    return _call(builder, "vector.reduce.add", _WORD, builder.load(total))


@compiled_as(_intersect, types.int64)
def intersect(bits: np.ndarray, left: int, right: int, target: int, words: int) -> int:
    """Store the AND of two bitsets at `target`, and count its bits."""
    both = bits[left : left + words] & bits[right : right + words]
    bits[target : target + words] = both
    return int(np.bitwise_count(both).sum())


def _sticks_out(builder: Any, bits: Any, inner: Any, outer: Any) -> Any:
    extra = builder.and_(_load(builder, bits, inner, _WORD(0)), builder.not_(_load(builder, bits, outer, _WORD(0))))
    return builder.icmp_unsigned("!=", _call(builder, "vector.reduce.or", _WORD, extra), _WORD(0))


@compiled_as(_sticks_out, types.boolean)
def sticks_out(bits: np.ndarray, inner: int, outer: int) -> bool:
    """Whether the vector at `inner` has a bit that the one at `outer` lacks."""
    return bool((bits[inner : inner + VECTOR_WORDS] & ~bits[outer : outer + VECTOR_WORDS]).any())


def _copy_block(builder: Any, source: Any, start: Any, target: Any, position: Any) -> None:
    block = builder.load(pointer(builder, source, start, _BLOCK), align=1)
    builder.store(block, pointer(builder, target, position, _BLOCK), align=1)


@compiled_as(_copy_block, types.none)
def copy_block(source: np.ndarray, start: int, target: np.ndarray, position: int) -> None:
    """Copy `BLOCK_BYTES` bytes with no loop. Both arrays must have that much room."""
    size = BLOCK_BYTES // source.itemsize
    target[position : position + size] = source[start : start + size]


def _load_word(builder: Any, text: Any, start: Any) -> Any:
    return builder.load(pointer(builder, text, start, _WORD), align=1)


@compiled_as(_load_word, types.uint64)
def load_word(text: np.ndarray, start: int) -> np.uint64:
    """Eight bytes from any position as one number."""
    return text[start : start + 8].view(np.uint64)[0]


@compiled_as(lambda builder, word: builder.ctpop(word), types.int64)
def count_bits(word: np.uint64) -> int:
    return int(word).bit_count()
