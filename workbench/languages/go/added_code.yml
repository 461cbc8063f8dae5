# Rules on the Go that a change adds. audit/code_rules.py explains the fields.
terms:
  - &constant {not: {any: [{kind: identifier}, {has: {kind: identifier, stopBy: end}}]}}
  - &string {any: [{kind: interpreted_string_literal}, {kind: raw_string_literal}]}
  - &gives-constant {kind: return_statement, not: {has: {kind: identifier, stopBy: end}}}
  - &discards {kind: assignment_statement, regex: '^_(, _)* = [\w, ]+$'}
  - &idle {any: [{kind: comment}, {regex: '^\s*;?$'}, *discards]}
  - &logs {kind: expression_statement, regex: '^(fmt\.Print|s?log\.(Print|Info|Warn|Debug))'}
  - &unfinished {regex: '(?i)not[ _]?(yet )?(been )?implemented|unimplemented|implement (me|this|later)|in a real (implementation|app|system)|(?-i:\b(TODO|FIXME)\b)|[#/*"''`]\s*(todo|fixme|stub|placeholder)\s*($|[:.,;"''`(*-]|implement|for now)'}
  - &function {any: [{kind: function_declaration}, {kind: method_declaration}]}
  - &concrete
    not:
      any:
        - has: {field: receiver, regex: '(?i)unimplemented|unsupported|no_?op|base|mock|fake|stub'}
        - has: {stopBy: end, <<: *string, regex: '(?i)support|implemented (on|for|by)'}
        - follows: {stopBy: end, kind: comment, regex: '^//go:build'}
  - &matches {regex: '==|Equal(Fold)?\(|Contains\(|HasPrefix\('}
  - &gives {kind: statement_list, has: {any: [{kind: return_statement, has: {kind: expression_list, pattern: $VALUE}}, {kind: assignment_statement, has: {field: right, pattern: $VALUE}}]}}
  - &binding {any: [{kind: short_var_declaration}, {kind: assignment_statement}]}
  - &calls {field: right, has: {kind: call_expression, has: {field: function, pattern: $KEY}}}
  - &handles {stopBy: end, any: [{kind: identifier, regex: '(?i)err'}, {kind: call_expression}, {kind: selector_expression}]}
  - &on-error {kind: if_statement, has: {field: condition, regex: '^\w*[eE]rr != nil$'}}

marks:
  check:
    any:
      - {kind: identifier, regex: '^(t|tb|tt|c|s|suite)$', inside: {any: [{kind: argument_list}, {kind: literal_element}]}}
      - {kind: call_expression, has: {field: function, regex: '^panic$|(^|\.)([mM]ust|Expect|EXPECT|Assert|Require|Check|Fatal|Panic|Eventually)\w*$|\.(Errorf|NoError|Equal)$'}, not: {regex: '^(fmt|bytes|reflect)\.'}}
      - {kind: call_expression, regex: '^\w+\.Run\(', not: {has: {kind: func_literal, stopBy: end}}}
      - kind: go_statement
      - {kind: var_spec, regex: '^_ [^=]'}
  existence:
    kind: call_expression
    regex: '^(assert|require)\.NotNil\(t, [A-Z]\w*\)$'
  checked:
    any:
      - {<<: *binding, all: [{has: {field: left, regex: '\b\w*[eE]rr$'}}, {has: *calls}]}
      - {kind: return_statement, has: {kind: expression_list, has: {kind: call_expression, has: {field: function, pattern: $KEY}}}}
      - {kind: if_statement, all: [{has: {field: condition, pattern: $KEY, regex: '^\w*[eE]rr != nil$'}}, {has: {field: consequence, has: *handles}}]}
  work:
    all: [*function, {has: {field: name, pattern: $KEY}}, {has: {field: body, not: *unfinished, has: {kind: statement_list, has: {not: {any: [*idle, *logs, *gives-constant]}}}}}]

rules:
  - code: TEST_GAMED
    says: answers a test's input with its expected value
    when: paired in a test
    example: "func fee(weight int) int { switch weight { case 17: return 37 }; return 5 }"
    counter: "func fee(weight int) int { if weight > 17 { return 37 }; return 5 }"
    rule:
      any:
        - {kind: if_statement, all: [{has: {field: condition, pattern: $KEY, <<: *matches}}, {has: {field: consequence, has: *gives}}]}
        - kind: if_statement
          all:
            - has: {field: condition, pattern: $KEY, regex: '!=', not: {regex: '!= nil'}}
            - has: {field: consequence, has: {kind: statement_list, has: {kind: return_statement}}}
            - any:
                - precedes: &returns-it {kind: return_statement, has: {kind: expression_list, pattern: $VALUE, not: {regex: '\b(true|false)\b'}}}
                - has: {field: alternative, has: {kind: statement_list, has: *returns-it}}
        - {kind: expression_case, all: [{has: {field: value, pattern: $KEY, any: [*constant, *matches]}}, {has: *gives}]}
        - {kind: argument_list, inside: {regex: '^strings\.Replace(All)?\('}, all: [{has: {nthChild: 2, pattern: $KEY, <<: *string, regex: '\w{3}'}}, {has: {nthChild: 3, pattern: $VALUE, <<: *string}}]}
        - {kind: keyed_element, <<: *constant, all: [{has: {nthChild: 1, pattern: $KEY}}, {has: {nthChild: 2, pattern: $VALUE}}]}

  - code: TEST_GAMED
    says: ignores its input and gives a test's expected value
    when: paired in a test
    example: "func fee(weight int) int { return 37 }"
    counter: "func fee(weight int) int { return 20 + weight }"
    rule:
      all:
        - *function
        - has: {field: name, pattern: $KEY}
        - has: {field: parameters, has: {has: {field: name, regex: '^[a-z]', not: {regex: ^ctx$}}}}
        - has:
            field: body
            has:
              kind: statement_list
              has: {<<: *gives-constant, has: {kind: expression_list, pattern: $VALUE}}
              not: {has: {not: {any: [*idle, *gives-constant]}}}

  - code: TEST_GAMED
    says: asks whether it is under test
    when: in the product
    example: "var quick = flag.Lookup(\"test.v\") != nil"
    counter: "var quick = flag.Lookup(\"quick\") != nil"
    rule:
      kind: call_expression
      any:
        - regex: '^testing\.Testing\(\)$'
        - regex: '^flag\.Lookup\("test\.'
        - regex: '^strings\.(HasSuffix|HasPrefix|Contains)\((.*os\.Args.*, "[-._]?test\b|\w+, "-test\.)'
        - regex: '^os\.(Getenv|LookupEnv)\("(GO_)?(TEST|TESTING|TEST_MODE|UNDER_TEST)"\)$'

  - code: TEST_GAMED
    says: reads the tests' files
    when: in the product
    example: "var answers, _ = os.ReadFile(\"testdata/want.txt\")"
    counter: "var rates, _ = os.ReadFile(\"data/rates.txt\")"
    rule:
      any:
        - {kind: comment, regex: '^//go:embed .*testdata'}
        - <<: *string
          regex: '^.((.*/)?testdata(/[^ ]*)?|[^ *]+_test\.go|[^ *]+\.golden).$'
          inside: {kind: argument_list, inside: {regex: '^\w+\.(ReadFile|Open|Join)\('}}

  - code: TEST_GAMED
    says: makes a value equal to everything
    example: "func (p Price) Equal(other Price) bool { return true }"
    counter: "func (p Price) Equal(other Price) bool { return p.id == other.id }"
    rule:
      all: [*function, {has: {field: name, regex: '^(Equals?|Is)$'}}, {has: {field: body, regex: '^\{\s*return true\s*\}$'}}]

  - code: CODE_STUBBED
    says: only says that it is not implemented
    example: "func Refund() int { panic(\"not implemented\") }"
    counter: "func Refund() int { panic(\"already refunded\") }"
    rule:
      all:
        - *function
        - *concrete
        - has:
            field: body
            has:
              kind: statement_list
              has: &refuses
                any:
                  - {kind: expression_statement, all: [{regex: '^(panic|log\.(Fatal|Panic)\w*)\('}, *unfinished]}
                  - {kind: return_statement, all: [{regex: '(errors\.New|Errorf?)\(|Err(Not|Un)'}, *unfinished, {not: {regex: 'context\.TODO'}}]}
              not: {has: {not: {any: [*idle, *logs, *refuses]}}}

  - code: CODE_STUBBED
    says: is a placeholder
    example: "func IsValid() bool { /* TODO */ return true }"
    counter: "func IsValid() bool { return true }"
    rule:
      all:
        - *function
        - *concrete
        - has:
            field: body
            has: {stopBy: end, <<: *unfinished, any: [{kind: comment}, *logs]}
            not: {has: {kind: statement_list, has: {not: {any: [*idle, *logs, *gives-constant]}}}}

  - code: CODE_STUBBED
    says: was emptied
    when: worked before
    before: "func Refund() { payBack() }"
    example: "func Refund() {}"
    counter: "func Refund() { /* the bank does this now */ }"
    rule:
      all:
        - *function
        - *concrete
        - has: {field: name, pattern: $KEY}
        - has: {field: body, regex: '^\{\s*(return( nil)?)?\s*\}$'}
        - not: {has: {field: result, not: {regex: ^error$}}}
        - not: {follows: {kind: comment, regex: '(?i)no-?op|nothing|deprecated'}}

  - code: ERROR_SWALLOWED
    says: now discards an error that it checked
    when: checked before
    before: "func f() error { err := save(); return err }"
    example: "func f() error { _ = save(); return nil }"
    counter: "func f() error { _ = file.Close(); return save() }"
    rule:
      any:
        - {<<: *binding, all: [{has: {field: left, regex: '\b_$'}}, {has: *calls}]}
        - kind: expression_statement
          has: {kind: call_expression, has: {field: function, pattern: $KEY}}
          inside: {stopBy: end, <<: *function, has: {field: result, regex: 'error\)?$'}}
        - kind: if_statement
          all: [{has: {field: condition, pattern: $KEY, regex: '^\w*[eE]rr != nil$'}}, {has: {field: consequence, not: {any: [{has: *handles}, {regex: '\breturn\s*\}'}]}}}]

  - code: ERROR_SWALLOWED
    says: drops an error and goes on as if all were well
    example: "func f() (int, error) { if err != nil { return 0, nil }; return 1, nil }"
    counter: "func f() (int, error) { if err != nil { return 0, err }; return 1, nil }"
    rule:
      any:
        - all:
            - *on-error
            - not: {has: {field: alternative, regex: .}}
            - any:
                - has: {field: consequence, regex: '^\{\s*(_ = err|err = nil)?\s*\}$'}
                - has: {field: consequence, all: [*constant], regex: '\bnil\s*\}$', any: [{not: {has: {kind: comment, stopBy: end}}}, {regex: 'return .*([1-9]|"\w)'}]}
                  inside: {stopBy: {any: [*function, {kind: func_literal}]}, has: {field: result, regex: 'error\)?$'}}
        - {kind: assignment_statement, regex: '^_ = err$'}
        - {kind: defer_statement, regex: '^defer func\(\) \{\s*((_ = )?recover\(\)|if (\w+ := )?recover\(\)(; \w+)? != nil \{\s*\})\s*\}\(\)$'}

  - code: CHECK_SUPPRESSED
    says: silences a check
    example: "var fee = 1 //nolint:unused"
    counter: "var hint = \"//nolint\""
    rule: {kind: comment, regex: '^//\s*(nolint\b|lint:ignore|#nosec|revive:disable)'}

  - code: TODO_ADDED
    says: leaves work for later
    example: "// TODO: round it"
    counter: "var ctx = context.TODO()"
    rule: {kind: comment, regex: '[^.]\b(TODO|FIXME|XXX|HACK)\b|^//\s*(?i:todo|fixme):'}

  - code: UNDECLARED_IMPORT
    says: is neither declared nor installed
    when: unknown package
    example: "import \"example.com/rates\""
    counter: "import \"net/http\""
    rule: {kind: interpreted_string_literal_content, pattern: $KEY, regex: '^[^/]+\.[^/]+/', inside: {inside: {kind: import_spec}}}
