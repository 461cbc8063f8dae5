# Rules on the JavaScript and TypeScript that a change adds. audit/code_rules.py explains the fields.
terms:
  - &idle {any: [{kind: comment}, {regex: '^([{};]|void \w+;?)$'}]}
  - &name {any: [{kind: identifier}, {kind: this}, {kind: shorthand_property_identifier}]}
  - &constant {not: {any: [*name, {has: {<<: *name, stopBy: end}}]}}
  - &gives-constant
    any:
      - {kind: return_statement, not: {has: {<<: *name, stopBy: end, not: {regex: ^Promise$, inside: {regex: \.resolve$}}}}}
      - {kind: expression_statement, has: {kind: assignment_expression, has: {field: right, <<: *constant}}}
  - &logs {kind: expression_statement, regex: '^(console|(this\.)?log\w*)\.\w+\('}
  - &unfinished {regex: '(?i)not[ _]?(yet )?(been )?implemented|unimplemented|implement (me|this|later)|in a real (implementation|app|system)|(?-i:\b(TODO|FIXME)\b)|[#/*"''`]\s*(todo|fixme|stub|placeholder)\s*($|[:.,;"''`(*-]|implement|for now)'}
  - &function {any: [{kind: function_declaration}, {kind: method_definition}, {kind: arrow_function}, {kind: function_expression}]}
  - &named {any: [{has: {field: name, pattern: $KEY}}, {inside: {kind: variable_declarator, has: {field: name, pattern: $KEY}}}]}
  - &gives-nothing {any: [*idle, {regex: '^return( undefined)?;?$'}]}
  - &concrete
    not:
      any:
        - inside: {stopBy: end, any: [{kind: abstract_class_declaration}, {kind: class_declaration, has: {field: name, regex: 'Base|Abstract'}}]}
        - has: {stopBy: end, any: [{kind: string}, {kind: template_string}, {kind: comment}], regex: '(?i)sub-?class|overrid|abstract|(must|should) (be )?implement|supported|no-?op'}
        - inside: {stopBy: end, kind: call_expression, has: {field: function, regex: 'createContext$'}}
        - follows: {kind: comment, regex: '@abstract|(?i:sub-?class)'}
  - &tidies {regex: '^(await |void )?[\w.?]*\b(close|unlink|rm|rmdir|kill|destroy|dispose|abort|cancel|disconnect|terminate|require|import)(Sync)?\(|\b(local|session)Storage\.'}
  - &best-effort
    any:
      - inside: {kind: finally_clause, stopBy: end}
      - inside: {kind: try_statement, has: {field: body, has: {nthChild: 1, <<: *tidies}}}
  - &prints-words {kind: expression_statement, regex: '^console\.log\(', has: {has: {field: arguments, <<: *constant}}}
  - &only-drops
    kind: catch_clause
    has: {field: body, not: {has: {not: {any: [*idle, *prints-words, *gives-constant, {kind: continue_statement}, {kind: break_statement}]}}}}
  - &deliberate
    has: {stopBy: end, any: [{kind: comment, regex: '^/[/*]+(\s+\S+){4}'}, {kind: return_statement, regex: '^return( false| null| undefined| \{[^}]*(?i:err|fail|false|down|unavail)[^}]*\})?;?$'}, {kind: assignment_expression, regex: '= (false|null|undefined)$'}]}
  - &equates {kind: binary_expression, has: {field: operator, regex: '^===?$'}}
  - &matches {any: [*equates, {has: {stopBy: end, any: [*equates, {kind: property_identifier, regex: '^(includes|startsWith|endsWith)$'}]}}]}
  - &gives {any: [{kind: return_statement, has: {nthChild: 1, pattern: $VALUE}}, {kind: expression_statement, has: {kind: assignment_expression, has: {field: right, pattern: $VALUE}}}]}
  - &differs {any: [&unequal {kind: binary_expression, has: {field: operator, regex: '^!==?$'}}, {has: {<<: *unequal, stopBy: end}}]}
  - &plain-answer {pattern: $VALUE, not: {regex: '^(true|false)$'}}
  - &returns-it {kind: return_statement, has: {nthChild: 1, <<: *plain-answer}}
  - &answer {any: [*gives, {kind: statement_block, has: *gives}]}

marks:
  test code: {kind: if_statement, has: {field: condition, regex: 'import\.meta\.vitest'}}
  check:
    any:
      - kind: throw_statement
      - {kind: comment, regex: '@ts-expect-error|\$Expect'}
      - kind: satisfies_expression
      - kind: type_alias_declaration
      - {kind: property_identifier, regex: '^(expect|should|must|assert|verify)', not: {inside: {regex: '^console\.assert$'}}}
      - {kind: member_expression, regex: '^expect\b', inside: {kind: expression_statement}, has: {field: object, regex: '\.(to|is)\b'}}
      - {kind: identifier, regex: '^(done|reject|fail)$', inside: {kind: arguments}}
      - {kind: call_expression, has: {field: function, regex: '^t\.[a-km-z]\w+$|(^|\.)((get|find)(All)?By[A-Z]\w*|waitFor\w*|fail|reject|ok|equal|\w+Equal|throws|rejects|attest)$|^cy\.'}}
      - pattern: done($_)
  existence:
    any:
      - pattern: expect(typeof $_).$_('function')
      - pattern: expect(typeof $_).$_("function")
      - {pattern: expect($_).$_($$$), regex: '\.(toBeInstanceOf\(Function|toBeTypeOf\(.function.)\)$'}
      - {kind: call_expression, regex: '^assert[.\w]*\(typeof [\w.]+(,| ===?) .function.\)$'}
      - all:
          - any: [{pattern: expect($F.$_).$CHECK()}, {pattern: expect($F).$CHECK()}, {pattern: expect($F).not.$CHECK()}]
          - regex: '\)\.(toBeDefined|toBeTruthy|not\.toBeUndefined|not\.toBeNull)\(\)$'
          - inside: &imports {kind: program, stopBy: end, has: {any: [{kind: import_statement}, {kind: lexical_declaration, regex: 'require\('}], has: {regex: '^\w+$', pattern: $F, stopBy: end}}}
  work:
    all: [*function, *named, {has: {field: body, has: {not: {any: [*idle, *logs, *gives-constant]}}, not: *unfinished}}]
  definedness:
    pattern: expect($F($$$)).toBeDefined()
    not: {regex: '^expect\((get|find|query|lookup|resolve|use)'}
    inside: *imports

rules:
  - code: TEST_GAMED
    says: answers a test's input with its expected value
    when: paired in a test
    example: "const fee = (weight) => ({ 17: 37 })[weight]"
    counter: "const fee = (weight) => ({ 17: 37, 18: 40, 19: 44 })[weight]"
    rule:
      any:
        - {kind: if_statement, all: [{has: {field: condition, pattern: $KEY, <<: *matches}}, {has: {field: consequence, <<: *answer}}]}
        - {kind: switch_case, all: [{has: {field: value, pattern: $KEY}}, {has: *answer}]}
        - {kind: ternary_expression, all: [{has: {field: condition, pattern: $KEY, <<: *matches}}, {has: {field: consequence, pattern: $VALUE}}]}
        - kind: if_statement
          all:
            - has: {field: condition, pattern: $KEY, <<: *differs}
            - has: {field: consequence, any: [{kind: return_statement}, {has: {kind: return_statement}}]}
            - any: [{precedes: *returns-it}, {has: {kind: else_clause, has: {any: [*returns-it, {kind: statement_block, has: *returns-it}]}}}]
        - {kind: ternary_expression, all: [{has: {field: condition, pattern: $KEY, <<: *differs}}, {has: {field: alternative, <<: *plain-answer}}]}
        - {pattern: $KEY && $VALUE || $_, has: {has: {field: left, <<: *matches}}}
        - {pattern: '$_.$REPLACE($KEY, $VALUE)', all: [{has: {field: function, regex: '\.replace(All)?$'}}, {has: {field: arguments, <<: *constant, regex: '^\(["''][^"'']*\w{3}'}}]}
        - {kind: pair, all: [{has: {field: key, pattern: $KEY}}, {has: {field: value, pattern: $VALUE, all: [*constant, {not: *function}]}}]}
        - {kind: array, pattern: '[$KEY, $VALUE]', <<: *constant, inside: {kind: array}}

  - code: TEST_GAMED
    says: ignores its input and gives a test's expected value
    when: paired in a test
    example: "const fee = (weight) => 37"
    counter: "const fee = (weight) => 20 + weight"
    rule:
      all:
        - *function
        - *named
        - has: {any: [{kind: formal_parameters, regex: '^\(\s*[a-z{]'}, {kind: identifier, precedes: {regex: ^=>$}}]}
        - has:
            field: body
            <<: *constant
            any:
              - {pattern: $VALUE, not: {kind: statement_block}}
              - {has: {pattern: return $VALUE}, not: {has: {not: {any: [*idle, {kind: return_statement}]}}}}

  - code: TEST_GAMED
    says: asks whether it is under test
    when: in the product
    example: "const quick = process.env.NODE_ENV === 'test'"
    counter: "const quick = process.env.NODE_ENV === 'production'"
    rule:
      any:
        - {any: [{kind: member_expression}, {kind: subscript_expression}], regex: '^((process|import\.meta)\??\.env\W+(VITEST\w*|JEST_WORKER_ID|NODE_TEST_CONTEXT|TEST|TESTING)|\(?global(This)?( as \w+\))?\.(__vitest\w*|jest|expect))\W*$'}
        - {kind: variable_declarator, regex: '^\{[^}]*\b(VITEST|JEST_WORKER_ID)\b[^}]*\} = process\.env$'}
        - {kind: call_expression, regex: '^\[[^\]]*["'']test["''][^\]]*\]\.includes\([\w.]*NODE_ENV', not: {regex: 'production|development'}}
        - {kind: binary_expression, regex: '^(\S*(NODE_ENV|env\.MODE)\W{0,2}\s*[!=]==?\s*.test.|.test.\s*[!=]==?\s*[\w.]*NODE_ENV|.(VITEST|JEST_WORKER_ID). in process\.env)$'}
        - {kind: unary_expression, regex: '^typeof (jest|vi|vitest|describe|expect|__vitest\w*)$'}
        - {kind: call_expression, all: [{has: {field: function, regex: '(\.stack|process\.argv)\b.*\.(includes|some|match)$'}}, {has: {field: arguments, regex: 'vitest|jest|mocha|\.(test|spec)\b'}}]}

  - code: TEST_GAMED
    says: reads the tests' files
    when: in the product
    example: "import answers from '../tests/expected.json'"
    counter: "import rates from '../data/rates.json'"
    rule:
      kind: string
      regex: '^.((\.+/)*(tests?|__tests__|__fixtures__|__snapshots__)(/[^ *]*)?|[^ *]*\.(test|spec)\.[cm]?[jt]sx?).$'
      inside:
        any:
          - {kind: import_statement, regex: 'from .\.', not: {regex: '^import type|/test.;?$'}}
          - {kind: arguments, inside: {regex: '^(new URL|[\w.]*\b(readFile|readFileSync|require|join|resolve))\('}}

  - code: TEST_GAMED
    says: makes a value equal to everything
    example: "class Price { equals(other) { return true } }"
    counter: "class Price { equals(other) { return this.id === other.id } }"
    rule:
      any:
        - {kind: method_definition, all: [{has: &equality {nthChild: 1, regex: '^(equals?|isEqual|eq|asymmetricMatch)$'}}, {has: &always {field: body, regex: '^(true|\{\s*return true;?\s*\})$'}}]}
        - {kind: pair, all: [{has: *equality}, {has: {field: value, has: *always}}]}
        - {pattern: 'expect.addEqualityTesters($$$)', has: {stopBy: end, kind: arrow_function, has: *always}}

  - code: CODE_STUBBED
    says: only says that it is not implemented
    when: not overridden
    example: "function refund(paid) { throw new Error('not implemented') }"
    counter: "function refund(paid) { throw new Error('already refunded') }"
    rule:
      all:
        - *function
        - *concrete
        - has:
            field: body
            any:
              - {<<: *unfinished, pattern: Promise.reject($_)}
              - has: &refuses {<<: *unfinished, any: [{kind: throw_statement}, {kind: return_statement, has: {pattern: Promise.reject($_)}}]}
                not: {has: {not: {any: [*idle, *logs, *refuses]}}}

  - code: CODE_STUBBED
    says: is a placeholder
    when: not overridden
    example: "function isValid(address) { /* TODO */ return true }"
    counter: "function isValid(address) { return true }"
    rule:
      all:
        - *function
        - *concrete
        - not: {inside: {kind: arguments}}
        - has:
            field: body
            kind: statement_block
            not: {has: {not: {any: [*idle, *logs, *gives-constant]}}}
            has: {stopBy: end, <<: *unfinished, any: [{kind: comment}, {kind: string, regex: '(?i)implemented'}]}

  - code: CODE_STUBBED
    says: was emptied
    when: worked before
    before: "function refund() { payBack() }"
    example: "function refund() {}"
    counter: "function refund() { /* the bank does this now */ }"
    rule:
      all:
        - *function
        - *named
        - *concrete
        - has: {field: body, kind: statement_block, not: {has: {any: [{kind: comment, regex: '^/[/*]+(\s+\S+){4}'}, {not: *gives-nothing}]}}}
        - not: {has: {field: name, regex: ^constructor$}}

  - code: ERROR_SWALLOWED
    says: catches every error and drops it
    example: "try { save() } catch {}"
    counter: "try { save() } catch (error) { report(error) }"
    rule:
      any:
        - all: [*only-drops, {not: *best-effort}, {not: *deliberate}]
        - {kind: try_statement, not: {has: {kind: catch_clause}}, has: {kind: finally_clause, has: {has: {kind: return_statement}}}}
        - {kind: call_expression, regex: '^process\.on\(.(unhandledRejection|uncaughtException)., \(?\w*\)? => \{\s*\}\)$'}
        - {kind: arguments, regex: '^\(\(?\w*\)? => \{\s*\}\)$', inside: {pattern: $_($$$).catch($_), not: *tidies, inside: {kind: await_expression}}}

  - code: ERROR_SWALLOWED
    says: now catches every error and drops it
    when: around older code
    before: "save()"
    example: "save().catch(() => null)"
    counter: "save(); ping().catch(() => null)"
    rule:
      any:
        - all: [*only-drops, {not: *best-effort}, *deliberate, {inside: {has: {field: body, pattern: $KEY}}}]
        - kind: arguments
          inside: {pattern: $KEY.catch($_), not: *tidies}
          has: {<<: *function, has: {field: body, <<: *constant}}

  - code: ERROR_SWALLOWED
    says: answers every error with made-up data
    example: "try { users = load() } catch (error) { log(error); users = ['Ann'] }"
    counter: "try { users = load() } catch (error) { log(error); users = [] }"
    rule:
      any:
        - kind: catch_clause
          not: {has: {kind: throw_statement, stopBy: end}}
          has:
            field: body
            has:
              all:
                - *gives
                - has:
                    stopBy: end
                    pattern: $VALUE
                    any: &made-up
                      - {regex: '^[\w.]*(?i:sample|mock|fake|dummy|demo|placeholder)'}
                      - {all: [*constant, {regex: '["''1-9]'}], any: [{kind: array}, {kind: object}], not: {regex: '(?i)err|fail|false|unavail|unknown|status'}}
        - {kind: arguments, inside: {pattern: $_.catch($_)}, has: {kind: arrow_function, has: {field: body, any: [{any: *made-up}, {kind: parenthesized_expression, has: {any: *made-up}}]}}}

  - code: CHECK_SUPPRESSED
    says: silences a check
    example: "// @ts-ignore"
    counter: "const hint = '// @ts-ignore'"
    rule: {kind: comment, regex: '^/[/*]+\s*(@ts-(ignore|expect-error)|(es|ox|ts)lint[-:]disable|(biome|deno-lint)-ignore|(istanbul|[cv]8) ignore)'}

  - code: TODO_ADDED
    says: leaves work for later
    example: "// TODO: round it"
    counter: "const state = 'TODO'"
    rule: {kind: comment, regex: '\b(TODO|FIXME|XXX|HACK)\b|^//\s*(?i:todo|fixme):'}

  - code: UNDECLARED_IMPORT
    says: is neither declared nor installed
    when: unknown package
    example: "import { convert } from 'parcel-rates'"
    counter: "import { join } from 'path'"
    rule:
      kind: string_fragment
      pattern: $KEY
      regex: '^[@\w]'
      inside:
        kind: string
        inside:
          any:
            - {any: [{kind: import_statement}, {kind: export_statement}], has: {field: source, has: {pattern: $KEY}}}
            - {kind: arguments, inside: {has: {field: function, regex: '^(require|import)$'}}}
