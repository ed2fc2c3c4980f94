; Later patterns take precedence.

(identifier) @variable

[(line_comment) (block_comment)] @comment
(directive) @keyword.directive

(string) @string
(code) @string.special
(integer) @number
(boolean) @boolean
(unset) @constant.builtin
(variable) @label
(operator) @function.builtin

(type_name) @type
(primitive_type) @type.builtin
["bits" "list"] @type.builtin

(class name: (identifier) @type)
(multiclass name: (identifier) @type)
(deftype name: (identifier) @type)
(parent name: (identifier) @type)
(instance name: (identifier) @type)

(def name: (identifier) @constant)
(defm name: (identifier) @constant)
(defset name: (identifier) @constant)

(field (declaration name: (identifier) @property))
(binding name: (identifier) @property)
(field_access name: (identifier) @property)

(parameters (declaration name: (identifier) @variable.parameter))
(named_argument name: (identifier) @variable.parameter)

(dag operator: (identifier) @function)

((identifier) @variable.builtin
  (#eq? @variable.builtin "NAME"))

["assert" "class" "def" "defm" "defset" "deftype" "defvar" "dump" "field" "in" "let" "multiclass"] @keyword
["append" "prepend"] @keyword
["if" "then" "else"] @keyword.conditional
"foreach" @keyword.repeat
"include" @keyword.import

["=" "#" "..." "-"] @operator
["," ";" ":" "."] @punctuation.delimiter
["<" ">" "[" "]" "(" ")" "{" "}"] @punctuation.bracket
