(function_definition name: (identifier) @name) @definition.function
(class_definition name: (identifier) @name) @definition.class
(assignment
  left: (identifier) @name
  right: [
    (lambda) @value
    (parenthesized_expression (lambda) @value)
    (assignment right: (lambda) @value)
  ]) @definition.function
(type_alias_statement
  left: (type [(identifier) @name (generic_type (identifier) @name)])) @definition.type
(assignment left: [(identifier) (pattern_list) (tuple_pattern) (list_pattern)] @name) @variable.variable
(decorator) @attribute

(call function: (_) @call)
(call function: (subscript value: [(identifier) (attribute)] @subscripted))
(decorator [(identifier) (attribute)] @call)
(type_alias_statement) @misread

[(function_definition) (lambda)] @scope.function
(class_definition body: (block) @scope.class)
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope

[(import_statement) (import_from_statement)] @import
(class_definition superclasses: (_) @bases)
(class_definition type_parameters: (_) @generics)
(function_definition type_parameters: (_) @generics)
(return_statement . (_) @returned)
(yield) @yielded
(parameters . [(identifier) @receiver (typed_parameter . (identifier) @receiver)])
(assignment left: (attribute) @name) @field
(pattern_list (attribute) @name) @field
(global_statement (identifier) @global)
(nonlocal_statement (identifier) @assigned)

(parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(default_parameter name: (identifier) @local)
(typed_parameter . (identifier) @local)
(typed_default_parameter name: (identifier) @local)
(list_splat_pattern (identifier) @local)
(dictionary_splat_pattern (identifier) @local)
(for_statement left: (_) @local)
(for_in_clause left: (_) @local)
(as_pattern_target) @local
(named_expression name: (identifier) @local.hoisted)
(case_pattern (dotted_name . (identifier) @local .))
(case_pattern (as_pattern (identifier) @local))
(keyword_pattern (dotted_name . (identifier) @local .))
(splat_pattern (identifier) @local)
