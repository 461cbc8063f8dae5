"""What JavaScript's own globals are, and what its collections hand out."""

import re

from workbench.languages.routes import FUNCTION, LIST, TUPLE, builtin
from workbench.languages.walking.library import (
    FIRST,
    ITSELF,
    SECOND,
    Library,
    calls_back,
    list_of,
    pair,
    returns,
)

# Not `window` or `globalThis`, whose members may be anybody's.
GLOBALS = frozenset(
    """AbortController AbortSignal AggregateError Array ArrayBuffer Atomics BigInt Blob Boolean
    Buffer CustomEvent DataView Date Error Event EventTarget Float32Array Float64Array FormData
    Function Headers Int8Array Int16Array Int32Array Intl JSON Map Math Number Object Promise Proxy
    RangeError ReadableStream ReferenceError Reflect RegExp Request Response Set String Symbol
    SyntaxError TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array Uint16Array
    Uint32Array WeakMap WeakRef WeakSet WebSocket Worker XMLHttpRequest atob btoa clearImmediate
    clearInterval clearTimeout console crypto decodeURI decodeURIComponent document encodeURI
    encodeURIComponent eval fetch isFinite isNaN localStorage navigator parseFloat parseInt
    performance process queueMicrotask requestAnimationFrame require sessionStorage setImmediate
    setInterval setTimeout structuredClone""".split()  # noqa: SIM905
)
GLOBAL_TYPE = re.compile(
    r"(?:HTML|SVG)\w*Element|Element|Node|Document|\w+Event|RegExp\w+Array|DOM\w+"
)
PRIMITIVES = frozenset({"string", "number", "boolean", "bigint", "symbol", LIST, TUPLE, FUNCTION})
PRIMITIVE_MEMBERS = frozenset(
    """apply at bind call charAt concat endsWith entries every fill filter find findIndex flat
    flatMap forEach includes indexOf join keys length map match name pop push reduce repeat replace
    reverse search shift slice some sort splice split startsWith substring toFixed toLowerCase
    toString toUpperCase trim unshift valueOf values""".split()  # noqa: SIM905
)

_ITERABLES = """Iterable IterableIterator Iterator Generator AsyncIterable AsyncIterableIterator
    AsyncGenerator"""

LIBRARY = Library(
    {
        f"{LIST} Array ReadonlyArray ArrayLike": {
            "(element) (index)": FIRST,
            "pop shift at": returns(FIRST),
            "slice splice concat reverse toReversed values": returns(ITSELF),
            "forEach some every findIndex findLastIndex": calls_back(FIRST),
            "map flatMap": calls_back(FIRST, result=list_of(None)),
            "find findLast": calls_back(FIRST, result=FIRST),
            "filter": calls_back(FIRST, result=ITSELF),
            "sort toSorted": calls_back(FIRST, FIRST, result=ITSELF),
            "reduce reduceRight": calls_back(None, FIRST),
            "entries": returns(list_of(pair(None, FIRST))),
        },
        "Set ReadonlySet WeakSet": {
            "(element)": FIRST,
            "forEach": calls_back(FIRST),
            "values keys": returns(builtin("Iterable", FIRST)),
        },
        "Map ReadonlyMap WeakMap": {
            "(element)": pair(FIRST, SECOND),
            "get": returns(SECOND),
            "forEach": calls_back(SECOND, FIRST),
            "keys": returns(builtin("Iterable", FIRST)),
            "values": returns(builtin("Iterable", SECOND)),
            "entries": returns(ITSELF),
        },
        "Record": {"(index)": SECOND},
        _ITERABLES: {"(element)": FIRST},
        "Promise PromiseLike": {
            "(await)": FIRST,
            "then": calls_back(FIRST, result=builtin("Promise")),
            "finally": returns(ITSELF),
        },
        "WeakRef": {"deref": returns(FIRST)},
        "string": {
            "trim slice substring replace replaceAll toLowerCase toUpperCase": returns(ITSELF),
            "split": returns(list_of(ITSELF)),
        },
    }
)
