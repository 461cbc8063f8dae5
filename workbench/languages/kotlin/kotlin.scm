(class_declaration "interface" (type_identifier) @name) @definition.interface
(class_declaration "enum" (type_identifier) @name) @definition.enum
(class_declaration (type_identifier) @name) @definition.class
(object_declaration (type_identifier) @name) @definition.object
(enum_entry (simple_identifier) @name) @definition.variant
(type_alias (type_identifier) @name) @definition.type
(function_declaration (simple_identifier) @name) @definition.function
(secondary_constructor "constructor" @name) @definition.constructor
(property_declaration
  (variable_declaration (simple_identifier) @name)
  [(lambda_literal) (anonymous_function)]) @definition.function
(property_declaration
  (modifiers (property_modifier))
  (variable_declaration (simple_identifier) @name)) @definition.constant
(source_file
  (property_declaration
    (binding_pattern_kind "val")
    (variable_declaration (simple_identifier) @name)) @definition.constant)
(source_file
  (property_declaration (variable_declaration (simple_identifier) @name)) @definition.variable)
(class_body
  (property_declaration (variable_declaration (simple_identifier) @name)) @definition.property)
; After `class A : B by b`, the grammar reads the class's body as a lambda.
(explicit_delegation
  (call_expression (call_suffix (annotated_lambda (lambda_literal (statements
    (property_declaration (variable_declaration (simple_identifier) @name)) @definition.property))))))
(annotation) @attribute
(multiline_comment) @comment

(call_expression . [(simple_identifier) (navigation_expression)] @call.name)
; The grammar reads `a + f<T>()` as `(a + f)<T>()`.
(call_expression
  . [
    (additive_expression) (multiplicative_expression) (elvis_expression) (range_expression)
    (comparison_expression) (equality_expression) (conjunction_expression) (disjunction_expression)
    (infix_expression) (check_expression) (prefix_expression) (spread_expression) (jump_expression)
  ] @call.name)
(callable_reference (simple_identifier) @call.name)
(navigation_suffix "::" (simple_identifier) @call.name)
(constructor_invocation (user_type (type_identifier) @call.name .))
(constructor_invocation (user_type (type_identifier) @call.name . (type_arguments) .))
(infix_expression . (_) . (simple_identifier) @call.name . (_))
(import_header (identifier (simple_identifier) @name .) (import_alias (_) @alias))

(delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)])
(import_header (identifier) @import)
(package_header (identifier) @package)
