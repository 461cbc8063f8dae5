"""What the standard library's wrappers and collections hand out."""

from workbench.languages.routes import FUNCTION, LIST, Route, builtin
from workbench.languages.walking.library import (
    FIRST,
    ITSELF,
    SECOND,
    Library,
    calls_back,
    pair,
    returns,
)

POINTERS = frozenset(
    """Box Rc Arc Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard ManuallyDrop Lazy
    LazyLock LazyCell""".split()  # noqa: SIM905
)
"""They have the members of what they point to."""


def _iterator(item: Route | None) -> Route:
    return builtin("Iterator", item)


_OPTION = builtin("Option", FIRST)

LIBRARY = Library(
    {
        "Option Result": {
            "(unwrap) (element)": FIRST,
            "unwrap expect unwrap_or unwrap_or_else unwrap_or_default get_or_insert_with": returns(
                FIRST
            ),
            "as_ref as_mut as_deref as_deref_mut take cloned "
            "copied clone or or_else map_err replace": returns(ITSELF),
            "ok": returns(_OPTION),
            "ok_or ok_or_else context with_context": returns(builtin("Result", FIRST)),
            "map and_then is_some_and is_ok_and is_none_or": calls_back(FIRST),
            "filter inspect": calls_back(FIRST, result=ITSELF),
            "map_or map_or_else": builtin(FUNCTION, None, None, builtin(FUNCTION, None, FIRST)),
            "iter iter_mut into_iter": returns(_iterator(FIRST)),
        },
        f"{LIST} Vec VecDeque HashSet BTreeSet BinaryHeap LinkedList IndexSet": {
            "(element) (index)": FIRST,
            "iter iter_mut into_iter drain": returns(_iterator(FIRST)),
            "get get_mut first first_mut last last_mut pop "
            "pop_front pop_back front back peek": returns(_OPTION),
            "swap_remove": returns(FIRST),
            "as_slice as_mut_slice to_vec clone": returns(ITSELF),
            "retain sort_by_key sort_unstable_by_key dedup_by_key": calls_back(FIRST),
            "sort_by sort_unstable_by": calls_back(FIRST, FIRST),
        },
        "HashMap BTreeMap IndexMap": {
            "(element)": pair(FIRST, SECOND),
            "(index)": SECOND,
            "get get_mut remove": returns(builtin("Option", SECOND)),
            "iter iter_mut into_iter drain": returns(_iterator(pair(FIRST, SECOND))),
            "keys into_keys": returns(_iterator(FIRST)),
            "values values_mut into_values": returns(_iterator(SECOND)),
            "entry": returns(builtin("Entry", FIRST, SECOND)),
            "clone": returns(ITSELF),
        },
        "Entry": {"or_default or_insert or_insert_with": returns(SECOND)},
        "Iterator IntoIterator DoubleEndedIterator ExactSizeIterator Iter IterMut IntoIter": {
            "(element)": FIRST,
            "next next_back last nth peek min max": returns(_OPTION),
            "rev skip take cloned copied peekable chain by_ref into_iter step_by": returns(ITSELF),
            "filter take_while skip_while inspect": calls_back(FIRST, result=ITSELF),
            "find min_by_key max_by_key": calls_back(FIRST, result=_OPTION),
            "map filter_map flat_map": calls_back(FIRST, result=_iterator(None)),
            "for_each any all position find_map": calls_back(FIRST),
            "enumerate": returns(_iterator(pair(None, FIRST))),
            "zip": returns(_iterator(pair(FIRST, None))),
        },
        "Rc Arc Box Cow": {"clone": returns(ITSELF), "as_ref as_mut": returns(FIRST)},
        "RefCell": {"borrow borrow_mut get_mut into_inner": returns(FIRST)},
        "Cell": {"get take": returns(FIRST)},
        "OnceCell OnceLock": {"get": returns(_OPTION), "get_or_init": returns(FIRST)},
        "Weak": {"upgrade": returns(_OPTION)},
        # Some locks give a result and some the guard itself.
        "Mutex RwLock": {"lock read write": returns(builtin("LockResult", FIRST))},
        "LockResult": {"(unwrap) (await)": FIRST, "unwrap expect": returns(FIRST)},
        "Future": {"(await)": FIRST},
    }
)
