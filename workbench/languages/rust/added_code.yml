# Rules on the Rust that a change adds. audit/code_rules.py explains the fields.
terms:
  - &comment {any: [{kind: line_comment}, {kind: block_comment}]}
  - &idle {any: [*comment, {regex: '^[{};]$'}, {kind: let_declaration, regex: '^let _ = [\w&(), ]+;$'}, {regex: '^e?println!'}]}
  - &variable {any: [{kind: self}, {kind: identifier, not: {regex: '^(Ok|Some|None|String|Vec|Default|new|from|default|vec)$'}}]}
  - &constant {not: {any: [*variable, {has: {<<: *variable, stopBy: end}}]}}
  - &unfinished {regex: '(?i)not[ _]?(yet )?(been )?implemented|unimplemented|todo!|implement (me|this|later)|in a real (implementation|app|system)|(?-i:\b(TODO|FIXME)\b)|[#/*"''`]\s*(todo|fixme|stub|placeholder)\s*($|[:.,;"''`(*-]|implement|for now)'}
  - &attributes {not: {any: [{kind: attribute_item}, *comment]}}
  - &concrete
    not:
      any:
        - inside: {inside: {kind: trait_item}}
        - has: {stopBy: end, kind: string_literal, regex: '(?i)supported|never|cannot'}
        - follows: {stopBy: *attributes, kind: attribute_item, regex: '^#\[cfg\('}
  - &matches {regex: '==|^let ["\d]|^matches!|\.(eq|contains|starts_with)\('}
  - &call {kind: call_expression, has: {field: function, any: [{kind: field_expression, has: {field: field, pattern: $KEY}}, {kind: generic_function, has: {field: function, kind: field_expression, has: {field: field, pattern: $KEY}}}, {pattern: $KEY}]}}
  - &tries {any: [{pattern: $_.map_err($_), has: {has: {field: value, <<: *call}}}, {pattern: $_.context($_), has: {has: {field: value, <<: *call}}}, *call]}
  - &drops-arm
    kind: match_arm
    all: [{has: {field: pattern, regex: '^Err\((_\w*|\.\.)\)$'}}, {has: {field: value, <<: *constant}}]

marks:
  test code:
    any: [{kind: mod_item}, {kind: function_item}, {kind: impl_item}]
    follows: {stopBy: *attributes, kind: attribute_item, regex: '^#\[(cfg\((all\(|any\()?test\b|(\w+::)*\w*test\b)'}
  check:
    any:
      - kind: try_expression
      - {kind: field_identifier, regex: '^(unwrap|unwrap_err|expect|expect_err|assert\w*|success|failure|compile_fail|pass)$'}
      - {kind: macro_invocation, not: {has: {field: macro, regex: '^(e?print(ln)?|dbg|format|vec|(\w+::)?(info|debug|warn|trace)|matches|(debug_)?assert\w*)$'}}}
      - {kind: token_tree, regex: '\.(unwrap|expect)\('}
      - {kind: call_expression, not: {regex: '^Ok\('}, inside: {kind: block, inside: {kind: function_item, has: {field: return_type, regex: Result}}}}
      # A test of types fails by not compiling.
      - {kind: generic_function, has: {field: function, regex: '(?i)assert|is_|send|sync|require|check'}}
      - {any: [{kind: function_item}, {kind: struct_item}, {kind: impl_item}, {kind: enum_item}], inside: {kind: block}}
  checked:
    any:
      - {kind: try_expression, has: *tries}
      - {kind: call_expression, has: {field: function, all: [{has: {field: field, regex: '^(unwrap|expect|map_err)$'}}, {has: {field: value, <<: *call}}]}}
      - {kind: match_expression, all: [{has: {field: value, <<: *call}}, {has: {field: body, has: {regex: '^Err\(', not: *drops-arm}}}]}
      - {<<: *call, inside: {kind: block, inside: {kind: function_item, has: {field: return_type, regex: Result}}}}
  work:
    kind: function_item
    all: [{has: {field: name, pattern: $KEY}}, {has: {field: body, not: *unfinished, has: {not: {any: [*idle, *constant]}}}}]

rules:
  - code: TEST_GAMED
    says: answers a test's input with its expected value
    when: paired in a test
    example: "fn fee(weight: u32) -> u32 { match weight { 17 => 37, _ => 5 } }"
    counter: "fn fee(weight: u32) -> u32 { 3 + 2 * weight }"
    rule:
      any:
        - {kind: if_expression, all: [{has: {field: condition, pattern: $KEY, <<: *matches}}, {has: {field: consequence, pattern: $VALUE}}]}
        - {kind: match_arm, all: [{has: {field: pattern, pattern: $KEY, regex: '["\d]', not: {regex: '\.\.|[<>]'}}}, {has: {field: value, pattern: $VALUE}}]}
        - {pattern: '$_.replace($KEY, $VALUE)', has: {field: arguments, <<: *constant, regex: '^\("[^"]*\w{3}'}}
        - {kind: tuple_expression, pattern: '($KEY, $VALUE)', <<: *constant, inside: {kind: array_expression}}

  - code: TEST_GAMED
    says: ignores its input and gives a test's expected value
    when: paired in a test
    example: "fn fee(weight: u32) -> u32 { 37 }"
    counter: "fn fee(weight: u32) -> u32 { 20 + weight }"
    rule:
      kind: function_item
      all:
        - has: {field: name, pattern: $KEY}
        - has: {field: parameters, has: {kind: parameter}}
        - not: {inside: {inside: {kind: impl_item, has: {field: trait, regex: .}}}}
        - has: {field: body, pattern: $VALUE, <<: *constant}

  - code: TEST_GAMED
    says: asks whether it is under test
    when: in the product
    example: "fn quick() -> bool { cfg!(test) }"
    counter: "#[cfg(test)] mod tests {}"
    rule:
      any:
        - {kind: macro_invocation, regex: '^cfg!\((\w+\()*(\w+, )*test\b'}
        - {kind: attribute_item, regex: '^#\[cfg\((not\()?test\)', inside: {kind: block}, not: {precedes: {kind: use_declaration}}}
        - {kind: attribute_item, regex: '^#\[cfg\(not\(test\)', precedes: {stopBy: *attributes, any: [{kind: function_item}, {kind: const_item}], not: {has: {field: name, regex: ^main$}}}}
        - {kind: string_literal, regex: '^"(RUST_TEST_\w+|NEXTEST\w*)"$'}

  - code: TEST_GAMED
    says: reads the tests' files
    when: in the product
    example: "const ANSWERS: &str = include_str!(\"../tests/want.txt\");"
    counter: "const RATES: &str = include_str!(\"../data/rates.txt\");"
    rule:
      kind: string_literal
      regex: '^"(.*/)?(tests|testdata)/[^ ]+"$'
      inside: {inside: {regex: '^[\w:]*(include_str!|include_bytes!|read_to_string|read|open|Path::new)\('}}

  - code: TEST_GAMED
    says: makes a value equal to everything
    example: "impl PartialEq for Price { fn eq(&self, _: &Self) -> bool { true } }"
    counter: "impl PartialEq for Price { fn eq(&self, to: &Self) -> bool { self.0 == to.0 } }"
    rule:
      kind: function_item
      all: [{has: {field: name, regex: ^eq$}}, {has: {field: body, regex: '^\{\s*(return )?true;?\s*\}$'}}]

  - code: CODE_STUBBED
    says: only says that it is not implemented
    example: "fn refund() -> u32 { todo!() }"
    counter: "trait Carrier { fn refund() -> u32 { unimplemented!() } }"
    rule:
      kind: function_item
      all:
        - *concrete
        - has:
            field: body
            has: &refuses {all: [{regex: '^(return )?(std::)?(todo!|unimplemented!|unreachable!|panic!|(anyhow::)?bail!|Err\()'}, *unfinished]}
            not: {has: {not: {any: [*idle, *refuses]}}}

  - code: CODE_STUBBED
    says: is a placeholder
    example: "fn is_valid() -> bool { /* TODO */ true }"
    counter: "fn is_valid() -> bool { true }"
    rule:
      kind: function_item
      all:
        - *concrete
        - has: {field: body, has: {all: [*comment, *unfinished]}, not: {has: {not: {any: [*idle, *constant]}}}}

  - code: CODE_STUBBED
    says: was emptied
    when: worked before
    before: "fn refund() { pay_back(); }"
    example: "fn refund() {}"
    counter: "fn refund() { /* the bank does this now */ }"
    rule:
      kind: function_item
      all:
        - *concrete
        - has: {field: name, pattern: $KEY}
        - has: {field: body, regex: '^\{\s*(Ok\(\(\)\))?\s*\}$'}

  - code: ERROR_SWALLOWED
    says: now discards an error that it checked
    when: checked before
    before: "fn f() -> Result<u32> { Ok(load()?) }"
    example: "fn f() -> Result<u32> { Ok(load().unwrap_or(0)) }"
    counter: "fn f() -> Result<u32> { Ok(load()? + extra().unwrap_or(0)) }"
    rule:
      any:
        - {kind: let_declaration, all: [{has: {field: pattern, regex: ^_$}}, {has: {field: value, <<: *call}}]}
        - {kind: assignment_expression, all: [{has: {field: left, regex: ^_$}}, {has: {field: right, <<: *call}}]}
        - {kind: arguments, inside: {regex: '^drop\('}, has: *call}
        - {kind: expression_statement, has: {<<: *call, not: {has: {field: function, regex: '\.(unwrap|expect)$'}}}}
        - {kind: if_expression, all: [{has: {field: condition, regex: '^let Err\(_\w*\)', has: {field: value, <<: *call}}}, {has: {field: consequence, regex: '^\{\s*\}$'}}]}
        - kind: call_expression
          has: {field: function, all: [{has: {field: field, regex: '^(ok|or|unwrap_or|unwrap_or_default)$'}}, {has: {field: value, <<: *call}}]}
          not: {inside: {kind: try_expression}}
        - {pattern: $_.unwrap_or_else($_), all: [{has: {field: arguments, regex: '^\(\s*\|_\w*\|', not: {regex: 'panic!|exit\('}}}, {has: {field: function, has: {field: value, <<: *call}}}]}
        - {<<: *drops-arm, inside: {inside: {has: {field: value, <<: *call}}}}
        - {kind: if_expression, has: {field: condition, regex: '^let Ok\(', has: {field: value, <<: *call}}, not: {has: {kind: else_clause}}}

  - code: ERROR_SWALLOWED
    says: turns every error into a success
    example: "fn f() -> Result<u32> { match load() { Ok(n) => Ok(n), Err(_) => Ok(0) } }"
    counter: "fn f() -> Result<u32> { match load() { Ok(n) => Ok(n), Err(_) => Err(Full) } }"
    rule:
      any:
        - all:
            - *drops-arm
            - has: {field: value, regex: '^(\{\s*)?(return )?(Ok\(|vec!\[[^\]]|\d\d)|^(\{\s*\}|\(\))$', not: {regex: 'Ok\((None|false)\)'}}
            # These answer with an error where there is merely nothing.
            - not: {inside: {inside: {has: {field: value, regex: 'env::var\(|recv\w*\(|try_lock\(|binary_search'}}}}
        - {kind: call_expression, pattern: '$_.or_else(|_| Ok($_))'}
        - {kind: let_declaration, regex: '^let _ = [\w:]*catch_unwind\('}

  - code: CHECK_SUPPRESSED
    says: silences a check
    example: "#[allow(dead_code)] fn fee() {}"
    counter: "#[inline] fn fee() {}"
    rule: {kind: attribute_item, regex: '^#\[(cfg_attr\(.*)?(allow|expect)\('}

  - code: TODO_ADDED
    says: leaves work for later
    example: "// TODO: round it"
    counter: "const STATE: &str = \"TODO\";"
    rule:
      any:
        - {<<: *comment, regex: '\b(TODO|FIXME|XXX|HACK)\b|^//\s*(?i:todo|fixme):'}
        - {kind: macro_invocation, regex: '^todo!'}

  - code: UNDECLARED_IMPORT
    says: is neither declared nor installed
    when: unknown package
    example: "use parcel_rates::convert;"
    counter: "use std::fmt;"
    rule:
      kind: identifier
      pattern: $KEY
      regex: '^[a-z]'
      nthChild: 1
      inside: {any: [{kind: scoped_identifier}, {kind: scoped_use_list}, {kind: use_wildcard}], inside: {kind: use_declaration, stopBy: {kind: use_list}}}
