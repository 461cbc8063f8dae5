; What JavaScript and TypeScript share.

(function_declaration name: (_) @name) @definition.function
(generator_function_declaration name: (_) @name) @definition.function
(class_declaration name: (_) @name) @definition.class
(method_definition name: (_) @name) @definition.method.member
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)] @value) @definition.function
(variable_declarator
  name: (identifier) @name
  value: (parenthesized_expression . [(arrow_function) (function_expression)] @value .)) @definition.function
; Wrappers that give back a function for the one that they are given.
(variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: (_) @ignored
    arguments: (arguments . [(arrow_function) (function_expression)] @value))
  (#match? @ignored "^(\\w+\\.)?(use\\w*Callback|useEffectEvent|debounce|throttle|once|memoize)$")) @definition.function
(variable_declarator name: (identifier) @name value: (class) @value) @definition.class
(pair
  key: [(property_identifier) (string)] @name
  value: [(arrow_function) (function_expression) (generator_function)] @value) @definition.function.member
(assignment_expression
  left: (member_expression property: (_) @ignored)
  right: [(function_expression name: (_) @name) (generator_function name: (_) @name)] @value
  (#eq? @ignored "exports")) @definition.function.member
(assignment_expression
  left: (member_expression property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)] @value) @definition.function.member
(function_expression name: (_) @name) @definition.function.expression
(generator_function name: (_) @name) @definition.function.expression
(class name: (_) @name) @definition.class.expression
(lexical_declaration kind: "const" (variable_declarator name: (_) @name) @variable.constant)
(lexical_declaration kind: "let" (variable_declarator name: (_) @name) @variable.variable)
(variable_declaration (variable_declarator name: (_) @name) @variable.variable.hoisted)
(call_expression arguments: (arguments . [(string) (template_string)])) @test
(decorator) @attribute
(comment) @comment

(call_expression function: (_) @call)
(new_expression constructor: (_) @call)
(decorator [(identifier) (member_expression)] @call)

[
  (function_declaration) (generator_function_declaration) (function_expression)
  (generator_function) (arrow_function) (method_definition)
] @scope.function
(class_body) @scope.class
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body) (object)] @scope
[
  (function_declaration) (generator_function_declaration) (function_expression)
  (generator_function) (method_definition)
] @receiver

(import_statement) @import
(export_statement) @export
(variable_declarator
  name: (_) @name
  value: [(call_expression) (member_expression) (await_expression)] @require)
(class_heritage) @bases
(return_statement . (_) @returned)
(assignment_expression left: (member_expression) @assignment right: (_) @value)
(assignment_expression left: [(identifier) (object_pattern) (array_pattern)] @assigned)

(arrow_function parameter: (identifier) @local)
(function_expression name: (identifier) @local)
(catch_clause parameter: (_) @local)
(for_in_statement left: (_) @local)
