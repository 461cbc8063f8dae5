(program (method name: (_) @name) @definition.function)
(method name: (_) @name) @definition.method
(singleton_method name: (_) @name) @definition.method
(alias name: (identifier) @name) @definition.method
(class name: (_) @name) @definition.class
(module name: (_) @name) @definition.module
(assignment left: [(identifier) (constant)] @name right: (lambda) @value) @definition.function
(assignment
  left: [(identifier) (constant)] @name
  right: (call !receiver method: (identifier) @ignored block: (_) @value)
  (#any-of? @ignored "lambda" "proc")) @definition.function
(call
  !receiver
  method: (identifier) @ignored
  arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @ignored "define_method" "define_singleton_method" "alias_method")) @definition.method
(call
  !receiver
  method: (identifier) @ignored
  arguments: (argument_list (simple_symbol) @name)
  (#any-of? @ignored "attr_reader" "attr_writer" "attr_accessor")) @definition.property
(assignment left: (constant) @name) @definition.constant
(program (assignment left: [(identifier) (global_variable)] @name) @definition.variable)
(call
  !receiver
  method: (identifier) @ignored
  arguments: (argument_list . (string) @name)
  block: (_) @value
  (#any-of? @ignored "it" "test" "specify" "scenario")) @definition.test
(comment) @comment

(call method: [(identifier) (constant)] @call.name)
(call receiver: [(constant) (scope_resolution)] @call.name method: (identifier) @ignored (#eq? @ignored "new"))
(block_argument (simple_symbol) @call.symbol)
; Without brackets, only knowing the variables tells a call from one.
(identifier) @call.bare

[(method) (singleton_method)] @scope.function
(assignment left: (identifier) @local)
(operator_assignment left: (identifier) @local)
(for pattern: (identifier) @local)
(in_clause pattern: (identifier) @local)
(alias (identifier) @local)
(left_assignment_list (identifier) @local)
(destructured_left_assignment (identifier) @local)
(rest_assignment (identifier) @local)
(exception_variable (identifier) @local)
(array_pattern (identifier) @local)
(as_pattern name: (identifier) @local)
(method_parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(block_parameters (identifier) @local)
(destructured_parameter (identifier) @local)
(optional_parameter name: (identifier) @local)
(keyword_parameter name: (identifier) @local)
(splat_parameter name: (identifier) @local)
(hash_splat_parameter name: (identifier) @local)
(block_parameter name: (identifier) @local)

(superclass (_) @base)
(call
  !receiver
  method: (identifier) @ignored
  arguments: (argument_list [(constant) (scope_resolution)] @base)
  (#any-of? @ignored "include" "prepend" "extend"))
(call
  !receiver
  method: (identifier) @ignored
  arguments: (argument_list (string) @import)
  (#any-of? @ignored "require" "require_relative" "load" "autoload"))
