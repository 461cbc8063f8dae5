(field_definition
  property: (_) @name
  value: [(arrow_function) (function_expression) (generator_function)] @value) @definition.method.member
(field_definition property: (_) @field)
(formal_parameters (_) @local)
