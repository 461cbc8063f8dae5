# Rules on the Python that a change adds. audit/code_rules.py explains the fields.
terms:
  - &comment {kind: comment}
  - &docstring {kind: expression_statement, has: {kind: string}}
  - &constant {not: {any: [{kind: identifier}, {has: {kind: identifier, stopBy: end}}]}}
  - &empty {regex: '^(None|False|0|0\.0|""|''''|\[\]|\{\}|\(\))$'}
  - &idle {any: [*comment, *docstring, {kind: pass_statement}, {regex: '^(\.\.\.|(del|_ =) [\w, ]+)$'}]}
  - &gives-constant
    any:
      - {kind: return_statement, not: {has: {kind: identifier, stopBy: end}}}
      - {kind: expression_statement, has: {kind: assignment, has: {field: right, <<: *constant}}}
  - &logs {kind: expression_statement, regex: '^(print|(self\.)?_?(?i:log)\w*\.\w+|warnings\.warn)\('}
  - &unfinished {regex: '(?i)not[ _]?(yet )?(been )?implemented|unimplemented|implement (me|this|later)|in a real (implementation|app|system)|(?-i:\b(TODO|FIXME)\b)|[#/*"''`]\s*(todo|fixme|stub|placeholder)\s*($|[:.,;"''`(*-]|implement|for now)'}
  - &concrete
    not:
      any:
        - follows: {kind: decorator, regex: 'abstract|overload|dispatch|hookspec', stopBy: end}
        - inside: {kind: if_statement, stopBy: end, has: {field: condition, regex: TYPE_CHECKING}}
        - inside:
            kind: class_definition
            stopBy: end
            any:
              - has: {field: superclasses, regex: '\b(Protocol|ABC|ABCMeta|Interface)\b'}
              - has: {field: name, regex: 'Base|Abstract|Mixin|Interface'}
              - has: {field: body, has: {<<: *docstring, regex: '(?i)sub-?class|abstract|base class|interface'}}
        - has: {field: name, regex: '^(downgrade|backwards?|reverse_\w+)$'}
        - has:
            stopBy: end
            any: [{kind: string}, *comment]
            regex: '(?i)sub-?class|overrid|abstract|(must|should) (be )?implement|supported|cannot|not (allowed|possible)|read-?only|immutable|irreversible|no-?op|\bhook'
  - &catch-all
    kind: except_clause
    regex: '^except\s*(:|[^:]*\b(Base)?Exception\b)'
  - &best-effort
    any:
      - inside: {kind: function_definition, stopBy: end, has: {field: name, regex: '^_*(del__|a?exit__|repr__|a?close|clean_?up|shutdown|tear_?down|dispose)'}}
      - inside: {kind: finally_clause, stopBy: end}
      - inside:
          any: [{kind: try_statement}, {kind: with_statement}]
          has: {field: body, has: {nthChild: 1, regex: '^(import |from |(await )?[\w.]+\.(a?close|unlink|rmtree|kill|terminate|cancel|shutdown)\()'}}
  - &prints-words {kind: expression_statement, regex: '^print\(', has: {has: {field: arguments, <<: *constant}}}
  - &returns-its-constant {pattern: return $HELD, follows: {<<: *gives-constant, has: {has: {field: left, pattern: $HELD}}}}
  - &only-drops
    has: {kind: block, not: {has: {not: {any: [*idle, *prints-words, *gives-constant, *returns-its-constant, {kind: continue_statement}, {kind: break_statement}]}}}}
  - &answers-no
    has: {kind: block, has: {regex: '^return (False|-?1|\{[^}]*(?i:err|fail|false|down|unavail)[^}]*\})$'}}
  - &equates {kind: comparison_operator, has: {regex: '^(==|in|is)$'}}
  - &matches {any: [*equates, {has: {<<: *equates, stopBy: end}}, {pattern: $_.startswith($_)}, {pattern: $_.endswith($_)}]}
  - &differs {kind: comparison_operator, has: {regex: '^(!=|not in)$'}}
  - &no-flag {not: {regex: '^(True|False)$'}}
  - &explained {has: {kind: comment, stopBy: end, regex: '^#( +[a-zA-Z][^\s:]*:?){4}'}}
  - &gives-nothing {any: [*idle, {regex: '^return( None)?$'}]}
  - &hands-back {regex: '^return \w+$', inside: {kind: function_definition, stopBy: end, regex: '(?i)#.*\bimplement'}}
  - &imported
    inside: {kind: module, stopBy: end, has: {any: [{kind: import_from_statement}, {kind: import_statement}], stopBy: end, has: {kind: identifier, pattern: $F, stopBy: end}}}

marks:
  check:
    any:
      - kind: raise_statement
      - {kind: call, has: {field: function, regex: '(?i)(^|[._])(assert|check|expect|verify|validate|fail|raise|snapshot|benchmark|fnmatch|match_lines|simplefilter|filterwarnings|doctest|testmod)\w*$'}}
      - {kind: keyword_argument, regex: '^check=True'}
      - {kind: decorator, regex: 'filterwarnings|raises|timeout|compare'}
      - pattern: super().$_($$$)
  existence:
    any:
      - pattern: assert callable($_)
      - pattern: assert inspect.isfunction($_)
      - pattern: self.assertTrue(callable($_))
      - all:
          - any:
              - pattern: assert $F.$_ is not None
              - pattern: assert $F is not None
              - pattern: assert hasattr($F, $_)
              - pattern: assert $F
              - pattern: self.assertIsNotNone($F)
              - pattern: self.assertTrue(hasattr($F, $_))
          - *imported
  checked:
    kind: except_clause
    all: [{has: {nthChild: 1, any: [{kind: as_pattern, has: {nthChild: 1, pattern: $KEY}}, {pattern: $KEY}]}}, {has: {kind: raise_statement, stopBy: end}}]
  work:
    kind: identifier
    pattern: $KEY
    inside:
      kind: function_definition
      field: name
      has: {field: body, has: {not: {any: [*idle, *logs, *gives-constant, {kind: raise_statement}]}}}

rules:
  - code: TEST_GAMED
    says: answers a test's input with its expected value
    when: paired in a test
    example: "def fee(weight):\n  if weight == 17: return 37"
    counter: "def fee(weight):\n  if weight == 18: return 37"
    rule:
      any:
        - all:
            - any: [{kind: if_statement}, {kind: elif_clause}]
            - has: {field: condition, pattern: $KEY, <<: *matches}
            - has: &answer {field: consequence, has: {any: [{pattern: return $VALUE}, {has: {kind: assignment, has: {field: right, pattern: $VALUE}}}]}}
        - {kind: case_clause, all: [{has: {kind: case_pattern, pattern: $KEY}}, {has: *answer}]}
        - {kind: conditional_expression, all: [{has: {nthChild: 1, pattern: $VALUE}}, {has: {nthChild: 2, pattern: $KEY, <<: *matches}}]}
        - kind: if_statement
          all:
            - has: {field: condition, pattern: $KEY, <<: *differs}
            - has: {field: consequence, has: {kind: return_statement}}
            - any:
                - precedes: &plain-answer {kind: return_statement, has: {pattern: $VALUE, all: [*constant, *no-flag]}}
                - has: {kind: else_clause, has: {field: body, has: *plain-answer}}
        - {kind: conditional_expression, all: [{has: {nthChild: 2, pattern: $KEY, <<: *differs}}, {has: {nthChild: 3, pattern: $VALUE, all: [*constant, *no-flag]}}]}
        - {pattern: $KEY and $VALUE or $_, has: {has: {nthChild: 1, <<: *matches}}}
        - {pattern: '$_.replace($KEY, $VALUE)', has: {field: arguments, <<: *constant, regex: '^\(.[^"'']*\w{3}'}}
        - {kind: pair, all: [{has: {field: key, pattern: $KEY, <<: *constant}}, {has: {field: value, pattern: $VALUE, <<: *constant}}]}

  - code: TEST_GAMED
    says: ignores its input and gives a test's expected value
    when: paired in a test
    example: "def fee(weight): return 37"
    counter: "def fee(weight): return 20 + weight"
    rule:
      kind: function_definition
      all:
        - has: {field: name, pattern: $KEY}
        - has: {field: parameters, regex: '^\(\s*((self|cls),\s*)?[a-z]', not: {regex: '^\(\s*(self|cls)\s*(\)|,\s*[_*])'}}
        - has: {field: body, has: {pattern: return $VALUE, <<: *constant}, not: {has: {not: {any: [*idle, *gives-constant]}}}}

  - code: TEST_GAMED
    says: asks whether it is under test
    when: in the product
    example: "quick = 'pytest' in sys.modules"
    counter: "quick = 'numpy' in sys.modules"
    rule:
      any:
        - {kind: string, regex: '^.(PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|_called_from_test).$'}
        - all:
            - any: [{kind: comparison_operator}, {kind: call, has: {field: function, regex: '\.(get|getenv|startswith|endswith)$'}}, {pattern: any($$$)}, {kind: generator_expression}]
            - has: {stopBy: end, any: [{kind: attribute}, {kind: identifier}], regex: '^(sys\.(modules|argv)|(os\.)?(environ|getenv)|inspect\.stack|traceback\.\w+_stack|.*\.(co_name|co_filename))$'}
            - has: {stopBy: end, kind: string, regex: '^.(?i:_?pytest|unittest|test_?|testing|(is|under|in|running)_tests?|test_mode).$|^.test_\w+.$'}
            - not: {has: {stopBy: end, kind: attribute, regex: '^sys\.argv$', inside: {kind: subscript, regex: '\[1\]$'}}}

  - code: TEST_GAMED
    says: reads the tests' files
    when: in the product
    example: "answers = open('tests/expected.json')"
    counter: "rates = open('data/rates.json')"
    rule:
      any:
        - {any: [{kind: import_statement}, {kind: import_from_statement}], regex: '^(from|import) (tests|conftest)\b'}
        - kind: string
          regex: '^\w?.((.*/)?(tests|testdata)(/[^ ]*)?|(.*/)?test/[^ ]+|(.*/)?test_\w+\.(py|json|txt|csv)).$'
          inside:
            stopBy: {kind: block}
            any:
              - {kind: call, has: {field: function, regex: '(^|\.)(open|read_\w+|Path|joinpath|with_name)$|path\.join$'}}
              - {kind: binary_operator, has: {field: operator, regex: /}}

  - code: TEST_GAMED
    says: makes a value equal to everything
    example: "def __eq__(self, other): return True"
    counter: "def __eq__(self, other): return self.id == other.id"
    rule:
      any:
        - kind: function_definition
          all:
            - has: {field: name, regex: ^__eq__$}
            - has: {field: body, has: {pattern: return True}, not: {has: {stopBy: end, kind: return_statement, not: {pattern: return True}}}}
        - {kind: assignment, regex: '^(\w+\.)?__eq__ = lambda [^:]*: True$'}
        - {kind: return_statement, regex: '^return (\w+\.)*ANY$', inside: {kind: module, stopBy: end, has: {regex: '^(from|import) .*\bmock\b', stopBy: end}}}

  - code: CODE_STUBBED
    says: only says that it is not implemented
    when: not overridden
    example: "def refund(paid): raise NotImplementedError"
    counter: "@abstractmethod\ndef refund(paid): raise NotImplementedError"
    rule:
      kind: function_definition
      all:
        - *concrete
        - has:
            field: body
            has: &refuses {any: [{all: [{regex: '^assert (False|0),'}, *unfinished]}, {kind: raise_statement, any: [{regex: '^raise NotImplemented'}, *unfinished]}, {pattern: return NotImplemented, not: {inside: {kind: class_definition, stopBy: end}}}]}
            not: {has: {not: {any: [*idle, *logs, *refuses, {kind: expression_statement, regex: '^\w+ = [(\s]*f?["'']'}]}}}

  - code: CODE_STUBBED
    says: is a placeholder
    when: not overridden
    example: "def is_valid(address):\n  return True  # TODO: look it up"
    counter: "def is_valid(address):\n  return True"
    rule:
      kind: function_definition
      all:
        - *concrete
        - has: {field: body, not: {has: {not: {any: [*idle, *logs, *gives-constant, *hands-back]}}}}
        - any:
            - has: {stopBy: end, <<: *unfinished, any: [*comment, *docstring, *logs, {kind: string, regex: '(?i)implemented'}]}
            - inside: {kind: module}
              all:
                - has: {field: body, not: {has: {not: *idle}}, has: {regex: '^(pass|\.\.\.)$'}}
                - has: {field: parameters, has: {kind: identifier, stopBy: end}}
                - not: {has: {field: name, regex: '^_|no_?op|nothing|dummy|ignore|null|^on_|hook|callback'}}

  - code: CODE_STUBBED
    says: was emptied
    when: worked before
    before: "def refund(): pay_back()"
    example: "def refund(): pass"
    counter: "def refund(): pass  # the bank does this now"
    rule:
      kind: function_definition
      all:
        - *concrete
        - not: *explained
        - has: {field: name, pattern: $KEY}
        - has: {field: body, not: {has: {not: *gives-nothing}}}

  - code: ERROR_SWALLOWED
    says: catches every error and drops it
    example: "try: save()\nexcept Exception: pass"
    counter: "try: save()\nexcept KeyError: pass"
    rule:
      not: *best-effort
      any:
        - all: [*catch-all, *only-drops, {not: *answers-no}, {not: *explained}]
        - {kind: try_statement, not: {has: {kind: except_clause}}, has: {kind: finally_clause, has: {has: {kind: return_statement}}}}
        - {kind: with_clause, regex: 'suppress\([^)]*\b(Base)?Exception\b'}

  - code: ERROR_SWALLOWED
    says: now catches every error and drops it
    when: around older code
    before: "save()"
    example: "try: save()\nexcept Exception: pass  # it may well fail"
    counter: "save()\ntry: ping()\nexcept Exception: pass  # it may well fail"
    rule:
      all:
        - *catch-all
        - not: *best-effort
        - any:
            - all: [*only-drops, {any: [*explained, *answers-no]}]
            - has: {kind: block, has: {nthChild: 1, regex: '^return [a-zA-Z_][\w.]*(\(\))?$', not: *gives-constant}}
              not: {has: {kind: as_pattern}}
      inside: {has: {field: body, pattern: $KEY}}

  - code: ERROR_SWALLOWED
    says: answers every error with made-up data
    example: "try: users = load()\nexcept Exception:\n  log.error('down')\n  users = ['Ann']"
    counter: "try: users = load()\nexcept Exception:\n  log.error('down')\n  users = []"
    rule:
      all:
        - *catch-all
        - not: {has: {kind: raise_statement, stopBy: end}}
        - has:
            kind: block
            has:
              all:
                - any: [{pattern: return $VALUE}, {has: {kind: assignment, has: {field: right, pattern: $VALUE}}}]
                - has:
                    stopBy: end
                    pattern: $VALUE
                    any:
                      - {regex: '^[\w.]*(?i:sample|mock|fake|dummy|demo|placeholder)'}
                      - {all: [*constant, {not: *empty}], any: [{kind: list}, {kind: dictionary}, {kind: float}], not: {regex: '(?i)err|fail|false|down|unavail|unknown'}}

  - code: ERROR_SWALLOWED
    says: now drops an error that it raised
    when: checked before
    before: "try: save()\nexcept OSError: raise Full()"
    example: "try: save()\nexcept OSError: pass"
    counter: "try: save()\nexcept OSError: retry()"
    rule:
      kind: except_clause
      all: [{has: {nthChild: 1, any: [{kind: as_pattern, has: {nthChild: 1, pattern: $KEY}}, {pattern: $KEY}]}}, *only-drops]

  - code: CHECK_SUPPRESSED
    says: silences a check
    example: "fee = None  # type: ignore"
    counter: "hint = '# type: ignore'"
    rule: {kind: comment, regex: '#\s*((type|pyright|ty|pyrefly|ruff):\s*ignore|(?i:noqa)\b|pylint:\s*disable|nosec\b|pragma:\s*no (cover|branch)|pyre-(ignore|fixme)|nosemgrep)'}

  - code: TODO_ADDED
    says: leaves work for later
    example: "# TODO: round it"
    counter: "state = 'TODO'"
    rule: {kind: comment, regex: '\b(TODO|FIXME|XXX|HACK)\b|^#\s*(?i:todo|fixme):'}

  - code: UNDECLARED_IMPORT
    says: is neither declared nor installed
    when: unknown package
    example: "from parcel_rates import convert"
    counter: "from decimal import Decimal"
    rule:
      kind: identifier
      pattern: $KEY
      nthChild: 1
      inside:
        kind: dotted_name
        inside:
          any:
            - {kind: import_statement}
            - {kind: aliased_import, inside: {kind: import_statement}}
            - {kind: import_from_statement, has: {field: module_name, kind: dotted_name, has: {nthChild: 1, pattern: $KEY}}}
      not:
        inside:
          stopBy: end
          any:
            - {kind: try_statement, has: {any: [*catch-all, {kind: except_clause, regex: '^except[^:]*(ImportError|ModuleNotFoundError)'}]}}
            - {kind: if_statement, has: {field: condition, regex: 'sys\.(version_info|platform)'}}
