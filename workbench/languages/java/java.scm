(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(annotation_type_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(enum_constant name: (_) @name) @definition.variant
(method_declaration name: (_) @name) @definition.method
(annotation_type_element_declaration name: (_) @name) @definition.method
(constructor_declaration name: (_) @name) @definition.constructor
(compact_constructor_declaration name: (_) @name) @definition.constructor
(variable_declarator name: (_) @name value: (lambda_expression) @value) @definition.function
(constant_declaration declarator: (_) @name) @definition.constant
(field_declaration (modifiers "static" "final") declarator: (_) @name) @definition.constant
(field_declaration (modifiers "final" "static") declarator: (_) @name) @definition.constant
[(annotation) (marker_annotation)] @attribute
(block_comment) @comment

(method_invocation) @call.name
(object_creation_expression
  type: [
    (type_identifier) @call.name
    (scoped_type_identifier (type_identifier) @call.name .)
    (generic_type (type_identifier) @call.name)
    (generic_type (scoped_type_identifier (type_identifier) @call.name .))
  ])
(method_reference "::" (identifier) @call.name)
(method_reference
  [
    (identifier) @call.name
    (field_access field: (_) @call.name)
    (scoped_type_identifier (type_identifier) @call.name .)
    (generic_type (type_identifier) @call.name)
  ]
  "new")
