; GoogleTest: TEST(Suite, Name) { ... }
(function_definition
  !type
  declarator: (function_declarator
    declarator: (identifier) @ignored
    parameters: (parameter_list (_) (parameter_declaration type: (_) @name)))
  (#any-of? @ignored "TEST" "TEST_F" "TEST_P" "TYPED_TEST" "TYPED_TEST_P")) @definition.test
; Boost.Test: BOOST_AUTO_TEST_CASE(name) { ... }
(function_definition
  !type
  declarator: (function_declarator
    declarator: (identifier) @ignored
    parameters: (parameter_list . (parameter_declaration type: (_) @name)))
  (#any-of? @ignored "BOOST_AUTO_TEST_CASE" "BOOST_FIXTURE_TEST_CASE")) @definition.test
; Catch2 and doctest: TEST_CASE("name") { ... }, which the grammar reads as a call and a block.
(
  (expression_statement
    (call_expression
      function: (identifier) @ignored
      arguments: [
        (argument_list . (string_literal) @name)
        (argument_list . (identifier) . (string_literal) @name)
      ])) @definition.test
  .
  (compound_statement) @last
  (#any-of? @ignored "TEST_CASE" "SCENARIO" "TEST_CASE_METHOD" "TEST_CASE_FIXTURE"))
; The grammar reads `class EXPORT Name { ... }` as a function.
(function_definition
  type: [(class_specifier !body) (struct_specifier !body)]
  declarator: (identifier) @name) @definition.class
(class_specifier name: (_) @name body: (_)) @definition.class
(namespace_definition name: (_) @name) @definition.module
(alias_declaration name: (_) @name) @definition.type
(concept_definition name: (_) @name) @definition.concept
(function_definition
  declarator: [(reference_declarator) (operator_cast) (qualified_identifier)] @name) @definition.function
(field_declaration
  declarator: [
    (function_declarator declarator: [(field_identifier) (operator_name)])
    (pointer_declarator declarator: (function_declarator))
    (pointer_declarator declarator: (pointer_declarator declarator: (function_declarator)))
    (reference_declarator (function_declarator))
  ] @name) @definition.method.signature
(field_declaration_list
  [
    (declaration declarator: (function_declarator) @name) @definition.method.signature
    (template_declaration (declaration declarator: (_) @name) @definition.method.signature)
  ])
(init_declarator declarator: (identifier) @name value: (lambda_expression) @value) @definition.function
(field_declaration
  declarator: (field_identifier) @name
  default_value: (lambda_expression) @value) @definition.function
(field_declaration
  (storage_class_specifier "static")
  (type_qualifier ["const" "constexpr"])
  declarator: (field_identifier) @name) @definition.constant
(declaration declarator: (reference_declarator (function_declarator)) @name) @variable.declaration.signature
(declaration (type_qualifier "constexpr") declarator: (_) @name) @variable.constant
(template_declaration "template" @attribute)
(template_declaration parameters: (_) @attribute)
(field_declaration_list) @scope.class

(new_expression type: (_) @call.name)
(compound_literal_expression type: (_) @call.name)
(dependent_name (_) @call.name)
(declaration type: (_) @call.name declarator: (init_declarator value: (argument_list)))
(declaration
  type: (_) @call.name
  declarator: (init_declarator declarator: (identifier) value: (initializer_list)))
; In a function, the grammar reads `Lock held(mutex);` as a prototype.
(compound_statement
  (declaration
    type: (_) @call.name
    declarator: (function_declarator
      declarator: (identifier)
      parameters: (parameter_list
        . (parameter_declaration . type: [(type_identifier) (qualified_identifier)])))))
; Only its looks tell a base class from a member.
(field_initializer [(qualified_identifier) (template_method)] @call.name)
((field_initializer (field_identifier) @call.name) (#match? @call.name "^[A-Z].*[^_]$"))

(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)
