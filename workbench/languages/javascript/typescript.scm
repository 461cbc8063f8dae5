(function_signature name: (_) @name) @definition.function.signature
(method_signature name: (_) @name) @definition.method.member.signature
(abstract_method_signature name: (_) @name) @definition.method.member.signature
(abstract_class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(type_alias_declaration name: (_) @name) @definition.type
(enum_declaration name: (_) @name) @definition.enum
(internal_module name: (_) @name) @definition.module
(module name: (_) @name) @definition.module
(public_field_definition
  name: (_) @name
  value: [(arrow_function) (function_expression) (generator_function)] @value) @definition.method.member
(variable_declarator
  name: (identifier) @name
  value: [
    (as_expression . (parenthesized_expression [(arrow_function) (function_expression)] @value))
    (satisfies_expression . (parenthesized_expression [(arrow_function) (function_expression)] @value))
  ]) @definition.function
(public_field_definition
  name: (_) @name
  value: [
    (as_expression . (parenthesized_expression [(arrow_function) (function_expression)] @value))
    (satisfies_expression . (parenthesized_expression [(arrow_function) (function_expression)] @value))
  ]) @definition.method.member

(internal_module body: (_) @scope.module)
(module body: (_) @scope.module)
(ambient_declaration (statement_block) @scope.module)
; These hold parameters, which must not pass for the variables of the scope around them.
[
  (function_signature) (method_signature) (abstract_method_signature) (call_signature)
  (construct_signature) (function_type) (constructor_type) (object_type)
] @scope

(public_field_definition name: (_) @field)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field)
(type_parameters) @generics
(required_parameter pattern: (_) @local)
(optional_parameter pattern: (_) @local)
(import_alias . (identifier) @local)
