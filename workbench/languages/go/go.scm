(function_declaration name: (_) @name) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name) @definition.function
(method_elem name: (_) @name) @definition.method.member
(type_spec name: (_) @name type: (struct_type)) @definition.struct
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec name: (_) @name) @definition.type
(type_alias name: (_) @name) @definition.type
(var_spec
  name: (identifier) @name
  value: (expression_list . (func_literal) @value .)) @definition.function
(short_var_declaration
  left: (expression_list . (identifier) @name .)
  right: (expression_list . (func_literal) @value .)) @definition.function.member
(const_spec (identifier) @name) @variable.constant
(var_spec (identifier) @name) @variable.variable
(comment) @comment

(call_expression function: (_) @call)
; The grammar reads `f[T](x)` as a conversion.
(type_conversion_expression type: (generic_type) @call)
; And `f[T]()` as a call of an element.
(call_expression
  function: (index_expression
    index: [(identifier) (selector_expression) (unary_expression) (index_expression)]) @indexed)
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @call)

[(function_declaration) (method_declaration) (func_literal)] @scope.function
[
  (block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
  (expression_case) (type_case) (default_case) (communication_case) (function_type) (method_elem)
] @scope

(package_clause (package_identifier) @package)
(import_spec) @import
(type_parameter_list) @generics
(method_declaration
  receiver: (parameter_list
    (parameter_declaration type: [(generic_type) @generics.receiver (pointer_type (generic_type) @generics.receiver)])))

(parameter_declaration (identifier) @local)
(variadic_parameter_declaration (identifier) @local)
(type_parameter_declaration (identifier) @local)
(short_var_declaration left: (_) @local) @after
(range_clause left: (_) @local) @after
(receive_statement left: (_) @local) @after
(type_switch_statement alias: (_) @local value: (_) @after)
