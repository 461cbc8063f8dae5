(function_item name: (_) @name) @definition.function
(function_signature_item name: (_) @name) @definition.function
(struct_item name: (_) @name) @definition.struct
(union_item name: (_) @name) @definition.union
(enum_item name: (_) @name) @definition.enum
(enum_variant name: (_) @name) @definition.variant.member
(trait_item name: (_) @name) @definition.trait
(impl_item type: (_) @name) @definition.impl
(impl_item (declaration_list (const_item name: (_) @name) @definition.constant.member))
(trait_item (declaration_list (const_item name: (_) @name) @definition.constant.member))
(impl_item (declaration_list (type_item name: (_) @name) @definition.type.member))
(type_item name: (_) @name) @definition.type
(associated_type name: (_) @name) @definition.type.member
(const_item name: (_) @name) @definition.constant
(static_item name: (_) @name) @definition.variable
(mod_item name: (_) @name body: (_)) @definition.module
(mod_item name: (_) @name !body) @definition.module.signature
(macro_definition name: (_) @name) @definition.macro
(let_declaration pattern: (identifier) @name value: (closure_expression) @value) @definition.function.member
(attribute_item) @attribute
[(line_comment) (block_comment)] @comment

(call_expression function: (_) @call)
(struct_expression name: (_) @call)
(macro_invocation macro: (_) @macro)
(macro_invocation (token_tree) @tokens)
(macro_rule right: (_) @tokens.template)

[(function_item) (function_signature_item) (closure_expression)] @scope.function
(impl_item body: (_) @scope.class)
(trait_item body: (_) @scope.class)
(mod_item body: (_) @scope.module)
[
  (block) (match_arm) (if_expression) (while_expression) (for_expression) (function_type)
  (impl_item) (trait_item) (struct_item) (enum_item) (union_item) (type_item)
] @scope

[(use_declaration) (extern_crate_declaration)] @import
(type_parameters) @generics

(parameter pattern: (self) @receiver)
(parameter
  pattern: [
    (identifier) (tuple_pattern) (slice_pattern) (tuple_struct_pattern) (struct_pattern)
    (ref_pattern) (mut_pattern) (reference_pattern) (captured_pattern)
  ] @local)
(closure_parameters (_) @local)
(let_declaration pattern: (_) @local) @after
(let_condition pattern: (_) @local) @after
(for_expression pattern: (_) @local value: (_) @after)
(match_pattern . (_) @local)
