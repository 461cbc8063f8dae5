; C++ uses these patterns too, after its own.

(function_definition
  declarator: [(function_declarator) (pointer_declarator) (parenthesized_declarator)] @name) @definition.function
(struct_specifier name: (_) @name body: (_)) @definition.struct
(union_specifier name: (_) @name body: (_)) @definition.union
(enum_specifier name: (_) @name body: (_)) @definition.enum
(enumerator name: (_) @name) @definition.variant
(type_definition declarator: (_) @name) @definition.type
(preproc_function_def name: (_) @name) @definition.macro
(preproc_def name: (_) @name value: (_)) @definition.macro
(declaration
  declarator: (function_declarator declarator: (parenthesized_declarator)) @name) @variable.variable
(declaration
  declarator: [
    (function_declarator)
    (pointer_declarator declarator: (function_declarator))
    (pointer_declarator declarator: (pointer_declarator declarator: (function_declarator)))
  ] @name) @variable.declaration.signature
(declaration (type_qualifier "const") declarator: (_) @name) @variable.constant
(declaration declarator: (_) @name) @variable.variable
(comment) @comment
(compound_statement) @scope.function

(call_expression function: (_) @call.name)
(call_expression function: (parenthesized_expression (_) @call.name))
(call_expression function: (parenthesized_expression (pointer_expression argument: (_) @call.name)))
(preproc_arg) @call.text

(preproc_include path: (_) @import)
