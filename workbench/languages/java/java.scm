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

[(method_declaration) (constructor_declaration) (compact_constructor_declaration) (lambda_expression)] @scope.function
[(class_body) (interface_body) (enum_body) (annotation_type_body)] @scope.class
[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_block)] @scope

(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration) @import
(type_parameters) @generics
(field_declaration) @field
(object_creation_expression (class_body) @anonymous)
(enum_constant body: (_) @anonymous)

(formal_parameter name: (_) @local)
(spread_parameter (variable_declarator name: (_) @local))
(local_variable_declaration declarator: (variable_declarator name: (_) @local @after))
(enhanced_for_statement name: (_) @local value: (_) @after)
(catch_formal_parameter name: (_) @local)
(resource name: (_) @local)
(lambda_expression parameters: (identifier) @local)
(inferred_parameters (identifier) @local)
(instanceof_expression name: (_) @local @after)
(type_pattern (identifier) @local @after)
(record_pattern_component (identifier) @local @after .)
