(function_definition name: (_) @name) @definition.function
(method_declaration name: (_) @name) @definition.method
(class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(trait_declaration name: (_) @name) @definition.trait
(enum_declaration name: (_) @name) @definition.enum
(enum_case name: (_) @name) @definition.variant
(const_declaration (const_element . (name) @name)) @definition.constant
(function_call_expression
  function: (name) @ignored
  arguments: (arguments . (argument (_ . (string_content) @name .)))
  (#eq? @ignored "define")) @definition.constant
(assignment_expression
  left: (variable_name (name) @name)
  right: [(arrow_function) (anonymous_function)] @value) @definition.function
(program
  (expression_statement
    (assignment_expression left: (variable_name (name) @name)) @definition.variable))
(attribute_list) @attribute
(comment) @comment

(function_call_expression
  function: [
    (name) @call.name
    (qualified_name (name) @call.name)
    (relative_name (name) @call.name)
    (variable_name (name) @call.name)
    (parenthesized_expression (member_access_expression name: (name) @call.name))
  ])
(member_call_expression name: (name) @call.name)
(nullsafe_member_call_expression name: (name) @call.name)
(scoped_call_expression name: (name) @call.name)
(object_creation_expression
  [(name) @call.name (qualified_name (name) @call.name) (relative_name (name) @call.name)])
(namespace_use_clause . [(name) @name (qualified_name (name) @name)] alias: (name) @alias)

(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base)
(namespace_definition name: (_) @package)
(namespace_use_clause . [(name) (qualified_name)] @import)
(require_expression (_) @import)
(require_once_expression (_) @import)
(include_expression (_) @import)
(include_once_expression (_) @import)
