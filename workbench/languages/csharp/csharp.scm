(namespace_declaration name: (_) @name) @definition.module
(file_scoped_namespace_declaration name: (_) @name) @definition.module
(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(struct_declaration name: (_) @name) @definition.struct
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(enum_member_declaration name: (_) @name) @definition.variant
(delegate_declaration name: (_) @name) @definition.type
(method_declaration name: (_) @name) @definition.method
(constructor_declaration name: (_) @name) @definition.constructor
(destructor_declaration name: (_) @name) @definition.method
(operator_declaration "operator" @name) @definition.method
(conversion_operator_declaration "operator" @name) @definition.method
(indexer_declaration "this" @name) @definition.property
(property_declaration name: (_) @name) @definition.property
(local_function_statement name: (_) @name) @definition.function
(event_declaration name: (_) @name) @definition.property
(event_field_declaration
  (variable_declaration (variable_declarator name: (_) @name))) @definition.property
(variable_declarator
  name: (_) @name
  [(lambda_expression) (anonymous_method_expression)] @value) @definition.function
(field_declaration
  (modifier "static")
  (modifier "readonly")
  (variable_declaration (variable_declarator name: (_) @name))) @definition.constant
(field_declaration
  (modifier "const")
  (variable_declaration (variable_declarator name: (_) @name))) @definition.constant
(attribute_list) @attribute
[(comment) (documentation_comment)] @comment

(invocation_expression function: (_) @call.name)
(invocation_expression
  function: (conditional_access_expression (member_binding_expression) @call.name))
(object_creation_expression type: (_) @call.name)
(variable_declaration
  type: [(identifier) (generic_name) (qualified_name)] @call.name
  (variable_declarator (implicit_object_creation_expression)))
(property_declaration type: (_) @call.name value: (implicit_object_creation_expression))
(primary_constructor_base_type type: (_) @call.name)
(base_list (_) @call.name . (argument_list))
(using_directive name: (identifier) @alias [(qualified_name) (generic_name)] @name)

(base_list [(identifier) (generic_name) (qualified_name) (primary_constructor_base_type)] @base)
(using_directive [(identifier) (qualified_name)] @import .)
(namespace_declaration name: (_) @package)
(file_scoped_namespace_declaration name: (_) @package)
