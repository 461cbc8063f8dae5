"""What the JDK's common types are, and what they hand out."""

from workbench.languages.routes import FUNCTION, LIST, builtin
from workbench.languages.walking.library import FIRST, ITSELF, SECOND, Library, calls_back, returns

VARIADIC = "..."
"""The builtin type of a last parameter that takes any number of arguments."""
ARITHMETIC = "+"
"""The builtin type of an operator's result, which the types of its operands decide."""

WIDENING = ("byte", "short", "int", "long", "float", "double")
BOXES = {name: name.title() for name in (*WIDENING, "boolean")} | {
    "int": "Integer",
    "char": "Character",
}
OBJECT_METHODS = frozenset(
    {"toString", "equals", "hashCode", "getClass", "clone", "notify", "notifyAll", "wait"}
)

_DERIVED_FROM = {
    "": """Object Class Iterable Iterator Map Entry Optional Stream Throwable Number
    CharSequence Comparable Serializable Cloneable Runnable Callable AutoCloseable Appendable
    Type Enum File Path URL URI UUID Date Locale Charset Pattern Comparator Function
    BiFunction Supplier Consumer BiConsumer Predicate Boolean Character Field Method
    Constructor Annotation Duration Instant ByteBuffer Readable Flushable""",
    "Number Comparable": "Byte Short Integer Long Float Double BigInteger BigDecimal",
    "Number": "AtomicInteger AtomicLong",
    "CharSequence Comparable": "String",
    "CharSequence Appendable": "StringBuilder StringBuffer",
    "Iterable": "Collection",
    "Collection": "List Set Queue",
    "Queue": "Deque",
    "Deque": "ArrayDeque",
    "List": "ArrayList AbstractList Vector CopyOnWriteArrayList",
    "List Deque": "LinkedList",
    "Set": "HashSet AbstractSet SortedSet EnumSet",
    "HashSet": "LinkedHashSet",
    "SortedSet": "TreeSet",
    "Map": "HashMap AbstractMap SortedMap ConcurrentMap EnumMap",
    "HashMap": "LinkedHashMap",
    "SortedMap": "TreeMap",
    "ConcurrentMap": "ConcurrentHashMap",
    "AutoCloseable": "Closeable",
    "Closeable": "InputStream",
    "Closeable Flushable": "OutputStream",
    "Closeable Readable": "Reader",
    "Closeable Appendable Flushable": "Writer",
    "Reader": "StringReader BufferedReader InputStreamReader CharArrayReader",
    "Writer": "StringWriter BufferedWriter OutputStreamWriter PrintWriter CharArrayWriter",
    "InputStream": "ByteArrayInputStream FileInputStream",
    "OutputStream": "ByteArrayOutputStream FileOutputStream",
    "Throwable": "Exception Error",
    "Exception": "RuntimeException IOException",
    "RuntimeException": "IllegalArgumentException IllegalStateException",
    "Type": "Class ParameterizedType GenericArrayType WildcardType TypeVariable",
}
SUPERTYPES = {
    name: bases.split() for bases, names in _DERIVED_FROM.items() for name in names.split()
}
"""Of each of these, all the supertypes that are in this table too, but for those in VAGUE."""
VAGUE = frozenset({"Serializable", "Cloneable", "Comparable"})
FINAL = frozenset(
    {"String", "Class", "StringBuilder", "Optional", "UUID", "URL", "URI", *BOXES.values()}
)

JAVA_LANG = frozenset(
    """Math System Thread Void Record Runtime Override Deprecated SuppressWarnings ThreadLocal
    AssertionError NullPointerException UnsupportedOperationException ClassLoader Object Class
    Iterable Throwable Number CharSequence Comparable Runnable AutoCloseable Appendable Enum
    String StringBuilder Exception Error RuntimeException IllegalArgumentException
    IllegalStateException""".split()  # noqa: SIM905
).union(BOXES.values())

_STRING, _INT, _BOOLEAN = builtin("String"), builtin("int"), builtin("boolean")
_OPTIONAL, _STREAM = builtin("Optional", FIRST), builtin("Stream", FIRST)

ANY_MEMBER = {
    "toString": _STRING,
    "getClass": builtin("Class"),
    **dict.fromkeys(
        ("hashCode", "size", "length", "remaining", "ordinal", "indexOf", "intValue"), _INT
    ),
    **dict.fromkeys(("equals", "isEmpty", "contains", "containsKey", "hasNext"), _BOOLEAN),
    **dict.fromkeys(("getName", "getSimpleName", "getMessage"), _STRING),
}
"""What these methods return on whichever of the JDK's types has them."""

LIBRARY = Library(
    {
        LIST: {"(element) (index)": FIRST, "length": _INT, "clone": returns(ITSELF)},
        """Iterable Collection List Set Queue Deque ArrayDeque ArrayList AbstractList
        LinkedList Vector Stack CopyOnWriteArrayList HashSet AbstractSet SortedSet
        NavigableSet EnumSet LinkedHashSet TreeSet BlockingQueue PriorityQueue
        ConcurrentLinkedQueue ConcurrentLinkedDeque ImmutableList ImmutableSet""": {
            "(element)": FIRST,
            "get getFirst getLast peek peekFirst peekLast poll pollFirst "
            "pollLast pop take first last removeFirst removeLast": returns(FIRST),
            "iterator listIterator": returns(builtin("Iterator", FIRST)),
            "stream parallelStream": returns(_STREAM),
            "forEach removeIf": calls_back(FIRST),
            "sort": calls_back(FIRST, FIRST),
            "subList": returns(ITSELF),
        },
        "Iterator ListIterator Enumeration": {"next previous nextElement": returns(FIRST)},
        """Map HashMap AbstractMap SortedMap NavigableMap ConcurrentMap EnumMap LinkedHashMap
        TreeMap ConcurrentHashMap IdentityHashMap WeakHashMap Hashtable ImmutableMap""": {
            "get getOrDefault remove put putIfAbsent computeIfAbsent": returns(SECOND),
            "keySet": returns(builtin("Set", FIRST)),
            "values": returns(builtin("Collection", SECOND)),
            "entrySet": returns(builtin("Set", builtin("Entry", FIRST, SECOND))),
            "forEach": calls_back(FIRST, SECOND),
        },
        "Entry": {"getKey": returns(FIRST), "getValue": returns(SECOND)},
        "Optional": {
            "get orElse orElseGet orElseThrow": returns(FIRST),
            "ifPresent ifPresentOrElse": calls_back(FIRST),
            "map flatMap": calls_back(FIRST, result=builtin("Optional")),
            "filter": calls_back(FIRST, result=ITSELF),
            "stream": returns(_STREAM),
        },
        "Stream": {
            "forEach anyMatch allMatch noneMatch mapToInt mapToLong": calls_back(FIRST),
            "map flatMap": calls_back(FIRST, result=builtin("Stream")),
            "filter peek takeWhile dropWhile": calls_back(FIRST, result=ITSELF),
            "sorted distinct limit skip": returns(ITSELF),
            "findFirst findAny min max": returns(_OPTIONAL),
            "toList": returns(builtin("List", FIRST)),
        },
        "Supplier Callable Future CompletableFuture AtomicReference "
        "ThreadLocal Reference WeakReference SoftReference": {
            "get call join getAndSet": returns(FIRST)
        },
        "CompletableFuture CompletionStage": {
            "thenApply thenAccept thenCompose whenComplete": calls_back(FIRST)
        },
        "Function": {"apply": returns(SECOND)},
        "Function Consumer Predicate UnaryOperator ToIntFunction": {
            "(parameter)": builtin(FUNCTION, None, FIRST)
        },
        "BiFunction BiConsumer BiPredicate": {
            "(parameter)": builtin(FUNCTION, None, FIRST, SECOND)
        },
        "Comparator BinaryOperator": {"(parameter)": builtin(FUNCTION, None, FIRST, FIRST)},
        "Class": {"cast newInstance": returns(FIRST)},
        "String": {
            "substring trim strip replace toLowerCase toUpperCase": returns(ITSELF),
            "charAt": returns(builtin("char")),
        },
        "StringBuilder": {"append": returns(ITSELF)},
    }
)
